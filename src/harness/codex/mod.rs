//! Codex: `.codex/agents/**/*.toml`. An agent has its parent's access; the file can only take the
//! shell away.

mod access;
mod agent;
mod ci;
pub(super) mod facts;
mod guard;
mod parts;
mod rules_file;
mod sandbox;
mod settings;
mod writer;

use super::{
    brief::Brief,
    contract::{Harness, Project},
    facts::Facts,
    format::Format,
    guard::Guard,
    instructions,
    settings::Settings,
    skills,
};

use crate::access::Limit;
use std::sync::Arc;

pub struct Codex;

impl Harness for Codex {
    fn facts(&self) -> &'static Facts {
        &facts::FACTS
    }

    fn formats(&self) -> &'static [Format] {
        &[
            agent::FORMAT,
            settings::FORMAT,
            rules_file::FORMAT,
            parts::HOOKS,
            parts::SKILLS,
            parts::INSTRUCTIONS,
            parts::PLUGIN,
            skills::COMMON,
            instructions::COMMON,
            ci::JOBS,
        ]
    }

    fn resolve(&self, settings: &[Arc<Settings>]) -> Box<dyn Project> {
        Box::new(access::Resolved::new(settings))
    }

    fn guard(&self, limit: &Limit, settings: &[Arc<Settings>]) -> Option<Guard> {
        guard::for_project(limit, settings)
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".codex/agents/{slug}.toml")
    }

    fn write(&self, brief: &Brief) -> String {
        writer::write(brief)
    }
}
