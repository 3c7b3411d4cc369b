//! Results remembered by their inputs, so that a snapshot costs what changed in it.

use rustc_hash::FxHashMap;
use std::{
    hash::Hash,
    sync::{Arc, Mutex, PoisonError},
};

/// What has gone unused for this many rounds is dropped, which bounds memory on long histories.
const ROUNDS_KEPT: usize = 24;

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
    pub fn is_unused(&self) -> bool {
        self.0.lock().is_ok_and(|state| state.round == 0)
    }

    /// A result for each job, in order; the new ones are made in parallel. One call is one round.
    pub fn all<J: Sync>(&self, jobs: &[(K, J)], make: impl Fn(&K, &J) -> V + Sync) -> Vec<Arc<V>> {
        let state = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut known: Vec<Option<Arc<V>>> = {
            let mut state = state();
            state.round += 1;
            let round = state.round;
            if round % ROUNDS_KEPT == 0 {
                state
                    .results
                    .retain(|_, (_, used)| *used + ROUNDS_KEPT >= round);
            }
            let recall = |(result, used): &mut (Arc<V>, usize)| {
                *used = round;
                result.clone()
            };
            jobs.iter()
                .map(|(key, _)| state.results.get_mut(key).map(recall))
                .collect()
        };
        let missing: Vec<usize> = (0..jobs.len())
            .filter(|index| known[*index].is_none())
            .collect();
        let work = |index: &usize| Arc::new(make(&jobs[*index].0, &jobs[*index].1));
        let made = crate::parallel::map(&missing, work);
        let mut state = state();
        let round = state.round;
        for (index, result) in missing.into_iter().zip(made) {
            known[index] = Some(
                state
                    .results
                    .entry(jobs[index].0.clone())
                    .or_insert((result, round))
                    .0
                    .clone(),
            );
        }
        known.into_iter().flatten().collect()
    }
}
