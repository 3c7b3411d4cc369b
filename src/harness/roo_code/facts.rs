//! What is known of Roo Code, and from where.

use crate::{
    harness::facts::{Facts, MCP, NOTHING, READ, SHELL, WRITE},
    model::{Capabilities, Capability},
};
use std::sync::OnceLock;

pub static FACTS: Facts = Facts {
    id: "roo_code",
    title: "Roo Code",
    checked: "3.52.1, read in its source; files validated with the schema in @roo-code/types 1.115.0",
    source: "https://github.com/RooCodeInc/Roo-Code",
    tools: &[
        (READ, "read"),
        (WRITE, "edit"),
        (SHELL, "command"),
        (MCP, "mcp"),
        (NOTHING, "modes browser"),
    ],
    translations: &[
        ("Read Grep Glob LS NotebookRead", "read"),
        ("Edit Write MultiEdit NotebookEdit", "edit"),
        ("Bash Monitor PowerShell", "command"),
    ],
    deniable: Capabilities::of(&[
        Capability::Read,
        Capability::Write,
        Capability::Shell,
        Capability::Mcp,
    ]),
    offerable: Capabilities::of(&[
        Capability::Read,
        Capability::Write,
        Capability::Shell,
        Capability::Delegate,
        Capability::Mcp,
    ]),
    turn_key: None,
    scopes_shell: false,
    built_in_delegate: None,
    text_keys: &[
        "slug",
        "description",
        "roleDefinition",
        "customInstructions",
    ],
    signs: &[".roomodes", ".roo"],
    also_read_by: &[],
    limit_advice: "list only the `groups` that it needs: read, edit, command, mcp",
    has_twin_formats: false,
    has_added_tools: false,
    index: OnceLock::new(),
};
