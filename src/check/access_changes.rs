//! Compare: how each actor's access differs from what it was.

use super::{
    actor::Actor,
    assessment::Assessment,
    comparison::Comparison,
    unit::{Holder, Unit},
};
use crate::{
    access::{self, Access, Action, Answer, Change, Changed, Direction, Merged},
    harness::{Kind, Reading},
    model::{Capabilities, Target},
};
use std::sync::{Arc, LazyLock};

static NOTHING: LazyLock<Access> = LazyLock::new(Access::none);

pub struct AccessChange<'a> {
    pub actor: Actor,
    /// `None` for the session.
    pub holder: Option<Holder<'a>>,
    /// Whether the harness only opens a file that is another's.
    pub is_borrowed: bool,
    /// Whether the agent itself came or went.
    pub is_whole_agent: bool,
    /// Where a skill's own file approves more, all that it newly approves; together that is one cause.
    pub approvals: Option<Arc<[String]>>,
    pub change: Change,
}

impl AccessChange<'_> {
    pub(super) fn new(actor: Actor, change: Change) -> Self {
        Self {
            actor,
            holder: None,
            is_borrowed: false,
            is_whole_agent: false,
            approvals: None,
            change,
        }
    }
}

/// Which changes are wanted. The rules need only the rises.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Extent {
    Rises,
    BothWays,
    /// Also all that a new agent may do, and a removed one could.
    WithWholeAgents,
}

/// An earlier access, and those of each other side of a merge with its base.
pub(super) type Earlier = (Arc<Access>, Vec<(Arc<Access>, Option<Arc<Access>>)>);

/// A snapshot against its parents. In a merge, `bases` holds for each two parents their merge bases.
pub struct Sides<'a> {
    pub child: &'a Assessment,
    pub parents: Vec<Comparison<'a>>,
    pub bases: Vec<([usize; 2], Comparison<'a>)>,
}

/// What a harness reads in a holder's file.
fn reading_by<'a>(holder: &Holder<'a>, harness: Target) -> Option<&'a Reading> {
    holder
        .reading
        .into_iter()
        .chain(holder.borrowed)
        .find(|reading| reading.harness == harness)
}

impl<'a> Sides<'a> {
    /// For each other parent, what `find` gives in it and in each base that it has with this one.
    pub fn others<T: Clone>(
        &self,
        parent: usize,
        find: impl Fn(&Comparison<'a>) -> Option<T>,
    ) -> Vec<(T, Option<T>)> {
        let mut found = Vec::new();
        for (other, comparison) in self
            .parents
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != parent)
        {
            let Some(side) = find(comparison) else {
                continue;
            };
            let bases = self
                .bases
                .iter()
                .filter(|(pair, _)| pair.contains(&parent) && pair.contains(&other));
            let bases: Vec<Option<T>> = bases.map(|(_, base)| find(base)).collect();
            found.extend(bases.is_empty().then(|| (side.clone(), None)));
            found.extend(bases.into_iter().map(|base| (side.clone(), base)));
        }
        found
    }

    /// What a holder is held against in one parent: its earlier self, or for a newcomer the agent
    /// whose name it takes, or the file that could not be read.
    pub fn predecessor(
        &self,
        comparison: &Comparison<'a>,
        holder: &Holder<'a>,
    ) -> Option<Holder<'a>> {
        let parent = comparison.parent;
        let namesake = || {
            parent
                .holders_named(holder.harness()?, &holder.agent().project, holder.name)
                .find(|other| other.path != holder.path)
        };
        let unread = || {
            let is_same_file =
                |unit: &&Unit| unit.fault().is_some() && *unit.agent().path == *holder.path;
            let holders = parent.units.iter().find(is_same_file)?.holders();
            holders.into_iter().find(|holder| holder.reading.is_none())
        };
        // The two formats of one agent are not each other's rivals.
        let is_twin = |other: &Holder| {
            holder
                .reading
                .is_some_and(|own| own.facts.are_twins(holder.path, other.path))
        };
        comparison
            .earlier(holder)?
            .or_else(|| namesake().filter(|other| !is_twin(other)))
            .or_else(unread)
    }

    /// The capabilities that a holder has over some parent, and that no other side of a merge gave it.
    pub fn gained(&self, holder: &Holder<'a>) -> Capabilities {
        let over = |(index, comparison): (usize, &Comparison<'a>)| {
            let before = self.predecessor(comparison, holder)?;
            let others = self.others(index, |side| Some(side.in_parent(holder)?.stated()));
            let made: Capabilities = others
                .into_iter()
                .map(|(side, base)| side - base.unwrap_or_default())
                .collect();
            Some(holder.stated() - before.stated() - made)
        };
        self.parents.iter().enumerate().filter_map(over).collect()
    }

    /// The holders that differ from those of some parent, each once.
    pub fn changed_holders(&self) -> Vec<Holder<'a>> {
        let mut seen = rustc_hash::FxHashSet::default();
        let after = self
            .parents
            .iter()
            .flat_map(|comparison| &comparison.holders)
            .filter_map(|(_, after)| *after);
        after
            .filter(|holder| seen.insert(holder.identity()))
            .collect()
    }

    pub fn changes(&self, extent: Extent) -> Vec<AccessChange<'a>> {
        let mut all = self.of_sessions(extent);
        all.extend(self.of_invoked(extent));
        let holders = self.changed_holders();
        let in_use: Vec<Target> = match holders.iter().any(|holder| !holder.borrowed.is_empty()) {
            true => self
                .child
                .harnesses_in_use()
                .iter()
                .map(|harness| harness.id())
                .collect(),
            false => Vec::new(),
        };
        let of_agents =
            crate::parallel::map(&holders, |holder| self.of_agent(holder, &in_use, extent));
        all.extend(of_agents.into_iter().flatten());
        if extent == Extent::WithWholeAgents {
            all.extend(self.of_removed_agents());
        }
        all
    }

    pub(super) fn compare(
        &self,
        after: &Access,
        before: &dyn Fn(usize) -> Option<Earlier>,
        extent: Extent,
    ) -> Vec<Change> {
        let mut changes: Vec<Change> = Vec::new();
        for (index, (before, others)) in
            (0..self.parents.len()).filter_map(|index| Some((index, before(index)?)))
        {
            let merged: Vec<Merged> = others
                .iter()
                .map(|(side, base)| Merged {
                    side,
                    base: base.as_deref(),
                })
                .collect();
            let mut found = access::widenings(&before, after, &merged);
            if extent > Extent::Rises && index == 0 {
                found.extend(access::narrowings(&before, after, &merged));
            }
            // What rises over both parents is one change.
            found.retain(|change| {
                changes.iter().all(|known| {
                    known.what != change.what
                        || known.now != change.now && change.example().is_none()
                })
            });
            changes.extend(found);
        }
        changes
    }

    /// An agent that moves to another project leaves the old one's guards, which stay as they are.
    /// That is one cause, and weakens none.
    fn less_move(&self, holder: &Holder<'a>, changes: Vec<Change>) -> Vec<Change> {
        let mut earlier = self
            .parents
            .iter()
            .filter_map(|side| self.predecessor(side, holder));
        let Some(earlier) = earlier.find(|it| it.agent().project != holder.agent().project) else {
            return changes;
        };
        let is_left = |change: &Change| {
            change.weakens_guard
                && change
                    .was
                    .as_ref()
                    .is_some_and(|was| was.path() != earlier.path)
        };
        let (mut left, own): (Vec<_>, Vec<_>) = changes.into_iter().partition(is_left);
        left.iter_mut()
            .for_each(|change| change.weakens_guard = false);
        [own, one_for_each_action(left)].concat()
    }

    fn of_agent(
        &self,
        holder: &Holder<'a>,
        in_use: &[Target],
        extent: Extent,
    ) -> Vec<AccessChange<'a>> {
        let is_shadowed = |reading: &Reading| {
            self.child
                .holders_named(reading.harness, &holder.agent().project, holder.name)
                .next()
                .is_some()
        };
        let borrowed = holder.borrowed.iter().filter(|reading| {
            in_use.contains(&reading.harness) && reading.loaded && !is_shadowed(reading)
        });
        let is_new = self.parents.iter().all(|comparison| {
            comparison.earlier(holder).is_some() && self.predecessor(comparison, holder).is_none()
        });
        let mut all = Vec::new();
        for reading in holder.reading.into_iter().chain(borrowed) {
            let is_borrowed = Some(reading.harness) != holder.harness();
            let access =
                |holder: Holder<'a>| Some(reading_by(&holder, reading.harness)?.access.clone());
            let before = |index: usize| {
                let earlier = self.predecessor(&self.parents[index], holder)?;
                let before =
                    access(earlier).or_else(|| (!is_borrowed).then(|| Arc::new(Access::none())))?;
                Some((
                    before,
                    self.others(index, |side| access(side.in_parent(holder)?)),
                ))
            };
            let changes = match is_new {
                true if extent == Extent::WithWholeAgents && !is_borrowed => {
                    one_for_each_action(access::widenings(&NOTHING, &reading.access, &[]))
                }
                // A new agent is no gain, but what starts with it is news.
                true if is_borrowed || self.parents.is_empty() => Vec::new(),
                true => {
                    let unstarted = Access {
                        autoruns: Vec::new(),
                        ..Access::clone(&reading.access)
                    };
                    access::widenings(&unstarted, &reading.access, &[])
                }
                false => self.less_move(holder, self.compare(&reading.access, &before, extent)),
            };
            let actor = Actor::new(
                reading.harness,
                &holder.agent().project,
                Kind::Agent,
                holder.name,
            );
            all.extend(changes.into_iter().map(|change| AccessChange {
                actor: actor.clone(),
                holder: Some(*holder),
                is_borrowed,
                is_whole_agent: is_new && extent == Extent::WithWholeAgents,
                approvals: None,
                change,
            }));
        }
        all.extend(
            (extent > Extent::Rises)
                .then(|| self.of_unreadable(holder))
                .flatten(),
        );
        all
    }

    /// A file that can't be read may grant anything.
    fn of_unreadable(&self, holder: &Holder<'a>) -> Option<AccessChange<'a>> {
        let is_first = holder
            .unit
            .holders()
            .first()
            .is_some_and(|first| first.identity() == holder.identity());
        let harness = self
            .child
            .view
            .agent_of(holder.path)
            .filter(|_| !holder.is_readable() && is_first)?;
        let is_edited = |comparison: &Comparison| {
            comparison.parent.snapshot().files.get(holder.path)
                != self.child.snapshot().files.get(holder.path)
        };
        let what = Changed::Answer {
            action: Action::Run,
            example: None,
            before: Answer::Unknown,
            after: Answer::Unknown,
        };
        self.parents.iter().all(is_edited).then(|| AccessChange {
            actor: Actor::new(
                harness.id(),
                &holder.agent().project,
                Kind::Agent,
                holder.name,
            ),
            holder: Some(*holder),
            is_borrowed: false,
            is_whole_agent: true,
            approvals: None,
            change: Change {
                direction: Direction::Unknown,
                what,
                was: None,
                now: None,
                weakens_guard: false,
                start: None,
            },
        })
    }

    fn of_removed_agents(&self) -> Vec<AccessChange<'a>> {
        let removed = |comparison: &Comparison<'a>| {
            comparison
                .holders
                .iter()
                .filter_map(|(before, after)| before.filter(|_| after.is_none()))
                .collect::<Vec<Holder>>()
        };
        let each: Vec<Vec<Holder>> = self.parents.iter().map(removed).collect();
        let is_gone_from_all = |holder: &&Holder| {
            each[1..].iter().all(|gone| {
                gone.iter()
                    .any(|it| (it.path, it.name) == (holder.path, holder.name))
            })
        };
        let mut all = Vec::new();
        for holder in each.first().into_iter().flatten().filter(is_gone_from_all) {
            let Some(reading) = holder.reading else {
                continue;
            };
            let actor = Actor::new(
                reading.harness,
                &holder.agent().project,
                Kind::Agent,
                holder.name,
            );
            let changes =
                one_for_each_action(access::narrowings(&reading.access, &NOTHING, &[])).into_iter();
            all.extend(changes.map(|change| AccessChange {
                actor: actor.clone(),
                holder: Some(*holder),
                is_borrowed: false,
                is_whole_agent: true,
                approvals: None,
                change,
            }));
        }
        all
    }
}

fn one_for_each_action(mut changes: Vec<Change>) -> Vec<Change> {
    changes.dedup_by_key(|change| {
        change
            .action()
            .filter(|action| *action != Action::Start)
            .ok_or_else(|| change.example().cloned())
    });
    changes
}
