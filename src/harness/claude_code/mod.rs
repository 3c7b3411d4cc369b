//! Claude Code: `.claude/agents/**/*.md`.

mod header;
mod settings;
mod tools;

use super::{
    AgentFile, Brief, Facts, Harness, Keys, Place, Project, Reading, Remark, RemarkKind, Settings,
    facts::{DELEGATE, MCP, NETWORK, NOTHING, READ, SHELL, WRITE, without_scope},
    limits,
};
use crate::{
    document::{Fault, Node, Text},
    model::Capabilities,
};
use serde_json::json;

pub struct ClaudeCode;

pub(super) static FACTS: Facts = Facts {
    id: "claude_code",
    title: "Claude Code",
    checked: "2.1.358, seen running",
    source: "https://code.claude.com/docs/en/sub-agents",
    tools: &[
        (READ, "Read Grep Glob LS NotebookRead LSP"),
        (WRITE, "Write Edit NotebookEdit MultiEdit"),
        (SHELL, "Bash Monitor PowerShell"),
        (NETWORK, "WebFetch WebSearch"),
        (DELEGATE, "Agent Task"),
        (MCP, "ListMcpResourcesTool ReadMcpResourceTool"),
        (
            NOTHING,
            "Skill SendMessage CronCreate CronList CronDelete EnterWorktree ExitWorktree ToolSearch ListAgents",
        ),
        (
            NOTHING,
            "ReportFindings TaskStop TaskCreate TaskGet TaskList TaskUpdate TaskOutput TeamCreate TeamDelete",
        ),
        (
            NOTHING,
            "TodoWrite SlashCommand Workflow AskUserQuestion EnterPlanMode ExitPlanMode BashOutput KillShell",
        ),
    ],
    translations: &[],
    deniable: Capabilities::ALL,
    offerable: Capabilities::ALL,
    turn_key: Some("maxTurns"),
    scopes_shell: false,
    built_in_delegate: Some("general-purpose"),
    text_keys: &["description"],
    settings: &[".claude/settings.json", ".claude/settings.local.json"],
    also_read_by: &["vscode_copilot", "cursor"],
    limit_advice: "list what it needs under `tools`, as in `tools: Read, Grep, Glob`",
};

/// What the tool of exactly this name grants.
pub(super) fn grant(tool: &str) -> Option<Capabilities> {
    if tool.starts_with("mcp__") {
        Some(MCP)
    } else {
        FACTS.grant(tool)
    }
}

pub(super) fn canonical(tool: &str) -> &str {
    if tool == "Task" { "Agent" } else { tool }
}

/// Whether a deny rule removes a tool. A scope on the rule is dropped, so it removes all of it.
pub(super) fn denies(rule: &str, tool: &str) -> bool {
    let rule = canonical(without_scope(rule));
    let server = rule
        .strip_prefix("mcp__")
        .map(|server| server.trim_end_matches("__*"));
    let covers = |server: &str| {
        tool.strip_prefix("mcp__")
            .is_some_and(|rest| server == "*" || rest.split("__").next() == Some(server))
    };
    rule == canonical(tool) || rule == "Bash" && tool == "Monitor" || server.is_some_and(covers)
}

impl Harness for ClaudeCode {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn locate<'a>(&self, path: &'a str) -> Option<Place<'a>> {
        Place::under(path, ".claude/agents/")?.ending_in(&["md"])
    }

    fn read(&self, file: &AgentFile, project: &Project) -> Result<Vec<Reading>, Fault> {
        if file.is_documentation() {
            return Ok(Vec::new());
        }
        let header = header::read(file.text)?;
        let mut reading = Reading::new(&FACTS, file.stem(), header.keys.clone(), header.body);
        if !file.place.name.ends_with(".md") {
            reading.reject(
                0..0,
                "its name does not end in lower-case `.md`",
                "rename the file",
            );
        }
        reading.reject_utf16(file.text);
        if file.text.starts_with("---\r") && !file.text.contains('\n') {
            reading.reject(
                0..0,
                "its lines end in a lone carriage return",
                "save it with LF or CRLF line ends",
            );
        }
        if let Some(fault) = header.fault {
            reading.reject(fault.span, &fault.message, fault.help);
        }
        reading.require_text(&["name", "description"]);
        tools::offer(&mut reading, &header.keys, file.text, project);
        limits::grant_hooks(&mut reading);
        limits::note_foreign_keys(
            &mut reading,
            &FACTS,
            &["tools", "disallowedTools", "maxTurns", "permissionMode"],
        );
        if let Some((cut, lost)) = header.cut_short {
            let cause =
                "Claude Code ends the front matter at this `---` and never sees the limit below it";
            reading.leak(
                RemarkKind::LimitIgnored,
                limits::meant_to_deny_in(&lost),
                cut,
                "---",
                cause,
                "remove these dashes",
            );
        }
        if header.keys.get("tools").is_none() && header.keys.get("disallowedTools").is_none() {
            reading.note_no_limit(&FACTS);
        }
        note_permission_mode(&mut reading, &header.keys);
        Ok(vec![reading])
    }

    fn read_settings(&self, name: &str, text: &Text) -> Result<Settings, Fault> {
        settings::read(name, text)
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".claude/agents/{slug}.md")
    }

    fn write(&self, brief: &Brief) -> String {
        let mut tools: Vec<&str> = brief
            .tools
            .iter()
            .map(|tool| tool.name.as_str())
            .filter(|name| *name != "mcp__*")
            .collect();
        tools.dedup();
        let denied: Vec<String> = brief
            .role
            .disallowed_tools
            .iter()
            .map(|tool| super::Tool::named(&tool.name).name)
            .collect();
        // No list can say "every MCP server", so a role with no limit gets no list.
        let unlimited = brief.capabilities == Capabilities::ALL
            && brief.role.allowed_tools.is_none()
            && denied.is_empty();
        let generated = json!({
            "name": brief.role.slug,
            "description": brief.description,
            "tools": if unlimited { json!(null) } else if tools.is_empty() { json!([]) } else { json!(tools.join(", ")) },
            "disallowedTools": (!denied.is_empty()).then(|| denied.join(", ")),
            // For Cursor, which reads this folder too and ignores `tools`.
            "readonly": (brief.role.capabilities & Capabilities::CHANGING).is_empty().then_some(true),
        });
        brief.markdown(&brief.keys(&FACTS, generated))
    }

    fn keys_to_keep(&self, reading: &Reading) -> Keys {
        reading.keys_except(&["description", "tools", "disallowedTools", "readonly"])
    }

    fn tools_to_keep(&self, reading: &Reading) -> [Option<Vec<String>>; 2] {
        ["tools", "disallowedTools"].map(|key| {
            let names = limits::names("", reading.keys.get(key)?, limits::comma_or_space)
                .into_iter()
                .map(|(name, _)| name);
            // A role frees letter case, which would bring a name to life that Claude Code drops.
            let live = names.filter(|name| {
                grant(without_scope(name)).is_some()
                    || super::Tool::named(name).grants.is_empty()
                    || *name == "*"
            });
            Some(
                live.filter(|name| key == "tools" || *name != "*")
                    .map(str::to_owned)
                    .collect(),
            )
        })
    }
}

fn note_permission_mode(reading: &mut Reading, keys: &Node) {
    let Some(mode) = keys.entry("permissionMode") else {
        return;
    };
    match mode.node.as_str() {
        Some("bypassPermissions") => {
            reading.remarks.push(Remark::bypass(
                mode.span(),
                "permissionMode: bypassPermissions",
                "approves every call without asking",
            ));
        }
        Some(name @ ("acceptEdits" | "auto")) => {
            let writes = reading
                .grants
                .iter_mut()
                .filter(|grant| !(grant.capabilities & WRITE).is_empty());
            writes.for_each(|grant| grant.reason += &format!(" (edits need no approval: {name})"));
        }
        Some("plan") => {
            let cause = "`permissionMode: plan` gives way under a parent that accepts edits";
            reading.leak(
                RemarkKind::Unenforced,
                WRITE,
                mode.span(),
                "plan",
                cause,
                "leave the write tools out of `tools`",
            );
        }
        _ => {}
    }
}
