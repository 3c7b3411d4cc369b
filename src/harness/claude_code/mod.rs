//! Claude Code: `.claude/agents/**/*.md`.

mod access;
mod agent;
mod autoruns;
mod ci;
mod dead_denies;
pub(super) mod facts;
mod grants;
mod guard;
mod header;
pub(super) mod names;
mod plugin;
mod preloads;
mod sandbox;
pub(super) mod settings;
mod skill;
mod tools;
mod writer;

use super::{
    brief::Brief,
    carrying::Carrying,
    contract::{Harness, Project},
    definition::Keys,
    facts::Facts,
    format::{Format, Place},
    guard::Guard,
    instructions,
    reading::Reading,
    settings::{Files, Settings},
};

use crate::access::{Autorun, Limit};
use std::sync::Arc;

const INSTRUCTIONS: Format = instructions::importing(|path| {
    instructions::named(path, &[".claude/CLAUDE.md", "CLAUDE.md", "CLAUDE.local.md"])
        .or_else(|| Place::under(path, ".claude/rules/")?.ending_in(&["md"]))
})
.also_read_by(&["vscode_copilot"]);

pub struct ClaudeCode;

impl Harness for ClaudeCode {
    fn facts(&self) -> &'static Facts {
        &facts::FACTS
    }

    fn formats(&self) -> &'static [Format] {
        &[
            agent::FORMAT,
            settings::FORMAT,
            autoruns::SERVERS,
            skill::SKILL,
            skill::COMMAND,
            plugin::FORMAT,
            INSTRUCTIONS,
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
        autoruns::decided(&Files(settings.to_vec()), autorun)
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
