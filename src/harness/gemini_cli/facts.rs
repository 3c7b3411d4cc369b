//! What is known of Gemini CLI, and from where.

use crate::{
    harness::facts::{DELEGATE, Facts, MCP, NETWORK, NOTHING, READ, SHELL, WRITE},
    model::{Capabilities, Capability},
};
use std::sync::OnceLock;

pub const SETTINGS_FILE: &str = ".gemini/settings.json";

pub static FACTS: Facts = Facts {
    id: "gemini_cli",
    title: "Gemini CLI",
    checked: "0.61.0, seen running",
    source: "https://github.com/google-gemini/gemini-cli",
    tools: &[
        (
            READ,
            "read_file list_directory glob grep_search search_file_content read_many_files",
        ),
        (WRITE, "write_file replace"),
        (SHELL, "run_shell_command"),
        (NETWORK, "web_fetch google_web_search"),
        (DELEGATE, "invoke_agent"),
        (MCP, "read_mcp_resource list_mcp_resources"),
        (
            NOTHING,
            "write_todos activate_skill ask_user get_internal_docs enter_plan_mode exit_plan_mode update_topic complete_task",
        ),
        (NOTHING, "list_background_processes read_background_output"),
    ],
    translations: &[
        ("Read NotebookRead", "read_file"),
        ("Glob LS", "list_directory"),
        ("Glob", "glob"),
        ("Grep", "grep_search"),
        ("Write", "write_file"),
        ("Edit MultiEdit NotebookEdit", "replace"),
        ("Bash Monitor PowerShell", "run_shell_command"),
        ("WebFetch", "web_fetch"),
        ("WebSearch", "google_web_search"),
        ("TodoWrite", "write_todos"),
        ("Skill", "activate_skill"),
    ],
    deniable: Capabilities::ALL,
    offerable: Capabilities::of(&[
        Capability::Read,
        Capability::Write,
        Capability::Shell,
        Capability::Network,
        Capability::Mcp,
    ]),
    turn_key: Some("max_turns"),
    scopes_shell: false,
    built_in_delegate: None,
    text_keys: &["description"],
    signs: &[".gemini", "GEMINI.md"],
    also_read_by: &[],
    limit_advice: "list what it needs under `tools`, as in `tools: [read_file, glob, grep_search]`",
    has_twin_formats: false,
    has_added_tools: false,
    index: OnceLock::new(),
};
