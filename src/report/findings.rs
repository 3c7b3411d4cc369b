//! Findings as text and as JSON.

use super::{count, printable};
use crate::{
    check::Verdict,
    model::{Finding, Severity},
    rules,
};
use indexmap::IndexMap;
use owo_colors::{OwoColorize, Style};
use serde_json::json;
use std::fmt::Write;

pub fn json(verdict: &Verdict) -> String {
    let summary = json!({
        "agents": verdict.agents,
        "errors": verdict.count(Severity::Error),
        "warnings": verdict.count(Severity::Warning),
        "notes": verdict.count(Severity::Note),
        "accepted": verdict.accepted.len(),
    });
    super::json(&json!({"schema": 1, "findings": verdict.findings, "summary": summary}))
}

pub fn style(severity: Severity) -> Style {
    match severity {
        Severity::Error => Style::new().red().bold(),
        Severity::Warning => Style::new().yellow().bold(),
        Severity::Note => Style::new().cyan(),
    }
}

/// Repeats of a rule are folded, the more the milder it is, unless `verbose`.
pub fn text(findings: &[Finding], verbose: bool) -> String {
    let mut by_rule: IndexMap<(Severity, &str), Vec<&Finding>> = IndexMap::new();
    findings.iter().for_each(|finding| {
        by_rule
            .entry((finding.severity, finding.rule))
            .or_default()
            .push(finding)
    });
    // A leak explains the drift that follows from it, so it comes first.
    by_rule.sort_by_key(|(severity, rule), _| (*severity, rules::is_drift(rule)));
    let mut out = String::new();
    for ((severity, rule), group) in by_rule {
        let (in_full, in_brief) = match severity {
            _ if verbose => (usize::MAX, 0),
            // Nothing is at stake, and the message holds the way out.
            Severity::Warning if rule == "stale-lock" => {
                note(&mut out, &group);
                continue;
            }
            Severity::Note => {
                note(&mut out, &group);
                continue;
            }
            // One command mends all of these, and each role's outputs differ in the same way.
            Severity::Error
                if ["stale-output", "missing-output", "orphan-output"].contains(&rule) =>
            {
                (1, 8)
            }
            Severity::Error => (3, 20),
            Severity::Warning => (1, 4),
        };
        for (index, finding) in group.iter().take(in_full).enumerate() {
            full(&mut out, finding);
            if index + 1 < group.len().min(in_full) {
                out.push('\n');
            }
        }
        let rest = group.get(in_full..).unwrap_or_default();
        for finding in rest.iter().take(in_brief) {
            let said = if finding.message == group[0].message {
                String::new()
            } else {
                format!(": {}", printable(&finding.message))
            };
            let fingerprint = if severity == Severity::Error && !rules::is_drift(rule) {
                format!(" [{}]", finding.fingerprint)
            } else {
                String::new()
            };
            let _ = writeln!(
                out,
                "  {} {}{said}{}",
                "also".dimmed(),
                place(finding),
                fingerprint.dimmed()
            );
        }
        if rest.len() > in_brief {
            let _ = writeln!(
                out,
                "  {}",
                format!("and {} more; --verbose shows all", rest.len() - in_brief).dimmed()
            );
        }
        out.push('\n');
    }
    out
}

fn place(finding: &Finding) -> String {
    format!(
        "{}:{}:{}",
        printable(&finding.path),
        finding.line,
        finding.column
    )
}

fn label(finding: &Finding) -> String {
    format!("{}[{}]", finding.severity.name(), finding.rule)
        .style(style(finding.severity))
        .to_string()
}

fn note(out: &mut String, group: &[&Finding]) {
    let more = if group.len() > 1 {
        format!(" (and {} more)", group.len() - 1)
    } else {
        String::new()
    };
    let _ = writeln!(
        out,
        "{}: {}: {}{}",
        label(group[0]),
        place(group[0]),
        printable(&group[0].message),
        more.dimmed()
    );
}

fn full(out: &mut String, finding: &Finding) {
    let bar = "|".blue();
    let _ = writeln!(
        out,
        "{}: {}\n  {} {}",
        label(finding),
        printable(&finding.message).bold(),
        "-->".blue(),
        place(finding)
    );
    if let Some(excerpt) = &finding.excerpt {
        let [before, marked, after] =
            [&excerpt.before, &excerpt.marked, &excerpt.after].map(|part| printable(part));
        let width = |text: &str| unicode_width::UnicodeWidthStr::width(text);
        let carets = "^".repeat(width(&marked).max(1));
        let _ = writeln!(
            out,
            "   {bar} {before}{marked}{after}\n   {bar} {}{}",
            " ".repeat(width(&before)),
            carets.style(style(finding.severity))
        );
    }
    let limit = if finding.rule == "missing-output" || finding.rule == "orphan-output" {
        0
    } else {
        usize::MAX
    };
    for line in finding
        .diff
        .iter()
        .flat_map(|diff| diff.lines())
        .take(limit)
        .map(printable)
    {
        let colour = match line.as_bytes().first() {
            Some(b'+') => Style::new().green(),
            Some(b'-') => Style::new().red(),
            _ => Style::new().dimmed(),
        };
        let _ = writeln!(out, "   {bar} {}", line.style(colour));
    }
    let _ = writeln!(out, "  {} {}", "help:".bold(), printable(&finding.help));
    let is_judgement = !rules::is_drift(finding.rule) && finding.rule != "invalid-role";
    if finding.severity == Severity::Error && finding.can_accept && is_judgement {
        let _ = writeln!(
            out,
            "  {} persona-audit accept {} --reason \"...\"",
            "if it is meant:".dimmed(),
            finding.fingerprint
        );
    }
}

/// "3 agents: 1 error, 2 warnings".
pub fn summary(verdict: &Verdict) -> String {
    let levels = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter(|level| verdict.count(*level) > 0);
    let mut parts: Vec<String> = levels
        .map(|level| {
            count(verdict.count(level), level.name())
                .style(style(level))
                .to_string()
        })
        .collect();
    if parts.is_empty() {
        parts.push("no findings".green().to_string());
    }
    parts.extend(
        (!verdict.accepted.is_empty()).then(|| format!("{} accepted", verdict.accepted.len())),
    );
    format!("{}: {}", count(verdict.agents, "agent"), parts.join(", "))
}
