//! Kiro's precedence: deny beats ask beats allow, in any order. Grants on commands and paths exist
//! only in an agent's own file.

use super::{
    agent::{approved_by, covered_by},
    names,
    settings::SERVERS,
};
use crate::{
    access::{
        Access, Action, Answer, Grant, Layer, Pattern, Shell, Splitting,
        pattern::{self, INSIDE},
    },
    document::Node,
    harness::{
        contract::{Project, Session},
        definition::Definition,
        facts::MCP,
        hooks,
        reading::Reading,
        servers,
        settings::{Files, Settings, Stated},
    },
    model::Capability,
};
use std::sync::Arc;

const READ_ONLY_COMMANDS: &str = "(?:ls|cat|echo|pwd|which|head|tail|find|grep)(?: [^;&|<>$`]*)?";

/// What the newer engine runs unasked, and where it never writes.
const READ_ONLY_GIT: &str = "git (?:status|log|diff|show)(?: [^;&|<>$`]*)?";
const OWN_SETTINGS: &str = r"\.kiro/settings/.*";

/// The tools that a hook's matcher may name, under both their names.
const HOOKED: &[(&str, &str)] = &[
    ("shell", "commands"),
    ("execute_bash", "commands"),
    ("write", "writes"),
    ("fs_write", "writes"),
    ("read", "reads"),
    ("fs_read", "reads"),
];

pub struct Resolved {
    servers: Files,
}

impl Resolved {
    pub fn new(settings: &[Arc<Settings>]) -> Self {
        Self {
            servers: Files::named(settings, SERVERS),
        }
    }

    /// `own` are the servers of an agent, which replace those of the same name.
    pub(super) fn access(
        &self,
        withheld: Layer,
        mut grants: Vec<Grant>,
        own: Vec<Stated>,
        last: Option<Grant>,
    ) -> Access {
        let shared = self
            .servers
            .entries(&["mcpServers"])
            .into_iter()
            .filter(|server| own.iter().all(|its| its.key != server.key));
        for server in shared.chain(own.clone()) {
            grants.extend(servers::grants(&server, Some("autoApprove")));
        }
        grants.sort_by_key(|grant| grant.answer);
        let doubt = self
            .servers
            .doubt()
            .of(Action::Call)
            .iter()
            .cloned()
            .collect();
        grants.extend(last);
        grants.push(Grant::by_default(
            Action::Run,
            Pattern::regex(READ_ONLY_GIT),
            Answer::Allowed,
        ));
        grants.push(Grant::by_default(
            Action::Read,
            INSIDE.clone(),
            Answer::Allowed,
        ));
        grants.extend(
            Action::GRANTED.map(|action| Grant::by_default(action, Pattern::ANY, Answer::Asked)),
        );
        Access::new([withheld, doubt, grants.into_iter().collect()])
    }
}

impl Project for Resolved {
    fn session(&self) -> Session {
        self.access(Layer::default(), Vec::new(), Vec::new(), None)
            .into()
    }

    fn agent(&self, agent: &Arc<Definition>) -> Reading {
        let top = Stated::top(&agent.source, &agent.keys);
        let of_tool = |names: [&str; 2]| {
            names
                .into_iter()
                .find_map(|name| top.at(&["toolsSettings", name]))
        };
        let shell = of_tool(["shell", "execute_bash"]);
        let mut grants = listed_tools(&top);
        grants.extend(shell.iter().flat_map(commands));
        grants.extend(
            of_tool(["read", "fs_read"])
                .iter()
                .flat_map(|lists| paths(Action::Read, lists)),
        );
        grants.extend(
            of_tool(["write", "fs_write"])
                .iter()
                .flat_map(|lists| paths(Action::Write, lists)),
        );
        grants.extend(
            of_tool(["subagent", "use_subagent"])
                .iter()
                .flat_map(subagents),
        );
        grants.extend(
            top.items(&["permissions", "rules"])
                .iter()
                .flat_map(permission),
        );
        let otherwise = shell
            .as_ref()
            .and_then(|shell| shell.saying(&["denyByDefault"], "true"));
        let otherwise =
            otherwise.map(|quote| Grant::stated(Action::Run, Pattern::ANY, Answer::Denied, &quote));

        let mut access = self.access(
            agent.offer.denials(&agent.quote("tools")).collect(),
            grants,
            top.entries(&["mcpServers"]),
            otherwise,
        );
        access.shell = Shell {
            splitting: if shell.is_some() {
                Splitting::Never
            } else {
                Splitting::Always
            },
            ..Shell::default()
        };
        access.autoruns = [
            hooks::in_any_shape(&top),
            servers::under(&top, "mcpServers"),
        ]
        .concat();
        access.confinement = hooks::blocking(&top, "preToolUse", HOOKED);
        Reading::new(agent, access, &agent.offer, Vec::new())
    }
}

/// `allowedTools`, and the single tools of servers in `excludedTools`.
fn listed_tools(top: &Stated) -> Vec<Grant> {
    let mut grants = Vec::new();
    for (entry, quote) in top.strings(&["allowedTools"]) {
        let actions = approved_by(entry).iter().map(Capability::action);
        grants.extend(
            actions.map(|action| {
                Grant::stated(action, names::targets(entry), Answer::Allowed, &quote)
            }),
        );
    }
    let served = top
        .strings(&["excludedTools"])
        .into_iter()
        .filter(|(entry, _)| names::capabilities_of(entry) == Some(MCP));
    grants.extend(served.map(|(entry, quote)| {
        Grant::stated(Action::Call, names::targets(entry), Answer::Denied, &quote)
    }));
    grants
}

/// Regular expressions for the whole line. An invalid deny denies everything; an invalid allow is dropped.
fn commands(lists: &Stated) -> Vec<Grant> {
    let valid = |regex: &str| Some(Pattern::regex(regex)).filter(Pattern::is_expressible);
    let denied = lists.strings(&["deniedCommands"]).into_iter();
    let denied = denied.map(|(regex, quote)| {
        Grant::stated(
            Action::Run,
            valid(regex).unwrap_or(Pattern::ANY),
            Answer::Denied,
            &quote,
        )
    });
    let allowed = lists.strings(&["allowedCommands"]).into_iter();
    let allowed = allowed.filter_map(|(regex, quote)| {
        Some(Grant::stated(
            Action::Run,
            valid(regex)?,
            Answer::Allowed,
            &quote,
        ))
    });
    let read_only = lists.saying(&["autoAllowReadonly"], "true");
    let read_only = read_only.map(|quote| {
        Grant::implied(
            Action::Run,
            Pattern::regex(READ_ONLY_COMMANDS),
            Answer::Allowed,
            &quote,
        )
    });
    denied.chain(allowed).chain(read_only).collect()
}

fn path_pattern(glob: &str) -> Option<Pattern> {
    let regex = match (glob.strip_prefix('/'), glob.strip_prefix("./")) {
        _ if ["*", "**", "**/*"].contains(&glob) => ".*".to_owned(),
        (Some(_), _) => format!("/{}", pattern::ignore_line(glob)?),
        (_, Some("" | "**")) => return Some(INSIDE.clone()),
        (_, Some(_)) => pattern::ignore_line(&glob[1..])?,
        _ => pattern::ignore_line(glob)?,
    };
    Some(Pattern::regex(&regex))
}

fn paths(action: Action, lists: &Stated) -> Vec<Grant> {
    let listed = |(key, answer): (&str, Answer)| {
        let globs = lists.strings(&[key]).into_iter();
        globs.filter_map(move |(glob, quote)| {
            Some(Grant::stated(action, path_pattern(glob)?, answer, &quote))
        })
    };
    [
        ("deniedPaths", Answer::Denied),
        ("allowedPaths", Answer::Allowed),
    ]
    .into_iter()
    .flat_map(listed)
    .collect()
}

fn subagents(lists: &Stated) -> Vec<Grant> {
    let name = |glob: &str| Pattern::regex(&pattern::wildcards(glob));
    let available = lists
        .at(&["availableAgents"])
        .filter(|list| list.node.is_list());
    let others = available.map(|list| {
        Grant::implied(Action::Delegate, Pattern::ANY, Answer::Denied, &list.quote)
            .except(list.node.strings().map(name))
    });
    let trusted = lists.strings(&["trustedAgents"]).into_iter();
    others
        .into_iter()
        .chain(trusted.map(|(glob, quote)| {
            Grant::stated(Action::Delegate, name(glob), Answer::Allowed, &quote)
        }))
        .collect()
}

/// One entry of `permissions.rules`: the globs in `match`, less those in `exclude`.
fn permission(entry: &Stated) -> Vec<Grant> {
    let answer = match entry.node.text_of("effect") {
        Some("deny") => Answer::Denied,
        Some("ask") => Answer::Asked,
        Some("allow") => Answer::Allowed,
        _ => return Vec::new(),
    };
    let capability = entry.node.text_of("capability").unwrap_or_default();
    let mut grants = Vec::new();
    for action in covered_by(capability).iter().map(Capability::action) {
        let targets = |glob: &str| match action {
            _ if matches!(glob, "*" | "**") => Some(names::targets(capability)),
            Action::Read | Action::Write => path_pattern(glob),
            Action::Fetch if !glob.contains('/') => Some(Pattern::host(glob)),
            _ => Some(Pattern::regex(&pattern::wildcards(glob))),
        };
        let mut excluded: Vec<Pattern> = entry
            .node
            .get("exclude")
            .into_iter()
            .flat_map(Node::strings)
            .filter_map(targets)
            .collect();
        if (action, answer) == (Action::Write, Answer::Allowed) {
            excluded.push(Pattern::regex(OWN_SETTINGS));
        }
        let matched = entry
            .node
            .get("match")
            .map_or(vec!["*"], |globs| globs.strings().collect());
        let matched = matched.into_iter().filter_map(targets);
        grants.extend(matched.map(|targets| {
            Grant::stated(action, targets, answer, &entry.quote).except(excluded.clone())
        }));
    }
    grants
}
