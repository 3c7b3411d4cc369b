//! The months, each with the causes of its movement.

use super::{
    findings::commit_of,
    folding::{Folded, Room, grouped, listed},
    stamp::Stamp,
};
use crate::{
    history::{Audit, Effect, Month, Move},
    report::terminal,
};
use serde::Serialize;

#[derive(Serialize)]
pub struct MonthRow<'a> {
    #[serde(flatten)]
    pub figures: &'a Month,
    pub is_before_window: bool,
    pub causes: Folded<Cause>,
}

impl MonthRow<'_> {
    /// Agents, those that are compliant, their share, components, those that are compliant, introduced and fixed.
    pub fn numbers(&self) -> [String; 7] {
        let Month {
            share,
            introduced,
            fixed,
            ..
        } = self.figures;
        [
            share.agents.to_string(),
            share.compliant.to_string(),
            terminal::share(share.compliant_percent),
            share.components.to_string(),
            share.compliant_components.to_string(),
            introduced.to_string(),
            fixed.to_string(),
        ]
    }
}

/// Like findings that began or ceased to count against compliance together.
#[derive(Serialize)]
pub struct Cause {
    /// As in "prose-claim introduced". It holds no users' text.
    pub what: String,
    pub agents: String,
    pub stamp: Option<Stamp>,
}

/// Oldest first; the earliest are folded.
pub fn months(audit: &Audit, room: Room) -> Folded<MonthRow<'_>> {
    let earlier = audit.earlier_months.iter().map(|month| (month, true));
    let all: Vec<_> = earlier
        .chain(audit.months.iter().map(|month| (month, false)))
        .collect();
    // The months before the first component say nothing.
    let says_something =
        |(month, _): &(&Month, bool)| month.share.components + month.introduced + month.fixed > 0;
    let first = all
        .iter()
        .position(says_something)
        .unwrap_or(audit.earlier_months.len());
    let newest_first = all[first..]
        .iter()
        .rev()
        .map(|&(month, is_before_window)| MonthRow {
            figures: month,
            is_before_window,
            causes: causes(&month.moves, room),
        });
    let mut months = Folded::first(room.records, newest_first);
    months.shown.reverse();
    months
}

fn causes(moves: &[Move], room: Room) -> Folded<Cause> {
    let cause = |group: Vec<&Move>| {
        let effect = match group[0].effect {
            Effect::Introduced => "introduced",
            Effect::ExceptionEnded => "no longer accepted",
            Effect::Fixed => "fixed",
            Effect::Accepted => "accepted",
        };
        let culprits = group.iter().map(|it| it.agent.as_ref().unwrap_or(&it.path));
        Cause {
            what: format!("{} {effect}", group[0].rule),
            agents: listed(culprits, room.names),
            stamp: group[0].event.as_ref().map(Stamp::from),
        }
    };
    let groups = grouped(moves, |it| (it.effect, it.rule, commit_of(&it.event)));
    Folded::first(room.rows.div_ceil(2), groups.into_iter().map(cause))
}
