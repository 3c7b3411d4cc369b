//! Every list in the settings, and every entry in the files that they name, as a ranked entry.

use super::names;
use crate::{
    access::{Answer, Pattern},
    document::{Node, Quote},
    harness::{
        settings::{Files, Stated},
        vocabulary::{scope, without_scope},
    },
};

pub const SHELL_TOOL: &str = "run_shell_command";

pub struct Ranked {
    /// In thousandths. The highest match wins.
    pub priority: u32,
    /// A built-in tool, `mcp_` for any server's, or `*` for all.
    pub tool: String,
    pub targets: Pattern,
    pub except: Vec<Pattern>,
    pub answer: Answer,
    pub quote: Quote,
    pub is_stated: bool,
    /// The only agent that it is for.
    pub agent: Option<String>,
}

pub const SERVED: &str = "mcp_";

impl Ranked {
    fn new(priority: u32, tool: &str, answer: Answer, quote: &Quote) -> Self {
        let (tool, targets) = match tool.starts_with(SERVED) {
            true => (SERVED, names::targets(tool)),
            false => (names::canonical(tool), Pattern::ANY),
        };
        Self {
            priority,
            tool: tool.to_owned(),
            targets,
            except: Vec::new(),
            answer,
            quote: quote.clone(),
            is_stated: true,
            agent: None,
        }
    }

    fn served(priority: u32, targets: Pattern, answer: Answer, quote: &Quote) -> Self {
        Self {
            targets,
            ..Self::new(priority, "mcp_*", answer, quote)
        }
    }

    fn implied(self) -> Self {
        Self {
            is_stated: false,
            ..self
        }
    }
}

/// The only mode besides the default that a project can set and that approves something.
pub fn auto_edit(settings: &Files) -> Option<Quote> {
    settings.saying(&["general", "defaultApprovalMode"], "auto_edit")
}

/// The highest first; of two with one priority, the stricter.
pub fn ranked(settings: &Files, grant_files: &Files) -> Vec<Ranked> {
    let auto_edit = auto_edit(settings);
    let mode = if auto_edit.is_some() {
        "autoEdit"
    } else {
        "default"
    };
    let mut all = tool_lists(settings);
    all.extend(servers(settings));
    all.extend(
        grant_files
            .tops()
            .flat_map(|top| top.items(&["rule"]))
            .flat_map(|entry| of_file(&entry, mode)),
    );
    if let Some(mode) = auto_edit {
        all.extend(
            ["write_file", "replace", "web_fetch"]
                .map(|tool| Ranked::new(1015, tool, Answer::Allowed, &mode).implied()),
        );
    }
    all.sort_by_key(|entry| (std::cmp::Reverse(entry.priority), entry.answer));
    all
}

fn tool_lists(settings: &Files) -> Vec<Ranked> {
    let mut all = Vec::new();
    for (key, priority, answer) in [
        ("exclude", 4400, Answer::Denied),
        ("confirmationRequired", 4350, Answer::Asked),
    ] {
        // A prefix in these two matches nothing.
        let whole = settings
            .strings(&["tools", key])
            .into_iter()
            .filter(|(entry, _)| scope(entry).is_none());
        all.extend(whole.map(|(tool, quote)| Ranked::new(priority, tool, answer, &quote)));
    }
    for (key, priority) in [("allowed", 4300), ("core", 4250)] {
        let Some(list) = settings
            .at(&["tools", key])
            .filter(|list| list.node.is_list())
        else {
            continue;
        };
        let mut has_prefix = false;
        for (entry, quote) in list.strings(&[]) {
            let mut allow = Ranked::new(priority, without_scope(entry), Answer::Allowed, &quote);
            if let Some(prefix) = scope(entry).filter(|_| allow.tool == SHELL_TOOL) {
                (allow.targets, has_prefix) = (Pattern::command(prefix), true);
            }
            all.push(allow);
        }
        // One prefix denies every other command, and `core` every other tool.
        let others = if key == "core" {
            Some("*")
        } else {
            has_prefix.then_some(SHELL_TOOL)
        };
        all.extend(
            others.map(|tool| {
                Ranked::new(priority - 10, tool, Answer::Denied, &list.quote).implied()
            }),
        );
    }
    all
}

fn servers(settings: &Files) -> Vec<Ranked> {
    let whole = |server: &str| Pattern::served(server, "*");
    let excluded = settings.strings(&["mcp", "excluded"]).into_iter();
    let mut all: Vec<Ranked> = excluded
        .map(|(server, quote)| Ranked::served(4900, whole(server), Answer::Denied, &quote))
        .collect();
    if let Some(list) = settings
        .at(&["mcp", "allowed"])
        .filter(|list| !list.node.items().is_empty())
    {
        let others = Ranked::served(4900, Pattern::ANY, Answer::Denied, &list.quote).implied();
        all.push(Ranked {
            except: list.node.strings().map(whole).collect(),
            ..others
        });
        all.extend(
            list.strings(&[])
                .iter()
                .map(|(server, quote)| Ranked::served(4100, whole(server), Answer::Allowed, quote)),
        );
    }
    for server in settings.entries(&["mcpServers"]) {
        let tool = |name: &str| Pattern::served(server.key, name);
        all.extend(
            server
                .strings(&["excludeTools"])
                .iter()
                .map(|(name, quote)| Ranked::served(4900, tool(name), Answer::Denied, quote)),
        );
        if let Some(list) = server.at(&["includeTools"]) {
            let others = Ranked::served(4900, tool("*"), Answer::Denied, &list.quote).implied();
            all.push(Ranked {
                except: list.node.strings().map(tool).collect(),
                ..others
            });
        }
        all.extend(
            server
                .saying(&["trust"], "true")
                .map(|quote| Ranked::served(4200, tool("*"), Answer::Allowed, &quote)),
        );
    }
    all
}

/// One `[[rule]]`, for each tool and prefix that it names.
fn of_file(entry: &Stated, mode: &str) -> Vec<Ranked> {
    let keys = entry.node;
    let answer = match keys.text_of("decision") {
        Some("allow") => Answer::Allowed,
        Some("ask_user") => Answer::Asked,
        Some("deny") => Answer::Denied,
        _ => return Vec::new(),
    };
    let modes = keys.items_at(&["modes"]);
    let is_for_other_modes =
        !modes.is_empty() && modes.iter().all(|its| its.as_str() != Some(mode));
    if is_for_other_modes || keys.flag_of("interactive") == Some(false) {
        return Vec::new();
    }
    let priority = 4000
        + keys
            .get("priority")
            .and_then(Node::as_number)
            .unwrap_or_default()
            .clamp(0.0, 999.0) as u32;
    let mut commands: Vec<Pattern> = keys
        .get("commandPrefix")
        .into_iter()
        .flat_map(Node::strings)
        .map(Pattern::command)
        .collect();
    commands.extend(
        keys.text_of("commandRegex")
            .and_then(|regex| Pattern::javascript(&format!("^(?:{regex})"), false)),
    );
    let default_tool = if commands.is_empty() { "*" } else { SHELL_TOOL };
    let tools = keys
        .get("toolName")
        .map_or(vec![default_tool], |tools| tools.strings().collect());
    let quote = entry
        .at(&["commandPrefix"])
        .or(entry.at(&["commandRegex"]))
        .or(entry.at(&["decision"]));
    let quote = quote.map_or(entry.quote.clone(), |stated| stated.quote);
    let mut all = Vec::new();
    for tool in tools {
        let whole = || match keys.text_of("mcpName") {
            Some(server) => Ranked::served(priority, Pattern::served(server, tool), answer, &quote),
            None => Ranked::new(priority, tool, answer, &quote),
        };
        match commands.is_empty() {
            true => all.push(whole()),
            false => all.extend(commands.iter().map(|targets| Ranked {
                targets: targets.clone(),
                ..whole()
            })),
        }
    }
    for ranked in &mut all {
        // It is matched against the call's arguments as JSON, which a request does not give.
        ranked
            .except
            .extend(keys.text_of("argsPattern").map(Pattern::unknown));
        ranked.agent = keys.text_of("subagent").map(str::to_owned);
    }
    all
}
