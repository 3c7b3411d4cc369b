//! Kiro's names for its tools.

use super::facts::FACTS;
use crate::{
    access::{
        Pattern,
        pattern::{self, ADDRESSES, SEARCHES},
    },
    harness::facts::{DELEGATE, MCP},
    model::Capabilities,
};

/// The usual name of each class; excluding it removes the whole class.
pub const TAGS: [&str; 12] = [
    "read",
    "fs_read",
    "write",
    "fs_write",
    "shell",
    "execute_bash",
    "web",
    "subagent",
    "use_subagent",
    "@mcp",
    "@builtin",
    "*",
];

pub fn capabilities_of(tool: &str) -> Option<Capabilities> {
    match tool.strip_prefix("@builtin/").unwrap_or(tool) {
        _ if tool == "*" => Some(Capabilities::ALL),
        "@builtin" | "*" => Some(Capabilities::ALL - MCP),
        tool if tool.starts_with('@') => Some(MCP),
        tool if tool.starts_with("subagent/") => Some(DELEGATE),
        tool => FACTS.capabilities_of(tool),
    }
}

/// The targets that a tool can be asked for.
pub fn targets(tool: &str) -> Pattern {
    let tool = tool.strip_prefix("@builtin/").unwrap_or(tool);
    match (tool, tool.strip_prefix('@'), tool.strip_prefix("subagent/")) {
        ("@mcp" | "@builtin", ..) => Pattern::ANY,
        (_, Some(served), _) => {
            let (server, tool) = served.split_once('/').unwrap_or((served, "*"));
            Pattern::served(server, tool)
        }
        (_, _, Some(agent)) => Pattern::regex(&pattern::stars(agent)),
        ("web_fetch", ..) => ADDRESSES.clone(),
        ("web_search", ..) => SEARCHES.clone(),
        ("aws" | "use_aws", ..) => Pattern::host("*.amazonaws.com"),
        _ => Pattern::ANY,
    }
}
