//! Hooks, skills, instructions and plug-ins.

use crate::{
    access::{Autorun, Confinement},
    harness::{
        format::{Format, Shelf, json_file},
        hooks,
        input::Place,
        instructions,
        kind::Kind,
        plugins, servers,
        settings::Stated,
        skills,
    },
};

pub const HOOKS: Format = Format::new(
    Kind::Hook,
    |path| Place::named(path, &[".codex/hooks.json"]),
    |input| json_file(input, Kind::Hook, reviewed_hooks, blocking),
)
.starting();

pub const SKILLS: Format = skills::plain(|path| skills::under(path, ".codex/skills/"));
pub const INSTRUCTIONS: Format =
    instructions::plain(|path| instructions::named(path, &["AGENTS.override.md"]));

pub const PLUGIN: Format = Format::new(
    Kind::Plugin,
    |path| {
        Place::named(
            path,
            &[
                ".codex-plugin/plugin.json",
                ".agents/plugins/marketplace.json",
            ],
        )
    },
    |input| {
        plugins::load(input, |keys| {
            [reviewed_hooks(keys), servers::under(keys, "mcpServers")].concat()
        })
    },
)
.with_plugins(|input| plugins::contents(input, SHELVES))
.starting();

const PLUGIN_SERVERS: Format = Format::new(
    Kind::McpServer,
    |_| None,
    |input| {
        json_file(
            input,
            Kind::McpServer,
            |top| servers::under(top, "mcpServers"),
            |_| Vec::new(),
        )
    },
)
.starting();

const SHELVES: &[Shelf] = &[
    Shelf::new("skills", "skills", &SKILLS),
    Shelf::new("hooks", "hooks/hooks.json", &HOOKS),
    Shelf::new("mcpServers", ".mcp.json", &PLUGIN_SERVERS),
];

/// A new or changed hook waits for the user's review.
pub fn reviewed_hooks(top: &Stated) -> Vec<Autorun> {
    servers::asked(hooks::grouped(top))
}

pub fn blocking(top: &Stated) -> Vec<Confinement> {
    hooks::blocking(top, "PreToolUse", &[("Bash", "commands")])
}
