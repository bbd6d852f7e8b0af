//! Everything within a walking distance: Dijkstra's search over cells, by length.

use super::{distance, position};
use crate::Reader;
use hashbrown::HashMap;
use nav_core::{Budget, Cell, Grid, Pause};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The work of one cell, in units of a budget.
const CELL_WORK: u64 = 3;
/// A search for random points stops after this many cells, the nearest ones.
const MAX_SAMPLED: usize = 1 << 18;

/// A place that a walk reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reached {
    /// The centre of a cell, on its floor.
    pub point: [f64; 3],
    /// The length of the shortest walk there from cell to cell, which is up to 8% more than one at
    /// any angle.
    pub distance: f64,
}

#[derive(Debug, Default)]
pub(super) struct Reach {
    /// By the bits of their distances.
    open: BinaryHeap<Reverse<(u64, Cell)>>,
    known: HashMap<Cell, Reached>,
    reached: Vec<Reached>,
    neighbours: Vec<Cell>,
    limit: Option<usize>,
}

impl Reach {
    /// A search that bounds its cells, since its radius has no bound.
    pub(super) fn for_sampling() -> Self {
        Self { limit: Some(MAX_SAMPLED), ..Self::default() }
    }

    pub(super) fn step(
        &mut self,
        reader: &mut Reader,
        around: [f64; 3],
        radius: f64,
        budget: &mut Budget,
    ) -> Result<Vec<Reached>, Pause> {
        if self.known.is_empty()
            && let Some(stand) = reader.stand_near(around, None)?
        {
            let point = position(reader, stand.cell, stand.cell.centre(), around)?;
            let start = position(reader, stand.cell, stand.at, around)?;
            self.relax(stand.cell, Reached { point, distance: distance(start, point) }, radius);
        }
        while let Some(&Reverse((bits, cell))) =
            self.open.peek().filter(|_| Some(self.reached.len()) != self.limit)
        {
            budget.check()?;
            let here = self.known[&cell];
            if here.distance.to_bits() == bits {
                self.expand(reader, cell, here, radius)?;
                self.reached.push(here);
                budget.spend(CELL_WORK);
            }
            // Its neighbours are farther, so the cell is still on top.
            self.open.pop();
        }
        Ok(std::mem::take(self).reached)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.open.capacity() * size_of::<(u64, Cell)>()
            + self.known.allocation_size()
            + self.reached.capacity() * size_of::<Reached>()
    }

    fn expand(
        &mut self,
        reader: &mut Reader,
        cell: Cell,
        here: Reached,
        radius: f64,
    ) -> Result<(), Pause> {
        let tile = reader.tile(cell.leaf())?;
        self.neighbours.clear();
        self.neighbours.extend(tile.moves(cell).steps(cell).map(|(_, next)| next));
        self.neighbours
            .extend(tile.links().filter(|end| end.leaves && end.here == cell).map(|end| end.there));
        for index in 0..self.neighbours.len() {
            let next = self.neighbours[index];
            let point = match self.known.get(&next) {
                Some(known) => known.point,
                None if reader.cost(next)?.is_none() => continue,
                None => position(reader, next, next.centre(), here.point)?,
            };
            let distance =
                (here.distance + distance(here.point, point)).max(here.distance.next_up());
            self.relax(next, Reached { point, distance }, radius);
        }
        Ok(())
    }

    fn relax(&mut self, cell: Cell, new: Reached, radius: f64) {
        if new.distance <= radius
            && self.known.get(&cell).is_none_or(|old| new.distance < old.distance)
        {
            self.known.insert(cell, new);
            self.open.push(Reverse((new.distance.to_bits(), cell)));
        }
    }
}
