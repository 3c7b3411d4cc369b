//! The configuration's say on findings: severities, exclusions and exceptions.

use crate::{
    model::{Accepted, Config, Core, Finding, Policy, Severity},
    rules,
};
use jiff::civil::Date;

/// Applies a policy to findings.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    /// Gives exclusions, exceptions and the core.
    pub config: &'a Config,
    /// Gives severities and further exclusions: in an audit, today's configuration.
    pub current: &'a Config,
    /// A locked core from before the change.
    pub governing: Option<&'a Core>,
    /// The day on which exceptions must hold.
    pub day: Date,
}

impl<'a> Judge<'a> {
    /// On a day on which no exception has ended.
    pub fn of(config: &'a Config) -> Self {
        Self {
            config,
            current: config,
            governing: None,
            day: Date::MIN,
        }
    }

    pub fn today(config: &'a Config) -> Self {
        // Finding the local zone takes a millisecond, and only an expiry needs it.
        let of_policy = config
            .policy
            .iter()
            .flat_map(|policy| policy.accepted.iter());
        let has_expiry = config
            .accepted
            .iter()
            .chain(of_policy)
            .any(|accepted| accepted.until.is_some());
        let day = if has_expiry {
            jiff::ZonedDateTime::now().date()
        } else {
            Date::MIN
        };
        Self {
            day,
            ..Self::of(config)
        }
    }

    /// A project's core may protect more.
    fn in_project_of(&self, finding: &Finding) -> Self {
        Self {
            config: self.config.at(&finding.path),
            ..*self
        }
    }

    /// Whether the repository can't turn this rule down, exclude it or accept its findings.
    pub fn protects(&self, rule: &str) -> bool {
        self.holds_at_full(rule) || self.is_set_by_policy(rule)
    }

    /// Who does so, for a message.
    pub fn protector(&self, rule: &str) -> &'static str {
        let by_its_core =
            |policy: &Policy| core_protects(&policy.core, rule) || is_implied(policy, rule);
        match self.is_set_by_policy(rule) || self.config.policy.as_deref().is_some_and(by_its_core)
        {
            true => "the policy",
            false => "the core",
        }
    }

    /// Whether no severity below the rule's own counts.
    fn holds_at_full(&self, rule: &str) -> bool {
        let mut cores = std::iter::once(&self.config.core).chain(self.governing);
        cores.any(|core| core_protects(core, rule))
            || self
                .config
                .policy
                .iter()
                .any(|policy| is_implied(policy, rule))
    }

    fn is_set_by_policy(&self, rule: &str) -> bool {
        self.config
            .policy
            .iter()
            .any(|policy| policy.rules.get(rule).is_some_and(Option::is_some))
    }

    /// `None` if the rule is off, or the file excluded or not asked about.
    pub fn severity(&self, finding: &Finding) -> Option<Severity> {
        if !self.config.paths.cover_finding(finding) {
            return None;
        }
        let level = |config: &Config| config.rules.get(finding.rule).copied();
        let of_project =
            level(self.config.at(&finding.path)).filter(|own| Some(*own) != level(self.config));
        let set = of_project.or(level(self.current));
        // A finding that its rule made milder than usual is never raised by a setting of "error".
        let is_mild = rules::named(finding.rule).is_some_and(|rule| {
            rule.severity < finding.severity && set == Some(Some(rule.severity))
        });
        let set = set.filter(|_| !is_mild).unwrap_or(Some(finding.severity));
        if self.in_project_of(finding).holds_at_full(finding.rule) {
            return Some(set.map_or(finding.severity, |set| set.min(finding.severity)));
        }
        if self.is_set_by_policy(finding.rule) {
            return set;
        }
        set.filter(|_| {
            [self.config, self.current].iter().all(|config| {
                !config.exclude.matches(&finding.path) && !config.exclude.matches(&finding.owner)
            })
        })
    }

    /// The entries that could excuse a finding, ended or not.
    fn entries(&self, finding: &Finding) -> Vec<&'a Accepted> {
        let of_policy = self
            .config
            .policy
            .iter()
            .flat_map(|policy| policy.accepted.naming(finding));
        let own = self
            .config
            .accepted
            .naming(finding)
            .filter(|_| !self.in_project_of(finding).protects(finding.rule));
        of_policy.chain(own).collect()
    }

    pub fn exception(&self, finding: &Finding) -> Option<&'a Accepted> {
        self.entries(finding)
            .into_iter()
            .find(|accepted| accepted.holds_on(self.day))
    }

    /// The finding as it is to be reported, if at all.
    pub fn apply(&self, finding: &Finding) -> Option<Finding> {
        self.exception(finding)
            .is_none()
            .then(|| self.regardless_of_exceptions(finding))?
    }

    pub fn regardless_of_exceptions(&self, finding: &Finding) -> Option<Finding> {
        self.beside(&[], finding)
    }

    /// The same in a change from the configurations `earlier`, where the strictest has its say.
    pub fn beside(&self, earlier: &[&Config], finding: &Finding) -> Option<Finding> {
        let severities = earlier
            .iter()
            .filter_map(|config| Judge::of(config).severity(finding));
        let severity = severities.chain(self.severity(finding)).min()?;
        let mut finding = Finding {
            severity,
            can_accept: !self.in_project_of(finding).protects(finding.rule),
            ..finding.clone()
        };
        if self.exception(&finding).is_none() {
            finding.message += &self.why_not_excused(&finding).unwrap_or_default();
        }
        Some(finding)
    }

    /// For a finding that stands although an entry has its fingerprint.
    fn why_not_excused(&self, finding: &Finding) -> Option<String> {
        if let Some(last_day) = self
            .entries(finding)
            .iter()
            .filter_map(|accepted| accepted.until)
            .max()
        {
            return Some(format!(" (its exception expired on {last_day})"));
        }
        self.config.accepted.of(&finding.fingerprint).next()?;
        Some(match self.in_project_of(finding).protects(finding.rule) {
            true => format!(
                " (its exception does not count: {} protects this rule)",
                self.protector(finding.rule)
            ),
            false => " (its exception does not count: it names another rule)".to_owned(),
        })
    }
}

fn core_protects(core: &Core, rule: &str) -> bool {
    core.rules.contains(&rule) || core.locked && rules::guards_core(rule)
}

/// A policy would be void if a repository could excuse its breaches, or a file that hides one.
fn is_implied(policy: &Policy, rule: &str) -> bool {
    let has_limits = policy.core.has_limits() || policy.core.max_capabilities.is_some();
    !policy.rules.contains_key(rule)
        && (rule == "unreadable" || rule == "core-exceeded" && has_limits)
}
