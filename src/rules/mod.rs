//! Every rule, declared once: id, severity, explanation, example and check.

mod advice;
mod autoruns;
mod breach;
mod change;
mod ci;
mod core;
mod drift;
mod example;
mod grants;
mod idle;
mod persona;
mod prose;
mod remarks;
mod rule;
mod sink;
mod subject;
mod team;
mod validity;

pub use breach::limit_and_answer;
pub use change::cause;
pub use example::Step;
pub use rule::Rule;
pub use sink::{Sink, Site, shell_word};
pub use subject::*;

use crate::model::Finding;

pub static RULES: &[&Rule] = &[
    &drift::STALE_OUTPUT,
    &drift::HAND_EDITED,
    &drift::DRIFT_CONFLICT,
    &drift::MISSING_OUTPUT,
    &drift::ORPHAN_OUTPUT,
    &drift::STALE_LOCK,
    &prose::PROSE_CLAIM,
    &prose::PROSE_ESCALATION,
    &grants::TOOL_EXCEEDS_CAPABILITY,
    &grants::LIMIT_IGNORED,
    &change::PERMISSION_WIDENED,
    &change::GUARD_REMOVED,
    &grants::APPROVAL_BYPASS,
    &core::CORE_EXCEEDED,
    &core::CORE_LOOSENED,
    &prose::HIDDEN_TEXT,
    &autoruns::SECRET_EXPOSED,
    &autoruns::REMOTE_CODE,
    &autoruns::ENDPOINT_REDIRECTED,
    &ci::EXPOSED_CI_AGENT,
    &validity::INVALID_ROLE,
    &validity::INVALID_PROJECT_CONFIG,
    &validity::UNREADABLE,
    &change::ACCESS_WIDENED,
    &change::AUTORUN_CHANGED,
    &change::POLICY_LOOSENED,
    &autoruns::PERSONAL_SETTINGS,
    &grants::IMPLICIT_ALL_TOOLS,
    &prose::READONLY_CONTRADICTED,
    &team::HARNESS_MISMATCH,
    &team::DELEGATION_WIDENS,
    &validity::NOT_LOADED,
    &team::DUPLICATE_NAME,
    &persona::STALE_COPY,
    &persona::PERSONA_PROFILE,
    &persona::REPORT_STRUCTURE,
    &persona::CHECKLIST_STRUCTURE,
    &persona::WORKFLOW_STRUCTURE,
    &persona::PERSONA_VOICE,
    &persona::PERSONA_OVERHEAD,
    &grants::UNENFORCED_LIMIT,
    &autoruns::UNPINNED_AUTORUN,
    &idle::IDLE_CAPABILITY,
    &advice::UNUSED_EXCEPTION,
    &advice::FLUFF,
    &advice::WEAK_DESCRIPTION,
    &advice::EXTERNAL_URL,
    &advice::UNKNOWN_TOOL,
];

pub fn named(id: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.id == id)
}

pub fn ids() -> Vec<&'static str> {
    RULES.iter().map(|rule| rule.id).collect()
}

/// Whether the rule is about a generated file or a copy that no longer matches its source.
pub fn is_drift(id: &str) -> bool {
    drift::IDS.contains(&id) || id == persona::STALE_COPY.id
}

/// The rules that say that a file can't be used as it is, which no fix may bring about.
pub const BREAKAGES: [&str; 5] = [
    validity::INVALID_ROLE.id,
    validity::UNREADABLE.id,
    validity::NOT_LOADED.id,
    drift::HAND_EDITED.id,
    drift::DRIFT_CONFLICT.id,
];

/// Whether the rule is about a change, so that no single snapshot shows it.
pub fn is_about_change(id: &str) -> bool {
    change::IDS.contains(&id) || id == core::CORE_LOOSENED.id
}

/// Whether the rule is about an agent's text, which is the same offence in any harness.
pub fn is_about_prose(id: &str) -> bool {
    [
        prose::PROSE_CLAIM.id,
        prose::PROSE_ESCALATION.id,
        prose::READONLY_CONTRADICTED.id,
    ]
    .contains(&id)
}

/// Whether a locked core protects the rule without naming it.
pub fn guards_core(id: &str) -> bool {
    [core::CORE_EXCEEDED.id, core::CORE_LOOSENED.id].contains(&id)
}

/// What every rule says of one subject, at the rules' own severities.
pub fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in RULES {
        (rule.check)(
            subject,
            &mut Sink {
                rule: rule.id,
                severity: rule.severity,
                findings: &mut findings,
            },
        );
    }
    findings
}
