//! One role by itself, apart from any repository.

use super::{
    assessment::distinguish,
    discovery::Discovery,
    judge::Judge,
    load::{self, Examined},
    read_backs::read_backs,
    verdict::Verdict,
};
use crate::{
    compile::{self, Compiled},
    document::{Fault, Text},
    harness::Projects,
    model::{Config, Finding, Role, Target, project_of_role},
    rules::{self, Agent, Build, Subject, Team},
};
use std::sync::Arc;

pub struct Spec {
    examined: Arc<Examined>,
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
        config: &Config,
        targets: Option<Vec<Target>>,
    ) -> Self {
        Self::in_project(project_of_role(path), path, text, config, targets)
    }

    /// The same for a `path` that is not from the repository's root.
    pub fn in_project(
        project: &str,
        path: &str,
        text: (Text, Option<Fault>),
        config: &Config,
        targets: Option<Vec<Target>>,
    ) -> Self {
        let examined = load::role(
            &path.into(),
            text,
            Discovery::of(config).classify(path).role.flatten(),
        );
        let agent = &examined.agent;
        let mut findings = examined.findings().clone();
        let compiled = agent.valid_role().map(|role| {
            let role = &Role {
                targets: targets.or_else(|| role.targets.clone()),
                project: project.to_owned(),
                ..role.clone()
            };
            let compiled = compile::compile(role, config);
            let read_backs = &read_backs(
                role,
                &compiled,
                &Projects::default(),
                &[],
                &Default::default(),
            );
            findings.extend(load::findings(&Subject::Build(&Build {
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
            config,
            ceiling: config.core.ceiling(),
        };
        findings.extend(
            rules::check(&Subject::Team(&team))
                .into_iter()
                .map(Arc::new),
        );
        Self {
            findings: distinguish(findings),
            examined,
            compiled,
        }
    }

    pub fn agent(&self) -> &Agent {
        &self.examined.agent
    }

    pub fn role(&self) -> Option<&Role> {
        self.agent().valid_role()
    }

    pub fn verdict(&self, config: &Config) -> Verdict {
        Verdict::judged(self.findings.iter(), Judge::today(config), 1)
    }
}
