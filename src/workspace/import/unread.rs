//! The text of an agent's file that its harness does not read.

use super::refusal::Refusal;
use crate::{
    document::{self, Node, Span},
    harness::{NOTICE, Reading},
    rules::Agent,
};

/// The comments, for the role to keep. Any other such text has no place in a role.
pub fn comments(agent: &Agent, reading: &Reading) -> Result<Vec<String>, Refusal> {
    let mut read: Vec<Span> = reading
        .prompt
        .iter()
        .map(|passage| passage.span.clone())
        .collect();
    add_spans(&reading.keys, &mut read);
    read.sort_by_key(|span| span.start);
    let (mut comments, mut from) = (Vec::new(), agent.region.start);
    let end = agent.region.end;
    // TOML that parses is all read, though it names a table again for each of its parts.
    let is_toml = document::extension(&agent.path) == "toml";
    let is_anchor = |word: &str| word.starts_with(['&', '*']);
    let is_text = |word: &str| word.contains(char::is_alphabetic) && !is_anchor(word);
    for span in read.into_iter().chain(std::iter::once(end..end)) {
        let unread = agent
            .text
            .get(from..span.start.min(end))
            .unwrap_or_default();
        for (at, line) in document::lines(unread) {
            let (rest, comment) = line.split_once('#').unwrap_or((line, ""));
            if !is_toml && rest.split_whitespace().any(is_text) {
                let (number, _) = agent.text.position(from + at);
                let reason = format!(
                    "line {number} is text that its harness does not read, and a role would lose it"
                );
                return Err(reason.into());
            }
            let comment = comment.trim();
            if !comment.is_empty() && comment != NOTICE[1..].trim() {
                comments.push(comment.to_owned());
            }
        }
        from = from.max(span.end);
    }
    Ok(comments)
}

fn add_spans(node: &Node, spans: &mut Vec<Span>) {
    for entry in node.entries() {
        spans.push(entry.key_span.clone());
        add_spans(&entry.node, spans);
    }
    node.items().iter().for_each(|item| add_spans(item, spans));
    if !node.is_map() && !node.is_list() {
        spans.push(node.span.clone());
    }
}
