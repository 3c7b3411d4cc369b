//! A limit as a call of `prefix_rule`, a path in a profile, or a switch.

use super::settings::FILE;
use crate::{
    access::{Action, Answer, Limit, Pattern, pattern::SEARCHES},
    harness::{
        guard::{Guard, ServerSwitches, key, line, word},
        settings::{Files, Settings},
    },
};
use serde_json::json;
use std::sync::Arc;

const SERVERS: ServerSwitches = ServerSwitches {
    file: FILE,
    servers: "mcp_servers",
    off: ("enabled", false),
    disabled_tools: "disabled_tools",
};

pub fn for_project(limit: &Limit, settings: &[Arc<Settings>]) -> Option<Guard> {
    let switch_off = |feature: &str| Guard::new(limit, [key(FILE, &["features", feature], false)]);
    match limit.action {
        Action::Run | Action::Read if limit.is_on_all() && limit.highest == Answer::Denied => {
            Some(switch_off("shell_tool"))
        }
        Action::Run => commands(limit),
        Action::Read | Action::Write if limit.is_inside() => {
            Some(paths(limit, &Files::named(settings, FILE)))
        }
        Action::Write if limit.is_on_all() => {
            Some(Guard::new(limit, [key(FILE, &["sandbox_mode"], "read-only")]).only_asking())
        }
        Action::Fetch if limit.is_on_all() || limit.is_on_searches() => Some(
            Guard::new(limit, [key(FILE, &["web_search"], "disabled")]).only_for(SEARCHES.clone()),
        ),
        Action::Call => SERVERS.guard(limit, settings),
        Action::Delegate if limit.is_on_all() => Some(switch_off("multi_agent")),
        _ => None,
    }
}

/// Codex matches whole leading words, and nothing else.
fn commands(limit: &Limit) -> Option<Guard> {
    let words = limit.leading_words()?;
    let pattern: Vec<String> = words
        .split(' ')
        .map(|word| json!(word).to_string())
        .collect();
    let decision = word(limit, ["forbidden", "prompt"]);
    let call = format!(
        "prefix_rule(pattern = [{}], decision = \"{decision}\")",
        pattern.join(", ")
    );
    Some(
        Guard::new(limit, [line(".codex/rules/policy.rules", call)])
            .only_for(Pattern::command(words)),
    )
}

/// A new profile extends the sandbox that the project has. Writes can be denied only with reads.
fn paths(limit: &Limit, config: &Files) -> Guard {
    let text = |name: &str| config.at(&[name]).and_then(|stated| stated.node.as_str());
    let chosen = text("default_permissions");
    let own = chosen.filter(|name| !name.starts_with(':'));
    let profile = own.unwrap_or("policy");
    let mut additions = Vec::new();
    if own.is_none() {
        let by_mode = if text("sandbox_mode") == Some("read-only") {
            ":read-only"
        } else {
            ":workspace"
        };
        additions.push(key(FILE, &["default_permissions"], profile));
        additions.push(key(
            FILE,
            &["permissions", profile, "extends"],
            chosen.unwrap_or(by_mode),
        ));
    }
    let is_read = limit.action == Action::Read;
    let place = [
        "permissions",
        profile,
        "filesystem",
        ":workspace_roots",
        &limit.target,
    ];
    additions.push(key(FILE, &place, if is_read { "deny" } else { "read" }));
    let guard = Guard::new(limit, additions);
    if is_read { guard } else { guard.only_asking() }
}
