//! An output as its harness reads it.

use crate::{
    document::{Source, Text},
    harness::{Component, Harness, Input, Place, Projects, Reading, Referred},
};
use std::sync::Arc;

/// `source` as `reader` takes it in `owner`'s folder. What it can't read is an agent that it does not load.
pub fn read_source(
    reader: &dyn Harness,
    owner: &dyn Harness,
    source: &Arc<Source>,
    projects: &Projects,
) -> Reading {
    read_with(reader, owner, source, &[], projects)
}

/// The same, given the files that it names.
pub fn read_with(
    reader: &dyn Harness,
    owner: &dyn Harness,
    source: &Arc<Source>,
    referred: &[(String, Referred)],
    projects: &Projects,
) -> Reading {
    let place = owner
        .locate(&source.path)
        .unwrap_or(Place::configured(&source.path));
    let input = Input {
        is_borrowed: reader.id() != owner.id(),
        referred,
        ..Input::new(place, source)
    };
    let loaded = reader.formats()[0].read(&input);
    match loaded.as_deref() {
        Ok([Component::Agent(agent)]) => projects.read(agent),
        _ => Reading::of_nothing(reader.facts(), source, loaded.err()),
    }
}

/// The same for `text`, standing at `path` in the harness's own folder, with no settings.
pub fn read_back(harness: &dyn Harness, path: &str, text: &Text) -> Reading {
    let source = Source::new(path, text.clone());
    read_source(harness, harness, &source, &Projects::default())
}
