//! Files that look like a coding tool's configuration, and that no format claims.

use super::plugins::may_be_in_plugin;
use crate::document::{self, front_matter, yaml};

/// Other tools' folders and files.
const OTHER_TOOLS: [&str; 34] = [
    ".opencode.json",
    ".windsurf",
    ".windsurfrules",
    ".codeium",
    ".continue",
    ".cline",
    ".amazonq",
    ".junie",
    ".aider.conf.yml",
    ".zed",
    ".trae",
    ".kilocode",
    ".kilo",
    ".kilocodemodes",
    ".qwen",
    ".factory",
    ".augment",
    ".goose",
    ".goosehints",
    ".crush",
    ".crush.json",
    ".agent",
    ".codebuddy",
    ".devin",
    ".openhands",
    ".qoder",
    ".amp",
    ".warp",
    ".pi",
    ".vibe",
    ".antigravity",
    ".copilot",
    ".iflow",
    ".claude.json",
];

/// Files that configure a tool wherever they stand.
const FILES: [&str; 12] = [
    "mcp.json",
    ".mcp.json",
    "mcp_config.json",
    "mcp-config.json",
    "mcp_settings.json",
    "claude_desktop_config.json",
    "gemini-extension.json",
    "hooks.json",
    "managed-settings.json",
    "SKILL.md",
    "crush.json",
    "copilot-setup-steps.yml",
];

/// The folders of our harnesses, in which any other configuration is worth a word.
const OWN_FOLDERS: [&str; 12] = [
    ".claude",
    ".codex",
    ".cursor",
    ".gemini",
    ".opencode",
    ".roo",
    ".kiro",
    ".kiro/settings",
    ".github/copilot",
    ".github/plugin",
    ".claude-plugin",
    ".agents",
];

/// Why such a file is not read; `None` for any other file.
pub fn why_unmodelled(path: &str) -> Option<&'static str> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    if !FILES.contains(&name) && !path.starts_with('.') && !path.contains("/.")
        || path.contains("node_modules/")
    {
        return None;
    }
    let extension = document::extension(name);
    let is_data = ["json", "jsonc", "toml", "yaml", "yml"].contains(&extension.as_str())
        && !name.starts_with("package")
        && name != "tsconfig.json";
    let is_other_tools = |part: &str| OTHER_TOOLS.contains(&part);
    if is_other_tools(name)
        || folder.split('/').any(is_other_tools) && (is_data || extension.starts_with("md"))
    {
        Some("it belongs to a tool that is not modelled")
    } else if FILES.contains(&name) {
        Some("no harness loads it from here")
    } else {
        let is_in_own = OWN_FOLDERS.iter().any(|own| folder.ends_with(own));
        (is_data && is_in_own).then_some("it is in a harness's folder, but is no file that we know")
    }
}

/// Whether a file's name or folder suggests a copy of an agent, a command or settings, such as a template.
pub fn may_be_stray(path: &str) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let is_in = |folders: &[&str]| folders.iter().any(|it| folder.ends_with(it));
    let has_word = |stem: &str, words: &[&str]| {
        let mut own = stem.split(['.', '-', '_', ' ']);
        own.any(|own| words.iter().any(|word| word.eq_ignore_ascii_case(own)))
    };
    let is_suggestive = match name.rsplit_once('.') {
        Some((stem, "json")) => {
            has_word(stem, &["settings", "hooks", "mcp"]) || is_in(&["agents", "hooks"])
        }
        Some((stem, "md")) => {
            has_word(stem, &["agent", "command", "prompt", "skill"])
                || is_in(&[".github/workflows"])
                || is_in(&OWN_FOLDERS)
        }
        _ => false,
    };
    is_suggestive && !path.contains("node_modules/") || may_be_in_plugin(path)
}

/// Whether such a file's text has the keys that grant something.
pub fn states_grants(text: &str) -> bool {
    const KEYS: [&str; 7] = [
        "tools",
        "allowed-tools",
        "allowedTools",
        "permissions",
        "permissionMode",
        "hooks",
        "mcpServers",
    ];
    match front_matter::split(text) {
        Some(split) => yaml::top_level_parts(&text[split.header])
            .iter()
            .any(|(key, _)| KEYS.contains(key)),
        None => {
            text.starts_with('{') && KEYS.iter().any(|key| text.contains(&format!("\"{key}\":")))
        }
    }
}
