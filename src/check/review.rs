//! All that a reviewer of a change is told.

use super::{
    access_changes::Extent,
    change_rows::{ChangeRow, change_rows},
    gains::Gained,
    judge::Judge,
    loosening::Difference,
    step::Step,
};
use crate::model::{Finding, Severity};

#[derive(Default)]
pub struct Review {
    pub changes: Vec<ChangeRow>,
    /// Each exception that it adds and each check that it turns down, whatever the severity of `policy-loosened`.
    pub loosenings: Vec<Finding>,
    pub errors: Vec<Finding>,
}

impl Review {
    pub fn of(step: &Step) -> Self {
        let outcome = step.judge(Judge::today(step.config()).day, Extent::Rises);
        let mut errors = outcome.verdict.findings;
        errors.retain(|finding| finding.severity == Severity::Error);
        let mut loosenings = Vec::new();
        for gain in outcome.gains {
            if gain.finding.rule != "policy-loosened" {
                continue;
            }
            let mut finding = Finding::clone(&gain.finding);
            if let Gained::Policy(difference @ Difference::ExceptionAdded(entry)) = &gain.what
                && let Some(error) = errors
                    .iter()
                    .find(|error| error.fingerprint == entry.fingerprint)
            {
                finding.message = format!(
                    "{difference}; but this does not count, and {} stands",
                    error.rule
                );
            }
            loosenings.push(finding);
        }
        Self {
            changes: change_rows(&step.changes()),
            loosenings,
            errors,
        }
    }
}
