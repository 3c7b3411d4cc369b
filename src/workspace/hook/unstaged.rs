//! Drift that only the index has: the work tree is right, and some of its files are not staged.

use super::git_add;
use crate::{
    check::{Assessment, Verdict, WorkTree},
    compile::Lock,
    error::Result,
    model::{Finding, Severity},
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

pub fn refuses_for_drift(verdict: &Verdict) -> bool {
    verdict.findings.iter().any(is_drift)
}

/// Rewords each drift finding of `staged` that `git add` alone would mend. If that takes several
/// commands, returns one that does the work of all.
pub fn advise_staging(staged: &mut Verdict, tree: &WorkTree) -> Result<Option<String>> {
    let assessment = tree.assess()?;
    let on_disk = Verdict::of(&assessment);
    let still_drifting: BTreeSet<Option<&str>> = on_disk
        .findings
        .iter()
        .filter(|finding| is_drift(finding))
        .map(|finding| finding.agent.as_deref())
        .collect();
    let is_mended = |finding: &Finding| {
        is_drift(finding) && !still_drifting.contains(&finding.agent.as_deref())
    };
    let mended: Vec<Finding> = staged
        .findings
        .iter()
        .filter(|finding| is_mended(finding))
        .cloned()
        .collect();

    let unstaged = unstaged_paths(tree);
    let flags: &[&str] = if is_sparse(tree) { &["--sparse"] } else { &[] };
    let mut all_paths = BTreeSet::new();
    let mut commands = BTreeSet::new();
    for finding in staged.findings.iter_mut().filter(|it| is_mended(it)) {
        let paths: BTreeSet<&String> = files_of_role(finding, &mended, &assessment)
            .iter()
            .filter_map(|path| unstaged.get(assessment.snapshot().real_path(path)))
            .collect();
        if paths.is_empty() {
            continue;
        }
        let command = git_add(flags, &paths);
        finding.message =
            "the role and its outputs agree in the work tree, but some of those files are not staged"
                .to_owned();
        finding.help = format!("run `{command}`");
        finding.diff = None;
        all_paths.extend(paths);
        commands.insert(command);
    }
    Ok((commands.len() > 1).then(|| git_add(flags, all_paths)))
}

/// Every file that decides whether the role of `finding` has drifted.
fn files_of_role(finding: &Finding, mended: &[Finding], work_tree: &Assessment) -> Vec<String> {
    let mut paths = vec![work_tree.config_file().path.clone(), finding.owner.clone()];
    paths.extend(finding.agent.as_deref().map(Lock::path));
    // An output that `sync` has removed is known only from the index.
    let of_same_role = mended.iter().filter(|other| other.agent == finding.agent);
    paths.extend(of_same_role.map(|other| other.path.clone()));
    for unit in &work_tree.units {
        let slug = unit.outputs().map(|outputs| &outputs.slug);
        if slug.is_some() && slug == finding.agent.as_ref() {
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
