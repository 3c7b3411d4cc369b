//! A role as OpenCode's file.

use super::facts::FACTS;
use crate::harness::{
    brief::Brief,
    carrying::Carrying,
    definition::Keys,
    facts::{MCP, NOTHING, READ, SHELL},
    reading::Reading,
};
use crate::{document, model::PathScope};
use serde_json::{Value, json};

pub fn write(brief: &Brief) -> String {
    // The last match wins, and only a leading star covers tools whose names nobody knows yet.
    let mut permission = Keys::from_iter([("*".to_owned(), json!("deny"))]);
    let mut names = brief.translated(&FACTS, |server, tool| {
        Some(format!("{server}_{}", tool.unwrap_or("*")))
    });
    names.sort_by_key(|name| FACTS.capabilities_of(name).is_some());
    let scopes = &brief.role.scopes;
    for name in names {
        let answer = match (name.as_str(), FACTS.capabilities_of(&name).unwrap_or(MCP)) {
            ("read", _) => {
                json!({"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"})
            }
            ("bash", _) if scopes.run.is_empty() => shell_grants(brief),
            ("bash", _) => only(scopes.run.iter().cloned()),
            ("edit", _) if !scopes.write.is_empty() => only(
                scopes
                    .write
                    .iter()
                    .map(|scope| wildcard(&brief.role.project, scope)),
            ),
            ("task", _) if !scopes.delegate.is_empty() => only(scopes.delegate.iter().cloned()),
            (_, READ | NOTHING) => json!("allow"),
            _ => json!("ask"),
        };
        permission.insert(name, answer);
    }
    brief.markdown(&brief.keys(
        &FACTS,
        json!({"description": brief.description, "mode": "subagent", "permission": permission}),
    ))
}

pub fn keys_to_keep(reading: &Reading) -> Keys {
    let mut keys = reading.keys_except(FACTS.text_keys);
    keys.entry("mode").or_insert(json!("all"));
    if keys.contains_key("tools") {
        // The generated grants would override the switches.
        keys.entry("permission").or_insert(Value::Null);
    }
    keys
}

/// Asks for these, and denies the rest.
fn only(patterns: impl Iterator<Item = String>) -> Value {
    let asked = patterns.map(|pattern| (pattern, json!("ask")));
    std::iter::once(("*".to_owned(), json!("deny")))
        .chain(asked)
        .collect()
}

/// A `*` crosses slashes, and a path is from the repository's root wherever OpenCode was started.
fn wildcard(project: &str, scope: &PathScope) -> String {
    match scope {
        PathScope::File(path) => format!("{project}{path}"),
        PathScope::Below { folder, ending } => format!("{project}{folder}*{ending}"),
    }
}

/// OpenCode alone takes the pattern in a tool's name.
fn shell_grants(brief: &Brief) -> Value {
    let scopes = brief
        .tools
        .iter()
        .filter(|tool| tool.grants == SHELL)
        .map(|tool| tool.scope.as_ref());
    let Some(scopes) = scopes.collect::<Option<Vec<_>>>() else {
        return json!("ask");
    };
    only(scopes.into_iter().map(|scope| scope.replace(":*", " *")))
}

pub static CARRYING: Carrying = Carrying {
    has_prompt_address: |reading| {
        reading
            .keys
            .text_of("prompt")
            .is_some_and(|prompt| is_filled_in(reading, prompt))
    },
    obstacle,
    ..Carrying::USUAL
};

/// Whether the agent stands in the settings, and not in a file of its own.
fn is_inline(reading: &Reading) -> bool {
    document::extension(&reading.source.path) != "md"
}

fn is_filled_in(reading: &Reading, text: &str) -> bool {
    is_inline(reading) && ["{file:", "{env:"].iter().any(|mark| text.contains(mark))
}

fn obstacle(reading: &Reading) -> Option<&'static str> {
    let is_mode = if is_inline(reading) {
        let settings =
            document::json::parse(&reading.source.text, document::json::Dialect::Commented);
        settings.is_ok_and(|settings| settings.at(&["mode", &reading.name]).is_some())
    } else {
        reading.source.path.contains(".opencode/mode")
    };
    if is_filled_in(reading, &reading.keys.to_json().to_string()) {
        Some("it uses `{file:…}` or `{env:…}`, which OpenCode does not fill in in a Markdown agent")
    } else if is_mode {
        Some(
            "only its place makes it a primary agent; move it among the agents, with `mode: primary`",
        )
    } else {
        None
    }
}
