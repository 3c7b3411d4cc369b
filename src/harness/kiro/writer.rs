//! A role as Kiro's file.

use super::facts::FACTS;
use crate::harness::{brief::Brief, carrying::Carrying};
use serde_json::json;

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
        "permissions": {"rules": []},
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
