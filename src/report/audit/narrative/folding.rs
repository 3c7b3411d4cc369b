//! Lists cut to the room that a format has.

use crate::report::clipped;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use std::hash::Hash;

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
    /// They can come by the thousand, though each is a record of its own.
    pub fn exceptions(self) -> usize {
        self.rows.saturating_mul(3)
    }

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

/// The part of a list that there is room for.
#[derive(Serialize)]
pub struct Folded<T> {
    pub shown: Vec<T>,
    pub hidden: usize,
}

impl<T> Folded<T> {
    pub(super) fn first(room: usize, items: impl IntoIterator<Item = T>) -> Self {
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

/// Groups keep the order in which they first appear.
pub(super) fn grouped<T, K: Hash + Eq>(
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
pub(super) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>, room: usize) -> String {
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
