//! The configuration's say on findings: severities, exclusions and exceptions.

use crate::{
    model::{Accepted, Config, Core, Finding, Severity},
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
        let has_expiry = config
            .accepted
            .iter()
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

    /// Whether a core keeps this rule from being turned down, excluded or accepted.
    pub fn protects(&self, rule: &str) -> bool {
        let mut cores = [Some(&self.config.core), self.governing]
            .into_iter()
            .flatten();
        cores.any(|core| core.rules.contains(&rule) || core.locked && rules::guards_core(rule))
    }

    /// `None` if the rule is off or the file excluded.
    pub fn severity(&self, finding: &Finding) -> Option<Severity> {
        let set = self.current.rules.get(finding.rule).copied();
        // A finding that its rule made milder than usual is never raised by a setting of "error".
        let is_mild = rules::named(finding.rule).is_some_and(|rule| {
            rule.severity < finding.severity && set == Some(Some(rule.severity))
        });
        let set = set.filter(|_| !is_mild).unwrap_or(Some(finding.severity));
        if self.protects(finding.rule) {
            return Some(set.map_or(finding.severity, |set| set.min(finding.severity)));
        }
        set.filter(|_| {
            [self.config, self.current].iter().all(|config| {
                !config.exclude.matches(&finding.path) && !config.exclude.matches(&finding.owner)
            })
        })
    }

    pub fn exception(&self, finding: &Finding) -> Option<&'a Accepted> {
        let mut exceptions = self.config.accepted.of(&finding.fingerprint);
        exceptions
            .find(|accepted| accepted.holds_on(self.day))
            .filter(|_| !self.protects(finding.rule))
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
            can_accept: !self.protects(finding.rule),
            ..finding.clone()
        };
        let lapsed = self
            .config
            .accepted
            .of(&finding.fingerprint)
            .filter(|accepted| !accepted.holds_on(self.day));
        if let Some(last_day) = lapsed.filter_map(|accepted| accepted.until).max() {
            finding.message += &format!(" (its exception expired on {last_day})");
        }
        Some(finding)
    }
}
