//! The permission table with a row for each agent and a column for each harness in use.

use crate::{
    check::Row,
    harness,
    model::Capability,
    report::permissions::table::{self, Holding},
};
use serde::Serialize;

#[derive(Serialize)]
pub struct Matrix<'a> {
    summary: String,
    harnesses: Vec<&'static str>,
    agents: Vec<AgentRow<'a>>,
}

#[derive(Serialize)]
struct AgentRow<'a> {
    name: &'a str,
    path: &'a str,
    /// One for each harness; empty if it does not read the agent.
    cells: Vec<Vec<Reading>>,
    /// The words that the filter should find it by, which leave out what is withheld.
    keywords: String,
    is_alarming: bool,
}

#[derive(Serialize)]
struct Reading {
    grants: Vec<(Capability, Holding)>,
    flag: Option<&'static str>,
    is_borrowed: bool,
    why: String,
}

impl<'a> Matrix<'a> {
    pub fn new(rows: &'a [Row]) -> Self {
        let agents = table::agents(rows);
        let mut targets = harness::targets();
        targets.retain(|target| {
            rows.iter()
                .any(|row| row.harness == *target && !row.shadowed)
        });
        let lines = agents.iter().map(|agent| {
            let cell = |target| {
                agent
                    .rows
                    .iter()
                    .filter(|row| row.harness == target)
                    .map(|row| reading(row))
                    .collect()
            };
            let words: indexmap::IndexSet<&str> =
                agent.rows.iter().flat_map(|row| keywords(row)).collect();
            AgentRow {
                name: agent.name,
                path: agent.path,
                cells: targets.iter().copied().map(cell).collect(),
                is_alarming: agent
                    .rows
                    .iter()
                    .any(|row| row.bypasses_approval || !row.unenforced.is_empty()),
                keywords: Vec::from_iter(words).join(" "),
            }
        });
        Self {
            summary: table::summary(&agents),
            agents: lines.collect(),
            harnesses: targets.into_iter().map(harness::title).collect(),
        }
    }
}

fn reading(row: &Row) -> Reading {
    let shown = Capability::ALL.into_iter().filter(|_| row.loaded);
    Reading {
        grants: shown
            .map(|capability| (capability, Holding::of(row, capability)))
            .collect(),
        flag: table::flag(row),
        is_borrowed: row.borrowed,
        why: table::why(row, true),
    }
}

fn keywords(row: &Row) -> impl Iterator<Item = &str> {
    let marks = table::flag(row)
        .into_iter()
        .chain((!row.unenforced.is_empty()).then_some("unenforced"));
    [&row.name, harness::title(row.harness)]
        .into_iter()
        .chain(row.capabilities.names())
        .chain(marks)
}
