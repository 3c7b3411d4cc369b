//! Jobs in GitHub Actions and GitLab that start a coding agent. This folder finds them and says who
//! can start them; each harness's `ci` turns its own flags into access.

mod conditions;
mod github;
mod gitlab;
pub(super) mod job;
mod launch;
mod overrides;
mod word;

pub use conditions::Chance;
pub use job::Exposure;
pub(super) use launch::{Launch, Launcher};
pub(super) use overrides::Overrides;
pub(super) use word::Word;

use super::{
    format::{Component, Format, Input, Kind, Place},
    part::Part,
};
use crate::document::Fault;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A harness passes `load` and `callers` on with its launcher.
pub(super) const fn format(
    load: fn(&Input) -> Result<Vec<Component>, Fault>,
    callers: fn(&Input) -> Vec<String>,
) -> Format {
    Format::new(Kind::CiJob, claims, load).referring(callers)
}

/// CI reads these only at the top of a repository.
fn claims(path: &str) -> Option<Place<'_>> {
    let is_yaml = path.ends_with(".yml") || path.ends_with(".yaml");
    (is_yaml && (github::claims(path) || gitlab::claims(path))).then_some(Place {
        project: "",
        folder: "",
        name: path,
    })
}

/// The folder whose workflows may call this file.
pub(super) fn callers(input: &Input, launcher: &Launcher) -> Vec<String> {
    let is_called = github::is_called(input) && launcher.is_named_in(input.text());
    Vec::from_iter(is_called.then(|| github::WORKFLOWS.to_owned()))
}

/// A file that starts no agent is none of our business, whatever else is wrong with it.
pub(super) fn load(input: &Input, launcher: &'static Launcher) -> Result<Vec<Component>, Fault> {
    if !launcher.is_named_in(input.text()) {
        return Ok(Vec::new());
    }
    let found = if github::claims(&input.source.path) {
        github::jobs(input, launcher)
    } else {
        gitlab::jobs(input, launcher)
    };
    let jobs = match found {
        Err(_) if !launcher.is_started_in(input.source) => Vec::new(),
        found => found?,
    };
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let mut components = Vec::new();
    for (name, mut job) in jobs {
        let count = counts
            .entry(name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let name = if *count == 1 {
            name
        } else {
            format!("{name}.{count}")
        };
        job.openings.retain(|opening| opening.chance > Chance::No);
        job.openings
            .sort_by_key(|opening| std::cmp::Reverse(opening.chance));
        let autoruns = (launcher.autoruns)(&job.launch);
        let part = Part {
            span: job.launch.start.span.clone(),
            configuration: autoruns
                .iter()
                .map(|autorun| autorun.quote.span.clone())
                .collect(),
            autoruns,
            job: Some(Arc::new(job)),
            ..Part::new(Kind::CiJob, &name, input.source)
        };
        components.push(part.into());
    }
    Ok(components)
}
