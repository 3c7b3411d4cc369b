//! Whether git will really run the check.

use super::{
    Folder, NAMES, Owner,
    command::COMMAND,
    managers::{self, Manager},
    program::Search,
    route::Route,
};
use crate::{error::Result, snapshot::Repository};
use std::path::Path;

pub enum State {
    Runs {
        through: String,
    },
    Idle {
        why: String,
        help: String,
    },
    /// The set-up is not recognised whole, which counts as `Idle` does.
    Unknown {
        why: String,
        help: String,
    },
}

impl State {
    pub(super) fn idle(why: impl Into<String>, help: impl Into<String>) -> Self {
        let (why, help) = (why.into(), help.into());
        Self::Idle { why, help }
    }

    pub(super) fn unknown(why: impl Into<String>, help: impl Into<String>) -> Self {
        let (why, help) = (why.into(), help.into());
        Self::Unknown { why, help }
    }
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

    pub fn may_run(&self) -> bool {
        self.hooks
            .iter()
            .any(|(_, state)| !matches!(state, State::Idle { .. }))
    }
}

pub fn status(repository: &Repository) -> Result<Status> {
    let folder = Folder::of(repository)?;
    let hooks = NAMES.map(|name| (name, state(repository, &folder, name)));
    let caution = |manager: Manager| {
        format!(
            "{} will replace these hooks once it is set up; run `persona-audit hook install` again then",
            manager.name()
        )
    };
    let waiting = managers::waiting(&folder, NAMES[0]);
    Ok(Status {
        hooks: hooks.into(),
        cautions: waiting.into_iter().map(caution).collect(),
    })
}

pub(super) fn state(repository: &Repository, folder: &Folder, name: &str) -> State {
    if folder.is_unusable() {
        return State::idle(
            format!(
                "{} is not a folder, so git runs no hooks",
                folder.described()
            ),
            "unset core.hooksPath or point it at a folder, then run `persona-audit hook install`",
        );
    }
    let route = match Route::of(folder, name) {
        Ok(route) => route,
        Err(State::Idle { .. })
            if folder.owner == Owner::Shared
                && Manager::of(folder, name) != Some(Manager::Lefthook) =>
        {
            return State::idle(
                format!(
                    "it is not in {}, which other repositories may use too",
                    folder.described()
                ),
                "run `persona-audit hook install --shared` to check commits in all of them",
            );
        }
        Err(state) => return state,
    };
    if let Some(obstacle) = route
        .manager
        .and_then(|it| it.obstacle(folder, name, &route))
    {
        return obstacle;
    }
    if !route.search.succeeds(repository) {
        let help = match route.search {
            Search::Path => "put the program's folder on PATH",
            _ => "run `persona-audit hook install`, which notes where the program is",
        };
        return State::idle(format!("{} will not find the program", route.file), help);
    }
    let manager = route.manager.map(|it| format!(", through {}", it.name()));
    State::Runs {
        through: route.file + &manager.unwrap_or_default(),
    }
}

/// For a hook that the installer must leave alone.
pub(super) fn needs_hand_edit(folder: &Folder, path: &Path) -> State {
    let shown = folder.shown(path);
    State::idle(
        format!("{shown} is not an executable shell script of its own, and can't be moved"),
        format!(
            "make it an executable shell script that ends with this line:\n\n{COMMAND} || exit"
        ),
    )
}
