//! Ranks the members and joins their lists. The result is the same in whatever groups they came.

use super::{
    member::Member,
    report::{Breach, Expiring, Fleet, Place, Row, SharedAutorun, Widening},
};
use rustc_hash::FxHashSet;
use std::{cmp::Reverse, collections::BTreeMap};

pub fn merge(mut members: Vec<Member>) -> Fleet {
    members.sort_by(|one, other| identity(&one.row).cmp(&identity(&other.row)));
    // Shards may overlap.
    members.dedup();
    name(&mut members);
    for member in &mut members {
        (member.row.breaches, member.row.widenings) =
            (member.breaches.len(), member.widenings.len());
    }
    members.sort_by_cached_key(|member| Reverse(urgency(&member.row)));

    let mut fleet = Fleet {
        schema: 1,
        since: members.iter().filter_map(|member| member.row.since).min(),
        until: members.iter().filter_map(|member| member.row.until).max(),
        ..Fleet::default()
    };
    let mut autoruns: BTreeMap<(String, String), Vec<Place>> = BTreeMap::new();
    for member in members {
        let name = || member.row.name.clone();
        fleet
            .breaches
            .extend(member.breaches.into_iter().map(|it| Breach {
                repository: name(),
                ..it
            }));
        fleet
            .access_changes
            .extend(member.widenings.into_iter().map(|it| Widening {
                repository: name(),
                ..it
            }));
        fleet
            .exceptions
            .extend(member.exceptions.into_iter().map(|it| Expiring {
                repository: name(),
                ..it
            }));
        for declared in member.autoruns {
            let place = Place {
                repository: name(),
                path: declared.path,
                line: declared.line,
            };
            autoruns
                .entry((declared.kind, declared.target))
                .or_default()
                .push(place);
        }
        fleet.repositories.push(member.row);
    }
    for ((kind, target), places) in autoruns {
        let mut repositories: Vec<String> = places
            .iter()
            .map(|place| place.repository.clone())
            .collect();
        repositories.dedup();
        fleet.autoruns.push(SharedAutorun {
            kind,
            target,
            repositories,
            places,
        });
    }
    fleet
        .autoruns
        .sort_by_key(|autorun| Reverse(autorun.repositories.len()));
    fleet
}

fn identity(row: &Row) -> impl Ord + '_ {
    (&row.own_name, &row.source, row.until, row.since, &row.error)
}

/// What is not known comes before what is known to be wrong.
fn urgency(row: &Row) -> impl Ord + use<> {
    let open = [row.breaches, row.figure("errors"), row.figure("gains")];
    (
        row.error.is_some(),
        open,
        !row.complete,
        row.widenings,
        row.figure("warnings"),
    )
}

/// Gives each member a name that no other has.
fn name(members: &mut [Member]) {
    for namesakes in members.chunk_by_mut(|one, other| one.row.own_name == other.row.own_name) {
        let is_alone = namesakes.len() == 1;
        for Member { row, .. } in namesakes {
            row.name = if is_alone { &row.own_name } else { &row.source }.clone();
        }
    }
    let mut taken = FxHashSet::default();
    for Member { row, .. } in members {
        let mut numbered = (2..).map(|number| format!("{} ({number})", row.name));
        let free = if taken.contains(&row.name) {
            numbered.find(|name| !taken.contains(name))
        } else {
            None
        };
        row.name = free.unwrap_or(row.name.clone());
        taken.insert(row.name.clone());
    }
}
