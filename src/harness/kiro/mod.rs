//! Kiro: `.kiro/agents`. JSON is the only format that both of its engines read.

mod access;
mod agent;
mod ci;
pub(super) mod facts;
mod guard;
mod names;
mod parts;
mod settings;
mod writer;

use super::{
    brief::Brief,
    carrying::Carrying,
    contract::{Harness, Project},
    facts::Facts,
    format::Format,
    guard::Guard,
    settings::Settings,
};

use crate::{access::Limit, document::Node};
use std::sync::Arc;

pub struct Kiro;

impl Harness for Kiro {
    fn facts(&self) -> &'static Facts {
        &facts::FACTS
    }

    fn formats(&self) -> &'static [Format] {
        &[
            agent::FORMAT,
            settings::FORMAT,
            parts::HOOKS,
            parts::SKILLS,
            parts::INSTRUCTIONS,
            ci::JOBS,
        ]
    }

    fn resolve(&self, settings: &[Arc<Settings>]) -> Box<dyn Project> {
        Box::new(access::Resolved::new(settings))
    }

    fn guard(&self, limit: &Limit, settings: &[Arc<Settings>]) -> Option<Guard> {
        guard::for_project(limit, settings)
    }

    fn agent_guard(&self, limit: &Limit, keys: &Node) -> Option<Guard> {
        guard::for_agent(limit, keys)
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".kiro/agents/{slug}.json")
    }

    fn write(&self, brief: &Brief) -> String {
        writer::write(brief)
    }

    fn carrying(&self) -> &'static Carrying {
        &writer::CARRYING
    }
}
