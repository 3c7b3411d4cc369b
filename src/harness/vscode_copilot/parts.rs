//! Servers, hooks, skills, prompts and instructions, of the editor and of the command-line program.

use crate::{
    access::{Autorun, AutorunKind, Confinement},
    document::{Fault, json},
    harness::{
        claude_code,
        format::{Component, Format, json_file},
        hooks,
        input::{Input, Place, Referred},
        instructions,
        kind::Kind,
        part::Part,
        plugins, servers,
        settings::{Files, Settings, Stated},
        skills,
    },
};

pub const EDITOR_SERVERS: Format = Format::new(
    Kind::McpServer,
    |path| Place::named(path, &[".vscode/mcp.json"]),
    |input| json_file(input, Kind::McpServer, any_servers, |_| Vec::new()),
)
.starting();

pub const BORROWED_SERVERS: Format = Format {
    claims: |path| Place::named(path, &[".mcp.json"]),
    ..EDITOR_SERVERS
}
.borrowed();

pub const CLI_SERVERS: Format = Format::new(
    Kind::McpServer,
    |path| Place::named(path, &[".github/mcp.json"]),
    load_cli_servers,
)
.referring(|input| Vec::from_iter(input.in_project(".mcp.json")))
.starting();

pub const HOOKS: Format = Format::new(
    Kind::Hook,
    |path| {
        Place::under(path, ".github/hooks/")?
            .ending_in(&["json"])
            .filter(|place| !place.is_nested())
    },
    |input| json_file(input, Kind::Hook, hooks::in_any_shape, blocking),
)
.starting();

pub const BORROWED_HOOKS: Format = claude_code::settings::BORROWED_HOOKS;

pub const CLI_SETTINGS: Format = Format::new(
    Kind::Settings,
    |path| {
        Place::named(
            path,
            &[
                ".github/copilot/settings.json",
                ".github/copilot/settings.local.json",
            ],
        )
    },
    load_cli_settings,
)
.starting();

pub const SKILLS: Format = skills::plain(|path| skills::under(path, ".github/skills/"));
pub const PROMPTS: Format = skills::plain_commands(|path| {
    Place::under(path, ".github/prompts/").filter(|place| place.name.ends_with(".prompt.md"))
});
pub const INSTRUCTIONS: Format = instructions::plain(|path| {
    Place::named(path, &[".github/copilot-instructions.md"])
        .or_else(|| Place::under(path, ".github/instructions/")?.ending_in(&["md"]))
});

fn any_servers(top: &Stated) -> Vec<Autorun> {
    [
        servers::under(top, "servers"),
        servers::under(top, "mcpServers"),
    ]
    .concat()
}

/// The file is only read where there is no `.mcp.json`.
fn load_cli_servers(input: &Input) -> Result<Vec<Component>, Fault> {
    let tree = json::parse(input.text(), json::Dialect::Commented)?;
    let part = Part::starting(
        Kind::McpServer,
        input.source,
        any_servers(&Stated::top(input.source, &tree)),
    );
    let is_passed_over = matches!(
        input.referred(input.in_project(".mcp.json")),
        Referred::Files(_)
    );
    Ok(vec![
        if is_passed_over {
            part.discarded()
        } else {
            part
        }
        .into(),
    ])
}

fn blocking(top: &Stated) -> Vec<Confinement> {
    let hooks = ["preToolUse", "PreToolUse"]
        .iter()
        .flat_map(|event| top.items(&["hooks", event]));
    hooks
        .flat_map(|hook| hooks::confining("calls", &hook))
        .collect()
}

/// Only the keys on hooks and plug-ins count here.
fn load_cli_settings(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut components = json_file(
        input,
        Kind::Hook,
        |top| [hooks::in_any_shape(top), plugins::enabled(top)].concat(),
        blocking,
    )?;
    let mut settings = Settings::commented(input.source, input.place.name)?;
    settings.tree.keep_keys(|key| key == "disableAllHooks");
    components.push(settings.into());
    Ok(components)
}

/// The further files of hooks that the editor's settings name.
pub fn hook_files(input: &Input) -> Vec<String> {
    const KEY: &str = "chat.hookFilesLocations";
    let parsed = input
        .text()
        .contains(KEY)
        .then(|| json::parse(input.text(), json::Dialect::Commented).ok());
    let tree = parsed.flatten().unwrap_or_default();
    let switched_on = tree
        .entries_at(&[KEY])
        .iter()
        .filter(|place| place.node.as_bool() == Some(true));
    let paths = switched_on.filter_map(|place| input.in_project(&place.key));
    paths
        .filter(|path| !path.contains(".github/hooks") && !path.contains(".claude/settings"))
        .collect()
}

pub fn hooks_elsewhere(input: &Input) -> Vec<Component> {
    let mut components = Vec::new();
    for path in hook_files(input) {
        let Referred::Files(files) = input.referred(Some(path)) else {
            continue;
        };
        for (source, fault) in files
            .iter()
            .filter(|(source, _)| source.path.ends_with(".json"))
        {
            let loaded = fault
                .clone()
                .map_or_else(|| (HOOKS.load)(&Input { source, ..*input }), Err);
            components.extend(loaded.unwrap_or_else(|fault| {
                vec![Component::Unreadable(Kind::Hook, source.clone(), fault)]
            }));
        }
    }
    components
}

pub fn decided(settings: &Files, autorun: Autorun) -> Autorun {
    let off = settings
        .saying(&["disableAllHooks"], "true")
        .filter(|_| autorun.kind == AutorunKind::Hook);
    autorun.unless(off)
}
