//! The items file of a checklist.

use super::input::{Input, texts};
use crate::document::{Fault, Text};
use crate::persona::phrases::one_line;

const SECTION_KEYS: [&[&str]; 3] = [
    &["pre_execution", "pre_execution_checks", "pre", "before"],
    &["execution", "execution_validation", "during", "items"],
    &["post_execution", "post_execution_review", "post", "after"],
];

/// What a checklist says. The default leaves everything to the built-in wording.
#[derive(Clone, Debug, Default)]
pub struct Items {
    pub(super) title: Option<String>,
    pub(super) purpose: Option<String>,
    pub(super) sections: [Vec<String>; 3],
    pub(super) note: Option<String>,
}

impl Items {
    /// Reads JSON if `path` says so, else YAML. An `Err` holds at least one fault.
    pub fn parse(path: &str, text: &Text) -> Result<Self, Vec<Fault>> {
        let mut input = Input::parse(path, text, "checklist", "execution: [The tests pass]")?;
        let items = Self {
            title: input.label(&["title", "name"]),
            purpose: input.label(&["purpose"]),
            sections: SECTION_KEYS.map(|names| {
                let checks = input.get(names, "a list of text", |node| {
                    Some(
                        texts(node)?
                            .into_iter()
                            .map(one_line)
                            .filter(|check| !check.is_empty())
                            .collect(),
                    )
                });
                checks.unwrap_or_default()
            }),
            note: input.label(&["note"]),
        };
        let faults = input.finish(true);
        if faults.is_empty() {
            Ok(items)
        } else {
            Err(faults)
        }
    }
}
