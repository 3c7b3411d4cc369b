//! The actors that the core's limits and approved autoruns bind, by harness and project.

use super::{assessment::Assessment, unit::Holder};
use crate::{
    access::Access,
    harness::{self, Harness, Ownership, Part},
    model::Target,
    rules::Offender,
};
use indexmap::IndexMap;

/// A harness in a project, with the other actors that it loads there.
pub struct Place<'a> {
    pub harness: &'static dyn Harness,
    pub project: &'a str,
    pub agents: Vec<Holder<'a>>,
    /// The skills, commands and jobs that have grants or autoruns of their own.
    pub parts: Vec<(&'a Part, Access)>,
    /// Whether the harness is in use, and has settings or agents here. If not, only what is written here counts.
    pub is_started: bool,
}

impl<'a> Place<'a> {
    pub fn session(&self) -> Offender<'a> {
        Offender {
            harness: self.harness.id(),
            project: self.project,
            agent: None,
            part: None,
        }
    }

    pub fn of_agent(&self, holder: &Holder<'a>) -> Offender<'a> {
        Offender {
            agent: Some(holder.agent()),
            ..self.session()
        }
    }

    pub fn of_part(&self, part: &'a Part) -> Offender<'a> {
        Offender {
            part: Some(part),
            ..self.session()
        }
    }
}

#[derive(Default)]
struct Places<'a>(IndexMap<(Target, &'a str), Place<'a>>);

impl<'a> Places<'a> {
    fn at(&mut self, id: Target, project: &'a str) -> Option<&mut Place<'a>> {
        let empty = Place {
            harness: harness::named(id)?,
            project,
            agents: Vec::new(),
            parts: Vec::new(),
            is_started: false,
        };
        Some(self.0.entry((id, project)).or_insert(empty))
    }

    fn start(&mut self, id: Target, project: &'a str) -> Option<&mut Place<'a>> {
        let place = self.at(id, project)?;
        place.is_started = true;
        Some(place)
    }
}

/// Each folder in which a harness has files. One that is in use and has no settings or agents is started at the top.
pub fn places(assessment: &Assessment) -> impl Iterator<Item = Place<'_>> {
    let in_use: Vec<Target> = assessment
        .harnesses_in_use()
        .iter()
        .map(|harness| harness.id())
        .collect();
    let mut places = Places::default();
    for ((id, project), files) in &assessment.parts.of_sessions {
        if files.iter().any(|file| file.is_own()) {
            places.start(id, project);
        } else if files
            .iter()
            .any(|file| file.claim.format.ownership != Ownership::Borrowed)
        {
            places.at(id, project);
        }
    }
    for holder in assessment.units.iter().flat_map(|unit| unit.holders()) {
        if let Some(reading) = holder
            .reading
            .filter(|reading| in_use.contains(&reading.harness))
            && let Some(place) = places.start(reading.harness, &holder.agent().project)
            && reading.loaded
            && holder.is_readable()
            && !holder.unit.is_stopped
        {
            place.agents.push(holder);
        }
    }
    for invoked in assessment.parts.invoked() {
        let (file, part) = (invoked.file, &**invoked.part);
        let has_own_access = !part.keys.is_null() || !part.autoruns.is_empty();
        if part.loaded
            && has_own_access
            && file.claim.format.ownership != Ownership::Borrowed
            && let Some(place) = places.at(invoked.harness().id(), &file.project)
        {
            place
                .parts
                .push((part, invoked.access(&assessment.resolutions)));
        }
    }
    for id in in_use {
        if places
            .0
            .values()
            .all(|place| place.harness.id() != id || !place.is_started)
        {
            places.start(id, "");
        }
    }
    places.0.into_values()
}
