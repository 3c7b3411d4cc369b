//! Task execution reports: finding them in Markdown, and checking their structure and voice.

mod layout;
mod outcome;
mod reading;
mod structure;

pub(super) use layout::{FIELDS, HEADING};
pub use outcome::{Status, Tests};
pub use reading::{Report, find};
