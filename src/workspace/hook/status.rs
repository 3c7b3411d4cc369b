//! Whether git will really run the check.

use super::{
    Folder, NAMES, Owner,
    managers::{self, Manager},
    program::{Search, is_executable},
    script::{self, COMMAND, Marked},
};
use crate::{error::Result, snapshot::Repository};
use std::path::Path;

pub enum State {
    Runs { through: String },
    Idle { why: String, help: String },
}

pub struct Status {
    /// By the name of git's hook.
    pub hooks: Vec<(&'static str, State)>,
    /// What could stop it from running later.
    pub cautions: Vec<String>,
}

impl Status {
    pub fn will_run(&self) -> bool {
        self.hooks
            .iter()
            .all(|(_, state)| matches!(state, State::Runs { .. }))
    }

    pub fn runs_at_all(&self) -> bool {
        self.hooks
            .iter()
            .any(|(_, state)| matches!(state, State::Runs { .. }))
    }
}

pub fn status(repository: &Repository) -> Result<Status> {
    let folder = Folder::of(repository)?;
    let hooks = NAMES
        .into_iter()
        .map(|name| (name, state(repository, &folder, name)))
        .collect();
    Ok(Status {
        hooks,
        cautions: cautions(&folder),
    })
}

fn idle(why: String, help: impl Into<String>) -> State {
    State::Idle {
        why,
        help: help.into(),
    }
}

pub(super) fn state(repository: &Repository, folder: &Folder, name: &str) -> State {
    if folder.is_unusable() {
        let why = format!(
            "{} is not a folder, so git runs no hooks",
            folder.described()
        );
        return idle(
            why,
            "unset core.hooksPath or point it at a folder, then run `persona-audit hook install`",
        );
    }
    let manager = Manager::of(folder, name);
    let Some((file, search)) = route(folder, name) else {
        return not_installed(folder, name, manager);
    };
    if let Some(manager) = manager {
        if !is_executable(&folder.path.join(name)) {
            let why = format!("{} is not set up in this work tree", manager.name());
            return idle(why, format!("run `{}` here", manager.install_command()));
        }
        if let Some(variable) = manager.switched_off_by() {
            return idle(
                format!("{variable}=0 switches {} off", manager.name()),
                format!("unset {variable}"),
            );
        }
    }
    if !search.succeeds(repository) {
        let help = match search {
            Search::Path => "put the program's folder on PATH",
            _ => "run `persona-audit hook install`, which notes where the program is",
        };
        return idle(format!("{file} will not find the program"), help);
    }
    let manager = manager.map(|manager| format!(", through {}", manager.name()));
    State::Runs {
        through: file + &manager.unwrap_or_default(),
    }
}

/// The file that runs the check for the hook `name`, and how that finds the program.
pub(super) fn route(folder: &Folder, name: &str) -> Option<(String, Search)> {
    let manager = Manager::of(folder, name);
    let in_script = |path: &Path| {
        // Husky gives its scripts to `sh -e`, so they need not be executable.
        let is_husky = manager == Some(Manager::Husky);
        let text = std::fs::read_to_string(path)
            .ok()
            .filter(|_| is_husky || is_executable(path))?;
        let search = match Marked::find(&text) {
            Some(marked) if !script::always_leaves(marked.head) => Search::Everywhere,
            _ => Search::of_command(script::checking_line(&text, is_husky)?),
        };
        Some((folder.shown(path), search))
    };
    match manager {
        Some(manager) => manager
            .configured(&folder.root, name)
            .or_else(|| in_script(&manager.user_script(folder, name)?)),
        None => in_script(&folder.path.join(name)),
    }
}

fn not_installed(folder: &Folder, name: &str, manager: Option<Manager>) -> State {
    let path = manager
        .and_then(|manager| manager.user_script(folder, name))
        .unwrap_or_else(|| folder.path.join(name));
    let shown = folder.shown(&path);
    if manager == Some(Manager::Lefthook) {
        let why = "lefthook owns this hook, and does not run the check on every commit".to_owned();
        return idle(why, managers::lefthook_advice(&folder.root, name));
    }
    if folder.owner == Owner::Shared {
        let why = format!(
            "it is not in {}, which other repositories may use too",
            folder.described()
        );
        return idle(
            why,
            "run `persona-audit hook install --shared` to check commits in all of them",
        );
    }
    let why = match path.symlink_metadata() {
        Err(_) => format!("{shown} is not there"),
        Ok(_) if manager != Some(Manager::Husky) && !is_executable(&path) => {
            format!("{shown} is not executable")
        }
        Ok(_) => format!("{shown} does not run the check"),
    };
    idle(why, "run `persona-audit hook install`")
}

/// For a hook that the installer must leave alone.
pub(super) fn needs_hand_edit(folder: &Folder, path: &Path) -> State {
    let why = format!(
        "{} is not an executable shell script of its own, and can't be moved",
        folder.shown(path)
    );
    idle(
        why,
        format!(
            "make it an executable shell script that ends with this line:\n\n{COMMAND} || exit"
        ),
    )
}

/// Managers that the repository uses, and that will take over once someone sets them up here.
fn cautions(folder: &Folder) -> Vec<String> {
    let [name, _] = NAMES;
    let manager = Manager::of(folder, name);
    let is_husky_active = manager == Some(Manager::Husky) || folder.path.ends_with(".husky");
    let husky = (!is_husky_active && folder.root.join(".husky").is_dir()).then(|| {
        "husky will replace these hooks once it is set up; run `persona-audit hook install` again then".into()
    });
    let is_lefthook_waiting = manager != Some(Manager::Lefthook)
        && managers::lefthook_file(&folder.root, "lefthook").is_some()
        && Manager::Lefthook.configured(&folder.root, name).is_none();
    let lefthook = is_lefthook_waiting.then(|| {
        format!(
            "lefthook will replace these hooks once it is set up; {}",
            managers::lefthook_advice(&folder.root, name)
        )
    });
    husky.into_iter().chain(lefthook).collect()
}
