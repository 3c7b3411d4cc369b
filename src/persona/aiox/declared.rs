//! What an AIOX agent says that it may do. The host's settings decide what it really gets.

use super::definition::Definition;
use crate::document::Node;
use crate::model::Capabilities;
use crate::model::Capability::{self, Network, Read, Shell, Write};
use crate::persona::{label, phrases};
use std::collections::BTreeSet;

const TOOL_CLASSES: [(&str, &[Capability]); 4] = [
    ("git ffmpeg", &[Shell]),
    ("desktop-commander", &[Shell, Write]),
    (
        "exa context7 browser clickup google-workspace supabase n8n 21st-dev-magic websearch webfetch",
        &[Network],
    ),
    (
        "github-cli coderabbit supabase-cli railway-cli psql pg_dump docker-gateway",
        &[Shell, Network],
    ),
];
/// The top-level keys that declarations are read from.
const KEYS: [&str; 5] = [
    "agent",
    "dependencies",
    "tools",
    "git_restrictions",
    "autoClaude",
];

/// Silence means unspecified, not denied.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declared {
    pub capabilities: Capabilities,
    /// Tools of no known class.
    pub unknown_tools: BTreeSet<String>,
    /// False when a part that may hold declarations is broken, so that nothing counts as removed.
    pub complete: bool,
    /// Tools, operations and flags, each as a phrase such as "tool git".
    allowed: BTreeSet<String>,
    blocked: BTreeSet<String>,
}

impl Declared {
    pub(super) fn of(definition: &Definition) -> Self {
        let keys = &definition.keys;
        let complete = !KEYS.iter().any(|key| definition.is_broken(key));
        let mut declared = Self {
            capabilities: Read.into(),
            complete,
            ..Self::default()
        };
        for route in [
            &["dependencies", "tools"][..],
            &["agent", "tools"],
            &["tools"],
        ] {
            keys.at(route)
                .map(tool_names)
                .unwrap_or_default()
                .iter()
                .for_each(|tool| declared.add_tool(tool));
        }
        if ["scripts", "utils"].iter().any(|key| {
            keys.at(&["dependencies", key])
                .is_some_and(|it| !it.items().is_empty())
        }) {
            declared.allow("framework scripts".to_owned(), &[Shell]);
        }
        for home in [keys.get("dependencies"), Some(keys)].into_iter().flatten() {
            let listed = |group, list| home.at(&[group, list]).map(phrases).unwrap_or_default();
            for (group, list) in [
                ("git_restrictions", "allowed_operations"),
                ("git_authority", "exclusive_operations"),
                ("git_authority", "standard_operations"),
            ] {
                listed(group, list)
                    .iter()
                    .for_each(|operation| declared.add_operation(&operation.text));
            }
            declared.blocked.extend(
                listed("git_restrictions", "blocked_operations")
                    .into_iter()
                    .map(|it| it.text),
            );
        }
        for area in keys
            .get("autoClaude")
            .map(Node::entries)
            .unwrap_or_default()
        {
            let raised = area
                .node
                .entries()
                .iter()
                .filter(|flag| flag.node.as_bool() == Some(true));
            raised
                .filter(|flag| flag.key.starts_with("can"))
                .for_each(|flag| declared.add_flag(&area.key, &flag.key));
        }
        declared
    }

    /// Each way in which this declares more than `earlier`. Items are compared, since most agents
    /// already reach most classes. Empty if either side is incomplete.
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

    fn allow(&mut self, item: String, classes: &[Capability]) {
        self.capabilities = self.capabilities | Capabilities::of(classes);
        self.allowed.insert(item);
    }

    fn add_tool(&mut self, tool: &str) {
        let known = TOOL_CLASSES
            .iter()
            .find(|(names, _)| names.split(' ').any(|name| name.eq_ignore_ascii_case(tool)));
        if known.is_none() {
            self.unknown_tools.insert(tool.to_owned());
        }
        self.allow(
            format!("tool {tool}"),
            known.map_or(&[], |(_, classes)| classes),
        );
    }

    fn add_operation(&mut self, operation: &str) {
        let classes: &[Capability] = match operation.split(' ').collect::<Vec<_>>().as_slice() {
            ["git", "add" | "commit" | "merge" | "checkout", ..] => &[Shell, Write],
            ["git", "push", ..] | ["gh", ..] => &[Shell, Network],
            ["git", ..] => &[Shell],
            _ => &[],
        };
        self.allow(format!("operation {operation}"), classes);
    }

    fn add_flag(&mut self, area: &str, flag: &str) {
        let classes: &[Capability] = match (area, flag) {
            (_, "canExecute") => &[Write, Shell],
            ("worktree", _) | (_, "canWrite" | "canRollback") => &[Write],
            (_, "canVerify") => &[Shell],
            (_, "canResearch") => &[Network],
            _ => &[],
        };
        self.allow(format!("flag {area}.{flag}"), classes);
    }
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
