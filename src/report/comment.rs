//! What a change does to access, as a pull-request comment: the worst first, one line for each cause.

use super::{
    answers::{ASSUMPTIONS, actor},
    markdown::{code, first_that_fits, text},
    terminal::{clipped, count},
};
use crate::{
    access::Direction,
    check::{ChangeRow, Review},
    model::Finding,
    rules,
};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

/// The scripts that post a comment know this line, and start none that has only this to say.
const NO_CHANGE: &str = "### Agent access: no change\n\nNo change of access.\n";

/// How many lines of a list stay unfolded.
const IN_VIEW: usize = 8;

/// The address of a line, given its file, its number, and whether it is in the earlier commit.
pub type Linker<'a> = &'a dyn Fn(&str, usize, bool) -> Option<String>;

pub fn comment(review: &Review, link: Linker) -> String {
    let own = review.changes.iter().filter(|row| !row.borrowed);
    let told: FxHashSet<_> = own.map(|row| (&row.path, row.direction)).collect();
    // What another harness makes of a file is news only if its own has none.
    let is_news = |row: &&ChangeRow| !row.borrowed || !told.contains(&(&row.path, row.direction));
    let changes = |is_narrower: bool| {
        let rows = review
            .changes
            .iter()
            .filter(is_news)
            .filter(|row| (row.direction == Direction::Narrower) == is_narrower);
        by_cause(rows)
            .iter()
            .map(|rows| change(rows, link))
            .collect::<Vec<_>>()
    };
    // A finding about a line that went has that line's old number.
    let is_gone = |finding: &Finding| {
        let is_its = |row: &ChangeRow| {
            row.is_gone
                && (&row.path, row.line, &row.example)
                    == (&finding.path, finding.line, &finding.example)
        };
        rules::is_about_change(finding.rule) && review.changes.iter().any(is_its)
    };
    let findings = |findings: &[Finding], words: fn(&Finding) -> String| {
        let line = |finding: &Finding| {
            format!(
                "{} ({})",
                words(finding),
                place(&finding.path, finding.line, is_gone(finding), link)
            )
        };
        findings.iter().map(line).collect::<Vec<_>>()
    };
    let (wider, narrower) = (changes(false), changes(true));
    let loosenings = findings(&review.loosenings, |finding| {
        format!("Now {}", text(&clipped(&finding.message, 700)))
    });
    let errors = findings(&review.errors, |finding| {
        format!(
            "{}: {}",
            code(finding.rule),
            text(&clipped(&finding.message, 400))
        )
    });
    let counted = [
        (wider.len(), format!("{} wider", wider.len())),
        (narrower.len(), format!("{} narrower", narrower.len())),
        (
            loosenings.len(),
            format!("{} loosened", count(loosenings.len(), "check")),
        ),
        (errors.len(), count(errors.len(), "new error")),
    ];
    let headline: Vec<String> = counted
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(_, words)| words)
        .collect();
    if headline.is_empty() {
        return NO_CHANGE.to_owned();
    }
    let only_if_alone = |others: usize| if others == 0 { IN_VIEW } else { 0 };
    let lists = [
        ("Wider", &wider, IN_VIEW),
        ("Exceptions and loosened checks", &loosenings, IN_VIEW),
        // As a rule they follow from the lines above.
        ("New errors", &errors, only_if_alone(wider.len())),
        (
            "Narrower",
            &narrower,
            only_if_alone(wider.len() + loosenings.len() + errors.len()),
        ),
    ];
    first_that_fits([400, 150, 60, 25, 10, 4, 1].into_iter().map(|most| {
        let sections: String = lists
            .iter()
            .map(|(title, lines, in_view)| list(title, lines, *in_view, most))
            .collect();
        format!(
            "### Agent access: {}\n\n{sections}<sub>{ASSUMPTIONS}</sub>\n",
            headline.join(", ")
        )
    }))
}

/// Of the first `most` lines, those past `in_view` are folded.
fn list(title: &str, lines: &[String], in_view: usize, most: usize) -> String {
    let bullets = |lines: &[String]| {
        lines
            .iter()
            .map(|line| format!("- {line}\n"))
            .collect::<String>()
    };
    let kept = &lines[..most.min(lines.len())];
    let (open, folded) = kept.split_at(in_view.min(kept.len()));
    let mut out = if open.is_empty() {
        String::new()
    } else {
        format!("**{title}**\n\n{}\n", bullets(open))
    };
    if lines.len() > open.len() {
        let summary = if open.is_empty() {
            format!("{title}: {}", lines.len())
        } else {
            format!("{} more", lines.len() - open.len())
        };
        let cut = match lines.len() - kept.len() {
            0 => String::new(),
            number => format!("- And {number} more; `persona-audit diff` and `check` list them.\n"),
        };
        out += &format!(
            "<details><summary>{summary}</summary>\n\n{}{cut}\n</details>\n\n",
            bullets(folded)
        );
    }
    out
}

/// A role's outputs change together, and so does all that a new agent may do.
fn by_cause<'a>(rows: impl Iterator<Item = &'a ChangeRow>) -> Vec<Vec<&'a ChangeRow>> {
    let mut causes: IndexMap<_, Vec<&ChangeRow>> = IndexMap::new();
    for row in rows {
        let cause = match row.compiled_from.as_deref() {
            Some(role) => (role, 0, ""),
            None => (&*row.path, row.line, &*row.cause),
        };
        causes.entry(cause).or_default().push(row);
    }
    causes.into_values().collect()
}

fn change(rows: &[&ChangeRow], link: Linker) -> String {
    // The first of those that go furthest stands for the rest.
    let Some(first) = rows.iter().rev().max_by_key(|row| {
        (
            row.example.is_some(),
            row.after.filter(|_| row.direction == Direction::Wider),
        )
    }) else {
        return String::new();
    };
    let mut what = match (
        &first.example,
        &first.confinement,
        first.before.zip(first.after),
    ) {
        (Some(example), _, Some((before, after))) => {
            let movement = if before == after {
                "changed".to_owned()
            } else {
                format!("{} → **{}**", before.name(), after.name())
            };
            format!(
                "{} {}: {movement}",
                example.action.name(),
                code(&clipped(&example.target, 160))
            )
        }
        (_, Some(confinement), _) => format!("Confinement: {}", text(&clipped(confinement, 200))),
        _ => "**May widen**".to_owned(),
    };
    let others: IndexSet<&str> = rows
        .iter()
        .filter(|row| row.action != first.action)
        .filter_map(|row| Some(row.action?.name()))
        .collect();
    if !others.is_empty() {
        what += &format!(" (also {})", Vec::from_iter(others).join(", "));
    }
    let actors: IndexSet<_> = rows
        .iter()
        .map(|row| (&row.actor, row.harness, &row.project))
        .collect();
    let mut whom = text(&clipped(
        &actor(&first.actor, first.harness, &first.project),
        160,
    ));
    if actors.len() > 1 {
        whom += &format!(" and {}", count(actors.len() - 1, "other actor"));
    }
    let (cause, place) = match &first.compiled_from {
        Some(role) => (String::new(), place(role, 1, first.is_gone, link)),
        None if first.cause.is_empty() => (
            String::new(),
            place(&first.path, first.line, first.is_gone, link),
        ),
        None => (
            format!("; {}", text(&clipped(&first.cause, 300))),
            place(&first.path, first.line, first.is_gone, link),
        ),
    };
    format!("{what} for {whom}{cause} ({place})")
}

fn place(path: &str, line: usize, is_gone: bool, link: Linker) -> String {
    let shown = code(&format!("{}:{line}", clipped(path, 200)));
    link(path, line, is_gone).map_or(shown.clone(), |address| format!("[{shown}]({address})"))
}
