//! The skills that an agent names under `skills`, whose inline commands run when it starts.

use super::{header, skill, tools::listed};
use crate::{
    document::Node,
    harness::{
        input::{Input, Referred},
        part::Part,
        skills,
    },
};

fn paths(input: &Input, keys: &Node) -> Vec<String> {
    let mut paths = Vec::new();
    for (name, _) in listed(input.text(), keys, "skills").into_iter().flatten() {
        let file = format!(
            "skills/{}/SKILL.md",
            name.rsplit(':').next().unwrap_or(name)
        );
        paths.extend(
            input
                .plugin
                .and_then(|plugin| crate::snapshot::join(&plugin.root, &file)),
        );
        paths.extend(input.in_project(&format!(".claude/{file}")));
    }
    paths
}

pub fn files(input: &Input) -> Vec<String> {
    let header = input
        .text()
        .contains("\nskills")
        .then(|| header::read(input.text()).ok());
    header
        .flatten()
        .map(|header| paths(input, &header.keys))
        .unwrap_or_default()
}

/// A skill that can't be read says so itself.
pub fn read(input: &Input, keys: &Node) -> Vec<Part> {
    let found = paths(input, keys).into_iter().filter_map(|path| {
        let Referred::Files(files) = input.referred(Some(path)) else {
            return None;
        };
        let input = Input {
            source: &files.first()?.0,
            ..*input
        };
        skill::read(&input, skills::skill(&input)).ok()
    });
    found.collect()
}
