//! A fleet as a page. Nothing is left out: the page folds and filters by itself.

use super::sheet::{Room, Sheet};
use crate::{error::Result, fleet::Fleet, report::page};

const STYLE: &str = include_str!("fleet.css");

pub fn html(fleet: &Fleet) -> Result<String> {
    let data = serde_json::json!({"sheet": Sheet::new(fleet, Room::UNLIMITED)});
    page::render(&[("page.html", include_str!("page.html"))], STYLE, data)
}
