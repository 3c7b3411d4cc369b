//! Bytes to text, and text to YAML, TOML, JSON or Markdown trees that keep their spans.

pub mod code;
pub mod conflict;
mod data;
pub mod difference;
pub mod edit;
pub mod emit;
mod fault;
mod fields;
pub mod front_matter;
pub mod json;
mod limits;
pub mod mending;
pub mod merge;
mod node;
mod passage;
mod path;
mod quote;
mod replacement;
pub mod salvage;
pub mod secrets;
mod span;
mod text;
pub mod toml;
pub mod words;
pub mod yaml;

pub use data::parse_data;
pub use fault::Fault;
pub use fields::{Fields, closest, split_names};
pub use limits::{MAX_COLLECTION_BYTES, MAX_FILE_BYTES, MAX_ITEMS};
pub use node::{Entry, Node, Value};
pub use passage::Passage;
pub use path::{extension, file_name, folder, folders_above, is_at, stem};
pub use quote::{Quote, Source};
pub use replacement::{Replacement, replaced};
pub use span::{Span, line_start, lines};
pub use text::Text;
