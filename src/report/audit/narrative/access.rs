//! The ledger's lines for changes of access, which every kind of actor can have.

use super::{
    folding::{Room, grouped, listed},
    line::{LedgerEntry, LedgerLine, Weight},
};
use crate::{
    access::{Action, Answer, Direction},
    check::ChangeRow,
    harness,
    report::count,
};

/// One commit's rows, with a line for those of one harness that move one action the same way.
pub fn lines(rows: Vec<&ChangeRow>, room: Room) -> Vec<LedgerLine> {
    let alike = grouped(rows, |row| {
        (weight(row), row.direction, row.action, source(row))
    });
    let line = |group: &Vec<&ChangeRow>| LedgerLine {
        weight: weight(group[0]),
        action: action(group[0]),
        harness: source(group[0]),
        agents: listed(group.iter().map(|row| actor(row)), room.names),
        examples: examples(group, room),
        entries: group.iter().map(|row| entry(row)).collect(),
    };
    alike.iter().map(line).collect()
}

/// As in "run git push origin main (asked -> allowed)".
pub fn examples(rows: &[&ChangeRow], room: Room) -> String {
    listed(rows.iter().filter_map(|row| example(row)), room.names)
}

fn example(row: &ChangeRow) -> Option<String> {
    let Some(request) = &row.example else {
        return row.confinement.clone();
    };
    let (action, before, after) = (request.action.name(), row.before?.name(), row.after?.name());
    Some(format!("{action} {} ({before} -> {after})", request.target))
}

fn weight(row: &ChangeRow) -> Weight {
    let was_held = match row.action {
        Some(Action::Run | Action::Write) => row.before == Some(Answer::Denied),
        Some(_) => false,
        None => true,
    };
    match row.direction {
        Direction::Narrower => Weight::Loss,
        Direction::Wider if was_held => Weight::Grave,
        _ => Weight::Gain,
    }
}

fn action(row: &ChangeRow) -> String {
    match (row.action.map(Action::name), row.direction) {
        (Some(action), Direction::Wider) => format!("may {action} more"),
        (Some(action), Direction::Unknown) => format!("may perhaps {action} more"),
        (Some(action), Direction::Narrower) => format!("may {action} less"),
        (None, Direction::Narrower) => "is confined more".to_owned(),
        (None, _) => "is confined less".to_owned(),
    }
}

/// A role stands for its outputs.
fn source(row: &ChangeRow) -> &'static str {
    if row.role.is_some() {
        "role"
    } else {
        harness::title(row.harness)
    }
}

/// The name of the agent whose row it is.
pub fn agent(row: &ChangeRow) -> Option<&str> {
    row.actor.strip_prefix("agent:")
}

fn actor(row: &ChangeRow) -> String {
    let mut actor = agent(row).unwrap_or(&row.actor).to_owned();
    if !row.project.is_empty() {
        actor += &format!(" in {}", row.project);
    }
    if row.inherited_by > 0 {
        actor += &format!(" (and {})", count(row.inherited_by, "other actor"));
    }
    actor
}

fn entry(row: &ChangeRow) -> LedgerEntry {
    let cause = Some(row.cause.clone()).filter(|cause| !cause.is_empty());
    let parts: Vec<String> = example(row).into_iter().chain(cause).collect();
    LedgerEntry {
        agent: actor(row),
        path: format!("{}:{}", row.path, row.line),
        holds: parts.join(": "),
        is_gone: row.direction == Direction::Narrower,
    }
}
