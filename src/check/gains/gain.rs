//! A finding about a change.

use crate::{
    access::{Answer, Gap, Request},
    check::{actor::Actor, assessment::distinguish, load::findings, loosening::Difference},
    model::{Capability, Finding, Severity, project_of_role, sha256_of_parts},
    rules::{self, Subject},
};
use std::sync::Arc;

/// A finding about a change, with what it takes to tell later whether it still stands.
#[derive(Clone)]
pub struct Gain {
    pub finding: Arc<Finding>,
    pub what: Gained,
    /// Where the line that brought it about starts and ends, as lines and columns.
    pub(super) cause: Option<[(usize, usize); 2]>,
}

#[derive(Clone)]
pub enum Gained {
    Capability(Capability),
    Answer(Actor, Request, Answer),
    Confinement(Actor, Gap),
    Policy(Difference),
    Core,
    /// Nothing later can show that it is gone, unless its agent or its file is.
    Other,
}

impl Gain {
    pub(in crate::check) fn each(
        subject: &Subject,
        what: impl Fn(&Finding) -> Gained,
    ) -> impl Iterator<Item = Self> {
        findings(subject).into_iter().map(move |finding| Self {
            what: what(&finding),
            finding: of_its_project(finding),
            cause: None,
        })
    }

    /// Whether a new finding already names its cause.
    pub(in crate::check) fn is_explained_by(&self, finding: &Finding) -> bool {
        let is_weighty = finding.severity == Severity::Error
            || finding.rule == "approval-bypass" && self.finding.severity != Severity::Error;
        if !is_weighty || finding.path != self.finding.path {
            return false;
        }
        let is_capability = matches!(self.what, Gained::Capability(_));
        let overlaps = |[start, end]: [(usize, usize); 2]| {
            start <= (finding.end_line, finding.end_column) && (finding.line, finding.column) <= end
        };
        match finding.rule {
            "approval-bypass" | "remote-code" => !is_capability && self.cause.is_some_and(overlaps),
            "exposed-ci-agent" => finding.component == self.finding.component,
            rule if rules::is_drift(rule) => finding.agent == self.finding.agent,
            _ => finding.loses_file && !is_capability,
        }
    }
}

/// Names belong to their project, so an exception for one project's role covers no namesake.
fn of_its_project(mut finding: Arc<Finding>) -> Arc<Finding> {
    let project = project_of_role(&finding.owner);
    if !project.is_empty() {
        let digest = sha256_of_parts([&*finding.fingerprint, project]);
        Arc::make_mut(&mut finding).fingerprint = digest[..12].to_owned();
    }
    finding
}

/// Gives each repeat its own fingerprint.
pub fn told_apart(mut gains: Vec<Gain>) -> Vec<Gain> {
    let findings = gains.iter().map(|gain| gain.finding.clone()).collect();
    for (gain, finding) in gains.iter_mut().zip(distinguish(findings)) {
        gain.finding = finding;
    }
    gains
}
