//! A role as Cursor's file.

use super::facts::FACTS;
use crate::{
    document::{emit, yaml},
    harness::{brief::Brief, carrying::Carrying, definition::Keys, reading::Reading},
    model::Capabilities,
};
use serde_json::json;

pub fn write(brief: &Brief) -> String {
    let readonly = (brief.capabilities & Capabilities::CHANGING).is_empty();
    let generated =
        json!({"name": brief.role.slug, "description": brief.description, "readonly": readonly});
    let mut header = String::new();
    for (key, value) in &brief.keys(&FACTS, generated) {
        match value.as_str().filter(|text| emit::scalar(text) != **text) {
            Some(text) => header += &format!("{}: {}\n", emit::key(key), unescaped(text)),
            None => emit::yaml_entry(&mut header, 0, key, value),
        }
    }
    brief.with_header(&header)
}

/// Text on one line with no escape, which Cursor would read as it stands. Where it can be, it is YAML too.
fn unescaped(text: &str) -> String {
    let quoted = format!("\"{text}\"");
    if emit::scalar(text) == quoted {
        return quoted;
    }
    let breaks_line =
        |letter: char| letter.is_control() || ['\u{2028}', '\u{2029}'].contains(&letter);
    let line = text.replace(breaks_line, " ").trim().to_owned();
    let reads_back = |spelt: &String| {
        let keys = yaml::parse(&format!("key: {spelt}"), 0).unwrap_or_default();
        keys.text_of("key") == Some(&line)
    };
    let spellings = [line.clone(), format!("\"{line}\""), format!("'{line}'")];
    spellings
        .into_iter()
        .find(reads_back)
        .unwrap_or(line.clone())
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
