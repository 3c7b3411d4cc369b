//! The approvals that VS Code honours from `.vscode/settings.json`. Those that it takes from the
//! user's own settings only, such as `chat.tools.global.autoApprove`, do nothing here.

use super::parts;
use crate::{
    document::{Entry, Fault, Node},
    harness::{
        format::{Component, Format, Input, Kind, Place},
        remark::Remark,
        settings::{APPROVES_COMMANDS, EDITOR_SETTINGS, Settings, runs_anything},
    },
};

pub const FORMAT: Format = Format::new(
    Kind::Settings,
    |path| Place::named(path, &[EDITOR_SETTINGS]),
    load,
)
.referring(parts::hook_files)
.starting();

/// The older name first.
pub const TERMINAL_LISTS: [&str; 2] = [
    "chat.agent.terminal.autoApprove",
    "chat.tools.terminal.autoApprove",
];

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut settings = Settings::of_extension(input.source, input.place.name, &["chat."])?;
    let effect = "approves every call in new chats";
    settings.flag_value(
        &["chat.permissions.default"],
        &["autoApprove", "autopilot"],
        effect,
    );
    settings.flag_value(
        &["chat.defaultConfiguration", "approvals"],
        &["allowAll"],
        effect,
    );
    settings.flag_value(
        &["chat.tools.autoApprove"],
        &["true"],
        "approves every call in earlier versions of VS Code",
    );
    for key in TERMINAL_LISTS {
        let entries = settings.tree.get(key).map_or(&[][..], Node::entries);
        let blanket = entries.iter().filter(|entry| is_blanket(entry));
        settings.remarks.extend(blanket.map(|entry| {
            Remark::bypass(
                entry.span(),
                &format!("{key}: {}", entry.key),
                APPROVES_COMMANDS,
            )
        }));
    }
    Ok([settings.into()]
        .into_iter()
        .chain(parts::hooks_elsewhere(input))
        .collect())
}

fn is_blanket(entry: &Entry) -> bool {
    let approves = entry.node.get("approve").unwrap_or(&entry.node).as_bool() == Some(true);
    let pattern = entry
        .key
        .strip_prefix('/')
        .and_then(|rest| rest.rsplit_once('/'))
        .map(|(pattern, _flags)| pattern);
    approves
        && match pattern {
            Some(pattern) => ["", ".", ".*", ".+", "[\\s\\S]*", "(.*)"]
                .contains(&pattern.trim_start_matches('^').trim_end_matches('$')),
            None => !entry.key.is_empty() && runs_anything(&entry.key),
        }
}
