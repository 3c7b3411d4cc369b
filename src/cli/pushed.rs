//! `check --pushed`.

use super::{
    context::{Context, Format},
    outcome::Outcome,
};
use crate::{
    check::{self, Verdict},
    error::{Error, Result},
    model::Severity,
    report::{self, count, printable},
};
use owo_colors::OwoColorize;
use std::io::{IsTerminal, Read};

pub fn run(context: &Context, format: Format) -> Result<Outcome> {
    let lines = pushed_refs()?;
    let mut verdicts = check::what_is_pushed(context.folder(), &context.options, &lines)?;
    let all = verdicts.iter().flat_map(|(_, verdict)| &verdict.findings);
    let agents = verdicts.iter().map(|(_, verdict)| verdict.agents).max();
    let whole = Verdict::new(all.cloned().collect(), agents.unwrap_or_default());
    match format {
        Format::Json => context.emit(&report::findings::json(&whole))?,
        Format::Markdown => context.emit(&report::verdict::markdown(&whole, context.verbose))?,
        Format::Sarif => context.emit(&report::verdict::sarif(&whole))?,
        Format::Github => context.emit(&report::verdict::github(&whole))?,
        _ => {
            let each = verdicts
                .iter_mut()
                .map(|(name, verdict)| text(name, verdict, context.verbose));
            context.emit_styled(&each.collect::<String>())?;
        }
    }
    Ok(Outcome::failed_if(whole.has_errors()))
}

fn pushed_refs() -> Result<String> {
    let (mut input, mut bytes) = (std::io::stdin(), Vec::new());
    if input.is_terminal() {
        return Err(
            Error::new("`--pushed` reads the pushed refs from git").help(
                "run `persona-audit hook install --server` in the repository that is pushed to",
            ),
        );
    }
    input
        .read_to_end(&mut bytes)
        .map_err(|error| Error::file("read", "standard input", error))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn text(name: &str, verdict: &mut Verdict, verbose: bool) -> String {
    verdict
        .findings
        .retain(|finding| verbose || finding.severity != Severity::Note);
    let (findings, name) = (
        report::findings::text(&verdict.findings, verbose),
        printable(name),
    );
    match verdict.count(Severity::Error) {
        0 if findings.is_empty() => findings,
        0 => format!("{findings}persona-audit: no new error in {name}\n"),
        errors => {
            let mut out = format!(
                "{findings}{} {} in {name}\n",
                "persona-audit: push refused:".red().bold(),
                count(errors, "new error")
            );
            if verdict.findings.iter().any(|finding| {
                finding.severity == Severity::Error && report::findings::may_be_meant(finding)
            }) {
                out += &format!(
                    "  {} the commits are made, so `accept` needs `--base` with the branch that they started from\n",
                    "help:".bold()
                );
            }
            out
        }
    }
}
