//! Records exceptions in the configuration, keeping its comments.

use super::writer::{Writer, replace};
use crate::{
    check::{self, Against, Judge, WorkTree},
    document::{Node, Text, edit, emit, parse_data},
    error::{Error, Result},
    harness,
    model::{Config, Finding, Names, Severity},
    rules,
};
use jiff::civil::Date;

/// Why some findings are acceptable, and for how long.
pub struct Excuse<'a> {
    pub reason: &'a str,
    pub until: Option<Date>,
}

/// Accepts each finding that a fingerprint names. `base` is where a branch's new findings start.
pub fn accept(
    tree: &WorkTree,
    fingerprints: &[String],
    excuse: &Excuse,
    base: Option<&str>,
) -> Result<Vec<Finding>> {
    excuse.validate()?;
    let known = known_findings(tree, base)?;
    let named = |typed: &String| {
        let fingerprint = typed.trim().to_lowercase();
        // One that is protected in any of the views is protected.
        let same = known
            .iter()
            .filter(|finding| finding.fingerprint == fingerprint);
        same.min_by_key(|finding| finding.can_accept).cloned().ok_or_else(|| {
            Error::new(format!("no finding has the fingerprint `{fingerprint}`"))
                .help("copy it from `persona-audit check`; for a gain that is already committed, add `--base REV`")
        })
    };
    let findings = fingerprints.iter().map(named).collect::<Result<Vec<_>>>()?;
    record(tree, &findings, excuse)?;
    Ok(findings)
}

/// Accepts every error that the hook finds in the index, and stages the configuration.
pub fn accept_staged(tree: &WorkTree, excuse: &Excuse) -> Result<Vec<Finding>> {
    excuse.validate()?;
    let mut errors = check::what_is_new(&tree.root, &tree.options, Against::Parents)?.findings;
    errors.retain(|finding| finding.severity == Severity::Error);
    if errors.is_empty() {
        return Err(Error::new("what is staged has no new error")
            .help("a refused `git commit -a` leaves nothing staged, so run `git add` first"));
    }
    // A file that `--config` names is no part of the commit.
    let Some(repository) = tree
        .repository
        .as_ref()
        .filter(|_| tree.options.config.is_none())
    else {
        return record(tree, &errors, excuse).map(|()| errors);
    };
    let path = &tree.config_file.path;
    let pathspec = format!(":(top,literal){path}");
    let status = repository.output(&[
        "status",
        "--porcelain",
        "--untracked-files",
        "--ignored",
        "--",
        &pathspec,
    ])?;
    if status
        .split(|byte| *byte == b'\n')
        .any(|line| line.get(1).is_some_and(|state| *state != b' '))
    {
        return Err(Error::new(format!("{path} has changes that are not staged, and staging the exceptions would take them along"))
            .help(format!("run `git add {path}`, or set them aside with `git stash`")));
    }
    record(tree, &errors, excuse)?;
    repository.output(&["add", "--", &pathspec])?;
    Ok(errors)
}

impl Excuse<'_> {
    fn validate(&self) -> Result<()> {
        if self
            .reason
            .trim_matches(['.', '…', ' ', '\t', '\n'])
            .is_empty()
        {
            return Err(
                Error::new("the reason is empty").help("say why this finding is acceptable")
            );
        }
        match self
            .until
            .filter(|until| *until < jiff::ZonedDateTime::now().date())
        {
            Some(past) => Err(Error::new(format!("{past} is in the past"))
                .help("give the last day on which the exception is to hold")),
            None => Ok(()),
        }
    }

    /// One line of YAML, which a reviewer can read without running anything.
    fn entry(&self, finding: &Finding) -> String {
        let expiry = self
            .until
            .map(|day| format!(", until: {day}"))
            .unwrap_or_default();
        format!(
            "{{fingerprint: \"{}\", rule: {}, component: {}, path: {}, reason: {}{expiry}}}",
            finding.fingerprint,
            finding.rule,
            emit::quoted(&finding.whose()),
            emit::quoted(&finding.path),
            emit::quoted(self.reason.trim())
        )
    }
}

/// Writes all the entries, or none.
fn record(tree: &WorkTree, findings: &[Finding], excuse: &Excuse) -> Result<()> {
    let file = &tree.config_file;
    let judge = Judge::today(&file.config);
    if let Some(protected) = findings
        .iter()
        .find(|finding| !finding.can_accept || judge.protects(finding.rule))
    {
        let message = format!(
            "{} protects {}, so it can't be accepted",
            judge.protector(protected.rule),
            protected.rule
        );
        return Err(Error::new(message).help(&protected.help));
    }
    let names = Names {
        targets: harness::targets(),
        rules: rules::ids(),
    };
    let mut text = file.text.clone();
    for finding in findings {
        let root =
            parse_data(&file.path, &text).map_err(|fault| fault.into_error(&file.path, &text))?;
        let is_it = |item: &&Node| {
            let fingerprint = item.get("fingerprint").and_then(Node::scalar);
            fingerprint.is_some_and(|old| old.eq_ignore_ascii_case(&finding.fingerprint))
        };
        let earlier = root.items_at(&["accepted"]).iter().find(is_it);
        let entry = excuse.entry(finding);
        text = Text::new(edit::put_item(&text, &root, "accepted", &entry, earlier));
        let (config, faults) = Config::parse(&file.path, &text, &names);
        if !faults.is_empty() || config.accepted.of(&finding.fingerprint).next().is_none() {
            return Err(Error::new(format!(
                "the layout of {} can't be edited safely",
                file.path
            ))
            .help(format!("add `{entry}` under `accepted` by hand")));
        }
    }
    let bytes = file.text.encode_like(&text);
    match &tree.options.config {
        Some(named) => replace(&named.canonicalize().unwrap_or(named.clone()), &bytes, true)
            .map_err(|error| Error::file("write", named, error)),
        None => Writer::under(&tree.root)?.write_durably(&file.path, &bytes),
    }
}

/// The work tree's findings, and those that only show against what is committed.
fn known_findings(tree: &WorkTree, base: Option<&str>) -> Result<Vec<Finding>> {
    let mut known: Vec<Finding> = tree
        .assess()?
        .findings()
        .iter()
        .map(|finding| Finding::clone(finding))
        .collect();
    if tree.repository.is_some() {
        let new = |against| check::what_is_new(&tree.root, &tree.options, against);
        let in_work_tree = base.map_or(Against::Last { rev: None }, |base| Against::Base {
            base,
            rev: None,
        });
        let verdicts = [
            new(in_work_tree)?,
            new(Against::Parents).unwrap_or_default(),
        ];
        known.extend(
            verdicts
                .into_iter()
                .flat_map(|verdict| verdict.findings.into_iter().chain(verdict.accepted)),
        );
    }
    Ok(known)
}
