//! Puts the check into git's hooks beside whatever is there, and takes it out again.

mod command;
mod folder;
mod install;
mod managers;
mod program;
mod reminder;
mod route;
mod script;
mod server;
mod shell;
mod status;
mod team;
mod uninstall;
mod unstaged;

pub use install::install;
pub use reminder::reminder;
pub use server::ServerHook;
pub use status::{State, Status, status};
pub use team::ToCommit;
pub use uninstall::uninstall;
pub use unstaged::{advise_staging, refuses_for_drift};

use crate::error::{Error, Result};
use folder::{Folder, Owner};
use std::{fs, path::Path};

/// A clean merge runs only the second, and `git am` only the third.
const NAMES: [&str; 3] = ["pre-commit", "pre-merge-commit", "pre-applypatch"];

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
struct Edits {
    folder: Folder,
    actions: Vec<(&'static str, String)>,
    to_commit: ToCommit,
}

impl Edits {
    fn new(folder: Folder) -> Self {
        Self {
            folder,
            actions: Vec::new(),
            to_commit: ToCommit::default(),
        }
    }

    fn note(&mut self, verb: &'static str, path: &Path, detail: &str) {
        let action = (verb, format!("{}{detail}", self.folder.shown(path)));
        if !self.actions.contains(&action) {
            self.actions.push(action);
        }
        self.offer_to_commit(path);
    }

    fn write(&self, path: &Path, text: &str) -> Result<()> {
        super::writer::replace(path, text.as_bytes(), true)
            .map_err(|error| Error::file("write", path, error))
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        let made = to.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::rename(from, to))
            .map_err(|error| Error::file("move", from, error))
    }

    fn finish(self, status: Status) -> Changed {
        Changed {
            actions: self.actions,
            to_commit: self.to_commit,
            status,
        }
    }
}

/// The command that stages `paths`, as a user would type it at the root of the work tree.
fn git_add(flags: &[&str], paths: impl IntoIterator<Item = impl AsRef<str>>) -> String {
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
fn own_text(path: &Path) -> Option<String> {
    fs::read_to_string(path).ok().filter(|_| !path.is_symlink())
}

/// True of a link that leads nowhere, too.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
