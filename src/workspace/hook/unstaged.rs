//! Drift that only the index has: the work tree is right, and some of its files are not staged.

use super::edits::git_add;
use crate::{
    check::{Assessment, Verdict, WorkTree},
    compile::Lock,
    error::Result,
    model::{Finding, Severity, project_of_role},
    snapshot::git,
};
use std::collections::BTreeSet;

const DRIFT_RULES: [&str; 6] = [
    "stale-output",
    "hand-edited",
    "drift-conflict",
    "missing-output",
    "orphan-output",
    "stale-lock",
];

fn is_drift(finding: &Finding) -> bool {
    finding.severity == Severity::Error && DRIFT_RULES.contains(&finding.rule)
}

/// The project and the slug.
fn role_of(finding: &Finding) -> (&str, Option<&str>) {
    (project_of_role(&finding.owner), finding.agent.as_deref())
}

pub fn refuses_for_drift(verdict: &Verdict) -> bool {
    verdict.findings.iter().any(is_drift)
}

/// Folds the drift findings of `staged` that `git add` alone would mend into one, which gives the command.
pub fn advise_staging(staged: &mut Verdict, tree: &WorkTree) -> Result<()> {
    let assessment = tree.assess()?;
    let on_disk = Verdict::of(&assessment);
    let still_drifting: BTreeSet<_> = on_disk
        .findings
        .iter()
        .filter(|finding| is_drift(finding))
        .map(role_of)
        .collect();
    let is_mended =
        |finding: &Finding| is_drift(finding) && !still_drifting.contains(&role_of(finding));
    let mended: Vec<Finding> = staged
        .findings
        .iter()
        .filter(|finding| is_mended(finding))
        .cloned()
        .collect();

    let unstaged = unstaged_paths(tree);
    let mut to_stage: BTreeSet<&String> = BTreeSet::new();
    let mut first = None;
    staged.findings.retain(|finding| {
        if !is_mended(finding) {
            return true;
        }
        let paths: Vec<&String> = files_of_role(finding, &mended, &assessment)
            .iter()
            .filter_map(|path| unstaged.get(assessment.snapshot().real_path(path)))
            .collect();
        to_stage.extend(&paths);
        paths.is_empty()
            || *first.get_or_insert_with(|| finding.fingerprint.clone()) == finding.fingerprint
    });
    let is_first = |finding: &&mut Finding| Some(&finding.fingerprint) == first.as_ref();
    if let Some(finding) = staged.findings.iter_mut().find(is_first) {
        let flags: &[&str] = if is_sparse(tree) { &["--sparse"] } else { &[] };
        finding.message =
            "roles and outputs agree in the work tree, but some of their files are not staged"
                .to_owned();
        finding.help = format!("run `{}`", git_add(flags, to_stage));
        finding.diff = None;
    }
    Ok(())
}

/// Every file that decides whether the role of `finding` has drifted.
fn files_of_role(finding: &Finding, mended: &[Finding], work_tree: &Assessment) -> Vec<String> {
    let mut paths = vec![work_tree.config_file().path.clone(), finding.owner.clone()];
    let (project, slug) = role_of(finding);
    paths.extend(slug.map(|slug| Lock::path(project, slug)));
    paths.extend(
        work_tree
            .config_file()
            .projects_above(project)
            .map(|file| file.path.clone()),
    );
    // An output that `sync` has removed is known only from the index.
    let of_same_role = mended
        .iter()
        .filter(|other| role_of(other) == (project, slug));
    paths.extend(of_same_role.map(|other| other.path.clone()));
    for unit in &work_tree.units {
        if unit
            .outputs()
            .is_some_and(|its| (&*its.project, Some(&*its.slug)) == (project, slug))
        {
            paths.extend(unit.holders().iter().map(|holder| holder.path.to_owned()));
        }
    }
    paths
}

/// The files that `git add` would change in the index.
fn unstaged_paths(tree: &WorkTree) -> BTreeSet<String> {
    let flags = ["-z", "--modified", "--others", "--exclude-standard"];
    let listed = git(&tree.root, ["ls-files"]).args(flags).output();
    let listed = listed.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed)
        .split_terminator('\0')
        .map(str::to_owned)
        .collect()
}

fn is_sparse(tree: &WorkTree) -> bool {
    git(&tree.root, ["config", "--type=bool", "core.sparseCheckout"])
        .output()
        .is_ok_and(|output| output.stdout == b"true\n")
}
