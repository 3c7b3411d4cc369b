//! Findings over time: their lifetimes, a tally by rule, and the commits that the hook would have refused.

use super::{
    folding::{Folded, Room, grouped, listed},
    stamp::Stamp,
};
use crate::{
    history::{Audit, Event, Lifetime},
    model::{Finding, Severity},
    report::{clipped, count},
    rules,
};
use serde::Serialize;
use std::cmp::Reverse;

/// Findings of one rule that began in the same commit and ended alike.
#[derive(Serialize)]
pub struct Episode {
    pub severity: Severity,
    /// The severity; or "gain" or "change" for what no single commit shows.
    pub label: &'static str,
    pub rule: &'static str,
    pub what: String,
    pub agents: String,
    /// `None` if that is not known.
    pub introduced: Option<Stamp>,
    pub fixed: Option<Stamp>,
    /// The reason of the exception that covers it.
    pub accepted: Option<String>,
    /// As in "12 days".
    pub age: String,
    /// Neither fixed, accepted nor a note.
    pub is_open_problem: bool,
    pub findings: Vec<Instance>,
}

#[derive(Serialize)]
pub struct Instance {
    pub agent: Option<String>,
    /// The path and the line.
    pub place: String,
    pub message: String,
    pub fingerprint: String,
    /// For a change, the commit in which `place` holds.
    pub changed_in: Option<String>,
}

impl From<&Lifetime> for Instance {
    fn from(lifetime: &Lifetime) -> Self {
        let finding = &lifetime.finding;
        let change = lifetime
            .origin
            .as_ref()
            .filter(|_| rules::is_about_change(finding.rule));
        Self {
            agent: finding.agent.clone(),
            place: format!("{}:{}", finding.path, finding.line),
            message: finding.message.clone(),
            fingerprint: finding.fingerprint.clone(),
            changed_in: change.map(|event| event.commit.clone()),
        }
    }
}

#[derive(Serialize)]
pub struct RuleTally {
    pub severity: Severity,
    /// The severity; or "gain" or "change" for what no single commit shows.
    pub label: &'static str,
    pub rule: &'static str,
    pub open: usize,
    pub accepted: usize,
    pub fixed: usize,
    /// The age of the one that was open for longest.
    pub longest: String,
}

#[derive(Serialize)]
pub struct Refusal {
    pub stamp: Stamp,
    pub reasons: Vec<RefusalReason>,
}

#[derive(Serialize)]
pub struct RefusalReason {
    pub rule: &'static str,
    pub agents: String,
    /// With none folded, for a filter to search.
    pub all_agents: String,
}

/// Drift and the rest, each with the worst first and then the latest to begin or end.
pub fn episodes(audit: &Audit, room: Room) -> (Folded<Episode>, Folded<Episode>) {
    let mut groups = grouped(&audit.findings, |it| {
        (
            it.finding.severity,
            it.finding.rule,
            commit_of(&it.origin),
            commit_of(&it.fixed),
            &it.accepted,
        )
    });
    groups.sort_by_key(|group| {
        let latest = group[0].fixed.as_ref().or(group[0].origin.as_ref());
        (
            group[0].finding.severity,
            Reverse(latest.map(|event| event.date)),
        )
    });
    let (drift, others): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| group[0].drift);
    let fold = |groups: Vec<Vec<&Lifetime>>, rows| {
        Folded::first(rows, groups.iter().map(|group| episode(group, room)))
    };
    // Drift gets more room: it is usually mended soon, so few other lists show it.
    (
        fold(drift, room.rows.saturating_mul(2)),
        fold(others, room.rows),
    )
}

fn episode(group: &[&Lifetime], room: Room) -> Episode {
    let first = group[0];
    Episode {
        severity: first.finding.severity,
        label: label(first),
        rule: first.finding.rule,
        what: gist(group),
        agents: listed(group.iter().map(|it| culprit(&it.finding)), room.names),
        introduced: first.origin.as_ref().map(Stamp::from),
        fixed: first.fixed.as_ref().map(Stamp::from),
        accepted: first.accepted.as_ref().map(|reason| clipped(reason, 200)),
        age: age(first),
        is_open_problem: first.finding.severity != Severity::Note
            && first.fixed.is_none()
            && first.accepted.is_none(),
        findings: group.iter().copied().map(Instance::from).collect(),
    }
}

pub fn tallies(audit: &Audit) -> Vec<RuleTally> {
    let mut groups = grouped(&audit.findings, |it| (it.finding.severity, it.finding.rule));
    groups.sort_by_key(|group| (group[0].finding.severity, Reverse(group.len())));
    let tallies = groups.iter().map(|group| {
        let fixed = group.iter().filter(|it| it.fixed.is_some()).count();
        let accepted = group
            .iter()
            .filter(|it| it.fixed.is_none() && it.accepted.is_some())
            .count();
        RuleTally {
            severity: group[0].finding.severity,
            label: label(group[0]),
            rule: group[0].finding.rule,
            open: group.len() - fixed - accepted,
            accepted,
            fixed,
            longest: group
                .iter()
                .copied()
                .max_by_key(|it| days(it))
                .map(age)
                .unwrap_or_default(),
        }
    });
    tallies.collect()
}

pub fn refusals(audit: &Audit, room: Room) -> Folded<Refusal> {
    let mut commits: Vec<_> = audit.refused_commits.iter().rev().collect();
    commits.sort_by_key(|commit| Reverse(commit.event.date));
    let reason = |group: Vec<&Finding>| RefusalReason {
        rule: group[0].rule,
        agents: listed(group.iter().copied().map(culprit), room.names),
        all_agents: listed(group.iter().copied().map(culprit), usize::MAX),
    };
    let refusals = commits.into_iter().map(|commit| Refusal {
        stamp: Stamp::from(&commit.event),
        reasons: grouped(&commit.findings, |finding| finding.rule)
            .into_iter()
            .map(reason)
            .collect(),
    });
    Folded::first(room.rows, refusals)
}

/// "Error" and "warning" are kept for what `check` reports, and the summary counts.
fn label(lifetime: &Lifetime) -> &'static str {
    let finding = &lifetime.finding;
    if lifetime.gain {
        "gain"
    } else if rules::is_about_change(finding.rule) {
        "change"
    } else {
        finding.severity.name()
    }
}

pub fn commit_of(event: &Option<Event>) -> Option<&str> {
    event.as_ref().map(|event| event.commit.as_str())
}

/// The agent at fault, or the file if it is no agent's.
pub fn culprit(finding: &Finding) -> &str {
    finding.agent.as_deref().unwrap_or(&finding.path)
}

/// The commonest message stands for the group.
pub fn gist(group: &[&Lifetime]) -> String {
    let alike = grouped(group, |it| &it.finding.message);
    let Some(commonest) = alike.iter().min_by_key(|same| Reverse(same.len())) else {
        return String::new();
    };
    let message = clipped(&commonest[0].finding.message, 300);
    match group.len() - commonest.len() {
        0 => message,
        others => format!(
            "{message}; and {} of this rule",
            count(others, "other finding")
        ),
    }
}

pub fn days(lifetime: &Lifetime) -> i64 {
    lifetime.age_days.unwrap_or(lifetime.days_open)
}

/// Where its origin is not known, the days are counted from the window's start, so there were more.
pub fn age(lifetime: &Lifetime) -> String {
    lifetime
        .age_days
        .map_or_else(|| format!("{}+ days", lifetime.days_open), in_days)
}

pub fn in_days(days: i64) -> String {
    match days {
        ..=0 => "under a day".to_owned(),
        _ => count(days as usize, "day"),
    }
}
