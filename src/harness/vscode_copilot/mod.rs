//! Copilot: `.github/agents` and `.claude/agents`. Two programs read these files and disagree,
//! so an agent is given the worse case of VS Code and Copilot CLI.

mod programs;
mod settings;

use super::{
    AgentFile, Brief, Facts, Harness, Keys, Place, Project, Reading, RemarkKind, Settings,
    facts::{DELEGATE, MCP, NETWORK, NOTHING, READ, SHELL, WRITE},
    limits,
    reading::{Delegation, salvage_file},
};
use crate::{
    document::{Fault, Text},
    model::Capabilities,
};
use programs::Tools;
use serde_json::json;

pub struct Copilot;

static FACTS: Facts = Facts {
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
    settings: &[".vscode/settings.json"],
    also_read_by: &[],
    limit_advice: "list what it needs under `tools`, as in `tools: [read, search]`",
};

const TOOL_SETS: [&str; 13] = [
    "read",
    "search",
    "edit",
    "execute",
    "web",
    "agent",
    "vscode",
    "browser",
    "runCommands",
    "runTasks",
    "runNotebooks",
    "new",
    "todo",
];

fn grant(tool: &str) -> Option<Capabilities> {
    let plain = |name: &str| FACTS.find(name).map(|(_, grants)| grants);
    match tool.split_once('/') {
        None => plain(tool),
        // A newer member of `vscode` is more likely a helper than a way to run commands.
        Some(("vscode", member)) if member != "*" => plain(member),
        Some((set, member)) if TOOL_SETS.contains(&set) => plain(member).or_else(|| plain(set)),
        Some(_) => Some(MCP),
    }
}

impl Harness for Copilot {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn locate<'a>(&self, path: &'a str) -> Option<Place<'a>> {
        let legacy = || {
            Place::under(path, ".github/chatmodes/")
                .filter(|place| place.name.ends_with(".chatmode.md"))
        };
        Place::under(path, ".github/agents/")
            .or_else(legacy)?
            .ending_in(&["md"])
    }

    fn read(&self, file: &AgentFile, _: &Project) -> Result<Vec<Reading>, Fault> {
        if file.is_documentation() {
            return Ok(Vec::new());
        }
        let (cli, editor) = programs::read(file)?;
        let name = [".agent", ".chatmode"]
            .iter()
            .fold(file.stem(), |name, suffix| {
                name.strip_suffix(suffix).unwrap_or(name)
            });
        let mut views = [cli.as_ref().ok(), editor.as_ref()]
            .into_iter()
            .flatten()
            .peekable();
        let (keys, body) = views.peek().map_or_else(
            || salvage_file(file.text),
            |view| (view.keys.clone(), view.body.clone()),
        );
        let mut reading = Reading::new(&FACTS, name, keys, body);
        if let (Err(fault), None) = (&cli, &editor) {
            reading.reject(
                fault.span.clone(),
                &format!("{}, and VS Code skips the file", fault.message),
                fault.help.clone(),
            );
        }
        let mut is_unlimited = false;
        for view in views {
            match &view.tools {
                Tools::Listed(names)
                    if reading.grants.is_empty() && reading.unknown_tools.is_empty() =>
                {
                    names
                        .iter()
                        .for_each(|(name, span)| reading.grant_tool(grant(name), name, span));
                }
                Tools::Listed(_) => {}
                Tools::Star(span) => {
                    reading.grant(Capabilities::ALL, "`tools` holds `*`", span.clone())
                }
                Tools::Absent => {
                    reading.grant(Capabilities::ALL, "no `tools` list", reading.span.clone());
                    is_unlimited = true;
                }
                Tools::Lost { span, cause, help } => {
                    reading.grant(Capabilities::ALL, *cause, span.clone());
                    let meant = limits::meant_to_deny_in(&reading.keys)
                        | limits::meant_to_deny_in(&salvage_file(file.text).0.merged());
                    if reading.leaked().is_empty() {
                        reading.leak(
                            RemarkKind::LimitIgnored,
                            meant,
                            span.clone(),
                            "tools",
                            cause,
                            help,
                        );
                    }
                    is_unlimited = true;
                }
            }
        }
        if editor.is_some() {
            limits::grant_hooks(&mut reading);
        }
        limits::note_foreign_keys(&mut reading, &FACTS, &["tools"]);
        if is_unlimited {
            reading.note_no_limit(&FACTS);
        }
        reading.delegation = Some(Delegation::limited_to(reading.keys.get("agents")));
        Ok(vec![reading])
    }

    fn read_settings(&self, name: &str, text: &Text) -> Result<Settings, Fault> {
        settings::read(name, text)
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".github/agents/{slug}.agent.md")
    }

    fn write(&self, brief: &Brief) -> String {
        let tools = brief.translated(&FACTS, |server, tool| {
            (server != "*").then(|| format!("{server}/{}", tool.unwrap_or("*")))
        });
        let unlimited = brief.capabilities == Capabilities::ALL
            && brief.role.allowed_tools.is_none()
            && brief.role.disallowed_tools.is_empty();
        let generated = json!({"name": brief.role.slug, "description": brief.description, "tools": (!unlimited).then_some(tools)});
        brief.markdown(&brief.keys(&FACTS, generated))
    }

    fn keys_to_keep(&self, reading: &Reading) -> Keys {
        let mut keys = reading.keys_except(FACTS.text_keys);
        if keys
            .get("tools")
            .is_some_and(|tools| !tools.is_array() && !tools.is_string())
        {
            keys.shift_remove("tools");
        }
        keys
    }
}
