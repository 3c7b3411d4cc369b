//! Codex's precedence: the strictest match wins, and what nothing matches runs in the sandbox.

use super::{
    facts::FACTS,
    parts, rules_file,
    sandbox::{Mode, Sandbox},
    settings::FILE,
};
use crate::{
    access::{Access, Action, Answer, Grant, Layer, Pattern, Shell, Splitting},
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

pub struct Resolved {
    config: Files,
    mode: Mode,
    session: Access,
}

impl Resolved {
    pub fn new(settings: &[Arc<Settings>]) -> Self {
        let config = Files::named(settings, FILE);
        let rules_files = Files::new(settings, |name| name != FILE);
        let sandbox = Sandbox::new(&config);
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
        grants.extend(sandbox.paths());
        grants.extend(sandbox.fetches());
        grants.extend(config.entries(&["mcp_servers"]).iter().flat_map(calls));
        grants.push(
            match never_asks.as_ref().filter(|_| sandbox.mode == Mode::Off) {
                Some(never) => Grant::implied(Action::Call, Pattern::ANY, Answer::Allowed, never),
                None => Grant::by_default(Action::Call, Pattern::ANY, Answer::Asked),
            },
        );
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
            readers: &["cat", "head", "tail", "grep", "sed"],
            is_sandboxed: sandbox.mode != Mode::Off,
            ..Shell::default()
        };
        session.confinement = sandbox.confinement(&session, &prefixes);
        session
            .confinement
            .extend(config.tops().flat_map(|top| parts::blocking(&top)));
        if let Some(never) = never_asks {
            session = session.without_asking(&never);
        }
        Self {
            mode: sandbox.mode,
            config,
            session,
        }
    }

    /// The limits that an agent's file states and Codex does not apply.
    fn unenforced(&self, top: &Stated) -> Vec<Remark> {
        let asked: [(&[&str], &str, Capabilities); 4] = [
            (
                &["sandbox_mode"],
                "read-only",
                if self.mode == Mode::ReadOnly {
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
        let is_read_only = self.mode == Mode::ReadOnly;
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
        grants.push(Grant {
            // `auto` only spells the default out.
            is_stated: mode.node.as_str() != Some("auto"),
            ..Grant::implied(Action::Call, tool(name), answer, &mode.quote)
        });
    }
    grants
}
