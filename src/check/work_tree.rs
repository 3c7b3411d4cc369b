//! The folder that a command runs in: a repository's work tree, or a plain folder.

use super::{
    assessment::Assessment,
    config_file::{ConfigFile, Options},
    discovery::Discovery,
    engine::Engine,
    gate::lasting,
    load::Arrival,
    membership::Claimed,
    reader::read_named,
    resolve,
    unit::Unit,
    view::View,
};
use crate::{
    document::Source,
    error::{Error, Result},
    harness::{Claim, Harness, Projects},
    snapshot::{File, Overlay, Repository, Snapshot},
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub struct WorkTree {
    pub root: PathBuf,
    pub repository: Option<Repository>,
    pub config_file: Arc<ConfigFile>,
    pub discovery: Arc<Discovery>,
    pub options: Options,
    /// Takes the place of what is on disk.
    pub overlay: Overlay,
}

/// A path as typed, from `root`; `None` if it is outside. Links inside are not followed.
pub fn relative_to(root: &Path, typed: &Path) -> Option<String> {
    let absolute = std::path::absolute(typed).ok()?;
    let inside = absolute
        .ancestors()
        .filter(|folder| {
            folder
                .canonicalize()
                .is_ok_and(|folder| folder.starts_with(root))
        })
        .last()?;
    let real = inside.canonicalize().ok()?;
    let parts = [
        real.strip_prefix(root).ok()?,
        absolute.strip_prefix(inside).ok()?,
    ];
    let [base, rest] = parts.map(|part| {
        part.to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    });
    crate::snapshot::join(&base, &rest)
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
        let config_file = ConfigFile::of_folder(&root, options)?;
        config_file.validate()?;
        Ok(Self {
            root,
            repository,
            discovery: Arc::new(Discovery::of(&config_file.config)),
            config_file: Arc::new(config_file),
            options: options.clone(),
            overlay: Overlay::new(),
        })
    }

    pub fn view(&self) -> Result<View> {
        let snapshot = match &self.repository {
            Some(repository) => repository.work_tree(&*self.discovery)?,
            None => Snapshot::of_folder(&self.root, &*self.discovery),
        };
        let view = View::of_folder(
            snapshot.overlaid(&self.overlay, &*self.discovery),
            &self.config_file,
            &self.discovery,
        )?;
        view.config_file.check_version()?;
        Ok(view)
    }

    pub fn assess(&self) -> Result<Assessment> {
        crate::prose::warm_up();
        let engine = lasting(Engine::default());
        Ok(engine.assess(self.view()?))
    }

    pub fn relative(&self, typed: &Path) -> Option<String> {
        relative_to(&self.root, typed)
    }

    /// The agents in one file, as `harness` reads it with no settings.
    pub fn read_agents(
        &self,
        file: &Path,
        shown: &str,
        harness: &'static dyn Harness,
    ) -> Result<Vec<Unit>> {
        let (text, fault) = read_named(file)?;
        let claim = Claim {
            harness,
            format: &harness.formats()[0],
        };
        let claim = crate::harness::claims(shown)
            .into_iter()
            .find(|its| its.harness.id() == harness.id())
            .unwrap_or(claim);
        let loaded = Arrival {
            claimed: &Claimed {
                path: shown.into(),
                file: File::on_disk(file),
                claim,
                member: None,
            },
            source: Source::new(shown, text),
            fault,

            referred: &[],
            generated: &[],
        }
        .load();
        let read = resolve::agents(&loaded, &Projects::default());
        Ok(read.into_iter().map(Unit::new).collect())
    }
}
