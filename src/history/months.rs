//! Compliance at the end of each month.

use super::{
    audit::{Lifetime, Month, percent},
    window::Window,
};
use crate::{
    check::{Assessment, Judge},
    model::Severity,
};
use jiff::{Timestamp, civil::Date};
use rustc_hash::FxHashSet;

/// How many agents there are, and how many of them have no error.
pub fn compliance(assessment: &Assessment, judge: Judge) -> (usize, usize) {
    let errors = assessment.findings().iter().filter(|finding| {
        judge.severity(finding) == Some(Severity::Error) && judge.exception(finding).is_none()
    });
    let at_fault: FxHashSet<(&str, &str)> = errors
        .filter_map(|finding| Some((finding.owner.as_str(), finding.agent.as_deref()?)))
        .collect();
    let agents = || {
        assessment
            .agents()
            .map(|unit| unit.agent())
            .filter(|agent| !judge.current.exclude.matches(&agent.path))
    };
    (
        agents().count(),
        agents()
            .filter(|agent| !at_fault.contains(&(&*agent.path, agent.name.as_str())))
            .count(),
    )
}

/// The last moment of each month that the window touches; the last is the window's own end.
pub fn month_ends(
    window: &Window,
    since: Timestamp,
    first_commit: Option<Timestamp>,
) -> Vec<Timestamp> {
    // A window of many years starts with the repository, not with years of empty rows.
    let is_long = since.duration_until(window.until).as_hours() > 24 * 800;
    let start = first_commit
        .filter(|_| is_long)
        .unwrap_or(since)
        .clamp(since, window.until);
    let firsts = std::iter::successors(Some(window.day(start).first_of_month()), |first: &Date| {
        first.last_of_month().tomorrow().ok()
    });
    firsts
        .take_while(|first| *first <= window.day(window.until))
        .map(|first| window.end_of(first.last_of_month()).min(window.until))
        .collect()
}

/// `standings` go with `ends`.
pub fn months(
    window: &Window,
    ends: &[Timestamp],
    standings: &[(usize, usize)],
    findings: &[Lifetime],
) -> Vec<Month> {
    let rows = ends
        .iter()
        .zip(standings)
        .map(|(end, &(agents, compliant))| Month {
            month: window.day(*end).strftime("%Y-%m").to_string(),
            agents,
            compliant,
            compliant_percent: percent(compliant, agents),
            introduced: 0,
            fixed: 0,
        });
    let mut rows: Vec<Month> = rows.collect();
    // An event dated outside the window counts in the nearest month.
    let row = |date: Timestamp| {
        ends.partition_point(|end| *end < date)
            .min(ends.len().saturating_sub(1))
    };
    for lifetime in findings
        .iter()
        .filter(|lifetime| lifetime.finding.severity != Severity::Note)
    {
        lifetime
            .introduced
            .iter()
            .for_each(|event| rows[row(event.date)].introduced += 1);
        lifetime
            .fixed
            .iter()
            .for_each(|event| rows[row(event.date)].fixed += 1);
    }
    rows
}
