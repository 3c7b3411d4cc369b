//! The agents and roles that gain a capability.

use super::gain::{Gain, Gained};
use crate::{
    access::Request,
    check::{
        access_changes::{AccessChange, Sides},
        comparison::Comparison,
        unit::{Holder, UnitId},
    },
    model::{Capabilities, Capability},
    rules::{Gainer, Kind, Subject},
};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// By unit and file. What a role's outputs gain counts towards the role.
pub struct Gainers<'a>(IndexMap<(UnitId, &'a str, &'a str), (Holder<'a>, Capabilities)>);

impl<'a> Gainers<'a> {
    pub fn new(sides: &Sides<'a>) -> Self {
        let holders = sides.changed_holders().into_iter();
        let (outputs, written): (Vec<_>, Vec<_>) = holders.partition(Holder::is_generated);
        let mut through_outputs: FxHashMap<UnitId, Capabilities> = FxHashMap::default();
        for output in &outputs {
            let so_far = through_outputs.entry(output.unit.id()).or_default();
            *so_far = *so_far | (sides.gained(output) & counted_in(sides, output));
        }
        let mut gainers = IndexMap::new();
        for holder in written {
            let mut gained = sides.gained(&holder) | over_namesakes(sides, &holder);
            if holder.is_definition() {
                gained = gained
                    | through_outputs
                        .remove(&holder.unit.id())
                        .unwrap_or_default();
            }
            if !gained.is_empty() {
                gainers.insert(holder.identity(), (holder, gained));
            }
        }
        Self(gainers)
    }

    pub fn units(&self) -> FxHashSet<UnitId> {
        self.0.keys().map(|(unit, ..)| *unit).collect()
    }

    /// Whether the rise is in a capability that its agent gained.
    pub fn explain(&self, rise: &AccessChange) -> bool {
        let capability = rise.change.action().and_then(Capability::of);
        let (Some(holder), Some(capability)) = (rise.holder, capability) else {
            return false;
        };
        let file = if holder.is_generated() {
            &holder.agent().path
        } else {
            holder.path
        };
        let gainer = self.0.get(&(holder.unit.id(), file, holder.name));
        gainer.is_some_and(|(_, gained)| gained.has(capability))
    }

    /// `rises` are those that they explain, and lend their examples.
    pub fn findings(&self, rises: &[&AccessChange]) -> Vec<Gain> {
        let mut examples: FxHashMap<UnitId, Vec<&Request>> = FxHashMap::default();
        for rise in rises {
            if let Some(holder) = rise.holder {
                examples
                    .entry(holder.unit.id())
                    .or_default()
                    .extend(rise.change.example());
            }
        }
        let mut all = Vec::new();
        for (holder, gained) in self.0.values() {
            let gainer = Gainer {
                agent: holder.agent(),
                output: holder
                    .reading
                    .filter(|_| !holder.is_definition() || !holder.is_readable()),
                gained: *gained,
                examples: examples.get(&holder.unit.id()).cloned().unwrap_or_default(),
            };
            all.extend(Gain::each(&Subject::Gain(&gainer), |finding| {
                finding.capability.map_or(Gained::Other, Gained::Capability)
            }));
        }
        all
    }
}

/// The capabilities whose gain in an output is its role's.
fn counted_in<'a>(sides: &Sides<'a>, output: &Holder<'a>) -> Capabilities {
    let predecessor = |comparison| sides.predecessor(comparison, output);
    let earlier: Vec<Holder> = sides.parents.iter().filter_map(predecessor).collect();
    let has_edited_role =
        |before: &Holder| !Arc::ptr_eq(&before.unit.examined, &output.unit.examined);
    if earlier.iter().any(Holder::is_definition) {
        // It takes a hand-written agent's place.
        Capabilities::ALL
    } else if earlier.iter().any(has_edited_role) {
        // What a harness can't withhold beside it is no further gain.
        output.agent().capabilities()
    } else {
        Capabilities::NONE
    }
}

/// What an agent has beyond the one whose name it takes by being renamed.
fn over_namesakes<'a>(sides: &Sides<'a>, holder: &Holder<'a>) -> Capabilities {
    let over = |comparison: &Comparison<'a>| {
        comparison
            .earlier(holder)?
            .filter(|before| before.name != holder.name)?;
        let mut namesakes = comparison.parent.holders_named(
            holder.harness()?,
            &holder.agent().project,
            holder.name,
        );
        Some(holder.stated() - namesakes.next()?.stated())
    };
    let over_each = sides
        .parents
        .iter()
        .map(|comparison| over(comparison).unwrap_or_default());
    over_each.reduce(|all, each| all & each).unwrap_or_default()
}

/// The ways in which AIOX agents declare more than they did.
pub fn declarations(sides: &Sides) -> Vec<Gain> {
    let [comparison] = &sides.parents[..] else {
        return Vec::new();
    };
    let mut all = Vec::new();
    for pair in &comparison.holders {
        let (Some(before), Some(after)) = pair else {
            continue;
        };
        let (Kind::Aiox(was), Kind::Aiox(now)) = (&before.agent().kind, &after.agent().kind) else {
            continue;
        };
        for way in now.declared.widened_from(&was.declared) {
            let subject = Subject::Declaration(after.agent(), &way);
            all.extend(Gain::each(&subject, |_| Gained::Other));
        }
    }
    all
}
