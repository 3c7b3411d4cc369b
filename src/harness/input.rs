//! A file as a format gets it: where it stands, and the other files that it names.

use crate::document::{self, Fault, Source, Text, front_matter, yaml};
use std::sync::Arc;

/// The plug-in that a file belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Plugin {
    /// Empty where its components keep their own names.
    pub name: String,
    /// Its folder: empty, or ending in `/`.
    pub root: String,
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
        let (bytes, first) = (path.as_bytes(), *folder.as_bytes().first()?);
        let starts_here = |&at: &usize| {
            bytes[at].eq_ignore_ascii_case(&first)
                && (at == 0 || bytes[at - 1] == b'/')
                && is_spelt(path.get(at..at + folder.len()), folder)
        };
        let at = (0..=path.len().checked_sub(folder.len())?).rfind(starts_here)?;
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

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub place: Place<'a>,
    pub source: &'a Arc<Source>,
    pub is_link: bool,
    pub plugin: Option<&'a Plugin>,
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
            plugin: None,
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

    /// A name as it is called from outside its plug-in.
    pub(super) fn qualified(&self, name: &str) -> String {
        match self.plugin.filter(|plugin| !plugin.name.is_empty()) {
            Some(plugin) => format!("{}:{name}", plugin.name),
            None => name.to_owned(),
        }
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
