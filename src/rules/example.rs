//! The steps of the examples that `explain` prints and the tests run.

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    /// A path and its text.
    Write(&'static str, &'static str),
    /// A path and a line to add to it.
    Append(&'static str, &'static str),
    Remove(&'static str),
    /// Arguments for `persona-audit`, separated by spaces.
    Run(&'static str),
    Commit,
}

pub(super) const CONFIG: &str = "persona-audit.yaml";
pub(super) const ROLE: &str = ".personas/reviewer.md";
pub(super) use crate::harness::examples::AGENT;

/// A role with some further keys, and a body.
macro_rules! role {
    ($keys:literal, $body:literal) => {
        Step::Write(
            $crate::rules::example::ROLE,
            concat!(
                "---\ndescription: Use when reviewing a diff; reports each problem in a list, and only that.\n",
                $keys,
                "---\n",
                $body,
                "\n"
            ),
        )
    };
}

/// A hand-written Claude Code agent with some further keys, and a body.
macro_rules! agent {
    ($keys:literal, $body:literal) => {
        Step::Write(
            $crate::rules::example::AGENT,
            concat!(
                "---\nname: reviewer\ndescription: Reviews diffs.\n",
                $keys,
                "---\n",
                $body,
                "\n"
            ),
        )
    };
}

pub(super) use {agent, role};

pub(super) const PLAIN_ROLE: Step = role!("", "Review the diff.");
pub(super) const PLAIN_AGENT: Step = agent!("tools: Read, Grep\n", "Review the diff.");
pub(super) const SYNC: Step = Step::Run("sync");
