//! A role as Kiro's file.

use super::facts::FACTS;
use crate::harness::{brief::Brief, carrying::Carrying};
use crate::model::PathScope;
use serde_json::{Value, json};

pub fn write(brief: &Brief) -> String {
    let served = |server: &str, tool: Option<&str>| match (server, tool) {
        ("*", _) => Some("@mcp".to_owned()),
        ("builtin", _) => None,
        (_, None) => Some(format!("@{server}")),
        (_, Some(tool)) => Some(format!("@{server}/{tool}")),
    };
    let generated = json!({
        "name": brief.role.slug,
        "description": brief.description,
        "tools": brief.translated(&FACTS, served),
        // Without this key the newer engine is reported to fall back to its default agent.
        "permissions": {"rules": denials(brief)},
    });
    let mut keys = brief.keys(&FACTS, generated);
    // A prompt that starts with `file://` would be taken for a path.
    let guard = if brief.prompt.starts_with("file://") {
        " "
    } else {
        ""
    };
    keys.insert("prompt".to_owned(), [guard, brief.prompt].concat().into());
    let mut json = Vec::with_capacity(brief.prompt.len() * 9 / 8 + 1024);
    let _ = serde_json::to_writer_pretty(&mut json, &keys);
    String::from_utf8(json).unwrap_or_default() + "\n"
}

/// Denies all that lies outside each scope. An allow would also stop the asking.
fn denials(brief: &Brief) -> Vec<Value> {
    let scopes = &brief.role.scopes;
    // A final ` *` does not match the command alone.
    let commands = scopes.run.iter().flat_map(|pattern| {
        pattern
            .strip_suffix(" *")
            .into_iter()
            .chain([pattern.as_str()])
    });
    let each = [
        ("shell", "*", commands.map(str::to_owned).collect()),
        ("fs_write", "**", scopes.write.iter().map(glob).collect()),
        ("subagent", "*", scopes.delegate.clone()),
    ];
    let scoped = each.into_iter().filter(|(.., inside)| !inside.is_empty());
    scoped.map(|(capability, all, inside)| json!({"capability": capability, "effect": "deny", "match": [all], "exclude": inside})).collect()
}

fn glob(scope: &PathScope) -> String {
    match scope {
        // A bare name would match at any depth.
        PathScope::File(name) if !name.contains('/') => format!("./{name}"),
        PathScope::File(path) => path.clone(),
        PathScope::Below { folder, ending } if ending.is_empty() => format!("{folder}**"),
        PathScope::Below { folder, ending } => format!("{folder}**/*{ending}"),
    }
}

pub static CARRYING: Carrying = Carrying {
    has_prompt_address: |reading| {
        reading
            .keys
            .text_of("prompt")
            .is_some_and(|prompt| prompt.starts_with("file://"))
    },
    routes_by_description: false,
    ..Carrying::USUAL
};
