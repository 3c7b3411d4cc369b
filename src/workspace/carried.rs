//! What a harness's file says, in the form in which a role can say it again.

use crate::{
    document::{split_names, yaml},
    harness::{Harness, Keys, Reading},
};
use serde_json::Value;

/// Keys whose list may be typed as one comma-separated string.
const LISTS: [&str; 3] = ["tools", "disallowedTools", "excludedTools"];

/// Cursor reads no YAML: each value is the rest of its line, quotes and all.
fn reads_raw_lines(reading: &Reading) -> bool {
    reading.harness == "cursor"
}

/// The description, without the quotes that its author meant as YAML.
pub fn description(reading: &Reading) -> String {
    let read = reading.description.text.trim();
    let is_quoted = reads_raw_lines(reading) && read.starts_with(['"', '\'']);
    let parsed = yaml::parse(read, 0).ok().filter(|_| is_quoted);
    let unquoted = parsed.as_ref().and_then(|node| node.as_str());
    unquoted.unwrap_or(read).trim().to_owned()
}

/// Whether the prompt is a file's address, as Kiro allows, and so not the agent's words.
pub fn has_prompt_address(reading: &Reading) -> bool {
    let prompt = reading.keys.get("prompt").and_then(|node| node.as_str());
    prompt.is_some_and(|prompt| prompt.starts_with("file://"))
}

/// Every key that has a value, but for the description and the prompt.
pub fn keys(harness: &dyn Harness, reading: &Reading) -> Keys {
    let mut keys = reading.keys_except(harness.facts().text_keys);
    let mut typed = harness.keys_to_keep(reading);
    for (key, value) in &mut keys {
        if let Some(typed) = typed.remove(key) {
            *value = typed;
        }
        let Some(text) = value.as_str() else {
            continue;
        };
        if LISTS.contains(&key.as_str()) {
            *value = split_names(text, |letter| letter == ',').into();
        } else if let Ok(flag) = text.to_lowercase().parse::<bool>()
            && reads_raw_lines(reading)
            && key == "readonly"
        {
            *value = flag.into();
        }
    }
    keys.retain(|_, value| !value.is_null());
    keys
}

/// The keys that differ, each with its value in `wanted`, or null if that lacks it.
pub fn differences(found: &Keys, wanted: &Keys) -> Keys {
    // As text, because among OpenCode's rules the last match wins.
    let spelt = |keys: &Keys, key: &str| keys.get(key).map(Value::to_string);
    let mut differing = Keys::new();
    for key in wanted.keys().chain(found.keys()) {
        if spelt(found, key) != spelt(wanted, key) {
            differing.insert(key.clone(), wanted.get(key).cloned().unwrap_or_default());
        }
    }
    differing
}
