//! Gemini CLI's names for its tools. It matches them exactly.

use super::facts::FACTS;
use crate::{
    access::{
        Pattern,
        pattern::{ADDRESSES, SEARCHES},
    },
    harness::facts::{MCP, NOTHING},
    model::Capabilities,
};

const TRACKER: [&str; 6] = [
    "tracker_create_task",
    "tracker_update_task",
    "tracker_get_task",
    "tracker_list_tasks",
    "tracker_add_dependency",
    "tracker_visualize",
];

/// Valid names that a subagent is never offered.
const NEVER_OFFERED: [&str; 2] = ["invoke_agent", "read_many_files"];

pub fn capabilities_of(tool: &str) -> Option<Capabilities> {
    let is_served = |rest: &str| {
        !rest.is_empty()
            && !rest.starts_with('_')
            && rest
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_-.:*".contains(&byte))
    };
    match tool
        .strip_prefix("mcp_")
        .or_else(|| tool.strip_prefix("discovered_tool_"))
    {
        Some(rest) => is_served(rest).then_some(MCP),
        None if TRACKER.contains(&tool) || NEVER_OFFERED.contains(&tool) => Some(NOTHING),
        None => FACTS.capabilities_of(tool),
    }
}

/// The tool that an older name stands for.
pub fn canonical(tool: &str) -> &str {
    match tool {
        "search_file_content" => "grep_search",
        "ShellTool" => "run_shell_command",
        _ => tool,
    }
}

/// The targets that a tool can be asked for. A server's name ends at its first `_`.
pub fn targets(tool: &str) -> Pattern {
    match (
        tool,
        tool.strip_prefix("mcp_"),
        tool.strip_prefix("discovered_tool_"),
    ) {
        (_, Some(rest), _) => {
            let (server, tool) = rest.split_once('_').unwrap_or((rest, "*"));
            Pattern::served(server, tool)
        }
        (_, _, Some(name)) => Pattern::served("discovered", name),
        ("web_fetch", ..) => ADDRESSES.clone(),
        ("google_web_search", ..) => SEARCHES.clone(),
        ("read_mcp_resource" | "list_mcp_resources", ..) => Pattern::served("*", "resources"),
        _ => Pattern::ANY,
    }
}
