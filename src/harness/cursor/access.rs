//! Cursor's precedence: a deny wins, and an allow of either program holds.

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
        grants.extend(listed("deny", Answer::Denied).chain(listed("allow", Answer::Allowed)));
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
    match entry.split_once(':').unwrap_or((entry, "*")) {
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

impl Project for Resolved {
    fn session(&self) -> Session {
        let switches: [(&str, &[&str], &str); 2] = [
            (SANDBOX, &["type"], "insecure_none"),
            (
                "the sandbox's block on the network",
                &["networkPolicy", "default"],
                "allow",
            ),
        ];
        let confinement = switches.map(|(name, route, lifting)| {
            let quote = self.sandbox.saying(route, lifting);
            Confinement {
                name: name.to_owned(),
                hold: if quote.is_some() {
                    Hold::Lifted
                } else {
                    Hold::Holds
                },
                quote,
            }
        });
        Access {
            confinement: confinement.into(),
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
