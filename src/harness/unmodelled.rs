//! Files that look like a coding tool's configuration, and that no format claims.

use crate::document;

/// Other tools' folders and files.
const OTHER_TOOLS: [&str; 33] = [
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
