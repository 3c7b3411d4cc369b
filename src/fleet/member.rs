//! All that a fleet keeps of one repository.

use super::report::{Breach, Expiring, Row, Widening};
use serde::Deserialize;
use std::collections::BTreeSet;

/// Nothing in it names its repository yet, since that name depends on the others'.
#[derive(Default, PartialEq)]
pub struct Member {
    pub row: Row,
    pub breaches: Vec<Breach>,
    pub widenings: Vec<Widening>,
    pub autoruns: BTreeSet<Declared>,
    pub exceptions: Vec<Expiring>,
}

/// An autorun, and the line that declares it.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Declared {
    pub kind: String,
    pub target: String,
    pub path: String,
    pub line: usize,
}

impl Member {
    /// One that could not be read.
    pub fn broken(source: &str, error: String) -> Self {
        let file = source
            .rsplit(['/', '\\'])
            .find(|part| !part.is_empty())
            .unwrap_or(source);
        let row = Row {
            own_name: plain_name(file),
            source: source.to_owned(),
            error: Some(error),
            ..Row::default()
        };
        Self {
            row,
            ..Self::default()
        }
    }

    /// Marks it incomplete, for this reason.
    pub fn doubt(&mut self, notice: &str) {
        self.row.complete = false;
        if self.row.notices.iter().all(|known| known != notice) {
            self.row.notices.push(notice.to_owned());
        }
    }
}

/// The same for a clone and its bare mirror.
pub fn plain_name(name: &str) -> String {
    name.strip_suffix(".git")
        .filter(|rest| !rest.is_empty())
        .unwrap_or(name)
        .to_owned()
}
