//! The rule registry as help text, as a page of the manual, and as data.

use super::{findings::style, printable};
use crate::{
    harness::Facts,
    rules::{RULES, Rule, Step},
};
use owo_colors::OwoColorize;
use serde_json::json;
use std::fmt::Write;

pub fn list() -> String {
    let lines = RULES.iter().map(|rule| {
        format!(
            "{} {:<24}{}\n",
            format!("{:<8}", rule.severity.name()).style(style(rule.severity)),
            rule.id,
            rule.summary
        )
    });
    lines.collect()
}

/// The steps as a shell transcript.
fn steps(steps: &[Step]) -> String {
    let mut out = String::new();
    for step in steps {
        let _ = match step {
            Step::Write(path, text) => writeln!(
                out,
                "# {path}\n{}",
                text.lines()
                    .map(|line| format!("  {}", printable(line)))
                    .collect::<Vec<_>>()
                    .join("\n")
            ),
            Step::Append(path, line) => writeln!(out, "$ echo '{line}' >> {path}"),
            Step::Remove(path) => writeln!(out, "$ rm {path}"),
            Step::Run(arguments) => writeln!(out, "$ persona-audit {arguments}"),
            Step::Commit => writeln!(out, "$ git add -A && git commit"),
        };
    }
    out
}

pub fn text(rule: &Rule) -> String {
    let label = format!("{}[{}]", rule.severity.name(), rule.id);
    format!(
        "{}: {}\n\n{}\n\n{}\n{}\n{}\n{}",
        label.style(style(rule.severity)),
        rule.summary.bold(),
        rule.explanation,
        "Reported after:".bold(),
        steps(rule.example),
        "Mended by:".bold(),
        steps(rule.remedy)
    )
}

pub fn markdown(rules: &[&Rule]) -> String {
    let mut out = String::from(
        "# Rules\n\n<!-- Made by `persona-audit explain --format markdown`; change src/rules instead. -->\n\n\
         Errors refuse a commit that introduces them. `rules` in the [configuration](configuration.md) changes a severity.\n\n\
         | Rule | Severity | Fires when |\n|---|---|---|\n",
    );
    out.extend(rules.iter().map(|rule| {
        format!(
            "| [`{0}`](#{0}) | {1} | {2} |\n",
            rule.id,
            rule.severity.name(),
            rule.summary
        )
    }));
    for rule in rules {
        let (example, remedy) = (steps(rule.example), steps(rule.remedy));
        let _ = write!(
            out,
            "\n## {}\n\n{} {}\n\nReported after:\n\n````text\n{example}````\n\nMended by:\n\n````text\n{remedy}````\n",
            rule.id, rule.summary, rule.explanation
        );
    }
    out
}

pub fn json(rules: &[&Rule]) -> String {
    let rules = rules.iter().map(|rule| {
        json!({"id": rule.id, "severity": rule.severity, "summary": rule.summary, "explanation": rule.explanation, "example": rule.example, "remedy": rule.remedy})
    });
    super::json(&json!({"schema": 1, "rules": rules.collect::<Vec<_>>()}))
}

/// What we know of a harness, and how.
pub fn harness(facts: &Facts) -> String {
    let mut out = format!(
        "{} ({})\nChecked against {}.\nSource: {}\n\n",
        facts.title.bold(),
        facts.id,
        facts.checked,
        facts.source
    );
    let _ = writeln!(
        out,
        "An agent file can withhold {}. To state a limit, {}.\n",
        facts.deniable, facts.limit_advice
    );
    out.extend(
        facts
            .tools
            .iter()
            .map(|(grants, names)| format!("{grants:<12}{}\n", names.replace(' ', ", "))),
    );
    out
}
