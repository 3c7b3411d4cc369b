//! Roo Code's servers, its keys in the editor's settings, and `.rooignore`.

use crate::{
    document::Fault,
    harness::{
        format::{Component, Format, Input, Kind, Place},
        ignore_file,
        settings::{APPROVES_COMMANDS, EDITOR_SETTINGS, Settings, runs_anything},
    },
};

pub const SERVERS: &str = ".roo/mcp.json";
pub const IGNORED: &str = ".rooignore";

pub const FORMAT: Format = Format::new(
    Kind::Settings,
    |path| Place::named(path, &[SERVERS, EDITOR_SETTINGS]),
    load,
);
pub const IGNORE_FILE: Format = Format::new(
    Kind::Settings,
    |path| Place::named(path, &[IGNORED]),
    ignore_file::load,
);

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut settings =
        Settings::of_extension(input.source, input.place.name, &["roo-cline.", "zoo-code."])?;
    settings.flag_mcp_wildcards("alwaysAllow");
    for key in ["roo-cline.allowedCommands", "zoo-code.allowedCommands"] {
        settings.flag_members(&[key], APPROVES_COMMANDS, |prefix| {
            prefix == "*" || !prefix.is_empty() && runs_anything(prefix)
        });
    }
    Ok(vec![settings.into()])
}
