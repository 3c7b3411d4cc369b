//! A manager's files and variables.

use crate::{
    document::{self, Node, Text},
    workspace::hook::{folder::Folder, route::Route, state::State},
};
use std::path::Path;

pub(super) fn hook_text(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.path.join(name)).unwrap_or_default()
}

pub(super) fn read(root: &Path, file: &str) -> Option<Node> {
    let (text, _) = Text::decode(&std::fs::read(root.join(file)).ok()?);
    let parsed = if file.ends_with(".toml") {
        document::toml::parse(&text)
    } else {
        document::parse_data(file, &text)
    };
    parsed.ok()
}

/// A string, or a list of them.
pub(super) fn strings(node: Option<&Node>) -> Vec<String> {
    let Some(node) = node else {
        return Vec::new();
    };
    let values = std::iter::once(node).chain(node.items());
    values.filter_map(Node::as_str).map(str::to_owned).collect()
}

pub(super) fn variable(name: &str) -> String {
    let value = std::env::var_os(name).unwrap_or_default();
    value.to_string_lossy().into_owned()
}

/// If the variable `name`, a comma-separated list, names the check.
pub(super) fn skipped_by(name: &str, route: &Route) -> Option<State> {
    let list = variable(name);
    let label = route
        .labels
        .iter()
        .find(|label| list.split(',').any(|item| item.trim() == *label))?;
    let why = format!("{name} names {label}");
    Some(State::idle(why, format!("take it out of {name}")))
}
