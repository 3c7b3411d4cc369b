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
    /// Whether it is a hook that can stop a call.
    pub can_block: bool,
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
            can_block: false,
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

    /// A script of its own that `earlier` does not run, or one that it blocked with and has lost.
    pub(super) fn script_unlike<'a>(&'a self, earlier: &'a Self) -> Option<&'a Script> {
        let mut own = self.scripts.iter();
        let mut former = earlier.scripts.iter().filter(|_| self.can_block);
        own.find(|script| !earlier.scripts.contains(script))
            .or_else(|| former.find(|script| !self.runs(script)))
    }

    /// Whether it has this script, with whatever text.
    pub fn runs(&self, script: &Script) -> bool {
        let is_it = |own: &Script| own.source.path == script.source.path || own == script;
        self.scripts.iter().any(is_it)
    }

    /// Whether it runs all that `other` does, with no more asking.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.target == other.target
            && self.answer >= other.answer
            && other.script_unlike(self).is_none()
    }
}
