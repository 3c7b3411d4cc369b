//! Scripts in the work tree must also run in other people's clones, whatever their git settings.

use super::{edits::Edits, program::is_executable};
use crate::{
    error::{Error, Result},
    snapshot::git,
};
use std::{
    fs,
    path::{Path, PathBuf},
};

impl Edits {
    /// What git prints about `path`, if it succeeds.
    fn ask_git(&self, arguments: &[&str], path: &Path) -> Option<String> {
        let mut command = git(&self.folder.root, arguments);
        let output = command.arg("--").arg(path).output().ok()?;
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        output.status.success().then_some(printed)
    }

    fn can_be_committed(&self, path: &Path) -> bool {
        self.folder.is_in_work_tree(path) && self.ask_git(&["check-ignore", "-q"], path).is_none()
    }

    pub(super) fn offer_to_commit(&mut self, path: &Path) {
        let shown = self.folder.shown(path);
        let can_be_committed = self.can_be_committed(path);
        let list = if is_executable(path) {
            &mut self.to_commit.programs
        } else {
            &mut self.to_commit.files
        };
        if can_be_committed && !list.contains(&shown) {
            list.push(shown);
        }
    }

    /// Sees to the mode and the line ends that a checkout will give `script`.
    pub(super) fn make_portable(&mut self, script: &Path) -> Result<()> {
        if !script.is_file() || !self.can_be_committed(script) {
            return Ok(());
        }
        let staged = self
            .ask_git(&["ls-files", "--stage"], script)
            .unwrap_or_default();
        if staged.starts_with("100644") && is_executable(script) {
            self.offer_to_commit(script);
        }
        let line_end = self
            .ask_git(&["check-attr", "eol"], script)
            .unwrap_or_default();
        let (path, line) = attribute(script);
        if line_end.trim_end().ends_with(": lf") || path.is_symlink() {
            return Ok(());
        }
        let mut text = match fs::read_to_string(&path) {
            Err(error) if path.exists() => return Err(Error::file("read", &path, error)),
            text => text.unwrap_or_default(),
        };
        if text.lines().any(|other| other == line) {
            return Ok(());
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        self.write(&path, &format!("{text}{line}\n"))?;
        self.note(
            "added",
            &path,
            ": LF line ends for the scripts, in every clone",
        );
        Ok(())
    }

    /// Takes back what `make_portable` wrote.
    pub(super) fn remove_attribute(&mut self, script: &Path) -> Result<()> {
        let (path, line) = attribute(script);
        self.remove_line(&path, &line)
    }
}

/// The attributes file beside `script`, and the line that keeps `core.autocrlf` from breaking it.
/// Its last word means nothing to git, and marks the line as ours to remove.
fn attribute(script: &Path) -> (PathBuf, String) {
    let name = script.file_name().unwrap_or_default().to_string_lossy();
    (
        script.with_file_name(".gitattributes"),
        format!("/{name} text eol=lf persona-audit"),
    )
}
