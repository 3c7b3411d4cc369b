//! What one snapshot holds, and what is wrong with it.

use super::{
    Outputs, Scope,
    inventory::{Definition, Findings},
    personas::Personas,
};
use crate::{
    harness::Reading,
    model::{Capabilities, Target},
    rules::Agent,
    snapshot::Snapshot,
};
use std::sync::Arc;

pub struct Assessment {
    pub scope: Arc<Scope>,
    pub snapshot: Snapshot,
    pub units: Vec<Unit>,
    /// Lock records whose role is gone.
    pub orphans: Vec<Arc<Outputs>>,
    pub personas: Personas,
    /// At the rules' own severities, before any exception; see `Policy`.
    pub findings: Findings,
}

/// One agent of a snapshot.
#[derive(Clone)]
pub struct Unit {
    pub(super) definition: Arc<Definition>,
    /// A role's outputs, if it was in focus.
    pub outputs: Option<Arc<Outputs>>,
    /// Another agent's fault stops its harness from loading it.
    pub is_stopped: bool,
    pub is_excluded: bool,
}

/// Something that holds capabilities: a role, one of its outputs, or a hand-written agent.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub unit: &'a Unit,
    pub path: &'a str,
    /// `None` for a role itself.
    pub reading: Option<&'a Reading>,
    /// An output that `sync` wrote and nobody edited.
    pub is_generated: bool,
}

impl Unit {
    pub(super) fn new(definition: Arc<Definition>) -> Self {
        Self {
            definition,
            outputs: None,
            is_stopped: false,
            is_excluded: false,
        }
    }

    pub fn agent(&self) -> &Agent {
        &self.definition.agent
    }

    /// Why its file can't be read.
    pub fn fault(&self) -> Option<&crate::document::Fault> {
        self.definition.fault.as_ref()
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.definition, &other.definition)
            && self.outputs.as_ref().map(Arc::as_ptr) == other.outputs.as_ref().map(Arc::as_ptr)
            && (self.is_stopped, self.is_excluded) == (other.is_stopped, other.is_excluded)
    }

    /// The definition first.
    pub fn holders(&self) -> impl Iterator<Item = Holder<'_>> {
        let agent = self.agent();
        let files = self
            .outputs
            .iter()
            .flat_map(|outputs| &outputs.files)
            .filter(|file| !file.readings.is_empty());
        let outputs = files.map(|file| Holder {
            unit: self,
            path: &file.path,
            reading: file.readings.first(),
            is_generated: !file.is_edited(),
        });
        std::iter::once(Holder {
            unit: self,
            path: &agent.path,
            reading: agent.reading(),
            is_generated: false,
        })
        .chain(outputs)
    }
}

impl<'a> Holder<'a> {
    pub fn agent(&self) -> &'a Agent {
        self.unit.agent()
    }

    pub fn harness(&self) -> Option<Target> {
        self.reading.map(|reading| reading.harness)
    }

    pub fn is_definition(&self) -> bool {
        self.path == &*self.agent().path
    }

    /// What it really gets, or as a role declares.
    pub fn capabilities(&self) -> Capabilities {
        match self.reading {
            _ if self.unit.is_stopped => Capabilities::NONE,
            Some(reading) => reading.effective(),
            None => self.agent().capabilities(),
        }
    }

    /// What it was meant to get, so that mending a file that did not load is no gain.
    pub(super) fn intended(&self) -> Capabilities {
        match (self.reading, self.agent().valid_role()) {
            (Some(reading), _) => reading.capabilities,
            (None, Some(role)) => role.capabilities,
            (None, None) => Capabilities::ALL,
        }
    }
}

impl Assessment {
    /// The agents that the configuration does not exclude.
    pub fn agents(&self) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(|unit| !unit.is_excluded)
    }
}
