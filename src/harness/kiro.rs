//! Kiro: `.kiro/agents`. JSON is the only format that both of its engines read.

use super::{
    AgentFile, Brief, Facts, Harness, Place, Project, Reading, Remark, RemarkKind, Settings,
    facts::{DELEGATE, MCP, NETWORK, NOTHING, READ, SHELL, WRITE, wildcard},
    limits,
    reading::Delegation,
    settings::APPROVES_COMMANDS,
};
use crate::{
    document::{self, Fault, Node, Passage, Text, front_matter, json, yaml},
    model::{Capabilities, Capability},
};
use serde_json::json;

pub struct Kiro;

static FACTS: Facts = Facts {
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
    settings: &[".kiro/settings/mcp.json", ".vscode/settings.json"],
    also_read_by: &[],
    limit_advice: "list only what it needs under `tools`, as in `[\"read\", \"grep\", \"glob\"]`",
};

/// The usual name of each class; excluding it removes the whole class.
const TAGS: [&str; 12] = [
    "read",
    "fs_read",
    "write",
    "fs_write",
    "shell",
    "execute_bash",
    "web",
    "subagent",
    "use_subagent",
    "@mcp",
    "@builtin",
    "*",
];

fn grant(tool: &str) -> Option<Capabilities> {
    match tool.strip_prefix("@builtin/").unwrap_or(tool) {
        _ if tool == "*" => Some(Capabilities::ALL),
        "@builtin" | "*" => Some(Capabilities::ALL - MCP),
        tool if tool.starts_with('@') => Some(MCP),
        tool if tool.starts_with("subagent/") => Some(DELEGATE),
        tool => FACTS.grant(tool),
    }
}

impl Harness for Kiro {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn locate<'a>(&self, path: &'a str) -> Option<Place<'a>> {
        Place::under(path, ".kiro/agents/")?.ending_in(&["json", "md"])
    }

    fn read(&self, file: &AgentFile, _: &Project) -> Result<Vec<Reading>, Fault> {
        let text = file.text;
        let is_json = document::extension(file.place.name) == "json";
        let (parsed, body) = match front_matter::split(text) {
            _ if is_json => (json::parse(text, json::Dialect::Strict), None),
            // How Kiro takes broken YAML is not known.
            Some(split) => (
                Ok(yaml::parse(&text[split.header.clone()], split.header.start)?.checked()?),
                Some(split.body),
            ),
            // Prompts that JSON agents refer to are often kept beside them.
            None if !super::reading::has_agent_keys(text) => return Ok(Vec::new()),
            None => {
                return Err(Fault::new(
                    0..0,
                    "how Kiro reads front matter below line 1 is not known",
                    "remove what stands above the first `---`",
                ));
            }
        };
        let keys = parsed.clone().unwrap_or_default();
        let prompt = body.map_or_else(
            || Passage::of(keys.get("prompt")),
            |body| Passage::verbatim(text, body),
        );
        let name = file
            .place
            .name
            .rsplit_once('.')
            .map_or(file.place.name, |(name, _)| name);
        let mut reading = Reading::new(&FACTS, name, keys.clone(), prompt);
        reading.reject_utf16(text);
        match (parsed, keys.entry("tools")) {
            (Err(fault), _) if fault.over_limit => return Err(fault),
            (Err(fault), _) => {
                reading.reject(
                    fault.span,
                    &format!("the file is {}", fault.message),
                    fault.help,
                );
                reading.capabilities = Capabilities::ALL;
            }
            (_, Some(tools))
                if !tools.node.is_list() && (is_json || tools.node.as_str().is_none()) =>
            {
                reading.reject(tools.span(), "`tools` is not a list", FACTS.limit_advice);
            }
            _ => {}
        }
        offer(&mut reading, &keys, text);
        note_approvals(&mut reading, &keys);
        limits::note_foreign_keys(
            &mut reading,
            &FACTS,
            &["tools", "excludedTools", "allowedTools", "permissions"],
        );
        Ok(vec![reading])
    }

    fn read_settings(&self, name: &str, text: &Text) -> Result<Settings, Fault> {
        let mut settings =
            Settings::commented(name, text, &["trustedCommands", "\"autoApprove\""])?;
        settings.flag_mcp_wildcards("autoApprove");
        settings.flag_members(
            &["kiroAgent.trustedCommands"],
            APPROVES_COMMANDS,
            |command| command == "*",
        );
        Ok(settings)
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".kiro/agents/{slug}.json")
    }

    fn write(&self, brief: &Brief) -> String {
        let served = |server: &str, tool: Option<&str>| match (server, tool) {
            ("*", _) => Some("@mcp".to_owned()),
            ("builtin", _) => None,
            (_, None) => Some(format!("@{server}")),
            (_, Some(tool)) => Some(format!("@{server}/{tool}")),
        };
        let generated = json!({
            "name": brief.role.slug,
            "description": brief.description,
            "tools": brief.translated(&FACTS, served),
            // Without this key the newer engine is reported to fall back to its default agent.
            "permissions": {"rules": []},
        });
        let mut keys = brief.keys(&FACTS, generated);
        // A prompt that starts with `file://` would be taken for a path.
        let guard = if brief.prompt.starts_with("file://") {
            " "
        } else {
            ""
        };
        keys.insert("prompt".to_owned(), [guard, brief.prompt].concat().into());
        let mut json = Vec::with_capacity(brief.prompt.len() * 9 / 8 + 1024);
        let _ = serde_json::to_writer_pretty(&mut json, &keys);
        String::from_utf8(json).unwrap_or_default() + "\n"
    }
}

fn offer(reading: &mut Reading, keys: &Node, source: &str) {
    let names = |key: &str| {
        keys.get(key)
            .map(|list| limits::names(source, list, |letter| letter == ','))
            .unwrap_or_default()
    };
    let excluded = names("excludedTools");
    for (name, span) in names("tools")
        .iter()
        .filter(|(name, _)| excluded.iter().all(|(excluded, _)| excluded != name))
    {
        reading.grant_tool(grant(name), name, span);
    }
    let is_excluded = |name: &str| excluded.iter().any(|(excluded, _)| *excluded == name);
    reading.withhold(
        TAGS.into_iter()
            .filter(|tag| is_excluded(tag))
            .filter_map(grant)
            .collect(),
    );
    for (name, span) in excluded.iter().filter(|(name, _)| grant(name).is_none()) {
        let cause = format!("`{name}` in `excludedTools` names no tool");
        let denied = super::facts::meant_by(name).unwrap_or_default();
        reading.leak(
            RemarkKind::LimitIgnored,
            denied,
            span.clone(),
            name,
            &cause,
            "use Kiro's names: write, shell, web, subagent",
        );
    }
    for key in ["includeMcpJson", "includePowers"] {
        if let Some(switch) = keys
            .entry(key)
            .filter(|switch| switch.node.as_bool() == Some(true))
        {
            reading.grant(MCP, format!("`{key}` brings in servers"), switch.span());
        }
    }
    limits::grant_hooks(reading);
    let available = keys.at(&["toolsSettings", "subagent", "availableAgents"]);
    reading.delegation = Some(Delegation::limited_to(available));
}

fn note_approvals(reading: &mut Reading, keys: &Node) {
    let held = reading.capabilities & Capabilities::CHANGING;
    let covers = |pattern: &str| {
        let matched = TAGS
            .iter()
            .take(6)
            .filter(|tool| wildcard(pattern, tool))
            .filter_map(|tool| grant(tool));
        // `code` searches and renames symbols; approving it is no licence to write what it likes.
        let named = grant(pattern).filter(|_| pattern.trim_start_matches("@builtin/") != "code");
        !(matched.chain(named).collect::<Capabilities>() & held).is_empty()
    };
    let mut found = Settings::new("", keys.clone());
    found.flag_members(
        &["allowedTools"],
        "approves every such call without asking; it is no allow list",
        covers,
    );
    for tool in ["shell", "execute_bash"]
        .into_iter()
        .filter(|_| held.has(Capability::Shell))
    {
        let is_blanket = |pattern: &str| {
            [".*", ".+"].contains(&pattern.trim_start_matches('^').trim_end_matches('$'))
        };
        found.flag_members(
            &["toolsSettings", tool, "allowedCommands"],
            APPROVES_COMMANDS,
            is_blanket,
        );
    }
    reading.remarks.append(&mut found.remarks);
    for rule in keys
        .at(&["permissions", "rules"])
        .map_or(&[][..], Node::items)
    {
        let is_whole = rule.get("match").is_none_or(|patterns| {
            patterns
                .items()
                .iter()
                .any(|pattern| matches!(pattern.as_str(), Some("*" | "**")))
        });
        let Some(capability) = rule
            .get("capability")
            .and_then(Node::as_str)
            .filter(|_| is_whole)
        else {
            continue;
        };
        let class = if matches!(capability, "all" | "builtin") {
            Capabilities::ALL
        } else {
            grant(capability).unwrap_or_default()
        };
        match rule.get("effect").and_then(Node::as_str) {
            Some("allow") if !(class & held).is_empty() => {
                reading.remarks.push(Remark::bypass(
                    rule.span.clone(),
                    &format!("allow {capability}"),
                    "approves every such call without asking",
                ));
            }
            Some("deny") => {
                let cause = "Kiro is reported not to apply `permissions` in an agent's file";
                reading.leak(
                    RemarkKind::Unenforced,
                    class,
                    rule.span.clone(),
                    capability,
                    cause,
                    "leave the tool out of `tools` as well",
                );
            }
            _ => {}
        }
    }
}
