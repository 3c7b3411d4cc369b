//! Cursor: `.cursor/agents` and `.claude/agents`. Its front matter is not YAML: each line is cut
//! at its first colon, and the rest is kept as it stands.

mod access;
mod agent;
mod ci;
pub(super) mod facts;
mod guard;
mod parts;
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
    settings::Settings,
};

use crate::access::Limit;
use std::sync::Arc;

pub struct Cursor;

impl Harness for Cursor {
    fn facts(&self) -> &'static Facts {
        &facts::FACTS
    }

    fn formats(&self) -> &'static [Format] {
        &[
            agent::FORMAT,
            settings::FORMAT,
            settings::IGNORE_FILE,
            parts::SERVERS,
            parts::HOOKS,
            parts::BORROWED_HOOKS,
            parts::SET_UP,
            parts::SKILLS,
            parts::COMMANDS,
            parts::INSTRUCTIONS,
            parts::PLUGIN,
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
        format!(".cursor/agents/{slug}.md")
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
