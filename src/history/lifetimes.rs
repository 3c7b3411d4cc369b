//! Follows each finding from the commit that has it while no parent does, to the one that ends it.

use crate::{
    check::{Assessment, Step},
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
    /// Gains that still stand, each with the path and name that its agent now has.
    pub gains: Vec<(usize, Arc<str>, String)>,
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
        let findings = assessment.findings.iter().map(|finding| {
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

    /// `parents` go with the step's comparisons; `about_change` are its gains and weakenings.
    pub fn advance(
        &mut self,
        commit: usize,
        step: &Step,
        parents: &[&Alive],
        about_change: &[Arc<Finding>],
    ) -> Alive {
        let mut alive = Alive::default();
        let mut repeats = Vec::new();
        for (index, finding) in step.child.findings.iter().enumerate() {
            let earlier = || {
                step.comparisons
                    .iter()
                    .zip(parents)
                    .filter_map(|(comparison, parent)| {
                        Some(parent.findings[comparison.continued[index]?])
                    })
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
        let mut standing = FxHashSet::default();
        for (comparison, parent) in step.comparisons.iter().zip(parents) {
            for (life, path, name) in &parent.gains {
                let is_it = |holder: &crate::check::Holder| {
                    holder.path == &**path && holder.agent().name == *name
                };
                let now = match comparison
                    .holders
                    .iter()
                    .find(|(before, _)| before.as_ref().is_some_and(is_it))
                {
                    None => Some((path.clone(), name.clone())),
                    Some((_, after)) => after
                        .filter(|after| {
                            self.lives[*life]
                                .finding
                                .capability
                                .is_none_or(|gained| after.capabilities().has(gained))
                        })
                        .map(|after| (after.agent().path.clone(), after.agent().name.clone())),
                };
                if let Some((path, name)) = now.filter(|_| standing.insert(*life)) {
                    alive.gains.push((*life, path, name));
                }
            }
        }
        for finding in about_change {
            let life = self.begin(finding, Some(commit));
            alive.gains.push((
                life,
                finding.owner.as_str().into(),
                finding.agent.clone().unwrap_or_default(),
            ));
        }
        // A weakened core stands until it is locked and strengthened again.
        let core = &step.child.scope.config.core;
        if core.locked
            && step.comparisons.iter().all(|comparison| {
                !comparison
                    .parent
                    .scope
                    .config
                    .core
                    .loosened_from(core)
                    .is_empty()
            })
        {
            alive.gains.retain(|(life, _, _)| {
                self.lives[*life].finding.agent.is_some()
                    || self.lives[*life].introduced == Some(commit)
            });
        }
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
            .chain(self.gains.iter().map(|(life, _, _)| *life))
    }
}
