//! Checklists that follow the standard's layout.

use super::{markdown, phrases::bare, remark::Remark};
use crate::document::Text;

pub(super) const SECTIONS: [&str; 3] = [
    "Pre-Execution Checks",
    "Execution Validation",
    "Post-Execution Review",
];

/// Missing and misplaced sections. A checklist opts in by having two of the three sections, or one
/// and an `**Agent:**` line; any other gets no remarks.
pub fn remarks(text: &Text) -> Vec<Remark> {
    if !text.contains("Execution") {
        return Vec::new();
    }
    let lines = markdown::lines(text);
    let found = SECTIONS.map(|section| {
        let section = bare(section);
        lines.iter().find(|line| {
            line.heading()
                .is_some_and(|(level, title)| level == 2 && bare(title) == section)
        })
    });
    let names_agent = lines.iter().any(|line| line.field("Agent").is_some());
    let Some(first) = found.iter().flatten().next() else {
        return Vec::new();
    };
    if found.iter().flatten().count() + usize::from(names_agent) < 2 {
        return Vec::new();
    }
    let help = format!("keep `## {}` in that order", SECTIONS.join("`, `## "));
    let mut remarks = Vec::new();
    let mut reached = 0;
    for (section, line) in SECTIONS.into_iter().zip(found) {
        match line {
            None => {
                let message = format!("the checklist has no `## {section}`");
                remarks.push(Remark::new(
                    &first.span(),
                    format!("missing {section}"),
                    message,
                    &help,
                ));
            }
            Some(line) if line.start < reached => {
                let message = format!("`## {section}` comes too early");
                remarks.push(Remark::new(
                    &line.span(),
                    format!("misplaced {section}"),
                    message,
                    &help,
                ));
            }
            Some(line) => reached = line.start,
        }
    }
    remarks
}
