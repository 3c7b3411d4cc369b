//! A file's text with its path, and a piece of it.

use super::{span::Span, text::Text};
use std::sync::Arc;

#[derive(Debug, Default)]
pub struct Source {
    pub path: Arc<str>,
    pub text: Arc<Text>,
    /// How many lines of the file stand above `text`, where that is one entry of it.
    pub lines_above: usize,
}

impl Source {
    pub fn new(path: impl Into<Arc<str>>, text: impl Into<Arc<Text>>) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text: text.into(),
            lines_above: 0,
        })
    }

    pub fn quote(self: &Arc<Self>, span: Span) -> Quote {
        Quote {
            source: self.clone(),
            span,
        }
    }
}

#[derive(Clone)]
pub struct Quote {
    pub source: Arc<Source>,
    pub span: Span,
}

/// The most characters of a quote that are shown.
const LONGEST: usize = 100;

impl Quote {
    pub fn path(&self) -> &str {
        &self.source.path
    }

    pub fn holds(&self, part: &Self) -> bool {
        self.path() == part.path()
            && self.span.start <= part.span.start
            && part.span.end <= self.span.end
    }

    pub fn line(&self) -> usize {
        self.source.lines_above + self.source.text.position(self.span.start).0
    }

    /// On one line, and without credentials or the quotation marks of a lone string.
    pub fn text(&self) -> String {
        let shown = self.source.text.shown(self.span.clone());
        let raw = shown.trim();
        let inside = |mark: char| {
            raw.strip_prefix(mark)?
                .strip_suffix(mark)
                .filter(|inner| !inner.contains(mark))
        };
        let words = inside('"')
            .or(inside('\''))
            .unwrap_or(raw)
            .split_whitespace();
        let line = words.take(LONGEST).collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(LONGEST) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }
}

impl PartialEq for Quote {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.span == other.span
    }
}

impl std::fmt::Debug for Quote {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{}:{}: {}",
            self.path(),
            self.line(),
            self.text()
        )
    }
}
