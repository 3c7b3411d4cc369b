//! Findings as they are to be reported.

use super::{assessment::Assessment, judge::Judge, unused::unused_exceptions};
use crate::{
    model::{Finding, Severity},
    snapshot::Snapshot,
};
use std::sync::Arc;

#[derive(Default)]
pub struct Verdict {
    /// Errors first, then by place.
    pub findings: Vec<Finding>,
    /// Those that an exception covers.
    pub accepted: Vec<Finding>,
    pub agents: usize,
    /// How many other components were looked at, where that is all of them.
    pub others: usize,
    /// What was judged.
    pub snapshot: Snapshot,
}

impl Verdict {
    pub fn new(mut findings: Vec<Finding>, agents: usize) -> Self {
        findings.sort_by(|a, b| {
            (a.severity, &a.path, a.line, a.column).cmp(&(b.severity, &b.path, b.line, b.column))
        });
        Self {
            findings,
            agents,
            ..Self::default()
        }
    }

    /// Sorts `findings` into those to report and those that an exception covers.
    pub(super) fn judged<'f>(
        findings: impl Iterator<Item = &'f Arc<Finding>>,
        judge: Judge,
        agents: usize,
    ) -> Self {
        let judged = findings.filter_map(|finding| judge.regardless_of_exceptions(finding));
        let (accepted, reported) = judged.partition(|finding| judge.exception(finding).is_some());
        Self {
            accepted,
            ..Self::new(reported, agents)
        }
    }

    /// Everything that is wrong with a snapshot.
    pub fn of(assessment: &Assessment) -> Self {
        let judge = Judge::today(assessment.config());
        let unused = unused_exceptions(assessment, judge.day);
        let verdict = Self::judged(
            assessment.findings().iter().chain(&unused),
            judge,
            assessment.agents().count(),
        );
        Self {
            snapshot: assessment.snapshot().clone(),
            others: assessment
                .components()
                .iter()
                .filter(|it| it.kind != crate::harness::Kind::Agent)
                .count(),
            ..verdict
        }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }

    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0
    }
}
