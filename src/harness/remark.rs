//! Something that a harness's reader noticed. The rules turn remarks into findings.

use crate::{
    document::Span,
    model::{Capabilities, Fix},
};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    NotLoaded,
    /// The harness ignores a stated limit, and a right way to state it exists.
    LimitIgnored,
    /// The harness has no way to enforce a stated limit.
    Unenforced,
    NoLimit,
    ApprovalBypass,
    /// The model's traffic goes to a stranger.
    Redirection,
    /// The file is meant for one person.
    Personal,
}

#[derive(Clone, Debug)]
pub struct Remark {
    pub kind: RemarkKind,
    pub span: Span,
    /// Tells this remark from others of its kind, wherever it stands. Fingerprints hold it.
    pub subject: String,
    pub message: String,
    pub help: String,
    pub fix: Option<Arc<Fix>>,
    /// What a limit was to deny. Once an agent is resolved, the part of that which it gets.
    pub leaked: Capabilities,
    /// Whether the harness discards the whole file, which explains every answer that rises with it.
    pub loses_file: bool,
    /// Whether it has no effect or may well be deliberate, and so refuses no commit.
    pub is_doubtful: bool,
    /// Whether `message` is only the cause, and what leaks is still to be added.
    is_cause: bool,
}

impl Remark {
    pub(super) fn new(
        kind: RemarkKind,
        span: Span,
        subject: &str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let (message, help) = (message.into(), help.into());
        Self {
            kind,
            span,
            subject: subject.to_owned(),
            message,
            help,
            fix: None,
            leaked: Capabilities::NONE,
            loses_file: false,
            is_doubtful: false,
            is_cause: false,
        }
    }

    /// `setting` is named as the user would find it, and `effect` completes the sentence.
    pub(super) fn bypass(span: Span, setting: &str, effect: &str) -> Self {
        let help = "remove it, or approve only the calls that are needed";
        Self::new(
            RemarkKind::ApprovalBypass,
            span,
            setting,
            format!("`{setting}` {effect}"),
            help,
        )
    }

    /// Makes it hold only for an agent that gets some of `denied`.
    pub(super) fn if_it_gets(self, denied: Capabilities) -> Self {
        Self {
            leaked: denied,
            ..self
        }
    }

    /// The same for a message that only gives the cause; `None` if nothing was to be denied.
    pub(super) fn leaking(self, denied: Capabilities) -> Option<Self> {
        (!denied.is_empty()).then_some(Self {
            leaked: denied,
            is_cause: true,
            ..self
        })
    }

    pub(super) fn in_doubt(self) -> Self {
        Self {
            is_doubtful: true,
            ..self
        }
    }

    pub(super) fn if_personal(name: &str) -> Option<Self> {
        let message = "this file is meant for one person, and once committed applies to everyone";
        let help = "add it to .gitignore and `git rm --cached` it; move what the team needs to the shared file";
        is_personal(name).then(|| Self::new(RemarkKind::Personal, 0..0, "", message, help))
    }

    pub(super) fn losing_file(self) -> Self {
        Self {
            loses_file: true,
            ..self
        }
    }

    /// `why` goes on from the message.
    pub(super) fn inert(self, why: &str, help: &str) -> Self {
        Self {
            is_doubtful: true,
            message: format!("{}, {why}", self.message),
            help: help.to_owned(),
            ..self
        }
    }

    /// The same of another file, where its fix does not apply.
    pub fn at(&self, span: Span) -> Self {
        Self {
            span,
            fix: None,
            ..self.clone()
        }
    }

    /// The remark for an agent that gets `held`, if it applies to one.
    pub(super) fn given(&self, held: Capabilities) -> Option<Self> {
        let leaked = self.leaked & held;
        if leaked.is_empty() && !self.leaked.is_empty() {
            return None;
        }
        let message = if self.is_cause {
            format!("{}, so the agent gets {leaked}", self.message)
        } else {
            self.message.clone()
        };
        Some(Self {
            leaked,
            message,
            is_cause: false,
            ..self.clone()
        })
    }
}

/// Whether a file's name marks it as one person's.
pub fn is_personal(path: &str) -> bool {
    crate::document::file_name(path).contains(".local.")
}
