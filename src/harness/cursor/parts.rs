//! Servers, hooks, skills, commands, instructions and plug-ins.

use super::agent;
use crate::{
    access::{Autorun, Confinement},
    harness::{
        claude_code,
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

pub const SERVERS: Format = Format::new(
    Kind::McpServer,
    |path| Place::named(path, &[".cursor/mcp.json"]),
    |input| json_file(input, Kind::McpServer, asked_servers, |_| Vec::new()),
)
.starting();

pub const HOOKS: Format = Format::new(
    Kind::Hook,
    |path| Place::named(path, &[".cursor/hooks.json"]),
    |input| json_file(input, Kind::Hook, hooks::in_any_shape, blocking),
)
.starting();

pub const BORROWED_HOOKS: Format = claude_code::settings::BORROWED_HOOKS;

/// The commands that set up a cloud agent's machine, or a new work tree.
pub const SET_UP: Format = Format::new(
    Kind::Hook,
    |path| {
        Place::named(
            path,
            &[".cursor/environment.json", ".cursor/worktrees.json"],
        )
    },
    |input| json_file(input, Kind::Hook, set_up_commands, |_| Vec::new()),
)
.starting();

pub const SKILLS: Format = skills::plain(|path| skills::under(path, ".cursor/skills/"));
pub const COMMANDS: Format =
    skills::plain_commands(|path| Place::under(path, ".cursor/commands/")?.ending_in(&["md"]));
pub const INSTRUCTIONS: Format = instructions::plain(|path| {
    Place::named(path, &[".cursorrules"])
        .or_else(|| Place::under(path, ".cursor/rules/")?.ending_in(&["mdc", "md"]))
});

pub const PLUGIN: Format = Format::new(
    Kind::Plugin,
    |path| {
        Place::named(
            path,
            &[
                ".cursor-plugin/plugin.json",
                ".cursor-plugin/marketplace.json",
            ],
        )
    },
    |input| {
        plugins::load(input, |keys| {
            [hooks::in_any_shape(keys), asked_servers(keys)].concat()
        })
    },
)
.with_plugins(|input| plugins::contents(input, SHELVES))
.starting();

const SHELVES: &[Shelf] = &[
    Shelf::new("agents", "agents", &agent::FORMAT).replaced(),
    Shelf::new("skills", "skills", &SKILLS).replaced(),
    Shelf::new("commands", "commands", &COMMANDS).replaced(),
    Shelf::new("rules", "rules", &INSTRUCTIONS).replaced(),
    Shelf::new("hooks", "hooks/hooks.json", &HOOKS).replaced(),
    Shelf::new("mcpServers", "mcp.json", &SERVERS).replaced(),
];

fn asked_servers(top: &Stated) -> Vec<Autorun> {
    servers::asked(servers::under(top, "mcpServers"))
}

fn blocking(top: &Stated) -> Vec<Confinement> {
    const TOOLS: [(&str, &str); 4] = [
        ("Shell", "commands"),
        ("MCP", "MCP calls"),
        ("Read", "reads"),
        ("Write", "writes"),
    ];
    let mut found = hooks::blocking(top, "preToolUse", &TOOLS);
    for (event, (_, acts)) in [
        "beforeShellExecution",
        "beforeMCPExecution",
        "beforeReadFile",
    ]
    .into_iter()
    .zip(TOOLS)
    {
        // Here a matcher picks among commands or files, not among tools.
        found.extend(
            top.items(&["hooks", event])
                .iter()
                .flat_map(|hook| hooks::confining_if(acts, hook, hook.node.text_of("matcher"))),
        );
    }
    found
}

fn set_up_commands(top: &Stated) -> Vec<Autorun> {
    let mut found: Vec<Autorun> = ["install", "start"]
        .iter()
        .filter_map(|key| servers::helper(top, &[key]))
        .collect();
    found.extend(
        top.items(&["terminals"])
            .iter()
            .filter_map(|terminal| servers::helper(terminal, &["command"])),
    );
    for steps in top
        .entries(&[])
        .iter()
        .filter(|entry| entry.key.starts_with("setup-worktree"))
    {
        let each = if steps.node.is_list() {
            steps.items(&[])
        } else {
            vec![steps.clone()]
        };
        let commands = each
            .iter()
            .filter_map(|step| Some((step.node.as_str()?, &step.quote)));
        found.extend(commands.map(|(command, quote)| {
            Autorun::new(
                crate::access::AutorunKind::Helper,
                steps.key,
                command,
                quote,
            )
        }));
    }
    found
}
