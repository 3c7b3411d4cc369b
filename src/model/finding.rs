use super::{addition::Addition, capability::Capability, fix::Fix, target::Target};
use crate::{
    access::Request,
    document::{Quote, Span, Text},
};
use serde::Serialize;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// Message, help, path, agent, excerpt and diff all hold users' text: escape them on output.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub path: String,
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    pub agent: Option<String>,
    /// As in `agent:reviewer` or `skill:deploy`.
    pub component: Option<String>,
    pub harness: Option<Target>,
    pub capability: Option<Capability>,
    pub message: String,
    pub help: String,
    pub fingerprint: String,
    /// A request that a change newly lets through.
    pub example: Option<Request>,
    /// What `check --fix` would try.
    pub fix: Option<Arc<Fix>>,
    /// What to write, in this order, to mend a breach of the core's limits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub additions: Vec<Addition>,
    /// Other lines that have a part in it.
    pub related: Vec<Line>,
    /// The differing lines of a drift finding, as a unified diff without file headers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
    /// Whether `accept` may record an exception for it.
    #[serde(skip)]
    pub can_accept: bool,
    /// Whether nothing in the file can be relied on, which explains every answer that rises with it.
    #[serde(skip)]
    pub loses_file: bool,
    /// What tells this offence from others of the same rule and agent; never a position.
    #[serde(skip)]
    pub evidence: String,
    /// The file that defines the agent at fault: for a compiled output, its role.
    #[serde(skip)]
    pub owner: String,
}

impl Finding {
    /// Its component, as an exception names it for reviewers.
    pub fn whose(&self) -> String {
        let file = || crate::document::file_name(&self.path).to_owned();
        self.component.clone().unwrap_or_else(file)
    }
}

/// A line of a file, as it may be shown.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub path: String,
    pub line: usize,
    pub text: String,
}

impl From<&Quote> for Line {
    fn from(quote: &Quote) -> Self {
        Self {
            path: quote.path().to_owned(),
            line: quote.line(),
            text: quote.text(),
        }
    }
}

/// The line at fault, in three parts and cut to a readable length.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub before: String,
    pub marked: String,
    pub after: String,
}

impl Excerpt {
    pub fn of(text: &Text, span: &Span) -> Option<Self> {
        let start = text.floor_char_boundary(span.start);
        let (_, line) = text.line_at(start);
        let end = text.floor_char_boundary(span.end.clamp(start, line.end).min(start + 80));
        let from = text.ceil_char_boundary(start.saturating_sub(40).max(line.start));
        let to = text.floor_char_boundary((end + 40).min(line.end));
        let shown = text.shown(from..to);
        let dots = |cut: bool| if cut { "…" } else { "" };
        (!text[from..to].trim().is_empty()).then(|| Self {
            before: format!("{}{}", dots(from > line.start), &shown[..start - from]),
            marked: shown[start - from..end - from].to_owned(),
            after: format!("{}{}", &shown[end - from..], dots(to < line.end)),
        })
    }
}
