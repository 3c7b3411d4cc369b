//! What every rule declares.

use super::{example::Step, sink::Sink, subject::Subject};
use crate::model::Severity;

pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    /// One line: when it fires.
    pub summary: &'static str,
    pub explanation: &'static str,
    /// Steps in an empty repository after which `check --staged` reports the rule,
    pub example: &'static [Step],
    /// and further steps after which it does not.
    pub remedy: &'static [Step],
    pub(super) check: fn(&Subject, &mut Sink),
}
