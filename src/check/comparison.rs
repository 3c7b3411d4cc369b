//! The agents in which a snapshot differs from an earlier one.

use super::{
    assessment::Assessment,
    pairing::pair,
    unit::{Holder, Unit, UnitId},
};
use crate::rules::Kind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A holder before and after, with `None` for one that was added or removed.
pub type Pair<'a> = (Option<Holder<'a>>, Option<Holder<'a>>);

pub struct Comparison<'a> {
    pub parent: &'a Assessment,
    /// Those that may differ. The rest have the same inputs in both, and are never looked at.
    pub holders: Vec<Pair<'a>>,
    /// The position in `holders` of each one of the later snapshot.
    positions: FxHashMap<(UnitId, &'a str, &'a str), usize>,
}

fn differing<'a>(units: &'a [Unit], others: &[Unit]) -> Vec<Holder<'a>> {
    let others: FxHashMap<_, &Unit> = others
        .iter()
        .map(|unit| (Arc::as_ptr(&unit.examined), unit))
        .collect();
    let differs = |unit: &&Unit| {
        others
            .get(&Arc::as_ptr(&unit.examined))
            .is_none_or(|other| !unit.is_same(other))
    };
    let units: Vec<&Unit> = units.iter().filter(differs).collect();
    let roles: Vec<&&Unit> = units.iter().filter(|unit| unit.outputs.is_some()).collect();
    crate::parallel::map(&roles, |unit| unit.outputs().is_some());
    units.into_iter().flat_map(Unit::holders).collect()
}

impl<'a> Comparison<'a> {
    pub fn new(parent: &'a Assessment, child: &'a Assessment) -> Self {
        let (before, after) = (
            differing(&parent.units, &child.units),
            differing(&child.units, &parent.units),
        );
        let earlier = pair(&before, &after);
        let paired: FxHashSet<usize> = earlier.iter().flatten().copied().collect();
        let kept = earlier
            .iter()
            .zip(&after)
            .map(|(old, holder)| (old.map(|old| before[old]), Some(*holder)));
        let removed = before
            .iter()
            .enumerate()
            .filter(|(old, _)| !paired.contains(old))
            .map(|(_, holder)| (Some(*holder), None));
        let positions = after
            .iter()
            .enumerate()
            .map(|(position, holder)| (holder.identity(), position))
            .collect();
        Self {
            parent,
            holders: kept.chain(removed).collect(),
            positions,
        }
    }

    /// A holder's earlier self: `None` if it is unchanged, `Some(None)` if it is new.
    pub fn earlier(&self, holder: &Holder<'a>) -> Option<Option<Holder<'a>>> {
        Some(self.holders[*self.positions.get(&holder.identity())?].0)
    }

    /// The same, with an unchanged holder as its own earlier self.
    pub fn in_parent(&self, holder: &Holder<'a>) -> Option<Holder<'a>> {
        self.earlier(holder).unwrap_or(Some(*holder))
    }

    /// The names of the agents whose findings may differ.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.holders
            .iter()
            .flat_map(|(before, after)| before.iter().chain(after))
            .map(|holder| holder.agent().name.as_str())
    }

    /// The file of a role or a hand-written agent that was edited.
    pub fn touched(&self) -> Option<&'a str> {
        let content = |holder: &Holder<'a>| {
            let agent = holder.agent();
            (
                holder.path,
                &agent.text[agent.region.clone()],
                agent.reading().map(|own| own.keys_except(&[])),
            )
        };
        let is_agent = |holder: &Holder| {
            holder.is_definition() && !matches!(holder.agent().kind, Kind::Aiox(..))
        };
        let changed = self
            .holders
            .iter()
            .filter(|(before, after)| before.as_ref().map(content) != after.as_ref().map(content));
        changed
            .filter_map(|(before, after)| after.or(*before))
            .find(is_agent)
            .map(|holder| holder.path)
    }
}
