//! The budget of a frame, and how its phases share it.

use crate::clock::{Clock, IS_BARE};
use nav_core::Budget;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// What a unit of work is taken to last.
const NANOS_PER_UNIT: u128 = 25;
/// A timed frame looks at the clock after this many units.
const SLICE: u64 = 400;
/// A timed frame leaves this part of its budget for the last piece of work to overrun into.
const MARGIN_DIVISOR: u64 = 4;

/// What one [`update`](crate::Navigator::update) may take. Agents always move; whatever else
/// doesn't fit is suspended until the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FrameBudget {
    /// Units of counted work, each about 25 ns on a desktop CPU.
    Work(u64),
    /// Wall time. In lockstep, and where there is no clock, it is counted as work at 25 ns a unit.
    Time(Duration),
}

impl Default for FrameBudget {
    /// About a millisecond of counted work.
    fn default() -> Self {
        Self::Work(40_000)
    }
}

/// Measures a frame in units, whether it is timed or counted.
#[derive(Debug)]
pub(crate) struct Meter {
    clock: Clock,
    is_timed: bool,
    total: u64,
    /// The part of the total that phases may share.
    shared: u64,
    work: u64,
}

impl Meter {
    /// Begins a frame, and keeps `reserve` units of it for what can't be suspended.
    pub(crate) fn start(budget: FrameBudget, lockstep: bool, reserve: u64) -> Self {
        let (total, is_timed) = match budget {
            FrameBudget::Work(units) => (units, false),
            FrameBudget::Time(time) => (units(time), !lockstep && !IS_BARE),
        };
        let margin = if is_timed { total / MARGIN_DIVISOR } else { 0 };
        let shared = (total - margin).saturating_sub(reserve);
        Self { clock: Clock::start(), is_timed, total, shared, work: 0 }
    }

    /// A phase's allowance: some quarters of what is left, but never so little that it starves.
    pub(crate) fn quarters(&self, quarters: u64) -> u64 {
        (self.left() / 4 * quarters).max(self.total.div_ceil(16))
    }

    /// The least allowance for thinking where there are more agents than the budget can move. The
    /// frame is too long then whatever is done, and a share of the budget alone would leave them
    /// standing. `moving` is the work that moving them counts as, which a stalled thread doesn't
    /// inflate, and `backlog` what those who wait would add to it.
    pub(crate) fn crowd_share(&self, moving: u64, backlog: u64) -> u64 {
        (moving.saturating_sub(self.total) + backlog.saturating_sub(self.total)) / 2
    }

    pub(crate) fn share_of(&self, units: u64) -> f64 {
        units as f64 / self.total.max(1) as f64
    }

    pub(crate) fn left(&self) -> u64 {
        self.shared.saturating_sub(self.used())
    }

    /// Whether a timed frame has nothing left to share.
    pub(crate) fn is_late(&self) -> bool {
        self.is_timed && self.left() == 0
    }

    /// Calls `step` with slices of `allowance` while it says that more budget would get more done.
    /// Returns the time that took.
    pub(crate) fn run(
        &mut self,
        allowance: u64,
        mut step: impl FnMut(&mut Budget) -> bool,
    ) -> Duration {
        let (start, end) = (self.clock.elapsed(), self.used().saturating_add(allowance));
        let mut left = allowance;
        while left > 0 {
            let mut slice = Budget::new(if self.is_timed { left.min(SLICE) } else { left });
            let has_more = step(&mut slice);
            self.work += slice.spent();
            if !has_more || slice.spent() == 0 {
                break;
            }
            left = end.saturating_sub(self.used());
        }
        self.clock.elapsed() - start
    }

    /// Runs what can't be suspended. Returns its time, and how much of the frame it used.
    pub(crate) fn run_whole(&mut self, work: impl FnOnce(&mut Budget)) -> (Duration, u64) {
        let (start, before) = (self.clock.elapsed(), self.used());
        let mut counted = Budget::unlimited();
        work(&mut counted);
        self.work += counted.spent();
        (self.clock.elapsed() - start, self.used() - before)
    }

    /// The work that was counted, also in a timed frame.
    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    fn used(&self) -> u64 {
        if self.is_timed { units(self.clock.elapsed()) } else { self.work }
    }
}

fn units(time: Duration) -> u64 {
    (time.as_nanos() / NANOS_PER_UNIT).try_into().unwrap_or(u64::MAX)
}
