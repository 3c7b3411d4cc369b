//! The tools that an agent is offered. Whatever they can't do is denied; settings decide the rest.

use crate::{
    access::{
        Action, Answer, Grant, Pattern,
        pattern::{ADDRESSES, SEARCHES},
    },
    document::{Quote, Span},
    model::{Capabilities, Capability},
};

#[derive(Clone, Debug, Default)]
pub struct Offer {
    pub reasons: Vec<Reason>,
    pub unknown_tools: Vec<(String, Span)>,
    /// What the tools can be asked for.
    reach: Vec<(Action, Pattern)>,
}

/// Why an agent has some capabilities.
#[derive(Clone, Debug)]
pub struct Reason {
    pub capabilities: Capabilities,
    pub text: String,
    pub span: Span,
}

impl Offer {
    pub fn capabilities(&self) -> Capabilities {
        self.reasons
            .iter()
            .map(|reason| reason.capabilities)
            .collect()
    }

    /// Offers all of some capabilities.
    pub(super) fn add(&mut self, capabilities: Capabilities, why: impl Into<String>, span: Span) {
        self.extend(capabilities, &Pattern::ANY);
        self.explain(capabilities, why.into(), span);
    }

    /// Offers a listed tool, which reaches `targets`; with no `capabilities` its name is unknown.
    pub(super) fn add_tool(
        &mut self,
        name: &str,
        capabilities: Option<Capabilities>,
        targets: &Pattern,
        span: &Span,
    ) {
        let Some(capabilities) = capabilities else {
            return self.unknown_tools.push((name.to_owned(), span.clone()));
        };
        self.extend(capabilities, targets);
        let is_alike = |reason: &&mut Reason| {
            reason.capabilities == capabilities && reason.text.starts_with("tool ")
        };
        match self.reasons.iter_mut().find(is_alike) {
            Some(alike) => alike.text.extend([", ", name]),
            None => self.explain(capabilities, format!("tool {name}"), span.clone()),
        }
    }

    pub(super) fn extend(&mut self, capabilities: Capabilities, targets: &Pattern) {
        self.reach.extend(
            capabilities
                .iter()
                .map(|capability| (capability.action(), targets.clone())),
        );
    }

    pub(super) fn explain(&mut self, capabilities: Capabilities, text: String, span: Span) {
        let capabilities = capabilities - self.capabilities();
        if !capabilities.is_empty() {
            self.reasons.push(Reason {
                capabilities,
                text,
                span,
            });
        }
    }

    pub(super) fn withhold(&mut self, capabilities: Capabilities) {
        self.reach.retain(|(action, _)| {
            Capability::of(*action).is_none_or(|capability| !capabilities.has(capability))
        });
        self.reasons
            .iter_mut()
            .for_each(|reason| reason.capabilities = reason.capabilities - capabilities);
        self.reasons
            .retain(|reason| !reason.capabilities.is_empty());
    }

    /// The targets that are offered for an action; `None` if all are.
    pub(super) fn targets(&self, action: Action) -> Option<Vec<Pattern>> {
        let mut targets: Vec<Pattern> = self
            .reach
            .iter()
            .filter(|(its, _)| *its == action)
            .map(|(_, targets)| targets.clone())
            .collect();
        targets.sort();
        targets.dedup();
        let has = |pattern: &Pattern| targets.contains(pattern);
        let is_all = has(&Pattern::ANY) || has(&ADDRESSES) && has(&SEARCHES);
        (!is_all).then_some(targets)
    }

    /// Denies all that is not offered, because of `list`.
    pub(super) fn denials(&self, list: &Quote) -> impl Iterator<Item = Grant> {
        let denial = |action| {
            Some(
                Grant::implied(action, Pattern::ANY, Answer::Denied, list)
                    .except(self.targets(action)?)
                    .withholding_tool(),
            )
        };
        Action::GRANTED.into_iter().filter_map(denial)
    }
}
