//! How one configuration's policy differs from another's.

use crate::{
    model::{Accepted, Config, Finding, Globs, Severity},
    rules::{self, RULES},
};
use rustc_hash::FxHashSet;

#[derive(Clone, Debug, PartialEq)]
pub enum Difference {
    /// A rule with its severity before and after; `None` is off.
    Severity(&'static str, Option<Severity>, Option<Severity>),
    ExceptionAdded(Accepted),
    ExceptionRemoved(Accepted),
    Excluded(String),
    /// A glob under `agents` went.
    GlobDropped(String),
}

pub fn severity(config: &Config, rule: &str) -> Option<Severity> {
    config
        .rules
        .get(rule)
        .copied()
        .unwrap_or(rules::named(rule).map(|rule| rule.severity))
}

fn agent_globs(config: &Config) -> Vec<&String> {
    config
        .agents
        .iter()
        .flat_map(|(_, globs)| &globs.patterns)
        .collect()
}

pub fn differences(before: &Config, after: &Config) -> Vec<Difference> {
    let severities = RULES
        .iter()
        .map(|rule| (rule.id, severity(before, rule.id), severity(after, rule.id)));
    let mut found: Vec<Difference> = severities
        .filter(|(_, was, is)| was != is)
        .map(|(rule, was, is)| Difference::Severity(rule, was, is))
        .collect();
    let added = after
        .accepted
        .iter()
        .filter(|entry| !before.accepted.has(entry));
    found.extend(added.cloned().map(Difference::ExceptionAdded));
    let removed = before
        .accepted
        .iter()
        .filter(|entry| after.accepted.of(&entry.fingerprint).next().is_none());
    found.extend(removed.cloned().map(Difference::ExceptionRemoved));
    let excluded_before: FxHashSet<&String> = before.exclude.patterns.iter().collect();
    found.extend(
        after
            .exclude
            .patterns
            .iter()
            .filter(|pattern| !excluded_before.contains(pattern))
            .cloned()
            .map(Difference::Excluded),
    );
    let kept: FxHashSet<&String> = agent_globs(after).into_iter().collect();
    found.extend(
        agent_globs(before)
            .into_iter()
            .filter(|glob| !kept.contains(glob))
            .cloned()
            .map(Difference::GlobDropped),
    );
    found
}

impl Difference {
    pub fn loosens(&self) -> bool {
        match self {
            Self::Severity(_, was, is) => is.is_none() || was.is_some() && is > was,
            Self::ExceptionRemoved(_) => false,
            _ => true,
        }
    }

    /// Whether a later configuration is still as loose in this.
    pub fn stands_in(&self, config: &Config) -> bool {
        match self {
            Self::Severity(rule, _, is) => severity(config, rule) == *is,
            Self::ExceptionAdded(entry) => config.accepted.has(entry),
            Self::ExceptionRemoved(_) => false,
            Self::Excluded(pattern) => config.exclude.patterns.contains(pattern),
            Self::GlobDropped(glob) => !agent_globs(config).contains(&glob),
        }
    }

    /// Those of `findings` that it hides or turns down.
    pub fn hidden<'a>(&self, findings: impl Iterator<Item = &'a Finding>) -> Vec<&'a Finding> {
        match self {
            Self::Severity(rule, ..) => findings.filter(|finding| finding.rule == *rule).collect(),
            Self::ExceptionAdded(entry) => findings
                .filter(|finding| finding.fingerprint == entry.fingerprint)
                .collect(),
            Self::ExceptionRemoved(_) => Vec::new(),
            Self::Excluded(pattern) | Self::GlobDropped(pattern) => {
                let globs = Globs::new([pattern.as_str()]).unwrap_or_default();
                findings
                    .filter(|finding| {
                        finding.severity != Severity::Note
                            && (globs.matches(&finding.path) || globs.matches(&finding.owner))
                    })
                    .collect()
            }
        }
    }

    /// The text in the configuration that it comes from.
    pub fn keyword(&self) -> &str {
        match self {
            Self::Severity(rule, ..) => rule,
            Self::ExceptionAdded(entry) | Self::ExceptionRemoved(entry) => &entry.fingerprint,
            Self::Excluded(pattern) | Self::GlobDropped(pattern) => pattern,
        }
    }
}

impl std::fmt::Display for Difference {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let name = |level: &Option<Severity>| level.map_or("off", Severity::name);
        match self {
            Self::Severity(rule, was, is) => {
                write!(formatter, "{rule} went from {} to {}", name(was), name(is))
            }
            Self::ExceptionAdded(Accepted {
                fingerprint,
                reason,
                until,
                ..
            }) => {
                let until = until.map(|day| format!(" until {day}")).unwrap_or_default();
                write!(formatter, "accepted {fingerprint}{until}: {reason}")
            }
            Self::ExceptionRemoved(entry) => write!(
                formatter,
                "no longer accepts {}: {}",
                entry.fingerprint, entry.reason
            ),
            Self::Excluded(pattern) => write!(formatter, "excluded {pattern}"),
            Self::GlobDropped(glob) => write!(formatter, "no longer looks for agents in {glob}"),
        }
    }
}
