//! A snapshot's configuration, and what it makes of each path.

use crate::{
    compile::LOCK_FOLDER,
    document::{self, Fault, MAX_FILE_BYTES, Text},
    error::{Error, Result},
    harness::{self, HARNESSES, Harness, Place},
    model::{CONFIG_FILE, Capabilities, Config, Globs, Names, Target},
    persona::{Archetypes, aiox, copy},
    rules::{self, DocumentKind},
    snapshot::{File, ReadError, Revision, Store, Watch},
};
use rustc_hash::FxHashMap;
use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

const CONFIG_NAMES: [&str; 2] = [CONFIG_FILE, "persona-audit.yml"];
const ROLE_FOLDER: &str = ".personas/";
const ROLE_EXTENSIONS: [&str; 5] = ["md", "markdown", "yaml", "yml", "json"];

/// What the command line adds to every snapshot's configuration.
#[derive(Clone, Default)]
pub struct Options {
    /// Takes the place of the snapshot's own file.
    pub config: Option<PathBuf>,
    pub agents: Vec<(Target, Globs)>,
}

pub struct Scope {
    pub config: Config,
    pub path: String,
    pub text: Text,
    /// `config` holds what is valid in spite of these.
    pub faults: Vec<Fault>,
    classes: Mutex<FxHashMap<Arc<str>, Class>>,
}

/// What a path is to us. A file can be several things: `opencode.json` holds agents and settings.
#[derive(Clone, Copy, Default)]
pub struct Class {
    /// With the capabilities that the configuration gives it, if any.
    pub role: Option<Option<Capabilities>>,
    pub is_lock: bool,
    pub agent_of: Option<&'static dyn Harness>,
    pub is_settings: bool,
    /// An ignore file that can cover an output or a lock record.
    pub is_ignore: bool,
    pub is_config: bool,
    pub is_excluded: bool,
    pub is_aiox: bool,
    pub may_be_copy: bool,
    pub is_vocabulary: bool,
    pub document: Option<DocumentKind>,
}

impl Scope {
    fn new(path: &str, bytes: Result<Vec<u8>, ReadError>, options: &Options) -> Self {
        let is_out_of_reach = matches!(bytes, Err(ReadError::Failed(_)));
        let (text, mut fault) = super::inventory::decode(bytes);
        if let Some(fault) = fault.as_mut().filter(|_| is_out_of_reach) {
            fault.help = "put a readable file there, or name another with `--config FILE`".into();
        }
        let text = text.with_unified_line_ends();
        let (mut config, faults) = match fault {
            Some(fault) => (Config::default(), vec![fault]),
            None if text.is_empty() => Default::default(),
            None => Config::parse(
                path,
                &text,
                &Names {
                    targets: harness::targets(),
                    rules: rules::ids(),
                },
            ),
        };
        config.agents.extend(options.agents.iter().cloned());
        Self {
            config,
            path: path.to_owned(),
            text,
            faults,
            classes: Mutex::default(),
        }
    }

    /// The configuration of a work tree or a plain folder.
    pub fn of_folder(root: &Path, options: &Options) -> Result<Self> {
        let read = |file: &File| Store::default().read(file, MAX_FILE_BYTES);
        if let Some(path) = &options.config {
            let bytes =
                read(&File::on_disk(path)).map_err(|error| Error::file("read", path, error))?;
            return Ok(Self::new(&path.to_string_lossy(), Ok(bytes), options));
        }
        let found = CONFIG_NAMES
            .iter()
            .find_map(|name| Some((name, File::in_folder(root, name)?)));
        Ok(match found {
            Some((name, file)) => Self::new(name, read(&file), options),
            None => Self::new(CONFIG_FILE, Ok(Vec::new()), options),
        })
    }

    /// Fails on the first fault, since a slip in the configuration could switch a check off.
    pub fn validate(&self) -> Result<()> {
        self.faults.first().map_or(Ok(()), |fault| {
            Err(fault.clone().into_error(&self.path, &self.text))
        })
    }

    /// Where a hand-written agent stands for its harness.
    pub fn place<'a>(harness: &dyn Harness, path: &'a str) -> Place<'a> {
        harness.locate(path).unwrap_or(Place::configured(path))
    }

    pub fn classes<'a>(&self, paths: impl Iterator<Item = &'a Arc<str>>) -> Vec<Class> {
        let mut known = self.classes.lock().unwrap_or_else(PoisonError::into_inner);
        paths
            .map(|path| {
                known
                    .get(path)
                    .copied()
                    .unwrap_or_else(|| *known.entry(path.clone()).or_insert(self.classify(path)))
            })
            .collect()
    }

    pub fn classify(&self, path: &str) -> Class {
        let config = &self.config;
        let in_dot_folder = path.starts_with('.') || path.contains("/.");
        let is_lock = path
            .strip_prefix(LOCK_FOLDER)
            .is_some_and(|name| !name.contains('/') && name.ends_with(".json"));
        if is_lock {
            return Class {
                is_lock,
                is_excluded: config.exclude.matches(path),
                ..Class::default()
            };
        }
        let role = self.role(path);
        let may_be_harness_file =
            (in_dot_folder || path.ends_with(".json") || path.ends_with(".jsonc"))
                && !path.contains("node_modules/");
        let harnesses = || HARNESSES.into_iter().filter(|_| may_be_harness_file);
        let named = config
            .agents
            .iter()
            .find(|(_, globs)| globs.matches(path))
            .and_then(|(id, _)| harness::named(id));
        let agent_of = named.or_else(|| harnesses().find(|harness| harness.locate(path).is_some()));
        Class {
            role,
            is_lock,
            agent_of: agent_of.filter(|_| role.is_none()),
            is_settings: !path.ends_with(".md")
                && harnesses().any(|harness| harness.locate_settings(path).is_some()),
            is_ignore: path == ".gitignore"
                || path.starts_with('.') && path.ends_with("/.gitignore"),
            is_config: CONFIG_NAMES.contains(&path),
            is_excluded: config.exclude.matches(path),
            is_aiox: agent_of.is_none() && aiox::is_source(path),
            may_be_copy: copy::may_be_copy(path),
            is_vocabulary: Archetypes::is_file(path),
            document: self.document(path),
        }
    }

    fn document(&self, path: &str) -> Option<DocumentKind> {
        let is = |globs: &Option<Globs>, folder: &str, endings: &[&str]| match globs {
            Some(globs) => globs.matches(path),
            None => {
                endings.iter().any(|ending| path.ends_with(ending))
                    && path.rsplit('/').skip(1).any(|name| name == folder)
            }
        };
        let config = &self.config;
        let is_workflow = || {
            is(&config.workflows, "workflows", &[".yaml", ".yml"])
                && !path.contains(".github/workflows/")
        };
        (is(&config.reports, "reports", &[".md"]).then_some(DocumentKind::Report))
            .or_else(|| {
                is(&config.checklists, "checklists", &[".md"]).then_some(DocumentKind::Checklist)
            })
            .or_else(|| is_workflow().then_some(DocumentKind::Workflow))
    }

    fn role(&self, path: &str) -> Option<Option<Capabilities>> {
        let capabilities = match &self.config.roles {
            Some(sources) => {
                sources
                    .iter()
                    .rev()
                    .find(|(globs, _)| globs.matches(path))?
                    .1
            }
            None => path
                .strip_prefix(ROLE_FOLDER)
                .filter(|name| !name.contains('/'))
                .map(|_| None)?,
        };
        let stem = document::stem(path);
        let is_other = stem.eq_ignore_ascii_case("readme")
            || Archetypes::is_file(path)
            || stem.starts_with(['.', '_']);
        (ROLE_EXTENSIONS.contains(&document::extension(path).as_str()) && !is_other)
            .then_some(capabilities)
    }
}

impl Class {
    fn grants(&self) -> bool {
        self.role.is_some() || self.is_lock || self.agent_of.is_some() || self.is_settings
    }
}

impl Watch for Scope {
    fn wants(&self, path: &str) -> bool {
        let class = self.classify(path);
        let is_wanted = class.grants()
            || class.is_ignore
            || class.is_config
            || class.is_aiox
            || class.may_be_copy
            || class.is_vocabulary
            || class.document.is_some();
        if is_wanted {
            self.classes
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(path.into(), class);
        }
        is_wanted
    }

    fn routes(&self, path: &str) -> bool {
        const INSIDE: [&str; 6] = [
            "",
            "/x.md",
            "/agents/x.md",
            "/x.json",
            "/x.toml",
            "/mcp.json",
        ];
        let is_settings_folder = [".vscode", ".roo"].contains(&document::file_name(path));
        is_settings_folder
            || INSIDE
                .iter()
                .any(|inside| self.classify(&format!("{path}{inside}")).grants())
    }
}

/// The scopes of revisions; those with the same configuration share one.
pub struct ScopeCache {
    options: Options,
    fixed: Option<Arc<Scope>>,
    known: FxHashMap<Option<(&'static str, File)>, Arc<Scope>>,
}

impl ScopeCache {
    pub fn new(options: &Options) -> Result<Self> {
        let fixed = options
            .config
            .as_ref()
            .map(|_| Scope::of_folder(Path::new(""), options))
            .transpose()?;
        Ok(Self {
            options: options.clone(),
            fixed: fixed.map(Arc::new),
            known: FxHashMap::default(),
        })
    }

    pub fn of(&mut self, revision: &Revision) -> Result<Arc<Scope>, ReadError> {
        if let Some(fixed) = &self.fixed {
            return Ok(fixed.clone());
        }
        let found = CONFIG_NAMES
            .iter()
            .find_map(|name| {
                revision
                    .file(name)
                    .map(|file| file.map(|file| (*name, file)))
                    .transpose()
            })
            .transpose()?;
        if let Some(scope) = self.known.get(&found) {
            return Ok(scope.clone());
        }
        let scope = match &found {
            None => Scope::new(CONFIG_FILE, Ok(Vec::new()), &self.options),
            Some((name, file)) => match revision.store().read(file, MAX_FILE_BYTES) {
                Err(missing @ ReadError::Missing(_)) => return Err(missing),
                bytes => Scope::new(name, bytes, &self.options),
            },
        };
        Ok(self.known.entry(found).or_insert(Arc::new(scope)).clone())
    }
}
