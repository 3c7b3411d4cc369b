//! Which tools a Claude Code agent is offered.

use super::{FACTS, denies, grant};
use crate::{
    document::{Node, Span},
    harness::{
        Project, Reading, Remark, RemarkKind,
        facts::{MCP, WRITE, meant_by, scope, wildcard, without_scope},
        limits::{self, comma_or_space},
        reading::Delegation,
    },
    model::Capabilities,
};

const DEFAULT_TOOLS: [&str; 12] = [
    "Read",
    "Grep",
    "Glob",
    "Write",
    "Edit",
    "NotebookEdit",
    "Bash",
    "Monitor",
    "WebFetch",
    "WebSearch",
    "Agent",
    "mcp__*",
];

type Names<'a> = Vec<(&'a str, Span)>;

pub fn offer(reading: &mut Reading, keys: &Node, source: &str, project: &Project) {
    let names = |key: &str| {
        keys.get(key)
            .map(|node| limits::names(source, node, comma_or_space))
    };
    let (listed, denied) = (names("tools"), names("disallowedTools").unwrap_or_default());
    let project_rules = project
        .trees()
        .flat_map(|tree| tree.strings_at(&["permissions", "deny"]))
        .map(|(rule, _)| rule);
    let whole_tools = project_rules.filter(|rule| scope(rule).is_none_or(|scope| scope == "*"));
    let rules: Vec<&str> = denied
        .iter()
        .map(|(rule, _)| *rule)
        .chain(whole_tools)
        .collect();
    let offered = |tool: &str| !rules.iter().any(|rule| denies(rule, tool));
    let all_of = |tools: &[&str]| {
        tools
            .iter()
            .filter(|tool| offered(tool))
            .filter_map(|tool| grant(tool))
            .collect::<Capabilities>()
    };

    match listed
        .as_ref()
        .map(|listed| (listed, listed.iter().find(|(name, _)| *name == "*")))
    {
        None => reading.grant(
            all_of(&DEFAULT_TOOLS),
            "no `tools` list",
            reading.span.clone(),
        ),
        Some((_, Some((_, star)))) => {
            reading.grant(all_of(&DEFAULT_TOOLS), "`tools` holds `*`", star.clone())
        }
        Some((listed, None)) => {
            for (name, span) in listed
                .iter()
                .filter(|(name, _)| offered(without_scope(name)))
            {
                reading.grant_tool(grant(without_scope(name)), name, span);
            }
        }
    }
    let memory = keys
        .entry("memory")
        .filter(|memory| matches!(memory.node.as_str(), Some("project" | "user" | "local")));
    if let Some(memory) = memory {
        let added = all_of(&["Read", "Write", "Edit"]) - reading.capabilities;
        reading.grant(added, "`memory` adds Read, Write and Edit", memory.span());
        let help = "add `disallowedTools: Write, Edit`, or remove `memory`";
        reading.leak(
            RemarkKind::Unenforced,
            added & WRITE,
            memory.span(),
            "memory",
            "`memory` adds tools that `tools` omits",
            help,
        );
    }
    let servers = keys
        .entry("mcpServers")
        .filter(|servers| !servers.node.items().is_empty() || !servers.node.entries().is_empty());
    if let Some(servers) = servers {
        reading.grant(MCP, "`mcpServers` adds its tools", servers.key_span.clone());
    }
    let listed = listed.unwrap_or_default();
    if memory.is_none()
        && servers.is_none()
        && !listed.is_empty()
        && reading.unknown_tools.len() == listed.len()
    {
        let help =
            "spell them as Claude Code does, with capitals: Read, Grep, Glob, Edit, Write, Bash";
        reading.reject(
            listed[0].1.clone(),
            "it knows none of the names under `tools`",
            help,
        );
    }
    reading.delegation = Some(Delegation::default());
    note_scopes(reading, keys, &listed);
    note_failed_denials(reading, &denied, &listed);
    note_repeats(reading, keys);
}

/// A pattern on a listed tool is dropped, and the whole tool is granted.
fn note_scopes(reading: &mut Reading, keys: &Node, listed: &Names) {
    let is_whole = |name: &str| scope(name).is_none_or(|scope| matches!(scope, "" | "*" | "**"));
    let mut seen: Vec<&str> = listed
        .iter()
        .filter(|(name, _)| is_whole(name))
        .map(|(name, _)| without_scope(name))
        .collect();
    for (name, span) in listed {
        let tool = without_scope(name);
        let Some(grants) = grant(tool)
            .map(|grants| grants & reading.capabilities)
            .filter(|grants| !grants.is_empty())
        else {
            continue;
        };
        if seen.contains(&tool) {
            continue;
        }
        seen.push(tool);
        let is_guarded = keys.at(&["hooks", "PreToolUse"]).is_some();
        let kind = if is_guarded || (grants & Capabilities::CHANGING).is_empty() {
            RemarkKind::Unenforced
        } else {
            RemarkKind::LimitIgnored
        };
        let message = format!("Claude Code drops the pattern in `{name}` and grants all of {tool}");
        let help = format!(
            "remove it, or write plain `{tool}` and limit it with a PreToolUse hook or rules in .claude/settings.json"
        );
        reading.remarks.push(Remark {
            leaked: grants,
            ..Remark::new(kind, span.clone(), tool, message, help)
        });
    }
}

fn note_failed_denials(reading: &mut Reading, denied: &Names, listed: &Names) {
    for (rule, span) in denied
        .iter()
        .filter(|(rule, _)| grant(without_scope(rule)).is_none())
    {
        let pattern = without_scope(rule).to_lowercase();
        let matched = DEFAULT_TOOLS
            .iter()
            .filter(|tool| wildcard(&pattern, &tool.to_lowercase()))
            .filter_map(|tool| grant(tool));
        let meant = matched.chain(meant_by(rule)).collect();
        let cause = format!("`{rule}` in `disallowedTools` names no tool");
        let help = "name each tool exactly, with its capitals and no wildcard: Bash, Write, Edit, WebFetch, WebSearch";
        reading.leak(
            RemarkKind::LimitIgnored,
            meant,
            span.clone(),
            rule,
            &cause,
            help,
        );
    }
    let named = |tool: &str| denied.iter().find(|(rule, _)| *rule == tool);
    if let (Some((_, span)), Some(_), None, true) = (
        named("Write"),
        named("Edit"),
        named("NotebookEdit"),
        listed.is_empty(),
    ) {
        let cause = "denying Write and Edit leaves NotebookEdit";
        reading.leak(
            RemarkKind::Unenforced,
            WRITE,
            span.clone(),
            "NotebookEdit",
            cause,
            "deny NotebookEdit too",
        );
    }
}

fn note_repeats(reading: &mut Reading, keys: &Node) {
    for key in ["tools", "disallowedTools"] {
        let mut entries = keys.entries().iter().filter(|entry| entry.key == key);
        if let (Some(first), Some(_)) = (entries.next(), entries.next()) {
            let cause = format!(
                "{} takes the last `{key}` and ignores this one",
                FACTS.title
            );
            reading.leak(
                RemarkKind::LimitIgnored,
                limits::meant_to_deny(first),
                first.span(),
                key,
                &cause,
                "keep one of the two",
            );
        }
    }
}
