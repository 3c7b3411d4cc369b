//! Follows each finding from the commit that has it while no parent does, to the one that ends it.

use super::standing::{Fates, Standing};
use crate::{
    check::{Assessment, Comparison, Gain, Inheritance},
    model::Finding,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Commits are given by their position in the walk.
pub struct Life {
    /// As last seen.
    pub finding: Arc<Finding>,
    pub introduced: Option<usize>,
    pub ended: Option<usize>,
    /// A merge ends it only if no commit on a branch did.
    ended_by_merge: bool,
    /// Two branches introduced the same offence, and this is the later of the two.
    pub is_repeat: bool,
}

/// The lives that are going on in one commit.
#[derive(Clone, Default)]
pub struct Alive {
    /// One for each of the commit's findings.
    pub findings: Vec<usize>,
    gains: Vec<Standing>,
}

#[derive(Default)]
pub struct Lifetimes {
    pub lives: Vec<Life>,
    /// Findings from before the window, which several branches may start with.
    inherited: FxHashMap<String, usize>,
}

impl Lifetimes {
    fn begin(&mut self, finding: &Arc<Finding>, introduced: Option<usize>) -> usize {
        self.lives.push(Life {
            finding: finding.clone(),
            introduced,
            ended: None,
            ended_by_merge: false,
            is_repeat: false,
        });
        self.lives.len() - 1
    }

    /// For a commit outside the window.
    pub fn baseline(&mut self, assessment: &Assessment) -> Alive {
        let findings = assessment.findings().iter().map(|finding| {
            match self.inherited.get(&finding.fingerprint) {
                Some(life) => *life,
                None => {
                    let life = self.begin(finding, None);
                    *self
                        .inherited
                        .entry(finding.fingerprint.clone())
                        .or_insert(life)
                }
            }
        });
        Alive {
            findings: findings.collect(),
            gains: Vec::new(),
        }
    }

    /// `parents` go with `comparisons`.
    pub fn advance(
        &mut self,
        commit: usize,
        child: &Assessment,
        comparisons: &[Comparison],
        parents: &[&Alive],
        gains: &[Gain],
    ) -> Alive {
        let mut alive = Alive::default();
        let mut repeats = Vec::new();
        let continued = |comparison: &Comparison| {
            Inheritance::new(
                comparison,
                child,
                comparison.parent.findings(),
                child.findings(),
            )
            .continued
        };
        let continued: Vec<Vec<Option<usize>>> = comparisons.iter().map(continued).collect();
        for (index, finding) in child.findings().iter().enumerate() {
            let earlier = || {
                continued
                    .iter()
                    .zip(parents)
                    .filter_map(|(continued, parent)| Some(parent.findings[continued[index]?]))
            };
            let life = earlier()
                .min_by_key(|life| (self.lives[*life].introduced, *life))
                .unwrap_or_else(|| self.begin(finding, Some(commit)));
            repeats.extend(earlier().filter(|other| *other != life));
            if !Arc::ptr_eq(&self.lives[life].finding, finding) {
                self.lives[life].finding = finding.clone();
            }
            alive.findings.push(life);
        }
        let mut seen = FxHashSet::default();
        for (comparison, parent) in comparisons.iter().zip(parents) {
            let fates = Fates::new(comparison);
            let followed = parent
                .gains
                .iter()
                .filter_map(|gain| gain.follow(&fates, comparison.parent, child));
            alive
                .gains
                .extend(followed.filter(|gain| seen.insert(gain.life)));
        }
        alive.gains.extend(
            gains
                .iter()
                .map(|gain| Standing::new(self.begin(&gain.finding, Some(commit)), gain)),
        );
        let going_on: FxHashSet<usize> = alive.lives().collect();
        let is_merge = parents.len() > 1;
        for index in parents
            .iter()
            .flat_map(|parent| parent.lives())
            .filter(|life| !going_on.contains(life))
        {
            let life = &mut self.lives[index];
            if !repeats.contains(&index)
                && (life.ended.is_none() || life.ended_by_merge && !is_merge)
            {
                (life.ended, life.ended_by_merge) = (Some(commit), is_merge);
            }
        }
        repeats
            .into_iter()
            .filter(|life| !going_on.contains(life))
            .for_each(|life| self.lives[life].is_repeat = true);
        alive
    }
}

impl Alive {
    pub fn lives(&self) -> impl Iterator<Item = usize> {
        self.findings
            .iter()
            .copied()
            .chain(self.gains.iter().map(|gain| gain.life))
    }
}
