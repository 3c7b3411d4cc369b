//! A difference between two accesses.

use super::{
    autorun::{Autorun, Script},
    decision::{Access, Confinement, Hold},
    pattern::{self, Pattern},
    request::{Action, Answer, Request},
};
use crate::document::Quote;
use serde::Serialize;

/// In the order in which a reviewer wants them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Wider,
    /// It may widen.
    Unknown,
    Narrower,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub direction: Direction,
    pub what: Changed,
    /// The line that was taken away or overridden.
    pub was: Option<Quote>,
    /// The line that brought it about.
    pub now: Option<Quote>,
    /// Whether a deny, an ask, a limit on paths or commands, or a confinement gave way.
    pub weakens_guard: bool,
    /// Set where the action is `start`.
    pub start: Option<Box<Start>>,
}

/// An autorun that came, went or differs.
#[derive(Clone, Debug)]
pub struct Start {
    pub autorun: Autorun,
    /// Whether the other side starts it too, asked or not.
    pub is_on_both_sides: bool,
    /// A script of its own, if that is all that differs.
    pub edited: Option<Script>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Changed {
    /// Only a change that may widen has no example.
    Answer {
        action: Action,
        example: Option<Request>,
        before: Answer,
        after: Answer,
    },
    Confinement(Gap),
}

/// A confinement that is off, or something that it lets through.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub name: String,
    pub lets: Option<String>,
}

impl Gap {
    /// As in "the sandbox no longer holds".
    pub fn words(&self, direction: Direction) -> String {
        match (&self.lets, direction == Direction::Narrower) {
            (None, false) => format!("{} no longer holds", self.name),
            (None, true) => format!("{} now holds", self.name),
            (Some(what), false) => format!("{} now lets through {what}", self.name),
            (Some(what), true) => format!("{} no longer lets through {what}", self.name),
        }
    }

    pub fn is_in(&self, access: &Access) -> bool {
        let parts = || access.confinement.iter();
        let holds = parts().any(|part| {
            matches!(part.hold, Hold::Holds | Hold::Joins) && includes(&part.name, &self.name)
        });
        let is_let_through = |part: &Confinement| match (&part.hold, &self.lets) {
            (Hold::Lets(known), Some(what)) => part.name == self.name && includes(known, what),
            _ => false,
        };
        !holds || parts().any(is_let_through)
    }

    /// Whether it is in a part of what `whole` is in, as "the sandbox's block on writes" is.
    pub(super) fn is_part_of(&self, whole: &Self) -> bool {
        let rest = self.name.strip_prefix(&whole.name);
        whole.lets.is_none() && rest.is_some_and(|rest| rest.starts_with("'s "))
    }
}

/// A command, a path or a host is included in itself, in a shorter one, and in one with a star.
fn includes(wide: &str, narrow: &str) -> bool {
    let wide = wide.trim_end_matches(['/', ' ']);
    match wide.contains('*') {
        true => Pattern::regex(&format!("{}(?:[ /].*)?", pattern::stars(wide))).covers(narrow),
        false => narrow
            .strip_prefix(wide)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '/'])),
    }
}

impl Change {
    pub fn action(&self) -> Option<Action> {
        match self.what {
            Changed::Answer { action, .. } => Some(action),
            Changed::Confinement(_) => None,
        }
    }

    pub fn example(&self) -> Option<&Request> {
        match &self.what {
            Changed::Answer { example, .. } => example.as_ref(),
            Changed::Confinement(_) => None,
        }
    }
}
