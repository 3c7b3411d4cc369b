//! What a reviewer wants before the agents: each session, what starts by itself, and what was not read.

use crate::{
    access::{Action, Answer},
    check::{AutorunRow, GrantRow, Inventory, SessionRow},
    harness::{self, Chance, Kind},
    report::{
        answers::{self, ASSUMPTIONS},
        clipped,
        columns::{Cell, columns},
        count, markdown, printable,
    },
};
use indexmap::IndexMap;
use owo_colors::OwoColorize;

/// How many entries of a list are shown, unless all are asked for.
const SHOWN: usize = 12;
const NAMED: usize = 4;
const LONGEST_TARGET: usize = 70;

/// A heading over rows of cells, and how many rows are left out.
struct Section {
    title: String,
    headings: [&'static str; 4],
    rows: Vec<[String; 4]>,
    more: usize,
}

impl Section {
    fn new(
        title: impl Into<String>,
        headings: [&'static str; 4],
        mut rows: Vec<[String; 4]>,
        verbose: bool,
    ) -> Self {
        let more = if verbose {
            0
        } else {
            rows.len().saturating_sub(SHOWN)
        };
        rows.truncate(rows.len() - more);
        Self {
            title: title.into(),
            headings,
            rows,
            more,
        }
    }
}

fn listed(names: Vec<String>, verbose: bool) -> String {
    match names.len().saturating_sub(NAMED) {
        more if more > 0 && !verbose => format!("{} and {more} more", names[..NAMED].join(", ")),
        _ => names.join(", "),
    }
}

fn session(session: &SessionRow, verbose: bool) -> Section {
    let mut rows = Vec::new();
    let by_answer = [
        (Answer::Allowed, &session.allowed),
        (Answer::Asked, &session.asked),
        (Answer::Denied, &session.denied),
        (Answer::Unknown, &Vec::new()),
    ];
    for (answer, grants) in by_answer {
        let usual = session.otherwise.iter().filter(|(_, its)| **its == answer);
        let usual: Vec<&str> = usual.map(|(action, _)| action.name()).collect();
        let first = rows.len();
        if !usual.is_empty() {
            rows.push([
                String::new(),
                "as a rule".to_owned(),
                usual.join(", "),
                String::new(),
            ]);
        }
        for action in Action::GRANTED {
            let own: Vec<&GrantRow> = grants
                .iter()
                .filter(|grant| grant.action == action)
                .collect();
            let Some(grant) = own.first() else { continue };
            let names = own
                .iter()
                .map(|grant| clipped(&grant.line.text, if verbose { usize::MAX } else { 40 }))
                .collect();
            rows.push([
                String::new(),
                action.name().to_owned(),
                listed(names, verbose),
                format!("{}:{}", grant.line.path, grant.line.line),
            ]);
        }
        if let Some(row) = rows.get_mut(first) {
            row[0] = answer.name().to_owned();
        }
    }
    if !session.confinement.is_empty() {
        rows.push([
            "held by".to_owned(),
            String::new(),
            listed(session.confinement.clone(), verbose),
            String::new(),
        ]);
    }
    let title = answers::actor("Session", session.harness, &session.project);
    Section::new(title, ["Answer", "Action", "Grants", "Where"], rows, true)
}

/// One row for each declaration, with the highest answer among the harnesses that load it.
fn autoruns(all: &[AutorunRow], verbose: bool) -> Section {
    let mut distinct: IndexMap<_, Vec<&AutorunRow>> = IndexMap::new();
    for row in all {
        distinct
            .entry((&row.path, row.line, &row.target))
            .or_default()
            .push(row);
    }
    let mut groups: Vec<Vec<&AutorunRow>> = distinct.into_values().collect();
    let highest = |rows: &[&AutorunRow]| {
        rows.iter()
            .map(|row| row.answer)
            .max()
            .unwrap_or(Answer::Denied)
    };
    groups.sort_by_key(|rows| {
        (
            [3, 2, 0, 1][highest(rows) as usize],
            rows[0].actor != "session",
        )
    });
    let rows = groups.iter().map(|rows| {
        let (first, answer) = (rows[0], highest(rows));
        let harnesses: indexmap::IndexSet<&str> = rows
            .iter()
            .filter(|row| row.answer == answer)
            .map(|row| harness::title(row.harness))
            .collect();
        let whose = if first.actor == "session" {
            Vec::from_iter(harnesses).join(", ")
        } else {
            first.actor.clone()
        };
        let target = clipped(
            &first
                .target
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
            if verbose { usize::MAX } else { LONGEST_TARGET },
        );
        [
            answer.name().to_owned(),
            format!("{} of {whose}", first.label),
            target,
            format!("{}:{}", first.path, first.line),
        ]
    });
    Section::new(
        "Starts by itself",
        ["Answer", "What", "Command or address", "Where"],
        rows.collect(),
        verbose,
    )
}

/// Those that outsiders can start come first.
fn jobs(inventory: &Inventory, verbose: bool) -> Section {
    let mut jobs: Vec<_> = inventory
        .components
        .iter()
        .filter_map(|row| Some((row, row.job.as_ref()?)))
        .collect();
    jobs.sort_by_key(|(_, job)| std::cmp::Reverse(job.outsiders));
    let rows = jobs.into_iter().map(|(row, job)| {
        let who = match job.outsiders {
            Chance::Yes => "anyone",
            Chance::Maybe => "maybe anyone",
            Chance::No => "insiders",
        };
        [
            who.to_owned(),
            answers::actor(&row.name, row.harnesses[0], ""),
            listed(job.triggers.clone(), verbose),
            format!("{}:{}", row.path, row.line),
        ]
    });
    Section::new(
        "CI jobs",
        ["Started by", "Job", "On", "Where"],
        rows.collect(),
        verbose,
    )
}

fn components(inventory: &Inventory, verbose: bool) -> Section {
    let mut by_kind: IndexMap<Kind, Vec<String>> = IndexMap::new();
    for row in inventory
        .components
        .iter()
        .filter(|row| !matches!(row.kind, Kind::Agent | Kind::CiJob))
    {
        let name = if matches!(row.kind, Kind::Settings | Kind::Instructions) {
            &row.path
        } else {
            &row.name
        };
        by_kind.entry(row.kind).or_default().push(if row.loaded {
            name.clone()
        } else {
            format!("{name} (not loaded)")
        });
    }
    let rows = by_kind.into_iter().map(|(kind, names)| {
        let distinct: indexmap::IndexSet<String> = names.iter().cloned().collect();
        [
            count(names.len(), kind.words()),
            listed(Vec::from_iter(distinct), verbose),
            String::new(),
            String::new(),
        ]
    });
    Section::new(
        "Other components",
        ["Kind", "Names", "", ""],
        rows.collect(),
        true,
    )
}

fn sections(inventory: &Inventory, verbose: bool) -> Vec<Section> {
    let shown = if verbose { usize::MAX } else { SHOWN };
    let mut all: Vec<Section> = inventory
        .sessions
        .iter()
        .take(shown)
        .map(|it| session(it, verbose))
        .collect();
    let further = inventory.sessions.iter().skip(shown).map(|it| {
        [
            harness::title(it.harness).to_owned(),
            it.project.clone(),
            String::new(),
            String::new(),
        ]
    });
    all.push(Section::new(
        "Further sessions",
        ["Harness", "Folder", "", ""],
        further.collect(),
        verbose,
    ));
    all.push(autoruns(&inventory.autoruns, verbose));
    all.push(jobs(inventory, verbose));
    let unread = inventory.unread.iter().map(|it| {
        [
            it.path.clone(),
            it.why.clone(),
            String::new(),
            String::new(),
        ]
    });
    all.push(Section::new(
        "Not read",
        ["File", "Why", "", ""],
        unread.collect(),
        verbose,
    ));
    all.push(components(inventory, verbose));
    all.retain(|section| !section.rows.is_empty());
    all
}

fn rest(section: &Section) -> Option<String> {
    (section.more > 0).then(|| format!("And {} more; `--verbose` shows all.", section.more))
}

pub fn text(inventory: &Inventory, verbose: bool) -> String {
    let mut out = String::new();
    for section in sections(inventory, verbose) {
        out += &format!("{}\n", printable(&section.title).bold());
        let cells = section.rows.iter().map(|row| {
            let answer = [
                Answer::Denied,
                Answer::Asked,
                Answer::Allowed,
                Answer::Unknown,
            ]
            .into_iter()
            .find(|it| it.name() == row[0]);
            let mut cells = Vec::from(row.each_ref().map(Cell::new));
            cells[0] = Cell::new(&row[0]).styled(answer.map(answers::style).unwrap_or_default());
            cells
        });
        out.extend(
            columns(&[], cells)
                .into_iter()
                .chain(rest(&section))
                .map(|line| format!("  {line}\n")),
        );
        out += "\n";
    }
    if !inventory.sessions.is_empty() {
        out += &format!("{}\n", ASSUMPTIONS.dimmed());
    }
    out
}

pub fn markdown(inventory: &Inventory, verbose: bool) -> String {
    let mut out = String::new();
    for section in sections(inventory, verbose) {
        let rows = section
            .rows
            .iter()
            .map(|row| row.each_ref().map(|cell| markdown::text(cell)));
        let table = match section.headings {
            [first, second, "", ""] => {
                markdown::table([first, second], rows.map(|[one, two, ..]| [one, two]))
            }
            headings => markdown::table(headings, rows),
        };
        let rest = rest(&section).map(|rest| rest + "\n\n").unwrap_or_default();
        out += &format!("## {}\n\n{table}{rest}", markdown::text(&section.title));
    }
    if !inventory.sessions.is_empty() {
        out += &format!("{ASSUMPTIONS}\n\n");
    }
    out
}
