//! Cursor's precedence: in the command-line program a deny wins, and what the editor allows it runs
//! whatever the other denies.

use super::{
    facts::BLOCKED,
    settings::{CLI, EDITOR, IGNORED, SANDBOX_FILE},
};
use crate::{
    access::{
        Access, Action, Answer, Confinement, Grant, Hold, Layer, Pattern, SANDBOX,
        pattern::{self, INSIDE},
    },
    document::Quote,
    harness::{
        contract::{Project, Session},
        definition::Definition,
        ignore_file,
        reading::Reading,
        settings::{Files, Settings},
        vocabulary::{scope, without_scope},
    },
};
use std::sync::Arc;

pub struct Resolved {
    layers: [Layer; 2],
    sandbox: Files,
}

impl Resolved {
    pub fn new(settings: &[Arc<Settings>]) -> Self {
        let [cli, editor, ignored, sandbox] =
            [CLI, EDITOR, IGNORED, SANDBOX_FILE].map(|name| Files::named(settings, name));
        let listed = |key: &str, answer: Answer| {
            let entries = cli.strings(&["permissions", key]).into_iter();
            entries.filter_map(move |(entry, quote)| {
                grant(without_scope(entry), scope(entry)?, answer, &quote)
            })
        };
        let mut grants = ignore_file::denials(&ignored, Action::Read);
        let commands = editor.strings(&["terminalAllowlist"]).into_iter();
        grants.extend(commands.map(|(entry, quote)| {
            Grant::stated(Action::Run, command(entry), Answer::Allowed, &quote)
        }));
        grants.extend(
            editor
                .strings(&["mcpAllowlist"])
                .iter()
                .filter_map(|(entry, quote)| grant("Mcp", entry, Answer::Allowed, quote)),
        );
        grants.extend(listed("deny", Answer::Denied).chain(listed("allow", Answer::Allowed)));
        let own_files =
            Pattern::regex(r"(?:.*/)?\.(?:cursor|vscode|git)/.*|(?:.*/)?\.cursorignore");
        grants.extend([
            Grant::by_default(Action::Read, Pattern::ANY, Answer::Allowed),
            Grant::by_default(Action::Write, INSIDE.clone(), Answer::Allowed).except([own_files]),
            Grant::by_default(Action::Delegate, Pattern::ANY, Answer::Allowed),
        ]);
        grants.extend(
            Action::GRANTED.map(|action| Grant::by_default(action, Pattern::ANY, Answer::Asked)),
        );
        Self {
            layers: [
                Files(settings.to_vec()).doubt(),
                grants.into_iter().collect(),
            ],
            sandbox,
        }
    }
}

/// A first word, and after a colon a glob for the arguments.
fn command(entry: &str) -> Pattern {
    // In `npm run test:unit` the colon is part of a word.
    let is_split =
        |(program, arguments): &(&str, &str)| !program.contains(' ') || *arguments == "*";
    match entry
        .split_once(':')
        .filter(is_split)
        .unwrap_or((entry, "*"))
    {
        ("*" | "**", "*") => Pattern::ANY,
        (program, "*") => Pattern::regex(&format!("{}(?: .*)?", pattern::stars(program))),
        (program, arguments) => Pattern::regex(&format!(
            "{} {}",
            pattern::stars(program),
            pattern::stars(arguments)
        )),
    }
}

fn grant(tool: &str, scope: &str, answer: Answer, quote: &Quote) -> Option<Grant> {
    let stated = |action: Action, targets: Pattern| Grant::stated(action, targets, answer, quote);
    let paths =
        || pattern::glob(scope.trim_start_matches("./")).map(|regex| Pattern::regex(&regex));
    Some(match tool {
        // What more than one word matches is not known.
        "Shell" if scope.split(':').next()?.contains(' ') => {
            stated(Action::Run, command(scope)).in_doubt(scope)
        }
        "Shell" => stated(Action::Run, command(scope)),
        "Read" => stated(Action::Read, paths()?),
        "Write" => stated(Action::Write, paths()?),
        "WebFetch" => stated(Action::Fetch, Pattern::host(scope)),
        "Mcp" => stated(
            Action::Call,
            scope
                .split_once(':')
                .map(|(server, tool)| Pattern::served(server, tool))?,
        ),
        _ => return None,
    })
}

fn sandbox(file: &Files) -> Vec<Confinement> {
    let part = |name: &str, hold: Hold, quote: Option<Quote>| Confinement {
        name: name.to_owned(),
        hold,
        quote,
    };
    let unless = |name: &str, lifting: Option<Quote>| {
        part(
            name,
            if lifting.is_some() {
                Hold::Lifted
            } else {
                Hold::Holds
            },
            lifting,
        )
    };
    let mut parts = vec![
        unless(SANDBOX, file.saying(&["type"], "insecure_none")),
        unless(
            "the sandbox's block on the network",
            file.saying(&["networkPolicy", "default"], "allow"),
        ),
    ];
    if let Some(quote) = file.saying(&["type"], "workspace_readonly") {
        parts.push(part(
            "the sandbox's block on writes",
            Hold::Holds,
            Some(quote),
        ));
    }
    for (host, quote) in file.strings(&["networkPolicy", "deny"]) {
        parts.push(part(
            &format!("the sandbox's block on requests to {host}"),
            Hold::Holds,
            Some(quote),
        ));
    }
    let lists: [(&[&str], &str); 3] = [
        (&["additionalReadwritePaths"], "writes to"),
        (&["additionalReadonlyPaths"], "reads of"),
        (&["networkPolicy", "allow"], "requests to"),
    ];
    for (route, words) in lists {
        for (what, quote) in file.strings(route) {
            parts.push(part(
                SANDBOX,
                Hold::Lets(format!("{words} {what}")),
                Some(quote),
            ));
        }
    }
    parts
}

impl Project for Resolved {
    fn session(&self) -> Session {
        Access {
            confinement: sandbox(&self.sandbox),
            ..Access::new(self.layers.clone())
        }
        .into()
    }

    fn agent(&self, agent: &Arc<Definition>) -> Reading {
        let quote = agent.quote("readonly");
        let blocked = (BLOCKED - agent.offer.capabilities()).iter();
        let own = blocked
            .map(|capability| {
                Grant::stated(capability.action(), Pattern::ANY, Answer::Denied, &quote)
            })
            .collect();
        Reading::new(
            agent,
            Access::new(std::iter::once(own).chain(self.layers.clone())),
            &agent.offer,
            Vec::new(),
        )
    }
}
