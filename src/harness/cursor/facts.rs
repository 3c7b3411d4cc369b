//! What is known of Cursor, and from where.

use crate::{
    harness::facts::{DELEGATE, Facts, MCP, NETWORK, READ, SHELL, WRITE},
    model::{Capabilities, Capability},
};
use std::sync::OnceLock;

/// What `readonly: true` takes away.
pub const BLOCKED: Capabilities =
    Capabilities::of(&[Capability::Write, Capability::Shell, Capability::Mcp]);

pub static FACTS: Facts = Facts {
    id: "cursor",
    title: "Cursor",
    checked: "@cursor/sdk 1.5.3, read in its source; not seen running",
    source: "https://cursor.com/docs/subagents",
    tools: &[
        (READ, "read grep glob ls semSearch readLints"),
        (WRITE, "edit delete applyAgentDiff"),
        (SHELL, "shell"),
        (NETWORK, "webSearch webFetch"),
        (DELEGATE, "task"),
        (MCP, "mcp"),
    ],
    translations: &[],
    deniable: BLOCKED,
    offerable: Capabilities::ALL,
    turn_key: None,
    scopes_shell: false,
    built_in_delegate: None,
    text_keys: &["description"],
    signs: &[".cursor", ".cursorrules"],
    also_read_by: &[],
    limit_advice: "write exactly `readonly: true` on a line of its own, or `readonly: false` if it is to edit",
    has_twin_formats: false,
    has_added_tools: false,
    index: OnceLock::new(),
};
