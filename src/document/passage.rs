//! Prose, with the way back to its place in a file.

use super::{
    node::Node,
    quote::Source,
    span::Span,
    text::{Slice, Text},
};
use std::sync::Arc;

/// Prose taken from a file: a Markdown body, or the value of a string.
#[derive(Clone, Debug, Default)]
pub struct Passage {
    pub text: Slice,
    /// Where it stands in the file, quotes and indentation included.
    pub span: Span,
    /// The file that it stands in, if that is not the one that defines its agent.
    pub elsewhere: Option<Arc<Source>>,
}

impl Passage {
    pub fn new(text: String, span: Span) -> Self {
        Self {
            text: text.into(),
            span,
            elsewhere: None,
        }
    }

    pub fn verbatim(source: &Text, span: Span) -> Self {
        Self {
            text: source.slice(span.clone()),
            span,
            elsewhere: None,
        }
    }

    /// All of another file.
    pub fn whole(source: &Arc<Source>) -> Self {
        Self {
            elsewhere: Some(source.clone()),
            ..Self::verbatim(&source.text, 0..source.text.len())
        }
    }

    /// The text of a scalar; empty for anything else.
    pub fn of(node: Option<&Node>) -> Self {
        node.map_or_else(Self::default, |node| {
            Self::new(
                node.scalar().unwrap_or_default().to_owned(),
                node.span.clone(),
            )
        })
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Where `inner`, a range of this passage's text, stands in the file.
    pub fn locate(&self, source: &str, inner: &Span) -> Span {
        let raw = source.get(self.span.clone()).unwrap_or_default();
        if *raw == *self.text {
            return self.span.start + inner.start..self.span.start + inner.end;
        }
        // Escapes and folding move text about, so find the same occurrence of the same words.
        let words = self.text[inner.clone()].lines().next().unwrap_or_default();
        let first_word = words.split_whitespace().next().unwrap_or_default();
        for needle in [words, first_word]
            .into_iter()
            .filter(|needle| !needle.is_empty())
        {
            let earlier = self.text[..inner.start].matches(needle).count();
            if let Some((at, _)) = raw.match_indices(needle).nth(earlier) {
                return self.span.start + at..self.span.start + at + needle.len();
            }
        }
        self.span.start..self.span.start
    }
}
