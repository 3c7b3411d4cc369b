//! A role as Claude Code's file.

use super::{facts::FACTS, names::capabilities_of};
use crate::{
    harness::{
        brief::Brief, carrying::Carrying, definition::Keys, limits, reading::Reading, tool::Tool,
        vocabulary::without_scope,
    },
    model::Capabilities,
};
use serde_json::json;

pub fn write(brief: &Brief) -> String {
    let mut tools: Vec<&str> = brief
        .tools
        .iter()
        .map(|tool| tool.name.as_str())
        .filter(|name| *name != "mcp__*")
        .collect();
    tools.dedup();
    let denied: Vec<String> = brief
        .role
        .disallowed_tools
        .iter()
        .map(|tool| Tool::named(&tool.name).name)
        .collect();
    // No list can say "every MCP server", so a role with no limit gets no list.
    let unlimited = brief.capabilities == Capabilities::ALL
        && brief.role.allowed_tools.is_none()
        && denied.is_empty();
    let generated = json!({
        "name": brief.role.slug,
        "description": brief.description,
        "tools": if unlimited { json!(null) } else if tools.is_empty() { json!([]) } else { json!(tools.join(", ")) },
        "disallowedTools": (!denied.is_empty()).then(|| denied.join(", ")),
        // For Cursor, which reads this folder too and ignores `tools`.
        "readonly": (brief.role.capabilities & Capabilities::CHANGING).is_empty().then_some(true),
    });
    brief.markdown(&brief.keys(&FACTS, generated))
}

pub fn keys_to_keep(reading: &Reading) -> Keys {
    reading.keys_except(&["description", "tools", "disallowedTools", "readonly"])
}

pub fn tools_to_keep(reading: &Reading) -> [Option<Vec<String>>; 2] {
    ["tools", "disallowedTools"].map(|key| {
        let names = limits::names("", reading.keys.get(key)?, limits::comma_or_space)
            .into_iter()
            .map(|(name, _)| name);
        // A role frees letter case, which would bring a name to life that Claude Code drops.
        let live = names.filter(|name| {
            capabilities_of(without_scope(name)).is_some()
                || Tool::named(name).grants.is_empty()
                || *name == "*"
        });
        Some(
            live.filter(|name| key == "tools" || *name != "*")
                .map(str::to_owned)
                .collect(),
        )
    })
}

pub static CARRYING: Carrying = Carrying {
    inert_keys: &["readonly"],
    follows_relative_addresses: false,
    ..Carrying::USUAL
};
