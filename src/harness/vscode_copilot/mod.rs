//! Copilot: `.github/agents` and `.claude/agents`. Two programs read these files and disagree,
//! so an agent is given the worse case of VS Code and Copilot CLI.

mod access;
mod agent;
mod ci;
pub(super) mod facts;
mod guard;
mod names;
mod parts;
mod programs;
mod settings;
mod writer;

use super::{
    brief::Brief,
    carrying::Carrying,
    contract::{Harness, Project},
    definition::Keys,
    facts::Facts,
    format::Format,
    guard::Guard,
    reading::Reading,
    settings::{Files, Settings},
};

use crate::access::{Autorun, Limit};
use std::sync::Arc;

pub struct Copilot;

impl Harness for Copilot {
    fn facts(&self) -> &'static Facts {
        &facts::FACTS
    }

    fn formats(&self) -> &'static [Format] {
        &[
            agent::FORMAT,
            settings::FORMAT,
            parts::EDITOR_SERVERS,
            parts::BORROWED_SERVERS,
            parts::CLI_SERVERS,
            parts::HOOKS,
            parts::BORROWED_HOOKS,
            parts::CLI_SETTINGS,
            parts::SKILLS,
            parts::PROMPTS,
            parts::INSTRUCTIONS,
            ci::JOBS,
        ]
    }

    fn resolve(&self, settings: &[Arc<Settings>]) -> Box<dyn Project> {
        Box::new(access::Resolved::new(settings))
    }

    fn guard(&self, limit: &Limit, _: &[Arc<Settings>]) -> Option<Guard> {
        guard::for_project(limit)
    }

    fn decide(&self, settings: &[Arc<Settings>], autorun: Autorun) -> Autorun {
        parts::decided(&Files(settings.to_vec()), autorun)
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
