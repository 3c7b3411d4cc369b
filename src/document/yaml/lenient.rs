//! Reads what it can of YAML that is not valid, line by line.

use super::builder::parse;
use crate::document::{
    fault::Fault,
    node::{Node, Value},
    span::{Span, lines},
};
use rustc_hash::FxHashMap;

/// The key of a line such as `name: value`, if the line is not indented.
pub fn line_key(line: &str) -> Option<&str> {
    let (key, rest) = line.split_once(':')?;
    let named = key.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && key
            .trim_end()
            .chars()
            .all(|letter| letter.is_alphanumeric() || "_-.".contains(letter));
    (named && (rest.is_empty() || rest.starts_with([' ', '\t']))).then_some(key.trim_end())
}

/// Cuts a document at each unindented key, so that its parts can be read one by one.
/// Each part comes with its key; what precedes the first key is left out.
pub fn top_level_parts(source: &str) -> Vec<(&str, Span)> {
    let mut parts: Vec<(&str, Span)> = Vec::new();
    for (start, line) in lines(source) {
        if let Some(key) = line_key(line) {
            if let Some((_, previous)) = parts.last_mut() {
                previous.end = start;
            }
            parts.push((key, start..source.len()));
        }
    }
    parts
}

/// Parses again with each top-level value that `is_text` picks taken as plain text, the way that
/// lenient readers retry. `None` if it picks none.
pub fn parse_repaired(
    source: &str,
    offset: usize,
    is_text: impl Fn(&str) -> bool,
) -> Option<Result<Node, Fault>> {
    let mut masked = source.to_owned();
    let mut repairs = FxHashMap::default();
    for (start, line) in lines(source) {
        let Some((_, rest)) = line_key(line).and(line.split_once(':')) else {
            continue;
        };
        let value = rest.trim();
        if !value.is_empty() && is_text(value) {
            let at = start + line.len() - rest.trim_start().len();
            // A mask of the same length keeps every span true.
            masked.replace_range(at..at + value.len(), &"x".repeat(value.len()));
            repairs.insert(offset + at, value);
        }
    }
    if repairs.is_empty() {
        return None;
    }
    Some(parse(&masked, offset).map(|mut root| {
        if let Value::Map(entries) = &mut root.value {
            for node in entries.iter_mut().map(|entry| &mut entry.node) {
                if let (Some(value), Value::String(text)) =
                    (repairs.get(&node.span.start), &mut node.value)
                {
                    text.replace_range(..value.len().min(text.len()), value);
                }
            }
        }
        root
    }))
}

/// Turns the tabs that indent lines into as many spaces.
pub fn without_tab_indents(source: &str) -> String {
    source
        .split_inclusive('\n')
        .flat_map(|line| {
            let rest = line.trim_start_matches([' ', '\t']);
            std::iter::repeat_n(" ", line.len() - rest.len()).chain([rest])
        })
        .collect()
}
