//! Hooks, skills and instructions.

use crate::{
    access::{Autorun, Confinement},
    harness::{
        format::{Format, json_file},
        hooks,
        input::Place,
        instructions,
        kind::Kind,
        settings::Stated,
        skills,
    },
};

pub const HOOKS: Format = Format::new(
    Kind::Hook,
    |path| {
        Place::under(path, ".kiro/hooks/")?
            .ending_in(&["json", "hook"])
            .filter(|place| !place.is_nested())
    },
    |input| json_file(input, Kind::Hook, in_either_format, blocking),
)
.starting();

pub const SKILLS: Format = skills::plain(|path| skills::under(path, ".kiro/skills/"));
pub const INSTRUCTIONS: Format =
    instructions::plain(|path| Place::under(path, ".kiro/steering/")?.ending_in(&["md"]));

/// A list under `hooks`, or in an older file one hook with `when` and `then`.
fn in_either_format(top: &Stated) -> Vec<Autorun> {
    let event = top
        .node
        .at(&["when", "type"])
        .and_then(|event| event.as_str())
        .unwrap_or_default();
    let older = top
        .at(&["then"])
        .map(|action| hooks::below(&action, event, ""))
        .unwrap_or_default();
    let older = older
        .into_iter()
        .map(|hook| hook.unless(top.saying(&["enabled"], "false")));
    hooks::in_any_shape(top).into_iter().chain(older).collect()
}

fn blocking(top: &Stated) -> Vec<Confinement> {
    let can_block = |hook: &&Stated| {
        hook.node.text_of("trigger") == Some("PreToolUse")
            && hook.node.at(&["action", "command"]).is_some()
            && hook.saying(&["enabled"], "false").is_none()
    };
    top.items(&["hooks"])
        .iter()
        .filter(can_block)
        .flat_map(|hook| hooks::confining("calls", hook))
        .collect()
}
