//! A plug-in's manifest, a marketplace, and the files that only a plug-in has.

use super::{agent, autoruns, skill};
use crate::{
    access::{Autorun, AutorunKind},
    document::{Fault, json},
    harness::{
        format::{Component, Format, Shelf},
        hooks,
        input::{Input, Place},
        kind::Kind,
        part::Part,
        plugins, servers,
        settings::Stated,
    },
};

pub const FORMAT: Format = Format::new(
    Kind::Plugin,
    |path| {
        Place::named(
            path,
            &[
                ".claude-plugin/plugin.json",
                ".claude-plugin/marketplace.json",
            ],
        )
    },
    |input| plugins::load(input, inline),
)
.with_plugins(|input| plugins::contents(input, SHELVES))
.starting();

const HOOKS: Format = Format::new(
    Kind::Hook,
    |_| None,
    |input| autoruns::strict_file(input, Kind::Hook, hooks::grouped),
)
.starting();

const HELPERS: Format = Format::new(Kind::Hook, |_| None, load_helpers).starting();

const SHELVES: &[Shelf] = &[
    Shelf::new("agents", "agents", &agent::FORMAT).replaced(),
    Shelf::new("skills", "skills", &skill::SKILL),
    Shelf::new("commands", "commands", &skill::COMMAND).replaced(),
    Shelf::new("hooks", "hooks/hooks.json", &HOOKS),
    Shelf::new("mcpServers", ".mcp.json", &autoruns::SERVERS),
    Shelf::new("lspServers", ".lsp.json", &HELPERS),
    Shelf::new("monitors", "monitors/monitors.json", &HELPERS),
];

fn inline(keys: &Stated) -> Vec<Autorun> {
    // Inline hooks stand under `hooks` as in settings, or wrapped once more as in their own file.
    let wrapped = keys.at(&["hooks"]).map(|hooks| hooks::grouped(&hooks));
    let named = ["lspServers", "monitors"]
        .iter()
        .filter_map(|key| keys.at(&[key]));
    let helpers = named.flat_map(|stated| helpers(&stated)).collect();
    [
        hooks::grouped(keys),
        wrapped.unwrap_or_default(),
        servers::under(keys, "mcpServers"),
        helpers,
    ]
    .concat()
}

/// Language servers by name, or a list of monitors.
fn helpers(top: &Stated) -> Vec<Autorun> {
    let entries = [top.entries(&[]), top.items(&[])].concat();
    let found = entries.iter().filter_map(|entry| {
        let target = servers::command_line(entry.node.get("command")?, entry.node.get("args"))?;
        let name = entry.node.text_of("name").unwrap_or(entry.key);
        Some(Autorun::new(
            AutorunKind::Helper,
            name,
            target,
            &entry.quote,
        ))
    });
    found.collect()
}

fn load_helpers(input: &Input) -> Result<Vec<Component>, Fault> {
    let tree = json::parse(input.text(), json::Dialect::Commented)?;
    let autoruns = helpers(&Stated::top(input.source, &tree));
    Ok(vec![
        Part::starting(Kind::Hook, input.source, autoruns).into(),
    ])
}
