//! The changes of `diff`.

use super::{
    answers::{ASSUMPTIONS, actor},
    columns::{Cell, columns},
    json,
    terminal::{count, printable},
};
use crate::{
    access::Direction,
    check::{ChangeRow, folded},
};
use indexmap::IndexMap;
use owo_colors::{OwoColorize, Style};

const NO_CHANGE: &str = "No change of access.\n";

pub fn as_json(rows: &[ChangeRow]) -> String {
    json(&serde_json::json!({"schema": 1, "changes": rows}))
}

fn sign(direction: Direction) -> (&'static str, Style) {
    match direction {
        Direction::Wider => ("+", Style::new().red()),
        Direction::Unknown => ("?", Style::new().yellow()),
        Direction::Narrower => ("-", Style::new().green()),
    }
}

/// The request, or what else changed.
fn subject(row: &ChangeRow) -> &str {
    row.example
        .as_ref()
        .map(|example| &*example.target)
        .or(row.confinement.as_deref())
        .unwrap_or("(no example)")
}

fn movement(row: &ChangeRow) -> String {
    match (row.direction, row.before.zip(row.after)) {
        (Direction::Unknown, _) => "may widen".to_owned(),
        (_, Some((before, after))) => format!("{} -> {}", before.name(), after.name()),
        (_, None) => String::new(),
    }
}

fn inheritors(row: &ChangeRow) -> String {
    match row.inherited_by {
        0 => String::new(),
        others => format!(" (also for {})", count(others, "other actor")),
    }
}

fn summary(rows: &[ChangeRow]) -> String {
    let parts = [
        (Direction::Wider, "wider"),
        (Direction::Unknown, "that may widen"),
        (Direction::Narrower, "narrower"),
    ];
    let counted = parts.map(|(direction, words)| {
        (
            rows.iter().filter(|row| row.direction == direction).count(),
            words,
        )
    });
    let parts: Vec<String> = counted
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, words)| format!("{number} {words}"))
        .collect();
    format!("{}: {}.", count(rows.len(), "change"), parts.join(", "))
}

/// Unless `verbose`, a change that several actors inherit is shown once.
pub fn text(rows: Vec<ChangeRow>, verbose: bool) -> String {
    if rows.is_empty() {
        return NO_CHANGE.to_owned();
    }
    let rows = if verbose { rows } else { folded(rows) };
    let mut by_actor: IndexMap<(bool, String), Vec<&ChangeRow>> = IndexMap::new();
    for row in &rows {
        by_actor
            .entry((
                row.direction == Direction::Narrower,
                actor(&row.actor, row.harness, &row.project),
            ))
            .or_default()
            .push(row);
    }
    let mut out = String::new();
    for ((_, actor), rows) in by_actor {
        let cells = rows.iter().map(|row| {
            let (sign, style) = sign(row.direction);
            vec![
                Cell::new(format!(
                    "{sign} {}",
                    row.action.map_or("", |action| action.name())
                ))
                .styled(style),
                Cell::new(subject(row)),
                Cell::new(movement(row)),
                Cell::new(format!("{}:{}", row.path, row.line)).styled(Style::new().dimmed()),
                Cell::new(row.cause.clone() + &inheritors(row)),
            ]
        });
        out += &format!(
            "{}\n  {}\n\n",
            printable(&actor).bold(),
            columns(&[], cells).join("\n  ")
        );
    }
    format!("{out}{} {}\n", summary(&rows), ASSUMPTIONS.dimmed())
}
