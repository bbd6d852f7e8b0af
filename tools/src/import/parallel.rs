//! Work on several threads, with the results in order.

use std::sync::atomic::{AtomicUsize, Ordering};

/// `work(0)`, `work(1)` and so on up to `count`.
pub(super) fn map<T: Send>(
    count: usize,
    threads: usize,
    work: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.take_while(|&turn| turn < count).map(|turn| (turn, work(turn))).collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads.min(count)).map(|_| scope.spawn(take_turns)).collect();
        let mut results = take_turns();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|&(turn, _)| turn);
    results.into_iter().map(|(_, result)| result).collect()
}

/// How many of `threads` are worth starting to scan `bytes`.
pub(super) fn threads_for(bytes: u64, threads: usize) -> usize {
    threads.min(1 + (bytes >> 23) as usize)
}
