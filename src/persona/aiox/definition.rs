//! Finds an agent's YAML in its Markdown, and recovers what it can key by key.

use crate::document::{self, Entry, Fault, Node, Span, Value, front_matter, yaml};
use crate::persona::{markdown, remark::Remark};

/// Keys that belong to the agent even in a later block. Anything else there may be an example.
const LATER_KEYS: [&str; 2] = ["persona_profile", "dependencies"];

#[derive(Default)]
pub struct Definition {
    /// The block's keys, with the front matter's where the block lacks them.
    pub keys: Node,
    /// The text below the front matter.
    pub body: Span,
    /// The content of every YAML block.
    pub blocks: Vec<Span>,
    broken: Vec<(String, Fault)>,
}

impl Definition {
    pub fn read(text: &str) -> Self {
        let split = front_matter::split(text);
        let body = split.as_ref().map_or(0, |split| split.body.start)..text.len();
        let mut definition = Self {
            blocks: yaml_blocks(text, &body),
            body,
            ..Self::default()
        };
        let blocks = definition.blocks.clone();
        let mut from_agent = blocks
            .into_iter()
            .skip_while(|block| !defines_agent(&text[block.clone()]));
        let mut entries = from_agent
            .next()
            .map(|block| definition.recover(text, block))
            .unwrap_or_default();
        for block in from_agent {
            for (key, part) in yaml::top_level_parts(&text[block.clone()]) {
                let is_wanted = LATER_KEYS.contains(&key) && !definition.is_broken(key);
                if is_wanted && !entries.iter().any(|entry| entry.key == key) {
                    entries.extend(
                        definition.recover(text, block.start + part.start..block.start + part.end),
                    );
                }
            }
        }
        if let Some(split) = split {
            fill_in(&mut entries, definition.recover(text, split.header));
        }
        Self {
            keys: Node::new(Value::Map(entries), 0..0),
            ..definition
        }
    }

    fn recover(&mut self, text: &str, block: Span) -> Vec<Entry> {
        if let Ok(entries) = parse_map(text, &block) {
            return entries;
        }
        let mut entries = Vec::new();
        for (key, part) in yaml::top_level_parts(&text[block.clone()]) {
            let part = block.start + part.start..block.start + part.end;
            match parse_map(text, &part) {
                Ok(parsed) => entries.extend(parsed),
                Err(fault) => {
                    entries.extend((key == "agent").then(|| recover_agent(text, &part)));
                    self.broken.push((key.to_owned(), fault));
                }
            }
        }
        entries
    }

    pub fn is_broken(&self, key: &str) -> bool {
        self.broken.iter().any(|(broken, _)| broken == key)
    }

    pub fn remarks(&self) -> Vec<Remark> {
        let remark = |(key, fault): &(String, Fault)| {
            let message = format!("`{key}` can't be read: {}", fault.message);
            Remark::new(&fault.span, format!("broken {key}"), message, &fault.help)
        };
        self.broken.iter().map(remark).collect()
    }

    pub fn span(&self) -> Span {
        self.keys
            .entry("agent")
            .map_or(0..0, |entry| entry.key_span.clone())
    }

    /// `persona_profile` as a role would have it: with the agent's name and icon, and with greetings
    /// that were put elsewhere.
    pub fn profile(&self) -> Option<Entry> {
        let mut profile = self
            .keys
            .entry("persona_profile")
            .filter(|entry| !entry.node.is_null())?
            .clone();
        if let Value::Map(entries) = &mut profile.node.value {
            let of_agent = |key| self.keys.get("agent")?.entry(key).cloned();
            entries.extend(["name", "icon"].into_iter().filter_map(of_agent));
            let greetings =
                of_agent("greeting_levels").or_else(|| self.keys.entry("greeting_levels").cloned());
            fill_in(entries, Vec::from_iter(greetings));
        }
        Some(profile)
    }
}

fn parse_map(text: &str, span: &Span) -> Result<Vec<Entry>, Fault> {
    match yaml::parse(&text[span.clone()], span.start)?.value {
        Value::Map(entries) => Ok(entries),
        _ => Ok(Vec::new()),
    }
}

/// An example may have `agent: some-id`; a definition has a map there.
fn defines_agent(block: &str) -> bool {
    let mut values = block
        .lines()
        .filter_map(|line| line.strip_prefix("agent:"))
        .map(str::trim);
    values.any(|value| value.is_empty() || value.starts_with(['#', '{']))
}

/// Only an unindented fence counts, because the YAML often holds indented ones. A file with no
/// YAML block may be bare YAML.
fn yaml_blocks(text: &str, body: &Span) -> Vec<Span> {
    let mut blocks = Vec::new();
    let mut open: Option<(&str, bool, usize)> = None;
    for (start, line) in
        document::lines(&text[body.clone()]).filter(|(_, line)| line.starts_with(['`', '~']))
    {
        let Some((run, info)) = markdown::fence(line) else {
            continue;
        };
        let start = body.start + start;
        match open {
            None => {
                open = Some((
                    run,
                    matches!(info, "yaml" | "yml"),
                    body.end.min(start + line.len() + 1),
                ))
            }
            Some((opening, is_yaml, content)) if run.starts_with(opening) && info.is_empty() => {
                blocks.extend(is_yaml.then_some(content..start));
                open = None;
            }
            Some(_) => {}
        }
    }
    blocks.extend(
        open.filter(|(_, is_yaml, _)| *is_yaml)
            .map(|(.., content)| content..body.end),
    );
    if blocks.is_empty() && defines_agent(&text[body.clone()]) {
        blocks.push(body.clone());
    }
    blocks
}

/// The agent's name and id are worth a second try: each of its keys alone, and failing that the
/// rest of the key's line as plain text.
fn recover_agent(text: &str, part: &Span) -> Entry {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let keyed = document::lines(&text[part.clone()])
        .skip(1)
        .filter_map(|(start, line)| {
            Some((
                part.start + start,
                line,
                yaml::line_key(line.trim_start_matches(' '))?,
            ))
        });
    let mut children: Vec<_> = keyed.collect();
    let depth = children.first().map(|(_, line, _)| indent(line));
    children.retain(|(_, line, _)| Some(indent(line)) == depth);
    let ends = children
        .iter()
        .skip(1)
        .map(|(start, ..)| *start)
        .chain([part.end]);
    let entries = children
        .iter()
        .zip(ends)
        .flat_map(|(&(start, line, key), end)| {
            parse_map(text, &(start..end)).unwrap_or_else(|_| {
                let value = line
                    .split_once(':')
                    .map_or("", |(_, value)| value.trim_start());
                let (key_start, line_end) = (start + indent(line), start + line.len());
                let plain = if value.starts_with(['|', '>']) {
                    Value::Null
                } else {
                    Value::String(value.to_owned())
                };
                let node = Node::new(plain, line_end - value.len()..line_end);
                vec![Entry {
                    key: key.to_owned(),
                    key_span: key_start..key_start + key.len(),
                    node,
                }]
            })
        });
    let node = Node::new(Value::Map(entries.collect()), part.clone());
    Entry {
        key: "agent".to_owned(),
        key_span: part.start..part.start + "agent".len(),
        node,
    }
}

/// Adds what `entries` lacks, at every depth.
fn fill_in(entries: &mut Vec<Entry>, fallback: Vec<Entry>) {
    let places: rustc_hash::FxHashMap<String, usize> = entries
        .iter()
        .enumerate()
        .map(|(index, entry)| (entry.key.clone(), index))
        .collect();
    for extra in fallback {
        match places.get(&extra.key) {
            None => entries.push(extra),
            Some(&index) => {
                if let (Value::Map(own), Value::Map(more)) =
                    (&mut entries[index].node.value, extra.node.value)
                {
                    fill_in(own, more);
                }
            }
        }
    }
}
