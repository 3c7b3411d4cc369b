//! Codex: `.codex/agents/**/*.toml`. An agent has its parent's access; the file can only take the
//! shell away.

use super::{
    AgentFile, Brief, Facts, Harness, Place, Project, Reading, Remark, RemarkKind, Settings,
    facts::{DELEGATE, MCP, NETWORK, READ, SHELL, WRITE},
    reading::has_agent_keys,
};
use crate::{
    document::{self, Fault, Node, Passage, Text, emit, toml},
    model::{Capabilities, Capability},
};
use serde_json::json;

pub struct Codex;

static FACTS: Facts = Facts {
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
    settings: &[".codex/config.toml"],
    also_read_by: &[],
    limit_advice: "set `sandbox_mode` in .codex/config.toml, which binds every agent; an agent's own file can't limit it",
};

/// The top-level keys of the configuration schema; a trailing `_` covers a family of keys.
const KNOWN_KEYS: &str = "name description nickname_candidates developer_instructions instructions model model_ review_model \
    plan_mode_ service_tier personality approval_policy approvals_reviewer auto_review sandbox_mode sandbox_workspace_write \
    default_permissions permissions shell_environment_policy allow_login_shell notify compact_prompt mcp_servers mcp_ features \
    agents skills hooks tools tool_ web_search apps apps_ plugins marketplaces memories profile profiles projects history tui \
    project_ experimental_ include_ hide_agent_reasoning show_raw_agent_reasoning file_opener log_dir sqlite_home otel \
    analytics feedback notice windows windows_ audio realtime ghost_snapshot oss_provider forced_ chatgpt_base_url \
    openai_base_url cli_auth_credentials_store check_for_update_on_startup disable_paste_burst commit_attribution \
    background_terminal_max_timeout suppress_unstable_features_warning js_repl_ zsh_path";

const SANDBOX_MODES: [&str; 3] = ["read-only", "workspace-write", "danger-full-access"];

impl Harness for Codex {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn locate<'a>(&self, path: &'a str) -> Option<Place<'a>> {
        // `config.toml` can name any other file as an agent.
        let named = || {
            Place::under(path, ".codex/")
                .filter(|place| place.name != "config.toml")?
                .ending_in(&["toml"])
        };
        Place::under(path, ".codex/agents/")
            .and_then(|place| place.ending_in(&["toml", "md"]))
            .or_else(named)
    }

    fn read(&self, file: &AgentFile, project: &Project) -> Result<Vec<Reading>, Fault> {
        let is_markdown = document::extension(file.place.name) == "md";
        let declared = project
            .at(&["agents"])
            .map_or(&[][..], Node::entries)
            .iter()
            .find(|agent| {
                let named = agent
                    .node
                    .get("config_file")
                    .and_then(Node::as_str)
                    .unwrap_or_default()
                    .trim_start_matches("./");
                format!(".codex/{named}") == format!("{}{}", file.place.folder, file.place.name)
            });
        if is_markdown && !(document::front_matter::opens(file.text) && has_agent_keys(file.text))
            || file.place.folder == ".codex/" && declared.is_none()
        {
            return Ok(Vec::new());
        }
        let parsed = toml::parse(file.text);
        let keys = parsed.clone().unwrap_or_default();
        let prompt = Passage::of(keys.get("developer_instructions"));
        let mut reading = Reading::new(
            &FACTS,
            declared.map_or(file.stem(), |agent| &agent.key),
            keys.clone(),
            prompt,
        );
        reading.reject_utf16(file.text);
        match parsed {
            _ if !file.place.name.ends_with(".toml") => reading.reject(
                0..0,
                "it opens only `.toml` files",
                "write the agent as TOML",
            ),
            Err(fault) if fault.over_limit => return Err(fault),
            Err(fault) => reading.reject(
                fault.span,
                &format!("the file is {}", fault.message),
                fault.help,
            ),
            Ok(_) if file.is_link => reading.reject(
                0..0,
                "it can't start an agent from a symbolic link",
                "put the file itself here",
            ),
            Ok(_) => validate(&mut reading, &keys, declared.is_some()),
        }
        if project.at(&["agents", "enabled"]).and_then(Node::as_bool) == Some(false) {
            reading.reject(
                0..0,
                "config.toml switches agents off",
                "remove `enabled = false` under `[agents]`",
            );
        }
        inherit(&mut reading, &keys, project);
        reading
            .remarks
            .extend(sandbox_off(Settings::new("", keys)).remarks);
        Ok(vec![reading])
    }

    fn read_settings(&self, name: &str, text: &Text) -> Result<Settings, Fault> {
        let mut settings = sandbox_off(Settings::new(name, toml::parse(text)?));
        for agent in settings.tree.get("agents").map_or(&[][..], Node::entries) {
            let leaves = |file: &&Node| {
                file.as_str()
                    .is_some_and(|path| path.starts_with(['/', '~']) || path.starts_with(".."))
            };
            if let Some(file) = agent.node.get("config_file").filter(leaves) {
                let message = format!(
                    "the agent `{}` is defined outside .codex, where it is not looked for",
                    agent.key
                );
                let help = "move the file into .codex/agents, or name it under `agents` in persona-audit.yaml";
                settings.remarks.push(Remark::new(
                    RemarkKind::Unenforced,
                    file.span.clone(),
                    &agent.key,
                    message,
                    help,
                ));
            }
        }
        Ok(settings)
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".codex/agents/{slug}.toml")
    }

    fn write(&self, brief: &Brief) -> String {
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
        let mut out = String::with_capacity(brief.prompt.len() + 1024) + brief.notice();
        emit::toml_entries(&mut out, &keys);
        out
    }
}

fn validate(reading: &mut Reading, keys: &Node, is_declared: bool) {
    if !is_declared {
        reading.require_text(&["name", "description", "developer_instructions"]);
    }
    for entry in keys.entries() {
        let key = entry.key.as_str();
        if !KNOWN_KEYS
            .split_whitespace()
            .any(|known| key == known || known.ends_with('_') && key.starts_with(known))
        {
            reading.reject(
                entry.key_span.clone(),
                &format!("it does not know the key `{key}`"),
                "remove the key",
            );
        } else if key == "tools" && !entry.node.is_map() {
            reading.reject(
                entry.span(),
                "an agent can't have a list of `tools`",
                "remove the key",
            );
        } else if key == "sandbox_mode"
            && !entry
                .node
                .as_str()
                .is_some_and(|mode| SANDBOX_MODES.contains(&mode))
        {
            reading.reject(
                entry.span(),
                "its `sandbox_mode` is not valid",
                format!("use one of {}", SANDBOX_MODES.join(", ")),
            );
        }
    }
}

fn inherit(reading: &mut Reading, keys: &Node, project: &Project) {
    let says = |node: Option<&Node>, value: &str| node.and_then(Node::scalar) == Some(value);
    let is_project_read_only = says(project.at(&["sandbox_mode"]), "read-only");
    let reason = if is_project_read_only {
        "its parent's access; the project's sandbox makes writes ask"
    } else {
        "its parent's access"
    };
    reading.grant(Capabilities::ALL, reason, reading.span.clone());
    let shell = ["features", "shell_tool"];
    if says(keys.at(&shell), "false") || says(project.at(&shell), "false") {
        reading.withhold(READ | SHELL);
    }
    if says(project.at(&["web_search"]), "disabled") {
        reading.withhold(NETWORK);
    }
    if says(
        project.at(&["sandbox_workspace_write", "network_access"]),
        "true",
    ) || says(project.at(&["sandbox_mode"]), SANDBOX_MODES[2])
    {
        reading.grant(
            NETWORK,
            "the project's sandbox allows it",
            reading.span.clone(),
        );
    }
    let asked: [(&[&str], &str, Capabilities); 4] = [
        (
            &["sandbox_mode"],
            "read-only",
            if is_project_read_only {
                Capabilities::NONE
            } else {
                WRITE
            },
        ),
        (&["web_search"], "disabled", NETWORK),
        (&["features", "multi_agent"], "false", DELEGATE),
        (&["agents", "enabled"], "false", DELEGATE),
    ];
    for (route, value, denied) in asked {
        if let Some(node) = keys.at(route).filter(|node| node.scalar() == Some(value)) {
            let key = route.join(".");
            let cause = format!("Codex ignores `{key}` in an agent's file");
            reading.leak(
                RemarkKind::Unenforced,
                denied,
                node.span.clone(),
                &key,
                &cause,
                "set it in .codex/config.toml, where it binds every agent",
            );
        }
    }
    if keys
        .get("sandbox_mode")
        .or(keys.at(&shell))
        .or(project.at(&["sandbox_mode"]))
        .is_none()
    {
        reading.note_no_limit(&FACTS);
    }
}

fn sandbox_off(mut settings: Settings) -> Settings {
    settings.flag_value(
        &["sandbox_mode"],
        &["danger-full-access"],
        "switches the sandbox off",
    );
    settings.flag_value(
        &["default_permissions"],
        &[":danger-full-access"],
        "switches the sandbox off",
    );
    if !settings.remarks.is_empty() {
        settings.flag_value(
            &["approval_policy"],
            &["never"],
            "never asks, and there is no sandbox",
        );
    }
    settings
}
