//! Lockstep's way to use threads.
//!
//! The game's thread chooses some jobs and the work that each may do, without regard to how many
//! threads there are. Any thread runs them, and they return to the queue in the order of choosing.

use super::job::Stop;
use super::runnable::{Runnable, Turn};
use nav_core::Budget;

/// A round has fewer jobs rather than give each less work than this.
const MIN_SHARE: u64 = 4096;
/// No job does more in a round, so that priorities take turns within a large budget too.
const MAX_SHARE: u64 = 32_768;

#[derive(Debug, Default)]
pub(super) struct Round {
    /// The work that each job may do.
    pub(super) share: u64,
    /// The jobs that no thread has taken yet, with their places in the round.
    pub(super) open: Vec<(usize, Turn)>,
    done: Vec<(usize, Turn, Stop, u64)>,
    size: usize,
}

impl Round {
    /// Chooses jobs of one priority to share `units` of work, and returns their number.
    pub(super) fn open(&mut self, runnable: &mut Runnable, units: u64) -> usize {
        let Some(priority) = runnable.next_priority() else { return 0 };
        let most = usize::try_from(units / MIN_SHARE).unwrap_or(usize::MAX).max(1);
        self.open.extend(std::iter::from_fn(|| runnable.take(priority)).take(most).enumerate());
        self.size = self.open.len();
        self.share = (units / self.size as u64).min(MAX_SHARE);
        self.size
    }

    pub(super) fn hand_in(&mut self, place: usize, turn: Turn, stop: Stop, spent: u64) {
        self.done.push((place, turn, stop, spent));
    }

    pub(super) fn is_done(&self) -> bool {
        self.done.len() == self.size
    }

    pub(super) fn close(&mut self, runnable: &mut Runnable, budget: &mut Budget) {
        self.done.sort_unstable_by_key(|&(place, ..)| place);
        for (_, turn, stop, spent) in self.done.drain(..) {
            budget.spend(spent);
            // Jobs load their own pages here, so none comes back to be parked.
            runnable.put_back(turn, stop);
        }
    }
}
