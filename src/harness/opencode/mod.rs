//! OpenCode: `.opencode/agents/**/*.md`, and agents inline in `opencode.json`. With no grants an
//! agent has every tool and is never asked, and most broken files load that way.

mod access;
mod agent;
mod ci;
pub(super) mod facts;
mod guard;
mod header;
mod parts;
mod permission;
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

use crate::{
    access::{Autorun, Limit},
    document::Node,
};
use std::sync::Arc;

pub struct OpenCode;

impl Harness for OpenCode {
    fn facts(&self) -> &'static Facts {
        &facts::FACTS
    }

    fn formats(&self) -> &'static [Format] {
        &[
            agent::FORMAT,
            settings::FORMAT,
            parts::SKILLS,
            parts::COMMANDS,
            parts::CODE,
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

    fn decide(&self, settings: &[Arc<Settings>], autorun: Autorun) -> Autorun {
        let mut files = Files(settings.to_vec());
        files.0.sort_by_key(|file| settings::rank(file));
        parts::decided(&files, autorun)
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".opencode/agents/{slug}.md")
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
