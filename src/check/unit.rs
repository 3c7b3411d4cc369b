//! One agent of a snapshot, and the files through which it holds access.

use super::{
    load::Examined,
    memo::Job,
    outputs::{OutputFile, Outputs},
};
use crate::{
    document::Fault,
    harness::Reading,
    model::{Capabilities, Capability, Target},
    rules::{Agent, Kind},
};
use std::sync::Arc;

#[derive(Clone)]
pub struct Unit {
    pub(super) examined: Arc<Examined>,
    /// A role's.
    pub(super) outputs: Option<Arc<Job<Outputs>>>,
    /// A fault in another file stops its harness from loading it.
    pub is_stopped: bool,
    pub is_excluded: bool,
}

/// Tells a unit from every other of its snapshot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct UnitId(usize);

/// A role, one of its outputs, or a hand-written agent.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub unit: &'a Unit,
    pub path: &'a str,
    pub name: &'a str,
    /// As its own harness reads it; `None` for a role itself, and for a file that can't be read.
    pub reading: Option<&'a Reading>,
    /// As the others that open its folder do.
    pub borrowed: &'a [Reading],
    pub output: Option<&'a OutputFile>,
}

impl Unit {
    pub(super) fn new(examined: Arc<Examined>) -> Self {
        Self {
            examined,
            outputs: None,
            is_stopped: false,
            is_excluded: false,
        }
    }

    pub fn id(&self) -> UnitId {
        UnitId(std::ptr::from_ref(self).addr())
    }

    pub fn agent(&self) -> &Agent {
        &self.examined.agent
    }

    /// Why its file can't be read.
    pub fn fault(&self) -> Option<&Fault> {
        self.examined.fault.as_ref()
    }

    pub fn outputs(&self) -> Option<&Outputs> {
        self.outputs.as_deref().map(|job| &**job)
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.examined, &other.examined)
            && self.outputs.as_ref().map(Arc::as_ptr) == other.outputs.as_ref().map(Arc::as_ptr)
            && (self.is_stopped, self.is_excluded) == (other.is_stopped, other.is_excluded)
    }

    /// Its own file first. One that can't be read holds what it evidently states.
    pub fn holders(&self) -> Vec<Holder<'_>> {
        let agent = self.agent();
        let own = Holder {
            unit: self,
            path: &agent.path,
            name: &agent.name,
            reading: None,
            borrowed: &[],
            output: None,
        };
        let mut holders = match &agent.kind {
            Kind::HandWritten(reading, borrowed) => vec![Holder {
                reading: Some(reading),
                borrowed,
                ..own
            }],
            Kind::Unknown(meant) if !meant.is_empty() => meant
                .iter()
                .map(|it| Holder {
                    name: &it.name,
                    reading: Some(it),
                    ..own
                })
                .collect(),
            _ => vec![own],
        };
        for file in self.outputs().iter().flat_map(|outputs| &outputs.files) {
            let Some((reading, borrowed)) = file.readings.split_first() else {
                continue;
            };
            holders.push(Holder {
                path: &file.path,
                reading: Some(reading),
                borrowed,
                output: Some(file),
                ..own
            });
        }
        holders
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
        self.output.is_none()
    }

    /// Whether it is an output that `sync` wrote and nobody edited.
    pub fn is_generated(&self) -> bool {
        self.output.is_some_and(|file| !file.is_edited())
    }

    pub fn is_readable(&self) -> bool {
        self.unit.fault().is_none()
    }

    /// Tells it from every other holder of its snapshot.
    pub fn identity(&self) -> (UnitId, &'a str, &'a str) {
        (self.unit.id(), self.path, self.name)
    }

    /// What it really gets, or what a role declares and gives to some output.
    pub fn capabilities(&self) -> Capabilities {
        match self.reading {
            _ if self.unit.is_stopped || !self.is_readable() => Capabilities::NONE,
            Some(reading) => reading.effective(),
            None => self.stated(),
        }
    }

    /// What its file states, whether or not it loads.
    pub fn stated(&self) -> Capabilities {
        match self.reading {
            Some(reading) => reading.capabilities(),
            // Nothing can be made of the file, and hardly an agent is meant not to read.
            None if !self.is_readable() => self.agent().capabilities() | Capability::Read,
            None => {
                self.agent().capabilities()
                    - self
                        .unit
                        .outputs()
                        .map_or(Capabilities::NONE, |outputs| outputs.idle)
            }
        }
    }
}
