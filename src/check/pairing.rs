//! Which agent before a change is which agent after it. A renamed or moved agent stays the same.

use super::unit::{Holder, UnitId};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{BuildHasher, Hash};

/// The share of three-word phrases that two texts must have in common to be one agent's.
const SAME_AGENT: f64 = 0.6;
/// Each new text is held against this many of the old ones that share its rarest phrases.
const CANDIDATES: usize = 32;

/// For each holder after, the index of its earlier self.
pub fn pair(before: &[Holder], after: &[Holder]) -> Vec<Option<usize>> {
    let mut pairs = Pairs {
        before,
        after,
        earlier: vec![None; after.len()],
        is_taken: vec![false; before.len()],
    };
    let is_alone = |holder: &Holder| {
        let shares_file = holder
            .harness()
            .and_then(crate::harness::named)
            .is_some_and(|harness| harness.shared_format().is_some());
        holder.agent().region.len() == holder.agent().text.len() && !shares_file
    };
    pairs.by(|holder| Some((holder.path, holder.name)));
    pairs.by(|holder| is_alone(holder).then_some(holder.path));
    pairs.by(|holder| {
        Some((
            holder.harness(),
            holder.name,
            holder.agent().project.as_str(),
        ))
    });
    pairs.by(|holder| Some((holder.harness(), holder.name)));
    if pairs.earlier.contains(&None) && pairs.is_taken.contains(&false) {
        // Of several agents with one text, those that kept their capabilities go together.
        pairs.by(|holder| {
            holder
                .is_definition()
                .then(|| (holder.harness(), holder.stated(), phrases(holder)))
        });
        pairs.by_likeness(Holder::is_definition);
        pairs.by_role();
        pairs.by_likeness(|_| true);
    }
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
        self.by_keys(&key, &key);
    }

    fn by_keys<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(&Holder<'h>) -> Option<K>,
        new_key: impl Fn(&Holder<'h>) -> Option<K>,
    ) {
        let mut free: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for (old, holder) in self
            .before
            .iter()
            .enumerate()
            .rev()
            .filter(|(old, _)| !self.is_taken[*old])
        {
            old_key(holder)
                .into_iter()
                .for_each(|key| free.entry(key).or_default().push(old));
        }
        for (new, holder) in self.after.iter().enumerate() {
            if self.earlier[new].is_none()
                && let Some(old) = new_key(holder).and_then(|key| free.get_mut(&key)?.pop())
            {
                self.join(old, new);
            }
        }
    }

    /// Outputs follow their role.
    fn by_role(&mut self) {
        let paired = self
            .after
            .iter()
            .zip(&self.earlier)
            .filter(|(new, _)| new.is_definition());
        let was: FxHashMap<UnitId, UnitId> = paired
            .filter_map(|(new, old)| Some((new.identity().0, self.before[(*old)?].identity().0)))
            .collect();
        self.by_keys(
            |old| Some((old.identity().0, old.harness())),
            |new| Some((*was.get(&new.identity().0)?, new.harness())),
        );
    }

    fn by_likeness(&mut self, is_wanted: impl Fn(&Holder<'h>) -> bool) {
        let old: Vec<usize> = (0..self.before.len())
            .filter(|old| !self.is_taken[*old] && is_wanted(&self.before[*old]))
            .collect();
        let new: Vec<usize> = (0..self.after.len())
            .filter(|new| self.earlier[*new].is_none() && is_wanted(&self.after[*new]))
            .collect();
        if old.is_empty() || new.is_empty() {
            return;
        }
        let old_phrases: FxHashMap<usize, Vec<u64>> = old
            .iter()
            .map(|old| (*old, phrases(&self.before[*old])))
            .collect();
        let mut holding: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for old in old {
            old_phrases[&old].iter().for_each(|phrase| {
                holding
                    .entry((self.before[old].harness(), *phrase))
                    .or_default()
                    .push(old)
            });
        }
        let mut alike = Vec::new();
        for (turn, new) in new.into_iter().enumerate() {
            let (harness, own) = (self.after[new].harness(), phrases(&self.after[new]));
            let mut sharing: Vec<&Vec<usize>> = own
                .iter()
                .filter_map(|phrase| holding.get(&(harness, *phrase)))
                .collect();
            sharing.sort_by_key(|holders| holders.len());
            let mut candidates = indexmap::IndexSet::new();
            for holders in sharing {
                // Where very many share a phrase, each new text starts at another of them.
                let wanted = holders
                    .len()
                    .min(CANDIDATES.saturating_sub(candidates.len()));
                candidates.extend((0..wanted).map(|step| holders[(turn + step) % holders.len()]));
            }
            let scored = candidates
                .into_iter()
                .map(|old| (likeness(&old_phrases[&old], &own), old, new));
            alike.extend(scored.filter(|(share, ..)| *share >= SAME_AGENT));
        }
        alike.sort_by(|a, b| b.0.total_cmp(&a.0));
        alike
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
        prose.iter().map(|passage| &*passage.text).collect()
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
