//! `copilot -p`. It takes no grant from the repository, so its flags are all that there is.

use crate::{
    access::{Access, Action, Answer, Grant, Pattern, pattern::INSIDE},
    document::Quote,
    harness::{
        ci::{self, Launch, Launcher, Word},
        format::Format,
        settings::Settings,
        vocabulary::{scope, without_scope},
    },
};
use std::sync::Arc;

pub const JOBS: Format = ci::format(
    |input| ci::load(input, &LAUNCHER),
    |input| ci::callers(input, &LAUNCHER),
);

const EVERYTHING: &[&str] = &["--allow-all", "--yolo"];

static LAUNCHER: Launcher = Launcher {
    // Another program of this name deploys services, and always starts with a command.
    is_at_work: |launch| {
        launch.first_argument().starts_with('-')
            && launch
                .flag(&["-p", "--prompt"])
                .or(bypass(launch))
                .is_some()
    },
    bypass,
    may_be_limited: |launch| {
        launch
            .flag(&["--agent", "--available-tools", "--excluded-tools"])
            .is_some()
    },
    ..Launcher::new("copilot", &["copilot", "@github/copilot"], access)
};

fn bypass(launch: &Launch) -> Option<Quote> {
    let by_variable = launch
        .variable("COPILOT_ALLOW_ALL")
        .filter(|on| !["false", "0"].contains(&on.text.as_str()));
    launch
        .flag(EVERYTHING)
        .or(launch.flag(&["--allow-all-tools"]))
        .or(by_variable.map(|on| on.quote.clone()))
}

/// `shell`, `shell(git push)`, `write`, `url(HOST)`, `SERVER` or `SERVER(TOOL)`.
fn grant(entry: &Word, answer: Answer) -> Grant {
    let inside = scope(&entry.text)
        .map(|inside| inside.trim_end_matches([':', '*', ' ']))
        .filter(|inside| !inside.is_empty());
    let (action, targets) = match without_scope(&entry.text) {
        "shell" => (Action::Run, inside.map_or(Pattern::ANY, Pattern::command)),
        "write" if answer == Answer::Allowed => (Action::Write, INSIDE.clone()),
        "write" => (Action::Write, Pattern::ANY),
        "url" => (Action::Fetch, inside.map_or(Pattern::ANY, host)),
        server => (Action::Call, Pattern::served(server, inside.unwrap_or("*"))),
    };
    Grant::stated(action, targets, answer, &entry.quote)
}

fn host(address: &str) -> Pattern {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    Pattern::host(rest.split('/').next().unwrap_or(rest))
}

fn access(launch: &Launch, _: &[Arc<Settings>]) -> Access {
    let mut grants = Vec::new();
    for (tools, addresses, answer) in [
        ("--deny-tool", "--deny-url", Answer::Denied),
        ("--allow-tool", "--allow-url", Answer::Allowed),
    ] {
        grants.extend(
            launch
                .list(&[tools])
                .iter()
                .map(|entry| grant(entry, answer)),
        );
        grants.extend(
            launch
                .list(&[addresses])
                .iter()
                .map(|entry| Grant::stated(Action::Fetch, host(&entry.text), answer, &entry.quote)),
        );
    }
    let everything = launch.flag(EVERYTHING);
    let paths = launch.flag(&["--allow-all-paths"]).or(everything.clone());
    let written = if paths.is_some() {
        Pattern::ANY
    } else {
        INSIDE.clone()
    };
    for (action, targets, flag) in [
        (Action::Run, Pattern::ANY, bypass(launch)),
        (Action::Call, Pattern::ANY, bypass(launch)),
        (Action::Write, written, bypass(launch)),
        (Action::Read, Pattern::ANY, paths),
        (
            Action::Fetch,
            Pattern::ANY,
            launch.flag(&["--allow-all-urls"]).or(everything),
        ),
    ] {
        grants.extend(flag.map(|flag| Grant::implied(action, targets, Answer::Allowed, &flag)));
    }
    grants.extend([
        Grant::by_default(Action::Run, Pattern::command("ls"), Answer::Allowed),
        Grant::by_default(Action::Read, INSIDE.clone(), Answer::Allowed),
        Grant::by_default(Action::Delegate, Pattern::ANY, Answer::Allowed),
    ]);
    grants.extend(
        Action::GRANTED.map(|action| Grant::by_default(action, Pattern::ANY, Answer::Asked)),
    );
    let unread = launch
        .list(&["--allow-tool"])
        .into_iter()
        .find(Word::is_variable);
    launch.unattended(Access::new([grants.into_iter().collect()]), unread.as_ref())
}
