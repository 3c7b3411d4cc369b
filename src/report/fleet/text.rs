//! A fleet on a terminal.

use super::sheet::{Room, Sheet};
use crate::{
    fleet::Fleet,
    report::columns::{Cell, columns},
};
use owo_colors::{OwoColorize, Style};

pub fn text(fleet: &Fleet, verbose: bool) -> String {
    let sheet = Sheet::new(
        fleet,
        if verbose {
            Room::UNLIMITED
        } else {
            Room::BRIEF
        },
    );
    let indented = |lines: Vec<String>| {
        lines
            .iter()
            .map(|line| format!("  {line}\n"))
            .collect::<String>()
    };
    let mut out = format!("{}\n{}\n\n", sheet.title.bold(), sheet.window);
    out.extend(
        sheet
            .notice
            .iter()
            .map(|notice| format!("{} {notice}\n\n", "incomplete:".yellow().bold())),
    );
    let figures = sheet.figures.iter().map(|figure| {
        let style = if figure.is_alarming {
            Style::new().red()
        } else {
            Style::new()
        };
        vec![
            Cell::new(figure.label),
            Cell::number(figure.value).styled(style.bold()),
            Cell::new(&figure.remark),
        ]
    });
    out += &indented(columns(&[], figures));
    for table in &sheet.tables {
        let rows = table
            .lines
            .iter()
            .map(|line| line.cells.iter().map(Cell::new).collect());
        out += &format!(
            "\n{}\n{}",
            table.title.bold().underline(),
            indented(columns(table.headings, rows))
        );
        if table.hidden > 0 {
            out += &format!(
                "  {}\n",
                format!("and {} more; --verbose shows all", table.hidden).dimmed()
            );
        }
    }
    out
}
