//! Git's configuration, with the file that each value comes from.

use super::{
    command::{finish, git, os_path, run, start, succeeded},
    repository::Repository,
};
use crate::error::Result;
use gix_config::{
    File, Source,
    file::{Metadata, includes, init},
    path::interpolate,
};
use std::path::{Path, PathBuf};

pub struct PathSetting {
    /// With `~` expanded.
    pub value: PathBuf,
    /// `None` for a value from the environment.
    pub file: Option<PathBuf>,
    /// Set for the user or the machine, and so for other repositories too.
    pub is_shared: bool,
}

/// The path under `key`, as git itself reads its configuration in `folder`.
pub fn configured_path(folder: &Path, key: &str) -> Result<Option<PathBuf>> {
    // Some commands need no git at all.
    let Ok(child) = start(git(folder, ["config", "-z", "--type=path", "--get", key])) else {
        return Ok(None);
    };
    let output = finish(child)?;
    if output.status.code() == Some(1) {
        return Ok(None);
    }
    let printed = succeeded(output)?;
    Ok(printed
        .strip_suffix(b"\0")
        .filter(|path| !path.is_empty())
        .map(os_path))
}

impl Repository {
    /// The last value of `key`, such as `core.hooksPath`. This explains what git does and decides
    /// nothing for it: `git -c` and a few kinds of conditional include are not seen here.
    pub fn path_setting(&self, key: &str) -> Option<PathSetting> {
        let home = std::env::home_dir();
        let paths = interpolate::Context {
            home_dir: home.as_deref(),
            ..Default::default()
        };
        let head = self
            .output(&["symbolic-ref", "-q", "HEAD"])
            .ok()
            .and_then(|name| String::from_utf8(name).ok());
        let conditions = includes::conditional::Context {
            git_dir: Some(&self.git_dir),
            branch_name: head
                .as_deref()
                .and_then(|name| name.trim_end().try_into().ok()),
        };
        let options = init::Options {
            includes: includes::Options::follow(paths, conditions),
            lossy: true,
            ignore_io_errors: true,
        };
        let files = File::from_paths_metadata(self.configuration_files(), options)
            .ok()
            .flatten();
        [File::from_environment_overrides().ok(), files]
            .into_iter()
            .flatten()
            .find_map(|file| {
                let (section, name) = key.rsplit_once('.')?;
                let holder = file
                    .sections_by_name(section)?
                    .filter(|section| section.contains_value_name(name))
                    .last()?;
                let typed = holder.value(name)?;
                Some(PathSetting {
                    value: gix_config::Path::from(typed.clone())
                        .interpolate(paths)
                        .unwrap_or_else(|_| os_path(&typed)),
                    file: holder.meta().path.clone(),
                    is_shared: !matches!(holder.meta().source, Source::Local | Source::Worktree),
                })
            })
    }

    /// Listed one by one, since `File::from_git_dir` fails in a linked worktree.
    fn configuration_files(&self) -> impl Iterator<Item = Metadata> {
        let shared = [Source::System, Source::Git, Source::User]
            .into_iter()
            .filter_map(|source| {
                Some((
                    source,
                    source.storage_location(&mut |name| std::env::var_os(name))?,
                ))
            });
        let own = [
            (Source::Local, self.common_dir.join("config")),
            (Source::Worktree, self.git_dir.join("config.worktree")),
        ];
        shared
            .chain(own)
            .filter(|(_, path)| path.is_file())
            .map(|(source, path)| Metadata::from(source).at(path))
    }

    /// Git writes it, so that git's own locking and formatting apply.
    pub fn set_path_setting(&self, key: &str, value: &Path) -> Result<()> {
        let mut command = git(
            self.root().unwrap_or(&self.git_dir),
            ["config", "--local", "--replace-all", key],
        );
        command.arg(value);
        run(command).map(drop)
    }

    pub fn unset_setting(&self, key: &str) {
        // Git fails when the key is absent, which is the state that was asked for.
        let _ = self.output(&["config", "--local", "--unset-all", key]);
    }
}
