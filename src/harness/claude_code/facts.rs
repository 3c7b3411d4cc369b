//! What is known of Claude Code, and from where.

use crate::{
    harness::facts::{DELEGATE, Facts, MCP, NETWORK, NOTHING, READ, SHELL, WRITE},
    model::Capabilities,
};
use std::sync::OnceLock;

pub static FACTS: Facts = Facts {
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
    signs: &[".claude", "CLAUDE.md"],
    also_read_by: &["vscode_copilot", "cursor"],
    limit_advice: "list what it needs under `tools`, as in `tools: Read, Grep, Glob`",
    has_twin_formats: false,
    has_added_tools: false,
    index: OnceLock::new(),
};
