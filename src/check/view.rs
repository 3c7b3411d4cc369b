//! All that the engine is given of one state of the repository.

use super::{
    config_file::{CONFIG_NAMES, ConfigFile, Options, is_project_config},
    discovery::{Discovery, Places},
    memo::{Memo, Same},
    references::{Finder, References},
};
use crate::{
    document::MAX_FILE_BYTES,
    error::Result,
    harness::{self, Harness, Kind},
    model::{Capabilities, Config, Globs},
    snapshot::{File, Listing, ReadError, Repository, Revision, Snapshot},
};
use std::{path::Path, sync::Arc};

#[derive(Clone)]
pub enum State {
    /// A commit, or the index.
    Revision(Arc<Revision>),
    WorkTree,
}

impl From<Revision> for State {
    fn from(revision: Revision) -> Self {
        Self::Revision(Arc::new(revision))
    }
}

#[derive(Clone)]
pub struct View {
    pub state: State,
    pub snapshot: Snapshot,
    pub config_file: Arc<ConfigFile>,
    pub discovery: Arc<Discovery>,
    pub(super) references: Arc<References>,
    pub(super) terms: Terms,
}

/// What the policy leaves to be looked at, and what it holds agents to.
#[derive(Clone, PartialEq)]
pub(super) struct Terms {
    /// A path is excluded if each of these matches it.
    exclusions: Vec<Globs>,
    /// A core looks at excluded files too.
    pub reads_excluded: bool,
    pub ceiling: Capabilities,
    /// Whether a broken settings file is taken for what it states, and not as its harness takes it.
    pub is_as_stated: bool,
}

impl Terms {
    /// The stricter of `own` and of `sides`.
    pub fn new(own: &Config, sides: &[&Config]) -> Self {
        let all = || sides.iter().chain([&own]);
        let exclusions = all()
            .map(|config| config.exclude.clone())
            .collect::<indexmap::IndexSet<_>>();
        Self {
            exclusions: exclusions.into_iter().collect(),
            reads_excluded: all().any(|config| {
                config.core.locked || !config.core.rules.is_empty() || config.policy.is_some()
            }),
            ceiling: own.core.ceiling(),
            is_as_stated: false,
        }
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.exclusions.iter().all(|globs| globs.matches(path))
    }
}

impl View {
    /// Of a work tree or a plain folder, by itself.
    pub fn of_folder(
        snapshot: Snapshot,
        config_file: &Arc<ConfigFile>,
        discovery: &Arc<Discovery>,
    ) -> Result<Self, ReadError> {
        Ok(Self {
            config_file: config_file
                .with_projects(&project_configs(&snapshot, discovery), &snapshot.store)?,
            state: State::WorkTree,
            references: Arc::new(Finder::default().find(&snapshot, discovery)?),
            snapshot,
            discovery: discovery.clone(),
            terms: Terms::new(&config_file.config, &[]),
        })
    }

    pub fn config(&self) -> &Config {
        &self.config_file.config
    }

    /// The harness whose file of agents this is.
    pub fn agent_of(&self, path: &str) -> Option<&'static dyn Harness> {
        let mut claims = self
            .references
            .claims
            .on(path)
            .iter()
            .map(|claimed| claimed.claim);
        claims
            .find(|claim| claim.format.kind == Kind::Agent)
            .map(|claim| claim.harness)
    }

    /// What may be hidden where a link or a submodule can't be followed.
    pub(super) fn unreachable_kind(&self, path: &str) -> Option<Kind> {
        let is_in = |root: &String| {
            path.strip_prefix(root.as_str())
                .and_then(|below| below.split('/').next())
                .is_some_and(harness::is_on_shelf)
        };
        let in_plugin = self
            .references
            .claims
            .roots
            .iter()
            .any(is_in)
            .then_some(Kind::Skill);
        self.discovery.kind_behind(path).or(in_plugin)
    }

    /// Whether the engine has the same inputs in both, and so nothing to do.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.config_file, &other.config_file)
            && self.discovery.places == other.discovery.places
            && self.terms == other.terms
            && self.snapshot.has_same_files(&other.snapshot)
            && self.references == other.references
    }
}

type NamedFile = (&'static str, File);
type ProjectConfigs = Vec<(Arc<str>, File)>;

fn project_configs(snapshot: &Snapshot, discovery: &Discovery) -> ProjectConfigs {
    let is_one = |path: &str| is_project_config(path) && discovery.classify(path).is_project_config;
    let found = snapshot.files.iter().filter(|(path, _)| is_one(path));
    found
        .map(|(path, file)| (path.clone(), file.clone()))
        .collect()
}

/// Lists states one after another, each at the cost of what differs from the last.
pub struct Viewer<'r> {
    pub repository: &'r Repository,
    options: Options,
    /// The configuration that `--config` names.
    named: Option<Arc<ConfigFile>>,
    config_files: Memo<Option<NamedFile>, Result<Arc<ConfigFile>, ReadError>>,
    with_projects: Memo<(Same<ConfigFile>, ProjectConfigs), Result<Arc<ConfigFile>, ReadError>>,
    discoveries: Memo<Places, Discovery>,
    finder: Finder,
    last: Option<(Listing, Arc<Discovery>)>,
}

impl<'r> Viewer<'r> {
    pub fn new(repository: &'r Repository, options: &Options) -> Result<Self> {
        let named = options
            .config
            .as_ref()
            .map(|_| ConfigFile::of_folder(Path::new(""), options))
            .transpose()?;
        Ok(Self {
            repository,
            options: options.clone(),
            named: named.map(Arc::new),
            config_files: Memo::default(),
            with_projects: Memo::default(),
            discoveries: Memo::default(),
            finder: Finder::default(),
            last: None,
        })
    }

    /// Revisions with the same configuration share one.
    pub fn config_file(&self, revision: &Revision) -> Result<Arc<ConfigFile>, ReadError> {
        if let Some(named) = &self.named {
            return Ok(named.clone());
        }
        let found = CONFIG_NAMES
            .iter()
            .find_map(|name| Some(revision.file(name).transpose()?.map(|file| (*name, file))));
        let read = self.config_files.one(found.transpose()?, |found| {
            let Some((name, file)) = found else {
                return Ok(Arc::new(ConfigFile::absent(&self.options)));
            };
            match revision.store().read(file, MAX_FILE_BYTES) {
                Err(missing @ ReadError::Missing(_)) => Err(missing),
                bytes => Ok(Arc::new(ConfigFile::new(name, bytes, &self.options))),
            }
        });
        Result::clone(&read)
    }

    /// A revision, as its own configuration has it.
    pub fn view(&mut self, revision: Revision) -> Result<View, ReadError> {
        let config_file = self.config_file(&revision)?;
        self.list(revision.into(), config_file, &[])
    }

    pub fn work_tree(&mut self) -> Result<View> {
        let config_file = match &self.named {
            Some(named) => named.clone(),
            None => Arc::new(ConfigFile::of_folder(
                self.repository.root()?,
                &self.options,
            )?),
        };
        Ok(self.list(State::WorkTree, config_file, &[])?)
    }

    /// The same state as one side of a change, whose sides are all judged by the stricter of their
    /// `exclude` and `agents`.
    pub(super) fn beside(&mut self, view: &View, sides: &[&Config]) -> Result<View, ReadError> {
        if Places::new(view.config(), sides) == view.discovery.places {
            return Ok(View {
                terms: Terms::new(view.config(), sides),
                ..view.clone()
            });
        }
        self.list(view.state.clone(), view.config_file.clone(), sides)
    }

    fn list(
        &mut self,
        state: State,
        config_file: Arc<ConfigFile>,
        sides: &[&Config],
    ) -> Result<View, ReadError> {
        let discovery = self
            .discoveries
            .one(Places::new(&config_file.config, sides), |places| {
                Discovery::new(places.clone())
            });
        let snapshot = match &state {
            State::WorkTree => self
                .repository
                .work_tree(&*discovery)
                .map_err(|error| ReadError::Failed(error.message))?,
            State::Revision(revision) => {
                let start = self
                    .last
                    .take()
                    .filter(|(_, last)| Arc::ptr_eq(last, &discovery));
                let committed = start
                    .map(|(listing, _)| listing)
                    .unwrap_or_default()
                    .advance(&revision.unstaged(), &*discovery)?;
                let snapshot = committed.advance(revision, &*discovery)?.snapshot(revision);
                self.last = Some((committed, discovery.clone()));
                snapshot
            }
        };
        let references = Arc::new(self.finder.find(&snapshot, &discovery)?);
        let top = config_file.top.clone().unwrap_or(config_file);
        let key = (Same(top), project_configs(&snapshot, &discovery));
        let whole = self.with_projects.one(key, |(top, files)| {
            top.0.with_projects(files, &snapshot.store)
        });
        let config_file = Result::clone(&whole)?;
        Ok(View {
            terms: Terms::new(&config_file.config, sides),
            state,
            snapshot,
            config_file,
            discovery,
            references,
        })
    }
}
