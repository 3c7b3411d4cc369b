//! Reads a data file whose keys may be nested or flat, in any letter case.

use crate::document::{self, Entry, Fault, Node, Span, Text};
use crate::persona::phrases::{bare, label};

/// `tests: {passed: 3}`, `tests_passed: 3` and `testsPassed: 3` are all found as `tests.passed`.
pub struct Input {
    values: Vec<(String, Entry)>,
    /// Names asked for and not found, which an unread key may be a slip for.
    absent: Vec<&'static str>,
    read: Vec<Span>,
    faults: Vec<Fault>,
}

impl Input {
    /// The keys of a map under `wrapper` count as the file's own.
    pub fn parse(
        path: &str,
        text: &Text,
        wrapper: &str,
        example: &str,
    ) -> Result<Self, Vec<Fault>> {
        let root = document::parse_data(path, text).map_err(|fault| vec![fault])?;
        if !root.is_map() {
            let help = format!("write it like `{example}`");
            return Err(vec![Fault::new(
                root.span,
                "the file must be a map of keys",
                help,
            )]);
        }
        let wrapped = root.get(wrapper).map(Node::entries).unwrap_or_default();
        let mut values = Vec::new();
        for entry in root
            .entries()
            .iter()
            .filter(|entry| entry.key != wrapper)
            .chain(wrapped)
        {
            if entry.node.is_map() {
                let inner = entry.node.entries().iter();
                values.extend(
                    inner.map(|inner| (bare(&entry.key) + &bare(&inner.key), inner.clone())),
                );
            } else {
                values.push((bare(&entry.key), entry.clone()));
            }
        }
        values.retain(|(_, entry)| !entry.node.is_null());
        Ok(Self {
            values,
            absent: Vec::new(),
            read: Vec::new(),
            faults: Vec::new(),
        })
    }

    /// The value under the first of `names` that is there. It is a fault if `convert` refuses it.
    pub fn get<T>(
        &mut self,
        names: &[&'static str],
        kind: &str,
        convert: impl Fn(&Node) -> Option<T>,
    ) -> Option<T> {
        let found = names.iter().find_map(|name| {
            let wanted = bare(name);
            self.values
                .iter()
                .find(|(key, _)| *key == wanted)
                .map(|(_, entry)| (name, entry))
        });
        let Some((name, entry)) = found else {
            self.absent.push(names[0]);
            return None;
        };
        self.read.push(entry.key_span.clone());
        let value = convert(&entry.node);
        if value.is_none() {
            let message = format!("`{name}` must be {kind}");
            self.faults.push(Fault::new(
                entry.node.span.clone(),
                message,
                "correct the value",
            ));
        }
        value
    }

    /// Text on one line; blank text counts as absent.
    pub fn label(&mut self, names: &[&'static str]) -> Option<String> {
        self.get(names, "text", |node| {
            node.scalar().map(|_| label(Some(node)))
        })
        .flatten()
    }

    pub fn is_absent(&self, name: &str) -> bool {
        self.absent.contains(&name)
    }

    /// A fault about the value read last.
    pub fn refuse(&mut self, message: &str, help: &str) {
        self.faults.push(Fault::new(
            self.read.last().cloned().unwrap_or_default(),
            message,
            help,
        ));
    }

    pub fn require(&mut self, name: &str, example: &str) {
        if self.is_absent(name) {
            self.faults.push(Fault::new(
                0..0,
                format!("the file has no `{name}`"),
                format!("add `{name}: {example}`"),
            ));
        }
    }

    /// All faults. A key that nothing read is one if it looks like a slip, or if `closed`.
    pub fn finish(mut self, closed: bool) -> Vec<Fault> {
        for (key, entry) in self
            .values
            .iter()
            .filter(|(_, entry)| !self.read.contains(&entry.key_span))
        {
            let is_slip =
                |name: &&&str| key.len() < 40 && strsim::damerau_levenshtein(key, &bare(name)) <= 1;
            let help = match self.absent.iter().find(is_slip) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if closed && !self.absent.is_empty() => {
                    format!("use one of {}", self.absent.join(", "))
                }
                None if closed => "remove it".to_owned(),
                None => continue,
            };
            self.faults.push(Fault::new(
                entry.key_span.clone(),
                format!("unknown key `{}`", entry.key),
                help,
            ));
        }
        self.faults
    }
}

/// The items of a list of text; a lone string is one item.
pub fn texts(node: &Node) -> Option<Vec<&str>> {
    if node.is_list() {
        node.items()
    } else {
        std::slice::from_ref(node)
    }
    .iter()
    .map(Node::scalar)
    .collect()
}
