//! What a harness's file says, in the form in which a role can say it again.

use super::{
    contract::Harness,
    definition::Keys,
    reading::Reading,
    registry::{HARNESSES, named},
};
use crate::document::split_names;
use serde_json::Value;

/// Keys whose list may be typed as one comma-separated string.
const LISTS: [&str; 3] = ["tools", "disallowedTools", "excludedTools"];

/// What it takes to carry one harness's agents into roles.
pub struct Carrying {
    /// The description as its author meant it.
    pub description: fn(&Reading) -> String,
    /// Whether the prompt only says where the agent's words are.
    pub has_prompt_address: fn(&Reading) -> bool,
    /// What no role can carry, though the compiled file would read the same.
    pub obstacle: fn(&Reading) -> Option<&'static str>,
    /// What the compiled file will do differently, to the same effect.
    pub note: fn(&Reading) -> Option<&'static str>,
    /// Keys that it reads as text, and that a role holds as true or false.
    pub flags: &'static [&'static str],
    /// Keys that are written for another harness's sake, and that this one ignores.
    pub inert_keys: &'static [&'static str],
    /// Where an agent is called by its file and `name` is for display, the endings that a file
    /// may have before its extension.
    pub called_by_file: Option<&'static [&'static str]>,
    /// Whether it hands out work by the description, so that making one up would change that.
    pub routes_by_description: bool,
    /// Whether an address in a prompt is taken from the agent's own folder.
    pub follows_relative_addresses: bool,
}

impl Carrying {
    pub(super) const USUAL: Self = Self {
        description: |reading| reading.description.text.trim().to_owned(),
        has_prompt_address: |_| false,
        obstacle: |_| None,
        note: |_| None,
        flags: &[],
        inert_keys: &[],
        called_by_file: None,
        routes_by_description: true,
        follows_relative_addresses: true,
    };
}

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
