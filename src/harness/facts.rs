//! What we know of a harness, as data with its source.

use super::remark::{Remark, RemarkKind};
use crate::{
    document::Span,
    model::{Capabilities, Capability, Target},
};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

pub(super) const READ: Capabilities = Capabilities::of(&[Capability::Read]);
pub(super) const WRITE: Capabilities = Capabilities::of(&[Capability::Write]);
pub(super) const SHELL: Capabilities = Capabilities::of(&[Capability::Shell]);
pub(super) const NETWORK: Capabilities = Capabilities::of(&[Capability::Network]);
pub(super) const DELEGATE: Capabilities = Capabilities::of(&[Capability::Delegate]);
pub(super) const MCP: Capabilities = Capabilities::of(&[Capability::Mcp]);
pub(super) const NOTHING: Capabilities = Capabilities::NONE;

pub struct Facts {
    pub id: Target,
    pub title: &'static str,
    /// The version that these facts were checked against, and how.
    pub checked: &'static str,
    pub source: &'static str,
    /// Tool names, separated by spaces, under what they grant.
    pub tools: &'static [(Capabilities, &'static str)],
    /// Claude Code's names, and this harness's names for the same tools.
    pub translations: &'static [(&'static str, &'static str)],
    /// What an agent file can withhold.
    pub deniable: Capabilities,
    /// What an agent can be given.
    pub offerable: Capabilities,
    /// The key that limits turns.
    pub turn_key: Option<&'static str>,
    /// Whether an agent file can hold the shell to some commands.
    pub scopes_shell: bool,
    /// An agent with every tool that comes with the harness and can be delegated to.
    pub built_in_delegate: Option<&'static str>,
    /// The keys that hold an agent's description and instructions; a role's `harness` can't set them.
    pub text_keys: &'static [&'static str],
    /// Files and folders at a project's top that show the harness to be in use.
    pub signs: &'static [&'static str],
    /// Other harnesses that load this one's agent files.
    pub also_read_by: &'static [Target],
    /// How to state a limit here.
    pub limit_advice: &'static str,
    /// Whether one agent may be kept in two formats under one name, for two of its programs.
    pub has_twin_formats: bool,
    /// Whether users and extensions can add tools under any name.
    pub has_added_tools: bool,
    /// `tools`, under their names in lower case.
    pub(super) index: OnceLock<Index>,
}

type Index = FxHashMap<String, Vec<(&'static str, Capabilities)>>;

impl Facts {
    pub(super) fn tools(&self) -> impl Iterator<Item = (&'static str, Capabilities)> + use<> {
        self.tools
            .iter()
            .flat_map(|(grants, names)| names.split_ascii_whitespace().map(|name| (name, *grants)))
    }

    fn namesakes(&self, tool: &str) -> &[(&'static str, Capabilities)] {
        let index = self.index.get_or_init(|| {
            let mut index = Index::default();
            for (name, grants) in self.tools() {
                index
                    .entry(name.to_ascii_lowercase())
                    .or_default()
                    .push((name, grants));
            }
            index
        });
        index
            .get(&tool.to_ascii_lowercase())
            .map_or(&[], Vec::as_slice)
    }

    /// What the tool of exactly this name grants.
    pub(super) fn capabilities_of(&self, tool: &str) -> Option<Capabilities> {
        self.namesakes(tool)
            .iter()
            .find(|(name, _)| *name == tool)
            .map(|(_, grants)| *grants)
    }

    /// The tool of this name in any letter case: its true spelling, and what it grants.
    pub(super) fn find(&self, tool: &str) -> Option<(&'static str, Capabilities)> {
        self.namesakes(tool).first().copied()
    }

    /// Whether two files are one agent in two formats.
    pub fn are_twins(&self, one: &str, other: &str) -> bool {
        let [first, second] = [one, other].map(|path| path.rsplit_once('.').map(|(stem, _)| stem));
        self.has_twin_formats && one != other && first == second
    }

    /// Says that the harness drops an agent. `cause` follows "because".
    pub(super) fn rejection(&self, span: Span, cause: &str, help: impl Into<String>) -> Remark {
        let message = format!("{} does not load this agent, because {cause}", self.title);
        Remark::new(RemarkKind::NotLoaded, span, "", message, help)
    }
}
