//! The permission ledger by commit, with like entries on one line, and the changes of policy.

use super::{
    folding::{Folded, Room, grouped, listed},
    stamp::{Stamp, day},
};
use crate::{
    harness,
    history::{Audit, Change, PermissionChange},
    model::Capabilities,
    report::{clipped, count},
};
use serde::Serialize;
use std::cmp::Reverse;

/// How much an entry matters to a reviewer, most first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    /// Bypassed approval, or write or shell for an existing agent.
    Grave,
    /// Any other gain to an existing agent.
    Gain,
    Loss,
    /// An addition, a removal or a pure rename.
    Routine,
}

impl Weight {
    fn of(entry: &PermissionChange) -> Self {
        match entry.change {
            _ if entry.bypasses_approval => Self::Grave,
            Change::Added | Change::Removed => Self::Routine,
            _ if !(entry.gained & Capabilities::CHANGING).is_empty() => Self::Grave,
            _ if !entry.gained.is_empty() => Self::Gain,
            _ if !entry.lost.is_empty() => Self::Loss,
            _ => Self::Routine,
        }
    }

    pub fn stands_out(self) -> bool {
        self <= Self::Gain
    }
}

#[derive(Serialize)]
pub struct LedgerCommit {
    pub stamp: Stamp,
    /// The weightiest first.
    pub lines: Vec<LedgerLine>,
}

/// What one commit did alike to one or more agents.
#[derive(Serialize)]
pub struct LedgerLine {
    pub weight: Weight,
    /// As in "gained write, shell". It holds no users' text.
    pub action: String,
    /// The harness's title, or "role".
    pub harness: &'static str,
    pub agents: String,
    pub entries: Vec<LedgerEntry>,
}

#[derive(Serialize)]
pub struct LedgerEntry {
    pub agent: String,
    pub path: String,
    /// What it has after the commit, or had until it was removed.
    pub holds: String,
}

#[derive(Serialize)]
pub struct PolicyEntry {
    pub day: String,
    /// `None` for the expiry of an exception from before the window.
    pub stamp: Option<Stamp>,
    pub kind: String,
    pub description: String,
    pub is_loosening: bool,
}

/// The commits that are folded away hold only losses and routine, unless `room.gains` ran out.
pub fn commits(audit: &Audit, room: Room) -> Folded<LedgerCommit> {
    let entries = audit
        .permission_changes
        .iter()
        .filter(|entry| !entry.generated);
    let mut groups = grouped(entries, |entry| &entry.event.commit);
    groups.reverse();
    groups.sort_by_key(|group| Reverse(group[0].event.date));
    let commits: Vec<LedgerCommit> = groups
        .into_iter()
        .map(|group| commit(group, room))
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

fn commit(entries: Vec<&PermissionChange>, room: Room) -> LedgerCommit {
    let stamp = Stamp::from(&entries[0].event);
    let alike = grouped(entries, |entry| {
        let difference = is_to_existing_agent(entry).then_some((entry.gained, entry.lost));
        (
            entry.change as u8,
            entry.harness,
            entry.bypasses_approval,
            difference,
        )
    });
    let mut lines: Vec<LedgerLine> = alike.iter().map(|group| line(group, room)).collect();
    lines.sort_by_key(|line| line.weight);
    LedgerCommit { stamp, lines }
}

fn is_to_existing_agent(entry: &PermissionChange) -> bool {
    matches!(entry.change, Change::Changed | Change::Renamed)
}

fn line(group: &[&PermissionChange], room: Room) -> LedgerLine {
    let weight = Weight::of(group[0]);
    let names = if weight == Weight::Grave && is_to_existing_agent(group[0]) {
        room.gains
    } else {
        room.names
    };
    let entries = group.iter().map(|entry| LedgerEntry {
        agent: name(entry),
        path: entry.path.clone(),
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

pub fn policy(audit: &Audit, room: Room) -> Folded<PolicyEntry> {
    let entries = audit.policy_changes.iter().rev().map(|change| PolicyEntry {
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
    Folded::first(room.records, entries)
}
