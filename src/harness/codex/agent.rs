//! An agent's file.

use super::facts::FACTS;
use crate::{
    document::{self, Entry, Fault, Node, Passage, Source, salvage, toml},
    harness::{
        definition::Definition,
        format::{Component, Format, Input, Kind, Place, has_agent_keys},
        remark::Remark,
        settings::blanket_value,
    },
};
use std::sync::Arc;

pub const FOLDER: &str = ".codex/agents/";
pub const FORMAT: Format = Format::new(
    Kind::Agent,
    |path| Place::under(path, FOLDER)?.ending_in(&["toml", "md"]),
    load,
);

/// The top-level keys of the configuration's schema. Any other drops the agent.
const KNOWN_KEYS: &str = "name description nickname_candidates agents allow_login_shell allow_symlinked_codex_home analytics \
    approval_policy approvals_reviewer apps apps_mcp_product_sku audio auto_review background_terminal_max_timeout browser_use \
    chatgpt_base_url check_for_update_on_startup cli_auth_credentials_store cloud code_mode compact_prompt computer_use daybreak \
    default_permissions desktop developer_instructions disable_paste_burst experimental_compact_prompt_file \
    experimental_realtime_start_instructions experimental_realtime_webrtc_call_base_url experimental_realtime_ws_backend_prompt \
    experimental_realtime_ws_base_url experimental_realtime_ws_model experimental_realtime_ws_startup_context \
    experimental_thread_store experimental_thread_store_endpoint experimental_use_unified_exec_tool features feedback file_opener \
    forced_chatgpt_workspace_id forced_login_method ghost_snapshot goals hide_agent_reasoning history hooks \
    include_apps_instructions include_collaboration_mode_instructions include_environment_context \
    include_environment_context_time include_permissions_instructions instructions js_repl_node_module_dirs js_repl_node_path \
    log_dir marketplaces mcp_enterprise_managed_auth mcp_oauth_callback_port mcp_oauth_callback_url mcp_oauth_credentials_store \
    mcp_optional_startup_grace_ms mcp_servers memories model model_auto_compact_token_limit model_auto_compact_token_limit_scope \
    model_catalog_json model_context_window model_instructions_file model_post_turn_compact_threshold_percent model_provider \
    model_providers model_reasoning_effort model_reasoning_summary model_verbosity notice notify openai_base_url orchestrator \
    oss_provider otel permissions personality plan_mode_reasoning_effort plugins profile profiles project_doc_fallback_filenames \
    project_doc_max_bytes project_root_markers projects realtime responses responses_api_metadata review_model rollout_trace \
    sandbox_mode sandbox_workspace_write service_tier shell_environment_policy show_raw_agent_reasoning skills sqlite_home \
    suppress_unstable_features_warning thread_unload_delay_secs tool_output_token_limit tool_suggest tools tui web_search windows";

const SANDBOX_MODES: [&str; 3] = ["read-only", "workspace-write", "danger-full-access"];

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let is_markdown = document::extension(input.place.name) == "md";
    if is_markdown && !(document::front_matter::opens(input.text()) && has_agent_keys(input.text()))
    {
        return Ok(Vec::new());
    }
    let mut agent = read(input.source, input.stem())?;
    if input.is_link {
        agent.reject(
            0..0,
            "it can't start an agent from a symbolic link",
            "put the file itself here",
        );
    }
    Ok(vec![agent.into()])
}

pub fn read(source: &Arc<Source>, default_name: &str) -> Result<Definition, Fault> {
    let (keys, fault) = match toml::parse(&source.text) {
        Ok(keys) => (keys, None),
        Err(fault) if fault.over_limit => return Err(fault),
        Err(fault) => (salvage::toml(&source.text), Some(fault)),
    };
    let prompt = Passage::of(keys.get("developer_instructions"));
    let mut agent = Definition::new(&FACTS, source, default_name, keys, prompt);
    agent.reject_utf16();
    if !source.path.ends_with(".toml") {
        agent.reject(
            0..0,
            "it opens only `.toml` files",
            "write the agent as TOML",
        );
    }
    if let Some(fault) = fault.or_else(|| agent.keys.entries().iter().find_map(refusal)) {
        let cause = if fault.message.starts_with("invalid") {
            format!("the file is {}", fault.message)
        } else {
            fault.message
        };
        agent.reject(fault.span, &cause, fault.help);
    }
    let inert = |remark: Remark| {
        remark.inert(
            "but Codex ignores it in an agent's file",
            "remove it; the agent has its parent's sandbox",
        )
    };
    agent
        .remarks
        .extend(sandbox_off(&agent.keys).into_iter().map(inert));
    Ok(agent)
}

/// Why the schema refuses an entry.
fn refusal(entry: &Entry) -> Option<Fault> {
    let (key, node) = (entry.key.as_str(), &entry.node);
    let is_unstartable = |server: &&Entry| {
        server
            .node
            .get("command")
            .or(server.node.get("url"))
            .is_none()
    };
    match key {
        _ if !KNOWN_KEYS.split_whitespace().any(|known| known == key) => Some(Fault::new(
            entry.key_span.clone(),
            format!("it does not know the key `{key}`"),
            "remove the key",
        )),
        "tools" if !node.is_map() => Some(Fault::new(
            entry.span(),
            "an agent can't have a list of `tools`",
            "remove the key",
        )),
        "mcp_servers" | "skills" | "features" | "agents" | "hooks" if !node.is_map() => {
            Some(Fault::new(
                entry.span(),
                format!("`{key}` is not a table"),
                "make it a table, or remove the key",
            ))
        }
        "mcp_servers" => node.entries().iter().find(is_unstartable).map(|server| {
            let cause = format!(
                "the server `{}` has no `command` or `url` in this file",
                server.key
            );
            Fault::new(
                server.key_span.clone(),
                cause,
                "give it one, or limit its tools in .codex/config.toml",
            )
        }),
        "sandbox_mode"
            if !node
                .as_str()
                .is_some_and(|mode| SANDBOX_MODES.contains(&mode)) =>
        {
            Some(Fault::new(
                entry.span(),
                "its `sandbox_mode` is not valid",
                format!("use one of {}", SANDBOX_MODES.join(", ")),
            ))
        }
        _ => None,
    }
}

pub fn sandbox_off(keys: &Node) -> Vec<Remark> {
    let off = [
        ("sandbox_mode", "danger-full-access"),
        ("default_permissions", ":danger-full-access"),
    ];
    let mut remarks: Vec<Remark> = off
        .iter()
        .filter_map(|(key, value)| {
            blanket_value(keys, &[key], &[value], "switches the sandbox off")
        })
        .collect();
    if !remarks.is_empty() {
        remarks.extend(blanket_value(
            keys,
            &["approval_policy"],
            &["never"],
            "never asks, and there is no sandbox",
        ));
    }
    remarks
}
