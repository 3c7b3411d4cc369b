//! Codex's precedence: the strictest match wins, and what nothing matches runs in the sandbox.

use super::{facts::FACTS, rules_file, settings::FILE};
use crate::{
    access::{
        Access, Action, Answer, Confinement, Grant, Hold, Layer, Pattern, SANDBOX, Shell,
        Splitting,
        pattern::{self, INSIDE, SEARCHES},
    },
    document::Quote,
    harness::{
        contract::{Project, Session},
        definition::Definition,
        facts::{DELEGATE, NETWORK, WRITE},
        offer::Offer,
        reading::Reading,
        remark::{Remark, RemarkKind},
        settings::{Files, Settings, Stated},
    },
    model::Capabilities,
};
use std::sync::Arc;

const SHELL_TOOL: &[&str] = &["features", "shell_tool"];

#[derive(Clone, Copy, PartialEq)]
enum Sandbox {
    ReadOnly,
    Workspace,
    Off,
}

pub struct Resolved {
    config: Files,
    sandbox: Sandbox,
    session: Access,
}

impl Resolved {
    pub fn new(settings: &[Arc<Settings>]) -> Self {
        let config = Files::named(settings, FILE);
        let rules_files = Files::new(settings, |name| name != FILE);
        let (sandbox, mode) = sandbox(&config);
        let prefixes = rules_file::grants(&rules_files);
        let never_asks = config.saying(&["approval_policy"], "never");

        let mut grants = without_shell(config.saying(SHELL_TOOL, "false"));
        let unread_rules = rules_files.doubt();
        grants.extend(unread_rules.of(Action::Run).iter().cloned());
        grants.extend(prefixes.iter().map(|(grant, _)| grant.clone()));
        grants.push(Grant::by_default(
            Action::Run,
            Pattern::regex("(?:sudo )?rm -(?:rf|f|fr)(?: .*)?"),
            Answer::Asked,
        ));
        grants.extend(profile_paths(&config));
        grants.extend(writes(&config, sandbox, mode.as_ref()));
        grants.extend(fetches(&config, sandbox, mode.as_ref()));
        let unlisted_tools = if never_asks.is_some() && sandbox == Sandbox::Off {
            Answer::Allowed
        } else {
            Answer::Asked
        };
        grants.extend(config.entries(&["mcp_servers"]).iter().flat_map(calls));
        grants.push(Grant::by_default(
            Action::Call,
            Pattern::ANY,
            unlisted_tools,
        ));
        let no_agents = config
            .saying(&["agents", "enabled"], "false")
            .or(config.saying(&["features", "multi_agent"], "false"));
        grants
            .extend(no_agents.map(|quote| {
                Grant::stated(Action::Delegate, Pattern::ANY, Answer::Denied, &quote)
            }));
        grants.extend(
            [Action::Run, Action::Read, Action::Delegate]
                .map(|action| Grant::by_default(action, Pattern::ANY, Answer::Allowed)),
        );

        let mut session = Access::new([config.doubt(), grants.into_iter().collect()]);
        session.shell = Shell {
            splitting: Splitting::PlainChains,
            readers: &["cat", "head", "tail"],
            ..Shell::default()
        };
        session.confinement = confinement(&config, sandbox, mode, &prefixes);
        if let Some(never) = never_asks {
            session = session.without_asking(&never);
        }
        Self {
            config,
            sandbox,
            session,
        }
    }

    /// The limits that an agent's file states and Codex does not apply.
    fn unenforced(&self, top: &Stated) -> Vec<Remark> {
        let asked: [(&[&str], &str, Capabilities); 4] = [
            (
                &["sandbox_mode"],
                "read-only",
                if self.sandbox == Sandbox::ReadOnly {
                    Capabilities::NONE
                } else {
                    WRITE
                },
            ),
            (&["web_search"], "disabled", NETWORK),
            (&["features", "multi_agent"], "false", DELEGATE),
            (&["agents", "enabled"], "false", DELEGATE),
        ];
        let remarks = asked.into_iter().filter_map(|(route, value, denied)| {
            let stated = top
                .at(route)
                .filter(|stated| stated.node.scalar() == Some(value))?;
            let key = route.join(".");
            let (cause, help) = (
                format!("Codex ignores `{key}` in an agent's file"),
                "set it in .codex/config.toml, where it binds every agent",
            );
            Remark::new(
                RemarkKind::Unenforced,
                stated.node.span.clone(),
                &key,
                cause,
                help,
            )
            .leaking(denied)
        });
        remarks.collect()
    }
}

impl Project for Resolved {
    fn session(&self) -> Session {
        self.session.clone().into()
    }

    fn agent(&self, agent: &Arc<Definition>) -> Reading {
        let top = Stated::top(&agent.source, &agent.keys);
        let own: Layer = without_shell(top.saying(SHELL_TOOL, "false"))
            .into_iter()
            .collect();
        let access = Access {
            shell: self.session.shell,
            ..Access::new(std::iter::once(own).chain(self.session.layers.clone()))
        };
        let mut offer = Offer::default();
        let is_read_only = self.sandbox == Sandbox::ReadOnly;
        let why = if is_read_only {
            "its parent's access; the project's sandbox makes writes ask"
        } else {
            "its parent's access"
        };
        offer.add(Capabilities::ALL, why, agent.span.clone());

        let names_it = |declared: &Stated| {
            let folder = declared
                .quote
                .path()
                .rsplit_once('/')
                .map_or("", |(folder, _)| folder);
            declared
                .node
                .text_of("config_file")
                .and_then(|file| crate::snapshot::join(folder, file))
                .as_deref()
                == Some(&agent.source.path)
        };
        let declared = self.config.entries(&["agents"]).into_iter().find(names_it);
        let mut remarks = self.unenforced(&top);
        let lacking = agent
            .lacking_text(&["name", "description", "developer_instructions"])
            .filter(|_| declared.is_none());
        if let Some((span, cause, help)) = lacking {
            remarks.push(FACTS.rejection(span, &cause, help));
        } else if self
            .config
            .saying(&["agents", "enabled"], "false")
            .is_some()
        {
            remarks.push(FACTS.rejection(
                0..0,
                "config.toml switches agents off",
                "remove `enabled = false` under `[agents]`",
            ));
        }
        if top.at(&["sandbox_mode"]).or(top.at(SHELL_TOOL)).is_none()
            && self.config.at(&["sandbox_mode"]).is_none()
        {
            remarks.push(agent.no_limit());
        }
        let mut reading = Reading::new(agent, access, &offer, remarks);
        if let Some(declared) = declared.filter(|_| agent.keys.get("name").is_none()) {
            reading.name = declared.key.to_owned();
        }
        reading
    }
}

/// Codex reads files through its shell.
fn without_shell(switch: Option<Quote>) -> Vec<Grant> {
    let denials = |quote: Quote| {
        [Action::Run, Action::Read]
            .map(|action| Grant::stated(action, Pattern::ANY, Answer::Denied, &quote))
    };
    switch.into_iter().flat_map(denials).collect()
}

fn profile(config: &Files) -> Option<Stated<'_>> {
    config.at(&[
        "permissions",
        config.at(&["default_permissions"])?.node.as_str()?,
    ])
}

/// With the line that sets it.
fn sandbox(config: &Files) -> (Sandbox, Option<Quote>) {
    let inherited = profile(config).and_then(|profile| profile.at(&["extends"]));
    let Some(mode) = inherited
        .or(config.at(&["default_permissions"]))
        .or(config.at(&["sandbox_mode"]))
    else {
        return (Sandbox::Workspace, None);
    };
    let sandbox = match mode
        .node
        .as_str()
        .unwrap_or_default()
        .trim_start_matches(':')
    {
        "read-only" => Sandbox::ReadOnly,
        "danger-full-access" => Sandbox::Off,
        _ => Sandbox::Workspace,
    };
    (sandbox, Some(mode.quote))
}

/// The paths that a profile makes unreadable or read-only.
fn profile_paths(config: &Files) -> Vec<Grant> {
    let mut grants = Vec::new();
    for path in profile(config)
        .iter()
        .flat_map(|profile| profile.entries(&["filesystem", ":workspace_roots"]))
    {
        let glob = pattern::ignore_line(&format!("/{}", path.key.trim_start_matches("./")));
        let targets = if path.key == "." {
            Some(INSIDE.clone())
        } else {
            glob.map(|regex| Pattern::regex(&regex))
        };
        let answers: &[(Action, Answer)] = match path.node.as_str() {
            Some("deny" | "none") => &[
                (Action::Read, Answer::Denied),
                (Action::Write, Answer::Denied),
            ],
            Some("read") => &[(Action::Write, Answer::Asked)],
            Some("write") => &[(Action::Write, Answer::Allowed)],
            _ => &[],
        };
        let stated = |targets: Pattern| {
            answers
                .iter()
                .map(move |(action, answer)| (*action, targets.clone(), *answer))
        };
        let found = targets.into_iter().flat_map(stated);
        grants.extend(found.map(|(action, targets, answer)| {
            (
                path.key.len(),
                Grant::stated(action, targets, answer, &path.quote),
            )
        }));
    }
    // The more specific path wins.
    grants.sort_by_key(|(length, grant)| (std::cmp::Reverse(*length), grant.answer));
    grants.into_iter().map(|(_, grant)| grant).collect()
}

fn writes(config: &Files, sandbox: Sandbox, mode: Option<&Quote>) -> Vec<Grant> {
    let mut grants = Vec::from_iter(match (sandbox, mode) {
        (Sandbox::ReadOnly, Some(mode)) => Some(Grant::stated(
            Action::Write,
            Pattern::ANY,
            Answer::Asked,
            mode,
        )),
        (Sandbox::Off, Some(mode)) => Some(Grant::implied(
            Action::Write,
            Pattern::ANY,
            Answer::Allowed,
            mode,
        )),
        _ => None,
    });
    grants.push(Grant::by_default(
        Action::Write,
        Pattern::regex(r"\.(?:git|codex|agents)/.*"),
        Answer::Asked,
    ));
    let added = config.strings(&["sandbox_workspace_write", "writable_roots"]);
    grants.extend(added.iter().map(|(folder, quote)| {
        Grant::implied(
            Action::Write,
            Pattern::folder(folder),
            Answer::Allowed,
            quote,
        )
    }));
    grants.push(Grant::by_default(
        Action::Write,
        INSIDE.clone(),
        Answer::Allowed,
    ));
    grants.push(Grant::by_default(
        Action::Write,
        Pattern::ANY,
        Answer::Asked,
    ));
    grants
}

fn open_network(config: &Files, sandbox: Sandbox, mode: Option<&Quote>) -> Option<Quote> {
    let by_profile = || profile(config)?.saying(&["network", "enabled"], "true");
    match sandbox {
        Sandbox::Off => mode.cloned(),
        Sandbox::Workspace => config
            .saying(&["sandbox_workspace_write", "network_access"], "true")
            .or_else(by_profile),
        Sandbox::ReadOnly => by_profile(),
    }
}

/// Codex fetches through its shell. Which pages its search tool can open is not known.
fn fetches(config: &Files, sandbox: Sandbox, mode: Option<&Quote>) -> Vec<Grant> {
    let open = open_network(config, sandbox, mode).map(|quote| {
        Grant::implied(Action::Fetch, Pattern::ANY, Answer::Allowed, &quote)
            .except([SEARCHES.clone()])
    });
    let no_search = config
        .saying(&["web_search"], "disabled")
        .map(|quote| Grant::stated(Action::Fetch, Pattern::ANY, Answer::Denied, &quote));
    let defaults = [
        (SEARCHES.clone(), Answer::Allowed),
        (Pattern::ANY, Answer::Unknown),
    ];
    open.into_iter()
        .chain(no_search)
        .chain(defaults.map(|(targets, answer)| Grant::by_default(Action::Fetch, targets, answer)))
        .collect()
}

fn calls(server: &Stated) -> Vec<Grant> {
    let tool = |name: &str| Pattern::served(server.key, name);
    let deny = |targets: Pattern, quote: &Quote| {
        Grant::stated(Action::Call, targets, Answer::Denied, quote)
    };
    let mut grants = Vec::from_iter(
        server
            .saying(&["enabled"], "false")
            .map(|quote| Grant::implied(Action::Call, tool("*"), Answer::Denied, &quote)),
    );
    grants.extend(
        server
            .strings(&["disabled_tools"])
            .iter()
            .map(|(name, quote)| deny(tool(name), quote)),
    );
    if let Some(list) = server.at(&["enabled_tools"]) {
        grants.push(
            Grant::implied(Action::Call, tool("*"), Answer::Denied, &list.quote)
                .except(list.node.strings().map(tool)),
        );
    }
    let per_tool = server
        .entries(&["tools"])
        .into_iter()
        .filter_map(|entry| Some((entry.key, entry.at(&["approval_mode"])?)));
    for (name, mode) in per_tool.chain(
        server
            .at(&["default_tools_approval_mode"])
            .map(|mode| ("*", mode)),
    ) {
        let answer = if mode.node.as_str() == Some("approve") {
            Answer::Allowed
        } else {
            Answer::Asked
        };
        grants.push(Grant::stated(Action::Call, tool(name), answer, &mode.quote));
    }
    grants
}

fn confinement(
    config: &Files,
    sandbox: Sandbox,
    mode: Option<Quote>,
    prefixes: &[(Grant, String)],
) -> Vec<Confinement> {
    let part = |name: &str, holds: bool, quote: Option<Quote>| Confinement {
        name: name.to_owned(),
        hold: if holds { Hold::Holds } else { Hold::Lifted },
        quote,
    };
    let open = open_network(config, sandbox, mode.as_ref());
    let mut parts = vec![
        part(SANDBOX, sandbox != Sandbox::Off, mode.clone()),
        part("the sandbox's block on the network", open.is_none(), open),
        part(
            "the sandbox's block on writes",
            sandbox == Sandbox::ReadOnly,
            mode,
        ),
    ];
    // An allowed command runs outside the sandbox.
    let allowed = prefixes
        .iter()
        .filter(|(grant, _)| grant.answer == Answer::Allowed && sandbox != Sandbox::Off);
    parts.extend(allowed.map(|(grant, words)| Confinement {
        name: SANDBOX.to_owned(),
        hold: Hold::Lets(format!("the command {words}")),
        quote: grant.quote.clone(),
    }));
    parts
}
