//! The audit as a page. Nothing is left out: the page folds and filters by itself.

mod actors;
mod chart;

use super::narrative::{Narrative, Room};
use crate::{
    error::Result,
    history::Audit,
    report::{
        count,
        page::{self, Template},
    },
};
use serde_json::json;

const TEMPLATES: [Template; 7] = [
    ("page.html", include_str!("page.html")),
    ("rows.html", include_str!("rows.html")),
    ("attention.html", include_str!("attention.html")),
    ("trend.html", include_str!("trend.html")),
    ("actors.html", include_str!("actors.html")),
    ("personas.html", include_str!("personas.html")),
    ("records.html", include_str!("records.html")),
];
const STYLE: &str = concat!(include_str!("audit.css"), include_str!("auras.css"));

pub fn html(audit: &Audit) -> Result<String> {
    let narrative = Narrative::new(
        audit,
        Room {
            names: Room::BRIEF.names,
            ..Room::UNLIMITED
        },
    );
    let months: Vec<_> = narrative
        .months
        .shown
        .iter()
        .map(|row| row.figures)
        .collect();
    let data = json!({
        "heading": {"name": audit.name(), "period": narrative.overview.period, "verdict": verdict(audit)},
        "forge": audit.remote.as_ref().and_then(|remote| remote.forge.as_ref()),
        "tip": audit.commit,
        "chart": chart::Chart::new(&months),
        "actors": actors::Actors::new(audit),
        "narrative": narrative,
    });
    page::render(&TEMPLATES, STYLE, data)
}

/// `None` if nothing needs a decision.
fn verdict(audit: &Audit) -> Option<String> {
    let tallies = [
        (audit.summary.errors, "open error"),
        (audit.summary.gains, "standing gain"),
        (audit.lowered_rules.len(), "lowered rule"),
    ];
    let open = tallies.into_iter().filter(|(number, _)| *number > 0);
    let parts: Vec<String> = open.map(|(number, noun)| count(number, noun)).collect();
    (!parts.is_empty()).then(|| format!("To decide: {}", parts.join(", ")))
}
