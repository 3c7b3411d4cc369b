//! Changes one key of a YAML or JSON map, leaving every other byte, comments included, as it was.

use super::{
    emit,
    node::Node,
    span::{Span, line_start},
};
use serde_json::Value;

/// Just past the line on which `span` has its last visible character.
fn line_end(text: &str, span: &Span) -> usize {
    let last = text[..span.end].trim_end().len().max(span.start);
    text[last..]
        .find('\n')
        .map_or(text.len(), |end| last + end + 1)
}

fn splice(text: &str, span: Span, with: &str) -> String {
    let joint = if with.ends_with('\n')
        && span.start == text.len()
        && !text.is_empty()
        && !text.ends_with('\n')
    {
        "\n"
    } else {
        ""
    };
    [&text[..span.start], joint, with, &text[span.end..]].concat()
}

fn is_bracketed(text: &str, node: &Node) -> bool {
    // A list with dashes that is not indented starts where its first item does.
    let starts_with_item = node
        .items()
        .first()
        .is_some_and(|item| item.span.start == node.span.start);
    text[node.span.start..].starts_with(['{', '[']) && !node.is_null() && !starts_with_item
}

/// Sets the value at the end of `route`, making the maps on the way. `map` was parsed from `text`.
pub fn set(text: &str, map: &Node, route: &[&str], value: &Value) -> String {
    let Some((key, rest)) = route.split_first() else {
        return text.to_owned();
    };
    let entry = map.entry(key);
    if let Some(inner) = entry.filter(|entry| !rest.is_empty() && entry.node.is_map()) {
        return set(text, &inner.node, rest, value);
    }
    let value = rest
        .iter()
        .rev()
        .fold(value.clone(), |value, key| serde_json::json!({*key: value}));
    if is_bracketed(text, map) {
        set_in_brackets(text, map, key, &value)
    } else {
        set_in_block(text, map, key, &value)
    }
}

fn set_in_brackets(text: &str, map: &Node, key: &str, value: &Value) -> String {
    let value = emit::safe_json(&value.to_string());
    if let Some(entry) = map.entry(key) {
        return splice(text, entry.node.span.clone(), &value);
    }
    let opening = map.span.start + 1;
    let (before_first, comma) = match map.entries().first() {
        Some(first) => (&text[opening..first.key_span.start], ","),
        None => ("", ""),
    };
    let is_blank = before_first.trim().is_empty();
    let spacing = if is_blank { before_first } else { "" };
    let entry = format!("{spacing}{}: {value}{comma}", emit::quoted(key));
    splice(text, opening..opening, &entry)
}

fn set_in_block(text: &str, map: &Node, key: &str, value: &Value) -> String {
    let indent = map.entries().first().map_or(0, |first| {
        first.key_span.start - line_start(text, first.key_span.start)
    });
    let mut lines = String::new();
    match value.as_str() {
        Some(long) if long.contains('\n') => emit::yaml_block(&mut lines, indent, key, long),
        _ => emit::yaml_entry(&mut lines, indent, key, value),
    }
    let Some(entry) = map.entry(key) else {
        return append_to_block(text, map, &lines);
    };
    let span = entry.span();
    if lines.lines().count() == 1 {
        // A comment after a one-line value stays.
        let past_colon = entry.key_span.end + 1;
        let end = text[..span.end].trim_end().len().max(past_colon);
        return splice(text, span.start..end, lines.trim());
    }
    let whole_lines = line_start(text, span.start)..line_end(text, &span);
    splice(text, whole_lines, &lines)
}

fn append_to_block(text: &str, map: &Node, lines: &str) -> String {
    let end = if map.is_map() {
        line_end(text, &map.span)
    } else {
        text.len()
    };
    splice(text, end..end, lines)
}

/// Puts one line of YAML in the place of each of these items of a list.
pub fn replace_items(text: &str, mut replacements: Vec<(&Node, String)>) -> String {
    replacements.sort_by_key(|(old, _)| old.span.start);
    let (mut edited, mut done) = (String::new(), 0);
    for (old, line) in replacements {
        edited += &text[done..old.span.start];
        edited += &line;
        done = text[..old.span.end].trim_end().len();
    }
    edited + &text[done..]
}

/// Adds `items`, each one line of YAML, to the end of the list under `key`.
pub fn add_items(text: &str, map: &Node, key: &str, items: &[String]) -> String {
    if items.is_empty() {
        return text.to_owned();
    }
    let in_brackets = items.join(", ");
    let with_dashes = |indent: &str| {
        items
            .iter()
            .map(|item| format!("{indent}- {item}\n"))
            .collect::<String>()
    };
    let entry = map.entry(key);
    match (entry, entry.and_then(|entry| entry.node.items().last())) {
        (Some(list), Some(last)) if is_bracketed(text, &list.node) => splice(
            text,
            last.span.end..last.span.end,
            &format!(", {in_brackets}"),
        ),
        (Some(list), Some(last)) => {
            let dash = text[..list.node.items()[0].span.start].trim_end().len() - 1;
            let end = line_end(text, &last.span);
            splice(
                text,
                end..end,
                &with_dashes(&text[line_start(text, dash)..dash]),
            )
        }
        (Some(empty), None) if is_bracketed(text, map) => {
            splice(text, empty.node.span.clone(), &format!("[{in_brackets}]"))
        }
        (None, _) if is_bracketed(text, map) => splice(
            text,
            map.span.start + 1..map.span.start + 1,
            &format!("{key}: [{in_brackets}], "),
        ),
        (Some(empty), None) => {
            let end = line_end(text, &empty.span());
            let value_end = empty.span().end.max(empty.key_span.end + 1);
            let comment = text[value_end.min(end)..end].trim_end();
            splice(
                text,
                empty.key_span.start..end,
                &format!("{key}:{comment}\n{}", with_dashes("  ")),
            )
        }
        (None, _) => {
            let end = if map.is_map() {
                line_end(text, &map.span)
            } else {
                text.len()
            };
            splice(text, end..end, &format!("{key}:\n{}", with_dashes("  ")))
        }
    }
}
