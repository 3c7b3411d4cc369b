//! Follows each finding from the commit that has it while no parent does, to the one that ends it.

use super::standing::{Fates, Standing};
use crate::{
    check::{Assessment, Comparison, Gain, Inheritance},
    model::Finding,
};
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{collections::hash_map::Entry, sync::Arc};

/// Commits are given by their position in the list of commits.
pub struct Life {
    /// As first seen, which no later commit changes.
    pub first: Arc<Finding>,
    /// As last seen.
    pub finding: Arc<Finding>,
    /// `None` if the history is cut before that commit.
    pub introduced: Option<usize>,
    pub ended: Option<usize>,
    /// When the audited branch was rid of it.
    pub left: Option<Timestamp>,
    /// A merge ends it only if no commit on a branch did.
    ended_by_merge: bool,
    /// Two branches introduced the same offence, and this is the one that landed later.
    pub is_repeat: bool,
}

/// The lives that are going on in one commit.
#[derive(Default)]
pub struct Alive {
    /// One for each of the commit's findings.
    pub findings: Vec<usize>,
    pub gains: Vec<Standing>,
}

/// A commit's files, judged.
#[derive(Clone)]
pub struct State {
    pub assessment: Arc<Assessment>,
    pub alive: Arc<Alive>,
}

/// A commit against its parents.
pub struct Advance<'a> {
    pub commit: usize,
    pub is_on_main_line: bool,
    pub child: &'a Assessment,
    pub parents: Vec<(&'a Comparison<'a>, &'a Alive)>,
    pub gains: &'a [Gain],
}

#[derive(Default)]
pub struct Lifetimes {
    /// In the order in which they landed.
    pub lives: Vec<Life>,
    /// Findings from before a cut in the history, which several branches may start with.
    inherited: FxHashMap<String, usize>,
    /// Those of the last commit of the main line, and how many lives there were by then.
    on_main_line: Arc<Alive>,
    landed: usize,
}

impl Lifetimes {
    fn begin(&mut self, finding: &Arc<Finding>, introduced: Option<usize>) -> usize {
        self.lives.push(Life {
            first: finding.clone(),
            finding: finding.clone(),
            introduced,
            ended: None,
            left: None,
            ended_by_merge: false,
            is_repeat: false,
        });
        self.lives.len() - 1
    }

    /// For a commit whose parents can't be read.
    pub fn baseline(&mut self, assessment: &Assessment) -> Alive {
        let mut alive = Alive::default();
        for finding in assessment.findings() {
            let known = self.inherited.get(&finding.fingerprint).copied();
            let life = known.unwrap_or_else(|| self.begin(finding, None));
            self.inherited.insert(finding.fingerprint.clone(), life);
            alive.findings.push(life);
        }
        alive
    }

    pub fn advance(&mut self, step: &Advance) -> Alive {
        let mut repeats = FxHashSet::default();
        let alive = Alive {
            findings: self.follow_findings(step, &mut repeats),
            gains: self.follow_gains(step, &mut repeats),
        };
        let going_on: FxHashSet<usize> = alive.lives().collect();
        let is_merge = step.parents.len() > 1;
        let earlier = step.parents.iter().flat_map(|(_, parent)| parent.lives());
        for index in earlier.filter(|life| !going_on.contains(life)) {
            let life = &mut self.lives[index];
            if life.left.is_some() {
                continue;
            } else if repeats.contains(&index) {
                life.is_repeat = true;
            } else if life.ended.is_none() || life.ended_by_merge && !is_merge {
                (life.ended, life.ended_by_merge) = (Some(step.commit), is_merge);
            }
        }
        alive
    }

    /// Whether a life can go on in this commit. What a merge brings back to the audited branch
    /// begins anew, so that the month in which it was fixed keeps its figures.
    fn may_go_on(&self, life: usize, step: &Advance) -> bool {
        self.lives[life].left.is_none() || !step.is_on_main_line
    }

    /// Of two lives for one offence, the lesser goes on.
    fn rank(&self, life: usize) -> (bool, usize) {
        (self.lives[life].left.is_some(), life)
    }

    fn follow_findings(&mut self, step: &Advance, repeats: &mut FxHashSet<usize>) -> Vec<usize> {
        let findings = step.child.findings();
        let mut in_parents = Vec::new();
        for (comparison, parent) in &step.parents {
            let old = comparison.parent.findings();
            let inheritance = Inheritance::new(comparison, step.child, old, findings);
            in_parents.push((inheritance.continued, &parent.findings));
        }
        let mut lives = Vec::with_capacity(findings.len());
        for (index, finding) in findings.iter().enumerate() {
            let earlier = in_parents
                .iter()
                .filter_map(|(continued, lives)| Some(lives[continued[index]?]));
            let kept = earlier
                .clone()
                .filter(|life| self.may_go_on(*life, step))
                .min_by_key(|life| self.rank(*life));
            let life = kept.unwrap_or_else(|| self.begin(finding, Some(step.commit)));
            repeats.extend(earlier.filter(|other| *other != life));
            if self.lives[life].left.is_none() {
                self.lives[life].finding = finding.clone();
            }
            lives.push(life);
        }
        lives
    }

    fn follow_gains(&mut self, step: &Advance, repeats: &mut FxHashSet<usize>) -> Vec<Standing> {
        let mut followed = Vec::new();
        for (comparison, parent) in &step.parents {
            let mut fates = Fates::new(comparison, step.child);
            let open = parent
                .gains
                .iter()
                .filter(|gain| self.may_go_on(gain.life, step));
            followed.extend(open.filter_map(|gain| gain.follow(&mut fates)));
        }
        followed.sort_by_key(|gain| self.rank(gain.life));

        // Two branches may make one gain, and a broken file may state it before it loads.
        let mut by_offence = FxHashMap::default();
        let mut is_first = Vec::with_capacity(followed.len());
        for gain in &followed {
            let entry = by_offence.entry(gain.offence());
            is_first.push(matches!(entry, Entry::Vacant(_)));
            if *entry.or_insert(gain.life) != gain.life {
                repeats.insert(gain.life);
            }
        }
        let mut new = Vec::new();
        for gain in step.gains {
            if !by_offence.contains_key(&Standing::offence_of(gain)) {
                new.push(Standing::new(
                    self.begin(&gain.finding, Some(step.commit)),
                    gain,
                ));
            }
        }
        let kept = followed
            .into_iter()
            .zip(is_first)
            .filter_map(|(gain, is_first)| is_first.then_some(gain));
        kept.chain(new).collect()
    }

    /// Settles what a commit of the main line has brought to the audited branch, and taken from it.
    pub fn land(&mut self, commit: usize, date: Timestamp, alive: &Arc<Alive>) {
        if Arc::ptr_eq(&self.on_main_line, alive) && self.landed == self.lives.len() {
            return;
        }
        let earlier = std::mem::replace(&mut self.on_main_line, alive.clone());
        let arrivals = self.landed..self.lives.len();
        self.landed = arrivals.end;
        for index in arrivals {
            // What a cut branch started with may have been mended long before.
            self.lives[index].left = self.lives[index].introduced.map(|_| date);
        }
        for index in earlier.lives() {
            self.lives[index].left = Some(date);
            self.lives[index].ended.get_or_insert(commit);
        }
        // A fix on a branch is none if the merge did not take it.
        for index in alive.lives() {
            (self.lives[index].left, self.lives[index].ended) = (None, None);
        }
    }
}

impl Alive {
    pub fn lives(&self) -> impl Iterator<Item = usize> {
        let gains = self.gains.iter().map(|gain| gain.life);
        self.findings.iter().copied().chain(gains)
    }
}
