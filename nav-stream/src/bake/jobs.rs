//! Independent jobs on several threads, with results that don't depend on how many.

use crate::Error;
use rayon::ThreadPoolBuilder;
use rayon::iter::{ParallelBridge, ParallelIterator};
use std::sync::atomic::{AtomicBool, Ordering};

/// More threads than this only cost memory.
const MAX_THREADS: usize = 256;

/// Runs `jobs`, begun in order, on up to `threads` threads; 0 means one thread a core. Returns
/// their results in order, or the error of the first job that has one.
pub(crate) fn run_jobs<Job: Sync, Scratch, Done: Send>(
    jobs: &[Job],
    threads: usize,
    scratch: impl Fn() -> Scratch + Sync,
    run: impl Fn(&mut Scratch, &Job) -> Result<Done, Error> + Sync,
) -> Result<Vec<Done>, Error> {
    let threads = match threads {
        0 => std::thread::available_parallelism().map_or(1, usize::from),
        chosen => chosen,
    };
    let threads = threads.min(jobs.len()).min(MAX_THREADS);
    let pool = (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build());
    // Where threads can't be started, as in WebAssembly, this one does the work.
    let Some(Ok(pool)) = pool else {
        let mut scratch = scratch();
        return jobs.iter().map(|job| run(&mut scratch, job)).collect();
    };
    let failed = AtomicBool::new(false);
    let work = |scratch: &mut Scratch, (number, job)| {
        (number, run(scratch, job).inspect_err(|_| failed.store(true, Ordering::Relaxed)))
    };
    let pending = jobs.iter().enumerate().take_while(|_| !failed.load(Ordering::Relaxed));
    let mut results: Vec<(usize, _)> =
        pool.install(|| pending.par_bridge().map_init(&scratch, work).collect());
    results.sort_unstable_by_key(|&(number, _)| number);
    results.into_iter().map(|(_, result)| result).collect()
}
