//! Where two sequences differ.

use gix_imara_diff::{Algorithm, Diff, InternedInput, Interner};
use std::{hash::Hash, ops::Range};

/// Positions in the old sequence, and those of what the new one has in their place.
pub struct Run {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The runs that differ, in order. What lies between them is the same in both.
pub fn runs<T: Hash + Eq>(
    old: impl IntoIterator<Item = T>,
    new: impl IntoIterator<Item = T>,
) -> Vec<Run> {
    let mut input = InternedInput {
        before: Vec::new(),
        after: Vec::new(),
        interner: Interner::new(0),
    };
    input.update_before(old.into_iter());
    input.update_after(new.into_iter());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let positions = |range: Range<u32>| range.start as usize..range.end as usize;
    let runs = diff.hunks().map(|hunk| Run {
        old: positions(hunk.before),
        new: positions(hunk.after),
    });
    runs.collect()
}
