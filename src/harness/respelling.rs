//! Fixes for an agent's ignored limits: each is stated again in its own harness's words.

use super::{
    definition::Definition,
    limits::{bare_key, comma_or_space, is_allow_list, is_deny_list, is_turn_limit, names},
    remark::{Remark, RemarkKind},
    vocabulary::{wildcard, without_scope},
};
use crate::{
    document::{Entry, Replacement, edit},
    model::{Capabilities, Capability, Fix},
};
use serde_json::Value;
use std::sync::Arc;

/// How a harness's agents state limits.
pub(super) struct Spelling {
    /// The key of a list of the only tools to offer.
    pub allow_list: Option<&'static str>,
    /// The key of a list of tools to withhold.
    pub deny_list: Option<&'static str>,
    /// Whether such a list may be one string, with commas.
    pub takes_string: bool,
    /// The names that stand for all of a capability, separated by spaces.
    pub classes: &'static [(Capability, &'static str)],
    /// A key and its value that withhold these capabilities.
    pub denial: fn(&Self, Capabilities) -> (&'static str, Value),
}

impl Spelling {
    pub fn names(&self, capabilities: Capabilities) -> Vec<&'static str> {
        let wanted = self
            .classes
            .iter()
            .filter(|(class, _)| capabilities.has(*class));
        wanted.flat_map(|(_, names)| names.split(' ')).collect()
    }

    /// Gives a fix to each of the agent's ignored limits that can have one.
    pub fn propose(&self, agent: &mut Definition) {
        let mut remarks = std::mem::take(&mut agent.remarks);
        for remark in &mut remarks {
            if remark.kind == RemarkKind::LimitIgnored && remark.fix.is_none() {
                remark.fix = self.fix(agent, remark);
            }
        }
        agent.remarks = remarks;
    }

    fn fix(&self, agent: &Definition, remark: &Remark) -> Option<Arc<Fix>> {
        let mut entries = agent.keys.entries().iter();
        let entry = entries.find(|entry| entry.span().contains(&remark.span.start))?;
        if entry.key_span.start == remark.span.start {
            self.renamed_key(agent, entry)
                .or_else(|| self.added_denial(agent, remark.leaked))
        } else if Some(entry.key.as_str()) == self.deny_list {
            self.renamed_tool(agent, remark)
        } else {
            None
        }
    }

    fn renamed_key(&self, agent: &Definition, entry: &Entry) -> Option<Arc<Fix>> {
        let is_own_tool = |name: &str| {
            agent.facts.capabilities_of(without_scope(name)).is_some()
                || name.starts_with("mcp__") && self.takes_string
        };
        let tools = names("", &entry.node, comma_or_space);
        let is_usable = (entry.node.is_list() || self.takes_string)
            && !tools.is_empty()
            && tools.iter().all(|(name, _)| is_own_tool(name));
        let key = match bare_key(entry).as_str() {
            key if is_turn_limit(key) => agent.facts.turn_key?,
            key if is_usable && is_allow_list(key) => self.allow_list?,
            key if is_usable && is_deny_list(key) => self.deny_list?,
            _ => return None,
        };
        if agent.keys.get(key).is_some() {
            return None;
        }
        let start = entry.key_span.start
            + agent
                .source
                .text
                .get(entry.key_span.clone())?
                .find(&entry.key)?;
        Some(Fix::replacing(
            format!("call the key `{key}`"),
            Replacement::new(start..start + entry.key.len(), key),
        ))
    }

    fn added_denial(&self, agent: &Definition, denied: Capabilities) -> Option<Arc<Fix>> {
        let (key, value) = (self.denial)(self, denied);
        if denied.is_empty() || agent.keys.get(key).is_some() {
            return None;
        }
        let text = &agent.source.text;
        let edited = edit::set(text, &agent.keys, &[key], &value);
        Some(Fix::replacing(
            format!("state the limit under `{key}`"),
            Replacement::between(text, &edited),
        ))
    }

    fn renamed_tool(&self, agent: &Definition, remark: &Remark) -> Option<Arc<Fix>> {
        let typed = without_scope(&remark.subject);
        let span = remark.span.start..remark.span.start + typed.len();
        if agent.source.text.get(span.clone()) != Some(typed) {
            return None;
        }
        let pattern = typed.to_lowercase();
        let mut meant = self.names(Capabilities::ALL);
        meant.retain(|name| wildcard(&pattern, &name.to_lowercase()));
        if meant.is_empty() {
            meant = agent
                .facts
                .find(typed)
                .map_or_else(|| self.names(remark.leaked), |(name, _)| vec![name]);
        }
        if meant.is_empty() || meant.len() > 1 && !self.takes_string {
            return None;
        }
        let names = meant.join(", ");
        Some(Fix::replacing(
            format!("write `{names}`"),
            Replacement::new(span, names),
        ))
    }
}
