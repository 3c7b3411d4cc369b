//! What a harness is called, and where it keeps its files, is known only in `src/harness`.

use crate::support::project_path;
use std::fs;

/// In lower case. `cursor` alone is also a word.
const NAMES: [&str; 17] = [
    "claude",
    "codex",
    "copilot",
    "gemini",
    "opencode",
    "kiro",
    "roo code",
    "roo_code",
    ".roo/",
    ".roomodes",
    ".rooignore",
    ".cursor",
    "\"cursor\"",
    ".vscode",
    ".github/agents",
    ".mcp.json",
    "agents.md",
];

/// Paths from `src/`. Word lists hold what people write, which includes the harnesses' names.
const EXEMPT: [&str; 2] = ["harness/", "prose/words/"];

/// The lines of a file that decide something: not its comments, its tests, or the explanation and
/// examples in a rule's declaration.
fn code_lines(text: &str) -> Vec<(usize, &str)> {
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut is_declaration = false;
    let mut lines = Vec::new();
    for (index, line) in before_tests.lines().enumerate() {
        is_declaration |= line.contains(": Rule =") || line.contains(": Step =");
        if !is_declaration && !line.trim().starts_with("//") {
            lines.push((index + 1, line.trim()));
        }
        let ends_item = line.ends_with(';') && (!line.starts_with(' ') || line.ends_with(");"));
        is_declaration &= !ends_item;
    }
    lines
}

fn names_a_harness(line: &str) -> bool {
    // A key of AIOX's agent files.
    let line = line.replace("autoClaude", "");
    let lower = line.to_lowercase();
    let mut words = line.split(|letter: char| !letter.is_alphanumeric());
    NAMES.iter().any(|name| lower.contains(name)) || words.any(|word| word == "Cursor")
}

#[test]
fn no_code_outside_their_folders_names_a_harness() {
    let source = project_path("src");
    let mut offences = Vec::new();
    for entry in ignore::Walk::new(&source) {
        let path = entry.unwrap().into_path();
        let shown = path
            .strip_prefix(&source)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/");
        let is_exempt = EXEMPT.iter().any(|folder| shown.starts_with(folder));
        if !path.is_file() || is_exempt || shown.contains("tests") {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        for (number, line) in code_lines(&text) {
            if names_a_harness(line) {
                offences.push(format!("src/{shown}:{number}: {line}"));
            }
        }
    }
    assert!(
        offences.is_empty(),
        "ask the harness through its `Facts`, or take a sample from src/harness/examples.rs:\n{}",
        offences.join("\n")
    );
}
