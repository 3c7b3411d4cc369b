//! A component that is neither an agent nor settings: a skill, a command, a file's hooks or
//! servers, a CI job, a plug-in's manifest, instructions.

use super::{ci::job::Job, kind::Kind, remark::Remark};
use crate::{
    access::{Answer, Autorun, Confinement},
    document::{Node, Source, Span},
};
use std::sync::Arc;

#[derive(Clone)]
pub struct Part {
    pub kind: Kind,
    pub name: String,
    pub source: Arc<Source>,
    /// Where it starts in its file.
    pub span: Span,
    pub loaded: bool,
    /// What gives an actor an access of its own; null if it has the session's.
    pub keys: Node,
    /// The same for a CI job.
    pub job: Option<Arc<Job>>,
    /// An actor's start while it is active; any other's start with the session.
    pub autoruns: Vec<Autorun>,
    pub confinement: Vec<Confinement>,
    pub remarks: Vec<Remark>,
    /// The stretches of its file that are configuration, and no prose.
    pub configuration: Vec<Span>,
}

impl Part {
    pub(super) fn new(kind: Kind, name: &str, source: &Arc<Source>) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            source: source.clone(),
            span: 0..0,
            loaded: true,
            keys: Node::default(),
            job: None,
            autoruns: Vec::new(),
            confinement: Vec::new(),
            remarks: Vec::new(),
            configuration: Vec::new(),
        }
    }

    /// A file of configuration that starts these.
    pub(super) fn starting(kind: Kind, source: &Arc<Source>, autoruns: Vec<Autorun>) -> Self {
        Self {
            autoruns,
            configuration: Vec::from_iter(Some(0..source.text.len())),
            ..Self::new(kind, crate::document::file_name(&source.path), source)
        }
    }

    /// The same where the harness discards the file. What it states is still judged.
    pub(super) fn discarded(mut self) -> Self {
        self.autoruns
            .iter_mut()
            .for_each(|autorun| autorun.answer = Answer::Denied);
        self.confinement.clear();
        Self {
            loaded: false,
            ..self
        }
    }

    /// Whether it is an actor that may do more or less than the session.
    pub fn has_own_access(&self) -> bool {
        self.job.is_some()
            || self.kind.is_invoked() && !(self.keys.is_null() && self.autoruns.is_empty())
    }

    /// As in `skill:deploy`.
    pub fn id(&self) -> String {
        format!("{}:{}", self.kind.name(), self.name)
    }
}
