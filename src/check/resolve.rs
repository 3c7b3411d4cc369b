//! Resolve: a project's settings and its agents' files become access.

use super::{
    load::{Arrival, Examined, Findings, Loaded, SharedFile, findings},
    memo::{Memo, Same},
    pass::{Located, Pass},
    references::Found,
};
use crate::{
    document::{self, Span},
    harness::{
        self, Claim, Component, Definition, Kind as Loads, Project, Projects, Reading, Settings,
    },
    model::Target,
    rules::{Agent, Kind, Site, Subject},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{collections::BTreeMap, sync::Arc};

/// The file, its harness, the files that it names, and the entries in it that belong to roles.
type LoadKey = (Located, Target, Vec<(String, Found)>, Vec<Span>);

/// A file's components, and the projects of its own harness and of those that borrow it.
type AgentsKey = (Same<Loaded>, Vec<Option<Same<Resolution>>>);

#[derive(Default)]
pub struct Resolver {
    settings_files: Memo<LoadKey, Loaded>,
    agent_files: Memo<LoadKey, Loaded>,
    projects: Memo<Vec<Same<Loaded>>, Resolution>,
    agents: Memo<AgentsKey, Vec<Arc<Examined>>>,
}

/// A harness in a project that has settings for it.
pub struct Resolution {
    pub project: Arc<dyn Project>,
    pub settings: Vec<Arc<Settings>>,
    pub findings: Findings,
}

/// By harness and project.
#[derive(Clone, Default)]
pub struct Resolutions(pub BTreeMap<(Target, String), Arc<Resolution>>);

impl Resolutions {
    pub fn get(&self, harness: Target, project: &str) -> Option<&Arc<Resolution>> {
        (!self.0.is_empty()).then(|| self.0.get(&(harness, project.to_owned())))?
    }

    /// Each harness as it is started in one folder.
    pub fn in_project(&self, project: &str) -> Projects {
        let resolved = harness::HARNESSES.iter().filter_map(|harness| {
            Some((
                harness.id(),
                self.get(harness.id(), project)?.project.clone(),
            ))
        });
        resolved.collect()
    }

    /// Several harnesses read an editor's settings; one fault in the file is one finding.
    pub fn findings(&self) -> Findings {
        let mut seen = FxHashSet::default();
        let mut by_registry: Vec<_> = self.0.iter().collect();
        by_registry.sort_by_key(|((id, project), _)| {
            (
                project,
                harness::HARNESSES
                    .iter()
                    .position(|harness| harness.id() == *id),
            )
        });
        let all = by_registry
            .into_iter()
            .flat_map(|(_, resolved)| &resolved.findings);
        all.filter(|found| {
            seen.insert((
                found.rule,
                &found.path,
                found.line,
                found.column,
                &found.evidence,
            ))
        })
        .cloned()
        .collect()
    }
}

/// What roles own of the agents' files.
pub struct Owned<'a> {
    pub paths: FxHashSet<&'a str>,
    /// A shared file, with its entries that belong to roles.
    pub entries: FxHashMap<&'a str, (&'a SharedFile, Vec<Span>)>,
}

impl Resolver {
    fn load(
        memo: &Memo<LoadKey, Loaded>,
        pass: &Pass,
        is_wanted: impl Fn(&str, &Claim) -> bool,
        owned: Option<&Owned>,
    ) -> Vec<Arc<Loaded>> {
        let mut jobs = Vec::new();
        for (path, file, class) in &pass.files {
            for claim in class.claims.iter().filter(|claim| is_wanted(path, claim)) {
                let referred = pass.view.references.get(*path).cloned().unwrap_or_default();
                let (shared, generated) = owned
                    .and_then(|owned| owned.entries.get(&***path))
                    .cloned()
                    .unzip();
                let located = ((*path).clone(), (*file).clone());
                jobs.push((
                    (
                        located,
                        claim.harness.id(),
                        referred,
                        generated.unwrap_or_default(),
                    ),
                    (*claim, shared),
                ));
            }
        }
        memo.all(
            &jobs,
            |((path, file), _, referred, generated), (claim, shared)| {
                let (source, fault) = match shared {
                    Some(shared) => (shared.source.clone(), shared.fault.clone()),
                    None => pass.reader.source(path, file, claim.format.max_bytes),
                };
                let referred: Vec<_> = referred
                    .iter()
                    .map(|(path, found)| (path.clone(), found.read(&pass.reader)))
                    .collect();
                Arrival {
                    claim: *claim,
                    source,
                    fault,
                    is_link: file.is_link,
                    referred: &referred,
                    generated,
                }
                .load()
            },
        )
    }

    /// The settings files, which may define agents too, and the projects that they make.
    pub fn settings(&self, pass: &Pass) -> (Vec<Arc<Loaded>>, Resolutions) {
        let files = Self::load(
            &self.settings_files,
            pass,
            |_, claim| claim.format.kind != Loads::Agent,
            None,
        );
        let mut by_project: BTreeMap<(Target, String), Vec<Same<Loaded>>> = BTreeMap::new();
        for file in &files {
            by_project
                .entry((file.claim.harness.id(), file.project.clone()))
                .or_default()
                .push(Same(file.clone()));
        }
        let (places, jobs): (Vec<_>, Vec<_>) = by_project
            .into_iter()
            .map(|(place, files)| (place, (files, ())))
            .unzip();
        let resolved = self.projects.all(&jobs, |files, ()| resolve_project(files));
        (
            files,
            Resolutions(places.into_iter().zip(resolved).collect()),
        )
    }

    /// The agents that no role owns, from their own files and from `settings_files`.
    pub fn hand_written(
        &self,
        pass: &Pass,
        owned: &Owned,
        settings_files: Vec<Arc<Loaded>>,
        resolutions: &Resolutions,
    ) -> Vec<Arc<Examined>> {
        let is_free = |path: &str, claim: &Claim| {
            claim.format.kind == Loads::Agent && !owned.paths.contains(path)
        };
        let files = Self::load(&self.agent_files, pass, is_free, Some(owned))
            .into_iter()
            .chain(settings_files);
        let jobs = files.map(|file| {
            let facts = file.claim.harness.facts();
            let readers = std::iter::once(&facts.id).chain(facts.also_read_by);
            let projects = readers
                .map(|id| resolutions.get(id, &file.project).cloned().map(Same))
                .collect();
            ((Same(file), projects), ())
        });
        let resolved = self.agents.all(&jobs.collect::<Vec<_>>(), |(file, _), ()| {
            agents(&file.0, &resolutions.in_project(&file.0.project))
        });
        resolved
            .iter()
            .flat_map(|agents| agents.iter().cloned())
            .collect()
    }
}

/// `files` are all of one harness in one project.
fn resolve_project(files: &[Same<Loaded>]) -> Resolution {
    let harness = files[0].0.claim.harness;
    let (mut all, mut settings) = (Findings::new(), Vec::new());
    for (file, component) in files.iter().flat_map(|Same(file)| {
        file.components
            .iter()
            .map(move |component| (file, component))
    }) {
        match component {
            Component::Settings(read) => {
                all.extend(findings(&Subject::Settings(
                    Site::of(&read.source).in_harness(harness.id()),
                    read,
                )));
                settings.push(read.clone());
            }
            Component::Unreadable(Loads::Settings, source, fault) => {
                all.extend(findings(&Subject::Unreadable(Site::of(source), fault)));
                let is_itself = file.components.len() == 1;
                settings.push(Arc::new(Settings::unreadable(
                    source,
                    if is_itself { &file.name } else { &source.path },
                )));
            }
            _ => {}
        }
    }
    Resolution {
        project: harness.resolve(&settings).into(),
        settings,
        findings: all,
    }
}

/// The agents in one file, with the settings of `projects` applied.
pub fn agents(file: &Loaded, projects: &Projects) -> Vec<Arc<Examined>> {
    let read = |definitions: &[Arc<Definition>]| {
        definitions
            .iter()
            .map(|definition| projects.read(definition))
            .collect::<Vec<Reading>>()
    };
    let in_project = |mut agent: Agent| {
        agent.project = file.project.clone();
        agent
    };
    let examined = file
        .components
        .iter()
        .filter_map(|component| match component {
            Component::Agent(definition) => {
                let (own, source) = (projects.read(definition), &definition.source);
                let mut agent = Agent::new(
                    own.name.clone(),
                    source.path.clone(),
                    source.text.clone(),
                    Kind::HandWritten(own.into(), read(&file.borrowed)),
                );
                if file.claim.harness.shared_format().is_some() {
                    agent.region = definition.span.clone();
                } else if definition.amends_namesake {
                    // Its text is checked with the settings around it.
                    agent.region = 0..0;
                }
                Some(Examined::new(in_project(agent), None))
            }
            Component::Unreadable(Loads::Settings, ..) | Component::Settings(_) => None,
            Component::Unreadable(_, source, fault) => {
                let name = document::stem(&source.path).to_owned();
                let agent = Agent::new(
                    name,
                    source.path.clone(),
                    source.text.clone(),
                    Kind::Unknown(read(&file.meant)),
                );
                Some(Examined::new(in_project(agent), Some(fault.clone())))
            }
        });
    examined.collect()
}
