//! How much of one commit has nothing wrong with it.

use super::{
    audit::{Share, percent},
    lifetimes::State,
};
use crate::{
    check::{Assessment, Gained, Judge, Unit},
    harness::Kind,
    model::{Finding, Severity},
};
use jiff::Timestamp;
use rustc_hash::FxHashSet;

#[derive(Clone, Default)]
pub struct Compliance {
    pub moment: Timestamp,
    pub share: Share,
    /// The lives that count against it.
    pub faults: Vec<usize>,
    /// Those that would, but for an exception.
    pub excused: Vec<usize>,
}

/// The commit's own errors count, and a confinement that was weakened and still is. No other gain
/// does: a sandbox that is off is unsafe as it stands, but a shell may be what an agent needs.
pub fn measure(state: &State, judge: Judge, moment: Timestamp) -> Compliance {
    let State { assessment, alive } = state;
    let own = assessment
        .findings()
        .iter()
        .zip(alive.findings.iter().copied());
    let unconfined = alive
        .gains
        .iter()
        .filter(|it| matches!(it.gain.what, Gained::Confinement(..)));
    let mut compliance = Compliance {
        moment,
        ..Compliance::default()
    };
    let mut errors: Vec<&Finding> = Vec::new();
    for (finding, life) in own.chain(unconfined.map(|it| (&it.gain.finding, it.life))) {
        if judge.severity(finding) != Some(Severity::Error) {
            continue;
        } else if judge.exception(finding).is_some() {
            compliance.excused.push(life);
        } else {
            compliance.faults.push(life);
            errors.push(finding);
        }
    }
    compliance.share = share(assessment, judge, &errors);
    compliance
}

/// A file, and the agent in it if the component is one.
type Place<'a> = (&'a str, Option<&'a str>);

fn share(assessment: &Assessment, judge: Judge, errors: &[&Finding]) -> Share {
    let is_counted =
        |path: &str| !judge.current.exclude.matches(path) && !judge.config.exclude.matches(path);
    let at_fault: FxHashSet<Place> = errors
        .iter()
        .map(|error| (&*error.owner, error.agent.as_deref()))
        .collect();
    let faulty_files: FxHashSet<&str> = at_fault.iter().map(|(path, _)| *path).collect();

    let mut agents: Vec<Place> = Vec::new();
    for agent in assessment.agents().map(Unit::agent) {
        agents.extend(is_counted(&agent.path).then_some((&*agent.path, Some(&*agent.name))));
    }
    let compliant = agents.iter().filter(|it| !at_fault.contains(*it)).count();

    let mut others = assessment.components();
    others.retain(|row| row.kind != Kind::Agent && is_counted(&row.path));
    let places = agents
        .iter()
        .copied()
        .chain(others.iter().map(|row| (&*row.path, None)));
    let is_compliant = |place: &Place| match *place {
        (path, None) => !faulty_files.contains(path),
        (path, Some(_)) => !at_fault.contains(place) && !at_fault.contains(&(path, None)),
    };
    let (sound, faulty): (Vec<Place>, Vec<Place>) = places.partition(is_compliant);
    // A file with an error is a component at fault, even where none could be read from it.
    let blamed: FxHashSet<&str> = faulty.iter().map(|(path, _)| *path).collect();
    let components = sound.len() + faulty.len() + faulty_files.difference(&blamed).count();
    Share {
        agents: agents.len(),
        compliant,
        compliant_percent: percent(compliant, agents.len()),
        components,
        compliant_components: sound.len(),
        compliant_components_percent: percent(sound.len(), components),
    }
}
