//! What a harness's file says, in the form in which a role can say it again.

use super::{
    carrying::Carrying,
    contract::Harness,
    definition::Keys,
    reading::Reading,
    registry::{HARNESSES, named},
};
use crate::document::split_names;
use serde_json::Value;

/// Keys whose list may be typed as one comma-separated string.
const LISTS: [&str; 3] = ["tools", "disallowedTools", "excludedTools"];

fn of(reading: &Reading) -> &'static Carrying {
    named(reading.harness).map_or(&Carrying::USUAL, |harness| harness.carrying())
}

pub fn description(reading: &Reading) -> String {
    (of(reading).description)(reading)
}

pub fn has_prompt_address(reading: &Reading) -> bool {
    (of(reading).has_prompt_address)(reading)
}

/// Whether the file says which tools the agent gets.
pub fn lists_tools(reading: &Reading) -> bool {
    let has = |key: &str| reading.keys.get(key).is_some_and(|node| !node.is_null());
    has("tools") || has("permission")
}

/// The harness whose outputs end most like a file that stands in no harness's folder.
pub fn likeliest_harness(path: &str) -> Option<&'static dyn Harness> {
    let path = path.to_lowercase();
    let fits = HARNESSES.iter().rev().filter_map(|harness| {
        let pattern = harness.output_path("*");
        let (_, ending) = pattern.split_once('*')?;
        path.ends_with(ending).then_some((ending.len(), *harness))
    });
    let (_, harness) = fits.max_by_key(|(length, _)| *length)?;
    Some(harness)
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
            && harness.carrying().flags.contains(&key.as_str())
        {
            *value = flag.into();
        }
    }
    keys.retain(|_, value| !value.is_null());
    keys
}

/// The keys that differ, each with its value in `wanted`, or null if that lacks it.
pub fn differences(found: &Keys, wanted: &Keys) -> Keys {
    // As text, because among OpenCode's grants the last match wins.
    let spelt = |keys: &Keys, key: &str| keys.get(key).map(Value::to_string);
    let mut differing = Keys::new();
    for key in wanted.keys().chain(found.keys()) {
        if spelt(found, key) != spelt(wanted, key) {
            differing.insert(key.clone(), wanted.get(key).cloned().unwrap_or_default());
        }
    }
    differing
}
