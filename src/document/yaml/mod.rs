//! YAML 1.2 with spans, within limits on depth, size and alias expansion.

mod builder;
mod lenient;

pub use builder::parse;
pub use lenient::{line_key, parse_repaired, top_level_parts, without_tab_indents};
