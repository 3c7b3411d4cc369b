//! Workflows that set their agents' personality.

use super::{profile::Level, remark::Remark};
use crate::document::{Entry, Node, Text, yaml};

const OPT_IN_KEYS: [&str; 2] = ["personality_mode", "personality_injection"];

/// Unknown modes, and agents for which `exists` is false. A workflow opts in by having a
/// `personality_mode` or `personality_injection` key; any other gets no remarks.
pub fn remarks(text: &Text, exists: impl Fn(&str) -> bool) -> Vec<Remark> {
    if !OPT_IN_KEYS.iter().any(|key| text.contains(key)) {
        return Vec::new();
    }
    let root = match yaml::parse(text, 0) {
        Ok(root) => root,
        Err(fault) => {
            let mut keys = text
                .lines()
                .filter_map(|line| yaml::line_key(line.trim_start_matches([' ', '\t', '-'])));
            let opts_in = keys.any(|key| OPT_IN_KEYS.contains(&key));
            return Vec::from_iter(
                opts_in.then(|| Remark::new(&fault.span, "unreadable", fault.message, fault.help)),
            );
        }
    };
    let mut entries = Vec::new();
    collect(&root, &mut entries);
    if !entries
        .iter()
        .any(|entry| OPT_IN_KEYS.contains(&entry.key.as_str()))
    {
        return Vec::new();
    }
    let mut remarks = Vec::new();
    for entry in entries {
        match entry.key.as_str() {
            "personality_mode" => remarks.extend(unknown_mode(entry)),
            "agent" | "from_agent" | "to_agent" => {
                remarks.extend(unknown_agent(&entry.node, &exists))
            }
            "agents" => remarks.extend(
                entry
                    .node
                    .items()
                    .iter()
                    .filter_map(|item| unknown_agent(item, &exists)),
            ),
            _ => {}
        }
    }
    remarks
}

/// Every entry at any depth.
fn collect<'a>(node: &'a Node, entries: &mut Vec<&'a Entry>) {
    for entry in node.entries() {
        entries.push(entry);
        collect(&entry.node, entries);
    }
    node.items().iter().for_each(|item| collect(item, entries));
}

fn unknown_mode(entry: &Entry) -> Option<Remark> {
    let mode = entry.node.scalar().unwrap_or_default();
    let message = match mode {
        "" => "`personality_mode` names no mode".to_owned(),
        _ => format!("unknown `personality_mode` `{mode}`"),
    };
    let help = format!("use one of {}", Level::NAMES.join(", "));
    Level::named(mode)
        .is_none()
        .then(|| Remark::new(&entry.span(), format!("mode {mode}"), message, help))
}

fn unknown_agent(node: &Node, exists: impl Fn(&str) -> bool) -> Option<Remark> {
    let node = node.get("id").unwrap_or(node);
    let is_variable = |id: &str| id.contains(['{', '$']);
    let id = Some(node.as_str()?.trim().trim_start_matches('@'))
        .filter(|id| !is_variable(id) && !exists(id))?;
    let message = format!("the workflow names the agent `{id}`, which does not exist");
    Some(Remark::new(
        &node.span,
        format!("agent {id}"),
        message,
        "correct the id, or add the agent",
    ))
}
