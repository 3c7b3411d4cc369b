//! The figures that open the report.

use super::stamp::day;
use crate::{
    history::{Audit, Summary},
    report::{count, terminal::share},
};
use serde::Serialize;
use std::collections::HashSet;

#[derive(Serialize)]
pub struct Overview {
    pub title: String,
    /// The first day and the last.
    pub period: String,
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
        let turnover = format!("errors, warnings and changes, with {} fixed", summary.fixed);
        let period = format!("{} to {}", day(audit.since), day(audit.until));
        Self {
            title: format!("Agent audit of {}", audit.name()),
            window: format!(
                "{period}, {} on {}",
                count(audit.commits, "commit"),
                audit.branch.as_ref().unwrap_or(&audit.rev)
            ),
            period,
            is_complete: audit.complete,
            figures: vec![
                figure("Agents", summary.share.agents.to_string(), growth(summary)),
                figure(
                    "Compliant",
                    share(summary.share.compliant_percent),
                    compliance(summary),
                ),
                Figure {
                    is_alarming: summary.share.compliant_components < summary.share.components,
                    ..figure(
                        "All components",
                        share(summary.share.compliant_components_percent),
                        components(audit),
                    )
                },
                problem("Open errors", summary.errors, milder),
                problem("Standing gains", summary.gains, gains(audit)),
                figure("Introduced", summary.introduced.to_string(), turnover),
            ],
        }
    }
}

fn growth(summary: &Summary) -> String {
    match summary.agents_before {
        before if before == summary.share.agents => "as at the start".to_owned(),
        0 => "none at the start".to_owned(),
        before => format!(
            "{} from {before}",
            if summary.share.agents > before {
                "up"
            } else {
                "down"
            }
        ),
    }
}

fn compliance(summary: &Summary) -> String {
    let change = match (
        summary.compliant_percent_before,
        summary.share.compliant_percent,
    ) {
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
    let elsewhere = match summary.errors {
        errors @ 1.. if summary.share.compliant == summary.share.agents => {
            format!("; but {} elsewhere", count(errors, "open error"))
        }
        _ => String::new(),
    };
    format!(
        "{} of {} with no error{change}{elsewhere}",
        summary.share.compliant, summary.share.agents
    )
}

/// The share of components, and all that both shares leave out.
fn components(audit: &Audit) -> String {
    let Summary { share, gains, .. } = &audit.summary;
    let mut left_out = Vec::new();
    if *gains > 0 {
        left_out.push("standing gains".to_owned());
    }
    if !audit.lowered_rules.is_empty() {
        left_out.push(format!(
            "{} turned down",
            count(audit.lowered_rules.len(), "rule")
        ));
    }
    if !audit.unread.is_empty() {
        left_out.push(count(audit.unread.len(), "unread file"));
    }
    if !audit.complete {
        left_out.push("history that could not be read".to_owned());
    }
    let counted = format!(
        "{} of {} compliant",
        share.compliant_components, share.components
    );
    match &left_out[..] {
        [] => counted,
        _ => format!("{counted}; the shares leave out {}", left_out.join(" and ")),
    }
}

fn gains(audit: &Audit) -> String {
    const UNIT: &str = "capabilities gained or guards removed";
    let standing = audit
        .findings
        .iter()
        .filter(|it| it.gain && it.fixed.is_none() && it.accepted.is_none());
    let files: HashSet<&str> = standing.map(|it| &*it.finding.path).collect();
    match files.len() {
        0 => format!("{UNIT}, and not accepted"),
        files => format!("{UNIT} in {}, and not accepted", count(files, "file")),
    }
}
