//! The lanes of a crowd that shares one way, so that it doesn't file along the line of that.

use crate::agent::roster::Roster;
use crate::agent::slots::{Column, Slot};
use crate::agent::tuning::{LANE_ROOM, MAX_FRONT, MIN_HOST};
use hashbrown::HashMap;

/// The side of the squares in which a crowd is counted, as a power of two.
const SQUARE_SHIFT: u32 = 7;
/// Multiples of this spread evenly between 0 and 1, however many are taken in a row.
const GOLDEN: f32 = 0.618_034;

/// An agent's place across the front of its crowd.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lane {
    /// From 0 on the left to 1 on the right.
    pub share: f32,
    /// Of the crowd where it has room, in cells. Zero if the agent is in none.
    pub front: f32,
}

#[derive(Debug, Default)]
pub(super) struct Lanes {
    pub rows: Column<Lane>,
    squares: HashMap<[i32; 2], usize>,
    dealt: f32,
}

impl Lanes {
    /// Gives lanes to those of `agents` that set out among many others.
    pub(super) fn deal(&mut self, agents: impl Iterator<Item = Slot> + Clone, roster: &Roster) {
        let square = |slot: Slot| {
            let cell = roster.poses[slot].cell;
            [cell.x, cell.y].map(|at| at >> SQUARE_SHIFT)
        };
        self.squares.clear();
        agents.clone().for_each(|slot| *self.squares.entry(square(slot)).or_default() += 1);
        for slot in agents {
            let (count, options) = (self.squares[&square(slot)], roster.get(slot).options);
            let is_free = options.avoid && options.smooth && options.squad.is_none();
            if is_free && count >= MIN_HOST / 2 {
                let front = LANE_ROOM * options.radius * (count as f64).sqrt();
                self.dealt = (self.dealt + GOLDEN).fract();
                self.rows[slot] = Lane { share: self.dealt, front: front.min(MAX_FRONT) as f32 };
            }
        }
    }
}
