//! Holds every actor of the harnesses in use to the core's limits and approved autoruns.

use super::{
    assessment::Assessment,
    governed::{Place, places},
    load::{Findings, findings},
    memo::Memo,
    unit::Holder,
};
use crate::{
    access::{Access, Answer, Excess, Limit, Signature},
    harness::{Guard, Projects},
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
                .filter_map(|holder| Some((place.of_agent(holder), &*holder.reading?.access)));
            let parts = place
                .parts
                .iter()
                .map(|(part, access)| (place.of_part(part), access));
            for (offender, access) in std::iter::once((place.session(), &session))
                .chain(agents)
                .chain(parts)
            {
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
                        all.extend(findings(&Subject::Unapproved(offender, autorun)));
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
                offender: place.session(),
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
                    offender: place.of_agent(holder),
                    access: &reading.access,
                    best: best(&plain, own.as_ref().or(shared.as_ref())),
                    additions: own
                        .map_or_else(|| in_project.clone(), |own| in_agent(holder, own.additions)),
                });
            }
            cases.extend(place.parts.iter().map(|(part, access)| Case {
                limit,
                offender: place.of_part(part),
                access,
                best: best(&plain, shared.as_ref()),
                additions: in_project.clone(),
            }));
        }
        let proved = self.prove(cases.iter().map(|case| (case, Some(&case.best))));
        let mut all = Findings::new();
        let mut is_session_at_fault = false;
        for (case, excess) in cases.iter().zip(proved) {
            let is_session = case.offender.agent.is_none() && case.offender.part.is_none();
            if is_session {
                is_session_at_fault = excess.is_some();
            }
            match &*excess {
                _ if is_session && !place.is_started => {}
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
