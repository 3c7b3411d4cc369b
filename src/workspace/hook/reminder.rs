//! Git does not copy hooks, and managers replace them, so a clone can be unguarded unnoticed.

use super::{folder::Folder, route::INSTALL, state::NAMES, state::State, status};
use crate::{check::WorkTree, document::folders_above, model::ROLE_FOLDER};
use std::{env, path::Path};

/// Most services set the first.
const CI_VARIABLES: [&str; 6] = [
    "CI",
    "GITHUB_ACTIONS",
    "GITLAB_CI",
    "JENKINS_URL",
    "TEAMCITY_VERSION",
    "TF_BUILD",
];

/// One line, if a person works here, the repository has taken up the check, and commits escape it.
pub fn reminder(tree: &WorkTree) -> Option<String> {
    let repository = tree.repository.as_ref()?;
    let here = tree.relative(Path::new(".")).unwrap_or_default() + "/";
    let has_roles = |project: &str| {
        tree.root
            .join(project.trim_start_matches('/'))
            .join(ROLE_FOLDER)
            .is_dir()
    };
    let has_configuration =
        tree.options.config.is_none() && tree.root.join(&tree.config_file.path).exists();
    if is_ci() || !(has_configuration || folders_above(&here).any(has_roles)) {
        return None;
    }
    let [pre_commit, ..] = NAMES;
    let folder = Folder::of(repository).ok()?;
    let State::Idle { help, .. } = status::state(repository, &folder, pre_commit) else {
        return None;
    };
    let way_out = if help.contains('\n') { INSTALL } else { &help };
    Some(format!(
        "the git hook is off, so commits here are not checked; {way_out}"
    ))
}

fn is_ci() -> bool {
    let is_on = |value: String| !["", "0", "false"].contains(&value.to_lowercase().as_str());
    CI_VARIABLES
        .iter()
        .any(|name| env::var(name).is_ok_and(is_on))
}
