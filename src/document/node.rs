//! One tree for YAML, TOML and JSON. Maps keep their order and their repeated keys,
//! because harnesses disagree about both.

use super::{fault::Fault, span::Span};
use rustc_hash::FxHashSet;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// As typed, since a digest can look like a number.
    Number(String),
    String(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Entry {
    /// From the key to the end of the value.
    pub fn span(&self) -> Span {
        self.key_span.start..self.node.span.end.max(self.key_span.end)
    }
}

impl Node {
    pub fn new(value: Value, span: Span) -> Self {
        Self { value, span }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.value {
            Value::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        match &self.value {
            Value::Number(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    /// A whole number above zero.
    pub fn as_count(&self) -> Option<u32> {
        let number = self.as_number()?;
        (number >= 1.0 && number.fract() == 0.0).then_some(number as u32)
    }

    /// A string, number or boolean as text.
    pub fn scalar(&self) -> Option<&str> {
        match &self.value {
            Value::String(text) | Value::Number(text) => Some(text),
            Value::Bool(flag) => Some(if *flag { "true" } else { "false" }),
            _ => None,
        }
    }

    /// A list's items; empty for anything else.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// A map's entries; empty for anything else.
    pub fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The last entry with this key.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().rev().find(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    /// The value at the end of a route of keys.
    pub fn at(&self, route: &[&str]) -> Option<&Node> {
        route.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The entry at the end of a route of keys.
    pub fn entry_at(&self, route: &[&str]) -> Option<&Entry> {
        let (last, above) = route.split_last()?;
        self.at(above)?.entry(last)
    }

    /// The entries of the map at the end of a route of keys.
    pub fn entries_at(&self, route: &[&str]) -> &[Entry] {
        self.at(route).map_or(&[], Node::entries)
    }

    /// The items of the list at the end of a route of keys.
    pub fn items_at(&self, route: &[&str]) -> &[Node] {
        self.at(route).map_or(&[], Node::items)
    }

    /// The string under a key.
    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The boolean under a key.
    pub fn flag_of(&self, key: &str) -> Option<bool> {
        self.get(key)?.as_bool()
    }

    /// A lone string, or the strings of a list.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self)
            .chain(self.items())
            .filter_map(Node::as_str)
    }

    /// Drops the other entries of a map.
    pub fn keep_keys(&mut self, is_kept: impl Fn(&str) -> bool) {
        if let Value::Map(entries) = &mut self.value {
            entries.retain(|entry| is_kept(&entry.key));
        }
    }

    /// Moves every span in the tree.
    pub fn move_spans(&mut self, change: &impl Fn(&mut Span)) {
        change(&mut self.span);
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(|item| item.move_spans(change)),
            Value::Map(entries) => entries.iter_mut().for_each(|entry| {
                change(&mut entry.key_span);
                entry.node.move_spans(change);
            }),
            _ => {}
        }
    }

    /// The strings in the list at the end of a route of keys.
    pub fn strings_at(&self, route: &[&str]) -> impl Iterator<Item = (&str, Span)> + use<'_> {
        let items = self.at(route).map(Node::items).unwrap_or_default();
        items
            .iter()
            .filter_map(|item| Some((item.as_str()?, item.span.clone())))
    }

    /// The first key, at any depth, that its map has already had.
    pub fn repeated_key(&self) -> Option<&Entry> {
        let mut seen = FxHashSet::default();
        self.entries()
            .iter()
            .find_map(|entry| {
                if seen.insert(&entry.key) {
                    entry.node.repeated_key()
                } else {
                    Some(entry)
                }
            })
            .or_else(|| self.items().iter().find_map(Node::repeated_key))
    }

    /// Refuses repeated keys and resolves merge keys, as a strict YAML reader does.
    pub fn checked(self) -> Result<Self, Fault> {
        match self.repeated_key() {
            Some(entry) => Err(Fault::new(
                entry.key_span.clone(),
                format!("the key `{}` appears twice", entry.key),
                "keep one of the two",
            )),
            None => Ok(self.merged()),
        }
    }

    /// Replaces each `<<` entry with the keys that it brings in and its map lacks.
    pub fn merged(self) -> Self {
        let value = match self.value {
            Value::List(items) => Value::List(items.into_iter().map(Node::merged).collect()),
            Value::Map(entries) => Value::Map(merge_entries(entries)),
            scalar => scalar,
        };
        Self { value, ..self }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(flag) => (*flag).into(),
            Value::Number(digits) => match digits.parse::<i64>() {
                Ok(whole) => whole.into(),
                Err(_) => self.as_number().into(),
            },
            Value::String(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.clone(), entry.node.to_json()))
                .collect(),
        }
    }
}

fn merge_entries(entries: Vec<Entry>) -> Vec<Entry> {
    let mut taken: FxHashSet<String> = match entries.iter().any(|entry| entry.key == "<<") {
        true => entries.iter().map(|entry| entry.key.clone()).collect(),
        false => FxHashSet::default(),
    };
    let mut merged = Vec::with_capacity(entries.len());
    for mut entry in entries {
        entry.node = entry.node.merged();
        if entry.key != "<<" {
            merged.push(entry);
            continue;
        }
        let sources = std::iter::once(&entry.node).chain(entry.node.items());
        merged.extend(
            sources
                .flat_map(Node::entries)
                .filter(|brought| taken.insert(brought.key.clone()))
                .cloned(),
        );
    }
    merged
}
