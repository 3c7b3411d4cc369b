//! The table of agents by harness, as every format shows it.

mod markdown;
pub(super) mod table;
mod text;

pub use markdown::markdown;
pub use text::text;

use crate::check::Row;
use serde_json::json;

pub fn json(rows: &[Row]) -> String {
    super::json(&json!({"schema": 1, "agents": rows}))
}
