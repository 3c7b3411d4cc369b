//! Gemini CLI: `.gemini/agents/*.md`. It is strict: any slip drops the agent.

mod access;
mod agent;
mod ci;
pub(super) mod facts;
mod guard;
mod names;
mod parts;
mod priorities;
mod settings;
mod template;
mod writer;

use super::{
    brief::Brief,
    contract::{Harness, Project},
    facts::Facts,
    format::Format,
    guard::Guard,
    settings::Settings,
};

use crate::access::Limit;
use std::sync::Arc;

pub struct Gemini;

impl Harness for Gemini {
    fn facts(&self) -> &'static Facts {
        &facts::FACTS
    }

    fn formats(&self) -> &'static [Format] {
        &[
            agent::FORMAT,
            settings::FORMAT,
            settings::UNLISTED_GRANTS,
            settings::IGNORE_FILE,
            parts::SKILLS,
            parts::COMMANDS,
            parts::INSTRUCTIONS,
            parts::VARIABLES,
            parts::PROJECT_VARIABLES,
            ci::JOBS,
        ]
    }

    fn resolve(&self, settings: &[Arc<Settings>]) -> Box<dyn Project> {
        Box::new(access::Resolved::new(settings))
    }

    fn guard(&self, limit: &Limit, _: &[Arc<Settings>]) -> Option<Guard> {
        guard::for_project(limit)
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".gemini/agents/{slug}.md")
    }

    fn write(&self, brief: &Brief) -> String {
        writer::write(brief)
    }
}
