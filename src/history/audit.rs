//! The finished audit. Its serialised form is the JSON report, so fields are only ever added.

use super::remote::Remote;
use crate::{
    check::{ActorRow, AutorunRow, ChangeRow, Row, Unread},
    model::{Capabilities, Finding, Severity, Target},
    persona::Review,
    snapshot::Commit,
};
use jiff::{Timestamp, civil::Date};
use serde::Serialize;

#[derive(Serialize)]
pub struct Audit {
    pub schema: u32,
    /// The name of the repository's folder.
    pub repository: String,
    /// The revision as it was typed.
    pub rev: String,
    /// `origin`, if it is on a host.
    pub remote: Option<Remote>,
    /// The branch that `rev` names, if any.
    pub branch: Option<String>,
    /// The full id of the last commit by the window's end.
    pub commit: Option<String>,
    /// For `all`, the date of the first commit.
    pub since: Timestamp,
    pub until: Timestamp,
    pub commits: usize,
    pub complete: bool,
    /// What the reader must know first: why it is incomplete, or that no agents were found.
    pub notices: Vec<String>,
    pub summary: Summary,
    /// At the end of the window: files that can't be read, or that configure a tool which is not modelled.
    pub unread: Vec<Unread>,
    /// Errors and warnings that the audited revision turns down.
    pub lowered_rules: Vec<LoweredRule>,
    /// Oldest first, like the four lists after it.
    pub permission_changes: Vec<PermissionChange>,
    pub access_changes: Vec<AccessChange>,
    pub policy_changes: Vec<PolicyChange>,
    /// Every finding that was open at some time in the window.
    pub findings: Vec<Lifetime>,
    /// Commits that the hook would have refused.
    pub refused_commits: Vec<RefusedCommit>,
    /// In force at the end of the window.
    pub exceptions: Vec<Exception>,
    /// The digest of the policy that it was made under.
    pub policy: Option<String>,
    /// Each that the window touches, from its first day.
    pub months: Vec<Month>,
    /// Up to eleven before those, for the trend.
    pub earlier_months: Vec<Month>,
    /// At the end of the window.
    pub permissions: Vec<Row>,
    /// The same for sessions, skills, commands and jobs.
    pub other_actors: Vec<ActorRow>,
    pub autoruns: Vec<AutorunRow>,
    /// Empty in a repository with no personas.
    pub personas: Vec<PersonaReview>,
}

impl Audit {
    /// What people call the repository.
    pub fn name(&self) -> &str {
        self.remote
            .as_ref()
            .map_or(&self.repository, |remote| &remote.name)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    /// The full id.
    pub commit: String,
    pub author: String,
    pub date: Timestamp,
    pub subject: String,
}

impl From<&Commit> for Event {
    fn from(commit: &Commit) -> Self {
        Self {
            commit: commit.id.to_string(),
            author: commit.author.clone(),
            date: commit.authored,
            subject: commit.subject.clone(),
        }
    }
}

/// How much was compliant at one moment. A percentage of nothing is `None`.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Share {
    pub agents: usize,
    pub compliant: usize,
    pub compliant_percent: Option<f64>,
    /// Of every kind, agents included.
    pub components: usize,
    pub compliant_components: usize,
    pub compliant_components_percent: Option<f64>,
}

#[derive(Default, Serialize)]
pub struct Summary {
    /// At the end of the window.
    #[serde(flatten)]
    pub share: Share,
    /// At its start.
    pub agents_before: usize,
    pub compliant_before: usize,
    pub compliant_percent_before: Option<f64>,
    /// Open at the end and not accepted; `gains` counts refusable gains that still stand.
    pub errors: usize,
    pub warnings: usize,
    pub notes: usize,
    pub gains: usize,
    /// All findings but notes, in the window.
    pub introduced: usize,
    pub fixed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Changed,
    Renamed,
    Removed,
}

#[derive(Serialize)]
pub struct PermissionChange {
    #[serde(flatten)]
    pub event: Event,
    pub agent: String,
    /// `None` for what a role declares.
    pub harness: Option<Target>,
    pub path: String,
    pub change: Change,
    pub gained: Capabilities,
    pub lost: Capabilities,
    /// After the commit.
    pub capabilities: Capabilities,
    /// Whether the commit made the agent approve calls wholesale.
    pub bypasses_approval: bool,
    /// A role's output, as compiled. Reports for people show the role's own entry instead.
    pub generated: bool,
    pub previous_agent: Option<String>,
    pub previous_path: Option<String>,
}

#[derive(Serialize)]
pub struct AccessChange {
    #[serde(flatten)]
    pub event: Event,
    #[serde(flatten)]
    pub change: ChangeRow,
}

#[derive(Serialize)]
pub struct LoweredRule {
    pub rule: &'static str,
    pub usual: Severity,
    /// `None` if it is off.
    pub severity: Option<Severity>,
    /// How many it would report at the window's end.
    pub findings: usize,
    /// The commit that turned it down, if that is known.
    pub event: Option<Event>,
}

#[derive(Clone, Serialize)]
pub struct PolicyChange {
    /// For an expiry, the commit that recorded the exception, if that is known.
    #[serde(flatten)]
    pub event: Option<Event>,
    /// When it took effect.
    pub effective: Timestamp,
    /// `rule-lowered`, `rule-raised`, `exception-added`, `exception-removed`, `exception-expired`,
    /// `exclusion-added`, `scope-narrowed`, `core-weakened` or `core-strengthened`.
    pub kind: &'static str,
    /// The rule, fingerprint or pattern; empty for the core.
    pub about: String,
    pub description: String,
}

#[derive(Serialize)]
pub struct Lifetime {
    /// As last seen, with today's severity.
    #[serde(flatten)]
    pub finding: Finding,
    /// `None` if that was before the window.
    pub introduced: Option<Event>,
    pub fixed: Option<Event>,
    /// The commit that introduced it, also before the window; `None` if the history is cut before it.
    pub origin: Option<Event>,
    /// When that commit reached the audited branch.
    pub landed: Option<Timestamp>,
    /// Counted from `origin`.
    pub age_days: Option<i64>,
    /// Counted from the window's start if it was introduced earlier, and to its end if still open.
    pub days_open: i64,
    pub drift: bool,
    /// Whether it is a change that the hook refuses, which no single commit shows as an error.
    pub gain: bool,
    /// The reason of the exception that covers it.
    pub accepted: Option<String>,
    /// Whether a core or the policy keeps the repository from excusing it.
    pub protected: bool,
}

#[derive(Serialize)]
pub struct Exception {
    pub fingerprint: String,
    /// Those of its finding, or failing that as the entry states them.
    pub rule: Option<String>,
    pub component: Option<String>,
    pub path: Option<String>,
    pub reason: String,
    pub until: Option<Date>,
    pub expires_soon: bool,
    /// The commit that recorded it, in the window or before.
    pub added: Option<Event>,
    pub in_policy: bool,
}

#[derive(Serialize)]
pub struct RefusedCommit {
    #[serde(flatten)]
    pub event: Event,
    /// The errors that it introduced.
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Month {
    /// As in `2026-11`.
    pub month: String,
    /// At the month's end, along the first parents.
    #[serde(flatten)]
    pub share: Share,
    /// All findings but notes, by the month in which the audited branch got or lost them.
    pub introduced: usize,
    pub fixed: usize,
    /// Why compliance differs from the month before.
    pub moves: Vec<Move>,
}

/// A finding that began or ceased to count against compliance.
#[derive(Serialize)]
pub struct Move {
    pub effect: Effect,
    pub rule: &'static str,
    pub path: String,
    pub agent: Option<String>,
    pub fingerprint: String,
    /// `None` where an exception or an exclusion made the difference.
    pub event: Option<Event>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Introduced,
    ExceptionEnded,
    Fixed,
    Accepted,
}

/// Mood, learning and shares rest on all reports up to the window's end; `shifts` are the window's.
#[derive(Serialize)]
pub struct PersonaReview {
    #[serde(flatten)]
    pub review: Review<Event>,
    pub path: String,
    pub reports_in_window: usize,
    /// What persona text adds to the prompt's estimated tokens.
    pub token_overhead_percent: f64,
}

/// To one decimal, and 100 only if all comply.
pub fn percent(compliant: usize, agents: usize) -> Option<f64> {
    (agents > 0).then(|| (compliant * 1000 / agents) as f64 / 10.0)
}
