//! A job's flags as one more settings file, so that the harness's own precedence decides.

use super::word::Word;
use crate::{
    document::{Entry, Node, Quote, Value},
    harness::settings::Settings,
};
use std::sync::Arc;

pub struct Overrides {
    start: Quote,
    tree: Node,
}

impl Overrides {
    /// `start` is any line of the job's file.
    pub fn new(start: &Quote) -> Self {
        Self::of(start, Node::new(Value::Map(Vec::new()), start.span.clone()))
    }

    pub fn of(start: &Quote, tree: Node) -> Self {
        Self {
            start: start.clone(),
            tree,
        }
    }

    /// The node at `route`, made if it is missing.
    fn at(&mut self, route: &[&str], by: &Quote) -> &mut Node {
        let mut node = &mut self.tree;
        for key in route {
            let mut entries = match std::mem::take(&mut node.value) {
                Value::Map(entries) => entries,
                _ => Vec::new(),
            };
            let at = entries
                .iter()
                .rposition(|entry| entry.key == *key)
                .unwrap_or_else(|| {
                    let span = by.span.clone();
                    entries.push(Entry {
                        key: (*key).to_owned(),
                        key_span: span.clone(),
                        node: Node::new(Value::Null, span),
                    });
                    entries.len() - 1
                });
            node.value = Value::Map(entries);
            let Value::Map(entries) = &mut node.value else {
                unreachable!("it was just made a map");
            };
            node = &mut entries[at].node;
        }
        node
    }

    pub fn put(&mut self, route: &[&str], value: Value, by: &Quote) {
        self.at(route, by).value = value;
    }

    pub fn set(&mut self, route: &[&str], text: &str, by: &Quote) {
        self.put(route, Value::String(text.to_owned()), by);
    }

    pub fn extend(&mut self, route: &[&str], words: impl IntoIterator<Item = Word>) {
        for Word { text, quote } in words {
            let (item, list) = (
                Node::new(Value::String(text), quote.span.clone()),
                self.at(route, &quote),
            );
            match &mut list.value {
                Value::List(items) => items.push(item),
                other => *other = Value::List(vec![item]),
            }
        }
    }

    /// As the file `name`, after those of the project.
    pub fn over(
        self,
        name: &str,
        project: impl IntoIterator<Item = Arc<Settings>>,
    ) -> Vec<Arc<Settings>> {
        let own = Settings::new(&self.start.source, name, self.tree);
        project.into_iter().chain([Arc::new(own)]).collect()
    }
}
