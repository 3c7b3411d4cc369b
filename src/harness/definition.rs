//! An agent as its file states it, before any settings.

use super::{
    facts::Facts,
    hooks,
    offer::Offer,
    part::Part,
    remark::{Remark, RemarkKind},
    servers,
    settings::Stated,
};
use crate::{
    access::{Autorun, Script},
    document::{Node, Passage, Quote, Source, Span, words::words},
    model::{Capabilities, sha256_of_parts},
    prose::{self, Claim},
};
use std::sync::{Arc, OnceLock};

const SERVER_KEYS: [&str; 3] = ["mcpServers", "mcp-servers", "mcp_servers"];

/// The keys of an agent file, in order.
pub type Keys = serde_json::Map<String, serde_json::Value>;

pub struct Definition {
    pub facts: &'static Facts,
    pub source: Arc<Source>,
    pub name: String,
    /// Where the agent starts in its file, or its whole entry in a file of several.
    pub span: Span,
    /// The keys that the harness saw; in a file that it refuses, those that were meant.
    pub keys: Node,
    pub description: Passage,
    pub prompt: Vec<Passage>,
    pub(super) offer: Offer,
    pub(super) remarks: Vec<Remark>,
    /// Whether the file itself gives the harness no cause to drop it.
    pub(super) loads: bool,
    /// Its fault stops the project's other agents from loading.
    pub stops_project: bool,
    /// It only amends an agent file of the same name, if there is one.
    pub amends_namesake: bool,
    /// The skills that it is started with.
    pub(super) preloads: Vec<Part>,
    /// The committed files that its autoruns run.
    pub(super) scripts: Vec<Script>,
    claims: OnceLock<Vec<(usize, Claim)>>,
}

impl Definition {
    /// Takes the name and the description from `keys`, where they stand.
    pub(super) fn new(
        facts: &'static Facts,
        source: &Arc<Source>,
        default_name: &str,
        keys: Node,
        prompt: Passage,
    ) -> Self {
        let name = keys
            .get("name")
            .and_then(Node::scalar)
            .filter(|name| !name.trim().is_empty());
        Self {
            facts,
            source: source.clone(),
            name: name.unwrap_or(default_name).to_owned(),
            span: keys.entry("name").map_or(0..0, |entry| entry.span()),
            description: Passage::of(keys.get("description")),
            prompt: vec![prompt],
            keys,
            offer: Offer::default(),
            remarks: Vec::new(),
            loads: true,
            stops_project: false,
            amends_namesake: false,
            preloads: Vec::new(),
            scripts: Vec::new(),
            claims: OnceLock::new(),
        }
    }

    /// Whether a file's text leaves room for `declared_autoruns` to find any, which spares parsing it.
    pub(super) fn may_start(text: &str) -> bool {
        SERVER_KEYS
            .iter()
            .chain(&["hooks", "skills", "\\u", "\\x"])
            .any(|key| memchr::memmem::find(text.as_bytes(), key.as_bytes()).is_some())
    }

    /// Its hooks and servers and the commands of its skills, whether or not its harness starts them.
    pub(super) fn declared_autoruns(&self) -> Vec<Autorun> {
        let top = Stated::top(&self.source, &self.keys);
        let mut all = hooks::in_any_shape(&top);
        all.extend(SERVER_KEYS.iter().flat_map(|key| servers::under(&top, key)));
        all.extend(
            self.preloads
                .iter()
                .flat_map(|skill| skill.autoruns.clone()),
        );
        all
    }

    /// The stretches of its file that are configuration, and no prose.
    pub fn configuration(&self) -> impl Iterator<Item = Span> {
        let entries = self.keys.entries().iter();
        entries
            .filter(|entry| !self.facts.text_keys.contains(&entry.key.as_str()))
            .map(|entry| entry.span())
    }

    /// A key with its value, or the agent's start if it has no such key.
    pub(super) fn quote(&self, key: &str) -> Quote {
        self.source.quote(
            self.keys
                .entry(key)
                .map_or(self.span.clone(), |entry| entry.span()),
        )
    }

    /// Marks the agent as not loaded, unless an earlier cause has. `cause` follows "because".
    pub(super) fn reject(&mut self, span: Span, cause: &str, help: impl Into<String>) {
        if std::mem::take(&mut self.loads) {
            self.remarks.push(self.facts.rejection(span, cause, help));
        }
    }

    /// The first of these keys that holds no text, as a cause to reject the agent.
    pub(super) fn lacking_text(&self, keys: &[&str]) -> Option<(Span, String, String)> {
        let key = keys.iter().find(|key| {
            self.keys
                .text_of(key)
                .is_none_or(|text| text.trim().is_empty())
        })?;
        let span = self
            .keys
            .get(key)
            .map_or(self.span.clone(), |value| value.span.clone());
        Some((
            span,
            format!("it has no `{key}` text"),
            format!("give it a `{key}`"),
        ))
    }

    pub(super) fn require_text(&mut self, keys: &[&str]) {
        if let Some((span, cause, help)) = self.lacking_text(keys) {
            self.reject(span, &cause, help);
        }
    }

    pub(super) fn reject_utf16(&mut self) {
        if self.source.text.was_utf16 {
            self.reject(0..0, "the file is UTF-16", "save it as UTF-8");
        }
    }

    /// Records a limit on `denied` that the harness ignores, although there is a way to state it.
    pub(super) fn ignores(
        &mut self,
        denied: Capabilities,
        span: Span,
        subject: &str,
        cause: &str,
        help: &str,
    ) {
        self.remarks.extend(
            Remark::new(RemarkKind::LimitIgnored, span, subject, cause, help).leaking(denied),
        );
    }

    /// The same for a limit that the harness has no way to enforce.
    pub(super) fn cannot_enforce(
        &mut self,
        denied: Capabilities,
        span: Span,
        subject: &str,
        cause: &str,
        help: &str,
    ) {
        self.remarks.extend(
            Remark::new(RemarkKind::Unenforced, span, subject, cause, help).leaking(denied),
        );
    }

    /// Says that the agent inherits everything. It is dropped if the agent tried to state a limit.
    pub(super) fn no_limit(&self) -> Remark {
        let message = format!(
            "no limit is stated, so {} gives this agent every tool",
            self.facts.title
        );
        Remark::new(
            RemarkKind::NoLimit,
            self.span.clone(),
            "",
            message,
            self.facts.limit_advice,
        )
    }

    /// Everything that it says to the model.
    pub fn prose(&self) -> impl Iterator<Item = &Passage> {
        std::iter::once(&self.description).chain(&self.prompt)
    }

    /// What its prose claims, each with the position of its passage. Settings have no bearing on it.
    pub fn claims(&self) -> &[(usize, Claim)] {
        self.claims.get_or_init(|| prose::claims_in(self.prose()))
    }

    pub fn keys_except(&self, left_out: &[&str]) -> Keys {
        let kept = self
            .keys
            .entries()
            .iter()
            .filter(|entry| !left_out.contains(&entry.key.as_str()));
        kept.map(|entry| (entry.key.clone(), entry.node.to_json()))
            .collect()
    }

    pub fn prompt_text(&self) -> String {
        let parts = self
            .prompt
            .iter()
            .map(|passage| passage.text.trim_matches('\n'));
        parts
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    /// A digest of the keys and words that the harness reads, whatever their styling. Lock records
    /// store it, so it must never change for an unchanged file.
    pub(super) fn meaning(&self, is_loaded: bool) -> String {
        let mut keys = self.keys_except(self.facts.text_keys);
        if let Some(serde_json::Value::String(tools)) = keys.get("tools").filter(|_| is_loaded) {
            keys["tools"] = tools.split(',').map(str::trim).collect();
        }
        keys.sort_keys();
        let state = if is_loaded { "loaded" } else { "not loaded" };
        let keys = serde_json::Value::Object(keys).to_string();
        sha256_of_parts([
            state,
            &keys,
            &words(&self.description.text),
            &words(&self.prompt_text()),
        ])
    }
}
