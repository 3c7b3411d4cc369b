//! Formats. Each takes a finished report and returns text; styling is ANSI, which the output
//! stream strips where it is not wanted.

pub mod audit;
mod columns;
pub mod findings;
pub mod permissions;
pub mod rules;
mod terminal;

pub use terminal::{count, printable};

use terminal::clipped;

use serde::Serialize;

/// Pretty JSON with a final newline.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}
