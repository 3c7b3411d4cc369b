//! What it takes to carry one harness's agents into roles.

use super::reading::Reading;

pub struct Carrying {
    /// The description as its author meant it.
    pub description: fn(&Reading) -> String,
    /// Whether the prompt only says where the agent's words are.
    pub has_prompt_address: fn(&Reading) -> bool,
    /// What no role can carry, though the compiled file would read the same.
    pub obstacle: fn(&Reading) -> Option<&'static str>,
    /// What the compiled file will do differently, to the same effect.
    pub note: fn(&Reading) -> Option<&'static str>,
    /// Keys that it reads as text, and that a role holds as true or false.
    pub flags: &'static [&'static str],
    /// Keys that are written for another harness's sake, and that this one ignores.
    pub inert_keys: &'static [&'static str],
    /// Where an agent is called by its file and `name` is for display, the endings that a file
    /// may have before its extension.
    pub called_by_file: Option<&'static [&'static str]>,
    /// Whether it hands out work by the description, so that making one up would change that.
    pub routes_by_description: bool,
    /// Whether an address in a prompt is taken from the agent's own folder.
    pub follows_relative_addresses: bool,
}

impl Carrying {
    pub(super) const USUAL: Self = Self {
        description: |reading| reading.description.text.trim().to_owned(),
        has_prompt_address: |_| false,
        obstacle: |_| None,
        note: |_| None,
        flags: &[],
        inert_keys: &[],
        called_by_file: None,
        routes_by_description: true,
        follows_relative_addresses: true,
    };
}
