//! A fleet for a job's summary.

use super::sheet::{Room, Sheet, Table};
use crate::{
    fleet::Fleet,
    report::markdown::{first_that_fits, table_of_any_width, text},
};

pub fn markdown(fleet: &Fleet, verbose: bool) -> String {
    if verbose {
        return draft(fleet, Room::UNLIMITED);
    }
    let rooms = [
        (usize::MAX, 50),
        (usize::MAX, 10),
        (200, 10),
        (50, 5),
        (10, 2),
        (0, 0),
    ];
    first_that_fits(rooms.into_iter().map(|(repositories, rows)| {
        draft(
            fleet,
            Room {
                repositories,
                rows,
                ..Room::BRIEF
            },
        )
    }))
}

fn draft(fleet: &Fleet, room: Room) -> String {
    let sheet = Sheet::new(fleet, room);
    let mut out = format!("# {}\n\n{}\n\n", sheet.title, sheet.window);
    out.extend(
        sheet
            .notice
            .iter()
            .map(|notice| format!("> **Incomplete:** {notice}\n\n")),
    );
    out.extend(sheet.figures.iter().map(|figure| {
        format!(
            "- {}: **{}** ({})\n",
            figure.label, figure.value, figure.remark
        )
    }));
    out.push('\n');
    out.extend(sheet.tables.iter().map(section));
    out.trim_end().to_owned() + "\n"
}

fn section(table: &Table) -> String {
    let rows = table
        .lines
        .iter()
        .map(|line| line.cells.iter().map(|cell| text(cell)).collect());
    let mut out = format!(
        "## {}\n\n{}",
        table.title,
        table_of_any_width(table.headings, rows)
    );
    if table.hidden > 0 {
        out += &format!(
            "And {} more; `--verbose` and the HTML page show all.\n\n",
            table.hidden
        );
    }
    out
}
