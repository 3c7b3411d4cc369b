//! The table of actors: a row for each, and for each group of harnesses that give it the same.

use crate::{
    check::Row,
    history::Audit,
    model::{Capabilities, Capability, Severity},
    report::permissions::table::{self, Agent, Holding},
};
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
        let in_use: FxHashSet<_> = own.map(|row| row.harness).collect();
        let mut agents = table::agents(&audit.permissions);
        for agent in &mut agents {
            agent
                .rows
                .retain(|row| !row.borrowed || row.loaded && in_use.contains(row.harness));
        }
        let problems = problems(audit);
        let mut rows: Vec<ActorRow> = agents
            .iter()
            .flat_map(|agent| of_agent(agent, &problems))
            .collect();
        rows.sort_by_key(|row| !problems.contains_key(row.path));
        Self {
            summary: table::summary(&agents),
            capabilities: Capabilities::ALL,
            rows,
        }
    }
}

fn of_agent<'a>(agent: &Agent<'a>, problems: &Problems) -> Vec<ActorRow<'a>> {
    let mut rows: Vec<ActorRow> = Vec::new();
    for row in &agent.rows {
        let new = agent_row(agent, row, problems);
        match rows
            .iter_mut()
            .find(|known| (known.holdings, &known.flags) == (new.holdings, &new.flags))
        {
            Some(known) => known.harnesses.extend(new.harnesses),
            None => rows.push(new),
        }
    }
    rows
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
