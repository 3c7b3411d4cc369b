//! One agent as one harness sees it.

use super::{Facts, Keys, facts::wildcard};
use crate::{
    document::{Fault, Node, Passage, Span, front_matter, words::words, yaml},
    model::{Capabilities, Capability, Target, sha256_of_parts},
};

#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub harness: Target,
    pub name: String,
    /// Where the agent starts in its file, or its whole entry in a file of several.
    pub span: Span,
    /// What it gets once it loads.
    pub capabilities: Capabilities,
    pub grants: Vec<Grant>,
    pub unknown_tools: Vec<(String, Span)>,
    pub loaded: bool,
    pub remarks: Vec<Remark>,
    pub delegation: Option<Delegation>,
    pub description: Passage,
    pub prompt: Vec<Passage>,
    /// The keys that the harness saw.
    pub keys: Node,
    /// This agent's fault stops the project's other agents from loading.
    pub stops_project: bool,
    /// It only amends an agent file of the same name, if there is one.
    pub amends_namesake: bool,
}

/// Why an agent has some capabilities.
#[derive(Clone, Debug)]
pub struct Grant {
    pub capabilities: Capabilities,
    pub reason: String,
    pub span: Span,
}

/// Whom an agent can call, in a harness where delegation is a tool and not always on.
#[derive(Clone, Debug, Default)]
pub struct Delegation {
    /// Patterns of names, each allowed or not; the last match wins, and no match allows.
    pub rules: Vec<(String, bool)>,
}

impl Delegation {
    /// To any agent, or to those in `list` if it is one.
    pub(super) fn limited_to(list: Option<&Node>) -> Self {
        let allowed = list.filter(|list| list.is_list()).map(|list| {
            let names = list
                .items()
                .iter()
                .filter_map(Node::as_str)
                .map(|name| (name.to_owned(), true));
            std::iter::once(("*".to_owned(), false))
                .chain(names)
                .collect()
        });
        Self {
            rules: allowed.unwrap_or_default(),
        }
    }

    pub fn reaches(&self, name: &str) -> bool {
        self.rules
            .iter()
            .rev()
            .find(|(pattern, _)| wildcard(pattern, name))
            .is_none_or(|(_, allowed)| *allowed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    NotLoaded,
    /// The harness ignores a stated limit, and a right way to state it exists.
    LimitIgnored,
    /// The harness has no way to enforce a stated limit.
    Unenforced,
    NoLimit,
    ApprovalBypass,
}

/// Something that a reader noticed; the rules turn these into findings.
#[derive(Clone, Debug)]
pub struct Remark {
    pub kind: RemarkKind,
    pub span: Span,
    /// Tells this remark from others of its kind, wherever it stands.
    pub subject: String,
    pub message: String,
    pub help: String,
    /// What is granted in spite of a limit.
    pub leaked: Capabilities,
}

impl Remark {
    pub(super) fn new(
        kind: RemarkKind,
        span: Span,
        subject: &str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            span,
            subject: subject.to_owned(),
            message: message.into(),
            help: help.into(),
            leaked: Capabilities::NONE,
        }
    }

    /// `setting` is named as the user would find it, and `effect` completes the sentence.
    pub(super) fn bypass(span: Span, setting: &str, effect: &str) -> Self {
        let help = "remove it, or approve only the calls that are needed";
        Self::new(
            RemarkKind::ApprovalBypass,
            span,
            setting,
            format!("`{setting}` {effect}"),
            help,
        )
    }
}

impl Reading {
    /// Takes the name and description from `keys`, where they stand.
    pub(super) fn new(facts: &Facts, default_name: &str, keys: Node, prompt: Passage) -> Self {
        let name = keys
            .get("name")
            .and_then(Node::scalar)
            .filter(|name| !name.trim().is_empty());
        Self {
            harness: facts.id,
            name: name.unwrap_or(default_name).to_owned(),
            span: keys.entry("name").map_or(0..0, |entry| entry.span()),
            loaded: true,
            description: Passage::of(keys.get("description")),
            prompt: vec![prompt],
            keys,
            ..Self::default()
        }
    }

    pub fn unreadable(harness: Target, fault: Fault) -> Self {
        Self {
            harness,
            remarks: vec![Remark::new(
                RemarkKind::NotLoaded,
                fault.span,
                "",
                fault.message,
                fault.help,
            )],
            ..Self::default()
        }
    }

    /// Drops the text, where only what is granted needs keeping.
    pub fn grants_only(self) -> Self {
        Self {
            description: Passage::default(),
            prompt: Vec::new(),
            keys: Node::default(),
            ..self
        }
    }

    /// What the agent really gets.
    pub fn effective(&self) -> Capabilities {
        if self.loaded {
            self.capabilities
        } else {
            Capabilities::NONE
        }
    }

    pub(super) fn grant(
        &mut self,
        capabilities: Capabilities,
        reason: impl Into<String>,
        span: Span,
    ) {
        if !(capabilities - self.capabilities).is_empty() {
            self.grants.push(Grant {
                capabilities: capabilities - self.capabilities,
                reason: reason.into(),
                span,
            });
            self.capabilities = self.capabilities | capabilities;
        }
    }

    /// Grants what a listed tool gives, or notes that its name is unknown.
    pub(super) fn grant_tool(&mut self, grants: Option<Capabilities>, name: &str, span: &Span) {
        match grants {
            Some(grants) if (grants - self.capabilities).is_empty() => {
                let alike = self.grants.iter_mut().find(|grant| {
                    grant.capabilities == grants && grant.reason.starts_with("tool ")
                });
                alike
                    .into_iter()
                    .for_each(|grant| grant.reason.extend([", ", name]));
            }
            Some(grants) => self.grant(grants, format!("tool {name}"), span.clone()),
            None => self.unknown_tools.push((name.to_owned(), span.clone())),
        }
    }

    pub(super) fn withhold(&mut self, capabilities: Capabilities) {
        self.capabilities = self.capabilities - capabilities;
        self.grants
            .iter_mut()
            .for_each(|grant| grant.capabilities = grant.capabilities - capabilities);
        self.grants.retain(|grant| !grant.capabilities.is_empty());
    }

    pub fn grant_of(&self, capability: Capability) -> Option<&Grant> {
        self.grants
            .iter()
            .find(|grant| grant.capabilities.has(capability))
    }

    pub fn remarks_of(&self, kind: RemarkKind) -> impl Iterator<Item = &Remark> {
        self.remarks
            .iter()
            .filter(move |remark| remark.kind == kind)
    }

    /// In how many ways it approves calls wholesale.
    pub fn bypasses(&self) -> usize {
        self.remarks_of(RemarkKind::ApprovalBypass).count()
    }

    /// Marks the agent as not loaded, unless an earlier cause has. `cause` follows "because".
    pub(super) fn reject(&mut self, span: Span, cause: &str, help: impl Into<String>) {
        if std::mem::take(&mut self.loaded) {
            let message = format!(
                "{} does not load this agent, because {cause}",
                super::title(self.harness)
            );
            self.remarks
                .push(Remark::new(RemarkKind::NotLoaded, span, "", message, help));
        }
    }

    /// Rejects the agent unless each of these keys holds text.
    pub(super) fn require_text(&mut self, keys: &[&str]) {
        for key in keys {
            let value = self.keys.get(key);
            if value
                .and_then(Node::as_str)
                .is_none_or(|text| text.trim().is_empty())
            {
                let span = value.map_or(self.span.clone(), |value| value.span.clone());
                self.reject(
                    span,
                    &format!("it has no `{key}` text"),
                    format!("give it a `{key}`"),
                );
            }
        }
    }

    pub(super) fn reject_utf16(&mut self, text: &crate::document::Text) {
        if text.was_utf16 {
            self.reject(0..0, "the file is UTF-16", "save it as UTF-8");
        }
    }

    /// Records a limit that does not hold, if the agent has any of the capabilities it was to deny.
    pub(super) fn leak(
        &mut self,
        kind: RemarkKind,
        denied: Capabilities,
        span: Span,
        subject: &str,
        cause: &str,
        help: &str,
    ) {
        let leaked = self.capabilities & denied;
        if !leaked.is_empty() {
            self.remarks.push(Remark {
                leaked,
                ..Remark::new(
                    kind,
                    span,
                    subject,
                    format!("{cause}, so the agent gets {leaked}"),
                    help,
                )
            });
        }
    }

    /// Notes that the agent inherits everything, unless it tried to state a limit.
    pub(super) fn note_no_limit(&mut self, facts: &Facts) {
        if self.remarks.iter().all(|remark| remark.leaked.is_empty()) {
            let message = format!(
                "no limit is stated, so {} gives this agent every tool",
                facts.title
            );
            self.remarks.push(Remark::new(
                RemarkKind::NoLimit,
                self.span.clone(),
                "",
                message,
                facts.limit_advice,
            ));
        }
    }

    /// What is granted although the file says otherwise.
    pub fn leaked(&self) -> Capabilities {
        self.remarks
            .iter()
            .map(|remark| remark.leaked)
            .collect::<Capabilities>()
            & self.capabilities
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
        self.prompt
            .iter()
            .map(|passage| passage.text.trim_matches('\n'))
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    /// A digest of the keys and words that the harness reads, whatever their styling. Lock records
    /// store it, so it must never change for an unchanged file.
    pub fn meaning(&self, facts: &Facts) -> String {
        let mut keys = self.keys_except(facts.text_keys);
        if let Some(serde_json::Value::String(tools)) = keys.get("tools").filter(|_| self.loaded) {
            keys["tools"] = tools.split(',').map(str::trim).collect();
        }
        keys.sort_keys();
        let state = if self.loaded { "loaded" } else { "not loaded" };
        let keys = serde_json::Value::Object(keys).to_string();
        sha256_of_parts([
            state,
            &keys,
            &words(&self.description.text),
            &words(&self.prompt_text()),
        ])
    }
}

/// Whether front matter with an agent's keys stands at or near the top.
pub(super) fn has_agent_keys(text: &str) -> bool {
    front_matter::displaced(text).is_some_and(|split| {
        let keys = yaml::top_level_parts(&text[split.header]);
        keys.iter().any(|(key, _)| {
            ["name", "description", "tools", "permission", "readonly"].contains(key)
        })
    })
}

/// The keys that the author of a broken header evidently meant: each part that parses by itself.
pub(super) fn salvage(text: &str, header: Span) -> Node {
    let source = yaml::without_tab_indents(&text[header.clone()]);
    let entries = yaml::top_level_parts(&source)
        .into_iter()
        .filter_map(|(_, part)| {
            let (source, offset) = (&source[part.clone()], header.start + part.start);
            let first_line = source.lines().next().unwrap_or_default();
            let parsed = yaml::parse(source, offset).or_else(|fault| {
                yaml::parse_repaired(first_line, offset, |_| true).unwrap_or(Err(fault))
            });
            parsed.ok()?.entries().first().cloned()
        });
    Node::new(crate::document::Value::Map(entries.collect()), header)
}

/// The keys and body of a file whose front matter a harness missed or refused.
pub(super) fn salvage_file(text: &str) -> (Node, Passage) {
    match front_matter::displaced(text) {
        Some(split) => (
            salvage(text, split.header),
            Passage::verbatim(text, split.body),
        ),
        None => (Node::default(), Passage::verbatim(text, 0..text.len())),
    }
}
