//! SARIF 2.1.0, for code scanning.

use crate::{
    check::Verdict,
    model::Finding,
    report::{self, printable},
    rules::{RULES, Rule},
};
use serde_json::{Value, json};
use std::collections::HashMap;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Code scanning refuses a run with more.
const MAX_RESULTS: usize = 25_000;

/// What `sarif` has to leave out, if anything.
pub fn sarif_cut(verdict: &Verdict) -> Option<String> {
    let total = verdict.findings.len();
    (total > MAX_RESULTS).then(|| {
        format!(
            "the SARIF holds the first {MAX_RESULTS} of {total} findings, errors first, since code \
             scanning takes no more; `--format json` lists all"
        )
    })
}

/// Accepted findings are left out, since not every viewer honours SARIF's suppressions.
pub fn sarif(verdict: &Verdict) -> String {
    let driver = json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": RULES.iter().map(|it| rule(it)).collect::<Vec<_>>(),
    });
    let mut repeats: HashMap<&str, usize> = HashMap::new();
    let mut results = Vec::new();
    for finding in verdict.findings.iter().take(MAX_RESULTS) {
        let occurrence = repeats.entry(&finding.fingerprint).or_default();
        *occurrence += 1;
        results.push(result(finding, *occurrence));
    }
    let mut run = json!({
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": results,
    });
    if let Some(notice) = sarif_cut(verdict) {
        run["invocations"] = json!([{
            "executionSuccessful": true,
            "toolExecutionNotifications": [{"level": "warning", "message": message(&notice)}],
        }]);
    }
    report::json(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": message(rule.summary),
        "fullDescription": message(rule.explanation),
        "help": message(&format!("{} `persona-audit explain {}` shows an example and its fix.", rule.explanation, rule.id)),
        "defaultConfiguration": {"level": rule.severity},
    })
}

/// `occurrence` counts, from 1, the findings that share its fingerprint.
fn result(finding: &Finding, occurrence: usize) -> Value {
    let place = json!({
        "artifactLocation": {"uri": uri(&finding.path), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": finding.line.max(1), "startColumn": finding.column.max(1)},
    });
    json!({
        "ruleId": finding.rule,
        "ruleIndex": RULES.iter().position(|rule| rule.id == finding.rule).map_or(-1, |index| index as i64),
        "level": finding.severity,
        "message": message(&format!("{}. Fix: {}", finding.message.trim_end_matches('.'), finding.help)),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {
            "personaAudit/v1": finding.fingerprint,
            // Code scanning reads only this one. Its uploader would make it from the line's text.
            "primaryLocationLineHash": format!("{}:{occurrence}", finding.fingerprint),
        },
        "properties": {"agent": finding.agent, "harness": finding.harness, "capability": finding.capability},
    })
}

/// Even in a plain-text message, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let unlinked = printable(text)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]");
    json!({"text": unlinked.replace('{', "{{").replace('}', "}}")})
}

fn uri(path: &str) -> String {
    let encoded = path.bytes().map(|byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    });
    encoded.collect()
}
