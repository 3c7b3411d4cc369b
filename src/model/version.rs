//! The configuration's `requires`.

use crate::document::{Fault, Fields, Span};

const RUNNING: &str = env!("CARGO_PKG_VERSION");

/// The lowest version of the program that a configuration is meant for.
#[derive(Clone, Debug)]
pub struct Requirement {
    numbers: [u64; 3],
    span: Span,
}

/// Those of `1`, `1.2` or `v1.2.3`.
fn numbers(version: &str) -> Option<[u64; 3]> {
    let mut numbers = [0; 3];
    for (index, part) in version
        .trim()
        .trim_start_matches(['v', 'V'])
        .split('.')
        .enumerate()
    {
        *numbers.get_mut(index)? = part.parse().ok()?;
    }
    Some(numbers)
}

impl Requirement {
    pub(super) fn parse(fields: &mut Fields) -> Option<Self> {
        let span = fields.get("requires")?.span.clone();
        let typed = fields.text("requires")?;
        let Some(numbers) = numbers(typed.trim().trim_start_matches(">=")) else {
            let help =
                format!("give the lowest version that will do, as in `requires: \"{RUNNING}\"`");
            fields.fault(&span, format!("`{typed}` is not a version"), help);
            return None;
        };
        Some(Self { numbers, span })
    }

    /// Set if this program is too old.
    pub fn unmet(&self) -> Option<Fault> {
        let release = RUNNING.split(['-', '+']).next().and_then(numbers)?;
        let [major, minor, patch] = self.numbers;
        (release < self.numbers).then(|| {
            Fault::new(
                self.span.clone(),
                format!("this needs persona-audit {major}.{minor}.{patch} or later, and {RUNNING} is running"),
                "upgrade it the way that you installed it, such as with `install.sh`; in CI, raise the pinned version",
            )
        })
    }
}
