//! Counted work, and the reasons why a search stops before it has an answer.

/// An allowance of work. One unit is about one cell expansion, some tens of nanoseconds.
///
/// Work is counted, never timed, so a search pauses at the same place on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    limit: u64,
    spent: u64,
}

impl Budget {
    /// Allows `units` of work.
    pub const fn new(units: u64) -> Self {
        Self { limit: units, spent: 0 }
    }

    /// Never runs out, but still counts.
    pub const fn unlimited() -> Self {
        Self::new(u64::MAX)
    }

    /// Asks whether another piece of work may begin. A piece that has begun is finished and may
    /// overdraw the budget, so any budget above zero makes progress.
    #[inline]
    pub fn check(&self) -> Result<(), Pause> {
        if self.spent < self.limit { Ok(()) } else { Err(Pause::Budget) }
    }

    /// Records finished work.
    #[inline]
    pub fn spend(&mut self, units: u64) {
        self.spent += units;
    }

    /// The units recorded so far.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// The units that may still be begun.
    pub fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent)
    }
}

/// Why a search stopped early. It keeps its state, and the next call goes on from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Pause {
    /// The [`Budget`] is spent.
    #[error("the work budget is spent")]
    Budget,
    /// Data that the search needs is not in memory. Whatever supplies the data knows which.
    #[error("a chunk is not resident")]
    NotResident,
}
