//! What installing and uninstalling share.

use super::{folder::Folder, state::Status};
use crate::error::{Error, Result};
use std::{fs, path::Path};

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Also write to a hooks folder that other repositories use.
    pub shared: bool,
}

pub struct Changed {
    /// What was done, as a verb and the rest of a sentence.
    pub actions: Vec<(&'static str, String)>,
    pub to_commit: ToCommit,
    pub status: Status,
}

/// The work of one run in one hooks folder.
pub(super) struct Edits {
    pub(super) folder: Folder,
    pub(super) actions: Vec<(&'static str, String)>,
    pub(super) to_commit: ToCommit,
}

impl Edits {
    pub(super) fn new(folder: Folder) -> Self {
        Self {
            folder,
            actions: Vec::new(),
            to_commit: ToCommit::default(),
        }
    }

    pub(super) fn note(&mut self, verb: &'static str, path: &Path, detail: &str) {
        let action = (verb, format!("{}{detail}", self.folder.shown(path)));
        if !self.actions.contains(&action) {
            self.actions.push(action);
        }
        self.offer_to_commit(path);
    }

    pub(super) fn write(&self, path: &Path, text: &str) -> Result<()> {
        crate::workspace::writer::replace(path, text.as_bytes(), true)
            .map_err(|error| Error::file("write", path, error))
    }

    pub(super) fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        let made = to.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::rename(from, to))
            .map_err(|error| Error::file("move", from, error))
    }

    pub(super) fn finish(self, status: Status) -> Changed {
        Changed {
            actions: self.actions,
            to_commit: self.to_commit,
            status,
        }
    }
}

/// The command that stages `paths`, as a user would type it at the root of the work tree.
pub(super) fn git_add(flags: &[&str], paths: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let paths: Vec<_> = paths.into_iter().collect();
    let mut words = [&["git", "add"], flags].concat();
    if paths.iter().any(|path| path.as_ref().starts_with('-')) {
        words.push("--");
    }
    // Only a NUL can't be quoted, and no path holds one.
    let quoted = shlex::try_join(paths.iter().map(AsRef::as_ref)).unwrap_or_default();
    format!("{} {quoted}", words.join(" "))
}

/// `None` for a link: writing through one would change a file that may not be this repository's.
pub(super) fn own_text(path: &Path) -> Option<String> {
    fs::read_to_string(path).ok().filter(|_| !path.is_symlink())
}

/// True of a link that leads nowhere, too.
pub(super) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Files in the work tree that the team may want committed.
#[derive(Default)]
pub struct ToCommit {
    pub files: Vec<String>,
    /// With `core.fileMode=false`, a plain `git add` would record these as not executable.
    pub(super) programs: Vec<String>,
}

impl ToCommit {
    /// The commands that stage them.
    pub fn commands(&self) -> Vec<String> {
        let groups = [(&[][..], &self.files), (&["--chmod=+x"], &self.programs)];
        let needed = groups.into_iter().filter(|(_, paths)| !paths.is_empty());
        needed.map(|(flags, paths)| git_add(flags, paths)).collect()
    }
}
