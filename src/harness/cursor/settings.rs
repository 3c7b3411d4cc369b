//! The lists of Cursor's command-line program and of its editor, its sandbox and its ignore file.

use crate::{
    document::Fault,
    harness::{
        format::{Component, Format, Input, Kind, Place},
        ignore_file,
        settings::{APPROVES_COMMANDS, Settings, is_everywhere, runs_anything},
        vocabulary::{scope, without_scope},
    },
};

pub const CLI: &str = ".cursor/cli.json";
pub const EDITOR: &str = ".cursor/permissions.json";
pub const SANDBOX_FILE: &str = ".cursor/sandbox.json";
pub const IGNORED: &str = ".cursorignore";

pub const FORMAT: Format = Format::new(
    Kind::Settings,
    |path| Place::named(path, &[CLI, EDITOR, SANDBOX_FILE]),
    load,
);
pub const IGNORE_FILE: Format = Format::new(
    Kind::Settings,
    |path| Place::named(path, &[IGNORED]),
    ignore_file::load,
);

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut settings = Settings::commented(input.source, input.place.name)?;
    let denied: Vec<String> = settings
        .tree
        .strings_at(&["permissions", "deny"])
        .map(|(entry, _)| entry.to_owned())
        .collect();
    settings.flag_members(
        &["permissions", "allow"],
        "approves all such calls without asking",
        |entry| {
            let scope = scope(entry).unwrap_or("?");
            let blanket = match without_scope(entry) {
                "Shell" => runs_anything(scope.trim_end_matches(['*', ':'])),
                "Write" => matches!(scope, "**" | "**/*") || is_everywhere(scope),
                "Mcp" => scope == "*:*",
                _ => false,
            };
            blanket && !denied.iter().any(|denied| denied == entry)
        },
    );
    settings.flag_members(&["terminalAllowlist"], APPROVES_COMMANDS, |prefix| {
        runs_anything(prefix.trim_end_matches(['*', ':']))
    });
    settings.flag_members(
        &["mcpAllowlist"],
        "approves every MCP tool without asking",
        |entry| entry == "*:*",
    );
    settings.flag_value(
        &["approvalMode"],
        &["unrestricted"],
        "approves every call without asking",
    );
    settings.flag_value(&["type"], &["insecure_none"], "switches the sandbox off");
    Ok(vec![settings.into()])
}
