//! The table of agents by harness, as every format shows it.

mod markdown;
pub mod overview;
pub(super) mod table;
mod text;

pub use markdown::markdown;
pub use text::text;

use crate::check::{Inventory, Row};
use serde_json::json;

pub fn json(rows: &[Row], inventory: &Inventory) -> String {
    let Inventory {
        sessions,
        autoruns,
        components,
        unread,
    } = inventory;
    super::json(
        &json!({"schema": 1, "agents": rows, "sessions": sessions, "autoruns": autoruns, "components": components, "unread": unread}),
    )
}
