//! An output with a mark in place of its prompt. All of a role's outputs have one prompt, so a lock
//! record holds that once, and a frame for each.

use crate::{
    harness::{Brief, Harness},
    model::Role,
};

pub(super) const MARK: &str = "{prompt}";

/// The output that `frame` is with this prompt, spelt as the harness's writer spells one.
pub(super) fn fill(harness: &dyn Harness, frame: &str, prompt: &str) -> Option<String> {
    let role = Role::default();
    let write = |prompt: &str| harness.write(&Brief::new(&role, "-", prompt));
    let (marked, filled) = (write(MARK), write(prompt));
    // The quoting around a prompt depends on its text, and is replaced with it.
    let (before, after) = marked.rsplit_once(MARK)?;
    let same_start = same_length(before.bytes(), filled.bytes());
    let rest = filled.get(same_start..)?;
    let same_end = same_length(after.bytes().rev(), rest.bytes().rev());
    let mark = marked.get(same_start..marked.len() - same_end)?;
    let (head, tail) = frame.rsplit_once(mark)?;
    Some([head, rest.get(..rest.len() - same_end)?, tail].concat())
}

fn same_length(one: impl Iterator<Item = u8>, other: impl Iterator<Item = u8>) -> usize {
    one.zip(other)
        .take_while(|(one, other)| one == other)
        .count()
}
