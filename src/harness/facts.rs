//! What we know of a harness, as data with its source.

use crate::model::{Capabilities, Capability, Target};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

pub(super) const READ: Capabilities = Capabilities::of(&[Capability::Read]);
pub(super) const WRITE: Capabilities = Capabilities::of(&[Capability::Write]);
pub(super) const SHELL: Capabilities = Capabilities::of(&[Capability::Shell]);
pub(super) const NETWORK: Capabilities = Capabilities::of(&[Capability::Network]);
pub(super) const DELEGATE: Capabilities = Capabilities::of(&[Capability::Delegate]);
pub(super) const MCP: Capabilities = Capabilities::of(&[Capability::Mcp]);
pub(super) const NOTHING: Capabilities = Capabilities::NONE;

pub struct Facts {
    pub id: Target,
    pub title: &'static str,
    /// The version that these facts were checked against, and how.
    pub checked: &'static str,
    pub source: &'static str,
    /// Tool names, separated by spaces, under what they grant.
    pub tools: &'static [(Capabilities, &'static str)],
    /// Claude Code's names, and this harness's names for the same tools.
    pub translations: &'static [(&'static str, &'static str)],
    /// What an agent file can withhold.
    pub deniable: Capabilities,
    /// What an agent can be given.
    pub offerable: Capabilities,
    /// The key that limits turns.
    pub turn_key: Option<&'static str>,
    /// Whether an agent file can hold the shell to some commands.
    pub scopes_shell: bool,
    /// An agent with every tool that comes with the harness and can be delegated to.
    pub built_in_delegate: Option<&'static str>,
    /// The keys that hold an agent's description and instructions; a role's `harness` can't set them.
    pub text_keys: &'static [&'static str],
    /// Settings files, from the project folder.
    pub settings: &'static [&'static str],
    /// Other harnesses that load this one's agent files.
    pub also_read_by: &'static [Target],
    /// How to state a limit here.
    pub limit_advice: &'static str,
}

type KnownTool = (Target, &'static str, Capabilities);

/// Every harness's tools under their names in lower case, in the registry's order.
static TOOLS: LazyLock<FxHashMap<String, Vec<KnownTool>>> = LazyLock::new(|| {
    let mut tools: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for facts in super::HARNESSES.map(|harness| harness.facts()) {
        for (name, grants) in facts.tools() {
            tools
                .entry(name.to_ascii_lowercase())
                .or_default()
                .push((facts.id, name, grants));
        }
    }
    tools
});

fn namesakes(tool: &str) -> &'static [KnownTool] {
    TOOLS
        .get(&tool.to_ascii_lowercase())
        .map_or(&[], Vec::as_slice)
}

impl Facts {
    pub(super) fn tools(&self) -> impl Iterator<Item = (&'static str, Capabilities)> + use<> {
        self.tools
            .iter()
            .flat_map(|(grants, names)| names.split_ascii_whitespace().map(|name| (name, *grants)))
    }

    /// What the tool of exactly this name grants.
    pub(super) fn grant(&self, tool: &str) -> Option<Capabilities> {
        namesakes(tool)
            .iter()
            .find(|(id, name, _)| (*id, *name) == (self.id, tool))
            .map(|(_, _, grants)| *grants)
    }

    /// The tool of this name in any letter case: its true spelling, and what it grants.
    pub(super) fn find(&self, tool: &str) -> Option<(&'static str, Capabilities)> {
        namesakes(tool)
            .iter()
            .find(|(id, _, _)| *id == self.id)
            .map(|(_, name, grants)| (*name, *grants))
    }
}

/// What a person who typed this name most likely meant, in whichever harness.
pub(super) fn meant_by(tool: &str) -> Option<Capabilities> {
    let bare = without_scope(tool);
    match bare {
        "*" => Some(Capabilities::ALL),
        _ if bare.starts_with("mcp_") || bare.starts_with('@') => Some(MCP),
        _ => {
            let set = bare.split('/').next().unwrap_or(bare);
            let known = namesakes(set).first().map(|(_, _, grants)| *grants);
            known.or((set != bare).then_some(MCP))
        }
    }
}

/// `Bash` for `Bash(git diff:*)`.
pub(super) fn without_scope(tool: &str) -> &str {
    tool.split_once('(').map_or(tool, |(name, _)| name).trim()
}

/// `git diff:*` for `Bash(git diff:*)`.
pub(super) fn scope(tool: &str) -> Option<&str> {
    Some(
        tool.split_once('(')?
            .1
            .trim_end()
            .trim_end_matches(')')
            .trim(),
    )
}

/// Matches with `*` for any text and `?` for one character.
pub(super) fn wildcard(pattern: &str, text: &str) -> bool {
    if pattern == "*" || !pattern.bytes().any(|byte| matches!(byte, b'*' | b'?')) {
        return pattern == "*" || pattern == text;
    }
    let (pattern, text): (Vec<char>, Vec<char>) =
        (pattern.chars().collect(), text.chars().collect());
    let (mut at, mut read, mut retry) = (0, 0, None);
    while read < text.len() {
        match (pattern.get(at), retry) {
            (Some('*'), _) => (at, retry) = (at + 1, Some((at + 1, read))),
            (Some(&letter), _) if letter == '?' || letter == text[read] => {
                (at, read) = (at + 1, read + 1)
            }
            (_, Some((after_star, from))) => {
                (at, read, retry) = (after_star, from + 1, Some((after_star, from + 1)))
            }
            _ => return false,
        }
    }
    pattern[at..].iter().all(|letter| *letter == '*')
}
