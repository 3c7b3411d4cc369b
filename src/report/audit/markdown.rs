//! The audit for a pull request or a job summary.

use super::narrative::{Concern, Episode, Folded, MonthRow, Narrative, Room, Stamp, Weight};
use crate::{
    history::Audit,
    report::markdown::{code, first_that_fits, table, text},
};

/// Tried in turn until the report fits. Gains are the last thing to be folded.
const ROOMS: [Room; 6] = [
    Room {
        rows: 12,
        ..Room::BRIEF
    },
    Room {
        rows: 5,
        names: 3,
        gains: usize::MAX,
        records: 36,
    },
    Room {
        rows: 5,
        names: 3,
        gains: 100,
        records: 24,
    },
    Room {
        rows: 3,
        names: 2,
        gains: 30,
        records: 12,
    },
    Room {
        rows: 2,
        names: 1,
        gains: 8,
        records: 4,
    },
    Room {
        rows: 0,
        names: 1,
        gains: 0,
        records: 0,
    },
];

pub fn markdown(audit: &Audit, verbose: bool) -> String {
    let rooms: &[Room] = if verbose { &[Room::UNLIMITED] } else { &ROOMS };
    first_that_fits(rooms.iter().map(|room| {
        let narrative = Narrative::new(audit, *room);
        let sections = [
            opening, attention, ledger, policy, exceptions, refusals, lifetimes, months, personas,
        ];
        sections
            .map(|section| section(&narrative))
            .concat()
            .trim_end()
            .to_owned()
            + "\n"
    }))
}

/// A table of what is shown, and a word on the rest.
fn list<T, const N: usize>(
    items: &Folded<T>,
    headings: [&str; N],
    row: impl Fn(&T) -> [String; N],
) -> String {
    let shown = if items.shown.is_empty() {
        String::new()
    } else {
        table(headings, items.shown.iter().map(row))
    };
    if items.hidden == 0 {
        shown
    } else {
        format!(
            "{shown}And {} more; `--verbose` shows all.\n\n",
            items.hidden
        )
    }
}

fn section(title: &str, body: String) -> String {
    if body.is_empty() {
        body
    } else {
        format!("## {title}\n\n{body}")
    }
}

fn or_else(body: String, sentence: &str) -> String {
    if body.is_empty() {
        format!("{sentence}\n\n")
    } else {
        body
    }
}

/// The id is left bare, so that the forge links it.
fn commit(stamp: &Stamp) -> String {
    format!("{} {}", stamp.commit, text(&stamp.subject))
}

fn credit(stamp: Option<&Stamp>) -> String {
    stamp.map_or("before the history that was read".to_owned(), |stamp| {
        format!("{} {}<br>{}", stamp.day, stamp.commit, text(&stamp.author))
    })
}

fn opening(narrative: &Narrative) -> String {
    let overview = &narrative.overview;
    let label = if overview.is_complete {
        "Notice"
    } else {
        "Incomplete"
    };
    let notices: String = narrative
        .notices
        .iter()
        .map(|notice| format!("> **{label}:** {}\n\n", text(notice)))
        .collect();
    let figures: String = overview
        .figures
        .iter()
        .map(|it| format!("- {}: **{}** ({})\n", it.label, it.value, it.remark))
        .collect();
    format!(
        "# {}\n\n{}\n\n{notices}{figures}\n",
        text(&overview.title),
        text(&overview.window)
    )
}

fn attention(narrative: &Narrative) -> String {
    let row = |concern: &Concern| {
        let (rule, help) = (code(concern.rule), text(&concern.help));
        let what = format!("{rule}: {}<br>Fix: {help}", text(&concern.what));
        [
            what,
            text(&concern.agents),
            concern.age.clone(),
            credit(concern.introduced.as_ref()),
        ]
    };
    let errors = list(
        &narrative.open_errors,
        ["Open error", "Agent or file", "Open for", "Introduced"],
        row,
    );
    let gains = list(
        &narrative.standing_gains,
        ["Standing gain", "Agent or file", "Open for", "Introduced"],
        row,
    );
    let lowered = list(
        &narrative.lowered_rules,
        ["Rule turned down", "Where", "For", "Since"],
        row,
    );
    let all_clear = narrative.all_clear.as_deref().unwrap_or_default();
    section(
        "Needs attention",
        or_else(errors + &gains + &lowered, all_clear),
    )
}

fn ledger(narrative: &Narrative) -> String {
    let body = list(
        &narrative.ledger,
        ["When", "Who", "Commit", "Change"],
        |entry| {
            let lines = entry.lines.iter().map(|line| {
                let action = match line.weight {
                    Weight::Grave => format!("⚠ **{}**", line.action),
                    Weight::Gain => format!("**{}**", line.action),
                    Weight::Loss | Weight::Routine => line.action.clone(),
                };
                let line_start = format!("{action}: {} ({})", text(&line.agents), line.harness);
                match &*line.examples {
                    "" => line_start,
                    examples => format!("{line_start}: {}", text(examples)),
                }
            });
            [
                entry.stamp.day.clone(),
                text(&entry.stamp.author),
                commit(&entry.stamp),
                lines.collect::<Vec<_>>().join("<br>"),
            ]
        },
    );
    section("Permission ledger", or_else(body, "No access changed."))
}

fn policy(narrative: &Narrative) -> String {
    let body = list(
        &narrative.policy,
        ["When", "Who", "Commit", "Change"],
        |entry| {
            let (who, commit) = entry
                .stamp
                .as_ref()
                .map(|stamp| (text(&stamp.author), commit(stamp)))
                .unwrap_or_default();
            let kind = if entry.is_loosening {
                format!("**{}**", entry.kind)
            } else {
                entry.kind.clone()
            };
            [
                entry.day.clone(),
                who,
                commit,
                format!("{kind}: {}", text(&entry.description)),
            ]
        },
    );
    section("Policy changes", body)
}

fn exceptions(narrative: &Narrative) -> String {
    let body = list(
        &narrative.exceptions,
        ["Accepted", "Why", "By", "Term"],
        |excused| {
            let term = if excused.expires_soon {
                format!("**{}**", excused.term)
            } else {
                excused.term.clone()
            };
            [
                text(&excused.what),
                text(&excused.reason),
                text(&excused.by),
                term,
            ]
        },
    );
    section("Exceptions", body)
}

fn refusals(narrative: &Narrative) -> String {
    let body = list(
        &narrative.refusals,
        ["When", "Who", "Commit", "Why"],
        |refusal| {
            let reasons: Vec<_> = refusal
                .reasons
                .iter()
                .map(|it| format!("{}: {}", code(it.rule), text(&it.agents)))
                .collect();
            [
                refusal.stamp.day.clone(),
                text(&refusal.stamp.author),
                commit(&refusal.stamp),
                reasons.join("<br>"),
            ]
        },
    );
    section("Commits the hook would have refused", body)
}

fn lifetimes(narrative: &Narrative) -> String {
    if narrative.rules.is_empty() {
        return String::new();
    }
    let tallies = narrative.rules.iter().map(|tally| {
        let [open, accepted, fixed] =
            [tally.open, tally.accepted, tally.fixed].map(|number| number.to_string());
        [
            code(tally.rule),
            tally.label.to_owned(),
            open,
            accepted,
            fixed,
            tally.longest.clone(),
        ]
    });
    let tallies = table(
        ["Rule", "Kind", "Open:", "Accepted:", "Fixed:", "Longest:"],
        tallies,
    );
    section(
        "Finding lifetimes",
        tallies + &episodes(&narrative.episodes),
    ) + &section("Drift episodes", episodes(&narrative.drift))
}

fn episodes(episodes: &Folded<Episode>) -> String {
    list(
        episodes,
        ["Finding", "Where", "Introduced", "Fixed", "Open for"],
        |episode| {
            let end = match (&episode.fixed, &episode.accepted) {
                (Some(fixed), _) => credit(Some(fixed)),
                (None, Some(reason)) => format!("accepted: {}", text(reason)),
                (None, None) => "**still open**".to_owned(),
            };
            let place = match &episode.findings[..] {
                [only] => code(&only.place),
                _ => text(&episode.agents),
            };
            let what = format!(
                "{} {}: {}",
                episode.label,
                code(episode.rule),
                text(&episode.what)
            );
            [
                what,
                place,
                credit(episode.introduced.as_ref()),
                end,
                episode.age.clone(),
            ]
        },
    )
}

fn months(narrative: &Narrative) -> String {
    let headings = [
        "Month",
        "Agents:",
        "Compliant:",
        "Share:",
        "Components:",
        "Compliant:",
        "Introduced:",
        "Fixed:",
        "Why it moved",
    ];
    let row = |row: &MonthRow| {
        let mut causes = Vec::new();
        for cause in &row.causes.shown {
            let commit = cause.stamp.as_ref().map_or("", |stamp| &stamp.commit);
            causes.push(format!("{}: {} {commit}", cause.what, text(&cause.agents)));
        }
        if row.causes.hidden > 0 {
            causes.push(format!("and {} more", row.causes.hidden));
        }
        let [
            agents,
            compliant,
            share,
            components,
            compliant_components,
            introduced,
            fixed,
        ] = row.numbers();
        let month = row.figures.month.clone();
        [
            month,
            agents,
            compliant,
            share,
            components,
            compliant_components,
            introduced,
            fixed,
            causes.join("<br>"),
        ]
    };
    section("By month", list(&narrative.months, headings, row))
}

fn personas(narrative: &Narrative) -> String {
    let headings = [
        "Agent",
        "Name",
        "Mood",
        "Structure:",
        "Voice:",
        "Token overhead:",
        "Activity",
    ];
    let mut body = list(&narrative.personas, headings, |it| {
        [
            &it.agent,
            &it.name,
            it.mood,
            &it.structure,
            &it.voice,
            &it.overhead,
            &it.activity,
        ]
        .map(text)
    });
    for persona in narrative
        .personas
        .shown
        .iter()
        .filter(|persona| persona.has_news())
    {
        body += &format!("### Persona {}\n\n", text(&persona.agent));
        body += &list(&persona.shifts, ["When", "Mood", "Commit"], |shift| {
            [
                shift.stamp.day.clone(),
                format!("{} → {}", shift.from, shift.to),
                commit(&shift.stamp),
            ]
        });
        body += &list(&persona.suggestions, ["Suggestion"], |suggestion| {
            [text(suggestion)]
        });
    }
    section("Personas", body)
}
