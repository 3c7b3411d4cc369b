//! Who accepted what, and what expires soon.

use super::{
    audit::{Event, Exception, Lifetime},
    walk::Route,
};
use crate::{
    check::{ConfigFile, Viewer},
    model::Accepted,
    snapshot::Oid,
};
use jiff::ToSpan;
use rustc_hash::FxHashMap;

/// An exception expires soon if its last day is at most this many days after the window.
const SOON: i32 = 30;

/// Those in force at the window's end, the first to expire first. `file` is the configuration then.
pub fn exceptions(
    route: Route,
    viewer: &Viewer,
    file: &ConfigFile,
    findings: &[Lifetime],
) -> Vec<Exception> {
    let today = route.window.day(route.window.until);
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
    let authors = additions(route, viewer, &file.path, &own);
    let own = own
        .iter()
        .zip(authors)
        .map(|(entry, added)| listed(entry, added, false));
    let mut all: Vec<Exception> = own
        .chain(of_policy.map(|entry| listed(entry, None, true)))
        .collect();
    all.sort_by_key(|exception| (exception.until.is_none(), exception.until));
    all
}

/// For each entry the latest commit, however long ago, that has it while none of its parents does.
fn additions(
    route: Route,
    viewer: &Viewer,
    path: &str,
    entries: &[&Accepted],
) -> Vec<Option<Event>> {
    let mut found = vec![None; entries.len()];
    let Some((Some(tip), _)) = route.moments.last().filter(|_| !entries.is_empty()) else {
        return found;
    };
    let commits: FxHashMap<Oid, usize> = route
        .commits
        .iter()
        .map(|commit| commit.id)
        .zip(0..)
        .collect();
    let config_in = |id: &Oid| {
        let tree = route.commits[*commits.get(id)?].tree;
        viewer
            .config_file(&viewer.repository.at_tree(Some(tree)))
            .ok()
    };
    for id in viewer
        .repository
        .commits_touching(route.commits[*tip].id, path)
        .unwrap_or_default()
    {
        // What a shallow clone starts with was added by someone whom it does not show.
        let Some(position) = commits
            .get(&id)
            .filter(|position| !route.selection.is_cut[**position])
        else {
            continue;
        };
        let commit = &route.commits[*position];
        let (Some(after), Some(before)) = (
            config_in(&id),
            commit
                .parents
                .iter()
                .map(config_in)
                .collect::<Option<Vec<_>>>(),
        ) else {
            continue;
        };
        for (event, entry) in found
            .iter_mut()
            .zip(entries)
            .filter(|(event, _)| event.is_none())
        {
            let is_added = after.config.accepted.has(entry)
                && before.iter().all(|file| !file.config.accepted.has(entry));
            *event = is_added.then(|| Event::from(commit));
        }
        if found.iter().all(Option::is_some) {
            break;
        }
    }
    found
}
