//! A limit in an agent's own file, for both of Kiro's engines. A project can only switch servers.

use super::settings::SERVERS;
use crate::{
    access::{Action, Answer, Limit},
    document::Node,
    harness::{
        guard::{Guard, ServerSwitches, item, word},
        settings::Settings,
    },
};
use serde_json::json;
use std::sync::Arc;

const SWITCHES: ServerSwitches = ServerSwitches {
    file: SERVERS,
    servers: "mcpServers",
    off: ("disabled", true),
    disabled_tools: "disabledTools",
};

pub fn for_project(limit: &Limit, settings: &[Arc<Settings>]) -> Option<Guard> {
    SWITCHES.guard(limit, settings)
}

pub fn for_agent(limit: &Limit, keys: &Node) -> Option<Guard> {
    let target = if limit.is_inside() {
        format!("./{}", limit.target)
    } else {
        limit.target.clone()
    };
    let capabilities: &[&str] = match limit.action {
        Action::Run => &["shell"],
        Action::Read => &["fs_read"],
        Action::Write => &["fs_write"],
        Action::Fetch if limit.is_on_all() => &["web_fetch", "web_search"],
        Action::Fetch => limit.host().map(|_| &["web_fetch"])?,
        Action::Call => &["mcp"],
        Action::Delegate => &["subagent"],
        Action::Start => return None,
    };
    let mut globs = match limit.served() {
        Some((server, tool)) if !limit.is_on_all() => vec![format!("{server}/{tool}")],
        _ => vec![target.clone()],
    };
    globs.extend(
        limit
            .whole_words()
            .filter(|words| *words != target)
            .map(str::to_owned),
    );
    let effect = word(limit, ["deny", "ask"]);
    let newer = capabilities.iter().map(|capability| {
        item(
            "",
            &["permissions", "rules"],
            json!({"capability": capability, "match": globs, "effect": effect}),
        )
    });
    let older = match limit.action {
        _ if limit.highest != Answer::Denied => None,
        Action::Run => Some((
            ["shell", "execute_bash"],
            "deniedCommands",
            limit.command_regex(),
        )),
        Action::Read => Some((["read", "fs_read"], "deniedPaths", target)),
        Action::Write => Some((["write", "fs_write"], "deniedPaths", target)),
        _ => None,
    };
    let older = older.map(|(names, list, entry)| {
        let in_use = names
            .iter()
            .find(|name| keys.at(&["toolsSettings", name]).is_some());
        item(
            "",
            &["toolsSettings", in_use.unwrap_or(&names[0]), list],
            entry,
        )
    });
    Some(Guard::new(limit, newer.chain(older)))
}
