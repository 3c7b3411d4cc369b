//! The audit on a terminal.

use super::narrative::{Concern, Episode, Folded, Narrative, Room, Stamp, Weight};
use crate::{
    history::Audit,
    report::{
        columns::{Cell, columns},
        findings, printable,
    },
};
use owo_colors::{OwoColorize, Style};
use std::fmt::Display;

pub fn text(audit: &Audit, verbose: bool) -> String {
    let narrative = Narrative::new(
        audit,
        if verbose {
            Room::UNLIMITED
        } else {
            Room::BRIEF
        },
    );
    let mut page = Page {
        out: String::new(),
        verbose,
    };
    page.opening(&narrative);
    page.attention(&narrative);
    page.ledger(&narrative);
    page.policy(&narrative);
    page.exceptions(&narrative);
    page.refusals(&narrative);
    page.lifetimes(&narrative);
    page.months(&narrative);
    page.personas(&narrative);
    let has_lists = !audit.findings.is_empty() || !audit.permission_changes.is_empty();
    if has_lists && !verbose {
        page.line(0, "");
        page.line(
            0,
            "Repeats are folded; --verbose shows all. `--output audit.html` writes a page to forward.".dimmed(),
        );
    }
    page.out
}

struct Page {
    out: String,
    verbose: bool,
}

impl Page {
    fn line(&mut self, depth: usize, text: impl Display) {
        self.out += &format!("{}{text}\n", "  ".repeat(depth));
    }

    fn heading(&mut self, title: &str) {
        self.out.push('\n');
        self.line(0, title.bold().underline());
    }

    fn table(&mut self, headings: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) {
        columns(headings, rows)
            .into_iter()
            .for_each(|line| self.line(1, line));
    }

    fn rest<T>(&mut self, depth: usize, list: &Folded<T>, what: &str) {
        if list.hidden > 0 {
            self.line(
                depth,
                format!("and {} {what}; --verbose shows all", list.hidden).dimmed(),
            );
        }
    }

    fn opening(&mut self, narrative: &Narrative) {
        let overview = &narrative.overview;
        self.line(0, printable(&overview.title).bold());
        self.line(0, printable(&overview.window));
        self.out.push('\n');
        let label = if overview.is_complete {
            "notice:"
        } else {
            "incomplete:"
        };
        for notice in narrative.notices {
            self.line(
                0,
                format!("{} {}\n", label.yellow().bold(), printable(notice)),
            );
        }
        let rows = overview.figures.iter().map(|figure| {
            let style = if figure.is_alarming {
                Style::new().red().bold()
            } else {
                Style::new().bold()
            };
            vec![
                Cell::new(figure.label),
                Cell::number(&figure.value).styled(style),
                Cell::new(&figure.remark),
            ]
        });
        self.table(&[], rows);
    }

    fn attention(&mut self, narrative: &Narrative) {
        self.heading("Needs attention");
        if let Some(all_clear) = &narrative.all_clear {
            return self.line(1, all_clear.green());
        }
        for (label, concerns) in [
            ("error", &narrative.open_errors),
            ("gain", &narrative.standing_gains),
            ("lowered", &narrative.lowered_rules),
        ] {
            for concern in &concerns.shown {
                let label = format!("{label}[{}]", concern.rule);
                self.line(
                    1,
                    format!(
                        "{} {}",
                        label.red().bold(),
                        printable(&concern.agents).bold()
                    ),
                );
                self.line(2, printable(&concern.what));
                self.line(2, origin(concern).dimmed());
                self.line(2, format!("help: {}", printable(&concern.help)).dimmed());
            }
            self.rest(1, concerns, "more");
        }
    }

    fn ledger(&mut self, narrative: &Narrative) {
        self.heading("Permission ledger");
        if narrative.ledger.is_empty() {
            return self.line(1, "No access changed.");
        }
        self.line(
            1,
            "!! write or shell gained, or approval or confinement lifted   ! another gain   - a loss".dimmed(),
        );
        for commit in &narrative.ledger.shown {
            self.line(1, commit_line(&commit.stamp));
            for line in &commit.lines {
                let (mark, style) = match line.weight {
                    Weight::Grave => ("!!", Style::new().red().bold()),
                    Weight::Gain => (" !", Style::new().yellow().bold()),
                    Weight::Loss => (" -", Style::new().green()),
                    Weight::Routine => ("  ", Style::new().dimmed()),
                };
                let action = format!("{mark} {}:", line.action);
                let harness = format!("[{}]", line.harness);
                if self.verbose {
                    self.line(2, format!("{} {}", action.style(style), harness.dimmed()));
                    for entry in &line.entries {
                        let detail = format!("{}, {}", printable(&entry.path), entry.holds);
                        self.line(
                            5,
                            format!("{}  {}", printable(&entry.agent), detail.dimmed()),
                        );
                    }
                } else {
                    self.line(
                        2,
                        format!(
                            "{} {} {}",
                            action.style(style),
                            printable(&line.agents),
                            harness.dimmed()
                        ),
                    );
                    if !line.examples.is_empty() {
                        self.line(5, printable(&line.examples).dimmed());
                    }
                }
            }
        }
        self.rest(
            1,
            &narrative.ledger,
            "more commits with no gain to an existing actor",
        );
    }

    fn policy(&mut self, narrative: &Narrative) {
        if !narrative.policy.is_empty() {
            self.heading("Policy changes");
        }
        for entry in &narrative.policy.shown {
            let style = if entry.is_loosening {
                Style::new().yellow().bold()
            } else {
                Style::new()
            };
            let by = entry
                .stamp
                .as_ref()
                .map(|stamp| format!(" {} {}", stamp.commit.yellow(), printable(&stamp.author)));
            self.line(1, format!("{}{}", entry.day, by.unwrap_or_default()));
            self.line(
                2,
                format!(
                    "{}: {}",
                    entry.kind.style(style),
                    printable(&entry.description)
                ),
            );
        }
        self.rest(1, &narrative.policy, "earlier");
    }

    fn exceptions(&mut self, narrative: &Narrative) {
        if !narrative.exceptions.is_empty() {
            self.heading("Exceptions");
        }
        for excused in &narrative.exceptions.shown {
            let style = if excused.expires_soon {
                Style::new().yellow().bold()
            } else {
                Style::new().dimmed()
            };
            self.line(
                1,
                format!(
                    "{} ({})",
                    printable(&excused.what),
                    excused.term.style(style)
                ),
            );
            self.line(
                2,
                format!("{}: {}", printable(&excused.by), printable(&excused.reason)),
            );
        }
        self.rest(1, &narrative.exceptions, "more");
    }

    fn refusals(&mut self, narrative: &Narrative) {
        if !narrative.refusals.is_empty() {
            self.heading("Commits the hook would have refused");
        }
        for refusal in &narrative.refusals.shown {
            self.line(1, commit_line(&refusal.stamp));
            for reason in &refusal.reasons {
                self.line(
                    2,
                    format!("{}: {}", reason.rule.red(), printable(&reason.agents)),
                );
            }
        }
        self.rest(1, &narrative.refusals, "earlier");
    }

    fn lifetimes(&mut self, narrative: &Narrative) {
        if narrative.rules.is_empty() {
            return;
        }
        self.heading("Finding lifetimes");
        let rows = narrative.rules.iter().map(|tally| {
            let severity = Cell::new(tally.label).styled(findings::style(tally.severity));
            let numbers = [tally.open, tally.accepted, tally.fixed].map(Cell::number);
            [Cell::new(tally.rule), severity]
                .into_iter()
                .chain(numbers)
                .chain([Cell::number(&tally.longest)])
                .collect()
        });
        self.table(
            &["rule", "kind", "open", "accepted", "fixed", "longest"],
            rows,
        );
        if !narrative.episodes.is_empty() {
            self.out.push('\n');
            self.episodes(&narrative.episodes);
        }
        if !narrative.drift.is_empty() {
            self.heading("Drift episodes");
            self.episodes(&narrative.drift);
        }
    }

    fn episodes(&mut self, episodes: &Folded<Episode>) {
        for episode in &episodes.shown {
            let label = format!("{}[{}]", episode.label, episode.rule);
            self.line(
                1,
                format!(
                    "{} {}",
                    label.style(findings::style(episode.severity)),
                    printable(&episode.agents)
                ),
            );
            if self.verbose || episode.findings.len() == 1 {
                for finding in &episode.findings {
                    let fingerprint = if self.verbose {
                        format!(" [{}]", finding.fingerprint)
                    } else {
                        String::new()
                    };
                    let (place, message) = (printable(&finding.place), printable(&finding.message));
                    self.line(2, format!("{place}: {message}{}", fingerprint.dimmed()));
                }
            } else {
                self.line(2, printable(&episode.what));
            }
            let end = match (&episode.fixed, &episode.accepted) {
                (Some(fixed), _) => {
                    format!("open for {}, fixed {}", episode.age, credit(Some(fixed)))
                }
                (None, Some(reason)) => {
                    format!("open for {}, accepted: {}", episode.age, printable(reason))
                }
                (None, None) => format!("open for {}", episode.age),
            };
            self.line(
                2,
                format!("introduced {}; {end}", credit(episode.introduced.as_ref())).dimmed(),
            );
        }
        self.rest(1, episodes, "more");
    }

    fn months(&mut self, narrative: &Narrative) {
        self.heading("By month");
        let rows = narrative.months.shown.iter().map(|row| {
            let mut cells = vec![Cell::new(&row.figures.month)];
            cells.extend(row.numbers().map(Cell::number));
            cells
        });
        self.table(
            &[
                "month",
                "agents",
                "compliant",
                "share",
                "components",
                "compliant",
                "introduced",
                "fixed",
            ],
            rows,
        );
        let moved = narrative
            .months
            .shown
            .iter()
            .filter(|row| !row.causes.is_empty());
        for (index, row) in moved.enumerate() {
            if index == 0 {
                self.out.push('\n');
            }
            for cause in &row.causes.shown {
                let by = cause
                    .stamp
                    .as_ref()
                    .map(|stamp| format!(", {}", credit(Some(stamp))));
                let (month, agents) = (&row.figures.month, printable(&cause.agents));
                self.line(
                    1,
                    format!(
                        "{month}  {}: {agents}{}",
                        cause.what,
                        by.unwrap_or_default().dimmed()
                    ),
                );
            }
            self.rest(2, &row.causes, "more");
        }
    }

    fn personas(&mut self, narrative: &Narrative) {
        if narrative.personas.is_empty() {
            return;
        }
        self.heading("Personas");
        let rows = narrative.personas.shown.iter().map(|persona| {
            let words = [&persona.agent, &persona.name, persona.mood].map(Cell::new);
            let shares = [&persona.structure, &persona.voice, &persona.overhead].map(Cell::number);
            words
                .into_iter()
                .chain(shares)
                .chain([Cell::new(&persona.activity)])
                .collect()
        });
        self.table(
            &[
                "agent",
                "name",
                "mood",
                "structure",
                "voice",
                "token overhead",
                "activity",
            ],
            rows,
        );
        for persona in narrative
            .personas
            .shown
            .iter()
            .filter(|persona| persona.has_news())
        {
            self.out.push('\n');
            self.line(1, printable(&persona.agent).bold());
            for shift in &persona.shifts.shown {
                self.line(
                    2,
                    format!(
                        "{} -> {}  {}",
                        shift.from,
                        shift.to,
                        commit_line(&shift.stamp)
                    ),
                );
            }
            self.rest(2, &persona.shifts, "earlier");
            for suggestion in &persona.suggestions.shown {
                self.line(
                    2,
                    format!("{} {}", "suggestion:".cyan(), printable(suggestion)),
                );
            }
            self.rest(2, &persona.suggestions, "more");
        }
    }
}

fn commit_line(stamp: &Stamp) -> String {
    let (author, subject) = (printable(&stamp.author), printable(&stamp.subject));
    format!(
        "{} {} {author}  {}",
        stamp.day,
        stamp.commit.yellow(),
        subject.dimmed()
    )
}

fn credit(stamp: Option<&Stamp>) -> String {
    match stamp {
        Some(stamp) => format!(
            "by {} in {} on {}",
            printable(&stamp.author),
            stamp.commit,
            stamp.day
        ),
        None => "before the history that was read".to_owned(),
    }
}

fn origin(concern: &Concern) -> String {
    format!(
        "open for {}; introduced {}",
        concern.age,
        credit(concern.introduced.as_ref())
    )
}
