//! Records exceptions in the configuration, keeping its comments.

use super::writer::replace;
use crate::{
    check::{self, Against, Judge, WorkTree},
    document::{Node, edit, emit, parse_data},
    error::{Error, Result},
    harness,
    model::{Config, Finding, Names},
    rules,
};
use jiff::civil::Date;

/// Accepts each finding that a fingerprint names. `base` is where a branch's new findings start.
pub fn accept(
    tree: &WorkTree,
    fingerprints: &[String],
    reason: &str,
    until: Option<Date>,
    base: Option<&str>,
) -> Result<Vec<Finding>> {
    let file = &tree.config_file;
    let judge = Judge::today(&file.config);
    if reason.trim().is_empty() {
        return Err(Error::new("the reason is empty").help("say why this finding is acceptable"));
    }
    if let Some(past) = until.filter(|until| *until < jiff::ZonedDateTime::now().date()) {
        return Err(Error::new(format!("{past} is in the past"))
            .help("give the last day on which the exception is to hold"));
    }
    let known = known_findings(tree, base)?;
    let (mut text, mut accepted) = (file.text.clone(), Vec::new());
    for fingerprint in fingerprints
        .iter()
        .map(|fingerprint| fingerprint.trim().to_lowercase())
    {
        let finding = known.iter().find(|finding| finding.fingerprint == fingerprint).ok_or_else(|| {
            Error::new(format!("no finding has the fingerprint `{fingerprint}`"))
                .help("copy it from `persona-audit check`; for a gain that is already committed, add `--base REV`")
        })?;
        if judge.protects(finding.rule)
            || known
                .iter()
                .any(|same| same.fingerprint == fingerprint && !same.can_accept)
        {
            return Err(Error::new(format!(
                "the core protects {}, so it can't be accepted",
                finding.rule
            ))
            .help(&finding.help));
        }
        let root =
            parse_data(&file.path, &text).map_err(|fault| fault.into_error(&file.path, &text))?;
        let is_it = |item: &&Node| {
            item.get("fingerprint")
                .and_then(Node::scalar)
                .is_some_and(|old| old.eq_ignore_ascii_case(&fingerprint))
        };
        let earlier = root
            .get("accepted")
            .and_then(|list| list.items().iter().find(is_it));
        let expiry = until
            .map(|day| format!(", until: {day}"))
            .unwrap_or_default();
        let item = format!(
            "{{fingerprint: \"{fingerprint}\", reason: {}{expiry}}}",
            emit::quoted(reason.trim())
        );
        text = crate::document::Text::new(edit::put_item(&text, &root, "accepted", &item, earlier));
        let (config, faults) = Config::parse(
            &file.path,
            &text,
            &Names {
                targets: harness::targets(),
                rules: rules::ids(),
            },
        );
        if !faults.is_empty()
            || config
                .accepted
                .iter()
                .all(|entry| entry.fingerprint != fingerprint)
        {
            return Err(Error::new(format!(
                "the layout of {} can't be edited safely",
                file.path
            ))
            .help(format!("add `{item}` under `accepted` by hand")));
        }
        accepted.push(finding.clone());
    }
    let bytes = file.text.encode_like(&text);
    match &tree.options.config {
        Some(named) => replace(&named.canonicalize().unwrap_or(named.clone()), &bytes, true)
            .map_err(|error| Error::file("write", named, error))?,
        None => super::Writer::under(&tree.root)?.write_durably(&file.path, &bytes)?,
    }
    Ok(accepted)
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
