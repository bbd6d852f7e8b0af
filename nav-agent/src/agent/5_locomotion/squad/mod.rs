//! Squads: members that go from cell to cell on a common beat, and never meet.
//!
//! Each reserves its way for a [`WINDOW`] of beats, round the reservations of those before it in
//! rank. Reservations go stale as members hold each other up, so they only guide: every step is
//! granted when its beat comes, by [`Arbiter`]. A squad is thus safe however little planning a
//! frame affords.

mod arbiter;
mod distance;
mod member;
mod stride;
mod window;

use arbiter::Arbiter;
use member::{Member, Recall};
use nav_core::{Budget, Cell, Grid, Pause, Point};
use stride::{STEP_BEATS, Stride};
use window::WINDOW;
pub(crate) use window::WindowSearch;

/// A member reserves anew after this many beats.
const RENEWAL: u64 = WINDOW / 2;
/// Members that are more cells apart than this can't meet within their windows.
const RANGE: u32 = (2 * WINDOW / STEP_BEATS) as u32 + 4;
/// One call lets at most this many beats pass.
const MAX_BEATS: f64 = 2.0 * WINDOW as f64;
/// A parked member that has stood off its place for this many beats is recalled to it: for one
/// window it may move others aside. That happens at most so often, so that every squad comes to rest.
const RECALL_AFTER: u64 = 2 * STEP_BEATS;
const MAX_RECALLS: u8 = 16;

/// The members of one squad, by index.
#[derive(Debug, Default)]
pub(crate) struct Squad {
    members: Vec<Member>,
    now: u64,
    /// How much of the present beat has passed, from 0 to 1.
    phase: f64,
    arbiter: Arbiter,
    /// The member that planning goes on with, so that a small budget starves nobody.
    cursor: usize,
}

impl Squad {
    /// Has a member stand on `cell`, unless another touches it.
    pub(crate) fn join(&mut self, index: usize, cell: Cell) -> bool {
        let touches = |other: &Member| {
            other.cell == Some(cell)
                || other.stride.is_some_and(|stride| stride.cells().contains(&cell))
        };
        let is_free = !self.members.iter().any(touches);
        if is_free {
            self.members.resize_with(self.members.len().max(index + 1), Member::default);
            self.members[index] = Member { cell: Some(cell), target: cell, ..Member::default() };
            self.members[index].distances.start(cell, cell);
        }
        is_free
    }

    pub(crate) fn leave(&mut self, index: usize) {
        if let Some(member) = self.members.get_mut(index) {
            *member = Member::default();
        }
    }

    /// Has a member make for `target`, a cell on its way that is some 20 steps ahead or its last.
    pub(crate) fn aim(&mut self, index: usize, target: Cell) {
        let member = &mut self.members[index];
        member.target = target;
        if member.ticket.is_none() || member.recall.until.is_some() {
            (member.ticket, member.due) = (Some(self.arbiter.ticket()), 0);
            member.recall = Recall::default();
        }
    }

    /// Has a member stay where it is. It makes way for all others, and comes back when it can.
    pub(crate) fn park(&mut self, index: usize) {
        let member = &mut self.members[index];
        if member.recall.until.is_none()
            && let (Some(_), Some(cell)) = (member.ticket.take(), member.cell)
        {
            member.reserved.clear();
            member.distances.start(cell, cell);
            member.target = cell;
        }
    }

    /// A member's position and layer; none unless it has joined.
    pub(crate) fn position(&self, index: usize) -> Option<(Point, u8)> {
        match *self.members.get(index)? {
            Member { stride: Some(stride), .. } => Some(stride.position(self.now, self.phase)),
            Member { cell, .. } => cell.map(|cell| (cell.centre(), cell.layer)),
        }
    }

    /// The cell that a member stands on or is stepping to.
    pub(crate) fn cell(&self, index: usize) -> Option<Cell> {
        self.members.get(index)?.cell
    }

    /// Lets the time pass that it takes to walk `cells`.
    pub(crate) fn advance(&mut self, grid: &mut (impl Grid + ?Sized), cells: f64) {
        let mut beats = (cells * STEP_BEATS as f64).min(MAX_BEATS);
        while beats > 0.0 {
            if self.phase == 0.0 {
                (0..self.members.len()).for_each(|index| self.recall(index));
                self.arbiter.grant(grid, &mut self.members, self.now);
            }
            let part = beats.min(1.0 - self.phase);
            (self.phase, beats) = (self.phase + part, beats - part);
            if self.phase >= 1.0 || beats > 0.0 {
                (self.now, self.phase) = (self.now + 1, 0.0);
                for member in &mut self.members {
                    member.stride.take_if(|stride| stride.end <= self.now);
                }
            }
        }
    }

    /// Renews the reservations that are due. Each member's are one piece of work.
    pub(crate) fn plan(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        search: &mut WindowSearch,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        for _ in 0..self.members.len() {
            let Member { cell, target, ticket, due, .. } = self.members[self.cursor];
            if let Some(cell) = cell.filter(|&cell| cell != target && ticket.is_some())
                && due <= self.now
            {
                budget.check()?;
                self.renew(self.cursor, cell, grid, search, budget)?;
            }
            self.cursor = (self.cursor + 1) % self.members.len();
        }
        Ok(())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let of = |member: &Member| {
            member.distances.heap_bytes() + member.reserved.capacity() * size_of::<Stride>()
        };
        self.members.iter().map(|member| size_of::<Member>() + of(member)).sum()
    }

    /// Begins or ends the recall of a member, if the time has come.
    fn recall(&mut self, index: usize) {
        let member = &mut self.members[index];
        let (target, recall) = (member.target, &mut member.recall);
        let is_away = member.cell.is_some_and(|cell| cell != target);
        if recall.until.take_if(|until| !is_away || *until <= self.now).is_some() {
            member.ticket = None;
            member.reserved.clear();
        }
        let is_stranded = is_away && member.ticket.is_none() && member.stride.is_none();
        recall.waited = if is_stranded { recall.waited + 1 } else { 0 };
        if recall.waited < RECALL_AFTER || recall.count == MAX_RECALLS {
            return;
        }
        recall.waited = 0;
        let has_it_too = |other: &Member| other.cell == Some(target) && other.target == target;
        if !self.members.iter().any(has_it_too) {
            let member = &mut self.members[index];
            (member.ticket, member.due) = (Some(self.arbiter.ticket()), 0);
            member.recall.until = Some(self.now + WINDOW);
            member.recall.count += 1;
        }
    }

    fn renew(
        &mut self,
        index: usize,
        cell: Cell,
        grid: &mut (impl Grid + ?Sized),
        search: &mut WindowSearch,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        search.start(self.now);
        let rank = self.members[index].rank();
        for other in &self.members {
            let Some(theirs) = other.cell.filter(|&at| at != cell && at.steps_to(cell) <= RANGE)
            else {
                continue;
            };
            if other.reserved.is_empty() {
                search.occupy(theirs);
            } else if other.rank() < rank {
                search.reserve(other.stride.iter().chain(other.reserved.iter().rev()).copied());
                budget.spend(other.reserved.len() as u64);
            }
        }
        let member = &mut self.members[index];
        let free_from =
            member.stride.map_or(self.now + u64::from(self.phase > 0.0), |stride| stride.end);
        member.reserved.clear();
        member.distances.start(member.target, cell);
        search.find(
            grid,
            (cell, free_from),
            &mut member.distances,
            &mut member.reserved,
            budget,
        )?;
        member.due = self.now + RENEWAL;
        Ok(())
    }
}
