//! What a harness is asked to write.

use super::{
    Facts, claude_code,
    facts::{self, MCP},
};
use crate::{
    document::emit,
    model::{Capabilities, Role},
};
use serde_json::Value;

/// The keys of an agent file, in order.
pub type Keys = serde_json::Map<String, Value>;

/// A tool under Claude Code's name for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    pub name: String,
    /// `git diff:*` for `Bash(git diff:*)`.
    pub scope: Option<String>,
    pub grants: Capabilities,
    pub is_known: bool,
}

impl Tool {
    /// From a name in any letter case.
    pub fn named(typed: &str) -> Self {
        let bare = facts::without_scope(typed);
        let name = claude_code::FACTS
            .find(bare)
            .map_or(bare, |(name, _)| claude_code::canonical(name));
        let known = claude_code::grant(name).or((name == "*").then_some(Capabilities::ALL));
        Self {
            name: name.to_owned(),
            scope: facts::scope(typed)
                .filter(|scope| !matches!(*scope, "" | "*" | "**"))
                .map(str::to_owned),
            // Copilot reads Claude Code's files too, and may know a name that Claude Code does not.
            grants: known.or_else(|| facts::meant_by(name)).unwrap_or_default(),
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

pub struct Brief<'a> {
    pub role: &'a Role,
    pub description: &'a str,
    pub prompt: &'a str,
    pub tools: Vec<Tool>,
    /// What the tools add up to: at most the role's capabilities.
    pub capabilities: Capabilities,
    /// Whether to write the role's `harness` keys.
    pub with_extra_keys: bool,
}

impl<'a> Brief<'a> {
    pub fn new(role: &'a Role, description: &'a str, prompt: &'a str) -> Self {
        let mut tools = Vec::new();
        let listed = role.allowed_tools.as_ref().map(|names| {
            names
                .iter()
                .map(|tool| Tool::named(&tool.name))
                .collect::<Vec<_>>()
        });
        for tool in listed
            .filter(|tools| tools.iter().all(|tool| tool.name != "*"))
            .unwrap_or_else(Tool::usual)
        {
            let denied = role
                .disallowed_tools
                .iter()
                .any(|denied| claude_code::denies(&Tool::named(&denied.name).name, &tool.name));
            if !denied && (tool.grants - role.capabilities).is_empty() && !tools.contains(&tool) {
                tools.push(tool);
            }
        }
        let capabilities = tools
            .iter()
            .filter(|tool| tool.is_known)
            .map(|tool| tool.grants)
            .collect();
        Self {
            role,
            description,
            prompt,
            tools,
            capabilities,
            with_extra_keys: true,
        }
    }

    /// The tools under one harness's names. `mcp` spells a server and, if there is one, its tool.
    pub(super) fn translated(
        &self,
        facts: &Facts,
        mcp: impl Fn(&str, Option<&str>) -> Option<String>,
    ) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for tool in &self.tools {
            let rows = facts.translations.iter().filter(|(claude, _)| {
                claude
                    .split_ascii_whitespace()
                    .any(|name| name == tool.name)
            });
            let built_in = rows
                .flat_map(|(_, native)| native.split(' '))
                .map(str::to_owned);
            let served = tool
                .mcp()
                .filter(|_| tool.grants == MCP)
                .and_then(|(server, tool)| mcp(server, tool));
            for name in built_in.chain(served) {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        names
    }

    /// `generated`, the turn limit and the role's own keys for this harness; null removes a key.
    pub(super) fn keys(&self, facts: &Facts, generated: Value) -> Keys {
        let mut keys = match generated {
            Value::Object(keys) => keys,
            _ => Keys::new(),
        };
        if let (Some(key), Some(turns)) = (facts.turn_key, self.role.max_turns) {
            keys.insert(key.to_owned(), turns.into());
        }
        let extra = self
            .role
            .extra_keys(facts.id)
            .filter(|_| self.with_extra_keys)
            .map_or(&[][..], |keys| keys.entries());
        for entry in extra
            .iter()
            .filter(|entry| !facts.text_keys.contains(&entry.key.as_str()))
        {
            keys.insert(entry.key.clone(), entry.node.to_json());
        }
        keys.retain(|_, value| !value.is_null());
        keys
    }

    /// A comment that sends readers to the role.
    pub(super) fn notice(&self) -> &'static str {
        "# Generated by persona-audit. Change the role, then run `persona-audit sync`.\n"
    }

    /// Front matter that suits every reader, and the prompt.
    pub(super) fn markdown(&self, keys: &Keys) -> String {
        let mut out = String::with_capacity(self.prompt.len() + 1024);
        out.extend(["---\n", self.notice()]);
        keys.iter()
            .for_each(|(key, value)| emit::yaml_entry(&mut out, 0, key, value));
        out.extend(["---\n\n", self.prompt, "\n"]);
        out
    }
}
