//! An agent's file.

use super::{
    facts::FACTS,
    header,
    names::{self, capabilities_of},
    preloads,
    tools::{Names, listed},
};
use crate::{
    document::{Fault, Node, Passage},
    harness::{
        definition::Definition,
        facts::WRITE,
        format::{Component, Format, Input, Kind, Place},
        limits,
        remark::{Remark, RemarkKind},
        respelling::Spelling,
        vocabulary::{meant_by, scope, wildcard, without_scope},
    },
    model::{Capabilities, Capability},
};
use rustc_hash::FxHashSet;

pub const FORMAT: Format = Format::new(
    Kind::Agent,
    |path| Place::under(path, ".claude/agents/")?.ending_in(&["md"]),
    load,
)
.referring(preloads::files)
.starting();

const SPELLING: Spelling = Spelling {
    allow_list: Some("tools"),
    deny_list: Some("disallowedTools"),
    takes_string: true,
    classes: &[
        (Capability::Write, "Write Edit NotebookEdit"),
        (Capability::Shell, "Bash"),
        (Capability::Network, "WebFetch WebSearch"),
        (Capability::Delegate, "Agent"),
        (Capability::Mcp, "mcp__*"),
    ],
    denial: |spelling, denied| ("disallowedTools", spelling.names(denied).join(", ").into()),
};

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    if input.is_documentation() {
        return Ok(Vec::new());
    }
    let (text, header) = (input.text(), header::read(input.text())?);
    let mut keys = header.keys;
    if let Some(fault) = header.fault.clone().filter(|_| is_in_plugin(input)) {
        return Ok(vec![
            with_every_tool(input, &keys, header.body, fault).into(),
        ]);
    }
    if input.plugin.is_some() {
        keys.keep_keys(|key| !["permissionMode", "hooks", "mcpServers"].contains(&key));
    }
    let mut agent = Definition::new(
        &FACTS,
        input.source,
        input.stem(),
        keys.clone(),
        header.body,
    );
    if !input.place.name.ends_with(".md") {
        agent.reject(
            0..0,
            "its name does not end in lower-case `.md`",
            "rename the file",
        );
    }
    agent.reject_utf16();
    if text.starts_with("---\r") && !text.contains('\n') {
        agent.reject(
            0..0,
            "its lines end in a lone carriage return",
            "save it with LF or CRLF line ends",
        );
    }
    if let Some(fault) = header.fault {
        agent.reject(fault.span, &fault.message, fault.help);
    }
    if input.plugin.is_none() {
        agent.require_text(&["name", "description"]);
    }
    agent.preloads = preloads::read(input, &keys);
    let [tools, denied] =
        ["tools", "disallowedTools"].map(|key| listed(text, &keys, key).unwrap_or_default());
    require_live_tool(&mut agent, &tools);
    note_scopes(&mut agent, &tools);
    note_failed_denials(&mut agent, &denied, &tools);
    note_repeats(&mut agent);
    limits::note_foreign_keys(
        &mut agent,
        &["tools", "disallowedTools", "maxTurns", "permissionMode"],
    );
    SPELLING.propose(&mut agent);
    if let Some((cut, lost)) = header.cut_short {
        let cause =
            "Claude Code ends the front matter at this `---` and never sees the limit below it";
        agent.ignores(
            limits::meant_to_deny_in(&lost),
            cut,
            "---",
            cause,
            "remove these dashes",
        );
    }
    if keys.get("tools").is_none() && denied.is_empty() {
        agent.remarks.push(agent.no_limit());
    }
    note_permission_mode(&mut agent);
    Ok(vec![agent.into()])
}

/// A plug-in needs no manifest of its own, so a file that a glob names is taken by its place.
fn is_in_plugin(input: &Input) -> bool {
    let below =
        Place::under(&input.source.path, "plugins/").filter(|_| input.place.folder.is_empty());
    input.plugin.is_some() || below.is_some_and(|place| place.name.contains("/agents/"))
}

/// A plug-in's agent whose header is broken loads all the same, under its file's name.
fn with_every_tool(input: &Input, meant: &Node, body: Passage, fault: Fault) -> Definition {
    let mut agent = Definition::new(&FACTS, input.source, input.stem(), Node::default(), body);
    let cause = format!(
        "Claude Code loads a plug-in's agent without its header when {}",
        fault.message
    );
    agent.ignores(
        limits::meant_to_deny_in(meant),
        fault.span,
        "header",
        &cause,
        &fault.help,
    );
    agent.remarks.push(agent.no_limit());
    agent
}

fn require_live_tool(agent: &mut Definition, tools: &Names) {
    let is_live = |name: &str| {
        name == "*" || capabilities_of(name).is_some() && !names::RETIRED.contains(&name)
    };
    let has_others = super::tools::memory(&agent.keys)
        .or(super::tools::servers(&agent.keys))
        .is_some();
    if let Some((_, first)) = tools
        .first()
        .filter(|_| !has_others && !tools.iter().any(|(name, _)| is_live(without_scope(name))))
    {
        let help =
            "spell them as Claude Code does, with capitals: Read, Grep, Glob, Edit, Write, Bash";
        agent.reject(
            first.clone(),
            "it offers none of the tools named under `tools`",
            help,
        );
    }
}

/// A pattern on a listed tool is dropped, and the whole tool is granted.
fn note_scopes(agent: &mut Definition, tools: &Names) {
    let is_whole = |name: &str| scope(name).is_none_or(|scope| matches!(scope, "" | "*" | "**"));
    let mut seen: FxHashSet<&str> = tools
        .iter()
        .filter(|(name, _)| is_whole(name))
        .map(|(name, _)| without_scope(name))
        .collect();
    let is_guarded = agent.keys.at(&["hooks", "PreToolUse"]).is_some();
    for (name, span) in tools {
        let tool = without_scope(name);
        let grants = capabilities_of(tool)
            .filter(|grants| !grants.is_empty() && !names::RETIRED.contains(&tool));
        let Some(grants) = grants.filter(|_| seen.insert(tool)) else {
            continue;
        };
        let is_harmless = is_guarded || (grants & Capabilities::CHANGING).is_empty();
        let kind = if is_harmless {
            RemarkKind::Unenforced
        } else {
            RemarkKind::LimitIgnored
        };
        let message = format!("Claude Code drops the pattern in `{name}` and grants all of {tool}");
        let help = format!(
            "remove it, or write plain `{tool}` and limit it with a PreToolUse hook or grants in .claude/settings.json"
        );
        agent
            .remarks
            .push(Remark::new(kind, span.clone(), tool, message, help).if_it_gets(grants));
    }
}

fn note_failed_denials(agent: &mut Definition, denied: &Names, tools: &Names) {
    for (entry, span) in denied
        .iter()
        .filter(|(entry, _)| capabilities_of(without_scope(entry)).is_none())
    {
        let pattern = without_scope(entry).to_lowercase();
        let matched = names::DEFAULT
            .iter()
            .filter(|tool| wildcard(&pattern, &tool.to_lowercase()));
        let meant = matched
            .filter_map(|tool| capabilities_of(tool))
            .chain(meant_by(entry))
            .collect();
        let cause = format!("`{entry}` in `disallowedTools` names no tool");
        let help = "name each tool exactly, with its capitals and no wildcard: Bash, Write, Edit, WebFetch, WebSearch";
        agent.ignores(meant, span.clone(), entry, &cause, help);
    }
    let stated = agent.keys.entry("disallowedTools").cloned();
    if let Some(entry) = stated.filter(|entry| {
        !entry.node.is_list() && entry.node.as_str().is_none() && !entry.node.is_null()
    }) {
        let meant = Some(limits::meant_to_deny(&entry))
            .filter(|meant| !meant.is_empty())
            .unwrap_or(Capabilities::ALL);
        let cause = "Claude Code ignores `disallowedTools` unless it is a list or a string";
        agent.ignores(
            meant,
            entry.span(),
            "disallowedTools",
            cause,
            "write it like `disallowedTools: Write, Edit, NotebookEdit, Bash`",
        );
    }
    let named = |tool: &str| denied.iter().find(|(entry, _)| *entry == tool);
    if let (Some((_, span)), Some(_), None, true) = (
        named("Write"),
        named("Edit"),
        named("NotebookEdit"),
        tools.is_empty(),
    ) {
        agent.cannot_enforce(
            WRITE,
            span.clone(),
            "NotebookEdit",
            "denying Write and Edit leaves NotebookEdit",
            "deny NotebookEdit too",
        );
    }
}

fn note_repeats(agent: &mut Definition) {
    for key in ["tools", "disallowedTools"] {
        let entries: Vec<_> = agent
            .keys
            .entries()
            .iter()
            .filter(|entry| entry.key == key)
            .cloned()
            .collect();
        if let [first, _, ..] = &entries[..] {
            let cause = format!("Claude Code takes the last `{key}` and ignores this one");
            agent.ignores(
                limits::meant_to_deny(first),
                first.span(),
                key,
                &cause,
                "keep one of the two",
            );
        }
    }
}

fn note_permission_mode(agent: &mut Definition) {
    let span = agent.quote("permissionMode").span;
    match agent.keys.text_of("permissionMode") {
        Some("bypassPermissions") => {
            agent.remarks.push(Remark::bypass(
                span,
                "permissionMode: bypassPermissions",
                "approves every call without asking",
            ));
        }
        Some("plan") => {
            let cause = "`permissionMode: plan` gives way under a parent that accepts edits";
            agent.cannot_enforce(
                WRITE,
                span,
                "plan",
                cause,
                "leave the write tools out of `tools`",
            );
        }
        _ => {}
    }
}
