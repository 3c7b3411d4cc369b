//! The permission ledger by commit, with like entries on one line, and the changes of policy.

use super::{
    access,
    folding::{Folded, Room, grouped, listed},
    line::{LedgerEntry, LedgerLine, Weight},
    stamp::{Stamp, day},
};
use crate::{
    check::ChangeRow,
    harness,
    history::{Audit, Change, Event, PermissionChange, PolicyChange},
    model::{Capabilities, Capability},
    report::{clipped, count},
};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::cmp::Reverse;

#[derive(Serialize)]
pub struct LedgerCommit {
    pub stamp: Stamp,
    /// The weightiest first.
    pub lines: Vec<LedgerLine>,
}

#[derive(Serialize)]
pub struct PolicyEntry {
    pub day: String,
    /// `None` for the expiry of an exception whose commit is not known.
    pub stamp: Option<Stamp>,
    pub kind: String,
    pub description: String,
    pub is_loosening: bool,
}

/// All that one commit changed.
struct Changes<'a> {
    event: &'a Event,
    entries: Vec<&'a PermissionChange>,
    rows: Vec<&'a ChangeRow>,
}

impl<'a> Changes<'a> {
    fn of(event: &'a Event) -> Self {
        Self {
            event,
            entries: Vec::new(),
            rows: Vec::new(),
        }
    }
}

/// The commits that are folded away hold only losses and routine, unless `room.gains` ran out.
pub fn commits(audit: &Audit, room: Room) -> Folded<LedgerCommit> {
    let mut by_commit: IndexMap<&str, Changes> = IndexMap::new();
    for entry in audit
        .permission_changes
        .iter()
        .filter(|entry| !entry.generated)
    {
        let changes = by_commit
            .entry(&entry.event.commit)
            .or_insert_with(|| Changes::of(&entry.event));
        changes.entries.push(entry);
    }
    for row in &audit.access_changes {
        let changes = by_commit
            .entry(&row.event.commit)
            .or_insert_with(|| Changes::of(&row.event));
        changes.rows.push(&row.change);
    }
    let mut groups: Vec<Changes> = by_commit.into_values().rev().collect();
    groups.sort_by_key(|changes| Reverse(changes.event.date));
    let commits: Vec<LedgerCommit> = groups
        .into_iter()
        .map(|changes| commit(changes, room))
        .collect();

    let mut by_weight: Vec<usize> = (0..commits.len()).collect();
    by_weight.sort_by_key(|index| commits[*index].lines[0].weight);
    let (loud, quiet): (Vec<_>, Vec<_>) = by_weight
        .into_iter()
        .partition(|index| commits[*index].lines[0].weight.stands_out());
    let mut is_shown = vec![false; commits.len()];
    loud.into_iter()
        .take(room.gains)
        .chain(quiet.into_iter().take(room.rows))
        .for_each(|index| is_shown[index] = true);
    let shown: Vec<_> = commits
        .into_iter()
        .zip(&is_shown)
        .filter_map(|(commit, is_shown)| is_shown.then_some(commit))
        .collect();
    Folded {
        hidden: is_shown.len() - shown.len(),
        shown,
    }
}

fn commit(
    Changes {
        event,
        entries,
        rows,
    }: Changes,
    room: Room,
) -> LedgerCommit {
    // The rows of a capability that came or went are that line's examples, and no lines of their own.
    let mut moved: FxHashMap<&str, Capabilities> = FxHashMap::default();
    for entry in entries.iter().filter(|entry| is_to_existing_agent(entry)) {
        let so_far = moved.entry(&entry.agent).or_default();
        *so_far = *so_far | entry.gained | entry.lost;
    }
    let mut explained: FxHashMap<&str, Vec<&ChangeRow>> = FxHashMap::default();
    let mut others = Vec::new();
    for row in rows {
        let capability = row.action.and_then(Capability::of);
        let has_moved = |name: &&str| {
            moved
                .get(name)
                .zip(capability)
                .is_some_and(|(moved, it)| moved.has(it))
        };
        match access::agent(row).filter(has_moved) {
            Some(name) => explained.entry(name).or_default().push(row),
            None => others.push(row),
        }
    }

    let alike = grouped(entries, |entry| {
        let difference = is_to_existing_agent(entry).then_some((entry.gained, entry.lost));
        (
            entry.change as u8,
            entry.harness,
            entry.bypasses_approval,
            difference,
        )
    });
    let mut lines = Vec::new();
    for group in &alike {
        let own = explained
            .get(&*group[0].agent)
            .into_iter()
            .flatten()
            .copied();
        let is_same_harness = |row: &&ChangeRow| {
            group[0]
                .harness
                .is_none_or(|harness| harness == row.harness)
        };
        let by_action = grouped(own.filter(is_same_harness), |row| row.action);
        let one_of_each: Vec<&ChangeRow> = by_action.iter().map(|rows| rows[0]).collect();
        lines.push(line(group, access::examples(&one_of_each, room), room));
    }
    lines.extend(access::lines(others, room));
    lines.sort_by_key(|line| line.weight);
    LedgerCommit {
        stamp: Stamp::from(event),
        lines,
    }
}

fn is_to_existing_agent(entry: &PermissionChange) -> bool {
    matches!(entry.change, Change::Changed | Change::Renamed)
}

fn line(group: &[&PermissionChange], examples: String, room: Room) -> LedgerLine {
    let weight = Weight::of(group[0]);
    let names = if weight == Weight::Grave && is_to_existing_agent(group[0]) {
        room.gains
    } else {
        room.names
    };
    let entries = group.iter().map(|entry| LedgerEntry {
        agent: name(entry),
        path: entry.path.clone(),
        is_gone: entry.change == Change::Removed,
        holds: match entry.change {
            Change::Removed => format!("had {}", entry.lost),
            _ => format!("has {}", entry.capabilities),
        },
    });
    LedgerLine {
        weight,
        action: action(group),
        harness: group[0].harness.map_or("role", harness::title),
        agents: listed(group.iter().map(|entry| name(entry)), names),
        examples,
        entries: entries.collect(),
    }
}

fn name(entry: &PermissionChange) -> String {
    match entry
        .previous_agent
        .as_ref()
        .filter(|previous| **previous != entry.agent)
    {
        Some(previous) => format!("{} (was {previous})", entry.agent),
        None => entry.agent.clone(),
    }
}

fn action(group: &[&PermissionChange]) -> String {
    let first = group[0];
    let how_many = if group.len() > 1 {
        format!(" {}", count(group.len(), "agent"))
    } else {
        String::new()
    };
    let mut parts = Vec::new();
    if is_to_existing_agent(first) {
        let differences = [("gained", first.gained), ("lost", first.lost)]
            .into_iter()
            .filter(|(_, set)| !set.is_empty());
        parts.extend(differences.map(|(verb, set)| format!("{verb} {set}")));
    }
    let keeps_name =
        |entry: &&PermissionChange| entry.previous_agent.as_ref() == Some(&entry.agent);
    parts.extend(match first.change {
        Change::Added => Some(format!("added{how_many} with {}", holdings(group))),
        Change::Removed => Some(format!("removed{how_many}")),
        Change::Renamed if group.iter().all(keeps_name) => Some(format!("moved{how_many}")),
        Change::Renamed => Some(format!("renamed{how_many}")),
        Change::Changed => None,
    });
    parts.extend(
        first
            .bypasses_approval
            .then(|| "approval bypassed".to_owned()),
    );
    parts.join("; ")
}

/// "read, shell (3)" when all can read and three have a shell.
fn holdings(group: &[&PermissionChange]) -> String {
    let any: Capabilities = group.iter().map(|entry| entry.capabilities).collect();
    let words = any.iter().map(|capability| {
        match group
            .iter()
            .filter(|entry| entry.capabilities.has(capability))
            .count()
        {
            all if all == group.len() => capability.to_string(),
            some => format!("{capability} ({some})"),
        }
    });
    if any.is_empty() {
        any.to_string()
    } else {
        words.collect::<Vec<_>>().join(", ")
    }
}

/// Exceptions have a room of their own, so that they crowd nothing else out.
pub fn policy(audit: &Audit, room: Room) -> Folded<PolicyEntry> {
    let mut exceptions = 0;
    let has_room = |change: &&PolicyChange| {
        let is_exception = change.kind.starts_with("exception-");
        exceptions += usize::from(is_exception);
        !is_exception || exceptions <= room.exceptions()
    };
    let newest_first = audit.policy_changes.iter().rev().filter(has_room);
    let entries = newest_first.take(room.records).map(|change| PolicyEntry {
        day: day(change.effective),
        stamp: change.event.as_ref().map(Stamp::from),
        kind: change.kind.replace('-', " "),
        description: clipped(&change.description, 400),
        is_loosening: ![
            "rule-raised",
            "exception-removed",
            "exception-expired",
            "core-strengthened",
        ]
        .contains(&change.kind),
    });
    let shown: Vec<PolicyEntry> = entries.collect();
    Folded {
        hidden: audit.policy_changes.len() - shown.len(),
        shown,
    }
}
