//! What every harness supplies.

use super::{
    brief::Brief,
    carrying::Carrying,
    definition::{Definition, Keys},
    facts::Facts,
    format::{Format, Kind, Place},
    guard::Guard,
    part::Part,
    reading::Reading,
    settings::Settings,
};
use crate::{
    access::{Access, Autorun, Limit},
    document::{Fault, Node, Span},
    model::Target,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub trait Harness: Sync {
    fn facts(&self) -> &'static Facts;

    fn id(&self) -> Target {
        self.facts().id
    }

    /// The kinds of file that it loads. The first is that of its agents, and of a role's output.
    fn formats(&self) -> &'static [Format];

    /// Its precedence and defaults, over the settings of one project.
    fn resolve(&self, settings: &[Arc<Settings>]) -> Box<dyn Project>;

    /// What to add to a project with these settings, for all its actors to keep to a limit.
    fn guard(&self, limit: &Limit, settings: &[Arc<Settings>]) -> Option<Guard>;

    /// The same for an agent with these keys, where the project's settings do not bind it.
    fn agent_guard(&self, _limit: &Limit, _keys: &Node) -> Option<Guard> {
        None
    }

    /// The answer that a project's settings give an autorun of its session.
    fn decide(&self, _settings: &[Arc<Settings>], autorun: Autorun) -> Autorun {
        autorun
    }

    fn output_path(&self, slug: &str) -> String;

    /// Set where all roles share one output file.
    fn shared_format(&self) -> Option<&'static SharedFormat> {
        None
    }

    fn write(&self, brief: &Brief) -> String;

    fn carrying(&self) -> &'static Carrying {
        &Carrying::USUAL
    }

    /// The keys of a hand-written agent that a role must keep under `harness`.
    fn keys_to_keep(&self, reading: &Reading) -> Keys {
        reading.keys_except(self.facts().text_keys)
    }

    /// A role's `allowed_tools` and `disallowed_tools`, where the harness uses the same names.
    fn tools_to_keep(&self, _reading: &Reading) -> [Option<Vec<String>>; 2] {
        [None, None]
    }

    /// Whether the harness, or someone who meant it for the harness, takes `path` for an agent file.
    fn locate<'a>(&self, path: &'a str) -> Option<Place<'a>> {
        (self.formats()[0].claims)(path)
    }

    /// Whether it reads `path` as settings.
    fn locate_settings<'a>(&self, path: &'a str) -> Option<Place<'a>> {
        let mut formats = self
            .formats()
            .iter()
            .filter(|format| format.kind == Kind::Settings);
        formats.find_map(|format| (format.claims)(path))
    }

    /// The part of an output file that a role wrote: all of it, or its entry in a shared one.
    fn own_part(&self, text: &str, entry: Option<&str>) -> Result<Option<String>, Fault> {
        match self.shared_format().zip(entry) {
            Some((format, name)) => format.entry(text, name),
            None => Ok(Some(text.to_owned())),
        }
    }

    /// The name of the role's entry in a shared file.
    fn output_entry(&self, slug: &str) -> Option<String> {
        self.shared_format().map(|format| (format.entry_name)(slug))
    }
}

/// A harness started in one folder.
pub trait Project: Send + Sync {
    fn session(&self) -> Session;

    fn agent(&self, definition: &Arc<Definition>) -> Reading;

    /// A skill or a command while it is active. Only its own autoruns are listed.
    fn invoked(&self, part: &Part) -> Access {
        Access {
            autoruns: part.autoruns.clone(),
            ..self.session().access
        }
    }

    /// Whether a fault in its settings keeps the harness from starting at all.
    fn is_stopped(&self) -> bool {
        false
    }
}

pub struct Session {
    pub access: Access,
    /// The agent whose access the session takes, if the project has one of this name.
    pub agent: Option<String>,
}

impl From<Access> for Session {
    fn from(access: Access) -> Self {
        Self {
            access,
            agent: None,
        }
    }
}

/// Each entry under its name.
type Entries = Vec<(String, Span)>;

/// For each entry of a shared file, its new text, or `None` to remove it.
pub type Edits = BTreeMap<String, Option<String>>;

/// A file that holds an entry for each agent, of which some can be replaced while the rest keep every byte.
pub struct SharedFormat {
    pub entry_name: fn(slug: &str) -> String,
    pub entries: fn(text: &str) -> Result<Entries, Fault>,
    /// An entry's text as `write` would give it.
    pub entry_text: fn(text: &str, entry: &Span) -> String,
    /// The names of the entries in which two files differ. `None` if either can't be read, or
    /// they differ outside their entries too.
    pub differing_entries: fn(ours: &str, theirs: &str) -> Option<BTreeSet<String>>,
    /// The file with each named entry replaced, added, or, for `None`, removed.
    pub edit: fn(text: &str, changes: &Edits) -> Result<String, Fault>,
    /// The file once its last entry is removed.
    pub empty: &'static str,
}

impl SharedFormat {
    /// The text of the entry with this name.
    pub fn entry(&self, text: &str, name: &str) -> Result<Option<String>, Fault> {
        let entries = (self.entries)(text)?;
        let found = entries.iter().find(|(its, _)| its == name);
        Ok(found.map(|(_, span)| (self.entry_text)(text, span)))
    }
}
