//! Roo Code's servers, its keys in the editor's settings, and `.rooignore`.

use crate::{
    document::{Fault, Node, json},
    harness::{
        format::{Component, Format, Input, Kind, Place},
        ignore_file,
        part::Part,
        remark::{Remark, RemarkKind},
        servers,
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
    let autoruns = servers::under(&settings.top(), "mcpServers");
    let mut part = Part::starting(Kind::McpServer, input.source, autoruns);
    if input.place.name != SERVERS {
        return Ok(vec![settings.into()]);
    }
    if let Some(fault) = discarding(input, &settings) {
        let message = format!("Roo Code discards this whole file ({})", fault.message);
        settings.remarks.push(Remark::new(
            RemarkKind::NotLoaded,
            fault.span,
            "json",
            message,
            fault.help,
        ));
        settings.tree = Node::default();
        part = part.discarded();
    }
    Ok(vec![settings.into(), part.into()])
}

/// A comment, or one server that is neither a command nor an address, loses the whole file.
fn discarding(input: &Input, settings: &Settings) -> Option<Fault> {
    let all = settings.top().entries(&["mcpServers"]);
    let invalid = all
        .iter()
        .find(|server| servers::of_entry(server).is_empty());
    let invalid = invalid.map(|server| {
        Fault::new(
            server.quote.span.clone(),
            format!("`{}` has no command or address", server.key),
            "give it a `command` or a `url`",
        )
    });
    json::parse(input.text(), json::Dialect::Strict)
        .err()
        .or(invalid)
}
