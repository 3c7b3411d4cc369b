//! Which agent before a change is which agent after it. A renamed or moved agent stays the same.

use super::Holder;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{BuildHasher, Hash};

/// The share of three-word phrases that two texts must have in common to be one agent's.
const SAME_AGENT: f64 = 0.6;
/// Past this many candidate pairs, renames are only followed by name.
const MAX_COMPARISONS: usize = 250_000;

/// For each holder after, the index of its earlier self.
pub fn pair(before: &[Holder], after: &[Holder]) -> Vec<Option<usize>> {
    let mut pairs = Pairs {
        before,
        after,
        earlier: vec![None; after.len()],
        is_taken: vec![false; before.len()],
    };
    let is_alone = |holder: &Holder| {
        holder.agent().region.len() == holder.agent().text.len()
            && holder
                .harness()
                .and_then(crate::harness::named)
                .is_none_or(|harness| harness.output_entry("").is_none())
    };
    pairs.by(|holder| Some((holder.path, holder.agent().name.as_str())));
    pairs.by(|holder| is_alone(holder).then_some(holder.path));
    pairs.by(|holder| {
        Some((
            holder.harness(),
            holder.agent().name.as_str(),
            holder.agent().project.as_str(),
        ))
    });
    pairs.by(|holder| Some((holder.harness(), holder.agent().name.as_str())));
    pairs.by_likeness();
    pairs.earlier
}

struct Pairs<'a, 'h> {
    before: &'a [Holder<'h>],
    after: &'a [Holder<'h>],
    earlier: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'h> Pairs<'_, 'h> {
    fn join(&mut self, old: usize, new: usize) {
        if !self.is_taken[old] && self.earlier[new].is_none() {
            (self.earlier[new], self.is_taken[old]) = (Some(old), true);
        }
    }

    fn by<K: Hash + Eq>(&mut self, key: impl Fn(&Holder<'h>) -> Option<K>) {
        let mut free: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for (old, holder) in self
            .before
            .iter()
            .enumerate()
            .rev()
            .filter(|(old, _)| !self.is_taken[*old])
        {
            key(holder)
                .into_iter()
                .for_each(|key| free.entry(key).or_default().push(old));
        }
        for (new, holder) in self.after.iter().enumerate() {
            if self.earlier[new].is_none()
                && let Some(old) = key(holder).and_then(|key| free.get_mut(&key)?.pop())
            {
                self.join(old, new);
            }
        }
    }

    fn by_likeness(&mut self) {
        let old: Vec<usize> = (0..self.before.len())
            .filter(|old| !self.is_taken[*old])
            .collect();
        let new: Vec<usize> = (0..self.after.len())
            .filter(|new| self.earlier[*new].is_none())
            .collect();
        if !(1..=MAX_COMPARISONS).contains(&(old.len() * new.len())) {
            return;
        }
        let old_phrases: Vec<Vec<u64>> =
            old.iter().map(|old| phrases(&self.before[*old])).collect();
        let mut candidates = Vec::new();
        for new in new {
            let new_phrases = phrases(&self.after[new]);
            for (old, old_phrases) in old
                .iter()
                .zip(&old_phrases)
                .filter(|(old, _)| self.before[**old].harness() == self.after[new].harness())
            {
                candidates.extend(
                    Some((likeness(old_phrases, &new_phrases), *old, new))
                        .filter(|(share, _, _)| *share >= SAME_AGENT),
                );
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        candidates
            .into_iter()
            .for_each(|(_, old, new)| self.join(old, new));
    }
}

/// Sorted hashes of each run of three words.
fn phrases(holder: &Holder) -> Vec<u64> {
    let agent = holder.agent();
    let prose = agent.prose();
    let texts = if prose.is_empty() {
        vec![&**agent.text]
    } else {
        prose.iter().map(|passage| passage.text.as_str()).collect()
    };
    let words: Vec<&str> = texts
        .into_iter()
        .flat_map(str::split_ascii_whitespace)
        .collect();
    let mut hashes: Vec<u64> = words
        .windows(words.len().clamp(1, 3))
        .map(|phrase| FxBuildHasher.hash_one(phrase))
        .collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

fn likeness(one: &[u64], other: &[u64]) -> f64 {
    let (mut left, mut right, mut shared) = (0, 0, 0);
    while let (Some(a), Some(b)) = (one.get(left), other.get(right)) {
        shared += usize::from(a == b);
        (left, right) = (left + usize::from(a <= b), right + usize::from(b <= a));
    }
    2.0 * shared as f64 / (one.len() + other.len()).max(1) as f64
}
