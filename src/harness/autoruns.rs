//! Hooks and MCP servers, in the shapes that several harnesses share.

use super::settings::Stated;
use crate::{
    access::{Action, Answer, Autorun, AutorunKind, Confinement, Grant, Hold, Pattern},
    document::Node,
};

/// A program with its arguments, or an address.
fn target(node: &Node) -> Option<String> {
    let command = [
        "command",
        "bash",
        "linux",
        "osx",
        "windows",
        "powershell",
        "url",
        "httpUrl",
    ]
    .iter()
    .find_map(|key| node.get(key))?;
    let words: Vec<&str> = command
        .strings()
        .chain(node.get("args").into_iter().flat_map(Node::strings))
        .collect();
    (!words.is_empty()).then(|| words.join(" "))
}

fn collect(stated: &Stated, kind: AutorunKind, found: &mut Vec<Autorun>) {
    match target(stated.node) {
        Some(target) => found.push(Autorun {
            kind,
            target,
            answer: Answer::Allowed,
            quote: stated.quote.clone(),
        }),
        None => stated
            .entries(&[])
            .iter()
            .chain(&stated.items(&[]))
            .for_each(|inner| collect(inner, kind, found)),
    }
}

/// What stands under `key`, at any depth, and starts unasked with its agent.
fn under(top: &Stated, key: &str, kind: AutorunKind) -> Vec<Autorun> {
    let mut found = Vec::new();
    for stated in top.at(&[key]).iter() {
        collect(stated, kind, &mut found);
    }
    found
}

pub(super) fn hooks(top: &Stated) -> Vec<Autorun> {
    under(top, "hooks", AutorunKind::Hook)
}

pub(super) fn servers(top: &Stated, key: &str) -> Vec<Autorun> {
    under(top, key, AutorunKind::Server)
}

/// The hooks of `event` that can block a tool. `tools` gives each tool's name, and what it does.
pub(super) fn blocking(top: &Stated, event: &str, tools: &[(&str, &str)]) -> Vec<Confinement> {
    let mut found = Vec::new();
    for group in top.items(&["hooks", event]) {
        let matcher = group
            .node
            .text_of("matcher")
            .filter(|matcher| *matcher != "*")
            .unwrap_or_default();
        let is_list = matcher
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_|, ".contains(&byte));
        let matches = |tool: &str| match is_list && !matcher.is_empty() {
            true => matcher.split(['|', ',']).any(|name| name.trim() == tool),
            false => {
                Pattern::javascript(matcher, false).is_some_and(|pattern| pattern.covers(tool))
            }
        };
        let covered = tools
            .iter()
            .filter(|(tool, _)| matches(tool) && !group.node.items_at(&["hooks"]).is_empty());
        found.extend(covered.map(|(_, acts)| Confinement {
            name: format!("the hook that can block {acts}"),
            hold: Hold::Holds,
            quote: Some(group.quote.clone()),
        }));
    }
    found
}

/// What a server's own entry says of its tools: those that are switched off, and those that the
/// list under `approving` allows.
pub(super) fn server_grants(server: &Stated, approving: Option<&str>) -> Vec<Grant> {
    let tool = |name: &str| Pattern::served(server.key, name);
    let off = server
        .saying(&["disabled"], "true")
        .map(|quote| Grant::implied(Action::Call, tool("*"), Answer::Denied, &quote));
    let listed = |key: &str, answer: Answer| {
        server
            .strings(&[key])
            .into_iter()
            .map(move |(name, quote)| Grant::stated(Action::Call, tool(name), answer, &quote))
    };
    let approved = approving
        .into_iter()
        .flat_map(|key| listed(key, Answer::Allowed));
    off.into_iter()
        .chain(listed("disabledTools", Answer::Denied))
        .chain(approved)
        .collect()
}
