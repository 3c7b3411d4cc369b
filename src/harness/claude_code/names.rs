//! Claude Code's names for its tools.

use super::facts::FACTS;
use crate::{
    access::{
        Pattern,
        pattern::{self, ADDRESSES, SEARCHES},
    },
    harness::facts::MCP,
    model::Capabilities,
};

/// What an agent with no `tools` gets.
pub const DEFAULT: [&str; 12] = [
    "Read",
    "Grep",
    "Glob",
    "Write",
    "Edit",
    "NotebookEdit",
    "Bash",
    "Monitor",
    "WebFetch",
    "WebSearch",
    "Agent",
    "mcp__*",
];

/// Names that it still takes, and offers nothing for.
pub const RETIRED: [&str; 7] = [
    "MultiEdit",
    "LS",
    "NotebookRead",
    "TodoWrite",
    "SlashCommand",
    "BashOutput",
    "KillShell",
];

/// What the tool of exactly this name grants.
pub fn capabilities_of(tool: &str) -> Option<Capabilities> {
    if tool.starts_with("mcp__") {
        Some(MCP)
    } else {
        FACTS.capabilities_of(tool)
    }
}

pub fn canonical(tool: &str) -> &str {
    if tool == "Task" { "Agent" } else { tool }
}

/// The server and the tool in `mcp__server__tool`; `*` where it names no tool.
pub fn served(name: &str) -> Option<(&str, &str)> {
    let rest = name.strip_prefix("mcp__")?;
    Some(rest.split_once("__").unwrap_or((rest, "*")))
}

/// Dots and spaces in a server's name and in its tools' become `_`.
pub fn served_targets(server: &str, tool: &str) -> Pattern {
    if !server.contains('_') && !tool.contains('_') {
        return Pattern::served(server, tool);
    }
    let [server, tool] = [server, tool].map(|name| pattern::stars(name).replace('_', "[_. ]"));
    Pattern::regex(&format!("{}/{tool}", server.replace(".*", "[^/]*")))
}

/// The targets that a tool can be asked for.
pub fn targets(tool: &str) -> Pattern {
    match (tool, served(tool)) {
        (_, Some((server, tool))) => served_targets(server, tool),
        ("WebFetch", _) => ADDRESSES.clone(),
        ("WebSearch", _) => SEARCHES.clone(),
        ("NotebookEdit", _) => Pattern::regex(r".*\.ipynb"),
        ("ListMcpResourcesTool" | "ReadMcpResourceTool", _) => Pattern::served("*", "resources"),
        _ => Pattern::ANY,
    }
}

/// Whether an entry of `disallowedTools` removes a tool. A scope on it is dropped, so it removes all of it.
pub fn denies(entry: &str, tool: &str) -> bool {
    let entry = canonical(entry.split_once('(').map_or(entry, |(name, _)| name).trim());
    let covers_server = |(server, part): (&str, &str)| {
        part == "*" && served(tool).is_some_and(|(its, _)| server == "*" || server == its)
    };
    entry == canonical(tool)
        || entry == "Bash" && tool == "Monitor"
        || served(entry).is_some_and(covers_server)
}
