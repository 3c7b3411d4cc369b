//! The folder that git takes hooks from, and whose it is.

use crate::{
    error::Result,
    snapshot::{PathSetting, Repository},
};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// Inside this repository's git folder.
    Clone,
    /// In the work tree, where it can be committed.
    Team,
    /// Other repositories may use it too.
    Shared,
}

pub struct Folder {
    pub path: PathBuf,
    pub owner: Owner,
    pub root: PathBuf,
    common_dir: PathBuf,
    setting: Option<PathSetting>,
}

impl Folder {
    pub fn of(repository: &Repository) -> Result<Self> {
        let root = repository.root()?.to_owned();
        let path = real(&repository.path(&[
            "rev-parse",
            "--path-format=absolute",
            "--git-path",
            "hooks",
        ])?);
        let setting = repository.path_setting("core.hooksPath");
        let common_dir = real(&repository.common_dir);
        let main_work_tree = common_dir
            .parent()
            .filter(|_| common_dir.ends_with(".git"))
            .unwrap_or(&root);
        let owner = if setting
            .as_ref()
            .is_some_and(|setting| setting.is_shared && setting.value.is_absolute())
        {
            Owner::Shared
        } else if path.starts_with(&common_dir) {
            Owner::Clone
        } else if path.starts_with(&root) || path.starts_with(main_work_tree) {
            Owner::Team
        } else {
            Owner::Shared
        };
        Ok(Self {
            path,
            owner,
            root,
            common_dir,
            setting,
        })
    }

    /// The folder that git would use without `core.hooksPath`.
    pub fn default_of(self) -> Self {
        let path = self.common_dir.join("hooks");
        let owner = if path.is_symlink() {
            Owner::Shared
        } else {
            Owner::Clone
        };
        Self {
            path,
            owner,
            setting: None,
            ..self
        }
    }

    /// Whether `path` really lies among the files that a commit can hold.
    pub fn is_in_work_tree(&self, path: &Path) -> bool {
        let path = real(path);
        path.starts_with(&self.root) && !path.starts_with(&self.common_dir)
    }

    /// Whether `path` is the link by which a displaced hook reaches one of its old neighbours.
    pub fn is_link_to_neighbour(&self, path: &Path) -> bool {
        let neighbour = Path::new("..")
            .join(self.path.file_name().unwrap_or_default())
            .join(path.file_name().unwrap_or_default());
        path.read_link().is_ok_and(|target| target == neighbour)
    }

    /// From the root of the work tree, if it is inside.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.root)
            .unwrap_or(path)
            .display()
            .to_string()
    }

    /// The folder, and where it was chosen if it is not git's default.
    pub fn described(&self) -> String {
        let shown = self.shown(&self.path);
        match self.setting.as_ref().map(|setting| &setting.file) {
            Some(Some(file)) => format!("{shown} (core.hooksPath in {})", self.shown(file)),
            Some(None) => format!("{shown} (core.hooksPath in the environment)"),
            None => shown,
        }
    }

    /// As with `core.hooksPath=/dev/null`, the usual way to switch hooks off.
    pub fn is_unusable(&self) -> bool {
        self.path
            .ancestors()
            .find(|place| place.exists())
            .is_some_and(|place| !place.is_dir())
    }

    /// Where a displaced hook goes: at the same depth, so that its relative paths still hold.
    pub fn kept(&self) -> PathBuf {
        self.path.with_added_extension("before-persona-audit")
    }
}

/// `path` through any links, though its end may not exist yet.
fn real(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|existing| {
        let mut real = existing.canonicalize().ok()?;
        real.extend(path.strip_prefix(existing).ok()?);
        Some(real)
    });
    resolved.unwrap_or_else(|| path.to_owned())
}
