//! Kiro's servers, and its keys in the editor's settings.

use crate::{
    document::Fault,
    harness::{
        format::{Component, Format, Input, Kind, Place},
        servers,
        settings::{APPROVES_COMMANDS, EDITOR_SETTINGS, Settings},
    },
};

pub const SERVERS: &str = ".kiro/settings/mcp.json";
pub const FORMAT: Format = Format::new(
    Kind::Settings,
    |path| Place::named(path, &[SERVERS, EDITOR_SETTINGS]),
    load,
)
.starting();

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut settings = Settings::of_extension(input.source, input.place.name, &["kiroAgent."])?;
    settings.flag_mcp_wildcards("autoApprove");
    settings.flag_members(
        &["kiroAgent.trustedCommands"],
        APPROVES_COMMANDS,
        |command| command == "*",
    );
    let autoruns = servers::under(&settings.top(), "mcpServers");
    Ok(Component::settings(settings, autoruns))
}
