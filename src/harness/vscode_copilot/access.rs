//! Copilot's precedence. Only the editor reads lists from a repository: there `false` asks, and beats
//! `true`. Where nothing is listed, the higher answer of the two programs holds.

use super::settings::TERMINAL_LISTS;
use crate::{
    access::{
        Access, Action, Answer, Confinement, Grant, Hold, Layer, Pattern, SANDBOX,
        pattern::{self, INSIDE},
    },
    document::{Node, Quote},
    harness::{
        contract::{Project, Session},
        definition::Definition,
        hooks,
        reading::Reading,
        servers,
        settings::{Files, Settings, Stated},
    },
};
use indexmap::IndexMap;
use std::sync::Arc;

/// The editor's own list. Only the same key in the settings replaces one of these.
const ASKED: [&str; 8] = [
    "rm", "rmdir", "kill", "curl", "wget", "chmod", "chown", "eval",
];
const APPROVED: [&str; 14] = [
    "ls",
    "cat",
    "echo",
    "grep",
    "pwd",
    "cd",
    "head",
    "tail",
    "wc",
    "which",
    "git status",
    "git log",
    "git show",
    "git diff",
];

pub struct Resolved {
    layers: [Layer; 2],
    /// The line that switches the sandbox on.
    sandbox: Option<Quote>,
}

impl Resolved {
    pub fn new(settings: &[Arc<Settings>]) -> Self {
        let files = Files(settings.to_vec());
        let approves_all = (["autoApprove", "autopilot"]
            .iter()
            .find_map(|mode| files.saying(&["chat.permissions.default"], mode)))
        .or(files.saying(&["chat.defaultConfiguration", "approvals"], "allowAll"));
        let everything = approves_all.map(|quote| Layer::answering(Answer::Allowed, &quote));

        let mut grants = commands(&files);
        grants.extend(
            files
                .entries(&["chat.tools.urls.autoApprove"])
                .iter()
                .map(addresses),
        );
        grants.sort_by_key(|grant| grant.answer);
        let sandbox = ["true", "on"]
            .iter()
            .find_map(|on| files.saying(&["chat.agent.sandbox.enabled"], on));
        grants.extend(
            sandbox
                .iter()
                .map(|quote| Grant::implied(Action::Run, Pattern::ANY, Answer::Allowed, quote)),
        );
        let own_files = Pattern::regex(r"(?:.*/)?(?:\.vscode/.*\.json|\.git/.*)");
        grants.extend([
            Grant::by_default(Action::Read, INSIDE.clone(), Answer::Allowed),
            Grant::by_default(Action::Write, INSIDE.clone(), Answer::Allowed).except([own_files]),
            Grant::by_default(Action::Delegate, Pattern::ANY, Answer::Allowed),
        ]);
        grants.extend(
            Action::GRANTED.map(|action| Grant::by_default(action, Pattern::ANY, Answer::Asked)),
        );
        Self {
            layers: [
                everything.unwrap_or(files.doubt()),
                grants.into_iter().collect(),
            ],
            sandbox,
        }
    }
}

fn answer(value: &Node) -> Option<Answer> {
    let approves = value
        .get("approve")
        .or(value.get("approveRequest"))
        .unwrap_or(value)
        .as_bool()?;
    Some(if approves {
        Answer::Allowed
    } else {
        Answer::Asked
    })
}

/// A key ends where a word does, so `npm run test` also matches `npm run test:unit`. A path may follow `./`.
fn prefix(key: &str) -> Option<Pattern> {
    let last = key.chars().last()?;
    let start = if key.contains('/') { r"(?:\./)?" } else { "" };
    let end = if last.is_ascii_alphanumeric() || last == '_' {
        r"(?:\W.*)?"
    } else {
        r"\w.*"
    };
    Some(Pattern::regex(&format!(
        "{start}{}{end}",
        pattern::escape(key)
    )))
}

fn commands(files: &Files) -> Vec<Grant> {
    let stated: IndexMap<&str, Stated> = TERMINAL_LISTS
        .iter()
        .flat_map(|key| files.entries(&[key]))
        .map(|entry| (entry.key, entry))
        .collect();
    let keeps_own_list = files
        .saying(
            &["chat.tools.terminal.ignoreDefaultAutoApproveRules"],
            "true",
        )
        .is_none();
    let own = ASKED
        .iter()
        .map(|key| (key, Answer::Asked))
        .chain(APPROVED.iter().map(|key| (key, Answer::Allowed)));
    let own = own.filter(|(key, _)| keeps_own_list && !stated.contains_key(*key));
    let listed = stated.values().filter_map(|entry| {
        let targets = match entry
            .key
            .strip_prefix('/')
            .and_then(|rest| rest.rsplit_once('/'))
        {
            Some((regex, flags)) if flags.bytes().all(|flag| b"dgimsuvy".contains(&flag)) => {
                Pattern::javascript(regex, flags.contains('i'))?
            }
            _ => prefix(entry.key)?,
        };
        let grant = Grant::stated(Action::Run, targets, answer(entry.node)?, &entry.quote);
        Some(grant.on_chains(entry.node.flag_of("matchCommandLine") == Some(true)))
    });
    listed
        .chain(
            own.filter_map(|(key, answer)| {
                Some(Grant::by_default(Action::Run, prefix(key)?, answer))
            }),
        )
        .collect()
}

fn addresses(entry: &Stated) -> Grant {
    let targets = match entry
        .key
        .split_once("://")
        .map_or(entry.key, |(_, rest)| rest)
        .split_once('/')
    {
        None | Some((_, "" | "*")) => Pattern::host(
            entry
                .key
                .rsplit("://")
                .next()
                .unwrap_or_default()
                .trim_end_matches("/*")
                .trim_end_matches('/'),
        ),
        Some((host, path)) => Pattern::regex(&format!(
            "https?://{}/{}.*",
            pattern::stars(host).replace(".*", "[^/]*"),
            pattern::stars(path)
        )),
    };
    Grant::stated(
        Action::Fetch,
        targets,
        answer(entry.node).unwrap_or(Answer::Asked),
        &entry.quote,
    )
}

impl Project for Resolved {
    fn session(&self) -> Session {
        let mut access = Access::new(self.layers.clone());
        access
            .confinement
            .extend(self.sandbox.clone().map(|quote| Confinement {
                name: SANDBOX.to_owned(),
                hold: Hold::Holds,
                quote: Some(quote),
            }));
        access.into()
    }

    fn agent(&self, agent: &Arc<Definition>) -> Reading {
        let top = Stated::top(&agent.source, &agent.keys);
        let own = agent.offer.denials(&agent.quote("tools")).collect();
        let mut access = Access::new(std::iter::once(own).chain(self.layers.clone()));
        access.autoruns = [
            hooks::in_any_shape(&top),
            servers::under(&top, "mcp-servers"),
        ]
        .concat();
        let mut reading = Reading::new(agent, access, &agent.offer, Vec::new());
        // The command-line program ignores `agents`, but holds the other agent to this one's tools.
        let named = agent.keys.get("agents").filter(|list| list.is_list());
        reading.hands_over_to = named.map(|list| {
            list.strings()
                .map(|name| Pattern::regex(&pattern::stars(name)))
                .collect()
        });
        reading
    }
}
