//! One line of the ledger.

use crate::{
    history::{Change, PermissionChange},
    model::Capabilities,
};
use serde::Serialize;

/// How much an entry matters to a reviewer, most first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    /// Bypassed approval, weakened confinement, or writing or running what was denied.
    Grave,
    /// Any other gain to an existing actor.
    Gain,
    Loss,
    /// An addition, a removal or a pure rename.
    Routine,
}

impl Weight {
    pub(super) fn of(entry: &PermissionChange) -> Self {
        match entry.change {
            _ if entry.bypasses_approval => Self::Grave,
            Change::Added | Change::Removed => Self::Routine,
            _ if !(entry.gained & Capabilities::CHANGING).is_empty() => Self::Grave,
            _ if !entry.gained.is_empty() => Self::Gain,
            _ if !entry.lost.is_empty() => Self::Loss,
            _ => Self::Routine,
        }
    }

    pub fn stands_out(self) -> bool {
        self <= Self::Gain
    }
}

/// What one commit did alike to one or more actors.
#[derive(Serialize)]
pub struct LedgerLine {
    pub weight: Weight,
    /// As in "gained write, shell". It holds no users' text.
    pub action: String,
    /// The harness's title, or "role".
    pub harness: &'static str,
    pub agents: String,
    /// Requests that show it; empty if there are none.
    pub examples: String,
    pub entries: Vec<LedgerEntry>,
}

#[derive(Serialize)]
pub struct LedgerEntry {
    pub agent: String,
    pub path: String,
    /// What it has after the commit, or had until it was removed; or its change of access.
    pub holds: String,
    /// Whether the commit may no longer have the file.
    pub is_gone: bool,
}
