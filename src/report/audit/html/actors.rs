//! The table of actors: a row for each, and for each group of harnesses that give it the same.

use crate::{
    check::{self, Row},
    harness,
    history::Audit,
    model::{Capabilities, Capability, Severity},
    report::permissions::table::{self, Agent, Holding},
};
use indexmap::{IndexMap, map::Entry};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

#[derive(Serialize)]
pub struct Actors<'a> {
    summary: String,
    capabilities: Capabilities,
    /// Those with an open problem first.
    rows: Vec<ActorRow<'a>>,
}

#[derive(Serialize)]
struct ActorRow<'a> {
    name: String,
    path: &'a str,
    harnesses: Vec<String>,
    has: Capabilities,
    holdings: [Holding; 6],
    flags: Vec<&'static str>,
    why: String,
    is_alarming: bool,
}

/// By the file at fault: whether it has an open error, and whether a standing gain.
type Problems<'a> = FxHashMap<&'a str, [bool; 2]>;

fn problems(audit: &Audit) -> Problems<'_> {
    let mut problems = Problems::default();
    for it in &audit.findings {
        if it.fixed.is_none() && it.accepted.is_none() && it.finding.severity == Severity::Error {
            problems.entry(&it.finding.owner).or_default()[usize::from(it.gain)] = true;
        }
    }
    problems
}

fn problem_flags(problems: &Problems, path: &str) -> Vec<&'static str> {
    let found = problems.get(path).copied().unwrap_or_default();
    let flags = ["open error", "standing gain"].into_iter().zip(found);
    flags
        .filter_map(|(flag, is_so)| is_so.then_some(flag))
        .collect()
}

impl<'a> Actors<'a> {
    pub fn new(audit: &'a Audit) -> Self {
        let own = audit.permissions.iter().filter(|row| !row.borrowed);
        let in_use: FxHashSet<_> = own
            .map(|row| row.harness)
            .chain(audit.other_actors.iter().map(|row| row.harness))
            .collect();
        let mut agents = table::agents(&audit.permissions);
        for agent in &mut agents {
            agent
                .rows
                .retain(|row| !row.borrowed || row.loaded && in_use.contains(row.harness));
        }
        let problems = problems(audit);
        let mut rows: Vec<ActorRow> = audit
            .other_actors
            .iter()
            .map(|row| other_row(row, &problems))
            .collect();
        for agent in &agents {
            rows.extend(
                agent
                    .rows
                    .iter()
                    .map(|row| agent_row(agent, row, &problems)),
            );
        }
        let mut rows = alike_together(rows);
        rows.sort_by_key(|row| !problems.contains_key(row.path));
        Self {
            summary: table::summary(&agents),
            capabilities: Capabilities::ALL,
            rows,
        }
    }
}

fn alike_together(rows: Vec<ActorRow>) -> Vec<ActorRow> {
    let mut groups: IndexMap<_, ActorRow> = IndexMap::new();
    for row in rows {
        match groups.entry((row.name.clone(), row.path, row.holdings, row.flags.clone())) {
            Entry::Occupied(known) => known.into_mut().harnesses.extend(row.harnesses),
            Entry::Vacant(place) => {
                place.insert(row);
            }
        }
    }
    groups.into_values().collect()
}

fn other_row<'a>(row: &'a check::ActorRow, problems: &Problems) -> ActorRow<'a> {
    let path = row.path.as_deref().unwrap_or_default();
    let flags = problem_flags(problems, path);
    let holding = |capability| {
        if row.capabilities.has(capability) {
            Holding::Granted
        } else {
            Holding::Withheld
        }
    };
    ActorRow {
        name: match &*row.project {
            "" => row.actor.clone(),
            project => format!("{} in {project}", row.actor),
        },
        path,
        harnesses: vec![harness::title(row.harness).to_owned()],
        has: row.capabilities,
        holdings: Capability::ALL.map(holding),
        is_alarming: !flags.is_empty(),
        flags,
        why: String::new(),
    }
}

fn agent_row<'a>(agent: &Agent<'a>, row: &Row, problems: &Problems) -> ActorRow<'a> {
    let mut flags = problem_flags(problems, agent.path);
    let is_alarming = !flags.is_empty() || row.bypasses_approval;
    flags.extend(table::flag(row));
    ActorRow {
        name: agent.name.to_owned(),
        path: agent.path,
        harnesses: vec![table::harness_label(row)],
        has: row.capabilities,
        holdings: Capability::ALL.map(|capability| Holding::of(row, capability)),
        flags,
        why: table::why(row, true),
        is_alarming,
    }
}
