//! What is known of Copilot, and from where.

use crate::{
    harness::facts::{DELEGATE, Facts, NETWORK, NOTHING, READ, SHELL, WRITE},
    model::Capabilities,
};
use std::sync::OnceLock;

pub static FACTS: Facts = Facts {
    id: "vscode_copilot",
    title: "Copilot",
    checked: "Copilot CLI 1.0.102, seen running; VS Code 1.139.1 with Copilot Chat 0.67.0, read in its source",
    source: "https://docs.github.com/en/copilot/reference/custom-agents-configuration",
    tools: &[
        (
            READ,
            "read search view grep rg glob NotebookRead readFile viewImage problems codebase fileSearch textSearch",
        ),
        (
            READ,
            "listDirectory usages changes searchSubagent searchResults findTestFiles getNotebookSummary readNotebookCellOutput",
        ),
        (
            READ,
            "readCellOutput terminalLastCommand terminalSelection getTerminalOutput getTaskOutput testFailure",
        ),
        (
            WRITE,
            "edit write create MultiEdit NotebookEdit editFiles createFile createDirectory editNotebook createJupyterNotebook rename",
        ),
        (
            SHELL,
            "execute shell bash powershell runInTerminal runCommands runTasks runTask createAndRunTask runTests runNotebooks",
        ),
        (
            SHELL,
            "runNotebookCell executionSubagent sendToTerminal vscode runCommand installExtension newWorkspace new",
        ),
        (
            NETWORK,
            "web fetch WebFetch WebSearch web_fetch web_search githubRepo githubTextSearch browser openSimpleBrowser",
        ),
        (DELEGATE, "agent custom-agent task runSubagent"),
        (
            NOTHING,
            "todo todos TodoWrite think skill memory askQuestions extensions vscodeAPI getProjectSetupInfo",
        ),
        (NOTHING, "awaitTerminal killTerminal renderMermaidDiagram"),
    ],
    translations: &[
        ("Read LS NotebookRead", "read"),
        ("Grep Glob", "search"),
        ("Edit Write MultiEdit NotebookEdit", "edit"),
        ("Bash Monitor PowerShell", "execute"),
        ("WebFetch WebSearch", "web"),
        ("Agent", "agent"),
        ("TodoWrite", "todo"),
    ],
    deniable: Capabilities::ALL,
    offerable: Capabilities::ALL,
    turn_key: None,
    scopes_shell: false,
    built_in_delegate: None,
    text_keys: &["description"],
    signs: &[".github/copilot-instructions.md"],
    also_read_by: &[],
    limit_advice: "list what it needs under `tools`, as in `tools: [read, search]`",
    has_twin_formats: false,
    has_added_tools: true,
    index: OnceLock::new(),
};
