//! Results remembered by their inputs, so that a snapshot costs what changed in it.

use rustc_hash::FxHashMap;
use std::{
    hash::{Hash, Hasher},
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
};

/// What has gone unused for this many rounds is dropped, which bounds memory on long histories.
const ROUNDS_KEPT: usize = 6;

/// Work that is done when its result is first asked for. Where two snapshots have the same job,
/// nobody asks.
pub type Job<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

pub fn job<T>(work: impl FnOnce() -> T + Send + 'static) -> Job<T> {
    LazyLock::new(Box::new(work))
}

/// An earlier step's result as an input: the same only if it is the very same.
pub struct Same<T>(pub Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Same<T> {}

impl<T> Hash for Same<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

pub struct Memo<K, V>(Mutex<State<K, V>>);

struct State<K, V> {
    results: FxHashMap<K, (Arc<V>, usize)>,
    round: usize,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::new(State {
            results: FxHashMap::default(),
            round: 0,
        }))
    }
}

impl<K: Hash + Eq + Clone + Sync, V: Send + Sync> Memo<K, V> {
    /// A result for each job, in order; the new ones are made in parallel. One call is one round.
    pub fn all<J: Sync>(&self, jobs: &[(K, J)], make: impl Fn(&K, &J) -> V + Sync) -> Vec<Arc<V>> {
        if jobs.is_empty() {
            return Vec::new();
        }
        self.end_round();
        let mut state = self.state();
        let mut known: Vec<_> = jobs.iter().map(|(key, _)| state.recall(key)).collect();
        drop(state);
        let missing: Vec<usize> = (0..jobs.len())
            .filter(|index| known[*index].is_none())
            .collect();
        let made = crate::parallel::map(&missing, |index| make(&jobs[*index].0, &jobs[*index].1));
        let mut state = self.state();
        for (index, result) in missing.into_iter().zip(made) {
            known[index] = Some(state.keep(jobs[index].0.clone(), result));
        }
        known.into_iter().flatten().collect()
    }

    /// One result, as a round of its own.
    pub fn one(&self, key: K, make: impl FnOnce(&K) -> V) -> Arc<V> {
        self.end_round();
        self.kept(key, make)
    }

    /// One result within the round, for a caller that can't list its jobs beforehand.
    pub fn kept(&self, key: K, make: impl FnOnce(&K) -> V) -> Arc<V> {
        let known = self.state().recall(&key);
        known.unwrap_or_else(|| {
            let made = make(&key);
            self.state().keep(key, made)
        })
    }

    pub fn end_round(&self) {
        let mut state = self.state();
        state.round += 1;
        let round = state.round;
        if round.is_multiple_of(ROUNDS_KEPT) {
            state.results.retain(|_, (result, used)| {
                *used + ROUNDS_KEPT >= round || Arc::strong_count(result) > 1
            });
        }
    }

    fn state(&self) -> MutexGuard<'_, State<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: Hash + Eq, V> State<K, V> {
    fn recall(&mut self, key: &K) -> Option<Arc<V>> {
        let (result, used) = self.results.get_mut(key)?;
        *used = self.round;
        Some(result.clone())
    }

    /// The first of two equal jobs stands for both.
    fn keep(&mut self, key: K, result: V) -> Arc<V> {
        let place = self.results.entry(key);
        let (kept, _) = place.or_insert_with(|| (Arc::new(result), self.round));
        kept.clone()
    }
}
