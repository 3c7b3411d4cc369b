//! What is known of Kiro, and from where.

use crate::{
    harness::facts::{DELEGATE, Facts, NETWORK, NOTHING, READ, SHELL, WRITE},
    model::{Capabilities, Capability},
};
use std::sync::OnceLock;

pub static FACTS: Facts = Facts {
    id: "kiro",
    title: "Kiro",
    checked: "CLI 2.x and IDE 1.x, from documentation and the source of Amazon Q CLI 1.19.7; not seen running",
    source: "https://kiro.dev/docs/custom-agents/configuration-reference/",
    tools: &[
        (
            READ,
            "read fs_read fsRead glob grep read_file readFile read_code readCode list_directory listDirectory",
        ),
        (READ, "file_search fileSearch grep_search grepSearch"),
        (
            WRITE,
            "write fs_write fsWrite fs_append fsAppend str_replace strReplace delete_file deleteFile edit_code editCode",
        ),
        (
            Capabilities::of(&[Capability::Read, Capability::Write]),
            "code",
        ),
        (
            SHELL,
            "shell execute_bash executeBash execute_cmd control_bash_process controlBashProcess",
        ),
        (NETWORK, "web web_fetch web_search aws use_aws"),
        (DELEGATE, "subagent use_subagent delegate"),
        (
            NOTHING,
            "context introspect knowledge thinking todo report session tool_search",
        ),
    ],
    translations: &[
        ("Read LS NotebookRead", "read"),
        ("Grep", "grep"),
        ("Glob", "glob"),
        ("Edit Write MultiEdit NotebookEdit", "write"),
        ("Bash Monitor PowerShell", "shell"),
        ("WebFetch", "web web_fetch"),
        ("WebSearch", "web web_search"),
        ("Agent", "subagent"),
        ("TodoWrite", "todo"),
    ],
    deniable: Capabilities::ALL,
    offerable: Capabilities::ALL,
    turn_key: None,
    scopes_shell: false,
    built_in_delegate: None,
    text_keys: &["description", "prompt"],
    signs: &[".kiro"],
    also_read_by: &[],
    limit_advice: "list only what it needs under `tools`, as in `[\"read\", \"grep\", \"glob\"]`",
    has_twin_formats: true,
    has_added_tools: false,
    index: OnceLock::new(),
};
