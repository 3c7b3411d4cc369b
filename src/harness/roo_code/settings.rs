//! Roo Code's servers, its keys in the editor's settings, and `.rooignore`.

use crate::{
    access::Answer,
    document::Fault,
    document::json,
    harness::{
        format::{Component, Format, Input, Kind, Place},
        ignore_file, servers,
        settings::Stated,
        settings::{APPROVES_COMMANDS, EDITOR_SETTINGS, Settings, runs_anything},
    },
};

pub const SERVERS: &str = ".roo/mcp.json";
pub const IGNORED: &str = ".rooignore";

pub const FORMAT: Format = Format::new(
    Kind::Settings,
    |path| Place::named(path, &[SERVERS, EDITOR_SETTINGS]),
    load,
)
.starting();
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
    let mut autoruns = servers::under(&settings.top(), "mcpServers");
    // A comment, or one server that is neither a command nor an address, loses the whole file.
    let is_invalid = |server: &Stated| servers::of_entry(server).is_empty();
    if json::parse(input.text(), json::Dialect::Strict).is_err()
        || settings
            .top()
            .entries(&["mcpServers"])
            .iter()
            .any(is_invalid)
    {
        autoruns
            .iter_mut()
            .for_each(|autorun| autorun.answer = Answer::Denied);
    }
    Ok(Component::settings(settings, autoruns))
}
