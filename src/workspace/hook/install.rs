//! Adds the check to each hook, in the way that disturbs it least.

use super::{
    Changed, Edits, Folder, NAMES, Options, Owner, is_taken,
    managers::Manager,
    program::{self, is_executable},
    script::{self, Before, COMMAND, Marked, SHEBANG},
    status,
};
use crate::{
    error::{Error, Result},
    snapshot::Repository,
};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// Does what it safely can; `status.will_run()` of the result says whether that was enough.
pub fn install(repository: &Repository, options: Options) -> Result<Changed> {
    let mut edits = Edits::new(Folder::of(repository)?);
    let mut left_alone = Vec::new();
    if !edits.folder.is_unusable() && (options.shared || edits.folder.owner != Owner::Shared) {
        for name in NAMES {
            left_alone.extend(edits.install(name)?.map(|path| (name, path)));
        }
    }
    if options.shared
        || edits.folder.owner != Owner::Shared
        || status::route(&edits.folder, NAMES[0]).is_some()
    {
        program::record(repository)?;
    }
    let mut status = status::status(repository)?;
    for (name, state) in &mut status.hooks {
        if let Some((_, path)) = left_alone.iter().find(|(hook, _)| hook == name) {
            *state = status::needs_hand_edit(&edits.folder, path);
        }
    }
    Ok(edits.finish(status))
}

impl Edits {
    /// Returns the script that is in the way, if there is one.
    fn install(&mut self, name: &str) -> Result<Option<PathBuf>> {
        let manager = Manager::of(&self.folder, name);
        let path = match manager.map(|manager| manager.user_script(&self.folder, name)) {
            Some(Some(path)) => path,
            Some(None) => return Ok(None),
            None => self.folder.path.join(name),
        };
        // Writing through a link would change a file that may not be this repository's.
        let text = fs::read_to_string(&path)
            .ok()
            .filter(|_| !path.is_symlink());
        let marked = text.as_deref().and_then(Marked::find);
        if let Some(Marked { head, before, tail }) = marked {
            self.refresh(
                &path,
                &format!("{head}{}{tail}", script::block(name, before)),
            )?;
            return Ok(None);
        }
        if status::route(&self.folder, name).is_some() && !self.is_link_to_kept_hook(&path) {
            return Ok(None);
        }
        let kept = self.folder.kept().join(name);
        match text {
            Some(text) if manager == Some(Manager::Husky) => self.add_line(&path, &text)?,
            None if manager == Some(Manager::Husky) && !is_taken(&path) => {
                self.add_line(&path, "")?
            }
            Some(text) if is_executable(&path) && script::is_shell(&text) => {
                let (shebang, rest) = script::split_shebang(&text);
                self.write(
                    &path,
                    &format!("{shebang}{}{rest}", script::block(name, Before::RestOfFile)),
                )?;
                self.note(
                    "added",
                    &path,
                    ": the check, which runs after what was there",
                );
            }
            _ if !is_taken(&path) => self.create(&path, name)?,
            _ if self.folder.owner == Owner::Clone && !is_taken(&kept) => {
                self.rename(&path, &kept)?;
                self.create(&path, name)
                    .inspect_err(|_| drop(self.rename(&kept, &path)))?;
                self.note(
                    "kept",
                    &kept,
                    ": the hook that was there, which runs as before",
                );
            }
            _ => return Ok(Some(path)),
        }
        Ok(None)
    }

    /// One hook can be a link to the other; it must follow that one when it is moved.
    fn is_link_to_kept_hook(&self, path: &Path) -> bool {
        let text = fs::read_to_string(path).unwrap_or_default();
        path.is_symlink()
            && Marked::find(&text).is_some_and(|marked| marked.before == Before::KeptHook)
    }

    fn create(&mut self, path: &Path, name: &str) -> Result<()> {
        let before = if is_taken(&self.folder.kept().join(name)) {
            Before::KeptHook
        } else {
            Before::Nothing
        };
        self.write(path, &format!("{SHEBANG}{}", script::block(name, before)))?;
        make_executable(path)?;
        self.note("wrote", path, "");
        Ok(())
    }

    /// Brings a block that another version wrote up to date.
    fn refresh(&mut self, path: &Path, text: &str) -> Result<()> {
        if !is_executable(path) || fs::read_to_string(path).is_ok_and(|old| old != text) {
            self.write(path, text)?;
            make_executable(path)?;
            self.note("updated", path, "");
        }
        Ok(())
    }

    /// Last where that is safe, so that it sees what a formatter staged; else first.
    fn add_line(&mut self, path: &Path, text: &str) -> Result<()> {
        let (head, tail) = if script::is_plain_list(text) {
            (text, "")
        } else {
            script::split_shebang(text)
        };
        let line_end = if head.is_empty() || head.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        self.write(path, &format!("{head}{line_end}{COMMAND}\n{tail}"))?;
        self.note("added", path, ": a line that runs the check");
        Ok(())
    }
}

#[cfg(unix)]
fn make_executable(path: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = path
        .metadata()
        .map(|metadata| metadata.permissions().mode());
    // Whoever may read it may run it.
    mode.and_then(|mode| {
        fs::set_permissions(path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
    })
    .map_err(|error| Error::file("change the mode of", path, error))
}

#[cfg(not(unix))]
fn make_executable(path: &Path) -> Result<()> {
    path.metadata()
        .map(drop)
        .map_err(|error| Error::file("open", path, error))
}
