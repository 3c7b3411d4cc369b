//! Formats. Each takes a finished report and returns text; styling is ANSI, which the output
//! stream strips where it is not wanted.

pub mod answers;
pub mod audit;
pub mod changes;
mod columns;
pub mod comment;
pub mod findings;
pub mod fixes;
pub mod fleet;
mod markdown;
mod page;
pub mod permissions;
pub mod rules;
mod terminal;
pub mod verdict;

use owo_colors::OwoColorize;
use std::path::Path;
pub use terminal::{count, printable};

use terminal::clipped;

use serde::Serialize;

/// Pretty JSON with a final newline. It reads back the same, and is safe to print on a terminal or in a CI log.
pub fn json(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value)
        .unwrap_or_default()
        .replace("##[", "##\\u005b")
        + "\n";
    // JSON itself only escapes the controls below the space.
    let is_control = |letter: char| ('\u{7f}'..='\u{9f}').contains(&letter);
    if !json.contains(is_control) {
        return json;
    }
    json.chars()
        .map(|letter| {
            if is_control(letter) {
                format!("\\u{:04x}", letter as u32)
            } else {
                letter.into()
            }
        })
        .collect()
}

/// The line that says where a file's earlier bytes were kept.
pub fn saved(path: &str, copy: &Path) -> String {
    format!(
        "{} {} as {}\n",
        "saved".yellow(),
        printable(path),
        printable(&copy.to_string_lossy())
    )
}
