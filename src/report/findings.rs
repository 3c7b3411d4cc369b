//! Findings as text and as JSON.

use super::{clipped, count, printable};
use crate::{
    check::Verdict,
    model::{Edit, Excerpt, Finding, Severity},
    rules,
};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use indexmap::IndexMap;
use owo_colors::{OwoColorize, Style};
use serde_json::json;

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
    let mut by_rule: IndexMap<(Severity, &str), Vec<Entry>> = IndexMap::new();
    for entry in entries(findings, verbose) {
        let key = (entry.first.severity, entry.first.rule);
        by_rule.entry(key).or_default().push(entry);
    }
    // A leak explains the drift that follows from it, so it comes first.
    by_rule.sort_by_key(|(severity, rule), _| (*severity, rules::is_drift(rule)));
    let mut out = String::new();
    for ((severity, rule), entries) in by_rule {
        let (in_full, in_brief) = match severity {
            _ if verbose => (usize::MAX, 0),
            // With a stale lock nothing is at stake, and the message holds the way out.
            _ if severity == Severity::Note
                || (severity, rule) == (Severity::Warning, "stale-lock") =>
            {
                out += &one_line(entries[0].first, entries.len() - 1);
                continue;
            }
            // One command mends all of these, and each role's outputs differ in the same way.
            Severity::Error if MENDED_BY_SYNC.contains(&rule) => (1, 8),
            Severity::Error => (3, 20),
            Severity::Warning if is_about_sentences(rule) || rules::is_about_change(rule) => (3, 8),
            _ => (1, 4),
        };
        let (shown, rest) = entries.split_at(in_full.min(entries.len()));
        let shown: Vec<String> = shown.iter().map(Entry::in_full).collect();
        out += &shown.join("\n");
        if is_about_sentences(rule) && !rest.is_empty() {
            out.push('\n');
        }
        for entry in rest.iter().take(in_brief) {
            out += &entry.in_brief(entries[0].first);
        }
        out += &more(rest.len().saturating_sub(in_brief));
        out.push('\n');
    }
    out
}

const MENDED_BY_SYNC: [&str; 3] = ["stale-output", "missing-output", "orphan-output"];

/// Whether the rule reports each sentence, though one change of tools or of text mends them together.
fn is_about_sentences(rule: &str) -> bool {
    ["prose-claim", "prose-escalation"].contains(&rule)
}

/// A finding, with the other sentences that make the same claim for the same agent.
struct Entry<'a> {
    first: &'a Finding,
    others: Vec<&'a Finding>,
}

fn entries(findings: &[Finding], verbose: bool) -> Vec<Entry<'_>> {
    let mut gravest_first: Vec<&Finding> = findings.iter().collect();
    gravest_first.sort_by_key(|finding| finding.severity);
    let mut entries: Vec<Entry> = Vec::new();
    let mut entry_of = IndexMap::new();
    for finding in gravest_first {
        let mut index = entries.len();
        if !verbose && is_about_sentences(finding.rule) {
            let claim = (
                finding.rule,
                &finding.path,
                &finding.agent,
                finding.capability,
            );
            index = *entry_of.entry(claim).or_insert(index);
        }
        match entries.get_mut(index) {
            Some(entry) => entry.others.push(finding),
            None => entries.push(Entry {
                first: finding,
                others: Vec::new(),
            }),
        }
    }
    entries
}

impl Entry<'_> {
    fn in_full(&self) -> String {
        const MOST_OTHERS: usize = 8;
        let mut out = full(self.first);
        for other in self.others.iter().take(MOST_OTHERS) {
            let words = other.excerpt.as_ref().map(|excerpt| &*excerpt.marked);
            let milder = match other.severity == self.first.severity {
                true => String::new(),
                false => format!(" ({})", other.severity.name()),
            };
            out += &also(other, &(clipped(words.unwrap_or_default(), 48) + &milder));
        }
        out + &more(self.others.len().saturating_sub(MOST_OTHERS))
    }

    /// One line, under the rule's findings that are shown in full.
    fn in_brief(&self, head: &Finding) -> String {
        if is_about_sentences(self.first.rule) {
            one_line(self.first, self.others.len())
        } else if self.first.message == head.message {
            also(self.first, "")
        } else {
            also(self.first, &self.first.message)
        }
    }
}

fn place(finding: &Finding) -> String {
    let path = printable(&finding.path);
    format!("{path}:{}:{}", finding.line, finding.column)
}

/// What `accept` needs, for an error that is shown in brief.
fn fingerprint(finding: &Finding) -> String {
    match finding.severity == Severity::Error && !rules::is_drift(finding.rule) {
        true => format!(" [{}]", finding.fingerprint).dimmed().to_string(),
        false => String::new(),
    }
}

fn also(finding: &Finding, words: &str) -> String {
    let colon = if words.is_empty() { "" } else { ": " };
    format!(
        "  {} {}{colon}{}{}\n",
        "also".dimmed(),
        place(finding),
        printable(words),
        fingerprint(finding)
    )
}

fn more(hidden: usize) -> String {
    match hidden {
        0 => String::new(),
        _ => format!(
            "  {}\n",
            format!("and {hidden} more; --verbose shows all").dimmed()
        ),
    }
}

fn one_line(finding: &Finding, others: usize) -> String {
    let more = match others {
        0 => String::new(),
        _ => format!(" (and {others} more)"),
    };
    format!(
        "{}: {}: {}{}{}\n",
        label(finding),
        place(finding),
        printable(&finding.message),
        fingerprint(finding),
        more.dimmed()
    )
}

fn label(finding: &Finding) -> String {
    let label = format!("{}[{}]", finding.severity.name(), finding.rule);
    label.style(style(finding.severity)).to_string()
}

fn full(finding: &Finding) -> String {
    // The excerpt is cut and escaped, so its renderer can't count the column for this line.
    let margin = " ".repeat(finding.line.to_string().len());
    let mut lines = vec![
        format!("{}: {}", label(finding), printable(&finding.message).bold()),
        format!("{margin}{} {}", "-->".bright_blue().bold(), place(finding)),
    ];
    lines.extend(excerpt(finding));
    let is_whole_file = ["missing-output", "orphan-output"].contains(&finding.rule);
    if let Some(diff) = finding.diff.as_ref().filter(|_| !is_whole_file) {
        let bar = "|".bright_blue().bold().to_string();
        lines.extend(
            diff.lines()
                .map(|line| format!("{margin} {bar} {}", diff_line(line))),
        );
    }
    lines.extend(finding.example.iter().map(|example| {
        format!(
            "  {} {}",
            "example:".bold(),
            printable(&example.to_string())
        )
    }));
    lines.push(format!("  {} {}", "help:".bold(), printable(&finding.help)));
    // The help of a stale output already names its command.
    if let Some(fix) = finding.fix.as_ref().filter(|fix| fix.edit != Edit::Sync) {
        lines.push(format!(
            "  {} `persona-audit check --fix` can {}",
            "fix:".bold(),
            printable(&fix.title)
        ));
    }
    if finding.severity == Severity::Error && may_be_meant(finding) {
        lines.push(format!(
            "  {} persona-audit accept {} --reason \"...\"",
            "if it is meant:".dimmed(),
            finding.fingerprint
        ));
    }
    lines.join("\n") + "\n"
}

/// Whether an exception is worth offering: it would count, and the finding is a matter of judgement.
pub fn may_be_meant(finding: &Finding) -> bool {
    finding.can_accept && !rules::is_drift(finding.rule) && finding.rule != "invalid-role"
}

fn excerpt(finding: &Finding) -> Option<String> {
    let Excerpt {
        before,
        marked,
        after,
    } = finding.excerpt.as_ref()?;
    // The renderer would drop or mask some hidden characters, so it gets them escaped.
    let source = printable(&format!("{before}{marked}{after}")).into_owned();
    let end_of = |start: &str| source.floor_char_boundary(printable(start).len());
    let start = end_of(before);
    let end = end_of(&format!("{before}{marked}")).max(start);
    let snippet = Snippet::source(&source)
        .line_start(finding.line)
        .annotation(AnnotationKind::Primary.span(start..end));
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    Some(Renderer::styled().render(&[Group::with_level(level).element(snippet)]))
}

fn diff_line(line: &str) -> String {
    let colour = match line.as_bytes().first() {
        Some(b'+') => Style::new().green(),
        Some(b'-') => Style::new().red(),
        _ => Style::new().dimmed(),
    };
    printable(line).style(colour).to_string()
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
    let others =
        (verdict.others > 0).then(|| format!(", {}", count(verdict.others, "other component")));
    format!(
        "{}{}: {}",
        count(verdict.agents, "agent"),
        others.unwrap_or_default(),
        parts.join(", ")
    )
}
