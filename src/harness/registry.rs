//! Every harness, and which of them claim a path.

use super::{
    claude_code, codex,
    contract::Harness,
    cursor,
    format::{Format, Kind, Place},
    gemini_cli, instructions, kiro, opencode, roo_code, vscode_copilot,
};
use crate::model::Target;
use std::sync::LazyLock;

pub static HARNESSES: &[&dyn Harness] = &[
    &claude_code::ClaudeCode,
    &codex::Codex,
    &cursor::Cursor,
    &vscode_copilot::Copilot,
    &gemini_cli::Gemini,
    &opencode::OpenCode,
    &roo_code::Roo,
    &kiro::Kiro,
];

pub fn named(id: &str) -> Option<&'static dyn Harness> {
    HARNESSES.iter().copied().find(|harness| harness.id() == id)
}

pub fn targets() -> Vec<Target> {
    HARNESSES.iter().map(|harness| harness.id()).collect()
}

/// The name that people know a harness by.
pub fn title(id: &str) -> &str {
    named(id).map_or(id, |harness| harness.facts().title)
}

/// A harness's format that takes a file.
#[derive(Clone, Copy)]
pub struct Claim {
    pub harness: &'static dyn Harness,
    pub format: &'static Format,
}

impl Claim {
    /// A file that the configuration names is read as though it stood in the harness's folder.
    pub fn place<'a>(&self, path: &'a str) -> Place<'a> {
        (self.format.claims)(path).unwrap_or(Place::configured(path))
    }
}

/// Whether a path has a part that some harness's files or folders start with. Most have none.
pub fn is_near_harness(path: &str) -> bool {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        HARNESSES
            .iter()
            .flat_map(|harness| harness.facts().signs)
            .chain(&instructions::FILE_NAMES)
            .copied()
            .collect()
    });
    let is_telling = |part: &str| {
        part.starts_with('.') || NAMES.iter().any(|name| name.eq_ignore_ascii_case(part))
    };
    path.split('/').any(is_telling) && !path.contains("node_modules/")
}

/// At most one format of each harness.
pub fn claims(path: &str) -> Vec<Claim> {
    let claim = |harness: &&'static dyn Harness| {
        let format = harness
            .formats()
            .iter()
            .find(|format| (format.claims)(path).is_some())?;
        Some(Claim {
            harness: *harness,
            format,
        })
    };
    if is_near_harness(path) {
        HARNESSES.iter().filter_map(claim).collect()
    } else {
        Vec::new()
    }
}

/// The kinds of component that a folder at `path` could hold, under the names that harnesses give them.
pub fn kinds_in_folder(path: &str) -> Vec<Kind> {
    const NAMES: [&str; 13] = [
        "settings.json",
        "mcp.json",
        "plugin.json",
        "x.rules",
        "x.md",
        "x.json",
        "x.toml",
        "x.js",
        "x.prompt.md",
        "agents/x.md",
        "SKILL.md",
        "x/SKILL.md",
        "skills/x/SKILL.md",
    ];
    let inside = NAMES.iter().filter(|_| is_near_harness(path));
    let claimed = inside.flat_map(|name| claims(&format!("{path}/{name}")));
    claimed.map(|claim| claim.format.kind).collect()
}
