//! GitHub Actions workflow commands, which become annotations on a pull request.

use crate::{
    check::Verdict,
    model::{Finding, Severity},
    report::printable,
};

/// GitHub shows only the first few of each level, so the verdict's order, errors first, is kept.
pub fn github(verdict: &Verdict) -> String {
    verdict.findings.iter().map(annotation).collect::<String>()
        + &super::summary::plain_summary(verdict)
        + "\n"
}

fn annotation(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Note => "notice",
        other => other.name(),
    };
    let (file, title) = (
        property(&finding.path),
        property(&format!("persona-audit {}", finding.rule)),
    );
    let (message, help) = (data(&finding.message), data(&finding.help));
    format!(
        "::{level} file={file},line={},col={},title={title}::{message}%0Ahelp: {help}\n",
        finding.line, finding.column
    )
}

/// `printable` leaves no line breaks to encode.
fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
