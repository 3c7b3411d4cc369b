//! A snapshot's configuration, with the file that it comes from.

use super::reader::decode;
use crate::{
    document::{Fault, MAX_FILE_BYTES, Text},
    error::{Error, Result},
    harness,
    model::{CONFIG_FILE, Config, Globs, Names, Paths, Policy, Target},
    rules,
    snapshot::{File, ReadError, Store},
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub const CONFIG_NAMES: [&str; 2] = [CONFIG_FILE, "persona-audit.yml"];

pub fn is_project_config(path: &str) -> bool {
    path.contains('/') && CONFIG_NAMES.contains(&crate::document::file_name(path))
}

/// What the command line adds to every snapshot's configuration.
#[derive(Clone, Default)]
pub struct Options {
    /// Takes the place of the snapshot's own file.
    pub config: Option<PathBuf>,
    pub agents: Vec<(Target, Globs)>,
    pub policy: Option<Arc<Policy>>,
    pub paths: Paths,
}

#[derive(Clone)]
pub struct ConfigFile {
    pub config: Config,
    pub path: String,
    pub text: Text,
    /// `config` holds what is valid in spite of these.
    pub faults: Vec<Fault>,
    /// The files of the projects below, each with only what it states itself. `config` has them all.
    pub projects: Vec<ConfigFile>,
    /// This one without them, if there are any.
    pub(super) top: Option<Arc<ConfigFile>>,
}

impl ConfigFile {
    pub fn new(path: &str, bytes: Result<Vec<u8>, ReadError>, options: &Options) -> Self {
        let is_out_of_reach = matches!(bytes, Err(ReadError::Failed(_)));
        let (text, mut fault) = decode(bytes);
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
        config.paths = options.paths.clone();
        config.agents.extend(options.agents.iter().cloned());
        Self {
            config: config.under(options.policy.as_ref()),
            path: path.to_owned(),
            text,
            faults,
            projects: Vec::new(),
            top: None,
        }
    }

    /// That of a snapshot with no such file.
    pub fn absent(options: &Options) -> Self {
        Self::new(CONFIG_FILE, Ok(Vec::new()), options)
    }

    /// That of a work tree or a plain folder.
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
        Ok(found.map_or_else(
            || Self::absent(options),
            |(name, file)| Self::new(name, read(&file), options),
        ))
    }

    /// Fails if this program is too old, which may also be why it does not know some key.
    pub fn check_version(&self) -> Result<()> {
        let projects = self
            .projects
            .iter()
            .filter(|file| !self.config.exclude.matches(&file.path));
        for file in std::iter::once(self).chain(projects) {
            if let Some(fault) = file
                .config
                .requires
                .as_ref()
                .and_then(|lowest| lowest.unmet())
            {
                return Err(fault.into_error(&file.path, &file.text));
            }
        }
        Ok(())
    }

    /// Fails on the first fault, since a slip in the configuration could switch a check off.
    pub fn validate(&self) -> Result<()> {
        self.check_version()?;
        self.faults.first().map_or(Ok(()), |fault| {
            Err(fault.clone().into_error(&self.path, &self.text))
        })
    }
}
