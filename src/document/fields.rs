//! Reads a map against a schema, collecting every fault instead of stopping at the first.

use super::{
    fault::Fault,
    limits::MAX_ITEMS,
    node::{Node, Value},
    span::Span,
};

pub struct Fields<'a> {
    node: &'a Node,
    pub faults: Vec<Fault>,
}

/// The candidate that `word` is probably a slip for.
pub fn closest<'a>(word: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let bare = |text: &str| {
        text.chars()
            .take(80)
            .filter(|letter| letter.is_alphanumeric())
            .collect::<String>()
            .to_lowercase()
    };
    let word = bare(word);
    let likeness = |candidate: &str| {
        let candidate = bare(candidate);
        let contained = word.len() >= 4 && candidate.contains(&word);
        strsim::normalized_damerau_levenshtein(&word, &candidate).max(if contained {
            0.7
        } else {
            0.0
        })
    };
    let scored = candidates
        .iter()
        .rev()
        .map(|candidate| (likeness(candidate), *candidate));
    scored
        .filter(|(score, _)| *score >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

impl<'a> Fields<'a> {
    /// `what` names the map in messages. Keys outside `known` are faults.
    pub fn new(node: &'a Node, what: &str, known: &[&str]) -> Self {
        let mut fields = Self {
            node,
            faults: Vec::new(),
        };
        if !node.is_map() && !node.is_null() {
            fields.fault(
                &node.span,
                format!("{what} must be a map of keys"),
                format!("its keys are {}", known.join(", ")),
            );
        }
        for entry in node
            .entries()
            .iter()
            .filter(|entry| entry.key != "$schema" && !known.contains(&entry.key.as_str()))
        {
            fields.unknown(
                &entry.key_span,
                &format!("key `{}` in {what}", entry.key),
                &entry.key,
                known,
            );
        }
        fields
    }

    pub fn fault(&mut self, span: &Span, message: impl Into<String>, help: impl Into<String>) {
        self.faults.push(Fault::new(span.clone(), message, help));
    }

    fn unknown(&mut self, span: &Span, what: &str, word: &str, known: &[&str]) {
        let help = match closest(word, known) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("use one of {}", known.join(", ")),
        };
        self.fault(span, format!("unknown {what}"), help);
    }

    /// A key with no value counts as absent.
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.node.get(key).filter(|node| !node.is_null())
    }

    fn typed<T>(
        &mut self,
        key: &str,
        kind: &str,
        example: &str,
        read: impl Fn(&'a Node) -> Option<T>,
    ) -> Option<T> {
        let node = self.get(key)?;
        let value = read(node);
        if value.is_none() {
            self.fault(
                &node.span,
                format!("`{key}` must be {kind}"),
                format!("write it like `{key}: {example}`"),
            );
        }
        value
    }

    pub fn text(&mut self, key: &str) -> Option<&'a str> {
        self.typed(key, "text", "\"some words\"", Node::scalar)
    }

    pub fn flag(&mut self, key: &str) -> Option<bool> {
        self.typed(key, "true or false", "true", |node| {
            match node.scalar()?.trim().to_lowercase().as_str() {
                "true" | "yes" | "on" => Some(true),
                "false" | "no" | "off" => Some(false),
                _ => None,
            }
        })
    }

    pub fn count(&mut self, key: &str) -> Option<u32> {
        self.typed(key, "a whole number above 0", "6", |node| {
            Node::new(Value::Number(node.scalar()?.trim().to_owned()), 0..0).as_count()
        })
    }

    /// A list of sentences; a lone string is one sentence.
    pub fn sentences(&mut self, key: &str) -> Option<Vec<&'a Node>> {
        self.typed(key, "a list of text", "[\"one\", \"two\"]", |node| {
            let items = if node.is_list() {
                node.items()
            } else {
                std::slice::from_ref(node)
            };
            items
                .iter()
                .map(|item| item.scalar().map(|_| item))
                .collect()
        })
    }

    /// A list of names, which may be typed as one comma-separated string.
    pub fn names(&mut self, key: &str) -> Option<Vec<(&'a str, Span)>> {
        let items = self.sentences(key)?;
        let names = items.into_iter().flat_map(|item| {
            let names = split_names(item.scalar().unwrap_or_default(), |letter| {
                letter == ',' || letter == '\n'
            });
            names.into_iter().map(|name| (name, item.span.clone()))
        });
        let names: Vec<_> = names.collect();
        let Some((_, span)) = names.get(MAX_ITEMS) else {
            return Some(names);
        };
        self.faults.push(Fault::too_long(span.clone()));
        None
    }

    /// The member of `known` that `word` names, whatever its letter case.
    pub fn choice<'k>(
        &mut self,
        word: &str,
        span: &Span,
        what: &str,
        known: &[&'k str],
    ) -> Option<&'k str> {
        let bare = |text: &str| text.trim().to_lowercase().replace(['-', ' '], "_");
        let found = known
            .iter()
            .copied()
            .find(|candidate| bare(candidate) == bare(word));
        if found.is_none() {
            self.unknown(span, &format!("{what} `{word}`"), word, known);
        }
        found
    }

    /// A list of members of `known`.
    pub fn choices<'k>(
        &mut self,
        key: &str,
        what: &str,
        known: &[&'k str],
    ) -> Option<Vec<&'k str>> {
        let names = self.names(key)?;
        Some(
            names
                .iter()
                .filter_map(|(name, span)| self.choice(name, span, what, known))
                .collect(),
        )
    }
}

/// Splits at separators that stand outside brackets, so `Bash(git diff, git log)` is one name.
pub fn split_names(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut depth = 0usize;
    let pieces = text.split(|letter| {
        match letter {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && is_separator(letter)
    });
    pieces
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .collect()
}
