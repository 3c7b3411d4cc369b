//! One role by itself, apart from any repository.

use super::{
    Policy, Scope, Verdict,
    inventory::{self, Definition},
    outputs::read_backs,
};
use crate::{
    compile::{self, Compiled},
    document::{Fault, Text},
    harness::Project,
    model::{Config, Finding, Role, Target},
    rules::{self, Agent, Build, Subject, Team},
};
use std::sync::Arc;

pub struct Spec {
    definition: Arc<Definition>,
    /// `None` if the role is invalid.
    pub compiled: Option<Compiled>,
    /// Before the configuration has its say.
    pub findings: Vec<Arc<Finding>>,
}

impl Spec {
    /// `targets` takes the place of the role's own.
    pub fn new(
        path: &str,
        text: (Text, Option<Fault>),
        scope: &Scope,
        config: &Config,
        targets: Option<Vec<Target>>,
    ) -> Self {
        let definition = inventory::role(&path.into(), text, scope.classify(path).role.flatten());
        let agent = &definition.agent;
        let mut findings = definition.findings().clone();
        let compiled = agent.valid_role().map(|role| {
            let role = &Role {
                targets: targets.or_else(|| role.targets.clone()),
                ..role.clone()
            };
            let compiled = compile::compile(role, config);
            let read_backs = &read_backs(role, &compiled, &|_| Project::default());
            findings.extend(inventory::findings(&Subject::Build(&Build {
                agent,
                role,
                compiled: &compiled,
                read_backs,
            })));
            compiled
        });
        let team = Team {
            members: vec![agent],
            excluded: Vec::new(),
            edited: Vec::new(),
            config,
            ceiling: config.core.ceiling(),
        };
        findings.extend(
            rules::check(&Subject::Team(&team))
                .into_iter()
                .map(Arc::new),
        );
        Self {
            findings: super::engine::distinguish(findings),
            definition,
            compiled,
        }
    }

    pub fn agent(&self) -> &Agent {
        &self.definition.agent
    }

    pub fn role(&self) -> Option<&Role> {
        self.agent().valid_role()
    }

    pub fn verdict(&self, config: &Config) -> Verdict {
        Verdict::judged(self.findings.iter(), Policy::today(config), 1)
    }
}
