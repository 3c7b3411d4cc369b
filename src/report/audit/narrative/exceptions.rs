//! The exceptions in force: who accepted what, why, and until when.

use super::{
    folding::{Folded, Room, grouped, listed},
    stamp::Stamp,
};
use crate::{
    history::{Audit, Exception},
    report::clipped,
};
use serde::Serialize;

/// Those that one commit added for one reason.
#[derive(Serialize)]
pub struct Excused {
    /// The rules, and whose findings.
    pub what: String,
    pub reason: String,
    /// As in "expires soon, on 2027-01-15".
    pub term: String,
    pub expires_soon: bool,
    /// Who added them, on which day and in which commit.
    pub by: String,
}

pub fn in_force(audit: &Audit, room: Room) -> Folded<Excused> {
    let groups = grouped(&audit.exceptions, |it| {
        (
            it.added.as_ref().map(|event| &event.commit),
            it.in_policy,
            &it.reason,
            it.until,
        )
    });
    let expiring = groups.iter().filter(|group| group[0].expires_soon).count();
    Folded::first(
        room.exceptions().max(expiring).min(room.records),
        groups.iter().map(|group| excused(group, room)),
    )
}

fn excused(group: &[&Exception], room: Room) -> Excused {
    let first = group[0];
    let rules = listed(
        group
            .iter()
            .map(|it| it.rule.as_ref().unwrap_or(&it.fingerprint)),
        room.names,
    );
    let whose = listed(
        group
            .iter()
            .filter_map(|it| it.component.as_ref().or(it.path.as_ref())),
        room.names,
    );
    Excused {
        what: if whose.is_empty() {
            rules
        } else {
            format!("{rules} for {whose}")
        },
        reason: clipped(&first.reason, 200),
        term: match first.until {
            Some(day) if first.expires_soon => format!("expires soon, on {day}"),
            Some(day) => format!("until {day}"),
            None => "no end".to_owned(),
        },
        expires_soon: first.expires_soon,
        by: match first.added.as_ref().map(Stamp::from) {
            Some(stamp) => format!("{}, {}, {}", stamp.author, stamp.day, stamp.commit),
            None if first.in_policy => "the policy".to_owned(),
            None => "not in this history".to_owned(),
        },
    }
}
