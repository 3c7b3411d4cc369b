//! Which tools an agent or a session is offered.

use super::names::{self, capabilities_of};
use crate::{
    access::{Action, Answer, Grant, Pattern},
    document::{Entry, Node, Quote, Span},
    harness::{
        definition::Definition,
        facts::{MCP, WRITE},
        limits,
        offer::Offer,
        remark::{Remark, RemarkKind},
        vocabulary::without_scope,
    },
    model::Capability,
};
use rustc_hash::FxHashMap;

pub type Names<'a> = Vec<(&'a str, Span)>;

pub fn listed<'a>(text: &str, keys: &'a Node, key: &str) -> Option<Names<'a>> {
    keys.get(key)
        .map(|node| limits::names(text, node, limits::comma_or_space))
}

pub fn memory(keys: &Node) -> Option<&Entry> {
    keys.entry("memory")
        .filter(|memory| matches!(memory.node.as_str(), Some("project" | "user" | "local")))
}

pub fn servers(keys: &Node) -> Option<&Entry> {
    keys.entry("mcpServers")
        .filter(|servers| !servers.node.items().is_empty() || !servers.node.entries().is_empty())
}

/// Built-in tools that a deny takes away whole, each with that deny.
pub type Removed = FxHashMap<&'static str, Quote>;

/// Tools as they are listed, and those of them that no deny removes.
#[derive(Default)]
pub struct Tools {
    listed: Offer,
    pub offered: Offer,
    /// For an action, the first deny that took one of its tools.
    removals: FxHashMap<Action, Quote>,
    pub remarks: Vec<Remark>,
}

impl Tools {
    pub fn of_session(removed: &Removed) -> Self {
        let mut tools = Self::default();
        tools.add_unlisted(&names::DEFAULT, "", &(0..0), removed);
        tools
    }

    /// `removed` holds the settings' denies and the agent's own.
    pub fn of_agent(agent: &Definition, removed: &Removed) -> Self {
        let mut tools = Self::default();
        let listed = listed(&agent.source.text, &agent.keys, "tools");
        match listed
            .as_ref()
            .map(|listed| (listed, listed.iter().find(|(name, _)| *name == "*")))
        {
            None => tools.add_unlisted(&names::DEFAULT, "no `tools` list", &agent.span, removed),
            Some((_, Some((_, star)))) => {
                tools.add_unlisted(&names::DEFAULT, "`tools` holds `*`", star, removed)
            }
            Some((listed, None)) => listed
                .iter()
                .for_each(|(name, span)| tools.add_listed(name, span, removed)),
        }
        if let Some(memory) = memory(&agent.keys) {
            let before = tools.offered.capabilities();
            tools.add_unlisted(
                &["Read", "Write", "Edit"],
                "`memory` adds Read, Write and Edit",
                &memory.span(),
                removed,
            );
            let (cause, help) = (
                "`memory` adds tools that `tools` omits",
                "add `disallowedTools: Write, Edit`, or remove `memory`",
            );
            tools.remarks.extend(
                Remark::new(RemarkKind::Unenforced, memory.span(), "memory", cause, help)
                    .leaking(WRITE - before),
            );
        }
        if let Some(servers) = servers(&agent.keys) {
            let maps = std::iter::once(&servers.node).chain(servers.node.items());
            let inline = maps
                .flat_map(Node::entries)
                .map(|server| server.key.as_str());
            for server in inline.chain(servers.node.strings()) {
                tools.admit(&format!("mcp__{server}"), removed);
            }
            tools.offered.explain(
                MCP,
                "`mcpServers` adds its tools".to_owned(),
                servers.key_span.clone(),
            );
        }
        tools
    }

    /// Whether a known tool is offered.
    fn admit(&mut self, tool: &str, removed: &Removed) -> bool {
        let (grants, targets) = (
            capabilities_of(tool).unwrap_or_default(),
            names::targets(tool),
        );
        self.listed.extend(grants, &targets);
        let Some(deny) = removed.get(names::canonical(tool)) else {
            self.offered.extend(grants, &targets);
            return true;
        };
        for action in grants.iter().map(Capability::action) {
            self.removals.entry(action).or_insert(deny.clone());
        }
        false
    }

    fn add_unlisted(&mut self, tools: &[&str], why: &str, span: &Span, removed: &Removed) {
        let offered = tools
            .iter()
            .filter(|tool| self.admit(tool, removed))
            .filter_map(|tool| capabilities_of(tool))
            .collect();
        self.offered.explain(offered, why.to_owned(), span.clone());
    }

    fn add_listed(&mut self, name: &str, span: &Span, removed: &Removed) {
        let tool = without_scope(name);
        if !names::RETIRED.contains(&tool) && self.admit(tool, removed) {
            self.offered
                .add_tool(name, capabilities_of(tool), &names::targets(tool), span);
        }
    }

    /// Denies what a deny of a whole tool took away, then what `list` leaves out.
    pub fn denials(&self, list: Option<&Quote>) -> Vec<Grant> {
        let removed = Action::GRANTED.into_iter().filter_map(|action| {
            let deny = Grant::stated(
                action,
                Pattern::ANY,
                Answer::Denied,
                self.removals.get(&action)?,
            );
            Some(
                deny.except(self.offered.targets(action)?)
                    .withholding_tool(),
            )
        });
        removed
            .chain(list.into_iter().flat_map(|list| self.listed.denials(list)))
            .collect()
    }
}
