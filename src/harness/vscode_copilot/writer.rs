//! A role as Copilot's file.

use super::facts::FACTS;
use crate::{
    harness::{brief::Brief, carrying::Carrying, definition::Keys, reading::Reading},
    model::Capabilities,
};
use serde_json::json;

pub fn write(brief: &Brief) -> String {
    let tools = brief.translated(&FACTS, |server, tool| {
        (server != "*").then(|| format!("{server}/{}", tool.unwrap_or("*")))
    });
    let unlimited = brief.capabilities == Capabilities::ALL
        && brief.role.allowed_tools.is_none()
        && brief.role.disallowed_tools.is_empty();
    let generated = json!({"name": brief.role.slug, "description": brief.description, "tools": (!unlimited).then_some(tools)});
    brief.markdown(&brief.keys(&FACTS, generated))
}

pub fn keys_to_keep(reading: &Reading) -> Keys {
    let mut keys = reading.keys_except(FACTS.text_keys);
    if keys
        .get("tools")
        .is_some_and(|tools| !tools.is_array() && !tools.is_string())
    {
        keys.shift_remove("tools");
    }
    keys
}

pub static CARRYING: Carrying = Carrying {
    called_by_file: Some(&[".agent", ".chatmode"]),
    ..Carrying::USUAL
};
