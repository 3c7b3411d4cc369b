//! A role's fresh outputs as the harnesses read them.

use super::{reader::Reader, references, slot::Slot};
use crate::{
    compile::{Compiled, read_source, read_with},
    document::{Source, Text},
    harness::{self, Brief, Harness, Projects, Reading},
    model::{Role, Target},
    rules::ReadBack,
};
use std::sync::Arc;

/// Each fresh output as its harness takes it, in its place among `slots` if it has one.
pub fn read_backs(
    role: &Role,
    compiled: &Compiled,
    projects: &Projects,
    slots: &[Slot],
    reader: &Reader,
) -> Vec<ReadBack> {
    let has_output = |id: Target| {
        compiled
            .outputs
            .iter()
            .any(|output| output.harness.id() == id)
    };
    let read_backs = compiled.outputs.iter().map(|output| {
        let harness = output.harness;
        let slot = slots.iter().find(|slot| slot.path == output.path);
        let source = Arc::new(Source {
            path: output.path.as_str().into(),
            text: output.text.clone(),
            lines_above: slot.map_or(0, Slot::lines_above),
        });
        let referred = slot.map_or(Vec::new(), |slot| references::read(&slot.named, reader));
        let reading = read_with(harness, harness, &source, &referred, projects);
        let plain =
            if role.extra_keys(harness.id()).is_none() && !projects.has_settings(harness.id()) {
                reading.capabilities()
            } else {
                let brief = Brief {
                    with_extra_keys: false,
                    ..Brief::new(role, "-", "-")
                };
                let bare = Source::new(source.path.clone(), Text::new(harness.write(&brief)));
                read_source(harness, harness, &bare, &Projects::default()).capabilities()
            };
        let unconfigured = match projects.has_settings(harness.id()) {
            true => Projects::default().read(&reading.definition).with_hooks(),
            false => reading.with_hooks(),
        };
        ReadBack {
            unconfigured,
            others: other_readings(harness, &source, projects, |id| !has_output(id)),
            reading,
            plain,
        }
    });
    read_backs.collect()
}

pub fn other_readings(
    owner: &dyn Harness,
    source: &Arc<Source>,
    projects: &Projects,
    is_wanted: impl Fn(Target) -> bool,
) -> Vec<Reading> {
    let others = owner
        .facts()
        .also_read_by
        .iter()
        .filter(|id| is_wanted(id))
        .filter_map(|id| harness::named(id));
    others
        .map(|other| read_source(other, owner, source, projects))
        .collect()
}
