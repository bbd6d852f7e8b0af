//! What a squad keeps of a member.

use super::distance::Distances;
use super::stride::Stride;
use nav_core::Cell;

#[derive(Debug, Default)]
pub(super) struct Member {
    /// The cell that it stands on or is stepping to; none while it moves by other means.
    pub cell: Option<Cell>,
    /// The step that it is taking.
    pub stride: Option<Stride>,
    /// The steps that it has reserved, last first.
    pub reserved: Vec<Stride>,
    /// To the target that it had when it reserved them.
    pub distances: Distances,
    pub target: Cell,
    /// The lowest goes first. None for a member without an order, which moves nobody aside.
    pub ticket: Option<u64>,
    /// For how many beats it has found its way barred.
    pub barred: u32,
    /// The beat at which it reserves anew.
    pub due: u64,
    pub recall: Recall,
}

#[derive(Debug, Default)]
pub(super) struct Recall {
    /// The beats for which it has stood off its place.
    pub waited: u64,
    /// The beat at which the one under way ends.
    pub until: Option<u64>,
    pub count: u8,
}

impl Member {
    pub(super) fn rank(&self) -> u64 {
        self.ticket.unwrap_or(u64::MAX)
    }
}
