//! The names that Copilot's two programs take for their tools, in any letter case.

use super::facts::FACTS;
use crate::{
    access::{
        Pattern,
        pattern::{self, ADDRESSES, SEARCHES},
    },
    document::Span,
    harness::{
        facts::{MCP, NOTHING},
        offer::Offer,
    },
    model::Capabilities,
};

const TOOL_SETS: [&str; 13] = [
    "read",
    "search",
    "edit",
    "execute",
    "web",
    "agent",
    "vscode",
    "browser",
    "runCommands",
    "runTasks",
    "runNotebooks",
    "new",
    "todo",
];

/// Copilot CLI takes these for its own tools behind any prefix, so `notes/edit` edits files.
const BEHIND_ANY_PREFIX: &str = "read view search grep rg glob edit write create apply_patch editFiles createFile MultiEdit NotebookEdit \
    execute shell bash powershell runCommands runInTerminal agent custom-agent task runSubagent";

/// Tools of Copilot CLI that only look after what another tool started, or keep notes.
const HELPERS: &str = "read_bash stop_bash list_bash read_agent list_agents write_agent sql update_todo fetch_copilot_cli_documentation";

fn is_among(names: &str, tool: &str) -> bool {
    names
        .split_whitespace()
        .any(|name| name.eq_ignore_ascii_case(tool))
}

fn built_in(name: &str) -> Option<Capabilities> {
    let name = if name.eq_ignore_ascii_case("apply_patch") {
        "edit"
    } else {
        name
    };
    let known = FACTS.find(name).map(|(_, grants)| grants);
    known.or(is_among(HELPERS, name).then_some(NOTHING))
}

fn built_in_targets(name: &str) -> Pattern {
    match name.to_ascii_lowercase().as_str() {
        "fetch" | "webfetch" | "web_fetch" => ADDRESSES.clone(),
        "websearch" | "web_search" | "githubrepo" | "githubtextsearch" => SEARCHES.clone(),
        _ => Pattern::ANY,
    }
}

/// Copilot CLI calls a server's tool `server-tool`, and any `-` may be the one between the two.
/// To VS Code such a name is a whole server.
fn hyphenated_targets(name: &str) -> Pattern {
    let name = pattern::escape(name);
    Pattern::regex_ignoring_case(&format!("{name}/.*|{}", name.replace(r"\-", "[-/]")))
}

/// Offers what one name in `tools` stands for.
pub fn add(offer: &mut Offer, name: &str, span: &Span) {
    let last = name.rsplit('/').next().unwrap_or(name);
    let grants = match name.split_once('/') {
        None if built_in(name).is_none()
            && name.contains('-')
            && !name.contains(['*', '(', ' ']) =>
        {
            return offer.add_tool(name, Some(MCP), &hyphenated_targets(name), span);
        }
        None => built_in(name),
        // A newer member of `vscode` is more likely a helper than a way to run commands.
        Some(("vscode", member)) if member != "*" => built_in(last),
        Some((set, _)) if TOOL_SETS.contains(&set) => built_in(last).or_else(|| built_in(set)),
        Some((server, tool)) => {
            offer.add_tool(name, Some(MCP), &Pattern::served(server, tool), span);
            if !is_among(BEHIND_ANY_PREFIX, last) {
                return;
            }
            built_in(last)
        }
    };
    offer.add_tool(name, grants, &built_in_targets(last), span);
}
