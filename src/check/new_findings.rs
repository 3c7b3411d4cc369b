//! The findings of a snapshot that no parent has.

use super::{
    access_changes::Sides, assessment::Assessment, comparison::Comparison,
    inheritance::Inheritance, load::Findings,
};
use crate::model::Finding;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// An earlier snapshot's findings, and for each of the child's its position among them.
struct Earlier {
    findings: Findings,
    inherited: Vec<Option<usize>>,
}

impl Earlier {
    fn has(&self, index: usize) -> bool {
        self.inherited[index].is_some()
    }
}

/// Whether the finding is itself a rise, also where the assumptions leave every answer as it was.
pub fn states_a_rise(finding: &Finding) -> bool {
    finding.rule == "approval-bypass"
}

pub fn new_findings(sides: &Sides) -> Findings {
    let names = names_that_differ(sides);
    let is_wanted = |name: &str| sides.parents.is_empty() || names.contains(name);
    let all = sides.child.findings_of(is_wanted);
    let earlier = |comparison: &Comparison| {
        let findings = comparison.parent.findings_of(is_wanted);
        let inherited = Inheritance::new(comparison, sides.child, &findings, &all).inherited;
        Earlier {
            findings,
            inherited,
        }
    };
    let parents: Vec<Earlier> = sides.parents.iter().map(earlier).collect();
    let bases: Vec<_> = sides
        .bases
        .iter()
        .map(|(pair, base)| (pair, earlier(base)))
        .collect();

    // A merge must not bring back a rise that one side has taken away since the merge base.
    let was_taken_away = |index: usize| {
        let mut having = bases.iter().filter(|(_, base)| base.has(index));
        having.any(|(pair, _)| pair.iter().any(|side| !parents[*side].has(index)))
    };
    let moved = parents
        .first()
        .map(|first| moved_fingerprints(first, &all))
        .unwrap_or_default();
    let mut new = Findings::new();
    for (index, finding) in all.iter().enumerate() {
        let is_old = parents.iter().any(|parent| parent.has(index));
        if !is_old || states_a_rise(finding) && was_taken_away(index) {
            new.push(renumbered(finding, &moved));
        }
    }
    new
}

/// The agents, and the lock records with no role, whose inputs differ from those in some parent.
fn names_that_differ<'a>(sides: &Sides<'a>) -> FxHashSet<&'a str> {
    let mut names = FxHashSet::default();
    for comparison in &sides.parents {
        names.extend(comparison.names());
        names.extend(orphans_only_in(sides.child, comparison.parent));
        names.extend(orphans_only_in(comparison.parent, sides.child));
    }
    names
}

fn orphans_only_in<'a>(one: &'a Assessment, other: &Assessment) -> Vec<&'a str> {
    let kept: FxHashSet<_> = other
        .orphans
        .iter()
        .map(|(_, job)| Arc::as_ptr(job))
        .collect();
    let own = one
        .orphans
        .iter()
        .filter(|(_, job)| !kept.contains(&Arc::as_ptr(job)));
    own.map(|(slug, _)| slug.as_str()).collect()
}

/// For each old finding whose fingerprint changed, the one that it has now.
fn moved_fingerprints<'a>(parent: &'a Earlier, all: &'a Findings) -> FxHashMap<&'a str, &'a str> {
    let mut moved = FxHashMap::default();
    for (index, now) in parent.inherited.iter().zip(all) {
        let old = index.map(|index| &parent.findings[index]);
        if let Some(old) = old.filter(|old| old.fingerprint != now.fingerprint) {
            moved.insert(&*old.fingerprint, &*now.fingerprint);
        }
    }
    moved
}

/// Repeats of an offence are numbered in path order, so a newcomer can take an old finding's
/// fingerprint, and with it an exception. It gets the one that the old finding moved on to.
fn renumbered(finding: &Arc<Finding>, moved: &FxHashMap<&str, &str>) -> Arc<Finding> {
    let next = |fingerprint: &str| moved.get(fingerprint).copied();
    let chain = std::iter::successors(next(&finding.fingerprint), |taken| next(taken));
    let mut finding = finding.clone();
    if let Some(free) = chain.take(moved.len()).last() {
        Arc::make_mut(&mut finding).fingerprint = free.to_owned();
    }
    finding
}
