//! Work spread over the cores. The threads start on first use, which a quiet hook run never reaches.

use std::sync::{
    LazyLock, Mutex, PoisonError,
    atomic::{AtomicBool, AtomicUsize, Ordering},
};

/// More threads gain little here, and each reserves address space that a memory cap would count.
const MAX_THREADS: usize = 4;

static WANTS_ALL_CORES: AtomicBool = AtomicBool::new(false);

static POOL: LazyLock<Option<rayon_core::ThreadPool>> = LazyLock::new(|| {
    let most = if WANTS_ALL_CORES.load(Ordering::Relaxed) {
        usize::MAX
    } else {
        MAX_THREADS
    };
    rayon_core::ThreadPoolBuilder::new()
        .num_threads(threads_for(most))
        .build()
        .ok()
});

/// One for each core, up to `most`, unless the user has chosen.
fn threads_for(most: usize) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let chosen = std::env::var("PERSONA_AUDIT_THREADS").ok();
    let chosen = chosen.and_then(|count| count.parse().ok());
    chosen.filter(|count| *count > 0).unwrap_or(cores.min(most))
}

/// The same as `map` for long jobs that wait on other threads. They get threads of their own, since
/// those that they wait on may need the pool.
pub fn map_on_all_cores<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    WANTS_ALL_CORES.store(true, Ordering::Relaxed);
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let done = turns(&next, items.len()).map(|position| (position, work(&items[position])));
        done.collect::<Vec<_>>()
    };
    let mut done = std::thread::scope(|threads| {
        let started: Vec<_> = (0..threads_for(usize::MAX).min(items.len()))
            .map(|_| threads.spawn(take_turns))
            .collect();
        let ended = started.into_iter().map(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        ended.flatten().collect::<Vec<_>>()
    });
    done.sort_by_key(|(position, _)| *position);
    done.into_iter().map(|(_, result)| result).collect()
}

/// The results in the items' order.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    let results: Vec<Mutex<Option<R>>> = items.iter().map(|_| Mutex::new(None)).collect();
    for_each_position(items.len(), &|position| {
        let result = Some(work(&items[position]));
        *results[position]
            .lock()
            .unwrap_or_else(PoisonError::into_inner) = result;
    });
    let taken = |result: Mutex<_>| result.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.into_iter().filter_map(taken).collect()
}

/// Not generic, so that the pool's code is compiled once and not for each caller.
fn for_each_position(count: usize, work: &(dyn Fn(usize) + Sync)) {
    let Some(pool) = (count > 1).then(|| POOL.as_ref()).flatten() else {
        return (0..count).for_each(work);
    };
    // Items differ widely in cost, so each thread takes one at a time.
    let next = AtomicUsize::new(0);
    let take_turns = || turns(&next, count).for_each(work);
    pool.in_place_scope(|threads| {
        for _ in 1..pool.current_num_threads().min(count) {
            threads.spawn(|_| take_turns());
        }
        take_turns();
    });
}

/// The positions below `count` that this thread is the first to ask for.
fn turns(next: &AtomicUsize, count: usize) -> impl Iterator<Item = usize> {
    std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
        .take_while(move |position| *position < count)
}

/// Starts work that is only worth having done early.
pub fn warm_up(work: fn()) {
    POOL.iter().for_each(|pool| pool.spawn(work));
}
