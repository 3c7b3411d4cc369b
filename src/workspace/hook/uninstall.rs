//! Takes out what `install` put in, and nothing else.

use super::{
    Changed, Edits, Folder, NAMES, Options, Owner, is_taken,
    managers::Manager,
    program,
    script::{Before, COMMAND, Marked},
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
        .any(|name| status::route(&edits.folder, name).is_some());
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
    edits.folder = edits.folder.default_of(repository);
    if edits.folder.owner == Owner::Clone {
        edits.uninstall()?;
    }
    let status = status::status(repository)?;
    if !status.runs_at_all() {
        repository.unset_setting(program::SETTING);
    }
    Ok(edits.finish(status))
}

impl Edits {
    fn uninstall(&mut self) -> Result<()> {
        for name in NAMES {
            if let Some(husky @ Manager::Husky) = Manager::of(&self.folder, name)
                && let Some(path) = husky.user_script(&self.folder, name)
            {
                self.remove_line(&path)?;
                self.remove_block(&path, name)?;
            }
            // Managers that were installed after us renamed our script.
            for suffix in ["", ".legacy", ".old"] {
                self.remove_block(&self.folder.path.join(format!("{name}{suffix}")), name)?;
            }
        }
        self.clear_kept_folder();
        Ok(())
    }

    fn remove_block(&mut self, path: &Path, name: &str) -> Result<()> {
        let text = own_text(path);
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
                self.write(path, &format!("{}{}", marked.head, marked.tail))?;
                self.note("restored", path, "");
            }
        }
        Ok(())
    }

    fn remove_line(&mut self, path: &Path) -> Result<()> {
        let text = own_text(path);
        let rest: String = text
            .split_inclusive('\n')
            .filter(|line| line.trim_end() != COMMAND)
            .collect();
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
            let neighbour = Path::new("..")
                .join(self.folder.path.file_name().unwrap_or_default())
                .join(&name);
            if fs::read_link(&path).is_ok_and(|target| target == neighbour) {
                let _ = fs::remove_file(&path);
            } else if !is_taken(&self.folder.path.join(&name)) {
                let _ = fs::rename(&path, self.folder.path.join(&name));
            }
        }
        // This fails, as it should, if anything is left.
        let _ = fs::remove_dir(kept);
    }
}

/// Empty for a link, since the installer never writes through one.
fn own_text(path: &Path) -> String {
    fs::read_to_string(path)
        .ok()
        .filter(|_| !path.is_symlink())
        .unwrap_or_default()
}
