//! The audit as every format for people tells it: grouped, ordered, folded and put into words.
//! Its strings still hold users' text as it was written, so each format must escape them.

mod attention;
mod findings;
mod ledger;
mod overview;
mod personas;

pub use attention::Concern;
pub use findings::Episode;
pub use ledger::Weight;
pub use overview::share;

use crate::{
    history::{Audit, Event, Month},
    report::clipped,
};
use findings::{Refusal, RuleTally};
use indexmap::{IndexMap, IndexSet};
use jiff::{Timestamp, tz::TimeZone};
use ledger::{LedgerCommit, PolicyEntry};
use overview::Overview;
use personas::PersonaCard;
use serde::Serialize;
use std::hash::Hash;

/// Enough to stay unique in a large repository.
const COMMIT_ID_LENGTH: usize = 9;

/// How much of each list a format has room for.
#[derive(Clone, Copy)]
pub struct Room {
    pub rows: usize,
    /// Agents named in one row.
    pub names: usize,
    /// Takes the place of both for what must stand out: gains and bypassed approval.
    pub gains: usize,
    /// For months, personas and policy changes, which do not repeat each other.
    pub records: usize,
}

impl Room {
    pub const UNLIMITED: Self = Self {
        rows: usize::MAX,
        names: usize::MAX,
        gains: usize::MAX,
        records: usize::MAX,
    };
    pub const BRIEF: Self = Self {
        rows: 8,
        names: 4,
        ..Self::UNLIMITED
    };
}

#[derive(Serialize)]
pub struct Digest<'a> {
    pub notices: &'a [String],
    pub overview: Overview,
    pub open_errors: Folded<Concern>,
    pub standing_gains: Folded<Concern>,
    /// Newest first, like the two lists after it.
    pub ledger: Folded<LedgerCommit>,
    pub policy: Folded<PolicyEntry>,
    pub refusals: Folded<Refusal>,
    pub rules: Vec<RuleTally>,
    pub drift: Folded<Episode>,
    /// All but drift.
    pub episodes: Folded<Episode>,
    /// Oldest first; the earliest are folded.
    pub months: Folded<&'a Month>,
    pub personas: Folded<PersonaCard>,
}

impl<'a> Digest<'a> {
    pub fn new(audit: &'a Audit, room: Room) -> Self {
        let (open_errors, standing_gains) = attention::concerns(audit, room);
        let (drift, episodes) = findings::episodes(audit, room);
        // The months before the first agent say nothing.
        let first_month = audit
            .months
            .iter()
            .position(|month| month.agents + month.introduced + month.fixed > 0);
        let mut months = Folded::first(
            room.records,
            audit.months[first_month.unwrap_or(0)..].iter().rev(),
        );
        months.shown.reverse();
        Self {
            notices: &audit.notices,
            overview: Overview::new(audit),
            open_errors,
            standing_gains,
            ledger: ledger::commits(audit, room),
            policy: ledger::policy(audit, room),
            refusals: findings::refusals(audit, room),
            rules: findings::tallies(audit),
            drift,
            episodes,
            months,
            personas: Folded::first(
                room.records,
                audit.personas.iter().map(|it| PersonaCard::new(it, room)),
            ),
        }
    }
}

/// The part of a list that there is room for.
#[derive(Serialize)]
pub struct Folded<T> {
    pub shown: Vec<T>,
    pub hidden: usize,
}

impl<T> Folded<T> {
    fn first(room: usize, items: impl IntoIterator<Item = T>) -> Self {
        let mut items = items.into_iter();
        Self {
            shown: items.by_ref().take(room).collect(),
            hidden: items.count(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_empty() && self.hidden == 0
    }
}

/// Who did something, when, and in which commit.
#[derive(Serialize)]
pub struct Stamp {
    pub commit: String,
    pub day: String,
    pub author: String,
    pub subject: String,
}

impl From<&Event> for Stamp {
    fn from(event: &Event) -> Self {
        Self {
            commit: event.commit.chars().take(COMMIT_ID_LENGTH).collect(),
            day: day(event.date),
            author: clipped(&event.author, 60),
            subject: clipped(&event.subject, 100),
        }
    }
}

fn day(moment: Timestamp) -> String {
    TimeZone::system().to_datetime(moment).date().to_string()
}

/// Groups keep the order in which they first appear.
fn grouped<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups: IndexMap<K, Vec<T>> = IndexMap::new();
    items
        .into_iter()
        .for_each(|item| groups.entry(key(&item)).or_default().push(item));
    groups.into_values().collect()
}

/// "a, b and 3 more", without repeats.
fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>, room: usize) -> String {
    let names: IndexSet<String> = names
        .into_iter()
        .map(|name| clipped(name.as_ref(), 160))
        .collect();
    // "and 1 more" would be about as long as the name.
    let room = if names.len() == room.saturating_add(1) {
        names.len()
    } else {
        room
    };
    let Folded { shown, hidden } = Folded::first(room, names);
    if hidden == 0 {
        shown.join(", ")
    } else {
        format!("{} and {hidden} more", shown.join(", "))
    }
}
