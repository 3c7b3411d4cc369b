//! A `persona-audit.yaml` below the top. It sets its project's `targets`, and can only make `rules`
//! and `core` stricter than the configurations above it.

use super::{
    assessment::Assessment,
    config_file::{CONFIG_NAMES, ConfigFile, Options},
    gains::{Gain, Gained},
    load::{Findings, findings},
    loosening::{Difference, severity},
};
use crate::{
    document::{self, Fault, MAX_FILE_BYTES, Node, Span, parse_data},
    model::Config,
    rules::{CoreChange, PolicyChange, Site, Subject},
    snapshot::{File, ReadError, Store},
};
use std::{path::Path, sync::Arc};

const KEYS: [&str; 4] = ["requires", "targets", "rules", "core"];

impl ConfigFile {
    /// This top configuration with those of `files` laid over it, each for its own folder.
    pub fn with_projects(
        self: &Arc<Self>,
        files: &[(Arc<str>, File)],
        store: &Store,
    ) -> Result<Arc<Self>, ReadError> {
        if files.is_empty() {
            return Ok(self.clone());
        }
        let mut outer_first: Vec<&(Arc<str>, File)> = files.iter().collect();
        outer_first.sort_by_key(|(path, _)| document::folder(path).len());
        let mut whole = Self {
            top: Some(self.clone()),
            ..Self::clone(self)
        };
        for (path, file) in outer_first {
            let mut own = match store.read(file, MAX_FILE_BYTES) {
                Err(missing @ ReadError::Missing(_)) => return Err(missing),
                bytes => Self::new(path, bytes, &Options::default()),
            };
            let folder = document::folder(path);
            if whole.config.projects.contains_key(folder) {
                let message = format!(
                    "this folder has a {} too, and only that is read",
                    CONFIG_NAMES[0]
                );
                own.faults = vec![Fault::new(
                    0..0,
                    message,
                    "move its keys there, and delete this file",
                )];
            } else {
                let stricter = own.laid_over(whole.config.at(folder));
                whole
                    .config
                    .projects
                    .insert(folder.to_owned(), Arc::new(stricter));
            }
            whole.projects.push(own);
        }
        Ok(Arc::new(whole))
    }

    /// The same with just the files on disk that hold for one project.
    pub fn down_to(self: &Arc<Self>, root: &Path, project: &str) -> Result<Arc<Self>, ReadError> {
        let mut files = Vec::new();
        for folder in document::folders_above(project).filter(|folder| !folder.is_empty()) {
            let paths = CONFIG_NAMES.map(|name| format!("{folder}{name}"));
            files.extend(
                paths
                    .iter()
                    .find_map(|path| Some((path.as_str().into(), File::in_folder(root, path)?))),
            );
        }
        self.with_projects(&files, &Store::default())
    }

    /// What holds in this file's project. Whatever would loosen `outer` is left out, and is a fault.
    fn laid_over(&mut self, outer: &Config) -> Config {
        let root = parse_data(&self.path, &self.text).unwrap_or_default();
        let span = |route: &[&str]| root.at(route).map_or(0..0, |node| node.span.clone());
        let mut loosens = |span: Span, what: String| {
            self.faults.push(Fault::new(
                span,
                format!(
                    "a project can only be stricter than the configuration above it, and {what}"
                ),
                "remove this, or make the change in the configuration above",
            ));
        };
        let own = &self.config;
        let mut config = Config {
            targets: own.targets.clone().or(outer.targets.clone()),
            projects: Default::default(),
            ..outer.clone()
        };
        config.core.tighten(&own.core);
        for (rule, level) in &own.rules {
            let difference = Difference::Severity(rule, severity(outer, rule), *level);
            if severity(outer, rule) != *level && difference.loosens() {
                let at = Some(span(&["rules", rule])).filter(|at| !at.is_empty());
                loosens(at.unwrap_or(span(&["rules"])), format!("here {difference}"));
            } else {
                config.rules.insert(rule, *level);
            }
        }
        let raised = own.core.max_capabilities.unwrap_or_default() - outer.core.ceiling();
        if !raised.is_empty() {
            loosens(
                span(&["core", "max_capabilities"]),
                format!("that does not allow {raised}"),
            );
        }
        if outer.core.locked && !own.core.locked && root.at(&["core", "locked"]).is_some() {
            loosens(span(&["core", "locked"]), "that locks the core".to_owned());
        }
        self.faults.extend(keys_of_the_top(&root));
        config
    }

    /// The configurations that apply to `path` beside the top one.
    pub fn projects_above<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Self> {
        self.projects
            .iter()
            .filter(|file| path.starts_with(document::folder(&file.path)))
    }

    fn of_project(&self, folder: &str) -> Option<&Self> {
        self.projects
            .iter()
            .find(|file| document::folder(&file.path) == folder)
    }
}

fn keys_of_the_top(root: &Node) -> Vec<Fault> {
    let mut faults = Vec::new();
    for entry in root.entries() {
        let key = entry.key.as_str();
        if Config::KEYS.contains(&key) && !KEYS.contains(&key) {
            faults.push(Fault::new(
                entry.key_span.clone(),
                format!("`{key}` has no effect in a project's configuration"),
                "move it to the configuration at the top of the repository, with paths from there",
            ));
        }
    }
    faults
}

pub fn faults(whole: &ConfigFile) -> Findings {
    let mut all = Findings::new();
    for file in &whole.projects {
        for fault in &file.faults {
            all.extend(findings(&Subject::ProjectConfig(
                Site::file(&file.path, &file.text),
                fault,
            )));
        }
    }
    all
}

/// Each way in which a project that is still there asks less of itself than it did in every parent.
/// `touched` gives an agent's file that the same change edits.
pub fn loosenings<'a>(
    child: &Assessment,
    parents: &[Arc<Assessment>],
    touched: impl Fn() -> Option<&'a str>,
) -> Vec<Gain> {
    let (whole, absent) = (child.config_file(), ConfigFile::absent(&Options::default()));
    let mut gains = Vec::new();
    for before in parents
        .iter()
        .take(1)
        .flat_map(|parent| &parent.config_file().projects)
    {
        let folder = document::folder(&before.path);
        let after = whole.of_project(folder).unwrap_or(&absent);
        let is_taken_over = |parent: &Arc<Assessment>| {
            *parent
                .config_file()
                .of_project(folder)
                .unwrap_or(&absent)
                .text
                == *after.text
        };
        if parents.iter().any(is_taken_over) || !child.snapshot().has_folder(folder) {
            continue;
        }
        let site = Site::file(&before.path, &after.text);
        let (was, is) = (parents[0].config().at(folder), child.config().at(folder));
        for rule in before.config.rules.keys() {
            let difference = Difference::Severity(rule, severity(was, rule), severity(is, rule));
            if severity(was, rule) == severity(is, rule) || !difference.loosens() {
                continue;
            }
            let own = child
                .findings()
                .iter()
                .filter(|finding| finding.path.starts_with(folder));
            let change = PolicyChange {
                site,
                span: after.text.find(rule).map_or(0..0, |at| at..at + rule.len()),
                words: format!("in {folder}, {difference}"),
                hidden: difference.hidden(own.map(|finding| &**finding)),
            };
            gains.extend(Gain::each(&Subject::PolicyChange(&change), |_| {
                Gained::Other
            }));
        }
        if before.config.core.locked {
            let change = CoreChange {
                site,
                before: &before.config.core,
                after: &after.config.core,
                touched: touched(),
            };
            gains.extend(Gain::each(&Subject::CoreChange(&change), |_| Gained::Other));
        }
    }
    gains
}
