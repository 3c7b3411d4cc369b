//! What Claude Code's sandbox holds in, and what it approves.

use crate::{
    access::{Action, Answer, Confinement, Grant, Hold, Pattern, SANDBOX},
    document::Quote,
    harness::settings::Files,
};

/// A sandbox approves nothing, unless it is told to approve what runs in it.
pub fn approved_commands(files: &Files) -> Option<Grant> {
    files.saying(&["sandbox", "enabled"], "true")?;
    let quote = files.saying(&["sandbox", "autoAllowBashIfSandboxed"], "true")?;
    let excluded = files.strings(&["sandbox", "excludedCommands"]);
    let excluded = excluded
        .iter()
        .map(|(command, _)| Pattern::command(excluded_command(command)));
    Some(Grant::implied(Action::Run, Pattern::ANY, Answer::Allowed, &quote).except(excluded))
}

pub fn confinement(files: &Files) -> Vec<Confinement> {
    let part = |name: String, hold: Hold, quote: Quote| Confinement {
        name,
        hold,
        quote: Some(quote),
    };
    let Some(enabled) = files.saying(&["sandbox", "enabled"], "true") else {
        return Vec::from_iter(
            files
                .at(&["sandbox", "enabled"])
                .map(|off| part(SANDBOX.to_owned(), Hold::Lifted, off.quote)),
        );
    };
    let mut parts = vec![part(SANDBOX.to_owned(), Hold::Holds, enabled)];
    let lists: [(&[&str], &str, bool); 8] = [
        (&["excludedCommands"], "the command", false),
        (&["filesystem", "allowWrite"], "writes to", false),
        (&["filesystem", "allowRead"], "reads of", false),
        (&["network", "allowedDomains"], "requests to", false),
        (&["network", "allowUnixSockets"], "the socket", false),
        (&["filesystem", "denyWrite"], "writes to", true),
        (&["filesystem", "denyRead"], "reads of", true),
        (&["network", "deniedDomains"], "requests to", true),
    ];
    for (route, words, is_block) in lists {
        for (what, quote) in files.strings(&[&["sandbox"], route].concat()) {
            parts.push(match is_block {
                true => part(
                    format!("the sandbox's block on {words} {what}"),
                    Hold::Holds,
                    quote,
                ),
                false => part(
                    SANDBOX.to_owned(),
                    Hold::Lets(format!("{words} {}", excluded_command(what))),
                    quote,
                ),
            });
        }
    }
    for (list, key, words) in [
        ("files", "path", "reads of"),
        ("envVars", "name", "the variable"),
    ] {
        for top in files.tops() {
            for entry in top.items(&["sandbox", "credentials", list]) {
                if let Some(what) = entry.node.text_of(key) {
                    let name = format!("the sandbox's block on {words} {what}");
                    parts.push(part(name, Hold::Holds, entry.quote));
                }
            }
        }
    }
    // Each of these holds with one of its values, and some by default.
    let switches: [(&[&str], &str, bool, bool); 5] = [
        (
            &["allowUnsandboxedCommands"],
            "commands that ask to leave it",
            false,
            false,
        ),
        (&["failIfUnavailable"], "starting without it", true, false),
        (
            &["network", "allowAllUnixSockets"],
            "Unix sockets",
            false,
            true,
        ),
        (
            &["enableWeakerNestedSandbox"],
            "a weaker nested sandbox",
            false,
            true,
        ),
        (
            &["enableWeakerNetworkIsolation"],
            "weaker network isolation",
            false,
            true,
        ),
    ];
    for (route, what, holding_value, holds_by_default) in switches {
        let stated = files.at(&[&["sandbox"], route].concat());
        let holds = stated
            .as_ref()
            .and_then(|stated| stated.node.as_bool())
            .map_or(holds_by_default, |value| value == holding_value);
        let hold = if holds { Hold::Holds } else { Hold::Lifted };
        parts.push(Confinement {
            name: format!("the sandbox's block on {what}"),
            hold,
            quote: stated.map(|stated| stated.quote),
        });
    }
    parts
}

fn excluded_command(typed: &str) -> &str {
    typed.trim_end_matches(['*', ':', ' '])
}
