//! What one snapshot holds, and what is wrong with it.

use super::{
    config_file::ConfigFile,
    load::Findings,
    memo::Job,
    outputs::Outputs,
    personas::Personas,
    resolve::Resolutions,
    unit::{Holder, Unit},
    view::View,
};
use crate::{
    access::Access,
    harness::{HARNESSES, Harness, Projects},
    model::{Config, Target, sha256_of_parts},
    snapshot::Snapshot,
};
use rustc_hash::FxHashMap;
use std::sync::{Arc, LazyLock, OnceLock};

pub struct Assessment {
    pub view: View,
    pub units: Vec<Unit>,
    /// Lock records whose role is gone, each under its slug.
    pub(super) orphans: Vec<(String, Arc<Job<Outputs>>)>,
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

    /// The agents that the configuration does not exclude.
    pub fn agents(&self) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(|unit| !unit.is_excluded)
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
        match taken.find_map(|holder| holder.reading.filter(|reading| reading.loaded)) {
            Some(agent) => Access {
                layers: agent.access.layers.clone(),
                ..session.access
            },
            None => session.access,
        }
    }

    /// The harnesses that have a file of their own here, or that `targets` lists.
    pub fn harnesses_in_use(&self) -> Vec<&'static dyn Harness> {
        let classes = self.view.discovery.classes(self.snapshot().files.keys());
        let is_in_use = |harness: &&dyn Harness| {
            let id = harness.id();
            let mut settings = self
                .resolutions
                .0
                .iter()
                .filter(|((its, _), _)| *its == id)
                .flat_map(|(_, it)| &it.settings);
            let projects = self.config().projects.values().map(|config| &**config);
            let mut listed = projects
                .chain([self.config()])
                .flat_map(|config| &config.targets);
            listed.any(|targets| targets.contains(&id))
                || settings.any(|settings| !settings.is_foreign)
                || classes
                    .iter()
                    .any(|class| class.agent_of().is_some_and(|its| its.id() == id))
        };
        HARNESSES.iter().copied().filter(is_in_use).collect()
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
