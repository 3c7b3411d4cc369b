//! What needs attention now: errors that are still open, and gains that still stand.

use super::{
    findings,
    folding::{Folded, Room, grouped, listed},
    stamp::Stamp,
};
use crate::{
    history::{Audit, Lifetime},
    model::{Capabilities, Severity},
    report::clipped,
    rules,
};
use serde::Serialize;
use std::cmp::Reverse;

/// Like findings that one commit introduced.
#[derive(Serialize)]
pub struct Concern {
    pub rule: &'static str,
    pub what: String,
    pub agents: String,
    /// Whether it is about write or shell.
    pub is_grave: bool,
    /// As in "12 days".
    pub age: String,
    /// `None` if that was before the window.
    pub introduced: Option<Stamp>,
    /// `None` for a gain, since the way out is the same for all of them.
    pub help: Option<String>,
}

/// The errors and the gains, each with the worst first and then the oldest.
pub fn concerns(audit: &Audit, room: Room) -> (Folded<Concern>, Folded<Concern>) {
    let is_open = |it: &&Lifetime| {
        it.fixed.is_none() && it.accepted.is_none() && it.finding.severity == Severity::Error
    };
    let (gains, errors): (Vec<_>, Vec<_>) = audit
        .findings
        .iter()
        .filter(is_open)
        .partition(|it| findings::is_gain(&it.finding));
    (open_errors(errors, room), standing_gains(gains, room))
}

fn open_errors(errors: Vec<&Lifetime>, room: Room) -> Folded<Concern> {
    let mut groups = grouped(errors, |it| {
        (it.finding.rule, findings::commit_of(&it.introduced))
    });
    groups.sort_by_key(|group| (mildness(group[0].finding.rule), Reverse(group[0].days_open)));
    let concerns = groups.iter().map(|group| Concern {
        help: Some(clipped(&group[0].finding.help, 300)),
        ..concern(group, findings::gist(group), room)
    });
    Folded::first(room.rows, concerns)
}

/// Lifted safeguards come before other leaks, and those before files that are out of step.
fn mildness(rule: &str) -> u8 {
    match rule {
        _ if rule == "approval-bypass" || rules::guards_core(rule) => 0,
        _ if rules::is_drift(rule) => 2,
        _ => 1,
    }
}

fn standing_gains(gains: Vec<&Lifetime>, room: Room) -> Folded<Concern> {
    let gained = |group: &[&Lifetime]| {
        group
            .iter()
            .filter_map(|it| it.finding.capability)
            .collect::<Capabilities>()
    };
    // There is a finding for each capability, where a reader wants a row for agents that gained the same.
    let by_agent = grouped(gains, |it| {
        (
            findings::commit_of(&it.introduced),
            &it.finding.path,
            &it.finding.agent,
        )
    });
    let alike = grouped(by_agent, |group| {
        (findings::commit_of(&group[0].introduced), gained(group))
    });
    let mut groups: Vec<Vec<&Lifetime>> = alike.iter().map(|agents| agents.concat()).collect();
    groups.sort_by_key(|group| (!is_grave(group), Reverse(group[0].days_open)));
    Folded::first(
        room.rows,
        groups
            .iter()
            .map(|group| concern(group, format!("gained {}", gained(group)), room)),
    )
}

fn is_grave(group: &[&Lifetime]) -> bool {
    group
        .iter()
        .filter_map(|it| it.finding.capability)
        .any(|capability| Capabilities::CHANGING.has(capability))
}

fn concern(group: &[&Lifetime], what: String, room: Room) -> Concern {
    Concern {
        rule: group[0].finding.rule,
        what,
        is_grave: is_grave(group),
        agents: listed(
            group.iter().map(|it| findings::culprit(&it.finding)),
            room.names,
        ),
        age: findings::age(group[0]),
        introduced: group[0].introduced.as_ref().map(Stamp::from),
        help: None,
    }
}
