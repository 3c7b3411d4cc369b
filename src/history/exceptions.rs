//! Who accepted what, and what expires soon.

use super::{
    audit::{Event, Exception, Lifetime},
    walk::Found,
    window::Window,
};
use crate::model::Accepted;
use jiff::ToSpan;
use rustc_hash::FxHashMap;

/// An exception expires soon if its last day is at most this many days after the window.
const SOON: i32 = 30;

/// Those in force at the window's end, the first to expire first.
pub fn exceptions(window: &Window, found: &Found, findings: &[Lifetime]) -> Vec<Exception> {
    let Some(end) = &found.end else {
        return Vec::new();
    };
    let (file, today) = (end.assessment.config_file(), window.day(window.until));
    let own: Vec<&Accepted> = file
        .config
        .accepted
        .iter()
        .filter(|entry| entry.holds_on(today))
        .collect();
    let excused: FxHashMap<&str, &Lifetime> = findings
        .iter()
        .map(|lifetime| (&*lifetime.finding.fingerprint, lifetime))
        .collect();
    // A policy's entries are for all repositories, so only those that excuse something here are listed.
    let of_policy = file
        .config
        .policy
        .iter()
        .flat_map(|policy| policy.accepted.iter());
    let of_policy = of_policy
        .filter(|entry| entry.holds_on(today) && excused.contains_key(&*entry.fingerprint));
    let listed = |entry: &Accepted, added: Option<Event>, in_policy: bool| {
        let finding = excused
            .get(&*entry.fingerprint)
            .map(|lifetime| &lifetime.finding);
        Exception {
            fingerprint: entry.fingerprint.clone(),
            rule: finding
                .map(|finding| finding.rule.to_owned())
                .or(entry.rule.clone()),
            component: finding
                .map(|finding| finding.whose())
                .or(entry.component.clone()),
            path: finding
                .map(|finding| finding.path.clone())
                .or(entry.path.clone()),
            reason: entry.reason.clone(),
            until: entry.until,
            expires_soon: entry
                .until
                .is_some_and(|last| last <= today.saturating_add(SOON.days())),
            added,
            in_policy,
        }
    };
    let added = found.exceptions_added();
    let own = own.iter().map(|entry| {
        listed(
            entry,
            added.get(&*entry.fingerprint).copied().cloned(),
            false,
        )
    });
    let mut all: Vec<Exception> = own
        .chain(of_policy.map(|entry| listed(entry, None, true)))
        .collect();
    all.sort_by_key(|exception| (exception.until.is_none(), exception.until));
    all
}
