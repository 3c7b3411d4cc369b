//! Holds every actor of the harnesses in use to the core's limits and approved autoruns.

use super::{
    assessment::Assessment,
    load::{Findings, findings},
    memo::Memo,
    unit::Holder,
};
use crate::{
    access::{Access, Answer, Excess, Limit, Signature},
    harness::{self, Guard, Harness, Projects},
    model::{Addition, AdditionKind, Config, Target},
    rules::{Breach, Offender, Subject},
};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// A limit, an access, and the best that its harness can do where that counts.
type Question = (Limit, Target, Signature, Option<Signature>);

#[derive(Default)]
pub struct Breaches {
    proofs: Memo<Question, Option<Excess>>,
}

/// A harness in a project, with the agents that it loads there.
struct Place<'a> {
    harness: &'static dyn Harness,
    project: &'a str,
    agents: Vec<Holder<'a>>,
}

/// One actor under one limit.
struct Case<'a> {
    limit: &'a Limit,
    offender: Offender<'a>,
    access: &'a Access,
    /// The lowest answers that the harness can be made to give it.
    best: Access,
    additions: Vec<Addition>,
}

impl Breaches {
    pub fn find(&self, assessment: &Assessment) -> Findings {
        let config = assessment.config();
        let has_limits = |config: &Config| config.core.has_limits();
        if !has_limits(config) && !config.projects.values().any(|own| has_limits(own)) {
            return Findings::new();
        }
        let mut all = Findings::new();
        let mut seen = FxHashSet::default();
        for place in places(assessment) {
            let core = &config.at(place.project).core;
            let session = assessment.session(place.harness, place.project);
            all.extend(self.of_limits(assessment, &place, &session));
            let agents = place
                .agents
                .iter()
                .filter_map(|holder| Some((Some(holder), &*holder.reading?.access)));
            for (holder, access) in std::iter::once((None, &session)).chain(agents) {
                for autorun in access
                    .autoruns
                    .iter()
                    .filter(|autorun| autorun.answer != Answer::Denied)
                {
                    let is_approved = core
                        .approved_autoruns
                        .iter()
                        .all(|list| list.covers(&autorun.target));
                    // Several harnesses may start what one line declares.
                    if !is_approved
                        && seen.insert((
                            autorun.quote.source.path.clone(),
                            autorun.quote.line(),
                            autorun.target.clone(),
                        ))
                    {
                        all.extend(findings(&Subject::Unapproved(
                            place.offender(holder),
                            autorun,
                        )));
                    }
                }
            }
        }
        all
    }

    fn of_limits(&self, assessment: &Assessment, place: &Place, session: &Access) -> Findings {
        let resolution = assessment
            .resolutions
            .get(place.harness.id(), place.project);
        let settings = resolution.map_or(&[][..], |resolution| &resolution.settings);
        let plain = Projects::default().of(place.harness).session().access;
        let mut cases = Vec::new();
        for limit in assessment.config().at(place.project).core.limits() {
            let shared = place.harness.guard(limit, settings);
            let mut in_project = shared
                .as_ref()
                .map_or(Vec::new(), |guard| guard.additions.clone());
            in_project
                .iter_mut()
                .for_each(|addition| addition.path.insert_str(0, place.project));
            cases.push(Case {
                limit,
                offender: place.offender(None),
                access: session,
                best: best(&plain, shared.as_ref()),
                additions: in_project.clone(),
            });
            for (holder, reading) in place
                .agents
                .iter()
                .filter_map(|holder| Some((holder, holder.reading?)))
            {
                let own = place.harness.agent_guard(limit, &reading.keys);
                cases.push(Case {
                    limit,
                    offender: place.offender(Some(holder)),
                    access: &reading.access,
                    best: best(&plain, own.as_ref().or(shared.as_ref())),
                    additions: own
                        .map_or_else(|| in_project.clone(), |own| in_agent(holder, own.additions)),
                });
            }
        }
        let proved = self.prove(cases.iter().map(|case| (case, Some(&case.best))));
        let mut all = Findings::new();
        let mut is_session_at_fault = false;
        for (case, excess) in cases.iter().zip(proved) {
            let is_session = case.offender.agent.is_none();
            if is_session {
                is_session_at_fault = excess.is_some();
            }
            match &*excess {
                Some(excess)
                    if !is_session
                        && is_session_at_fault
                        && is_inherited(excess, case.access, session) => {}
                Some(excess) => all.extend(findings(&Subject::Breach(&case.breach(excess)))),
                None if is_session => {
                    let beyond_harness = self.prove([(case, None)].into_iter()).swap_remove(0);
                    all.extend(beyond_harness.iter().flat_map(|excess| {
                        findings(&Subject::Inexpressible(&case.breach(excess)))
                    }));
                }
                None => {}
            }
        }
        all
    }

    fn prove<'a>(
        &self,
        cases: impl Iterator<Item = (&'a Case<'a>, Option<&'a Access>)>,
    ) -> Vec<Arc<Option<Excess>>> {
        let mut questions = IndexMap::new();
        let mut numbers = Vec::new();
        for (case, best) in cases {
            let limit = case.limit;
            let question = (
                limit.clone(),
                case.offender.harness,
                limit.signature(case.access),
                best.map(|best| limit.signature(best)),
            );
            numbers.push(questions.insert_full(question, (case.access, best)).0);
        }
        let questions: Vec<_> = questions.into_iter().collect();
        let proved = self.proofs.all(&questions, |(limit, ..), (access, best)| {
            limit.excess(access, *best)
        });
        numbers
            .into_iter()
            .map(|number| proved[number].clone())
            .collect()
    }
}

impl<'a> Place<'a> {
    fn offender(&self, holder: Option<&Holder<'a>>) -> Offender<'a> {
        Offender {
            harness: self.harness.id(),
            project: self.project,
            agent: holder.map(Holder::agent),
        }
    }
}

impl Case<'_> {
    fn breach<'a>(&'a self, excess: &'a Excess) -> Breach<'a> {
        let because = excess
            .example
            .as_ref()
            .map(|example| self.access.decide(example).because());
        Breach {
            offender: self.offender,
            limit: self.limit,
            excess,
            because: because.unwrap_or_default().first().copied(),
            additions: &self.additions,
        }
    }
}

fn best(plain: &Access, guard: Option<&Guard>) -> Access {
    let own = guard
        .map(|guard| guard.achieves.clone())
        .into_iter()
        .collect();
    Access::new(std::iter::once(own).chain(plain.layers.clone()))
}

/// Whether the lines that are at fault for an agent are those that the session's finding is about.
fn is_inherited(excess: &Excess, agent: &Access, session: &Access) -> bool {
    excess
        .example
        .iter()
        .all(|example| agent.decide(example).because() == session.decide(example).because())
}

/// Additions to an agent's keys, in the file where those are written.
fn in_agent(holder: &Holder, mut additions: Vec<Addition>) -> Vec<Addition> {
    let (Some(reading), path) = (holder.reading, &*holder.agent().path) else {
        return Vec::new();
    };
    // Its keys stand somewhere inside the settings.
    if reading.amends_namesake {
        return Vec::new();
    }
    additions
        .iter_mut()
        .for_each(|addition| addition.path = path.to_owned());
    if holder.is_definition() {
        return additions;
    }
    // A role's own key takes the place of the generated one, so it starts as a copy of that.
    let mut copies: Vec<Addition> = Vec::new();
    for addition in &mut additions {
        let place = ["harness", reading.harness, &addition.place[0]];
        let generated = reading.keys.get(place[2]).filter(|keys| keys.is_map());
        let copy =
            generated.map(|keys| Addition::new(AdditionKind::Map, path, &place, keys.to_json()));
        copies.extend(copy.filter(|copy| !copies.contains(copy)));
        addition
            .place
            .splice(0..0, ["harness", reading.harness].map(str::to_owned));
    }
    [copies, additions].concat()
}

/// Where each harness in use has files of its own; for one that has none, the top.
fn places(assessment: &Assessment) -> Vec<Place<'_>> {
    let mut found: IndexMap<(Target, &str), Vec<Holder>> = IndexMap::new();
    for ((id, project), resolution) in &assessment.resolutions.0 {
        if resolution
            .settings
            .iter()
            .any(|settings| !settings.is_foreign)
        {
            found.entry((id, project)).or_default();
        }
    }
    for holder in assessment.units.iter().flat_map(|unit| unit.holders()) {
        if let Some(reading) = holder.reading {
            let agents = found
                .entry((reading.harness, &holder.agent().project))
                .or_default();
            agents.extend(
                (reading.loaded && holder.is_readable() && !holder.unit.is_stopped)
                    .then_some(holder),
            );
        }
    }
    let in_use: Vec<Target> = assessment
        .harnesses_in_use()
        .iter()
        .map(|harness| harness.id())
        .collect();
    for id in &in_use {
        if found.keys().all(|(its, _)| its != id) {
            found.entry((id, "")).or_default();
        }
    }
    let place = |((id, project), agents)| {
        Some(Place {
            harness: harness::named(id)?,
            project,
            agents,
        })
    };
    found
        .into_iter()
        .filter(|((id, _), _)| in_use.contains(id))
        .filter_map(place)
        .collect()
}
