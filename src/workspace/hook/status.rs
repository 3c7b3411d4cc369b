//! Whether git will really run the check.

use super::{
    command::COMMAND,
    folder::Folder,
    folder::Owner,
    manager::Manager,
    managers,
    program::Search,
    route::Route,
    state::{NAMES, State, Status},
};
use crate::{error::Result, snapshot::Repository};
use std::path::Path;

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
