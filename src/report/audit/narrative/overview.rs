//! The figures that open the report.

use super::stamp::day;
use crate::{
    history::{Audit, Summary},
    report::count,
};
use serde::Serialize;

#[derive(Serialize)]
pub struct Overview {
    pub title: String,
    /// The days, the commits and the revision.
    pub window: String,
    pub is_complete: bool,
    pub figures: Vec<Figure>,
}

#[derive(Serialize)]
pub struct Figure {
    pub label: &'static str,
    pub value: String,
    pub remark: String,
    pub is_alarming: bool,
}

impl Overview {
    pub fn new(audit: &Audit) -> Self {
        let summary = &audit.summary;
        let figure = |label, value: String, remark| Figure {
            label,
            value,
            remark,
            is_alarming: false,
        };
        let problem = |label, number: usize, remark| Figure {
            is_alarming: number > 0,
            ..figure(label, number.to_string(), remark)
        };
        let milder = format!(
            "also {} and {}",
            count(summary.warnings, "warning"),
            count(summary.notes, "note")
        );
        let turnover = format!("errors and warnings, with {} fixed", summary.fixed);
        Self {
            title: format!("Agent audit of {}", audit.repository),
            window: format!(
                "{} to {}, {} on {}",
                day(audit.since),
                day(audit.until),
                count(audit.commits, "commit"),
                audit.rev
            ),
            is_complete: audit.complete,
            figures: vec![
                figure("Agents", summary.agents.to_string(), growth(summary)),
                figure(
                    "Compliant",
                    share(summary.compliant_percent),
                    compliance(summary),
                ),
                problem("Open errors", summary.errors, milder),
                problem(
                    "Standing gains",
                    summary.gains,
                    "gained by existing agents, and not accepted".to_owned(),
                ),
                figure("Introduced", summary.introduced.to_string(), turnover),
            ],
        }
    }
}

/// "97.3%", "100%", or a dash for a share of nothing.
pub fn share(percent: Option<f64>) -> String {
    percent.map_or_else(|| "-".to_owned(), |percent| format!("{percent}%"))
}

fn growth(summary: &Summary) -> String {
    match summary.agents_before {
        before if before == summary.agents => "as at the start".to_owned(),
        0 => "none at the start".to_owned(),
        before => format!(
            "{} from {before}",
            if summary.agents > before {
                "up"
            } else {
                "down"
            }
        ),
    }
}

fn compliance(summary: &Summary) -> String {
    let change = match (summary.compliant_percent_before, summary.compliant_percent) {
        (_, None) => return "no agents to judge".to_owned(),
        (None, _) => String::new(),
        (Some(before), Some(now)) if before == now => "; unchanged".to_owned(),
        (Some(before), Some(now)) => {
            let direction = if now > before { "up" } else { "down" };
            format!(
                "; {direction} {:.1} points from {before}%",
                (now - before).abs()
            )
        }
    };
    format!(
        "{} of {} with no error{change}",
        summary.compliant, summary.agents
    )
}
