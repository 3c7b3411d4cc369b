//! The folder that a command runs in: a repository's work tree, or a plain folder.

use super::{Assessment, Engine, Options, Scope, View, inventory};
use crate::{
    document::{Fault, MAX_FILE_BYTES, Text},
    error::{Error, Result},
    harness::{Harness, Project},
    snapshot::{File, Repository, Snapshot, Store},
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub struct WorkTree {
    pub root: PathBuf,
    pub repository: Option<Repository>,
    pub scope: Arc<Scope>,
    pub options: Options,
}

/// A file that the user named.
pub fn read_named(path: &Path) -> Result<(Text, Option<Fault>)> {
    match Store::default().read(&File::on_disk(path), MAX_FILE_BYTES) {
        Err(error @ crate::snapshot::ReadError::Failed(_)) => Err(Error::file("read", path, error)),
        bytes => Ok(inventory::decode(bytes)),
    }
}

impl WorkTree {
    pub fn open(folder: &Path, options: &Options) -> Result<Self> {
        let repository = Repository::find(folder)?;
        let root = match &repository {
            Some(repository) => repository.root()?.to_owned(),
            None => folder
                .canonicalize()
                .map_err(|error| Error::file("open", folder, error))?,
        };
        let scope = Scope::of_folder(&root, options)?;
        scope.validate()?;
        Ok(Self {
            root,
            repository,
            scope: Arc::new(scope),
            options: options.clone(),
        })
    }

    pub fn view(&self) -> Result<View> {
        let snapshot = match &self.repository {
            Some(repository) => repository.work_tree(&*self.scope)?,
            None => Snapshot::of_folder(&self.root, &*self.scope),
        };
        Ok((snapshot, self.scope.clone()))
    }

    pub fn assess(&self) -> Result<Assessment> {
        super::gate::load_word_lists();
        let engine = super::gate::lasting(Engine::default());
        Ok(engine.assess(self.view()?.0, &self.scope, None, None))
    }

    /// A path as typed, from the root; `None` if it is outside. Links inside are not followed.
    pub fn relative(&self, typed: &Path) -> Option<String> {
        let absolute = std::path::absolute(typed).ok()?;
        let inside = absolute
            .ancestors()
            .filter(|folder| {
                folder
                    .canonicalize()
                    .is_ok_and(|folder| folder.starts_with(&self.root))
            })
            .last()?;
        let real = inside.canonicalize().ok()?;
        let parts = [
            real.strip_prefix(&self.root).ok()?,
            absolute.strip_prefix(inside).ok()?,
        ];
        let [base, rest] = parts.map(|part| {
            part.to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/")
        });
        crate::snapshot::join(&base, &rest)
    }

    /// The agents in one file, as `harness` reads it with no settings.
    pub fn read_agents(
        &self,
        file: &Path,
        shown: &str,
        harness: &dyn Harness,
    ) -> Result<Vec<super::Unit>> {
        let (text, fault) = read_named(file)?;
        let read = inventory::hand_written(
            &shown.into(),
            harness,
            (Arc::new(text), fault),
            false,
            &Project::default(),
            &[],
        );
        Ok(read.into_iter().map(super::Unit::new).collect())
    }
}
