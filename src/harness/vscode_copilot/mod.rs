//! Copilot: `.github/agents` and `.claude/agents`. Two programs read these files and disagree,
//! so an agent is given the worse case of VS Code and Copilot CLI.

mod access;
mod agent;
pub(super) mod facts;
mod guard;
mod names;
mod programs;
mod settings;
mod writer;

use super::{
    brief::Brief,
    carried::Carrying,
    contract::{Harness, Project},
    definition::Keys,
    facts::Facts,
    format::Format,
    guard::Guard,
    reading::Reading,
    settings::Settings,
};

use crate::access::Limit;
use std::sync::Arc;

pub struct Copilot;

impl Harness for Copilot {
    fn facts(&self) -> &'static Facts {
        &facts::FACTS
    }

    fn formats(&self) -> &'static [Format] {
        &[agent::FORMAT, settings::FORMAT]
    }

    fn resolve(&self, settings: &[Arc<Settings>]) -> Box<dyn Project> {
        Box::new(access::Resolved::new(settings))
    }

    fn guard(&self, limit: &Limit, _: &[Arc<Settings>]) -> Option<Guard> {
        guard::for_project(limit)
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".github/agents/{slug}.agent.md")
    }

    fn write(&self, brief: &Brief) -> String {
        writer::write(brief)
    }

    fn carrying(&self) -> &'static Carrying {
        &writer::CARRYING
    }

    fn keys_to_keep(&self, reading: &Reading) -> Keys {
        writer::keys_to_keep(reading)
    }
}
