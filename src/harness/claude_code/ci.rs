//! `claude -p`, and the actions that run it.

use super::{access::Resolved, names};
use crate::{
    access::{Access, Answer, Autorun},
    document::{Quote, Value},
    harness::{
        ci::{self, Chance, Launch, Launcher, Overrides, Word},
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

/// The one action that checks who started it, and that answers a mention.
const ACTION: &str = "anthropics/claude-code-action";
const ALLOWED: &[&str] = &["--allowedTools", "--allowed-tools"];
const MODE: &[&str] = &["--permission-mode"];

static LAUNCHER: Launcher = Launcher {
    actions: &[
        (ACTION, "claude_args"),
        ("anthropics/claude-code-action/base-action", "claude_args"),
        ("anthropics/claude-code-base-action", "claude_args"),
    ],
    is_at_work: |launch| {
        launch
            .flag(&["-p", "--print"])
            .or(launch.flag(ALLOWED))
            .or(bypass(launch))
            .is_some()
    },
    admits,
    bypass,
    autoruns,
    ..Launcher::new("claude", &["claude", "@anthropic-ai/claude-code"], access)
};

fn admits(launch: &Launch) -> (Chance, Option<Quote>) {
    if launch.action != Some(ACTION) {
        return (Chance::Yes, None);
    }
    let users = launch.admits_by("allowed_non_write_users");
    if users.0 > Chance::No && launch.input("github_token").is_some() {
        return users;
    }
    // Anyone can make an app, but it may need installing before it can comment.
    let (bots, quote) = launch.admits_by("allowed_bots");
    (bots.min(Chance::Maybe), quote)
}

fn bypass(launch: &Launch) -> Option<Quote> {
    let by_mode = launch
        .value(MODE)
        .filter(|mode| mode.text == "bypassPermissions");
    launch
        .flag(&["--dangerously-skip-permissions"])
        .or(by_mode.map(|mode| mode.quote.clone()))
}

/// Each is JSON or a path, in a flag or in the input of the same meaning.
fn documents<'a>(launch: &'a Launch, flag: &str, input: &str) -> Vec<&'a Word> {
    launch
        .input(input)
        .into_iter()
        .chain(launch.values(&[flag]))
        .collect()
}

fn autoruns(launch: &Launch) -> Vec<Autorun> {
    let trees = documents(launch, "--mcp-config", "mcp_config")
        .into_iter()
        .filter_map(Word::json);
    trees
        .flat_map(|tree| servers::under(&Stated::top(&launch.start.source, &tree), "mcpServers"))
        .collect()
}

/// A runner's folder was never trusted, so on a command line the project's allows count for nothing.
fn without_allows(settings: &Arc<Settings>) -> Arc<Settings> {
    let mut kept = Settings::clone(settings);
    if let Value::Map(entries) = &mut kept.tree.value {
        for entry in entries
            .iter_mut()
            .filter(|entry| entry.key == "permissions")
        {
            entry.node.keep_keys(|key| key != "allow");
        }
    }
    Arc::new(kept)
}

fn flags(launch: &Launch) -> (Overrides, Option<Word>) {
    let listed = |flags: &[&str], input: &str| {
        [
            launch.list(flags),
            launch.input(input).map(Word::names).unwrap_or_default(),
        ]
        .concat()
    };
    let own = |text: &str, quote: &Quote| Word {
        text: text.to_owned(),
        quote: quote.clone(),
    };
    let mut overrides = Overrides::new(&launch.start);
    let mode = &["permissions", "defaultMode"];
    let has_prompt = launch.input("prompt").is_some()
        && launch
            .input("track_progress")
            .is_none_or(|on| on.text != "true");
    if launch.action == Some(ACTION) && !has_prompt {
        let commits = [
            "Bash(git add:*)",
            "Bash(git commit:*)",
            "Bash(git rm:*)",
            "Bash(git push:*)",
        ];
        overrides.extend(
            &["permissions", "allow"],
            commits.map(|entry| own(entry, &launch.start)),
        );
        overrides.set(mode, "acceptEdits", &launch.start);
    }
    match (bypass(launch), launch.value(MODE)) {
        (Some(flag), _) => overrides.set(mode, "default", &flag),
        (_, Some(chosen)) => overrides.set(mode, &chosen.text, &chosen.quote),
        _ => {}
    }
    let allowed = listed(ALLOWED, "allowed_tools");
    // In the mode `auto` a model answers what would be asked.
    let unsure_mode = launch
        .value(MODE)
        .filter(|mode| mode.is_variable() || mode.text == "auto");
    let unread = allowed
        .iter()
        .find(|entry| entry.is_variable())
        .or(unsure_mode)
        .cloned();
    overrides.extend(&["permissions", "allow"], allowed);
    overrides.extend(
        &["permissions", "deny"],
        listed(
            &["--disallowedTools", "--disallowed-tools"],
            "disallowed_tools",
        ),
    );
    overrides.extend(
        &["permissions", "additionalDirectories"],
        launch.list(&["--add-dir"]),
    );
    let offered = launch.list(&["--tools"]);
    if let Some(flag) = launch.flag(&["--tools"]).filter(|_| {
        offered
            .iter()
            .all(|tool| tool.text != "default" && !tool.is_variable())
    }) {
        let is_left_out = |tool: &&&str| {
            !tool.starts_with("mcp__") && offered.iter().all(|its| its.text != **tool)
        };
        overrides.extend(
            &["permissions", "deny"],
            names::DEFAULT
                .iter()
                .filter(is_left_out)
                .map(|tool| own(tool, &flag)),
        );
    }
    (overrides, unread)
}

fn access(launch: &Launch, project: &[Arc<Settings>]) -> Access {
    let mut settings: Vec<Arc<Settings>> = match launch.action {
        Some(_) => project.to_vec(),
        None => project.iter().map(without_allows).collect(),
    };
    let (overrides, mut unread) = flags(launch);
    for document in documents(launch, "--settings", "settings") {
        let named = project
            .iter()
            .find(|file| document.text.trim_start_matches("./") == file.name);
        match (document.json(), named) {
            (Some(tree), _) => settings = Overrides::of(&launch.start, tree).over("", settings),
            (None, Some(file)) => settings.push(file.clone()),
            (None, None) => unread = Some(document.clone()),
        }
    }
    let mut access = Resolved::new(&overrides.over("", settings))
        .session()
        .access;
    if let Some(flag) = bypass(launch) {
        access = access.instead_of_asking(Answer::Allowed, &flag, &|grant| !grant.is_stated);
    }
    launch.unattended(access, unread.as_ref())
}
