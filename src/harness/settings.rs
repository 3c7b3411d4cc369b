//! A project's settings files, which bear on every agent in it.

use super::{Remark, facts::wildcard};
use crate::document::{Fault, Node, Text, json};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The file's path from the project folder.
    pub name: String,
    /// Null where the harness discards the file.
    pub tree: Node,
    pub remarks: Vec<Remark>,
    /// A file that only counts if another settings file names it.
    pub needs_mention: bool,
}

/// The settings files of one harness in one project folder.
#[derive(Clone, Debug, Default)]
pub struct Project(pub Vec<Arc<Settings>>);

impl Project {
    pub(super) fn trees(&self) -> impl Iterator<Item = &Node> {
        self.0.iter().map(|settings| &settings.tree)
    }

    /// The value that the last file gives.
    pub(super) fn at(&self, route: &[&str]) -> Option<&Node> {
        self.trees().filter_map(|tree| tree.at(route)).last()
    }

    /// Whether the harness loads this file.
    pub fn applies(&self, settings: &Settings) -> bool {
        let mut mentioned = self
            .trees()
            .flat_map(|tree| tree.strings_at(&["policyPaths"]));
        !settings.needs_mention
            || mentioned.any(|(path, _)| settings.name.starts_with(path.trim_start_matches("./")))
    }
}

impl Settings {
    pub(super) fn new(name: &str, tree: Node) -> Self {
        Self {
            name: name.to_owned(),
            tree,
            ..Self::default()
        }
    }

    /// A JSON file, comments allowed. Editors keep much else in such files, so a syntax error
    /// only matters if the text holds one of the `keywords`.
    pub(super) fn commented(name: &str, text: &Text, keywords: &[&str]) -> Result<Self, Fault> {
        match json::parse(text, json::Dialect::Commented) {
            Err(fault) if keywords.iter().any(|keyword| text.contains(keyword)) => Err(fault),
            parsed => Ok(Self::new(name, parsed.unwrap_or_default())),
        }
    }

    /// Remarks on each member of the list at `route` that `is_blanket` picks.
    pub(super) fn flag_members(
        &mut self,
        route: &[&str],
        effect: &str,
        is_blanket: impl Fn(&str) -> bool,
    ) {
        let blanket = self
            .tree
            .strings_at(route)
            .filter(|(member, _)| is_blanket(member));
        self.remarks.extend(blanket.map(|(member, span)| {
            Remark::bypass(span, &format!("{}: {member}", route.join(".")), effect)
        }));
    }

    /// Remarks on the value at `route` if it is one of `values`.
    pub(super) fn flag_value(&mut self, route: &[&str], values: &[&str], effect: &str) {
        if let Some(node) = self.tree.at(route)
            && let Some(value) = node.scalar().filter(|value| values.contains(value))
        {
            self.remarks.push(Remark::bypass(
                node.span.clone(),
                &format!("{}: {value}", route.join(".")),
                effect,
            ));
        }
    }

    pub(super) fn mcp_servers(&self) -> Vec<String> {
        self.tree
            .get("mcpServers")
            .map_or(&[][..], Node::entries)
            .iter()
            .map(|server| server.key.clone())
            .collect()
    }

    /// Remarks on each MCP server whose list under `key` holds `*`.
    pub(super) fn flag_mcp_wildcards(&mut self, key: &str) {
        for server in self.mcp_servers() {
            self.flag_members(
                &["mcpServers", &server, key],
                "approves every tool of that server",
                |tool| tool == "*",
            );
        }
    }
}

pub(super) const APPROVES_COMMANDS: &str = "approves any command without asking";

/// Whether approving every command that starts with `prefix` approves any code at all.
pub(super) fn runs_anything(prefix: &str) -> bool {
    const INTERPRETERS: &str = "sh bash zsh fish dash pwsh powershell cmd python python? python?.* node deno bun ruby perl php eval exec env sudo xargs";
    let mut words = prefix.split_whitespace();
    let Some(program) = words.next().map(crate::document::file_name) else {
        return true;
    };
    INTERPRETERS
        .split(' ')
        .any(|pattern| wildcard(pattern, program))
        && words.all(|word| ["-c", "-e", "-p", "-", "--eval"].contains(&word))
}
