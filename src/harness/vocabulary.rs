//! Tools' names as people type them, in whichever harness they learnt them.

use super::{
    claude_code::facts::FACTS as CLAUDE_CODE,
    codex::facts::FACTS as CODEX,
    cursor::facts::FACTS as CURSOR,
    facts::{Facts, MCP},
    gemini_cli::facts::FACTS as GEMINI_CLI,
    kiro::facts::FACTS as KIRO,
    opencode::facts::FACTS as OPENCODE,
    roo_code::facts::FACTS as ROO_CODE,
    vscode_copilot::facts::FACTS as VSCODE_COPILOT,
};
use crate::model::Capabilities;

/// What a role's tools mean, and which outputs it has by default, rest on this list and its order. So
/// a further harness stays off it.
static SPOKEN: [&Facts; 8] = [
    &CLAUDE_CODE,
    &CODEX,
    &CURSOR,
    &VSCODE_COPILOT,
    &GEMINI_CLI,
    &OPENCODE,
    &ROO_CODE,
    &KIRO,
];

pub fn is_default_target(id: &str) -> bool {
    SPOKEN.iter().any(|facts| facts.id == id)
}

/// What a person who typed this name most likely meant.
pub(super) fn meant_by(tool: &str) -> Option<Capabilities> {
    let bare = without_scope(tool);
    match bare {
        "*" => Some(Capabilities::ALL),
        _ if bare.starts_with("mcp_") || bare.starts_with('@') => Some(MCP),
        _ => {
            let set = bare.split('/').next().unwrap_or(bare);
            let known = SPOKEN
                .iter()
                .find_map(|facts| facts.find(set))
                .map(|(_, grants)| grants);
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
    let inside = tool.split_once('(')?.1.trim_end();
    Some(inside.strip_suffix(')').unwrap_or(inside).trim())
}

/// Matches with `*` for any text and `?` for one character.
pub(super) fn wildcard(pattern: &str, text: &str) -> bool {
    let Some(first) = pattern.find(['*', '?']) else {
        return pattern == text;
    };
    text.starts_with(&pattern[..first])
        && (pattern[first..] == *"*"
            || crate::access::Pattern::regex(&crate::access::pattern::wildcards(pattern))
                .covers(text))
}
