//! Files in Git's ignore syntax, with which a harness keeps its tools away from paths.

use super::{
    format::{Component, Input},
    settings::{Files, Settings},
};
use crate::{
    access::{
        Action, Answer, Grant, Pattern,
        pattern::{self, OUTSIDE},
    },
    document::{self, Fault, Node},
};

pub(super) fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    Ok(vec![
        Settings::new(input.source, input.place.name, Node::default()).into(),
    ])
}

/// A deny of `action` for each line, less what a later `!` line takes back.
pub(super) fn denials(files: &Files, action: Action) -> Vec<Grant> {
    let mut denials: Vec<Grant> = Vec::new();
    for source in files.0.iter().map(|settings| &settings.source) {
        for (start, line) in document::lines(&source.text) {
            let line = line.trim_end();
            let targets = pattern::ignore_line(line.trim_start_matches('!'))
                .filter(|_| !line.is_empty() && !line.starts_with('#'));
            let Some(targets) = targets.map(|regex| Pattern::regex(&regex)) else {
                continue;
            };
            if line.starts_with('!') {
                denials
                    .iter_mut()
                    .for_each(|denial| denial.except.push(targets.clone()));
            } else {
                let quote = source.quote(start..start + line.len());
                denials.push(
                    Grant::stated(action, targets, Answer::Denied, &quote)
                        .except([OUTSIDE.clone()]),
                );
            }
        }
    }
    denials
}
