//! A fleet as every format for people tells it. Its strings still hold users' text as it was
//! written, so each format must escape them.

use crate::{
    fleet::{Breach, Expiring, Fleet, Row, SharedAutorun, Widening},
    harness,
    history::Forge,
    report::{clipped, count},
};
use jiff::{Timestamp, tz::TimeZone};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Serialize)]
pub struct Sheet {
    pub title: String,
    pub window: String,
    /// That some repositories are missing from the figures, if so.
    pub notice: Option<String>,
    pub figures: Vec<Figure>,
    /// The repositories come first.
    pub tables: Vec<Table>,
}

#[derive(Serialize)]
pub struct Figure {
    pub label: &'static str,
    pub value: usize,
    pub remark: String,
    pub is_alarming: bool,
}

#[derive(Serialize)]
pub struct Table {
    pub id: &'static str,
    pub title: &'static str,
    pub headings: &'static [&'static str],
    pub lines: Vec<Line>,
    /// How many more there was no room for.
    pub hidden: usize,
}

#[derive(Serialize)]
pub struct Line {
    pub cells: Vec<String>,
    /// A column, and where its cell leads.
    pub link: Option<(usize, String)>,
    pub is_important: bool,
}

impl Line {
    fn new(cells: Vec<String>, is_important: bool) -> Self {
        Self {
            cells,
            link: None,
            is_important,
        }
    }

    fn linking(self, column: usize, address: Option<String>) -> Self {
        Self {
            link: address.map(|address| (column, address)),
            ..self
        }
    }
}

/// How much a format has room for.
#[derive(Clone, Copy)]
pub struct Room {
    pub repositories: usize,
    pub rows: usize,
    /// Places named for one autorun.
    pub places: usize,
    /// In one cell.
    pub characters: usize,
}

impl Room {
    pub const UNLIMITED: Self = Self {
        repositories: usize::MAX,
        rows: usize::MAX,
        places: usize::MAX,
        characters: usize::MAX,
    };
    pub const BRIEF: Self = Self {
        rows: 20,
        places: 3,
        characters: 300,
        ..Self::UNLIMITED
    };
}

impl Sheet {
    pub fn new(fleet: &Fleet, room: Room) -> Self {
        let table =
            |id, title, headings, most: usize, all: &mut dyn ExactSizeIterator<Item = Line>| {
                let hidden = all.len().saturating_sub(most);
                let mut lines: Vec<Line> = all.take(most).collect();
                for cell in lines.iter_mut().flat_map(|line| &mut line.cells) {
                    *cell = clipped(cell, room.characters);
                }
                Table {
                    id,
                    title,
                    headings,
                    lines,
                    hidden,
                }
            };
        let rows: FxHashMap<&String, &Row> = fleet
            .repositories
            .iter()
            .map(|row| (&row.name, row))
            .collect();
        let breaches = &mut fleet
            .breaches
            .iter()
            .map(|it| breach(it, rows[&it.repository]));
        let widenings = &mut fleet
            .access_changes
            .iter()
            .map(|it| widening(it, rows[&it.repository]));
        let autoruns = &mut fleet.autoruns.iter().map(|it| autorun(it, room.places));
        let exceptions = &mut fleet.exceptions.iter().map(expiring);
        let repository_lines = &mut fleet.repositories.iter().map(repository);
        let mut tables = vec![
            table(
                "repositories",
                "Repositories, by what needs attention",
                REPOSITORY,
                room.repositories,
                repository_lines,
            ),
            table("breaches", "Policy breaches", BREACH, room.rows, breaches),
            table("widenings", "Widenings", WIDENING, room.rows, widenings),
            table(
                "autoruns",
                "Servers, hooks and other autoruns",
                AUTORUN,
                room.rows,
                autoruns,
            ),
            table(
                "exceptions",
                "Exceptions that expire soon",
                EXPIRING,
                room.rows,
                exceptions,
            ),
        ];
        tables.retain(|table| table.lines.len() + table.hidden > 0);
        Self {
            title: format!("Agent access in {}", repositories(fleet.repositories.len())),
            window: fleet
                .since
                .zip(fleet.until)
                .map(|(since, until)| format!("From {} to {}", day(since), day(until)))
                .unwrap_or_default(),
            notice: notice(fleet),
            figures: figures(fleet),
            tables,
        }
    }
}

fn repositories(number: usize) -> String {
    format!(
        "{number} {}",
        if number == 1 {
            "repository"
        } else {
            "repositories"
        }
    )
}

fn day(moment: Timestamp) -> String {
    TimeZone::system().to_datetime(moment).date().to_string()
}

fn notice(fleet: &Fleet) -> Option<String> {
    let unread = fleet
        .repositories
        .iter()
        .filter(|row| row.error.is_some())
        .count();
    let in_part = fleet
        .repositories
        .iter()
        .filter(|row| !row.complete && row.error.is_none())
        .count();
    let parts = [
        (unread, "could not be read"),
        (in_part, "could be read only in part"),
    ];
    let parts: Vec<String> = parts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, how)| format!("{} {how}", repositories(*number)))
        .collect();
    (!parts.is_empty()).then(|| {
        format!(
            "{}, so the figures may be too low. The rows say why.",
            parts.join(", and ")
        )
    })
}

fn figures(fleet: &Fleet) -> Vec<Figure> {
    let total = |label, of: &dyn Fn(&Row) -> usize, is_bad: bool| {
        let having = fleet.repositories.iter().filter(|row| of(row) > 0).count();
        let value = fleet.repositories.iter().map(of).sum();
        Figure {
            label,
            value,
            remark: format!("in {}", repositories(having)),
            is_alarming: is_bad && value > 0,
        }
    };
    let mut breaches = total("Policy breaches", &|row| row.breaches, true);
    if fleet.repositories.iter().all(|row| row.policy.is_none()) {
        breaches.remark += "; none was audited under a policy";
    }
    let declarations = fleet
        .autoruns
        .iter()
        .map(|autorun| autorun.places.len())
        .sum();
    vec![
        breaches,
        total("Open errors", &|row| row.figure("errors"), true),
        total("Standing gains", &|row| row.figure("gains"), true),
        total("Widenings", &|row| row.widenings, false),
        Figure {
            label: "Distinct autoruns",
            value: fleet.autoruns.len(),
            remark: format!("in {}", count(declarations, "place")),
            is_alarming: false,
        },
    ]
}

const REPOSITORY: &[&str] = &[
    "Repository",
    "Breaches",
    "Errors",
    "Gains",
    "Widenings",
    "Compliant",
    "Remark",
];

fn repository(row: &Row) -> Line {
    let counts = [
        row.breaches,
        row.figure("errors"),
        row.figure("gains"),
        row.widenings,
    ];
    let known = |text: String| {
        if row.error.is_some() {
            "?".to_owned()
        } else {
            text
        }
    };
    let [compliant, all] = match row.summary.contains_key("components") {
        true => ["compliant_components", "components"],
        false => ["compliant", "agents"],
    }
    .map(|key| row.figure(key));
    let mut cells = vec![row.name.clone()];
    cells.extend(counts.map(|number| known(number.to_string())));
    cells.push(known(if all == 0 {
        "-".to_owned()
    } else {
        format!("{compliant} of {all}")
    }));
    cells.push(row.error.clone().unwrap_or_else(|| row.notices.join(" ")));
    let needs_attention = !row.complete || counts.iter().any(|number| *number > 0);
    Line::new(cells, needs_attention).linking(0, forge(row).and(row.forge.clone()))
}

/// A saved report may hold any text here, which only a known host's address gets past.
fn forge(row: &Row) -> Option<Forge<'_>> {
    Forge::at(row.forge.as_ref()?)
}

const BREACH: &[&str] = &["Repository", "Where", "What", "Fix"];

fn breach(breach: &Breach, row: &Row) -> Line {
    let what = format!("{}: {}", breach.rule, breach.message);
    let place = format!("{}:{}", breach.path, breach.line);
    let address = forge(row)
        .zip(row.commit.as_ref())
        .map(|(forge, commit)| forge.place(commit, &place));
    Line::new(
        vec![breach.repository.clone(), place, what, breach.help.clone()],
        true,
    )
    .linking(1, address)
}

const WIDENING: &[&str] = &["Repository", "When and who", "For", "Where", "What"];

fn widening(change: &Widening, row: &Row) -> Line {
    let what = match (
        &change.example,
        &change.confinement,
        change.before.as_ref().zip(change.after.as_ref()),
    ) {
        (Some(example), _, Some((before, after))) if before == after => {
            format!("{} `{}`: {}", example.action, example.target, change.cause)
        }
        (Some(example), _, Some((before, after))) => format!(
            "{} `{}`: {before} → {after}",
            example.action, example.target
        ),
        (_, Some(confinement), _) => confinement.clone(),
        _ => format!("may widen: {}", change.cause),
    };
    let commit: String = change.commit.chars().take(9).collect();
    let cells = vec![
        change.repository.clone(),
        format!("{} {} ({commit})", day(change.date), change.author),
        format!("{} in {}", change.actor, harness::title(&change.harness)),
        format!("{}:{}", change.path, change.line),
        what,
    ];
    Line::new(cells, true).linking(1, forge(row).map(|forge| forge.commit(&change.commit)))
}

const AUTORUN: &[&str] = &[
    "Kind",
    "Repositories",
    "Command or address",
    "Where it runs",
];

fn autorun(autorun: &SharedAutorun, room: usize) -> Line {
    let shown = autorun.places.iter().take(room);
    let mut places: Vec<String> = shown
        .map(|place| format!("{} ({}:{})", place.repository, place.path, place.line))
        .collect();
    places.extend(
        (autorun.places.len() > room).then(|| format!("and {} more", autorun.places.len() - room)),
    );
    let kind = autorun.kind.replace('_', " ").replace("mcp", "MCP");
    Line::new(
        vec![
            kind,
            autorun.repositories.len().to_string(),
            autorun.target.clone(),
            places.join(", "),
        ],
        false,
    )
}

const EXPIRING: &[&str] = &["Repository", "Last day", "Accepted", "Why", "By"];

fn expiring(exception: &Expiring) -> Line {
    let rule = exception.rule.as_ref().unwrap_or(&exception.fingerprint);
    let cells = vec![
        exception.repository.clone(),
        exception.until.to_string(),
        exception
            .path
            .as_ref()
            .map_or(rule.clone(), |path| format!("{rule} in {path}")),
        exception.reason.clone(),
        exception.author.clone().unwrap_or_default(),
    ];
    Line::new(cells, true)
}
