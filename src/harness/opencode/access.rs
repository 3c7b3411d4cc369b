//! OpenCode's precedence: the defaults, then the project's lines, then the agent's. The last match wins.

use super::{
    facts::FACTS,
    permission::{self, Line, Table},
    settings::{inline_agents, rank},
};
use crate::{
    access::{
        Access, Action, Answer, Grant, Layer, Pattern,
        pattern::{self, ADDRESSES, INSIDE, SEARCHES},
    },
    document::Node,
    harness::{
        contract::{Project, Session},
        definition::Definition,
        facts::MCP,
        offer::Offer,
        reading::Reading,
        settings::{Files, Settings, Stated},
        vocabulary::wildcard,
    },
    model::Capabilities,
};
use std::sync::Arc;

/// The agents that come with OpenCode, and the only keys that each starts with allowed.
const BUILT_IN: [(&str, Option<&str>); 7] = [
    ("build", None),
    ("plan", None),
    ("general", None),
    (
        "explore",
        Some("grep glob list bash webfetch websearch read"),
    ),
    ("title", Some("")),
    ("summary", Some("")),
    ("compaction", Some("")),
];

const DEFAULTS: [(&str, &str, Answer); 5] = [
    ("*", "*", Answer::Allowed),
    ("external_directory", "*", Answer::Asked),
    ("read", "*.env", Answer::Asked),
    ("read", "*.env.*", Answer::Asked),
    ("read", "*.env.example", Answer::Allowed),
];

pub struct Resolved {
    files: Files,
    lines: Vec<Line>,
    /// Servers that are switched off.
    stopped: Layer,
}

impl Resolved {
    pub fn new(settings: &[Arc<Settings>]) -> Self {
        let mut files = Files(settings.to_vec());
        files.0.sort_by_key(|settings| rank(settings));
        let mut table = Table::new();
        files.0.iter().for_each(|settings| {
            permission::merge(
                &mut table,
                permission::stated(&settings.source, &settings.tree),
            )
        });
        let off = |server: &Stated| {
            Some(Grant::implied(
                Action::Call,
                Pattern::served(server.key, "*"),
                Answer::Denied,
                &server.saying(&["enabled"], "false")?,
            ))
        };
        let stopped = files.entries(&["mcp"]).iter().filter_map(off).collect();
        Self {
            lines: permission::flatten(table),
            stopped,
            files,
        }
    }

    /// All the lines of the agent with this name, whose own are `table`.
    fn lines(&self, name: &str, table: Table) -> Vec<Line> {
        let mut lines = Vec::from(
            DEFAULTS.map(|(key, pattern, answer)| Line::by_default(key, pattern, answer)),
        );
        if let Some((_, Some(allowed))) = BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            lines.push(Line::by_default("*", "*", Answer::Denied));
            lines.extend(
                allowed
                    .split_whitespace()
                    .map(|key| Line::by_default(key, "*", Answer::Allowed)),
            );
        }
        if name == "plan" {
            lines.push(Line::by_default("edit", "*", Answer::Denied));
            lines.push(Line::by_default(
                "edit",
                ".opencode/plans/*.md",
                Answer::Allowed,
            ));
        }
        // A file that can't be read may say anything, and the agent's own lines still come after it.
        let doubt = self
            .files
            .doubt()
            .of(Action::Run)
            .first()
            .map(|grant| grant.quote.clone());
        lines.extend(self.lines.iter().cloned());
        lines.extend(doubt.map(|quote| Line {
            quote,
            ..Line::by_default("*", "*", Answer::Unknown)
        }));
        lines.extend(permission::flatten(table));
        lines
    }

    fn inline_table(&self, name: &str) -> Table {
        let mut table = Table::new();
        for (settings, keys, _) in self.inline(name) {
            permission::merge(&mut table, permission::stated(&settings.source, keys));
        }
        table
    }

    /// What the settings say of the agent with this name, and whether they make it a primary one.
    fn inline(&self, name: &str) -> Vec<(&Settings, &Node, bool)> {
        let agents = self.files.0.iter().flat_map(|settings| {
            inline_agents(&settings.tree).map(move |agent| (&**settings, agent))
        });
        agents
            .filter(|(_, (agent, _))| agent.key == name)
            .map(|(settings, (agent, is_primary))| (settings, &agent.node, is_primary))
            .collect()
    }
}

impl Project for Resolved {
    fn session(&self) -> Session {
        let chosen = self
            .files
            .at(&["default_agent"])
            .and_then(|name| name.node.as_str())
            .unwrap_or("build");
        let access = Access::new([
            self.stopped.clone(),
            grants(&self.lines(chosen, self.inline_table(chosen))),
        ]);
        Session {
            agent: Some(chosen.to_owned()),
            ..access.into()
        }
    }

    fn agent(&self, agent: &Arc<Definition>) -> Reading {
        let inline = self.inline(&agent.name);
        let mut table = self.inline_table(&agent.name);
        if !agent.amends_namesake {
            permission::merge(&mut table, permission::stated(&agent.source, &agent.keys));
        }
        let lines = self.lines(&agent.name, table);
        let setting = |key: &str| {
            agent
                .keys
                .get(key)
                .or_else(|| inline.iter().rev().find_map(|(_, keys, _)| keys.get(key)))
        };
        let is_primary = agent.source.path.contains(".opencode/mode")
            || inline.iter().any(|(.., is_primary)| *is_primary);
        let is_subagent = !is_primary && setting("mode").and_then(Node::as_str) == Some("subagent");
        let no_tasks = (is_subagent && lines.iter().all(|line| line.key != "task")).then(|| {
            Grant::implied(
                Action::Delegate,
                Pattern::ANY,
                Answer::Denied,
                &agent.quote("mode"),
            )
        });
        let access = Access::new([
            no_tasks.into_iter().collect(),
            self.stopped.clone(),
            grants(&lines),
        ]);

        let is_own = |remark_start: usize| agent.keys.span.contains(&remark_start);
        let dead = permission::dead_lines(&agent.source, &lines)
            .into_iter()
            .filter(|(remark, _)| is_own(remark.span.start));
        let mut remarks =
            Vec::from_iter(dead.filter_map(
                |(remark, denied)| match remark.subject.contains(' ') {
                    true => Some(remark.if_it_gets(denied)),
                    false => remark.leaking(denied),
                },
            ));
        remarks.extend(permission::mistaken_allow_list(&agent.keys));
        let is_built_in =
            agent.amends_namesake && BUILT_IN.iter().any(|(name, _)| *name == agent.name);
        let states_limit = lines.iter().any(|line| {
            line.quote.is_some()
                && (FACTS.capabilities_of(&line.key).is_some() || permission::is_served(&line.key))
        });
        if !states_limit && !is_built_in && (agent.amends_namesake || inline.is_empty()) {
            remarks.push(agent.no_limit());
        }
        let mut reading = Reading::new(agent, access, &offer(agent, &lines), remarks);
        reading.loaded &= setting("disable").and_then(Node::as_bool) != Some(true);
        reading
    }

    fn is_stopped(&self) -> bool {
        self.files.0.iter().any(|settings| settings.stops_project)
    }
}

/// Why the agent has each capability.
fn offer(agent: &Definition, lines: &[Line]) -> Offer {
    // A deny of some paths or commands is not what gives the tool.
    let giving: Vec<Line> = lines
        .iter()
        .filter(|line| line.answer != Answer::Denied || line.hides())
        .cloned()
        .collect();
    let built_in = FACTS
        .tools()
        .filter_map(|(tool, grants)| Some((grants, permission::last_for(&giving, tool)?)));
    let served = lines
        .iter()
        .rev()
        .filter(|line| permission::is_served(&line.key))
        .map(|line| (MCP, line));
    let mut offer = Offer::default();
    for (grants, line) in built_in.chain(served).filter(|(_, line)| !line.hides()) {
        if (grants - offer.capabilities()) == Capabilities::NONE {
            continue;
        }
        let answer = ["deny", "ask", "allow", "?"][line.answer as usize];
        let said = match line.pattern.as_str() {
            "*" => format!("`{}: {answer}`", line.key),
            pattern => format!("`{}: {answer}` for `{pattern}`", line.key),
        };
        match &line.quote {
            None => offer.explain(grants, "nothing denies it".to_owned(), agent.span.clone()),
            Some(quote) if Arc::ptr_eq(&quote.source, &agent.source) => {
                offer.explain(grants, said, quote.span.clone())
            }
            Some(_) => offer.explain(
                grants,
                format!("{said} in the project's settings"),
                agent.span.clone(),
            ),
        }
    }
    offer
}

fn grant(action: Action, targets: Pattern, line: &Line) -> Grant {
    Grant {
        quote: line.quote.clone(),
        is_stated: line.quote.is_some(),
        ..Grant::by_default(action, targets, line.answer)
    }
}

/// `*` crosses slashes, and a final ` *` may be left out.
fn targets(pattern: &str) -> Pattern {
    let in_home = pattern
        .strip_prefix("$HOME/")
        .map(|rest| format!("~/{rest}"));
    let pattern = in_home.as_deref().unwrap_or(pattern);
    match pattern.strip_suffix(" *") {
        Some(words) => Pattern::regex(&format!("{}(?: .*)?", pattern::wildcards(words))),
        None => Pattern::regex(&pattern::wildcards(pattern)),
    }
}

/// OpenCode matches an edit by its path from the repository's root; a request has it from the project's folder.
fn from_project(line: &Line) -> String {
    let place = line.quote.as_ref().and_then(|quote| {
        let formats = [super::agent::FORMAT, super::settings::FORMAT];
        formats
            .iter()
            .find_map(|format| (format.claims)(quote.path()))
    });
    let project = place.map_or("", |place| place.project);
    let literal = line.pattern.split(['*', '?']).next().unwrap_or_default();
    match line.pattern.strip_prefix(project) {
        Some(inside) => inside.to_owned(),
        // A wildcard takes up the rest of the project's folder.
        None if literal != line.pattern && project.starts_with(literal) => {
            line.pattern[literal.len()..].to_owned()
        }
        None if line.pattern.starts_with(['/', '~', '$']) => line.pattern.clone(),
        None => "../".repeat(project.matches('/').count()) + &line.pattern,
    }
}

/// A server's tool goes by `server_tool`, and any `_` in a key may be the one between the two.
fn served_targets(key: &str) -> Pattern {
    let splits = key.match_indices('_').map(|(at, _)| {
        format!(
            "{}/{}",
            pattern::wildcards(&key[..at]),
            pattern::wildcards(&key[at + 1..])
        )
    });
    let spellings: Vec<String> = splits
        .chain(key.contains(['*', '?']).then(|| pattern::wildcards(key)))
        .collect();
    if ["*", "*_*"].contains(&key) {
        Pattern::ANY
    } else {
        Pattern::regex(&spellings.join("|"))
    }
}

fn grants(lines: &[Line]) -> Layer {
    let of_tool = |tool: &'static str, action: Action| {
        let its = lines
            .iter()
            .rev()
            .filter(move |line| wildcard(&line.key, tool));
        its.map(move |line| match tool {
            "edit" => grant(action, targets(&from_project(line)), line),
            _ => grant(action, targets(&line.pattern), line),
        })
    };
    let mut all: Vec<Grant> = of_tool("bash", Action::Run)
        .chain(of_tool("task", Action::Delegate))
        .collect();
    // The tools that search are asked about a folder, and the lines under `read` have no say in that.
    let searching = ["read", "grep", "glob", "list", "lsp"]
        .into_iter()
        .rev()
        .filter_map(|tool| permission::last_for(lines, tool));
    all.extend(
        searching
            .max_by_key(|line| line.answer)
            .map(|line| grant(Action::Read, Pattern::regex(r"\."), line)),
    );
    for (tool, action) in [("read", Action::Read), ("edit", Action::Write)] {
        let (own, outside): (Vec<Grant>, Vec<Grant>) = (
            of_tool(tool, action).collect(),
            of_tool("external_directory", action).collect(),
        );
        // Outside the project the lower of the two answers holds.
        for answer in [Answer::Denied, Answer::Unknown, Answer::Asked] {
            all.extend(outside_only(&outside, answer).chain(outside_only(&own, answer)));
        }
        all.extend(outside_only(&outside, Answer::Allowed));
        all.extend(own);
    }
    for (tool, reach) in [("webfetch", &ADDRESSES), ("websearch", &SEARCHES)] {
        all.extend(
            permission::last_for(lines, tool)
                .map(|line| grant(Action::Fetch, Pattern::clone(reach), line)),
        );
    }
    all.push(Grant::by_default(
        Action::Fetch,
        Pattern::ANY,
        Answer::Denied,
    ));
    let served = lines
        .iter()
        .rev()
        .filter(|line| line.pattern == "*" && permission::is_served(&line.key));
    all.extend(served.map(|line| grant(Action::Call, served_targets(&line.key), line)));
    all.into_iter().collect()
}

/// The grants of a list that give `answer`, each for just the paths outside the project that it decides.
fn outside_only(grants: &[Grant], answer: Answer) -> impl Iterator<Item = Grant> {
    let reachable = grants
        .iter()
        .position(Grant::is_total)
        .map_or(grants.len(), |total| total + 1);
    let mut others = Vec::new();
    grants[..reachable].iter().filter_map(move |grant| {
        if grant.answer != answer {
            others.push(grant.pattern.clone());
        }
        (grant.answer == answer).then(|| {
            grant
                .clone()
                .except(others.iter().cloned())
                .except([INSIDE.clone()])
        })
    })
}
