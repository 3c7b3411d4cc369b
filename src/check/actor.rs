//! Who acts.

use crate::{harness::Kind, model::Target};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Actor {
    pub harness: Target,
    pub project: String,
    /// Its kind and its name; `None` for the session.
    pub active: Option<(Kind, String)>,
}

impl Actor {
    pub fn session(harness: Target, project: &str) -> Self {
        Self {
            harness,
            project: project.to_owned(),
            active: None,
        }
    }

    pub fn new(harness: Target, project: &str, kind: Kind, name: &str) -> Self {
        Self {
            active: Some((kind, name.to_owned())),
            ..Self::session(harness, project)
        }
    }

    /// As `--as` takes it.
    pub fn name(&self) -> String {
        match &self.active {
            Some((kind, name)) => format!("{}:{name}", kind.name()),
            None => "session".to_owned(),
        }
    }

    /// Its name, if it is an agent.
    pub fn agent(&self) -> Option<&str> {
        let (_, name) = self
            .active
            .as_ref()
            .filter(|(kind, _)| *kind == Kind::Agent)?;
        Some(name)
    }
}
