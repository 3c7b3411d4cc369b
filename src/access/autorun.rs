//! What a harness starts or connects to with no model call.

use super::request::Answer;
use crate::document::{Quote, Source};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Autorun {
    pub kind: AutorunKind,
    /// A hook's event, a server's name, or the key that names a helper.
    pub name: String,
    /// Its command line or address.
    pub target: String,
    pub answer: Answer,
    /// Where it is declared.
    pub quote: Quote,
    /// The line that gives the answer, if that is another.
    pub because: Option<Quote>,
    /// The committed files that it runs.
    pub scripts: Vec<Script>,
    /// Whether it is a hook that is asked about every command, and whose yes counts.
    pub can_approve: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AutorunKind {
    Hook,
    Server,
    Helper,
    Inline,
    /// A plug-in's code, or a plug-in or marketplace from elsewhere.
    Plugin,
}

impl AutorunKind {
    pub fn id(self) -> &'static str {
        ["hook", "mcp_server", "helper", "inline_command", "plugin"][self as usize]
    }

    pub fn words(self) -> &'static str {
        ["hook", "MCP server", "helper", "inline command", "plug-in"][self as usize]
    }
}

#[derive(Clone)]
pub struct Script {
    pub source: Arc<Source>,
    /// Why it can't be read; this differs wherever the bytes do.
    pub fault: Option<String>,
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        **self.source.text == **other.source.text && self.fault == other.fault
    }
}

impl std::fmt::Debug for Script {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.source.path)
    }
}

impl Autorun {
    /// One that starts unasked.
    pub fn new(kind: AutorunKind, name: &str, target: impl Into<String>, quote: &Quote) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            target: target.into(),
            answer: Answer::Allowed,
            quote: quote.clone(),
            because: None,
            scripts: Vec::new(),
            can_approve: false,
        }
    }

    pub fn answered(self, answer: Answer, because: Option<Quote>) -> Self {
        Self {
            answer,
            because,
            ..self
        }
    }

    /// Denied by `line`, if there is one.
    pub fn unless(self, line: Option<Quote>) -> Self {
        match line {
            Some(_) => self.answered(Answer::Denied, line),
            None => self,
        }
    }

    /// As in "MCP server `docs`".
    pub fn label(&self) -> String {
        match self.name.is_empty() {
            true => self.kind.words().to_owned(),
            false => format!("{} `{}`", self.kind.words(), self.name),
        }
    }

    /// A script of its own that `earlier` does not run.
    pub(super) fn script_not_in(&self, earlier: &Self) -> Option<&Script> {
        self.scripts
            .iter()
            .find(|script| !earlier.scripts.contains(script))
    }

    /// Whether it runs all that `other` does, with no more asking.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.target == other.target
            && self.answer >= other.answer
            && other.script_not_in(self).is_none()
    }
}
