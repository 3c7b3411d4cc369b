//! What is known of Codex, and from where.

use crate::{
    harness::facts::{DELEGATE, Facts, MCP, NETWORK, READ, SHELL, WRITE},
    model::Capabilities,
};
use std::sync::OnceLock;

pub static FACTS: Facts = Facts {
    id: "codex",
    title: "Codex",
    checked: "0.177.3, seen running",
    source: "https://github.com/openai/codex",
    tools: &[
        (READ, "view_image"),
        (WRITE, "apply_patch"),
        (SHELL, "exec_command write_stdin"),
        (NETWORK, "web_search"),
        (DELEGATE, "spawn_agent"),
        (MCP, "list_mcp_resources read_mcp_resource"),
    ],
    translations: &[],
    deniable: SHELL,
    offerable: Capabilities::ALL,
    turn_key: None,
    scopes_shell: false,
    built_in_delegate: None,
    text_keys: &["description", "developer_instructions"],
    signs: &[".codex"],
    also_read_by: &[],
    limit_advice: "set `sandbox_mode` in .codex/config.toml, which binds every agent; an agent's own file can't limit it",
    has_twin_formats: false,
    has_added_tools: false,
    index: OnceLock::new(),
};
