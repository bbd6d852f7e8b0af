//! A* through space and time, for one member and a few seconds ahead.
//!
//! This is the windowed cooperative A* of Silver, "Cooperative Pathfinding", 2005.

use super::distance::Distances;
use super::stride::{STEP_BEATS, Stride};
use crate::agent::cells::{EXPANSION_WORK, steps_from};
use hashbrown::HashMap;
use nav_core::{Budget, Cell, Cost, Grid, Pause};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Reservations reach this many beats ahead.
pub(super) const WINDOW: u64 = 24;
/// A search gives up after this many expansions.
const MAX_EXPANSIONS: usize = 200;

/// A set of the coming beats, of which bit 0 is the present one.
type Beats = u32;

#[derive(Clone, Copy, Debug)]
struct Node {
    cell: Cell,
    beat: u64,
    cost: Cost,
    parent: usize,
    /// None for a wait.
    stride: Option<Stride>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    reserved: Beats,
    expanded: Beats,
    /// Whether a member stands here who would have to make way.
    is_occupied: bool,
}

/// The reservations that one member has to respect, and the search among them.
#[derive(Debug, Default)]
pub(crate) struct WindowSearch {
    now: u64,
    slots: HashMap<Cell, Slot>,
    nodes: Vec<Node>,
    /// By estimate, then the nearest to the target first.
    open: BinaryHeap<Reverse<(Cost, Cost, usize)>>,
}

impl WindowSearch {
    /// Forgets all reservations, for a search at beat `now`.
    pub(super) fn start(&mut self, now: u64) {
        self.now = now;
        self.slots.clear();
    }

    /// Reserves the cells of another member's `strides`, and those that it waits in between them.
    pub(super) fn reserve(&mut self, strides: impl Iterator<Item = Stride>) {
        let mut arrival = self.now;
        for stride in strides {
            let starts = [arrival, stride.start, stride.start, stride.start];
            for (cell, start) in stride.cells().into_iter().zip(starts) {
                let beats = self.beats(start, stride.end);
                self.slots.entry(cell).or_default().reserved |= beats;
            }
            arrival = stride.end;
        }
    }

    /// Has the search go round `cell` where that is no great detour.
    pub(super) fn occupy(&mut self, cell: Cell) {
        self.slots.entry(cell).or_default().is_occupied = true;
    }

    /// Lists, last first, the strides that lead from `cell` at `beat` as far down `distances` as the
    /// window and the reservations allow. It lists none if they leave no way.
    pub(super) fn find(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        (cell, beat): (Cell, u64),
        distances: &mut Distances,
        strides: &mut Vec<Stride>,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        self.nodes.clear();
        self.open.clear();
        let wait = Cost::from_f64(grid.min_cost().to_f64() / STEP_BEATS as f64);
        let mut successors = [None; 9];
        successors[0] = Some(Node { cell, beat, cost: Cost::ZERO, parent: 0, stride: None });
        for _ in 0..MAX_EXPANSIONS {
            for node in successors.iter_mut().filter_map(Option::take) {
                if let Some(rest) = distances.get(grid, node.cell, budget)? {
                    self.open.push(Reverse((node.cost + rest, rest, self.nodes.len())));
                    self.nodes.push(node);
                }
            }
            let Some((parent, rest)) = self.pop() else { break };
            let Node { cell, beat, cost, .. } = self.nodes[parent];
            if rest == Cost::ZERO || beat >= self.now + WINDOW {
                let back = |&index: &usize| (index > 0).then(|| self.nodes[index].parent);
                let way = std::iter::successors(Some(parent), back);
                strides.extend(way.filter_map(|index| self.nodes[index].stride));
                break;
            }
            budget.spend(4 * EXPANSION_WORK);
            let steps = steps_from(grid, cell)?;
            for (successor, &step) in successors.iter_mut().zip(steps.iter().flatten()) {
                let stride = Stride::new(cell, step, &steps, beat);
                *successor = self.toll(&stride.cells(), beat, stride.end).map(|toll| {
                    let cost = cost + step.cost + toll;
                    Node { cell: stride.to, beat: stride.end, cost, parent, stride: Some(stride) }
                });
            }
            let waiting = Node { cell, beat: beat + 1, cost: cost + wait, parent, stride: None };
            successors[8] = self.toll(&[cell], beat, beat + 1).and(Some(waiting));
        }
        Ok(())
    }

    /// The best node whose cell and beat are new, with its distance from the target.
    fn pop(&mut self) -> Option<(usize, Cost)> {
        loop {
            let Reverse((_, rest, index)) = self.open.pop()?;
            let Node { cell, beat, .. } = self.nodes[index];
            let beat = self.beats(beat, beat + 1);
            let expanded = &mut self.slots.entry(cell).or_default().expanded;
            if std::mem::replace(expanded, *expanded | beat) & beat == 0 {
                return Some((index, rest));
            }
        }
    }

    /// What it costs on top to touch `cells` from beat `start` to `end`; none if one is reserved.
    fn toll(&self, cells: &[Cell], start: u64, end: u64) -> Option<Cost> {
        let mut slots = cells.iter().filter_map(|cell| self.slots.get(cell));
        slots.try_fold(Cost::ZERO, |toll, slot| {
            let is_free = slot.reserved & self.beats(start, end) == 0;
            is_free.then_some(if slot.is_occupied { Cost::ONE } else { toll })
        })
    }

    fn beats(&self, start: u64, end: u64) -> Beats {
        let from = |beat: u64| Beats::MAX.unbounded_shl(beat.saturating_sub(self.now) as u32);
        from(start) & !from(end)
    }
}
