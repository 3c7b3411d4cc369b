//! A kind of file: which paths it claims, and how one of them becomes components.

use super::{definition::Definition, settings::Settings};
use crate::document::{self, Fault, MAX_FILE_BYTES, Source, Text, front_matter, yaml};
use std::sync::Arc;

pub struct Format {
    /// What its files are for. They may hold other components too.
    pub kind: Kind,
    pub claims: fn(path: &str) -> Option<Place<'_>>,
    /// A fault means that what the harness makes of the file is unknown.
    pub load: fn(&Input) -> Result<Vec<Component>, Fault>,
    /// The other files and folders that a file names, and that `load` is to be given.
    pub refers_to: Option<fn(&Input) -> Vec<String>>,
    /// The agents that a file evidently states although `load` finds a fault in it. Changes are
    /// measured by them, so that nothing arrives unseen while the file is broken.
    pub salvage: fn(&Input) -> Vec<Definition>,
    pub max_bytes: usize,
}

impl Format {
    pub(super) const fn new(
        kind: Kind,
        claims: fn(&str) -> Option<Place<'_>>,
        load: fn(&Input) -> Result<Vec<Component>, Fault>,
    ) -> Self {
        Self {
            kind,
            claims,
            load,
            refers_to: None,
            salvage: |_| Vec::new(),
            max_bytes: MAX_FILE_BYTES,
        }
    }

    pub(super) const fn salvaging(self, salvage: fn(&Input) -> Vec<Definition>) -> Self {
        Self { salvage, ..self }
    }

    pub(super) const fn referring(self, refers_to: fn(&Input) -> Vec<String>) -> Self {
        Self {
            refers_to: Some(refers_to),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Agent,
    Settings,
    /// Text for the model that is no agent by itself.
    Instructions,
}

/// One thing that a harness loads from the repository.
pub enum Component {
    Agent(Arc<Definition>),
    Settings(Arc<Settings>),
    /// A file of this kind of which it is unknown what the harness makes.
    Unreadable(Kind, Arc<Source>, Fault),
}

impl From<Definition> for Component {
    fn from(definition: Definition) -> Self {
        Self::Agent(Arc::new(definition))
    }
}

impl From<Settings> for Component {
    fn from(settings: Settings) -> Self {
        Self::Settings(Arc::new(settings))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    /// The folder that holds the harness's files: empty, or ending in `/`.
    pub project: &'a str,
    /// The harness's folder, as the harness spells it; empty for a file with a name of its own.
    pub folder: &'a str,
    /// The path below that.
    pub name: &'a str,
}

/// macOS and Windows open a path in any letter case.
fn is_spelt(part: Option<&str>, name: &str) -> bool {
    part.is_some_and(|part| part.eq_ignore_ascii_case(name))
}

impl<'a> Place<'a> {
    /// The place of `path` if it is below `folder`, at any depth in the repository.
    pub(super) fn under(path: &'a str, folder: &'a str) -> Option<Self> {
        let mut starts = memchr::memrchr_iter(b'/', path.as_bytes())
            .map(|slash| slash + 1)
            .chain([0]);
        let at = starts.find(|&at| is_spelt(path.get(at..at + folder.len()), folder))?;
        Some(Self {
            project: &path[..at],
            folder,
            name: &path[at + folder.len()..],
        })
    }

    /// The place of `path` if it is one of these files of a project, at any depth.
    pub(super) fn named(path: &'a str, names: &[&'a str]) -> Option<Self> {
        names.iter().find_map(|name| {
            let (project, rest) = path.split_at_checked(path.len().checked_sub(name.len())?)?;
            let is_it =
                (project.is_empty() || project.ends_with('/')) && is_spelt(Some(rest), name);
            is_it.then_some(Self {
                project,
                folder: "",
                name,
            })
        })
    }

    /// A file that is read as though it stood directly in the harness's folder.
    pub fn configured(path: &'a str) -> Self {
        Self {
            project: "",
            folder: "",
            name: document::file_name(path),
        }
    }

    pub(super) fn ending_in(self, extensions: &[&str]) -> Option<Self> {
        let (_, extension) = self.name.rsplit_once('.')?;
        extensions
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
            .then_some(self)
    }

    pub(super) fn is_nested(&self) -> bool {
        self.name.contains('/')
    }
}

/// What stands at a path that a file names.
pub enum Referred {
    /// The file, or those directly in the folder, each with why it can't be read if it can't.
    Files(Vec<(Arc<Source>, Option<Fault>)>),
    Missing,
    /// Git ignores the path, so each clone may have its own.
    Untracked,
}

/// A file as a format gets it.
pub struct Input<'a> {
    pub place: Place<'a>,
    pub source: &'a Arc<Source>,
    pub is_link: bool,
    /// Whether it is in the folder of another harness, for which its limits were meant.
    pub is_borrowed: bool,
    /// By path from the repository's root.
    pub referred: &'a [(String, Referred)],
}

impl<'a> Input<'a> {
    pub fn new(place: Place<'a>, source: &'a Arc<Source>) -> Self {
        Self {
            place,
            source,
            is_link: false,
            is_borrowed: false,
            referred: &[],
        }
    }

    pub(super) fn text(&self) -> &'a Text {
        &self.source.text
    }

    pub(super) fn stem(&self) -> &'a str {
        document::stem(self.place.name)
    }

    /// A path that the file gives from its own folder; `None` if it leaves the repository.
    pub(super) fn beside(&self, typed: &str) -> Option<String> {
        Self::from_folder(
            self.source
                .path
                .rsplit_once('/')
                .map_or("", |(folder, _)| folder),
            typed,
        )
    }

    /// The same for a path from the project's folder.
    pub(super) fn in_project(&self, typed: &str) -> Option<String> {
        Self::from_folder(self.place.project, typed)
    }

    fn from_folder(folder: &str, typed: &str) -> Option<String> {
        crate::snapshot::join(folder, typed).filter(|_| !typed.starts_with('~'))
    }

    pub(super) fn referred(&self, path: Option<String>) -> &'a Referred {
        let found = self
            .referred
            .iter()
            .find(|(known, _)| Some(known) == path.as_ref());
        found.map_or(&Referred::Untracked, |(_, referred)| referred)
    }

    /// A README or a shared snippet: kept among the agents, but never meant as one.
    pub fn is_documentation(&self) -> bool {
        (self.place.is_nested() || self.stem().eq_ignore_ascii_case("readme"))
            && document::extension(self.place.name) == "md"
            && !has_agent_keys(self.text())
    }
}

/// Whether front matter with an agent's keys stands at or near the top.
pub(super) fn has_agent_keys(text: &str) -> bool {
    front_matter::displaced(text).is_some_and(|split| {
        let keys = yaml::top_level_parts(&text[split.header]);
        keys.iter().any(|(key, _)| {
            ["name", "description", "tools", "permission", "readonly"].contains(key)
        })
    })
}
