//! The keys that the author of a broken document evidently meant: each part that parses by itself.

use super::{
    front_matter, json,
    node::{Entry, Node, Value},
    passage::Passage,
    span::{Span, lines},
    text::Text,
    toml, yaml,
};

pub fn yaml(text: &str, header: Span) -> Node {
    let source = yaml::without_tab_indents(&text[header.clone()]);
    let entries = yaml::top_level_parts(&source)
        .into_iter()
        .filter_map(|(_, part)| {
            let (source, offset) = (&source[part.clone()], header.start + part.start);
            let first_line = source.lines().next().unwrap_or_default();
            let as_text =
                |fault| yaml::parse_repaired(first_line, offset, |_| true).unwrap_or(Err(fault));
            yaml::parse(source, offset)
                .or_else(as_text)
                .ok()?
                .entries()
                .first()
                .cloned()
        });
    Node::new(Value::Map(entries.collect()), header)
}

/// The keys and the body of a file whose front matter a harness missed or refused.
pub fn markdown(text: &Text) -> (Node, Passage) {
    let unclosed = || {
        let start = text.find('\n').filter(|_| front_matter::opens(text))?;
        Some(front_matter::Split {
            header: start..text.len(),
            body: text.len()..text.len(),
        })
    };
    match front_matter::displaced(text).or_else(unclosed) {
        Some(split) => (
            yaml(text, split.header),
            Passage::verbatim(text, split.body),
        ),
        None => (Node::default(), Passage::verbatim(text, 0..text.len())),
    }
}

/// Each `"key": value` whose value is whole. The keys of a map that is not count as the top's.
pub fn json(text: &str) -> Node {
    if let Ok(tree) = json::parse(text, json::Dialect::Commented) {
        return tree;
    }
    let (mut entries, mut next) = (Vec::new(), 0);
    for (colon, _) in text.match_indices("\":").take(MAX_TRIES) {
        let Some(start) = text
            .get(next..colon)
            .and_then(|before| before.rfind('"'))
            .map(|at| next + at)
        else {
            continue;
        };
        let from = colon + 2;
        let mut values =
            serde_json::Deserializer::from_str(&text[from..]).into_iter::<serde::de::IgnoredAny>();
        let end = values
            .next()
            .and_then(Result::ok)
            .map(|_| from + values.byte_offset());
        let Some(mut node) =
            end.and_then(|end| json::parse(&text[from..end], json::Dialect::Strict).ok())
        else {
            continue;
        };
        node.move_spans(&|span| *span = from + span.start..from + span.end);
        next = node.span.end;
        entries.push(Entry {
            key: text[start + 1..colon].to_owned(),
            key_span: start..colon + 1,
            node,
        });
    }
    Node::new(Value::Map(entries), 0..text.len())
}

/// The whole document, if it has only slips of commas and quotes, or is not closed; otherwise null.
pub fn nested_json(text: &str) -> Node {
    let closed =
        |ending: &&str| json::parse(&format!("{text}\n{ending}"), json::Dialect::Loose).ok();
    let mut tree = ["", "}", "}}", "}}}", "]}", "]}}"]
        .iter()
        .find_map(closed)
        .unwrap_or_default();
    tree.move_spans(&|span| *span = span.start.min(text.len())..span.end.min(text.len()));
    tree
}

/// The document with each line blanked at which the parser stops.
pub fn toml(text: &str) -> Node {
    let mut text = text.to_owned();
    for _ in 0..MAX_BAD_LINES {
        let at = match toml::parse(&text) {
            Ok(tree) => return tree,
            Err(fault) => fault.span.start,
        };
        let bad = lines(&text)
            .take_while(|(start, _)| *start <= at)
            .filter(|(_, line)| !line.trim().is_empty())
            .last();
        let Some((start, length)) = bad.map(|(start, line)| (start, line.len())) else {
            break;
        };
        text.replace_range(start..start + length, &" ".repeat(length));
    }
    Node::default()
}

/// Each try can read to the end of the text.
const MAX_TRIES: usize = 200;
const MAX_BAD_LINES: usize = 20;
