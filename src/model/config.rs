//! `persona-audit.yaml`.

#[cfg(test)]
use super::shapes;
use super::{
    capability::Capabilities,
    core::Core,
    exceptions::Exceptions,
    finding::Severity,
    globs::Globs,
    paths::Paths,
    policy::Policy,
    schema::{Names, capabilities, keyed, list, severities},
    target::Target,
    version::Requirement,
};
use crate::document::{Fault, Fields, Node, Span, Text, folders_above, parse_data};
use std::{collections::BTreeMap, sync::Arc};

pub const CONFIG_FILE: &str = "persona-audit.yaml";

#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields, extend("required" = [], "type" = ["object", "null"])))]
pub struct Config {
    /// The lowest version of persona-audit that may run here.
    #[cfg_attr(test, schemars(with = "shapes::Version"))]
    pub requires: Option<Requirement>,
    /// The harnesses that roles compile for; by default all.
    #[cfg_attr(test, schemars(with = "shapes::HarnessIds"))]
    pub targets: Option<Vec<Target>>,
    /// Where roles are; by default `.personas/*`. An AIOX file takes its capabilities from here.
    #[cfg_attr(test, schemars(with = "shapes::RoleSources"))]
    pub roles: Option<Vec<(Globs, Option<Capabilities>)>>,
    /// Hand-written agents in other places, by harness.
    #[cfg_attr(test, schemars(with = "shapes::GlobsByHarness"))]
    pub agents: Vec<(Target, Globs)>,
    /// Globs of task reports; by default any folder of that name.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub reports: Option<Globs>,
    /// Globs of checklists; by default any folder of that name.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub checklists: Option<Globs>,
    /// Globs of workflows; by default any folder of that name.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub workflows: Option<Globs>,
    /// Globs of paths that are not checked.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub exclude: Globs,
    /// A severity for each rule; a rule that is `off` has none.
    #[cfg_attr(test, schemars(with = "shapes::SeverityByRule"))]
    pub rules: BTreeMap<&'static str, Option<Severity>>,
    /// Exceptions.
    #[cfg_attr(test, schemars(with = "Vec<super::exceptions::Accepted>"))]
    pub accepted: Exceptions,
    /// The layer that no role can override.
    pub core: Core,
    /// Holds personas to the letter of the AIOX standard.
    pub strict_personas: bool,
    /// The policy that `rules` and `core` have been laid under.
    #[cfg_attr(test, schemars(skip))]
    pub policy: Option<Arc<Policy>>,
    /// What the command line asks about.
    #[cfg_attr(test, schemars(skip))]
    pub paths: Paths,
    /// What holds in each folder that has a configuration of its own.
    #[cfg_attr(test, schemars(skip))]
    pub projects: BTreeMap<String, Arc<Config>>,
}

impl Config {
    pub const KEYS: [&str; 12] = [
        "requires",
        "targets",
        "roles",
        "agents",
        "reports",
        "checklists",
        "workflows",
        "exclude",
        "rules",
        "accepted",
        "core",
        "strict_personas",
    ];

    /// What holds for a file, or in a folder that ends in `/`: the nearest project's, or this.
    pub fn at(&self, path: &str) -> &Self {
        let nearest = folders_above(path).find_map(|folder| self.projects.get(folder));
        nearest.map_or(self, |config| config)
    }

    /// As much of the configuration as is valid, and its faults.
    pub fn parse(path: &str, text: &Text, names: &Names) -> (Self, Vec<Fault>) {
        let root = match parse_data(path, text) {
            Ok(root) => root,
            Err(fault) => return (Self::default(), vec![fault]),
        };
        let fields = &mut Fields::new(&root, "the configuration", &Self::KEYS);
        let config = Self {
            requires: Requirement::parse(fields),
            projects: BTreeMap::new(),
            paths: Paths::default(),
            targets: fields.choices("targets", "target", &names.targets),
            roles: roles(fields),
            agents: agents(fields, names),
            reports: globs(fields, "reports"),
            checklists: globs(fields, "checklists"),
            workflows: globs(fields, "workflows"),
            exclude: globs(fields, "exclude").unwrap_or_default(),
            rules: severities(fields, names),
            accepted: Exceptions::parse(fields),
            core: Core::parse(fields, names),
            policy: None,
            strict_personas: fields.flag("strict_personas").unwrap_or(false),
        };
        (config, std::mem::take(&mut fields.faults))
    }

    /// The stricter of this and the policy, key by key.
    pub fn under(mut self, policy: Option<&Arc<Policy>>) -> Self {
        let Some(policy) = policy else { return self };
        for (rule, set) in &policy.rules {
            let own = self.rules.get(rule).copied().flatten();
            self.rules.insert(rule, own.into_iter().chain(*set).min());
        }
        self.core.tighten(&policy.core);
        Self {
            policy: Some(policy.clone()),
            ..self
        }
    }
}

fn compile_globs(fields: &mut Fields, patterns: &[(&str, Span)]) -> Globs {
    Globs::new(patterns.iter().map(|(pattern, _)| *pattern)).unwrap_or_else(|message| {
        let span = patterns
            .iter()
            .find(|(pattern, _)| Globs::new([*pattern]).is_err())
            .map_or(0..0, |(_, span)| span.clone());
        fields.fault(
            &span,
            message,
            "write a glob such as \"plugins/*/agents/*.md\"",
        );
        Globs::default()
    })
}

fn globs(fields: &mut Fields, key: &str) -> Option<Globs> {
    let patterns = fields.names(key)?;
    Some(compile_globs(fields, &patterns))
}

fn roles(fields: &mut Fields) -> Option<Vec<(Globs, Option<Capabilities>)>> {
    if !list(fields, "roles").iter().any(Node::is_map) {
        return Some(vec![(globs(fields, "roles")?, None)]);
    }
    let sources = list(fields, "roles").iter().map(|item| {
        if let Some(pattern) = item.scalar() {
            return (compile_globs(fields, &[(pattern, item.span.clone())]), None);
        }
        let mut source = Fields::new(
            item,
            "an entry of `roles`",
            &["path", "allowed_capabilities"],
        );
        let paths = globs(&mut source, "path").unwrap_or_else(|| {
            source.fault(
                &item.span,
                "an entry of `roles` has no `path`",
                "add `path: \"folder/*.md\"`",
            );
            Globs::default()
        });
        let allowed = capabilities(&mut source, "allowed_capabilities");
        fields.faults.append(&mut source.faults);
        (paths, allowed)
    });
    Some(sources.collect())
}

fn agents(fields: &mut Fields, names: &Names) -> Vec<(Target, Globs)> {
    keyed(fields, "agents", "harness", &names.targets, globs)
}
