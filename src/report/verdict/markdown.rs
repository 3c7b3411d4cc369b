//! Findings as a pull-request comment.

use crate::{
    check::Verdict,
    model::{Finding, Severity},
    report::{
        clipped, count,
        markdown::{code, first_that_fits, table, text},
    },
};
use indexmap::IndexMap;

pub fn markdown(verdict: &Verdict, verbose: bool) -> String {
    if verbose {
        draft(verdict, usize::MAX)
    } else {
        first_that_fits([25, 8, 3, 1, 0].map(|rows| draft(verdict, rows)))
    }
}

/// With at most `rows` findings of each rule.
fn draft(verdict: &Verdict, rows: usize) -> String {
    let mut by_rule: IndexMap<(Severity, &str), Vec<&Finding>> = IndexMap::new();
    verdict.findings.iter().for_each(|finding| {
        by_rule
            .entry((finding.severity, finding.rule))
            .or_default()
            .push(finding)
    });
    let mut out = format!(
        "## persona-audit check\n\n**{}**\n\n",
        super::summary::plain_summary(verdict)
    );
    for ((severity, rule), group) in by_rule {
        let title = format!("{rule}: {}", count(group.len(), severity.name()));
        let mut body = table(
            ["Where", "What", "Fix", "Fingerprint"],
            group.iter().take(rows).map(|it| row(it)),
        );
        if group.len() > rows {
            body += &format!(
                "And {} more; `--verbose` shows all.\n\n",
                group.len() - rows
            );
        }
        out += &match severity {
            Severity::Note => {
                format!("<details><summary>{title}</summary>\n\n{body}</details>\n\n")
            }
            _ => format!("### {title}\n\n{body}"),
        };
    }
    out.trim_end().to_owned() + "\n"
}

fn row(finding: &Finding) -> [String; 4] {
    [
        code(&format!("{}:{}", clipped(&finding.path, 300), finding.line)),
        text(&clipped(&finding.message, 400)),
        text(&clipped(&finding.help, 400)),
        code(&finding.fingerprint),
    ]
}
