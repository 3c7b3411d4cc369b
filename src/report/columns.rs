//! Aligned columns on a terminal.

use super::printable;
use owo_colors::{OwoColorize, Style};
use std::fmt::Display;
use unicode_width::UnicodeWidthStr;

/// One long cell pushes its own row aside, not every row.
const WIDEST_COLUMN: usize = 44;

pub struct Cell {
    text: String,
    style: Style,
    is_number: bool,
}

impl Cell {
    /// Users' text is made printable here.
    pub fn new(text: impl Display) -> Self {
        Self {
            text: printable(&text.to_string()).into_owned(),
            style: Style::new(),
            is_number: false,
        }
    }

    /// Aligned to the right.
    pub fn number(text: impl Display) -> Self {
        Self {
            is_number: true,
            ..Self::new(text)
        }
    }

    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }
}

/// A line for the headings, if there are any, and one for each row.
pub fn columns(headings: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Vec<String> {
    let mut rows: Vec<Vec<Cell>> = rows.into_iter().collect();
    if let Some(first) = rows.first().filter(|_| !headings.is_empty()) {
        let heading = |(text, below): (&&str, &Cell)| Cell {
            is_number: below.is_number,
            ..Cell::new(text).styled(Style::new().bold())
        };
        rows.insert(0, headings.iter().zip(first).map(heading).collect());
    }
    let width = |column: usize| {
        let widths = rows
            .iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.text.width());
        widths
            .filter(|width| *width <= WIDEST_COLUMN)
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let padded = |(cell, width): (&Cell, &usize)| {
        let padding = " ".repeat(width.saturating_sub(cell.text.width()));
        let text = if cell.text.is_empty() {
            String::new()
        } else {
            cell.text.style(cell.style).to_string()
        };
        if cell.is_number {
            padding + &text
        } else {
            text + &padding
        }
    };
    rows.iter()
        .map(|row| {
            row.iter()
                .zip(&widths)
                .map(padded)
                .collect::<Vec<_>>()
                .join("  ")
                .trim_end()
                .to_owned()
        })
        .collect()
}
