//! `codex exec`, which never asks, and the action that runs it.

use super::{access::Resolved, settings::FILE};
use crate::{
    access::{Access, Confinement, Hold},
    document::{Quote, Value, toml},
    harness::{
        ci::{self, Launch, Launcher, Overrides},
        contract::Project,
        format::Format,
        settings::Settings,
    },
};
use std::sync::Arc;

pub const JOBS: Format = ci::format(
    |input| ci::load(input, &LAUNCHER),
    |input| ci::callers(input, &LAUNCHER),
);

static LAUNCHER: Launcher = Launcher {
    actions: &[("openai/codex-action", "codex-args")],
    is_at_work: |launch| launch.flag(&["exec", "e"]).is_some(),
    admits: |launch| launch.admits_by("allow-users"),
    bypass,
    ..Launcher::new("codex", &["codex", "@openai/codex"], access)
};

fn bypass(launch: &Launch) -> Option<Quote> {
    launch.flag(&["--dangerously-bypass-approvals-and-sandbox", "--yolo"])
}

/// The sandbox's mode, if the job chooses one.
fn mode(launch: &Launch) -> Option<(&str, Quote)> {
    let by_strategy = launch
        .input("safety-strategy")
        .filter(|strategy| strategy.text == "read-only");
    let named = by_strategy
        .or(launch.value(&["--sandbox", "-s"]))
        .or(launch.input("sandbox"));
    let usual = launch
        .flag(&["--full-auto"])
        .or(launch.action.map(|_| launch.start.clone()));
    (bypass(launch).map(|flag| ("danger-full-access", flag)))
        .or(named.map(|mode| (mode.text.as_str(), mode.quote.clone())))
        .or(usual.map(|quote| ("workspace-write", quote)))
}

fn access(launch: &Launch, project: &[Arc<Settings>]) -> Access {
    let mut overrides = Overrides::new(&launch.start);
    for setting in launch.values(&["--config", "-c"]) {
        let Some((key, typed)) = setting.text.split_once('=') else {
            continue;
        };
        // A value that is no TOML is text.
        let mut parsed = toml::parse(&format!("value = {typed}")).unwrap_or_default();
        parsed.move_spans(&|span| *span = setting.quote.span.clone());
        let value = parsed
            .get("value")
            .map_or(Value::String(typed.to_owned()), |node| node.value.clone());
        overrides.put(
            &key.trim().split('.').collect::<Vec<_>>(),
            value,
            &setting.quote,
        );
    }
    if let Some((mode, quote)) = mode(launch) {
        overrides.set(&["default_permissions"], &format!(":{mode}"), &quote);
    }
    overrides.set(&["approval_policy"], "never", &launch.start);
    overrides.extend(
        &["sandbox_workspace_write", "writable_roots"],
        launch.values(&["--add-dir"]).into_iter().cloned(),
    );
    let ignores_rules = launch.flag(&["--ignore-rules"]).is_some();
    let kept = project
        .iter()
        .filter(|file| file.name == FILE || !ignores_rules)
        .cloned();
    let mut access = Resolved::new(&overrides.over(FILE, kept)).session().access;
    if launch.action.is_some() {
        let keeps_sudo = launch
            .input("safety-strategy")
            .filter(|strategy| strategy.text == "unsafe");
        access.confinement.push(Confinement {
            name: "the runner's block on sudo".to_owned(),
            hold: if keeps_sudo.is_some() {
                Hold::Lifted
            } else {
                Hold::Holds
            },
            quote: keeps_sudo.map(|strategy| strategy.quote.clone()),
        });
    }
    access
}
