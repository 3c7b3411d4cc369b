//! Takes out what `install` put in, and nothing else.

use super::{
    command::COMMAND,
    edits::Changed,
    edits::Edits,
    edits::Options,
    edits::is_taken,
    edits::own_text,
    folder::Folder,
    folder::Owner,
    manager::Manager,
    managers, program,
    route::Route,
    script::{self, Before, Marked},
    state::NAMES,
    status,
};
use crate::{
    error::{Error, Result},
    snapshot::Repository,
};
use std::{fs, path::Path};

pub fn uninstall(repository: &Repository, options: Options) -> Result<Changed> {
    let mut edits = Edits::new(Folder::of(repository)?);
    let is_installed = NAMES
        .iter()
        .any(|name| Route::of(&edits.folder, name).is_ok());
    if options.shared || edits.folder.owner != Owner::Shared {
        edits.uninstall()?;
    } else if is_installed {
        return Err(Error::new(format!(
            "other repositories may use the hooks in {}",
            edits.folder.described()
        ))
        .help("run `persona-audit hook uninstall --shared` to stop the check in all of them"));
    }
    // Hooks that were installed before core.hooksPath was set would come back with its removal.
    edits.folder = edits.folder.default_of();
    if edits.folder.owner == Owner::Clone {
        edits.uninstall()?;
    }
    let status = status::status(repository)?;
    if !status.may_run() {
        repository.unset_setting(program::SETTING);
    }
    Ok(edits.finish(status))
}

impl Edits {
    fn uninstall(&mut self) -> Result<()> {
        for name in NAMES {
            // Managers that were installed after us renamed our script.
            let renamed = ["", ".legacy", ".old"].map(|suffix| format!("{name}{suffix}"));
            let mut paths: Vec<_> = renamed.iter().map(|it| self.folder.path.join(it)).collect();
            if Manager::of(&self.folder, name) == Some(Manager::Husky) {
                let path = Manager::Husky.user_script(&self.folder, name);
                self.remove_line(&path, COMMAND)?;
                paths.push(path);
            }
            paths.extend(managers::unused_lefthook_script(&self.folder, name));
            for path in paths {
                self.remove_block(&path, name)?;
                let text = own_text(&path).unwrap_or_default();
                if self.folder.is_in_work_tree(&path) && !text.contains("check --staged") {
                    self.remove_attribute(&path)?;
                }
            }
        }
        self.clear_kept_folder();
        Ok(())
    }

    fn remove_block(&mut self, path: &Path, name: &str) -> Result<()> {
        let saved = own_text(path).unwrap_or_default();
        let text = script::with_unix_line_ends(&saved);
        let Some(marked) = Marked::find(&text) else {
            return Ok(());
        };
        let kept = self.folder.kept().join(name);
        match (
            marked.is_whole_file(),
            marked.before == Before::KeptHook && is_taken(&kept),
        ) {
            (true, true) => {
                self.rename(&kept, path)?;
                self.note("restored", path, "");
            }
            (true, false) => self.remove(path)?,
            (false, true) => {
                return Err(Error::new(format!(
                    "{} has lines of its own now",
                    self.folder.shown(path)
                ))
                .help(format!(
                    "move them to {}, which will take its place",
                    self.folder.shown(&kept)
                )));
            }
            (false, false) => {
                let line_end = if text == saved { "\n" } else { "\r\n" };
                let rest = format!("{}{}", marked.head, marked.tail);
                self.write(path, &rest.replace('\n', line_end))?;
                self.note("restored", path, "");
            }
        }
        Ok(())
    }

    pub(super) fn remove_line(&mut self, path: &Path, line: &str) -> Result<()> {
        let text = own_text(path).unwrap_or_default();
        let rest = script::without_line(&text, line);
        if rest == text {
            return Ok(());
        }
        if rest.is_empty() {
            return self.remove(path);
        }
        self.write(path, &rest)?;
        self.note("restored", path, "");
        Ok(())
    }

    fn remove(&mut self, path: &Path) -> Result<()> {
        fs::remove_file(path).map_err(|error| Error::file("remove", path, error))?;
        self.note("removed", path, "");
        Ok(())
    }

    /// Drops the links to neighbours, and moves back what a kept hook wrote beside itself.
    fn clear_kept_folder(&self) {
        let kept = self.folder.kept();
        for entry in fs::read_dir(&kept).into_iter().flatten().flatten() {
            let (name, path) = (entry.file_name(), entry.path());
            if self.folder.is_link_to_neighbour(&path) {
                let _ = fs::remove_file(&path);
            } else if !is_taken(&self.folder.path.join(&name)) {
                let _ = fs::rename(&path, self.folder.path.join(&name));
            }
        }
        // This fails, as it should, if anything is left.
        let _ = fs::remove_dir(kept);
    }
}
