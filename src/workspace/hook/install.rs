//! Adds the check to each hook, in the way that disturbs it least.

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
    program::{self, is_executable},
    route::Route,
    script::{self, Before, Marked, SHEBANG},
    shell,
    state::NAMES,
    status,
};
use crate::{
    error::{Error, Result},
    snapshot::Repository,
};
use std::{fs, path::Path};

/// Does what it safely can; `status.will_run()` of the result says whether that was enough.
pub fn install(repository: &Repository, options: Options) -> Result<Changed> {
    let mut edits = Edits::new(Folder::of(repository)?);
    let may_write = options.shared || edits.folder.owner != Owner::Shared;
    let mut left_alone = Vec::new();
    for name in NAMES {
        let manager = Manager::of(&edits.folder, name);
        let path = match manager {
            Some(manager) => manager.user_script(&edits.folder, name),
            None => edits.folder.path.join(name),
        };
        let is_ours_to_write = match manager {
            Some(Manager::Lefthook) => edits.folder.is_in_work_tree(&path),
            _ => may_write && !edits.folder.is_unusable(),
        };
        if !is_ours_to_write {
            continue;
        }
        if edits.install(name, &path, manager)? {
            edits.make_portable(&path)?;
        } else {
            left_alone.push((name, path));
        }
    }
    if may_write || Route::of(&edits.folder, NAMES[0]).is_ok() {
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
    /// Returns false if the script at `path` is in the way.
    fn install(&mut self, name: &str, path: &Path, manager: Option<Manager>) -> Result<bool> {
        let kept = self.folder.kept().join(name);
        if self.folder.is_link_to_neighbour(&kept) {
            // Taken for a displaced hook, it would have our script call itself.
            fs::remove_file(&kept).map_err(|error| Error::file("remove", &kept, error))?;
        }
        let text = own_text(path).map(|text| script::with_unix_line_ends(&text).into_owned());
        if let Some(marked) = text.as_deref().and_then(Marked::find) {
            return self.refresh(path, &marked);
        }
        if Route::of(&self.folder, name).is_ok() && !self.is_link_to_kept_hook(path) {
            return Ok(true);
        }
        match text {
            Some(text) if manager == Some(Manager::Husky) => self.add_line(path, &text)?,
            None if manager == Some(Manager::Husky) && !is_taken(path) => {
                self.add_line(path, "")?
            }
            Some(text) if is_executable(path) && script::is_shell(&text) => {
                self.write(path, &with_block_on_top(&text, Before::RestOfFile))?;
                self.note(
                    "added",
                    path,
                    ": the check, which runs after what was there",
                );
            }
            _ if !is_taken(path) => self.create(path, name)?,
            _ if self.folder.owner == Owner::Clone
                && path.starts_with(&self.folder.path)
                && !is_taken(&kept) =>
            {
                self.rename(path, &kept)?;
                self.create(path, name)
                    .inspect_err(|_| drop(self.rename(&kept, path)))?;
                self.note(
                    "kept",
                    &kept,
                    ": the hook that was there, which runs as before",
                );
            }
            _ => return Ok(false),
        }
        Ok(true)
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
        self.write(path, &format!("{SHEBANG}{}", script::block(before)))?;
        make_executable(path)?;
        self.note("wrote", path, "");
        Ok(())
    }

    /// Brings our block up to date, and back within reach. Returns false if it can't be moved.
    fn refresh(&mut self, path: &Path, marked: &Marked) -> Result<bool> {
        let Marked {
            head, before, tail, ..
        } = *marked;
        let text = if shell::always_goes_on(head) {
            format!("{head}{}{tail}", script::block(before))
        } else if before != Before::KeptHook && shell::statements(head).is_some() {
            with_block_on_top(&format!("{head}{tail}"), Before::RestOfFile)
        } else {
            return Ok(false);
        };
        if !is_executable(path) || own_text(path).is_some_and(|old| old != text) {
            self.write(path, &text)?;
            make_executable(path)?;
            self.note("updated", path, "");
        }
        Ok(true)
    }

    /// Last where that is safe, so that it sees what a formatter staged; else first.
    fn add_line(&mut self, path: &Path, text: &str) -> Result<()> {
        let statements = shell::statements(text).unwrap_or_default();
        // One that is there, but out of reach or with CRLF, is moved.
        let is_there = statements.iter().any(|it| it.text == COMMAND);
        let text = if is_there {
            &script::without_line(text, COMMAND)
        } else {
            text
        };
        let (head, tail) = if shell::can_be_followed(text) {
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
        let verb = if is_there { "updated" } else { "added" };
        self.note(verb, path, ": a line that runs the check");
        Ok(())
    }
}

fn with_block_on_top(text: &str, before: Before) -> String {
    let (shebang, rest) = script::split_shebang(text);
    format!("{shebang}{}{rest}", script::block(before))
}

#[cfg(unix)]
pub(super) fn make_executable(path: &Path) -> Result<()> {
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
pub(super) fn make_executable(path: &Path) -> Result<()> {
    path.metadata()
        .map(drop)
        .map_err(|error| Error::file("open", path, error))
}
