//! Work on several threads, with the results in order.

use rayon::ThreadPoolBuilder;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

/// `work(0)`, `work(1)` and so on up to `count`.
pub(super) fn map<T: Send>(
    count: usize,
    threads: usize,
    work: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let threads = threads.min(count);
    match (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build()) {
        Some(Ok(pool)) => pool.install(|| (0..count).into_par_iter().map(&work).collect()),
        _ => (0..count).map(work).collect(),
    }
}

/// How many of `threads` are worth starting to scan `bytes`.
pub(super) fn threads_for(bytes: u64, threads: usize) -> usize {
    threads.min(1 + (bytes >> 23) as usize)
}
