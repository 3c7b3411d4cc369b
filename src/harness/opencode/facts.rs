//! What is known of OpenCode, and from where.

use crate::{
    harness::facts::{DELEGATE, Facts, NETWORK, NOTHING, READ, SHELL, WRITE},
    model::Capabilities,
};
use std::sync::OnceLock;

pub static FACTS: Facts = Facts {
    id: "opencode",
    title: "OpenCode",
    checked: "1.19.5, seen running",
    source: "https://github.com/anomalyco/opencode",
    tools: &[
        (READ, "read glob grep list lsp"),
        (WRITE, "edit"),
        (SHELL, "bash"),
        (NETWORK, "webfetch websearch"),
        (DELEGATE, "task"),
        (
            NOTHING,
            "skill todowrite todoread question external_directory doom_loop plan_enter plan_exit codesearch",
        ),
    ],
    translations: &[
        ("Read NotebookRead", "read"),
        ("Glob", "glob"),
        ("Grep", "grep"),
        ("LS", "list"),
        ("LSP", "lsp"),
        ("Edit Write MultiEdit NotebookEdit", "edit"),
        ("Bash Monitor PowerShell", "bash"),
        ("WebFetch", "webfetch"),
        ("WebSearch", "websearch"),
        ("Agent", "task"),
        ("TodoWrite", "todowrite"),
        ("Skill", "skill"),
    ],
    deniable: Capabilities::ALL,
    offerable: Capabilities::ALL,
    turn_key: Some("steps"),
    scopes_shell: true,
    built_in_delegate: Some("general"),
    text_keys: &["description", "prompt"],
    signs: &[".opencode", "opencode.json", "opencode.jsonc"],
    also_read_by: &[],
    limit_advice: "start `permission` with `\"*\": deny`, then allow what it needs: read, glob, grep, edit, bash, webfetch",
    has_twin_formats: false,
    has_added_tools: false,
    index: OnceLock::new(),
};
