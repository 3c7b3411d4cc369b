//! Resolve: a project's settings and its agents' files become access.

use super::{
    load::{Arrival, Examined, Loaded, SharedFile},
    membership::Claimed,
    memo::{Memo, Same},
    parts::Parts,
    pass::Pass,
    references::{self, Named},
    resolution::{Resolution, Resolutions},
};
use crate::{
    document::{self, Span},
    harness::{Claim, Component, Definition, Kind as Loads, Projects, Reading, Settings},
    model::Target,
    rules::{Agent, Kind},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{collections::BTreeMap, sync::Arc};

/// The file, the files that it names, and the entries in it that belong to roles.
type LoadKey = (Claimed, Named, Vec<Span>);

/// A file's components, and the projects of its own harness and of those that borrow it.
type AgentsKey = (Same<Loaded>, Vec<Option<Same<Resolution>>>);

#[derive(Default)]
pub struct Resolver {
    other_files: Memo<LoadKey, Loaded>,
    agent_files: Memo<LoadKey, Loaded>,
    projects: Memo<Vec<Same<Loaded>>, Resolution>,
    stated_projects: Memo<Same<Resolution>, Resolution>,
    agents: Memo<AgentsKey, Vec<Arc<Examined>>>,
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
        let jobs = pass
            .claims()
            .filter(|claimed| is_wanted(&claimed.path, &claimed.claim))
            .map(|claimed| {
                let named = pass
                    .view
                    .references
                    .named
                    .get(&(claimed.path.clone(), claimed.claim.harness.id()));
                let (shared, generated) = owned
                    .and_then(|owned| owned.entries.get(&*claimed.path))
                    .cloned()
                    .unzip();
                (
                    (
                        claimed.clone(),
                        named.cloned().unwrap_or_default(),
                        generated.unwrap_or_default(),
                    ),
                    shared,
                )
            });
        memo.all(
            &jobs.collect::<Vec<_>>(),
            |(claimed, named, generated), shared| {
                let (source, fault) = match shared {
                    Some(shared) => (shared.source.clone(), shared.fault.clone()),
                    None => pass.reader.source(
                        &claimed.path,
                        &claimed.file,
                        claimed.claim.format.max_bytes,
                    ),
                };
                let referred = &references::read(named, &pass.reader);
                Arrival {
                    claimed,
                    source,
                    fault,
                    referred,
                    generated,
                }
                .load()
            },
        )
    }

    /// Every file that is not one of agents, and the projects that the settings among them make.
    pub fn parts(&self, pass: &Pass) -> (Parts, Resolutions) {
        let files = Self::load(
            &self.other_files,
            pass,
            |_, claim| claim.format.kind != Loads::Agent,
            None,
        );
        let mut by_project: BTreeMap<(Target, String), Vec<Same<Loaded>>> = BTreeMap::new();
        for file in files.iter().filter(|file| is_settings(file)) {
            by_project
                .entry((file.claim.harness.id(), file.project.clone()))
                .or_default()
                .push(Same(file.clone()));
        }
        let (places, jobs): (Vec<_>, Vec<_>) = by_project
            .into_iter()
            .map(|(place, files)| (place, (files, ())))
            .unzip();
        let mut resolved = self.projects.all(&jobs, |files, ()| resolve_project(files));
        if pass.view.terms.is_as_stated {
            let broken = resolved
                .iter_mut()
                .zip(&jobs)
                .filter(|(it, _)| it.broken_files().next().is_some());
            for (resolution, (files, ())) in broken {
                let stated = |Same(own): &Same<Resolution>| own.as_stated(files[0].0.claim.harness);
                *resolution = self.stated_projects.one(Same(resolution.clone()), stated);
            }
        }
        (
            Parts::new(files),
            Resolutions(places.into_iter().zip(resolved).collect()),
        )
    }

    /// The agents that no role owns, from their own files and from the settings.
    pub fn hand_written(
        &self,
        pass: &Pass,
        owned: &Owned,
        parts: &Parts,
        resolutions: &Resolutions,
    ) -> Vec<Arc<Examined>> {
        let is_free = |path: &str, claim: &Claim| {
            claim.format.kind == Loads::Agent && !owned.paths.contains(path)
        };
        let files = Self::load(&self.agent_files, pass, is_free, Some(owned))
            .into_iter()
            .chain(parts.files.iter().filter(|file| is_settings(file)).cloned());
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

fn is_settings(file: &Loaded) -> bool {
    file.claim.format.kind == Loads::Settings
}

/// `files` are all of one harness in one project.
fn resolve_project(files: &[Same<Loaded>]) -> Resolution {
    let mut settings = Vec::new();
    for Same(file) in files {
        for component in &file.components {
            match component {
                Component::Settings(read) => settings.push(read.clone()),
                Component::Unreadable(Loads::Settings, source, _) => {
                    let name = if source.path == file.path {
                        &file.name
                    } else {
                        &*source.path
                    };
                    settings.push(Arc::new(Settings::unreadable(source, name)));
                }
                _ => {}
            }
        }
    }
    Resolution {
        project: files[0].0.claim.harness.resolve(&settings).into(),
        settings,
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
            Component::Unreadable(Loads::Agent, source, fault) => {
                let name = document::stem(&source.path).to_owned();
                let agent = Agent::new(
                    name,
                    source.path.clone(),
                    source.text.clone(),
                    Kind::Unknown(read(&file.meant)),
                );
                Some(Examined::new(in_project(agent), Some(fault.clone())))
            }
            _ => None,
        });
    examined.collect()
}
