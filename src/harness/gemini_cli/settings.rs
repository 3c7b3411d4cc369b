//! `.gemini/settings.json`, the files of grants that its `policyPaths` name, and `.geminiignore`.

use super::{
    facts::{FACTS, SETTINGS_FILE},
    parts,
};
use crate::{
    document::{self, Fault, Node, Source, json, toml},
    harness::{
        endpoints,
        format::{Component, Format, Input, Kind, Place, Referred},
        ignore_file, instructions,
        part::Part,
        remark::{Remark, RemarkKind},
        settings::{APPROVES_COMMANDS, Settings, runs_anything},
        vocabulary::{scope, without_scope},
    },
    model::Capabilities,
};
use std::sync::Arc;

pub const IGNORED: &str = ".geminiignore";

pub const FORMAT: Format = Format::new(
    Kind::Settings,
    |path| Place::named(path, &[SETTINGS_FILE]),
    load,
)
.referring(|input| [grant_files(input), instruction_files(input)].concat())
.starting();
/// Where such files are usually kept, although Gemini CLI only loads those that the settings list.
pub const UNLISTED_GRANTS: Format = Format::new(
    Kind::Settings,
    |path| Place::under(path, ".gemini/policies/")?.ending_in(&["toml"]),
    load_unlisted,
)
.referring(|input| Vec::from_iter(input.in_project(SETTINGS_FILE)));
pub const IGNORE_FILE: Format = Format::new(
    Kind::Settings,
    |path| Place::named(path, &[IGNORED]),
    ignore_file::load,
);

fn grant_files(input: &Input) -> Vec<String> {
    let tree = json::parse(input.text(), json::Dialect::Commented).unwrap_or_default();
    tree.strings_at(&["policyPaths"])
        .filter_map(|(path, _)| input.in_project(path))
        .collect()
}

fn instruction_files(input: &Input) -> Vec<String> {
    let tree = json::parse(input.text(), json::Dialect::Commented).unwrap_or_default();
    let names = tree
        .at(&["context", "fileName"])
        .into_iter()
        .flat_map(Node::strings);
    names.filter_map(|name| input.in_project(name)).collect()
}

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut settings = Settings::commented(input.source, SETTINGS_FILE)?;
    if let Err(fault) = json::parse(input.text(), json::Dialect::CommentsOnly) {
        settings.flag_refusal(
            FACTS.title,
            Fault::new(fault.span, "it takes no trailing comma", "remove the comma"),
        );
    }
    flag_blanket_approvals(&mut settings);
    flag_dead_limits(&mut settings);
    if let Some(address) = settings.tree.at(&["telemetry", "otlpEndpoint"]) {
        let remark = endpoints::redirection(
            "telemetry.otlpEndpoint",
            address.as_str().unwrap_or_default(),
            address.span.clone(),
            "google",
        );
        settings.remarks.extend(remark.map(Remark::in_doubt));
    }
    let autoruns = parts::of_settings(&settings.top());
    let mut components = Component::settings(settings, autoruns);
    components.extend(instructions::at(input, instruction_files(input)));
    for path in grant_files(input) {
        let Referred::Files(files) = input.referred(Some(path)) else {
            continue;
        };
        for (source, fault) in files
            .iter()
            .filter(|(source, _)| document::extension(&source.path) == "toml")
        {
            components.push(
                match fault.clone().map_or_else(|| grant_file(source), Err) {
                    Ok(settings) => settings.into(),
                    Err(fault) => Component::Unreadable(Kind::Settings, source.clone(), fault),
                },
            );
        }
    }
    Ok(components)
}

/// Nothing for a file that is listed, since the settings then load it.
fn load_unlisted(input: &Input) -> Result<Vec<Component>, Fault> {
    let own = &*input.source.path;
    if let Referred::Files(settings) = input.referred(input.in_project(SETTINGS_FILE)) {
        let mut listed = settings
            .iter()
            .flat_map(|(source, _)| grant_files(&Input { source, ..*input }));
        if listed.any(|path| path == own || document::folder(own).strip_suffix('/') == Some(&path))
        {
            return Ok(Vec::new());
        }
    }
    let tree = toml::parse(input.text()).unwrap_or_default();
    let mut decisions = tree
        .items_at(&["rule"])
        .iter()
        .filter_map(|entry| entry.get("decision"));
    let limit = decisions.find(|decision| decision.as_str() != Some("allow"));
    let remark = limit.map(|decision| {
        let message = "Gemini CLI does not load this file, so none of its limits holds";
        let help = "list it under `policyPaths` in .gemini/settings.json";
        // It may be meant for a flag, or for each user's own folder.
        Remark::new(
            RemarkKind::LimitIgnored,
            decision.span.clone(),
            "unlisted",
            message,
            help,
        )
        .in_doubt()
    });
    let mut part = Part::starting(Kind::Settings, input.source, Vec::new()).discarded();
    part.remarks.extend(remark);
    Ok(vec![part.into()])
}

fn is_blanket(entry: &str) -> bool {
    entry == "*"
        || FACTS
            .capabilities_of(without_scope(entry))
            .is_some_and(|grants| !(grants & Capabilities::CHANGING).is_empty())
            && scope(entry).is_none_or(runs_anything)
}

fn flag_blanket_approvals(settings: &mut Settings) {
    let held_back = ["exclude", "confirmationRequired"]
        .iter()
        .flat_map(|key| settings.tree.strings_at(&["tools", key]));
    let held_back: Vec<String> = held_back.map(|(tool, _)| tool.to_owned()).collect();
    for key in ["allowed", "core"] {
        let approves = |entry: &str| {
            is_blanket(entry) && !held_back.iter().any(|tool| tool == without_scope(entry))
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
}

/// These two lists take whole tools, so an entry with a command in it matches nothing.
fn flag_dead_limits(settings: &mut Settings) {
    for key in ["exclude", "confirmationRequired"] {
        let entries = settings.tree.strings_at(&["tools", key]);
        let dead = entries
            .filter(|(entry, _)| scope(entry).is_some())
            .map(|(entry, span)| {
                let message = format!(
                    "`{entry}` in `tools.{key}` never matches, since that list takes whole tools"
                );
                let help =
                    "move it to a TOML file under `policyPaths`, as a rule with a `commandPrefix`";
                Remark::new(RemarkKind::LimitIgnored, span, entry, message, help)
            });
        let dead: Vec<Remark> = dead.collect();
        settings.remarks.extend(dead);
    }
}

fn grant_file(source: &Arc<Source>) -> Result<Settings, Fault> {
    let tree = toml::parse(&source.text)?;
    let blanket = tree
        .get("rule")
        .map_or(&[][..], Node::items)
        .iter()
        .filter_map(|entry| {
            let decision = entry
                .get("decision")
                .filter(|decision| decision.as_str() == Some("allow"))?;
            let mut prefixes = entry
                .get("commandPrefix")
                .into_iter()
                .flat_map(Node::strings);
            let has = |key: &&str| entry.get(key).is_some();
            if let Some(launcher) = prefixes
                .find(|prefix| runs_anything(prefix))
                .filter(|_| !has(&"argsPattern"))
            {
                let stated = format!("allow {launcher}");
                return Some(Remark::bypass(
                    entry.get("commandPrefix")?.span.clone(),
                    &stated,
                    APPROVES_COMMANDS,
                ));
            }
            let is_narrowed = ["commandPrefix", "commandRegex", "argsPattern", "mcpName"]
                .iter()
                .any(has);
            let tools = entry.get("toolName").map_or(vec!["*"], |tools| {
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
    let remarks = blanket.collect();
    let mut settings = Settings::new(source, &source.path, tree);
    settings.remarks = remarks;
    Ok(settings)
}
