//! A limit as the last lines of `permission`, in the settings or in an agent that overrides them.

use super::settings::rank;
use crate::{
    access::{Action, Limit},
    document::Node,
    harness::{
        guard::{Guard, key, word},
        settings::Settings,
    },
    model::{Addition, AdditionKind},
};
use serde_json::json;
use std::sync::Arc;

pub fn for_project(limit: &Limit, settings: &[Arc<Settings>]) -> Option<Guard> {
    let files = settings
        .iter()
        .filter(|file| file.name.contains("opencode.json"));
    match files.max_by_key(|file| rank(file)) {
        Some(last) => in_file(limit, &last.name, &last.tree),
        None => in_file(limit, "opencode.json", &Node::default()),
    }
}

pub fn for_agent(limit: &Limit, keys: &Node) -> Option<Guard> {
    in_file(limit, "", keys)
}

fn in_file(limit: &Limit, path: &str, keys: &Node) -> Option<Guard> {
    let answer = word(limit, ["deny", "ask"]);
    // A bare answer must become the first line of a map before another can follow it.
    let opened = |place: &[&str]| {
        let bare = keys.at(place)?.as_str()?;
        Some(Addition::new(
            AdditionKind::Map,
            path,
            place,
            json!({"*": bare}),
        ))
    };
    let mut additions = Vec::from_iter(opened(&["permission"]));
    let (tools, patterns) = lines(limit)?;
    for tool in &tools {
        if patterns.is_empty() {
            additions.push(key(path, &["permission", tool], answer));
        } else {
            additions.extend(opened(&["permission", tool]));
            additions.extend(
                patterns
                    .iter()
                    .map(|pattern| key(path, &["permission", tool, pattern], answer)),
            );
        }
    }
    Some(Guard::new(limit, additions))
}

/// The keys, and the patterns under each; none for the whole tool.
fn lines(limit: &Limit) -> Option<(Vec<String>, Vec<String>)> {
    let (tools, patterns): (&[&str], _) = match limit.action {
        Action::Run => (&["bash"], vec![limit.target.clone()]),
        Action::Read if limit.is_on_all() => (&["read", "grep", "glob", "list", "lsp"], Vec::new()),
        Action::Read => (&["read"], paths(&limit.target)),
        Action::Write => (&["edit"], paths(&limit.target)),
        Action::Delegate => (&["task"], vec![limit.target.clone()]),
        Action::Fetch if limit.is_on_all() => (&["webfetch", "websearch"], Vec::new()),
        Action::Fetch if limit.is_on_searches() => (&["websearch"], Vec::new()),
        Action::Call => {
            return limit
                .served()
                .map(|(server, tool)| (vec![format!("{server}_{tool}")], Vec::new()));
        }
        Action::Fetch | Action::Start => return None,
    };
    let tools = tools.iter().map(|tool| (*tool).to_owned()).collect();
    Some((
        tools,
        if limit.is_on_all() {
            Vec::new()
        } else {
            patterns
        },
    ))
}

/// Here `*` crosses slashes, and `**/` must also stand for no folder at all.
fn paths(glob: &str) -> Vec<String> {
    match glob.strip_prefix("**/") {
        Some(rest) => paths(rest)
            .into_iter()
            .flat_map(|path| [format!("*/{path}"), path])
            .collect(),
        None => vec![glob.replace("**/", "*").replace("**", "*")],
    }
}
