//! What an agent sees when its turn comes.

use super::boundary::LocalBoundary;
use super::hash::Disc;
use super::tuning::TANGLED;
use super::vector::Vector;

/// A body in sight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Neighbour {
    pub id: usize,
    /// Towards it, of length 1.
    pub normal: Vector,
    /// Between the centres.
    pub distance: f32,
    /// The sum of the radii.
    pub reach: f32,
    /// How far the two may be pressed into each other.
    pub give: f32,
    /// The part of the gap that is the agent's to close: half if the other moves at the same time.
    pub share: f32,
}

impl Neighbour {
    pub(super) fn gap(&self) -> f32 {
        self.distance - self.reach
    }

    pub(super) fn overlaps(&self) -> bool {
        self.gap() < -1.1 * self.give
    }

    pub(super) fn is_tangled(&self) -> bool {
        self.distance < self.reach * TANGLED
    }
}

/// What stays the same through one agent's step.
pub(super) struct Turn {
    pub id: usize,
    pub dt: f32,
    pub max_speed: f32,
    pub disc: Disc,
    pub boundary: LocalBoundary,
    /// What it keeps from walls.
    pub clearance: f32,
}
