//! `opencode run`, which needs no flag to use its shell, and the action, which admits only writers.

use super::access::Resolved;
use crate::{
    access::{Access, Answer},
    document::Quote,
    harness::{
        ci::{self, Chance, Launch, Launcher, Overrides, Word},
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

const CONTENT: &str = "OPENCODE_CONFIG_CONTENT";
const PERMISSION: &str = "OPENCODE_PERMISSION";
/// The name of the file that is read last.
const LAST: &str = ".opencode/opencode.jsonc";

static LAUNCHER: Launcher = Launcher {
    actions: &[
        ("anomalyco/opencode/github", ""),
        ("sst/opencode/github", ""),
    ],
    is_at_work: |launch| launch.first_argument() == "run",
    admits: |_| (Chance::No, None),
    bypass,
    may_be_limited: |launch| {
        let is_unread = |name: &&str| {
            launch
                .variable(name)
                .is_some_and(|grants| grants.json().is_none())
        };
        agent(launch)
            .or(launch.variable("OPENCODE_CONFIG"))
            .is_some()
            || [CONTENT, PERMISSION].iter().any(is_unread)
    },
    ..Launcher::new("opencode", &["opencode", "opencode-ai"], access)
};

fn bypass(launch: &Launch) -> Option<Quote> {
    launch.flag(&["--auto", "--yolo", "--dangerously-skip-permissions"])
}

fn agent(launch: &Launch) -> Option<&Word> {
    launch.value(&["--agent"]).or(launch.input("agent"))
}

fn access(launch: &Launch, project: &[Arc<Settings>]) -> Access {
    let content = launch
        .variable(CONTENT)
        .and_then(Word::json)
        .unwrap_or_default();
    let settings = Overrides::of(&launch.start, content).over(LAST, project.to_vec());
    let mut overrides = Overrides::new(&launch.start);
    if let Some((tree, word)) = launch
        .variable(PERMISSION)
        .and_then(|word| Some((word.json()?, word)))
    {
        overrides.put(&["permission"], tree.value, &word.quote);
    }
    if let Some(agent) = agent(launch) {
        overrides.set(&["default_agent"], &agent.text, &agent.quote);
    }
    let mut access = Resolved::new(&overrides.over(LAST, settings))
        .session()
        .access;
    if let Some(flag) = bypass(launch) {
        access = access.instead_of_asking(Answer::Allowed, &flag, &|_| true);
    }
    launch.unattended(access, None)
}
