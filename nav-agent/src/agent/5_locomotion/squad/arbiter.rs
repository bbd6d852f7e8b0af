//! Grants the steps of one beat, so that no two members meet in a cell or swap through each other.
//!
//! Members choose in order of rank. One that wants an occupied cell has the occupant choose first,
//! and tries its next choice if the occupant has nowhere to go. This is the priority inheritance
//! with backtracking of Okumura, Machida, Défago and Tamura, 2019.

use super::member::Member;
use super::stride::Stride;
use crate::agent::cells::steps_from;
use hashbrown::HashMap;
use nav_core::{Budget, Cell, CellCost, Cost, Grid};

/// A member whose way stays barred for this many beats goes to the back of the order. Those in
/// its way may be in a dead end that it bars itself.
const PATIENCE: u32 = 8;
/// One member moves a file of at most this many aside.
const MAX_FILE: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Use {
    /// By this member, which has yet to choose.
    Occupied(usize),
    /// It is being left, so it can be entered by a straight step but not be brushed past.
    Vacated,
    Taken,
}

#[derive(Debug, Default)]
pub(super) struct Arbiter {
    cells: HashMap<Cell, Use>,
    /// The ranks and indexes of those who want to move.
    order: Vec<(u64, usize)>,
    tickets: u64,
    now: u64,
}

impl Arbiter {
    /// A place at the back of the order.
    pub(super) fn ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets
    }

    /// Starts the strides that begin at beat `now`.
    pub(super) fn grant(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        members: &mut [Member],
        now: u64,
    ) {
        self.now = now;
        self.order.clear();
        self.order.extend(members.iter().enumerate().filter_map(|(index, member)| {
            let is_away = member.cell.is_some_and(|cell| cell != member.target);
            (is_away && member.stride.is_none()).then_some((member.rank(), index))
        }));
        if self.order.is_empty() {
            return;
        }
        self.order.sort_unstable();
        self.cells.clear();
        for (index, member) in members.iter().enumerate() {
            match (member.stride, member.cell) {
                (Some(stride), _) => self.enter(stride),
                // One that has just got there must be seen to, before it is moved aside.
                (None, Some(cell)) if cell == member.target && member.ticket.is_some() => {
                    self.cells.insert(cell, Use::Taken);
                }
                (None, Some(cell)) => _ = self.cells.insert(cell, Use::Occupied(index)),
                (None, None) => {}
            }
        }
        for turn in 0..self.order.len() {
            let index = self.order[turn].1;
            if members[index].cell.and_then(|cell| self.use_of(cell)) == Some(Use::Occupied(index))
            {
                self.choose(grid, members, index, None);
            }
        }
    }

    fn use_of(&self, cell: Cell) -> Option<Use> {
        self.cells.get(&cell).copied()
    }

    fn enter(&mut self, stride: Stride) {
        self.cells.entry(stride.from).or_insert(Use::Vacated);
        let held = &stride.cells()[usize::from(!stride.is_diagonal())..];
        self.cells.extend(held.iter().map(|&cell| (cell, Use::Taken)));
    }

    /// Has a member step or stay, and tells whether it steps. `pusher` is the stride that wants its
    /// cell, with the length of the file so far.
    fn choose(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        members: &mut [Member],
        index: usize,
        pusher: Option<(Stride, u32)>,
    ) -> bool {
        let Some(cell) = members[index].cell else { return false };
        let file = pusher.map_or(0, |(_, file)| file);
        let may_push = file < MAX_FILE && (pusher.is_some() || members[index].ticket.is_some());
        let choices =
            choices(grid, &mut members[index], cell, self.now, pusher.map(|(stride, _)| stride));
        self.cells.insert(cell, Use::Taken);
        let granted = choices.into_iter().flatten().find(|&stride| match self.use_of(stride.to) {
            _ if stride.is_diagonal() => {
                stride.cells()[1..].iter().all(|&at| self.use_of(at).is_none())
            }
            None | Some(Use::Vacated) => true,
            Some(Use::Taken) => false,
            Some(Use::Occupied(other)) => {
                may_push && self.choose(grid, members, other, Some((stride, file + 1)))
            }
        });

        let member = &mut members[index];
        let is_barred = granted.is_none() && choices[0].is_some();
        let next = member.reserved.last();
        if granted.is_some_and(|stride| next.is_some_and(|next| next.to == stride.to)) {
            member.reserved.pop();
        } else if granted.is_some() || is_barred {
            member.reserved.clear();
        }
        member.barred = if is_barred { member.barred + 1 } else { 0 };
        if member.barred > PATIENCE && member.ticket.is_some() {
            (member.ticket, member.barred) = (Some(self.ticket()), 0);
        }
        let Some(stride) = granted else { return false };
        if pusher.is_none() {
            self.cells.insert(cell, Use::Vacated);
        }
        self.enter(stride);
        (member.cell, member.stride) = (Some(stride.to), Some(stride));
        true
    }
}

/// The strides that a member would rather take than stay, the best first.
fn choices(
    grid: &mut (impl Grid + ?Sized),
    member: &mut Member,
    cell: Cell,
    now: u64,
    pusher: Option<Stride>,
) -> [Option<Stride>; 8] {
    let reserved = member.reserved.last().copied();
    if pusher.is_none() && reserved.is_some_and(|stride| stride.start > now) {
        return [None; 8];
    }
    // Cells that aren't resident are not stepped on.
    let steps = steps_from(grid, cell).unwrap_or_default();
    let mut distance = |cell: Cell| {
        let known = member.distances.get(grid, cell, &mut Budget::unlimited());
        known.ok().flatten()
    };
    let here = distance(cell).unwrap_or(Cost::ZERO);
    let mut ranked = steps.map(|step| {
        let (step, stride) = step.map(|step| (step, Stride::new(cell, step, &steps, now)))?;
        let is_reserved = reserved.is_some_and(|next| next.to == stride.to);
        let rest = distance(stride.to).unwrap_or(Cost::INFINITE);
        let is_wanted = match pusher {
            Some(_) => !stride.is_diagonal(),
            None => is_reserved || rest < here,
        };
        // Of equal steps, one that is pushed takes that out of the pusher's line.
        let is_in_line = pusher.is_some_and(|pusher| pusher.from.steps_to(stride.to) > 1);
        let straightness = Cost::octile(stride.to, member.target, CellCost::GROUND);
        is_wanted.then_some(((!is_reserved, rest + step.cost, is_in_line, straightness), stride))
    });
    ranked.sort_by_key(|choice| (choice.is_none(), choice.map(|(key, _)| key)));
    ranked.map(|choice| choice.map(|(_, stride)| stride))
}
