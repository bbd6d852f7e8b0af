//! Independent jobs on several threads, with results that don't depend on how many.

use crate::Error;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// More threads than this only cost memory.
const MAX_THREADS: usize = 256;

/// Runs `jobs`, begun in order, on this thread and up to `threads - 1` others; 0 means one thread
/// a core. Returns their results in order, or the error of the first job that has one.
pub(crate) fn run_jobs<Job: Sync, Scratch, Done: Send>(
    jobs: &[Job],
    threads: usize,
    scratch: impl Fn() -> Scratch + Sync,
    run: impl Fn(&mut Scratch, &Job) -> Result<Done, Error> + Sync,
) -> Result<Vec<Done>, Error> {
    let threads = match threads {
        0 => thread::available_parallelism().map_or(1, usize::from),
        chosen => chosen,
    };
    let next = AtomicUsize::new(0);
    let work = || {
        let (mut scratch, mut results) = (scratch(), Vec::new());
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(number) else { return results };
            let result = run(&mut scratch, job);
            if result.is_err() {
                next.store(jobs.len(), Ordering::Relaxed);
            }
            results.push((number, result));
        }
    };
    let mut results = thread::scope(|scope| {
        // Where a thread can't be started, the others do its share.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let helpers: Vec<_> =
            (1..threads.min(jobs.len()).min(MAX_THREADS)).map_while(spawn).collect();
        let mut results = work();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        results
    });
    results.sort_unstable_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}
