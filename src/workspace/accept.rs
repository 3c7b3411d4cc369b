//! Records exceptions in the configuration, keeping its comments.

use super::writer::{Writer, replace};
use crate::{
    check::{self, Against, ConfigFile, Judge, Options, WorkTree},
    document::{MAX_FILE_BYTES, Node, Text, edit, emit, parse_data},
    error::{Error, Result},
    history,
    model::{Finding, Severity},
};
use indexmap::IndexSet;
use jiff::civil::Date;
use rustc_hash::{FxHashMap, FxHashSet};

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
    let fingerprints: IndexSet<String> = fingerprints
        .iter()
        .map(|typed| typed.trim().to_lowercase())
        .collect();
    let mut known = known_findings(tree, base)?;
    // One that is protected in any of the views is protected.
    known.sort_by_key(|finding| !finding.can_accept);
    let with_fingerprint = |finding: Finding| (finding.fingerprint.clone(), finding);
    let mut known: FxHashMap<String, Finding> = known.into_iter().map(with_fingerprint).collect();
    // Only the history shows a gain that is already committed.
    if let Some(repository) = &tree.repository
        && fingerprints
            .iter()
            .any(|fingerprint| !known.contains_key(fingerprint))
    {
        for gain in history::standing_gains(repository, &tree.options)? {
            known.entry(gain.fingerprint.clone()).or_insert(gain);
        }
    }
    let named = |fingerprint: &String| {
        known.remove(fingerprint).ok_or_else(|| {
            Error::new(format!("no finding has the fingerprint `{fingerprint}`"))
                .help("copy it from `persona-audit check` or the audit; for one that `check --base REV` shows, add `--base REV`")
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
    let text = with_entries(file, findings, excuse)?;
    let bytes = file.text.encode_like(&text);
    match &tree.options.config {
        Some(named) => replace(&named.canonicalize().unwrap_or(named.clone()), &bytes, true)
            .map_err(|error| Error::file("write", named, error)),
        None => Writer::under(&tree.root)?.write_durably(&file.path, &bytes),
    }
}

/// The configuration's text with an entry for each finding, in the place of any that it had.
fn with_entries(file: &ConfigFile, findings: &[Finding], excuse: &Excuse) -> Result<Text> {
    let parse = |text: &Text| {
        parse_data(&file.path, text).map_err(|fault| fault.into_error(&file.path, text))
    };
    let root = parse(&file.text)?;
    let mut earlier: FxHashMap<String, &Node> = FxHashMap::default();
    for item in root.items_at(&["accepted"]).iter().rev() {
        let fingerprint = item.get("fingerprint").and_then(Node::scalar);
        earlier.extend(fingerprint.map(|fingerprint| (fingerprint.to_lowercase(), item)));
    }
    let (mut renewed, mut added, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    for finding in findings
        .iter()
        .filter(|finding| seen.insert(&finding.fingerprint))
    {
        match earlier.get(&finding.fingerprint) {
            Some(old) => renewed.push((*old, excuse.entry(finding))),
            None => added.push(excuse.entry(finding)),
        }
    }
    let text = Text::new(edit::replace_items(&file.text, renewed));
    let text = Text::new(edit::add_items(&text, &parse(&text)?, "accepted", &added));

    // Read as it will be read, which also holds it to the limit on a file's size.
    let ConfigFile { config, faults, .. } = ConfigFile::new(
        &file.path,
        Ok(text.as_bytes().to_vec()),
        &Options::default(),
    );
    let limit = faults
        .iter()
        .find(|fault| fault.over_limit)
        .map(|fault| fault.message.clone());
    let too_large = || format!("it would be past the limit of {} MiB", MAX_FILE_BYTES >> 20);
    if let Some(limit) = limit.or((text.len() > MAX_FILE_BYTES).then(too_large)) {
        return Err(Error::new(format!(
            "{} has no room for more exceptions: {limit}",
            file.path
        ))
        .help("remove those that excuse nothing, or turn the rule down under `rules`"));
    }
    let is_lost = |finding: &&Finding| {
        !faults.is_empty() || config.accepted.of(&finding.fingerprint).next().is_none()
    };
    match findings.iter().find(is_lost) {
        None => Ok(text),
        Some(lost) => Err(Error::new(format!(
            "the layout of {} can't be edited safely",
            file.path
        ))
        .help(format!(
            "add `{}` under `accepted` by hand",
            excuse.entry(lost)
        ))),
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
