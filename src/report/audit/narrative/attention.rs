//! What needs attention now: errors that are still open, gains that still stand, and rules that are turned down.

use super::{
    findings::{self, Instance},
    folding::{Folded, Room, grouped, listed},
    stamp::Stamp,
};
use crate::{
    history::{Audit, Lifetime, LoweredRule},
    model::{Capabilities, Severity},
    report::{clipped, count},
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
    /// Whether it is about write, shell or a safeguard.
    pub is_grave: bool,
    /// As in "12 days".
    pub age: String,
    /// `None` if that is not known.
    pub introduced: Option<Stamp>,
    /// What to do.
    pub help: String,
    pub findings: Vec<Instance>,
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
        .partition(|it| it.gain);
    (open_errors(errors, room), standing_gains(gains, room))
}

fn open_errors(errors: Vec<&Lifetime>, room: Room) -> Folded<Concern> {
    let mut groups = grouped(errors, |it| {
        (it.finding.rule, findings::commit_of(&it.origin))
    });
    groups.sort_by_key(|group| {
        (
            mildness(group[0].finding.rule),
            Reverse(findings::days(group[0])),
        )
    });
    let concerns = groups
        .iter()
        .map(|group| concern(group, findings::gist(group), room));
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
    let (of_capabilities, others): (Vec<_>, Vec<_>) =
        gains.into_iter().partition(|it| is_capability(it));
    // There is a finding for each capability, where a reader wants a row for agents that gained the same.
    let by_agent = grouped(of_capabilities, |it| {
        (
            findings::commit_of(&it.origin),
            &it.finding.path,
            &it.finding.agent,
        )
    });
    let alike = grouped(by_agent, |group| {
        (findings::commit_of(&group[0].origin), capabilities(group))
    });
    let mut groups: Vec<Vec<&Lifetime>> = alike.iter().map(|agents| agents.concat()).collect();
    groups.extend(grouped(others, |it| {
        (
            findings::commit_of(&it.origin),
            it.finding.rule,
            &it.finding.path,
        )
    }));
    groups.sort_by_key(|group| (!is_grave(group), Reverse(findings::days(group[0]))));
    let row = |group: &Vec<&Lifetime>| {
        let what = match is_capability(group[0]) {
            true => format!("gained {}", capabilities(group)),
            false => findings::gist(group),
        };
        Concern {
            help: way_out(group),
            ..concern(group, what, room)
        }
    };
    Folded::first(room.rows, groups.iter().map(row))
}

fn is_capability(gain: &Lifetime) -> bool {
    gain.finding.rule == "permission-widened"
}

fn capabilities(group: &[&Lifetime]) -> Capabilities {
    group
        .iter()
        .filter_map(|it| it.finding.capability)
        .collect()
}

fn way_out(gains: &[&Lifetime]) -> String {
    /// As many as one agent can gain.
    const FINGERPRINTS_SHOWN: usize = 6;
    if !gains[0].finding.can_accept {
        return clipped(&gains[0].finding.help, 300);
    }
    let fingerprints: Vec<&str> = gains.iter().map(|it| &*it.finding.fingerprint).collect();
    match fingerprints.len() {
        ..=FINGERPRINTS_SHOWN => format!(
            "undo it, or run `persona-audit accept {} --reason TEXT`",
            fingerprints.join(" ")
        ),
        _ => "undo it, or run `persona-audit accept` with the fingerprints that the page or `--verbose` lists"
            .to_owned(),
    }
}

pub fn lowered_rules(audit: &Audit, room: Room) -> Folded<Concern> {
    let row = |lowered: &LoweredRule| {
        let LoweredRule {
            rule,
            usual,
            severity,
            findings,
            event,
        } = lowered;
        let days = event
            .as_ref()
            .map(|event| event.date.duration_until(audit.until).as_hours() / 24);
        let (now, usual_name) = (severity.map_or("off", Severity::name), usual.name());
        Concern {
            rule,
            what: format!(
                "turned down from {usual_name} to {now}, with {}",
                count(*findings, "open finding")
            ),
            agents: "the configuration".to_owned(),
            is_grave: *usual == Severity::Error,
            age: days.map_or("an unknown time".to_owned(), findings::in_days),
            introduced: event.as_ref().map(Stamp::from),
            findings: Vec::new(),
            help: format!("take `{rule}` out of `rules`, and accept each finding that is meant"),
        }
    };
    Folded::first(room.records, audit.lowered_rules.iter().map(row))
}

/// Never a plain "nothing" beside something that was not read.
pub fn all_clear(audit: &Audit) -> String {
    const NONE: &str = "open errors, standing gains or rules turned down";
    match audit.unread.len() {
        _ if !audit.complete => {
            format!("The audit is incomplete. In what was read there are no {NONE}.")
        }
        0 => format!("Nothing: no {NONE}."),
        files => format!(
            "Apart from {}, there are no {NONE}.",
            count(files, "unread file")
        ),
    }
}

fn is_grave(group: &[&Lifetime]) -> bool {
    let is_grave = |it: &&Lifetime| match it.finding.capability {
        Some(capability) => Capabilities::CHANGING.has(capability),
        // Confinement, or the core.
        None => it.gain,
    };
    group.iter().any(is_grave)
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
        introduced: group[0].origin.as_ref().map(Stamp::from),
        help: clipped(&group[0].finding.help, 300),
        findings: group.iter().copied().map(Instance::from).collect(),
    }
}
