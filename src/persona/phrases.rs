//! Short texts as a persona keeps and compares them.

use crate::document::{Node, Passage};

pub(super) fn without_archetype(name: &str) -> &str {
    name.split_once(" (").map_or(name, |(name, _)| name).trim()
}

/// Letters and digits in lower case, so that `Flow_Master` is `flow master` and `emojiUsage` is `emoji_usage`.
pub(super) fn bare(text: &str) -> String {
    text.chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

pub(super) fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A scalar on one line, unless it is blank.
pub(super) fn label(node: Option<&Node>) -> Option<String> {
    Some(one_line(node?.scalar()?)).filter(|text| !text.is_empty())
}

/// A [`label`] with its place in the file.
pub(super) fn phrase(node: Option<&Node>) -> Option<Passage> {
    Some(Passage::new(label(node)?, node?.span.clone()))
}

/// The [`phrase`]s of a list, or the words of one comma-separated string.
pub(super) fn phrases(node: &Node) -> Vec<Passage> {
    let Some(text) = node.as_str() else {
        return node
            .items()
            .iter()
            .filter_map(|item| phrase(Some(item)))
            .collect();
    };
    let words = text
        .split(',')
        .map(one_line)
        .filter(|word| !word.is_empty());
    words
        .map(|text| Passage::new(text, node.span.clone()))
        .collect()
}
