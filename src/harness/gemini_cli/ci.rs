//! `gemini -p`, and the action that runs it, always with `--yolo` and for anyone.

use super::{access::Resolved, facts::SETTINGS_FILE, settings::IGNORED};
use crate::{
    access::{Access, Answer, Autorun},
    document::Quote,
    harness::{
        ci::{self, Launch, Launcher, Overrides},
        contract::Project,
        format::Format,
        servers,
        settings::{Settings, Stated},
    },
};
use std::sync::Arc;

pub const JOBS: Format = ci::format(
    |input| ci::load(input, &LAUNCHER),
    |input| ci::callers(input, &LAUNCHER),
);

const MODE: &[&str] = &["--approval-mode"];

static LAUNCHER: Launcher = Launcher {
    actions: &[("google-github-actions/run-gemini-cli", "")],
    is_at_work: |launch| {
        launch
            .flag(&["-p", "--prompt"])
            .or(launch.flag(MODE))
            .or(bypass(launch))
            .is_some()
    },
    bypass,
    may_be_limited,
    autoruns,
    ..Launcher::new("gemini", &["gemini", "@google/gemini-cli"], access)
};

fn bypass(launch: &Launch) -> Option<Quote> {
    let by_mode = launch
        .value(MODE)
        .filter(|mode| mode.text == "yolo")
        .map(|mode| mode.quote.clone());
    launch
        .flag(&["--yolo", "-y"])
        .or(by_mode)
        .or(launch.action.map(|_| launch.start.clone()))
}

/// Settings that only the running job knows, grants in a file of their own, or the keys of earlier versions.
fn may_be_limited(launch: &Launch) -> bool {
    let is_unsure = |settings: &ci::Word| {
        settings.json().is_none_or(|tree| {
            ["coreTools", "excludeTools", "policyPaths"]
                .iter()
                .any(|key| tree.get(key).is_some())
        })
    };
    launch.input("settings").is_some_and(is_unsure)
        || launch.flag(&["--policy", "--admin-policy"]).is_some()
}

fn autoruns(launch: &Launch) -> Vec<Autorun> {
    let tree = launch
        .input("settings")
        .and_then(ci::Word::json)
        .unwrap_or_default();
    servers::under(&Stated::top(&launch.start.source, &tree), "mcpServers")
}

fn access(launch: &Launch, project: &[Arc<Settings>]) -> Access {
    // The action writes its `settings` over the project's file.
    let replacement = launch.input("settings");
    let mut overrides = Overrides::of(
        &launch.start,
        replacement.and_then(ci::Word::json).unwrap_or_default(),
    );
    let kept = project
        .iter()
        .filter(|file| replacement.is_none() || file.name == IGNORED)
        .cloned();
    overrides.extend(&["tools", "allowed"], launch.list(&["--allowed-tools"]));
    if let Some(mode) = launch.value(MODE) {
        overrides.set(&["general", "defaultApprovalMode"], &mode.text, &mode.quote);
    }
    if let Some(flag) = launch.flag(&["--sandbox", "-s"]) {
        overrides.set(&["tools", "sandbox"], "true", &flag);
    }
    let mut access = Resolved::new(&overrides.over(SETTINGS_FILE, kept))
        .session()
        .access;
    if let Some(flag) = bypass(launch) {
        access = access.instead_of_asking(Answer::Allowed, &flag, &|grant| !grant.is_stated);
    }
    launch.unattended(access, None)
}
