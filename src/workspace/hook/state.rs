//! Whether each hook runs the check.

/// A clean merge runs only the second, and `git am` only the third.
pub(super) const NAMES: [&str; 3] = ["pre-commit", "pre-merge-commit", "pre-applypatch"];

pub enum State {
    Runs {
        through: String,
    },
    Idle {
        why: String,
        help: String,
    },
    /// The set-up is not recognised whole, which counts as `Idle` does.
    Unknown {
        why: String,
        help: String,
    },
}

impl State {
    pub(super) fn idle(why: impl Into<String>, help: impl Into<String>) -> Self {
        let (why, help) = (why.into(), help.into());
        Self::Idle { why, help }
    }

    pub(super) fn unknown(why: impl Into<String>, help: impl Into<String>) -> Self {
        let (why, help) = (why.into(), help.into());
        Self::Unknown { why, help }
    }
}

pub struct Status {
    /// By the name of git's hook.
    pub hooks: Vec<(&'static str, State)>,
    /// What could stop it from running later.
    pub cautions: Vec<String>,
}

impl Status {
    pub fn will_run(&self) -> bool {
        self.hooks
            .iter()
            .all(|(_, state)| matches!(state, State::Runs { .. }))
    }

    pub fn may_run(&self) -> bool {
        self.hooks
            .iter()
            .any(|(_, state)| !matches!(state, State::Idle { .. }))
    }
}
