//! An agent as one harness sees it, with its project's settings applied.

use super::{
    definition::Definition,
    facts::Facts,
    offer::{Offer, Reason},
    remark::{Remark, RemarkKind},
};
use crate::{
    access::{Access, Action, Answer, Autorun, AutorunKind, Pattern, Request, Script},
    document::{Fault, Node, Passage, Source, Span, file_name},
    model::{Capabilities, Capability, Target},
};
use std::sync::Arc;

#[derive(Clone)]
pub struct Reading {
    pub definition: Arc<Definition>,
    pub harness: Target,
    pub name: String,
    /// What it states, whether or not it loads.
    pub access: Arc<Access>,
    pub loaded: bool,
    pub remarks: Vec<Remark>,
    pub reasons: Vec<Reason>,
    pub unknown_tools: Vec<(String, Span)>,
    /// Where only some of the agents that it may call keep their own tools, those.
    pub(super) hands_over_to: Option<Vec<Pattern>>,
    /// Derived from `access`, once.
    capabilities: Capabilities,
}

impl std::ops::Deref for Reading {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.definition
    }
}

impl Reading {
    /// `remarks` are those that only show beside the settings.
    pub(super) fn new(
        definition: &Arc<Definition>,
        mut access: Access,
        offer: &Offer,
        remarks: Vec<Remark>,
    ) -> Self {
        for autorun in &mut access.autoruns {
            let is_its = |script: &&Script| autorun.target.contains(file_name(&script.source.path));
            autorun.scripts = definition.scripts.iter().filter(is_its).cloned().collect();
        }
        let capabilities = Capabilities::from(&access);
        let loaded = definition.loads
            && remarks
                .iter()
                .all(|remark| remark.kind != RemarkKind::NotLoaded);
        let is_second_cause =
            |remark: &&Remark| remark.kind == RemarkKind::NotLoaded && !definition.loads;
        let all = definition
            .remarks
            .iter()
            .chain(remarks.iter().filter(|remark| !is_second_cause(remark)));
        let mut remarks: Vec<Remark> = all
            .filter_map(|remark| remark.given(capabilities))
            .collect();
        if remarks
            .iter()
            .any(|remark| !remark.leaked.is_empty() && remark.kind != RemarkKind::ApprovalBypass)
        {
            remarks.retain(|remark| remark.kind != RemarkKind::NoLimit);
        }
        let reasons = offer.reasons.iter().map(|reason| Reason {
            capabilities: reason.capabilities & capabilities,
            ..reason.clone()
        });
        Self {
            definition: definition.clone(),
            harness: definition.facts.id,
            name: definition.name.clone(),
            access: Arc::new(access),
            loaded,
            remarks,
            reasons: reasons
                .filter(|reason| !reason.capabilities.is_empty())
                .collect(),
            unknown_tools: offer.unknown_tools.clone(),
            hands_over_to: None,
            capabilities,
        }
    }

    /// Stands for a file in which the harness finds no one agent.
    pub fn of_nothing(facts: &'static Facts, source: &Arc<Source>, fault: Option<Fault>) -> Self {
        let mut definition =
            Definition::new(facts, source, "", Node::default(), Passage::default());
        definition.loads = false;
        definition.remarks.extend(fault.map(|fault| {
            Remark::new(
                RemarkKind::NotLoaded,
                fault.span,
                "",
                fault.message,
                fault.help,
            )
        }));
        Self::new(
            &Arc::new(definition),
            Access::none(),
            &Offer::default(),
            Vec::new(),
        )
    }

    /// What it gets once it loads.
    pub fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    /// The first of its hooks that runs a command.
    pub fn hook(&self) -> Option<&Autorun> {
        let is_command =
            |it: &&Autorun| it.kind == AutorunKind::Hook && !it.target.starts_with("http");
        self.access.autoruns.iter().find(is_command)
    }

    /// What a ceiling on capabilities is held against. A hook is no tool, but runs commands all the same.
    pub fn with_hooks(&self) -> Capabilities {
        self.capabilities | Capabilities::from_iter(self.hook().map(|_| Capability::Shell))
    }

    /// What it really gets.
    pub fn effective(&self) -> Capabilities {
        if self.loaded {
            self.capabilities
        } else {
            Capabilities::NONE
        }
    }

    /// Where it gets a capability from, and in a few words how.
    pub fn reason_for(&self, capability: Capability) -> Option<(Span, &str)> {
        let mut reasons = self.reasons.iter();
        let given = reasons.find(|reason| reason.capabilities.has(capability));
        let hook = self.hook().filter(|_| capability == Capability::Shell);
        given
            .map(|reason| (reason.span.clone(), reason.text.as_str()))
            .or(hook.map(|hook| (hook.quote.span.clone(), "a hook runs commands")))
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

    /// What it gets although the file says otherwise.
    pub fn leaked(&self) -> Capabilities {
        let limits = self
            .remarks
            .iter()
            .filter(|remark| remark.kind != RemarkKind::ApprovalBypass);
        limits.map(|remark| remark.leaked).collect()
    }

    /// Whether it was given a way to hand work to this agent, which then uses its own tools.
    pub fn hands_over(&self, agent: &str) -> bool {
        self.facts.deniable.has(Capability::Delegate)
            && self
                .access
                .decide(&Request::new(Action::Delegate, agent))
                .answer()
                != Answer::Denied
            && self
                .hands_over_to
                .as_ref()
                .is_none_or(|names| names.iter().any(|name| name.covers(agent)))
    }

    /// Whether its shell runs only the commands on a list.
    pub fn has_confined_shell(&self) -> bool {
        self.access
            .decide(&Request::new(Action::Run, "any-program"))
            .answer()
            == Answer::Denied
    }

    pub fn meaning(&self) -> String {
        self.definition.meaning(self.loaded)
    }
}
