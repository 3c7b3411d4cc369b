//! Work spread over the cores. The threads start on first use, which a quiet hook run never reaches.

use rayon::prelude::*;
use std::sync::LazyLock;

/// More threads gain little here, and each reserves address space that a memory cap would count.
const MAX_THREADS: usize = 4;

static POOL: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    rayon::ThreadPoolBuilder::new()
        .num_threads(cores.min(MAX_THREADS))
        .build()
        .ok()
});

/// The results in the items' order.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    match (items.len() > 1).then(|| POOL.as_ref()).flatten() {
        // Items differ widely in cost, so none waits in a batch behind a slow one.
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).map(&work).collect()),
        None => items.iter().map(work).collect(),
    }
}

/// Both results; side by side only if `is_heavy`, since waking a thread costs more than light work.
pub fn join<A: Send, B: Send>(
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
    is_heavy: bool,
) -> (A, B) {
    match is_heavy.then(|| POOL.as_ref()).flatten() {
        Some(pool) => pool.join(one, other),
        None => (one(), other()),
    }
}

/// Starts work that is only worth having done early.
pub fn warm_up(work: fn()) {
    POOL.iter().for_each(|pool| pool.spawn(work));
}
