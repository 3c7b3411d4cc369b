//! A role as Codex's file.

use super::facts::FACTS;
use crate::{
    document::emit,
    harness::{
        brief::{Brief, NOTICE},
        facts::{READ, SHELL},
    },
    model::Capability,
};
use serde_json::json;

pub fn write(brief: &Brief) -> String {
    // Codex reads files through its shell, so only an agent that need not read can lose it.
    let needs_shell = !(brief.capabilities & (READ | SHELL)).is_empty();
    let generated = json!({
        "name": brief.role.slug,
        "description": brief.description,
        "sandbox_mode": if brief.capabilities.has(Capability::Write) { "workspace-write" } else { "read-only" },
        "features": (!needs_shell).then(|| json!({"shell_tool": false})),
    });
    let mut keys = brief.keys(&FACTS, generated);
    keys.insert(
        "developer_instructions".to_owned(),
        [brief.prompt, "\n"].concat().into(),
    );
    let mut out = String::with_capacity(brief.prompt.len() + 1024) + NOTICE;
    emit::toml_entries(&mut out, &keys);
    out
}
