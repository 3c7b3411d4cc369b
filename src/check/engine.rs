//! Takes a view through the steps, and puts their results together.

use super::{
    assessment::Assessment,
    breaches::Breaches,
    load::{Examined, Findings, findings, unreadable},
    ownership::Ownership,
    pass::Pass,
    personas::PersonaChecks,
    project_config,
    reader::Missing,
    resolution::Resolutions,
    resolve::Resolver,
    unit::Unit,
    view::View,
};
use crate::{
    model::Target,
    rules::{Agent, Site, Subject, Team},
    snapshot::{Content, ReadError},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, OnceLock};

/// Remembers each step's results by their inputs. Files on disk are taken not to change while it lives.
#[derive(Default)]
pub struct Engine {
    resolver: Resolver,
    ownership: Ownership,
    personas: PersonaChecks,
    breaches: Breaches,
    missing: Missing,
}

impl Engine {
    /// Fails if git lacked an object since the last call, which leaves results incomplete.
    pub fn check_complete(&self) -> Result<(), ReadError> {
        self.missing.check()
    }

    pub fn assess(&self, view: View) -> Assessment {
        let pass = Pass::new(&view, &self.missing);
        let (parts, resolutions) = self.resolver.parts(&pass);
        let roles = self.ownership.roles(&pass);
        let holdings = self.ownership.holdings(&pass, &roles);
        let hand_written =
            self.resolver
                .hand_written(&pass, &holdings.owned(), &parts, &resolutions);

        let (mut outputs, mut orphans) = (FxHashMap::default(), Vec::new());
        for (holding, job) in
            holdings
                .all
                .iter()
                .zip(self.ownership.outputs(&pass, &holdings, &resolutions))
        {
            match &holding.role {
                Some(role) => drop(outputs.insert(Arc::as_ptr(role), job)),
                None => orphans.push((holding.slug.clone(), job)),
            }
        }
        let roles = roles.into_iter().map(|role| Unit {
            outputs: outputs.remove(&Arc::as_ptr(&role)),
            ..Unit::new(role)
        });
        let mut units: Vec<Unit> = roles.collect();
        units.extend(settle(hand_written, &units, &resolutions));
        units.extend(self.personas.read_aiox(&pass));
        units
            .iter_mut()
            .for_each(|unit| unit.is_excluded = view.terms.excludes(&unit.agent().path));

        let (personas, of_personas) = self.personas.check(&pass, &units);
        let general = [
            unreachable(&pass),
            parts.findings(),
            parts.exposures(&resolutions),
            project_config::faults(&view.config_file),
            holdings.clashes,
            of_team(&units, &view),
            of_personas,
        ]
        .concat();
        let mut assessment = Assessment {
            view,
            units,
            orphans,
            parts,
            resolutions,
            personas,
            general,
            all_findings: OnceLock::new(),
        };
        let breaches = self.breaches.find(&assessment);
        assessment.general.extend(breaches);
        assessment
    }
}

/// Links and submodules that stand for a whole folder; a single file reports its own trouble.
fn unreachable(pass: &Pass) -> Findings {
    let mut all = Findings::new();
    for (path, file, class) in &pass.files {
        let is_folder = matches!(file.content, Content::Unreachable(_))
            && class.role.is_none()
            && pass.view.references.claims.on(path).is_empty();
        if let Some(kind) = is_folder
            .then(|| pass.view.unreachable_kind(path))
            .flatten()
            && let (text, Some(fault)) = pass.reader.text(file)
        {
            all.extend(unreadable(kind, Site::file(path, &text), &fault));
        }
    }
    all
}

fn of_team(units: &[Unit], view: &View) -> Findings {
    let agents = |is_excluded: bool| {
        units
            .iter()
            .filter(|unit| unit.is_excluded == is_excluded && !unit.is_stopped)
            .map(Unit::agent)
            .collect()
    };
    findings(&Subject::Team(&Team {
        members: agents(false),
        excluded: agents(true),
        config: view.config(),
        ceiling: view.terms.ceiling,
    }))
}

/// Applies what the files of one project do to each other's agents.
fn settle(agents: Vec<Arc<Examined>>, roles: &[Unit], resolutions: &Resolutions) -> Vec<Unit> {
    fn place(agent: &Agent) -> (Option<Target>, String) {
        (agent.site().harness, agent.project.clone())
    }
    let amends = |agent: &Agent| agent.reading().is_some_and(|own| own.amends_namesake);
    let all = || agents.iter().map(|examined| &examined.agent);
    let by_settings = resolutions
        .0
        .iter()
        .filter(|(_, it)| it.project.is_stopped())
        .map(|((id, project), _)| (Some(*id), project.clone()));
    let by_agents = all()
        .filter(|agent| agent.reading().is_some_and(|own| own.stops_project))
        .map(place);
    let stopped: FxHashSet<_> = by_agents.chain(by_settings).collect();
    let has_amendments = all().any(amends);
    let in_files: FxHashSet<_> = all()
        .filter(|agent| has_amendments && !amends(agent))
        .map(|agent| (place(agent), &agent.name))
        .collect();
    let is_output = |agent: &Agent| {
        let namesakes = roles.iter().filter(|role| {
            role.agent().name == agent.name && role.agent().project == agent.project
        });
        namesakes
            .flat_map(Unit::holders)
            .any(|output| output.harness() == agent.site().harness)
    };
    let is_merged = |agent: &Agent| {
        amends(agent) && (in_files.contains(&(place(agent), &agent.name)) || is_output(agent))
    };
    let kept = agents.iter().filter(|examined| !is_merged(&examined.agent));
    kept.map(|examined| Unit {
        is_stopped: !stopped.is_empty() && stopped.contains(&place(&examined.agent)),
        ..Unit::new(examined.clone())
    })
    .collect()
}
