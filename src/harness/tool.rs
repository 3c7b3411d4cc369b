//! A role's tools, which go by Claude Code's names.

use super::{
    claude_code::{facts::FACTS, names},
    vocabulary::{meant_by, scope, without_scope},
};
use crate::model::Capabilities;

/// A tool under Claude Code's name for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tool {
    pub name: String,
    /// `git diff:*` for `Bash(git diff:*)`.
    pub scope: Option<String>,
    pub grants: Capabilities,
    pub is_known: bool,
}

impl Tool {
    /// The harness whose names a role uses.
    pub const NAMED_BY: &str = "Claude Code";

    pub const EVERY_SERVER: &str = "mcp__*";

    /// From a name in any letter case.
    pub fn named(typed: &str) -> Self {
        let bare = without_scope(typed);
        let name = FACTS
            .find(bare)
            .map_or(bare, |(name, _)| names::canonical(name));
        let known = names::capabilities_of(name).or((name == "*").then_some(Capabilities::ALL));
        Self {
            name: name.to_owned(),
            scope: scope(typed)
                .filter(|scope| !matches!(*scope, "" | "*" | "**"))
                .map(str::to_owned),
            // Copilot reads Claude Code's files too, and may know a name that Claude Code does not.
            grants: known.or_else(|| meant_by(name)).unwrap_or_default(),
            is_known: known.is_some(),
        }
    }

    /// What a role gets for its capabilities when it lists no tools.
    pub fn usual() -> Vec<Self> {
        [
            "Read",
            "Grep",
            "Glob",
            "Edit",
            "Write",
            "Bash",
            "WebFetch",
            "WebSearch",
            "Agent",
            "mcp__*",
        ]
        .map(Self::named)
        .into()
    }

    /// The server and, if one is named, its tool.
    pub(super) fn mcp(&self) -> Option<(&str, Option<&str>)> {
        let name = self.name.strip_prefix("mcp__")?;
        Some(
            name.split_once("__")
                .map_or((name, None), |(server, tool)| {
                    (server, Some(tool).filter(|tool| *tool != "*"))
                }),
        )
    }
}
