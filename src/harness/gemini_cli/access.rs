//! Gemini CLI's precedence: the match with the highest priority wins.

use super::{
    agent::is_remote,
    facts::SETTINGS_FILE,
    names,
    priorities::{self, Ranked, SERVED, SHELL_TOOL},
    settings::IGNORED,
};
use crate::{
    access::{
        Access, Action, Answer, Confinement, Grant, Hold, Layer, Pattern, Redirection, SANDBOX,
        Shell, pattern::OUTSIDE,
    },
    harness::{
        contract::{Project, Session},
        definition::Definition,
        hooks, ignore_file,
        reading::Reading,
        servers,
        settings::{Files, Settings, Stated},
    },
};
use std::sync::Arc;

/// The tools of each action with their default answers. Tools in one row can stand in for each other.
const TOOLS: [(Action, &[&str], Answer); 7] = [
    (Action::Run, &[SHELL_TOOL], Answer::Asked),
    (
        Action::Read,
        &["read_file", "grep_search", "glob", "list_directory"],
        Answer::Allowed,
    ),
    (Action::Write, &["write_file", "replace"], Answer::Asked),
    (Action::Fetch, &["web_fetch"], Answer::Asked),
    (Action::Fetch, &["google_web_search"], Answer::Allowed),
    (Action::Call, &[SERVED], Answer::Asked),
    (Action::Delegate, &["invoke_agent"], Answer::Allowed),
];

const HARMLESS_COMMANDS: &str =
    "(?:ls|cat|grep|head|tail|echo|pwd|wc|git (?:status|log|diff|show))(?: .*)?";

pub struct Resolved {
    settings: Files,
    ranked: Vec<Ranked>,
    /// What file tools refuse whatever is allowed, and the doubt that an unreadable file casts.
    refusals: [Layer; 2],
}

impl Resolved {
    pub fn new(all: &[Arc<Settings>]) -> Self {
        let settings = Files::named(all, SETTINGS_FILE);
        let ranked = priorities::ranked(
            &settings,
            &Files::new(all, |name| ![SETTINGS_FILE, IGNORED].contains(&name)),
        );
        let added = settings.strings(&["context", "includeDirectories"]);
        let is_respected = settings
            .saying(
                &["context", "fileFiltering", "respectGeminiIgnore"],
                "false",
            )
            .is_none();
        let ignored = Files::new(all, |name| name == IGNORED && is_respected);
        let mut refusals = ignore_file::denials(&ignored, Action::Read);
        for action in [Action::Read, Action::Write] {
            let outside = Grant::by_default(action, OUTSIDE.clone(), Answer::Denied)
                .except(added.iter().map(|(folder, _)| Pattern::folder(folder)));
            refusals.push(Grant {
                quote: settings
                    .at(&["context", "includeDirectories"])
                    .map(|list| list.quote),
                ..outside
            });
            refusals.push(Grant::by_default(
                action,
                Pattern::regex(r"(?:.*/)?(?:\.env|(?:\.git|node_modules)/.*)"),
                Answer::Denied,
            ));
        }
        Self {
            ranked,
            refusals: [refusals.into_iter().collect(), Files(all.to_vec()).doubt()],
            settings,
        }
    }

    /// `true`, or the name of a program that makes one.
    fn sandbox(&self) -> Option<Confinement> {
        let stated = self.settings.at(&["tools", "sandbox"])?;
        let switch = stated.node.get("enabled").unwrap_or(stated.node);
        let is_on = switch
            .scalar()
            .is_some_and(|value| !["", "false"].contains(&value));
        Some(Confinement {
            name: SANDBOX.to_owned(),
            hold: if is_on { Hold::Holds } else { Hold::Lifted },
            quote: Some(stated.quote),
        })
    }

    /// The entries for one tool of one actor, the highest first.
    fn entries<'a>(
        &'a self,
        tool: &'a str,
        agent: Option<&'a str>,
    ) -> impl Iterator<Item = &'a Ranked> {
        let is_for_actor =
            move |entry: &&Ranked| entry.agent.is_none() || entry.agent.as_deref() == agent;
        self.ranked
            .iter()
            .filter(move |entry| entry.tool == tool || entry.tool == "*")
            .filter(is_for_actor)
    }

    /// `listed` narrows the tools that can stand in for each other to those that an agent names.
    fn access(&self, own: Layer, agent: Option<&str>, listed: &[&str]) -> Access {
        let mut grants = Vec::new();
        for (action, tools, default) in TOOLS {
            let offered = tools.iter().rev().filter(|tool| {
                listed.contains(tool) || tools.iter().all(|tool| !listed.contains(tool))
            });
            let answer = |tool: &&&str| {
                self.entries(tool, agent)
                    .find(|entry| entry.except.is_empty())
                    .map_or(default, |entry| entry.answer)
            };
            let Some(tool) = offered.max_by_key(answer) else {
                continue;
            };
            let reach = if action == Action::Fetch {
                names::targets(tool)
            } else {
                Pattern::ANY
            };
            for entry in self.entries(tool, agent) {
                let targets = if entry.targets.is_any() {
                    &reach
                } else {
                    &entry.targets
                };
                let grant = Grant::implied(action, targets.clone(), entry.answer, &entry.quote)
                    .except(entry.except.clone());
                let grant = Grant {
                    is_stated: entry.is_stated,
                    ..grant
                };
                match action {
                    Action::Run => grants.extend(with_heuristics(grant)),
                    _ => grants.push(grant),
                }
            }
            grants.extend((action == Action::Run).then(|| {
                Grant::by_default(action, Pattern::regex(HARMLESS_COMMANDS), Answer::Allowed)
            }));
            grants.push(Grant::by_default(action, reach, default));
        }
        grants.push(Grant::by_default(
            Action::Fetch,
            Pattern::ANY,
            Answer::Denied,
        ));
        let layers = std::iter::once(own)
            .chain(self.refusals.clone())
            .chain([grants.into_iter().collect()]);
        Access {
            shell: Shell {
                redirection: match priorities::auto_edit(&self.settings) {
                    Some(_) => Redirection::Unchecked,
                    None => Redirection::Asks,
                },
                is_sandboxed: self
                    .sandbox()
                    .is_some_and(|sandbox| sandbox.hold == Hold::Holds),
                ..Shell::default()
            },
            ..Access::new(layers)
        }
    }
}

/// Whatever allows it, `rm -rf` is asked; whatever asks for it, a harmless command is allowed.
fn with_heuristics(grant: Grant) -> Vec<Grant> {
    let (commands, answer) = match grant.answer {
        Answer::Allowed => ("(?:sudo )?rm -(?:rf|fr|f)(?: .*)?", Answer::Asked),
        Answer::Asked => (HARMLESS_COMMANDS, Answer::Allowed),
        _ => return vec![grant],
    };
    let commands = Pattern::regex(commands);
    match grant.is_total() {
        true => vec![Grant::by_default(Action::Run, commands, answer), grant],
        false => vec![
            grant.clone().except([commands]),
            Grant {
                answer,
                is_stated: false,
                ..grant
            },
        ],
    }
}

impl Project for Resolved {
    fn session(&self) -> Session {
        const HOOKED: &[(&str, &str)] = &[
            (SHELL_TOOL, "commands"),
            ("read_file", "reads"),
            ("write_file", "writes"),
            ("replace", "edits"),
        ];
        let confinement = self
            .settings
            .tops()
            .flat_map(|top| hooks::blocking(&top, "BeforeTool", HOOKED))
            .chain(self.sandbox())
            .collect();
        Access {
            confinement,
            ..self.access(Layer::default(), None, &[])
        }
        .into()
    }

    fn agent(&self, agent: &Arc<Definition>) -> Reading {
        let top = Stated::top(&agent.source, &agent.keys);
        let listed: Vec<&str> = top
            .strings(&["tools"])
            .iter()
            .map(|(name, _)| names::canonical(name))
            .collect();
        let access = match is_remote(&agent.keys) {
            true => Access::new([Layer::answering(Answer::Unknown, &agent.quote("kind"))]),
            false => self.access(
                agent.offer.denials(&agent.quote("tools")).collect(),
                Some(&agent.name),
                &listed,
            ),
        };
        let autoruns = servers::under(&top, "mcp_servers");
        Reading::new(
            agent,
            Access { autoruns, ..access },
            &agent.offer,
            Vec::new(),
        )
    }
}
