//! What an AIOX agent says that it may do. The host's settings decide what it really gets.

use super::definition::Definition;
use crate::document::Node;
use crate::persona::phrases::{label, phrases};
use std::collections::BTreeSet;

/// The top-level keys that declarations are read from.
const KEYS: [&str; 5] = [
    "agent",
    "dependencies",
    "tools",
    "git_restrictions",
    "autoClaude",
];
const TOOL_LISTS: [&[&str]; 3] = [&["dependencies", "tools"], &["agent", "tools"], &["tools"]];
const OPERATION_LISTS: [[&str; 2]; 3] = [
    ["git_restrictions", "allowed_operations"],
    ["git_authority", "exclusive_operations"],
    ["git_authority", "standard_operations"],
];

/// Silence means unspecified, not denied.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declared {
    /// False when a part that may hold declarations is broken, so that nothing counts as removed.
    complete: bool,
    /// Tools, operations and flags, each as a phrase such as "tool git".
    allowed: BTreeSet<String>,
    blocked: BTreeSet<String>,
}

impl Declared {
    pub(super) fn of(definition: &Definition) -> Self {
        let keys = &definition.keys;
        let tools = TOOL_LISTS.iter().filter_map(|route| keys.at(route));
        let mut allowed: BTreeSet<String> = tools
            .flat_map(tool_names)
            .map(|tool| format!("tool {tool}"))
            .collect();
        let has_items = |key| !keys.items_at(&["dependencies", key]).is_empty();
        if has_items("scripts") || has_items("utils") {
            allowed.insert("framework scripts".to_owned());
        }
        for route in OPERATION_LISTS {
            allowed
                .extend(operations(keys, route).map(|operation| format!("operation {operation}")));
        }
        for area in keys.entries_at(&["autoClaude"]) {
            for flag in area.node.entries() {
                if flag.key.starts_with("can") && flag.node.as_bool() == Some(true) {
                    allowed.insert(format!("flag {}.{}", area.key, flag.key));
                }
            }
        }
        Self {
            complete: !KEYS.iter().any(|key| definition.is_broken(key)),
            allowed,
            blocked: operations(keys, ["git_restrictions", "blocked_operations"]).collect(),
        }
    }

    /// Each way in which this declares more than `earlier`. Items are compared, since most agents
    /// already have most capabilities. Empty if either side is incomplete.
    pub fn widened_from(&self, earlier: &Self) -> Vec<String> {
        if !self.complete || !earlier.complete {
            return Vec::new();
        }
        let unblocked = earlier
            .blocked
            .difference(&self.blocked)
            .map(|operation| format!("no block on {operation}"));
        self.allowed
            .difference(&earlier.allowed)
            .cloned()
            .chain(unblocked)
            .collect()
    }
}

/// The list at `route`, which stands at the top or under `dependencies`.
fn operations(keys: &Node, route: [&str; 2]) -> impl Iterator<Item = String> {
    let homes = [keys.get("dependencies"), Some(keys)].into_iter().flatten();
    let lists = homes.filter_map(move |home| home.at(&route));
    lists
        .flat_map(phrases)
        .map(|operation| operation.text.to_string())
}

/// Tools come as names, as names with a note, as maps with a `name`, and grouped under headings.
fn tool_names(node: &Node) -> Vec<String> {
    if let Some(text) = label(node.get("name")).or_else(|| label(Some(node))) {
        let name = [" (", " - ", " — "]
            .iter()
            .fold(text.as_str(), |name, note| {
                name.split(note).next().unwrap_or(name)
            });
        return vec![name.to_owned()];
    }
    let keyed = node
        .entries()
        .iter()
        .flat_map(|entry| match entry.node.is_list() {
            true => tool_names(&entry.node),
            false => vec![entry.key.clone()],
        });
    node.items()
        .iter()
        .flat_map(tool_names)
        .chain(keyed)
        .collect()
}
