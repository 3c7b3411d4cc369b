//! A limit as a tool in a list, a line in the ignore file, or an entry of the highest priority.

use super::{facts::SETTINGS_FILE, priorities::SHELL_TOOL, settings::IGNORED};
use crate::{
    access::{Action, Limit},
    harness::guard::{Guard, ignoring, item, line, word},
};
use serde_json::json;

const GRANT_FILE: &str = ".gemini/policies/policy.toml";

pub fn for_project(limit: &Limit) -> Option<Guard> {
    let tools: &[&str] = match limit.action {
        Action::Fetch if limit.is_on_searches() => &["google_web_search"],
        Action::Call => return calls(limit),
        Action::Run if !limit.is_on_all() => return Some(commands(limit)),
        Action::Read if !limit.is_on_all() => return ignoring(limit, IGNORED),
        _ if !limit.is_on_all() => return None,
        Action::Run => &[SHELL_TOOL],
        Action::Read => &["read_file", "grep_search", "glob", "list_directory"],
        Action::Write => &["write_file", "replace"],
        Action::Fetch => &["web_fetch", "google_web_search"],
        Action::Delegate => &["invoke_agent"],
        Action::Start => return None,
    };
    let place = ["tools", word(limit, ["exclude", "confirmationRequired"])];
    Some(Guard::new(
        limit,
        tools.iter().map(|tool| item(SETTINGS_FILE, &place, *tool)),
    ))
}

fn commands(limit: &Limit) -> Guard {
    let matching = match limit.whole_words() {
        Some(words) => format!("commandPrefix = {}", json!(words)),
        None => format!(
            "commandRegex = {}",
            json!(limit.command_regex().trim_end_matches(".*"))
        ),
    };
    ranked_first(limit, &format!("toolName = \"{SHELL_TOOL}\"\n{matching}"))
}

fn calls(limit: &Limit) -> Option<Guard> {
    let (server, tool) = limit.served()?;
    let is_spellable = [server, tool]
        .iter()
        .all(|name| *name == "*" || !name.contains('*'));
    is_spellable.then(|| {
        ranked_first(
            limit,
            &format!("mcpName = {}\ntoolName = {}", json!(server), json!(tool)),
        )
    })
}

/// A file of grants is loaded only if the settings list it. An ask stays below every deny of ours.
fn ranked_first(limit: &Limit, matching: &str) -> Guard {
    let (decision, priority) = (
        word(limit, ["deny", "ask_user"]),
        word(limit, ["999", "998"]),
    );
    let entry = format!("[[rule]]\n{matching}\ndecision = \"{decision}\"\npriority = {priority}");
    Guard::new(
        limit,
        [
            line(GRANT_FILE, entry),
            item(SETTINGS_FILE, &["policyPaths"], GRANT_FILE),
        ],
    )
}
