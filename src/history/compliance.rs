//! How much of one commit has nothing wrong with it.

use super::{
    audit::{Share, percent},
    lifetimes::State,
};
use crate::{
    check::{Assessment, Gained, Judge},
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

/// A file, and the agent in it if the component is one.
type Place<'a> = (&'a str, Option<&'a str>);

fn components(assessment: &Assessment) -> Vec<Place<'_>> {
    let agents = assessment.agents().map(|unit| unit.agent());
    let mut places: Vec<Place> = agents
        .map(|agent| (&*agent.path, Some(&*agent.name)))
        .collect();
    let paths = || assessment.snapshot().files.keys();
    for (path, class) in paths().zip(assessment.view.discovery.classes(paths())) {
        if !class.claims.is_empty() && class.agent_of().is_none() {
            places.push((path, None));
        }
    }
    places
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

    let is_counted =
        |path: &str| !judge.current.exclude.matches(path) && !judge.config.exclude.matches(path);
    let at_fault: FxHashSet<Place> = errors
        .iter()
        .map(|error| (&*error.owner, error.agent.as_deref()))
        .collect();
    let (mut agents, mut compliant) = (0, 0);
    for agent in assessment
        .agents()
        .map(|unit| unit.agent())
        .filter(|agent| is_counted(&agent.path))
    {
        agents += 1;
        compliant += usize::from(!at_fault.contains(&(&*agent.path, Some(&*agent.name))));
    }

    let mut places = components(assessment);
    places.retain(|(path, _)| is_counted(path));
    let faulty_files: FxHashSet<&str> = at_fault.iter().map(|(path, _)| *path).collect();
    let is_compliant = |place: &&Place| match place {
        (path, None) => !faulty_files.contains(path),
        (path, Some(_)) => !at_fault.contains(*place) && !at_fault.contains(&(*path, None)),
    };
    let compliant_components = places.iter().filter(is_compliant).count();
    // A file with an error is a component at fault, even where none could be read from it.
    let blamed: FxHashSet<&str> = places
        .iter()
        .filter(|place| !is_compliant(place))
        .map(|(path, _)| *path)
        .collect();
    let components = places.len() + faulty_files.difference(&blamed).count();
    compliance.share = Share {
        agents,
        compliant,
        compliant_percent: percent(compliant, agents),
        components,
        compliant_components,
        compliant_components_percent: percent(compliant_components, components),
    };
    compliance
}
