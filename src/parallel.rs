//! Work spread over the cores. The threads start on first use, which a quiet hook run never reaches.

use rayon::prelude::*;
use std::sync::LazyLock;

/// More threads gain little here, and each reserves address space that a memory cap would count.
const MAX_THREADS: usize = 4;

static POOL: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let chosen = std::env::var("PERSONA_AUDIT_THREADS").ok();
    let chosen = chosen.and_then(|count| count.parse().ok());
    rayon::ThreadPoolBuilder::new()
        .num_threads(chosen.unwrap_or(cores.min(MAX_THREADS)))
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

/// Starts work that is only worth having done early.
pub fn warm_up(work: fn()) {
    POOL.iter().for_each(|pool| pool.spawn(work));
}
