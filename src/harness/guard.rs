//! What to write so that a harness keeps to a limit.

use super::settings::{Files, Settings};
use crate::{
    access::{Answer, Grant, Limit, Pattern},
    model::{Addition, AdditionKind},
};
use serde_json::Value;
use std::sync::Arc;

pub struct Guard {
    /// Their paths are from the project's folder, or empty for an agent's own file.
    pub additions: Vec<Addition>,
    /// What they achieve, which is less than the limit where the harness can't express all of it.
    pub achieves: Grant,
}

impl Guard {
    /// One that meets the whole limit.
    pub(super) fn new(limit: &Limit, additions: impl IntoIterator<Item = Addition>) -> Self {
        Self {
            additions: additions.into_iter().collect(),
            achieves: limit.grant(),
        }
    }

    pub(super) fn only_for(mut self, targets: Pattern) -> Self {
        self.achieves.pattern = targets;
        self
    }

    pub(super) fn only_asking(mut self) -> Self {
        self.achieves.answer = Answer::Asked;
        self
    }
}

pub(super) fn item(path: &str, place: &[&str], value: impl Into<Value>) -> Addition {
    Addition::new(AdditionKind::Item, path, place, value)
}

pub(super) fn key(path: &str, place: &[&str], value: impl Into<Value>) -> Addition {
    Addition::new(AdditionKind::Key, path, place, value)
}

pub(super) fn line(path: &str, text: String) -> Addition {
    Addition::new(AdditionKind::Line, path, &[], text)
}

/// The harness's word for a limit's answer.
pub(super) fn word<'a>(limit: &Limit, [deny, ask]: [&'a str; 2]) -> &'a str {
    if limit.highest == Answer::Denied {
        deny
    } else {
        ask
    }
}

/// A line in an ignore file, for a limit on paths in the project.
pub(super) fn ignoring(limit: &Limit, file: &str) -> Option<Guard> {
    limit
        .is_inside()
        .then(|| Guard::new(limit, [line(file, format!("/{}", limit.target))]))
}

/// Where a harness keeps the switches for a server, and for single tools of it.
pub(super) struct ServerSwitches {
    pub file: &'static str,
    pub servers: &'static str,
    /// The key and the value that switch a server off.
    pub off: (&'static str, bool),
    pub disabled_tools: &'static str,
}

impl ServerSwitches {
    /// Only a server that the file declares can be switched, since an entry with no command is invalid.
    pub fn guard(&self, limit: &Limit, settings: &[Arc<Settings>]) -> Option<Guard> {
        let (server, tool) = limit.served().filter(|_| limit.highest == Answer::Denied)?;
        Files::named(settings, self.file).at(&[self.servers, server])?;
        let addition = match tool {
            "*" => key(self.file, &[self.servers, server, self.off.0], self.off.1),
            _ if tool.contains('*') => return None,
            _ => item(
                self.file,
                &[self.servers, server, self.disabled_tools],
                tool,
            ),
        };
        Some(Guard::new(limit, [addition]))
    }
}
