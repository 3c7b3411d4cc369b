//! What starts with a session: servers, hooks, helpers and plug-ins, and the settings that decide it.

use crate::{
    access::{Answer, Autorun, AutorunKind},
    document::{Fault, Quote, json, salvage},
    harness::{
        format::{Component, Format},
        hooks,
        input::{Input, Place},
        kind::Kind,
        part::Part,
        plugins,
        remark::{Remark, RemarkKind},
        servers,
        settings::{Files, Stated},
    },
};

pub const SERVERS: Format = Format::new(
    Kind::McpServer,
    |path| Place::named(path, &[".mcp.json"]),
    |input| match input.plugin {
        Some(plugin) if !plugin.root.contains(".claude/skills/") => {
            strict_file(input, Kind::McpServer, of_plugin)
        }
        _ => strict_file(input, Kind::McpServer, of_project),
    },
)
.starting();

const HELPERS: [&[&str]; 9] = [
    &["env", "CLAUDE_CODE_SHELL_PREFIX"],
    &["apiKeyHelper"],
    &["statusLine", "command"],
    &["subagentStatusLine", "command"],
    &["fileSuggestion", "command"],
    &["awsAuthRefresh"],
    &["awsCredentialExport"],
    &["gcpAuthRefresh"],
    &["otelHeadersHelper"],
];

/// An address with no `type` is a bad entry, which loses only itself.
fn of_server(server: &Stated) -> Vec<Autorun> {
    let is_bad = server.node.get("command").is_none() && server.node.get("type").is_none();
    let lost = is_bad.then(|| server.quote.clone());
    servers::of_entry(server)
        .into_iter()
        .map(|autorun| autorun.unless(lost.clone()))
        .collect()
}

fn of_project(top: &Stated) -> Vec<Autorun> {
    servers::asked(
        top.entries(&["mcpServers"])
            .iter()
            .flat_map(of_server)
            .collect(),
    )
}

/// Here the `mcpServers` around them may be left out.
fn of_plugin(top: &Stated) -> Vec<Autorun> {
    let all = top.at(&["mcpServers"]).unwrap_or(top.clone());
    all.entries(&[]).iter().flat_map(of_server).collect()
}

/// A file that Claude Code discards unless it is strict JSON.
pub fn strict_file(
    input: &Input,
    kind: Kind,
    read: fn(&Stated) -> Vec<Autorun>,
) -> Result<Vec<Component>, Fault> {
    let part = |tree| Part::starting(kind, input.source, read(&Stated::top(input.source, &tree)));
    let fault = match json::parse(input.text(), json::Dialect::Strict) {
        Ok(tree) => return Ok(vec![part(tree).into()]),
        Err(fault) if fault.over_limit => return Err(fault),
        Err(fault) => fault,
    };
    let mut part = part(salvage::json(input.text())).discarded();
    let message = format!("Claude Code discards this whole file ({})", fault.message);
    let help = "make it strict JSON: no comments and no trailing commas";
    part.remarks.push(Remark::new(
        RemarkKind::NotLoaded,
        fault.span,
        "json",
        message,
        help,
    ));
    Ok(vec![part.into()])
}

pub fn of_settings(top: &Stated) -> Vec<Autorun> {
    let mut found = [hooks::grouped(top), plugins::enabled(top)].concat();
    found.extend(
        HELPERS
            .iter()
            .filter_map(|route| servers::helper(top, route)),
    );
    found.extend(servers::loaded_through(top, "env"));
    found
}

/// The answer that a project's settings give an autorun.
pub fn decided(settings: &Files, autorun: Autorun) -> Autorun {
    let naming = |key: &str| {
        let names = settings.strings(&[key]).into_iter();
        names
            .filter(|(name, _)| *name == autorun.name)
            .map(|(_, quote)| quote)
            .next()
    };
    match autorun.kind {
        _ if autorun.answer == Answer::Denied => autorun,
        AutorunKind::Server if autorun.answer == Answer::Asked => {
            let enabling = naming("enabledMcpjsonServers")
                .or(settings.saying(&["enableAllProjectMcpServers"], "true"));
            let stopping = naming("disabledMcpjsonServers").or(blocked(settings, &autorun));
            let answer = if enabling.is_some() {
                Answer::Allowed
            } else {
                Answer::Asked
            };
            autorun.answered(answer, enabling).unless(stopping)
        }
        AutorunKind::Server => {
            let stopping = blocked(settings, &autorun);
            autorun.unless(stopping)
        }
        AutorunKind::Helper if autorun.name != "statusLine.command" => autorun,
        AutorunKind::Hook | AutorunKind::Helper => {
            autorun.unless(settings.saying(&["disableAllHooks"], "true"))
        }
        AutorunKind::Inline => {
            autorun.unless(settings.saying(&["disableSkillShellExecution"], "true"))
        }
        AutorunKind::Plugin => autorun,
    }
}

/// The entry of `deniedMcpServers` that names a server, its command or its address.
fn blocked(settings: &Files, server: &Autorun) -> Option<Quote> {
    let is_it = |entry: &Stated| {
        let command = entry
            .node
            .get("serverCommand")
            .and_then(|words| servers::command_line(words, None));
        let address = entry.node.text_of("serverUrl");
        entry.node.text_of("serverName") == Some(&server.name)
            || command.as_ref() == Some(&server.target)
            || address.is_some_and(|address| {
                crate::harness::vocabulary::wildcard(address, &server.target)
            })
    };
    let mut entries = settings
        .tops()
        .flat_map(|top| top.items(&["deniedMcpServers"]));
    entries.find(is_it).map(|entry| entry.quote)
}
