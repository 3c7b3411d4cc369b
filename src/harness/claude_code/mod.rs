//! Claude Code: `.claude/agents/**/*.md`.

mod access;
mod agent;
pub(super) mod facts;
mod grants;
mod guard;
mod header;
pub(super) mod names;
mod settings;
mod tools;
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

pub struct ClaudeCode;

impl Harness for ClaudeCode {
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
        format!(".claude/agents/{slug}.md")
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

    fn tools_to_keep(&self, reading: &Reading) -> [Option<Vec<String>>; 2] {
        writer::tools_to_keep(reading)
    }
}
