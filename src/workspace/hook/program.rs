//! How a hook finds the `persona-audit` program.

use crate::{
    error::{Error, Result},
    snapshot::Repository,
};
use std::{
    env,
    path::{Path, PathBuf},
};

const PROGRAM: &str = "persona-audit";

/// In git's configuration, so that no script holds a path on one machine.
pub const SETTING: &str = "persona-audit.program";

/// Where a way of running the check looks.
#[derive(Clone, Copy)]
pub enum Search {
    Path,
    PathThenSetting,
    /// As our own scripts do: PATH, the setting, then the usual install folders.
    Everywhere,
    /// A manager installs its own copy, or the line names one.
    Nowhere,
}

impl Search {
    pub fn of_command(command: &str) -> Self {
        match command.trim_start_matches("exec ") {
            _ if command.contains(SETTING) => Self::PathThenSetting,
            command if command.starts_with("persona-audit ") => Self::Path,
            _ => Self::Nowhere,
        }
    }

    pub fn succeeds(self, repository: &Repository) -> bool {
        let is_set = || configured(repository).is_some_and(|path| is_executable(&path));
        match self {
            Self::Path => on_path(PROGRAM).is_some(),
            Self::PathThenSetting => on_path(PROGRAM).is_some() || is_set(),
            Self::Everywhere => {
                on_path(PROGRAM).is_some() || is_set() || in_usual_folder().is_some()
            }
            Self::Nowhere => true,
        }
    }
}

pub fn is_executable(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else {
        return false;
    };
    #[cfg(unix)]
    return metadata.is_file()
        && std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 != 0;
    #[cfg(not(unix))]
    return metadata.is_file();
}

fn first_in(folders: impl IntoIterator<Item = PathBuf>, program: &str) -> Option<PathBuf> {
    let name = format!("{program}{}", env::consts::EXE_SUFFIX);
    folders
        .into_iter()
        .map(|folder| folder.join(&name))
        .find(|path| is_executable(path))
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    first_in(env::split_paths(&env::var_os("PATH")?), program)
}

fn in_usual_folder() -> Option<PathBuf> {
    let home = env::home_dir()?;
    let cargo = env::var_os("CARGO_HOME").map_or_else(|| home.join(".cargo"), PathBuf::from);
    first_in([cargo.join("bin"), home.join(".local/bin")], PROGRAM)
}

fn configured(repository: &Repository) -> Option<PathBuf> {
    repository
        .path_setting(SETTING)
        .map(|setting| setting.value)
}

/// Notes where this program is, unless the user has chosen one for all repositories.
pub fn record(repository: &Repository) -> Result<()> {
    let running = env::current_exe()
        .map_err(|error| Error::new(format!("could not find this program: {error}")))?;
    // A package manager's link outlives the version that it leads to.
    let is_running = |path: &PathBuf| {
        path.is_absolute() && path.canonicalize().ok() == running.canonicalize().ok()
    };
    let path = on_path(PROGRAM)
        .filter(is_running)
        .unwrap_or_else(|| running.clone());
    match repository.path_setting(SETTING) {
        Some(setting)
            if setting.value == path || setting.is_shared && is_executable(&setting.value) =>
        {
            Ok(())
        }
        _ => repository.set_path_setting(SETTING, &path),
    }
}
