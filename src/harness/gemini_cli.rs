//! Gemini CLI: `.gemini/agents/*.md`. It is strict: any slip drops the agent.

use super::{
    AgentFile, Brief, Facts, Harness, Place, Project, Reading, Remark, Settings,
    facts::{DELEGATE, MCP, NETWORK, NOTHING, READ, SHELL, WRITE, scope, without_scope},
    project_of,
    reading::salvage_file,
    settings::{APPROVES_COMMANDS, runs_anything},
};
use crate::{
    document::{Fault, Node, Passage, Text, front_matter, toml, yaml},
    model::{Capabilities, Capability},
};
use serde_json::json;

pub struct Gemini;

static FACTS: Facts = Facts {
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
    settings: &[".gemini/settings.json"],
    also_read_by: &[],
    limit_advice: "list what it needs under `tools`, as in `tools: [read_file, glob, grep_search]`",
};

const KEYS: &str =
    "kind name description display_name tools mcp_servers model temperature max_turns timeout_mins";
const REMOTE_KEYS: &str = "kind name description display_name agent_card_url agent_card_json auth";
/// Valid names that a subagent is never offered.
const NEVER_OFFERED: [&str; 2] = ["invoke_agent", "read_many_files"];

fn grant(tool: &str) -> Option<Capabilities> {
    let is_served = |rest: &str| {
        !rest.is_empty()
            && !rest.starts_with('_')
            && rest
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_-.:*".contains(&byte))
    };
    match tool
        .strip_prefix("mcp_")
        .or_else(|| tool.strip_prefix("discovered_tool_"))
    {
        Some(rest) => is_served(rest).then_some(MCP),
        None if tool.starts_with("tracker_") || NEVER_OFFERED.contains(&tool) => Some(NOTHING),
        None => FACTS.grant(tool),
    }
}

impl Harness for Gemini {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn locate<'a>(&self, path: &'a str) -> Option<Place<'a>> {
        Place::under(path, ".gemini/agents/")
            .or_else(|| Place::under(path, ".gemini/agent/"))?
            .ending_in(&["md"])
    }

    fn read(&self, file: &AgentFile, project: &Project) -> Result<Vec<Reading>, Fault> {
        // A leading underscore is the documented way to switch an agent off.
        if file.is_documentation() || file.place.name.starts_with('_') {
            return Ok(Vec::new());
        }
        let (keys, body, fault) = match header(file) {
            Ok((keys, body)) => (keys, body, None),
            Err(fault) if fault.over_limit => return Err(fault),
            Err(fault) => {
                let (keys, body) = salvage_file(file.text);
                (keys, body, Some(fault))
            }
        };
        let agents = if keys.is_list() {
            keys.items()
        } else {
            std::slice::from_ref(&keys)
        };
        let readings = agents.iter().map(|agent| {
            let mut reading = Reading::new(&FACTS, file.stem(), agent.clone(), body.clone());
            reading.reject_utf16(file.text);
            if let Some(fault) = &fault {
                reading.reject(fault.span.clone(), &fault.message, fault.help.clone());
            }
            let is_remote = agent.get("kind").and_then(Node::as_str) == Some("remote")
                || agent.get("agent_card_url").is_some();
            validate(&mut reading, agent, is_remote);
            if is_remote {
                reading.grant(
                    Capabilities::ALL,
                    "it runs elsewhere, so its tools are unknown",
                    reading.span.clone(),
                );
            } else {
                offer(&mut reading, agent, project);
            }
            reading
        });
        Ok(readings.collect())
    }

    fn locate_settings<'a>(&self, path: &'a str) -> Option<&'a str> {
        let policy = || {
            Place::under(path, ".gemini/")
                .filter(|place| !place.name.starts_with("commands/"))?
                .ending_in(&["toml"])
        };
        project_of(path, FACTS.settings[0]).or_else(|| Some(policy()?.project))
    }

    fn read_settings(&self, name: &str, text: &Text) -> Result<Settings, Fault> {
        if name.ends_with(".toml") {
            Ok(policy(name, text))
        } else {
            settings(name, text)
        }
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".gemini/agents/{slug}.md")
    }

    fn write(&self, brief: &Brief) -> String {
        let served = |server: &str, tool: Option<&str>| {
            let name = if server == "*" {
                "mcp_*".to_owned()
            } else {
                format!("mcp_{server}_{}", tool.unwrap_or("*"))
            };
            grant(&name).map(|_| name)
        };
        let generated = json!({"name": brief.role.slug, "description": brief.description, "tools": brief.translated(&FACTS, served)});
        brief.markdown(&brief.keys(&FACTS, generated))
    }
}

fn header(file: &AgentFile) -> Result<(Node, Passage), Fault> {
    let text = file.text;
    let refuse = |cause: &str, help: &str| Err(Fault::new(0..0, cause, help));
    if file.place.is_nested()
        || file.place.folder == ".gemini/agent/"
        || !file.place.name.ends_with(".md")
    {
        return refuse(
            "it opens only `.md` files directly in .gemini/agents",
            "move or rename the file",
        );
    } else if file.is_link {
        return refuse("it skips symbolic links", "put the file itself here");
    } else if text.had_bom {
        return refuse(
            "the file starts with a byte-order mark",
            "save it as UTF-8 without one",
        );
    }
    let split = text
        .starts_with("---\n")
        .then(|| front_matter::split_from(text, 0, |line| line.starts_with("---")));
    let Some(split) = split.flatten() else {
        return refuse(
            "its front matter is not between two lines of exactly `---`, from line 1",
            "remove any text or spaces around them",
        );
    };
    let keys = yaml::parse(&text[split.header.clone()], split.header.start).and_then(Node::checked);
    let keys = keys.map_err(|fault| Fault {
        message: format!("of its front matter: {}", fault.message),
        ..fault
    })?;
    if split.body.start > split.header.end + 4 {
        return Err(Fault::new(
            split.header.end..split.body.start,
            "text after the closing `---` empties its prompt",
            "remove it",
        ));
    }
    Ok((keys, Passage::verbatim(text, split.body)))
}

fn validate(reading: &mut Reading, keys: &Node, is_remote: bool) {
    reading.require_text(if is_remote {
        &["name"]
    } else {
        &["name", "description"]
    });
    if !reading
        .name
        .bytes()
        .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
    {
        reading.reject(
            reading.span.clone(),
            "its `name` is not a slug",
            "use only lower-case letters, digits, `-` and `_`",
        );
    }
    for entry in keys.entries() {
        let (key, node) = (entry.key.as_str(), &entry.node);
        let wanted = match key {
            _ if !(if is_remote { REMOTE_KEYS } else { KEYS })
                .split(' ')
                .any(|known| known == key) =>
            {
                let help = format!("remove it; the keys are {}", KEYS.replace(' ', ", "));
                return reading.reject(
                    entry.key_span.clone(),
                    &format!("it does not know the key `{key}`"),
                    help,
                );
            }
            "tools" if !node.is_list() => "a list",
            "max_turns" | "timeout_mins" if node.as_count().is_none() => "a whole number above 0",
            "temperature" if node.as_number().is_none() => "a number",
            "model" | "display_name" if node.as_str().is_none() => "text",
            "mcp_servers" if !node.is_map() => "a map",
            "kind" if !matches!(node.as_str(), Some("local" | "remote")) => "local or remote",
            _ => continue,
        };
        reading.reject(
            entry.span(),
            &format!("`{key}` is not {wanted}"),
            format!("make it {wanted}"),
        );
    }
    if !is_remote && reading.prompt[0].is_blank() {
        reading.reject(
            reading.span.clone(),
            "its body is empty",
            "write the agent's instructions below the front matter",
        );
    }
}

fn offer(reading: &mut Reading, keys: &Node, project: &Project) {
    let names = |list: &Node, tool: &str| {
        list.items()
            .iter()
            .filter_map(Node::as_str)
            .any(|name| name == tool || name == "*")
    };
    let is_offered = |tool: &str| {
        let in_core = |core: &Node| {
            core.items()
                .iter()
                .filter_map(Node::as_str)
                .any(|name| without_scope(name) == tool)
        };
        let is_built_in = FACTS.grant(tool).is_some();
        !project
            .at(&["tools", "exclude"])
            .is_some_and(|excluded| names(excluded, tool))
            && (!is_built_in || project.at(&["tools", "core"]).is_none_or(in_core))
    };
    let everything = || {
        let tools = FACTS.tools().map(|(name, _)| name).chain(["mcp_*"]);
        tools
            .filter(|tool| is_offered(tool))
            .filter_map(grant)
            .collect()
    };
    for item in keys.get("tools").map_or(&[][..], Node::items) {
        let name = item.scalar().unwrap_or_default();
        if name == "*" {
            reading.grant(everything(), "`tools` holds `*`", item.span.clone());
        } else if grant(name).is_none() {
            reading.grant_tool(None, name, &item.span);
            reading.reject(
                item.span.clone(),
                &format!("it does not know the tool `{name}`"),
                FACTS.limit_advice,
            );
        } else if is_offered(name) {
            reading.grant_tool(grant(name), name, &item.span);
        }
    }
    if keys.get("tools").is_none_or(|tools| !tools.is_list()) {
        reading.grant(everything(), "no `tools` list", reading.span.clone());
        reading.note_no_limit(&FACTS);
    }
    if let Some(servers) = keys
        .entry("mcp_servers")
        .filter(|servers| !servers.node.entries().is_empty())
    {
        reading.grant(
            MCP,
            "`mcp_servers` adds its tools",
            servers.key_span.clone(),
        );
    }
}

fn is_blanket(rule: &str) -> bool {
    rule == "*"
        || FACTS
            .grant(without_scope(rule))
            .is_some_and(|grants| !(grants & Capabilities::CHANGING).is_empty())
            && scope(rule).is_none_or(runs_anything)
}

fn settings(name: &str, text: &Text) -> Result<Settings, Fault> {
    let mut settings = Settings::commented(name, text, &[""])?;
    let held_back = ["exclude", "confirmationRequired"]
        .iter()
        .flat_map(|key| settings.tree.strings_at(&["tools", key]));
    let held_back: Vec<String> = held_back.map(|(tool, _)| tool.to_owned()).collect();
    for key in ["allowed", "core"] {
        let approves = |rule: &str| {
            is_blanket(rule) && !held_back.iter().any(|tool| tool == without_scope(rule))
        };
        settings.flag_members(
            &["tools", key],
            "approves every such call without asking",
            approves,
        );
    }
    settings.flag_value(
        &["general", "defaultApprovalMode"],
        &["auto_edit"],
        "approves any edit and web fetch without asking",
    );
    settings.flag_members(
        &["mcp", "allowed"],
        "approves every MCP tool without asking",
        |server| server == "*",
    );
    for server in settings.mcp_servers() {
        settings.flag_value(
            &["mcpServers", &server, "trust"],
            &["true"],
            "approves every tool of that server",
        );
    }
    Ok(settings)
}

/// Rules that `policyPaths` may load.
fn policy(name: &str, text: &Text) -> Settings {
    let tree = toml::parse(text).unwrap_or_default();
    let blanket = tree
        .get("rule")
        .map_or(&[][..], Node::items)
        .iter()
        .filter_map(|rule| {
            let decision = rule
                .get("decision")
                .filter(|decision| decision.as_str() == Some("allow"))?;
            let is_narrowed = ["commandPrefix", "commandRegex", "argsPattern", "mcpName"]
                .iter()
                .any(|key| rule.get(key).is_some());
            let tools = rule.get("toolName").map_or(vec!["*"], |tools| {
                std::iter::once(tools)
                    .chain(tools.items())
                    .filter_map(Node::as_str)
                    .collect()
            });
            let tool = tools
                .into_iter()
                .find(|tool| !is_narrowed && is_blanket(tool))?;
            Some(Remark::bypass(
                decision.span.clone(),
                &format!("allow {tool}"),
                APPROVES_COMMANDS,
            ))
        });
    Settings {
        remarks: blanket.collect(),
        needs_mention: true,
        ..Settings::new(name, Node::default())
    }
}
