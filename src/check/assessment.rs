//! What one snapshot holds, and what is wrong with it.

use super::{
    actor::Actor,
    config_file::ConfigFile,
    load::Findings,
    memo::Job,
    outputs::Outputs,
    parts::Parts,
    personas::Personas,
    resolution::Resolutions,
    unit::{Holder, Unit},
    view::View,
};
use crate::{
    access::Access,
    harness::{self, HARNESSES, Harness, Kind, Projects},
    model::{Config, Target, sha256_of_parts},
    snapshot::Snapshot,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, LazyLock, OnceLock};

pub struct Assessment {
    pub view: View,
    pub units: Vec<Unit>,
    /// Lock records whose role is gone, each under its slug.
    pub(super) orphans: Vec<(String, Arc<Job<Outputs>>)>,
    pub(super) parts: Parts,
    pub(super) resolutions: Resolutions,
    pub personas: Personas,
    /// The findings that belong to no one agent.
    pub(super) general: Findings,
    pub(super) all_findings: OnceLock<Findings>,
}

impl Assessment {
    pub fn config(&self) -> &Config {
        self.view.config()
    }

    pub fn config_file(&self) -> &Arc<ConfigFile> {
        &self.view.config_file
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.view.snapshot
    }

    /// The agents that the configuration does not exclude, and that were asked about.
    pub fn agents(&self) -> impl Iterator<Item = &Unit> {
        let paths = &self.config().paths;
        let is_asked_about = |unit: &Unit| {
            let agent = unit.agent();
            paths.cover(&agent.path)
                || paths.reach_into(&agent.project)
                    && unit.holders().iter().any(|holder| paths.cover(holder.path))
        };
        self.units
            .iter()
            .filter(move |unit| !unit.is_excluded && is_asked_about(unit))
    }

    pub fn orphans(&self) -> impl Iterator<Item = &Outputs> {
        self.orphans.iter().map(|(_, job)| &***job)
    }

    /// At the rules' own severities, before any exception; see `Judge`.
    pub fn findings(&self) -> &Findings {
        self.all_findings.get_or_init(|| self.findings_of(|_| true))
    }

    /// The same, less those of the agents whose names are not wanted. Only namesakes can share a
    /// fingerprint, so each finding has the one that it has among all.
    pub(super) fn findings_of(&self, is_wanted: impl Fn(&str) -> bool) -> Findings {
        let units: Vec<&Unit> = self
            .units
            .iter()
            .filter(|unit| is_wanted(&unit.agent().name))
            .collect();
        let orphans = self
            .orphans
            .iter()
            .filter(|(slug, _)| is_wanted(slug))
            .map(|(_, job)| job);
        let jobs: Vec<&Arc<Job<Outputs>>> = units
            .iter()
            .filter_map(|unit| unit.outputs.as_ref())
            .chain(orphans)
            .collect();
        let is_undone = |unit: &&&Unit| {
            !unit.examined.is_done()
                || unit
                    .outputs
                    .as_deref()
                    .is_some_and(|job| LazyLock::get(job).is_none())
        };
        let undone: Vec<&&Unit> = units.iter().filter(is_undone).collect();
        crate::parallel::map(&undone, |unit| {
            (unit.examined.findings().len(), unit.outputs().is_some())
        });
        let of_outputs = jobs.iter().flat_map(|outputs| &outputs.findings);
        let own = units.iter().flat_map(|unit| unit.examined.findings());
        distinguish(
            of_outputs
                .chain(own)
                .chain(&self.general)
                .cloned()
                .collect(),
        )
    }

    /// The agents that a harness finds under `name` when it is started in `project`.
    pub fn holders_named<'a>(
        &'a self,
        harness: Target,
        project: &'a str,
        name: &'a str,
    ) -> impl Iterator<Item = Holder<'a>> {
        let units = self
            .units
            .iter()
            .filter(move |unit| unit.agent().name == name && unit.agent().project == project);
        units
            .flat_map(Unit::holders)
            .filter(move |holder| holder.harness() == Some(harness))
    }

    /// Every harness as it is started in `project`.
    pub fn projects(&self, project: &str) -> Projects {
        self.resolutions.in_project(project)
    }

    /// What a harness may do by itself when it is started in `project`.
    pub fn session(&self, harness: &dyn Harness, project: &str) -> Access {
        let session = self.resolutions.in_project(project).of(harness).session();
        let mut taken = session
            .agent
            .iter()
            .flat_map(|name| self.holders_named(harness.id(), project, name));
        let mut access = session.access;
        if let Some(agent) =
            taken.find_map(|holder| holder.reading.filter(|reading| reading.loaded))
        {
            access.layers = agent.access.layers.clone();
        }
        self.parts
            .complete(&mut access, harness, project, &self.resolutions);
        access
    }

    /// The access of a session, a skill, a command or a job; `None` if there is no such actor.
    pub fn access_of(&self, actor: &Actor) -> Option<Access> {
        let Some((kind, name)) = &actor.active else {
            return Some(self.session(harness::named(actor.harness)?, &actor.project));
        };
        let mut all = self.parts.invoked();
        let its = all.find(|it| {
            (
                it.harness().id(),
                &it.file.project,
                it.part.kind,
                &it.part.name,
            ) == (actor.harness, &actor.project, *kind, name)
        })?;
        Some(its.access(&self.resolutions))
    }

    /// The harnesses that have a file of their own here, or that `targets` lists.
    pub fn harnesses_in_use(&self) -> Vec<&'static dyn Harness> {
        let claims = self
            .view
            .references
            .claims
            .all
            .iter()
            .map(|claimed| claimed.claim);
        let with_agents = claims.filter(|claim| claim.format.kind == Kind::Agent);
        let with_others = self
            .parts
            .files
            .iter()
            .filter(|file| file.is_own())
            .map(|file| file.claim);
        let mut in_use: FxHashSet<Target> = with_agents
            .chain(with_others)
            .map(|claim| claim.harness.id())
            .collect();
        let configs = self
            .config()
            .projects
            .values()
            .map(|config| &**config)
            .chain([self.config()]);
        in_use.extend(configs.flat_map(|config| &config.targets).flatten());
        HARNESSES
            .iter()
            .copied()
            .filter(|harness| in_use.contains(harness.id()))
            .collect()
    }
}

/// Gives each repeat of an offence its own fingerprint, so that accepting one covers no other.
pub(super) fn distinguish(mut findings: Findings) -> Findings {
    let mut seen: FxHashMap<&str, usize> =
        FxHashMap::with_capacity_and_hasher(findings.len(), Default::default());
    let counted = findings.iter().map(|finding| {
        *seen
            .entry(&finding.fingerprint)
            .and_modify(|count| *count += 1)
            .or_insert(0)
    });
    let repeats: Vec<(usize, usize)> = counted
        .enumerate()
        .filter(|(_, count)| *count > 0)
        .collect();
    for (index, count) in repeats {
        let finding = Arc::make_mut(&mut findings[index]);
        finding.fingerprint =
            sha256_of_parts([finding.fingerprint.as_str(), &count.to_string()])[..12].to_owned();
    }
    findings
}
