//! Where a harness fills in environment variables, and how it spells one.

use crate::document::{Node, Span, json};

/// The end of a file's path, and what stands before a variable's name there. A closing brace follows it.
const SPELLINGS: [(&str, &str); 11] = [
    ("/.mcp.json", "${"),
    ("/.github/mcp.json", "${"),
    ("/.gemini/settings.json", "${"),
    ("/gemini-extension.json", "${"),
    ("/.kiro/settings/mcp.json", "${"),
    ("/.vscode/mcp.json", "${env:"),
    ("/.cursor/mcp.json", "${env:"),
    ("/.roo/mcp.json", "${env:"),
    ("/opencode.json", "{env:"),
    ("/opencode.jsonc", "{env:"),
    ("/.claude-plugin/plugin.json", "${"),
];

const SERVER_KEYS: [&str; 3] = ["mcpServers", "servers", "mcp"];

pub struct Variable {
    pub name: String,
    /// As it is written in the file.
    pub reference: String,
}

/// One to stand for the text at `span`, if that is in a server's entry and the harness would fill it in.
pub fn variable_for(path: &str, text: &str, span: &Span) -> Option<Variable> {
    let path = format!("/{path}");
    let (_, opening) = SPELLINGS
        .iter()
        .find(|(ending, _)| path.ends_with(ending))?;
    let route = route_to(
        &json::parse(text, json::Dialect::Commented).ok()?,
        span.start,
    );
    let [servers, inside @ ..] = &route[..] else {
        return None;
    };
    let key = inside
        .last()
        .filter(|_| SERVER_KEYS.contains(&servers.as_str()))?;
    let is_name =
        |letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_';
    // A name that two servers share would hand one of them the other's credential.
    let is_own_name = key.starts_with(char::is_uppercase)
        && key.chars().all(is_name)
        && text.matches(&format!("\"{key}\"")).count() == 1;
    let mut name = match is_own_name {
        true => key.clone(),
        false => format!("MCP_{}", inside.join("_"))
            .to_uppercase()
            .replace(|letter| !is_name(letter), "_"),
    };
    let reference = |name: &str| format!("{opening}{name}}}");
    while text.contains(&reference(&name)) {
        name += "_2";
    }
    Some(Variable {
        reference: reference(&name),
        name,
    })
}

/// The keys that lead to the value at `offset`.
fn route_to(node: &Node, offset: usize) -> Vec<String> {
    let Some(entry) = node
        .entries()
        .iter()
        .find(|entry| entry.node.span.contains(&offset))
    else {
        return Vec::new();
    };
    [vec![entry.key.clone()], route_to(&entry.node, offset)].concat()
}
