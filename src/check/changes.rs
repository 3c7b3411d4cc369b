//! What a snapshot has that none of its parents has.

use super::{
    Assessment, Holder, Unit,
    inventory::{Findings, findings},
    pairing::pair,
};
use crate::{
    model::{Capabilities, Core, Finding},
    rules::{self, Kind, Loosening, Site, Subject},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A snapshot against one parent.
pub struct Comparison<'a> {
    pub parent: &'a Assessment,
    /// The holders that may differ, before and after, with `None` for one added or removed.
    pub holders: Vec<(Option<Holder<'a>>, Option<Holder<'a>>)>,
    /// For each finding, the same offence among the parent's.
    pub inherited: Vec<Option<usize>>,
    /// The same, but a file that drifts further is still in the same episode.
    pub continued: Vec<Option<usize>>,
}

fn differing<'a>(units: &'a [Unit], others: &[Unit]) -> Vec<Holder<'a>> {
    let others: FxHashMap<_, &Unit> = others
        .iter()
        .map(|unit| (Arc::as_ptr(&unit.definition), unit))
        .collect();
    let differs = |unit: &&Unit| {
        others
            .get(&Arc::as_ptr(&unit.definition))
            .is_none_or(|other| !unit.is_same(other))
    };
    units
        .iter()
        .filter(differs)
        .flat_map(Unit::holders)
        .collect()
}

impl<'a> Comparison<'a> {
    fn new(parent: &'a Assessment, child: &'a Assessment) -> Self {
        let (before, after) = (
            differing(&parent.units, &child.units),
            differing(&child.units, &parent.units),
        );
        let earlier = pair(&before, &after);
        let paired: FxHashSet<usize> = earlier.iter().flatten().copied().collect();
        let removed = before
            .iter()
            .enumerate()
            .filter(|(old, _)| !paired.contains(old))
            .map(|(_, holder)| (Some(*holder), None));
        let holders = earlier
            .iter()
            .zip(&after)
            .map(|(old, holder)| (old.map(|old| before[old]), Some(*holder)))
            .chain(removed)
            .collect();
        let mut comparison = Self {
            parent,
            holders,
            inherited: Vec::new(),
            continued: Vec::new(),
        };
        comparison.match_findings(child);
        comparison
    }

    fn match_findings(&mut self, child: &Assessment) {
        let old = &self.parent.findings;
        let mut free: FxHashMap<*const Finding, usize> = old
            .iter()
            .enumerate()
            .map(|(index, finding)| (Arc::as_ptr(finding), index))
            .collect();
        self.inherited = child
            .findings
            .iter()
            .map(|finding| free.remove(&Arc::as_ptr(finding)))
            .collect();
        let mut free: Vec<usize> = free.into_values().collect();
        free.sort_unstable();

        // An agent's findings follow it to its new path and name, and from its file into its role.
        let identity = |holder: &Holder<'a>| (&*holder.agent().path, holder.agent().name.as_str());
        let pairs = self
            .holders
            .iter()
            .filter_map(|(before, after)| Some((after.as_ref()?, before.as_ref()?)));
        let mut was: FxHashMap<(&str, &str), (&str, &str)> = FxHashMap::default();
        for (after, before) in pairs {
            was.entry(identity(after)).or_insert(identity(before));
        }
        let whose = |finding: &'_ Finding, is_new: bool| {
            let own = (
                finding.owner.as_str(),
                finding.agent.as_deref().unwrap_or_default(),
            );
            let (owner, agent) = was.get(&own).filter(|_| is_new).copied().unwrap_or(own);
            format!("{owner}\0{agent}\0{}", finding.rule)
        };
        // Prose is the same offence whichever harness reads it.
        let harness = |finding: &Finding| {
            finding
                .harness
                .filter(|_| !rules::is_about_prose(finding.rule))
        };
        let mut join = |matches: &mut [Option<usize>],
                        key: &dyn Fn(&Finding, bool) -> Option<String>| {
            let mut candidates: FxHashMap<String, Vec<usize>> = FxHashMap::default();
            for index in free.iter().rev() {
                key(&old[*index], false)
                    .into_iter()
                    .for_each(|key| candidates.entry(key).or_default().push(*index));
            }
            for (found, finding) in matches
                .iter_mut()
                .zip(&child.findings)
                .filter(|(found, _)| found.is_none())
            {
                *found = key(finding, true).and_then(|key| candidates.get_mut(&key)?.pop());
            }
            let taken: FxHashSet<usize> = if free.is_empty() {
                FxHashSet::default()
            } else {
                matches.iter().flatten().copied().collect()
            };
            free.retain(|index| !taken.contains(index));
        };
        join(&mut self.inherited, &|finding, is_new| {
            Some(format!(
                "{}{:?}{}",
                whose(finding, is_new),
                harness(finding),
                finding.evidence
            ))
        });
        join(&mut self.inherited, &|finding, is_new| {
            let has_moved = is_new || !child.snapshot.files.contains_key(finding.path.as_str());
            // Which of two namesakes is the duplicate depends on their order.
            (has_moved || finding.rule == "duplicate-name").then(|| finding.fingerprint.clone())
        });
        self.continued = self.inherited.clone();
        join(&mut self.continued, &|finding, is_new| {
            rules::is_drift(finding.rule)
                .then(|| format!("{}{:?}", whose(finding, is_new), finding.harness))
        });
    }

    /// The earlier self of an agent's definition: `None` if it is unchanged, `Some(None)` if new.
    pub fn earlier(&self, holder: &Holder) -> Option<Option<Holder<'a>>> {
        let is_it =
            |after: &Holder| std::ptr::eq(after.unit, holder.unit) && after.path == holder.path;
        self.holders
            .iter()
            .find(|(_, after)| after.as_ref().is_some_and(is_it))
            .map(|(before, _)| *before)
    }

    /// The file of a role or hand-written agent that differs.
    fn touched(&self) -> Option<&'a str> {
        let text = |holder: &Holder<'a>| {
            (
                holder.path,
                &holder.agent().text[holder.agent().region.clone()],
                holder.agent().reading().map(|own| own.keys_except(&[])),
            )
        };
        let is_agent = |holder: &Holder| {
            holder.is_definition() && !matches!(holder.agent().kind, Kind::Aiox(..))
        };
        let changed = self
            .holders
            .iter()
            .filter(|(before, after)| before.as_ref().map(text) != after.as_ref().map(text));
        changed
            .filter_map(|(before, after)| after.or(*before))
            .find(is_agent)
            .map(|holder| holder.path)
    }
}

/// A snapshot against all its parents.
pub struct Step<'a> {
    pub child: &'a Assessment,
    pub comparisons: Vec<Comparison<'a>>,
}

impl<'a> Step<'a> {
    pub fn new(child: &'a Assessment, parents: impl IntoIterator<Item = &'a Assessment>) -> Self {
        Self {
            child,
            comparisons: parents
                .into_iter()
                .map(|parent| Comparison::new(parent, child))
                .collect(),
        }
    }

    /// The locked core that a change to `own` must answer to. A merge answers to none if one of its
    /// parents already had its core.
    pub fn governing<'c>(
        own: &Core,
        parents: impl Iterator<Item = &'c Core> + Clone,
    ) -> Option<&'c Core> {
        let is_taken_over = parents.clone().count() > 1
            && parents.clone().any(|core| {
                own.loosened_from(core).is_empty()
                    && core.reason == own.reason
                    && !own.reason.is_empty()
            });
        parents
            .filter(|core| core.locked && !is_taken_over)
            .max_by_key(|core| !own.loosened_from(core).is_empty())
    }

    pub fn governing_core(&self) -> Option<&'a Core> {
        Self::governing(
            &self.child.scope.config.core,
            self.comparisons
                .iter()
                .map(|comparison| &comparison.parent.scope.config.core),
        )
    }

    /// The snapshot's findings that no parent has.
    pub fn new_findings(&self) -> Findings {
        let all = &self.child.findings;
        let is_new = |index: &usize| {
            self.comparisons
                .iter()
                .all(|comparison| comparison.inherited[*index].is_none())
        };
        // Repeats of an offence are numbered in path order, so a newcomer can take an old finding's
        // fingerprint, and with it an exception. It gets the one that the old finding moved on to.
        let inherited = self.comparisons.first().into_iter().flat_map(|first| {
            first.inherited.iter().zip(all).filter_map(|(old, now)| {
                Some((
                    &first.parent.findings[(*old)?].fingerprint,
                    &now.fingerprint,
                ))
            })
        });
        let moved: FxHashMap<&String, &String> =
            inherited.filter(|(old, now)| old != now).collect();
        let renumbered = |finding: &Arc<Finding>| match std::iter::successors(
            moved.get(&finding.fingerprint),
            |next| moved.get(**next),
        )
        .take(moved.len())
        .last()
        {
            Some(free) => Arc::new(Finding {
                fingerprint: (*free).clone(),
                ..Finding::clone(finding)
            }),
            None => finding.clone(),
        };
        (0..all.len())
            .filter(is_new)
            .map(|index| renumbered(&all[index]))
            .collect()
    }

    /// Findings about the change itself: gained capabilities and a weakened core.
    pub fn change_findings(&self) -> Findings {
        let mut all = Findings::new();
        let Some(first) = self.comparisons.first() else {
            return all;
        };
        for holder in first
            .holders
            .iter()
            .filter_map(|(_, after)| *after)
            .filter(Holder::is_definition)
        {
            let earlier: Option<Vec<Option<Holder>>> = self
                .comparisons
                .iter()
                .map(|comparison| comparison.earlier(&holder))
                .collect();
            let mut earlier: Vec<Holder> = earlier.into_iter().flatten().flatten().collect();
            if earlier.is_empty() && holder.agent().role().is_some() && self.comparisons.len() == 1
            {
                // A new role that takes a hand-written agent over.
                let taken_over = holder
                    .unit
                    .holders()
                    .filter_map(|output| first.earlier(&output)?);
                earlier.extend(taken_over.filter(Holder::is_definition));
            }
            if let ([before], Kind::Aiox(now)) = (&earlier[..], &holder.agent().kind)
                && let Kind::Aiox(was) = &before.agent().kind
            {
                let ways = now.declared.widened_from(&was.declared);
                all.extend(
                    ways.iter()
                        .flat_map(|way| findings(&Subject::Declaration(holder.agent(), way))),
                );
            }
            let gained = holder.capabilities()
                - earlier
                    .iter()
                    .map(Holder::intended)
                    .collect::<Capabilities>();
            if !earlier.is_empty() && !gained.is_empty() {
                all.extend(findings(&Subject::Gain(holder.agent(), gained)));
            }
        }
        if let Some(before) = self.governing_core().filter(|before| {
            !self
                .child
                .scope
                .config
                .core
                .loosened_from(before)
                .is_empty()
        }) {
            let scope = &self.child.scope;
            let loosening = Loosening {
                site: Site::file(&scope.path, &scope.text),
                before,
                after: &scope.config.core,
                touched: first.touched(),
            };
            all.extend(findings(&Subject::Loosening(&loosening)));
        }
        all
    }
}
