//! Roo Code: every mode of a project is an entry in `.roomodes`, and one bad mode rejects them all.

mod access;
mod agent;
pub(super) mod facts;
mod guard;
mod modes_file;
mod parts;
mod settings;
mod writer;

use super::{
    brief::Brief,
    carrying::Carrying,
    contract::{Harness, Project, SharedFormat},
    definition::Keys,
    facts::Facts,
    format::Format,
    guard::Guard,
    reading::Reading,
    settings::Settings,
};
use crate::access::Limit;
use modes_file::ModesFile;
use std::sync::Arc;

pub struct Roo;

impl Harness for Roo {
    fn facts(&self) -> &'static Facts {
        &facts::FACTS
    }

    fn formats(&self) -> &'static [Format] {
        &[
            agent::FORMAT,
            settings::FORMAT,
            settings::IGNORE_FILE,
            parts::SKILLS,
            parts::COMMANDS,
            parts::INSTRUCTIONS,
            parts::OLDER_INSTRUCTIONS,
        ]
    }

    fn resolve(&self, settings: &[Arc<Settings>]) -> Box<dyn Project> {
        Box::new(access::Resolved::new(settings))
    }

    fn guard(&self, limit: &Limit, settings: &[Arc<Settings>]) -> Option<Guard> {
        guard::for_project(limit, settings)
    }

    fn output_path(&self, _: &str) -> String {
        agent::MODES_FILE.to_owned()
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

    fn shared_format(&self) -> Option<&'static SharedFormat> {
        Some(&SharedFormat {
            entry_name: |slug| slug.replace('_', "-"),
            entries: ModesFile::entries,
            entry_text: ModesFile::entry_text,
            differing_entries: ModesFile::differing_entries,
            edit: ModesFile::edit,
            empty: "customModes: []\n",
        })
    }
}
