//! A role as Cursor's file.

use super::facts::FACTS;
use crate::{
    document::yaml,
    harness::{brief::Brief, carried::Carrying, definition::Keys, reading::Reading},
    model::Capabilities,
};
use serde_json::json;

pub fn write(brief: &Brief) -> String {
    let readonly = (brief.capabilities & Capabilities::CHANGING).is_empty();
    brief.markdown(&brief.keys(
        &FACTS,
        json!({"name": brief.role.slug, "description": brief.description, "readonly": readonly}),
    ))
}

pub fn keys_to_keep(reading: &Reading) -> Keys {
    let entries = reading
        .keys
        .entries()
        .iter()
        .filter(|entry| !["description", "readonly"].contains(&entry.key.as_str()));
    let typed = |text: &str| {
        yaml::parse(text, 0)
            .ok()
            .filter(|node| !node.is_map())
            .map_or_else(|| text.into(), |node| node.to_json())
    };
    entries
        .map(|entry| {
            (
                entry.key.clone(),
                typed(entry.node.as_str().unwrap_or_default()),
            )
        })
        .collect()
}

pub static CARRYING: Carrying = Carrying {
    description,
    flags: &["readonly"],
    ..Carrying::USUAL
};

/// Cursor reads no YAML: each value is the rest of its line, with the quotes that were meant as YAML.
fn description(reading: &Reading) -> String {
    let read = reading.description.text.trim();
    let parsed = yaml::parse(read, 0)
        .ok()
        .filter(|_| read.starts_with(['"', '\'']));
    let unquoted = parsed.as_ref().and_then(|node| node.as_str());
    unquoted.unwrap_or(read).trim().to_owned()
}
