//! A commit as people are told of it.

use crate::{history::Event, report::clipped};
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;

/// Enough to stay unique in a large repository.
const COMMIT_ID_LENGTH: usize = 9;

/// Who did something, when, and in which commit.
#[derive(Serialize)]
pub struct Stamp {
    /// The full id, of which `commit` is the start.
    pub id: String,
    pub commit: String,
    pub day: String,
    pub author: String,
    pub subject: String,
}

impl From<&Event> for Stamp {
    fn from(event: &Event) -> Self {
        Self {
            id: event.commit.clone(),
            commit: event.commit.chars().take(COMMIT_ID_LENGTH).collect(),
            day: day(event.date),
            author: clipped(&event.author, 60),
            subject: clipped(&event.subject, 100),
        }
    }
}

pub(super) fn day(moment: Timestamp) -> String {
    TimeZone::system().to_datetime(moment).date().to_string()
}
