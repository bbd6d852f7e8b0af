//! String pulling that pays for corners and not for cells.
//!
//! The one move is a shortcut: a straight line in place of a stretch of the path. Where something
//! stops the line, it is bent round the nearer side of that, and both halves are tried in turn. So a
//! shortcut passes trees and rocks on whichever side is better, and its corners touch them.

mod contour;
mod line;

use crate::{Budget, Cell, Grid, LinkId, Pause, Point};
use line::Passage;

/// The most lines that one shortcut casts.
const MAX_LINES: u32 = 24;
/// A pass does without at most every other corner, so this many can straighten thousands.
const MAX_PASSES: u32 = 14;
/// A corner moves only for a gain of this share of its two segments' cost.
const WORTH_MOVING: f64 = 1e-4;
/// Costs that differ by less than this share are equal but for rounding.
const ROUNDING_ERROR: f64 = 1e-9;

/// A corner of a path at any angle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Knot {
    /// Where it is.
    pub at: Point,
    /// The cell under it. An end of a path that lies on a closed cell has the nearest open one.
    pub cell: Cell,
    /// The link that leads here from the knot before, if the way here is no walk.
    pub link: Option<LinkId>,
    /// The cost from the knot before.
    pub cost: f64,
}

impl Knot {
    /// At the centre of `cell`, after a walk of `cost`.
    pub fn on(cell: Cell, cost: f64) -> Self {
        Self { at: cell.centre(), cell, link: None, cost }
    }
}

/// Pulls chains of [`Knot`]s tight. Once warm, it allocates nothing.
#[derive(Debug, Default)]
pub struct Puller {
    /// The knots of the last shortcut, without its start.
    bent: Vec<Knot>,
    /// The knots that it has still to reach, the next one last.
    targets: Vec<Knot>,
    /// A pass reads `ahead` from `next` on, and writes `behind`. With each knot is whether it has
    /// been tried since its neighbours last changed.
    ahead: Vec<(Knot, bool)>,
    behind: Vec<(Knot, bool)>,
    next: usize,
    passes: u32,
}

impl Puller {
    /// Looks for a way from `from` to `to` that costs less than `limit`, and gives its knots after
    /// `from`. With `one_cost` it takes only land whose cells all cost the same.
    ///
    /// This is one piece of work: it spends `budget` but never checks it.
    pub fn shortcut(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        [from, to]: [Knot; 2],
        limit: f64,
        one_cost: bool,
        budget: &mut Budget,
    ) -> Result<Option<&[Knot]>, Pause> {
        let mut work = Budget::unlimited();
        let is_found = self.bend(grid, [from, to], limit, one_cost, &mut work)?;
        budget.spend(work.spent());
        Ok(is_found.then_some(&self.bent))
    }

    /// Begins to tighten a chain, whose ends and links stay where they are.
    pub fn start(&mut self, knots: &[Knot]) {
        self.ahead.clear();
        self.behind.clear();
        self.behind.extend(knots.iter().map(|&knot| (knot, false)));
        (self.next, self.passes) = (0, 0);
    }

    /// Works on, and at the end replaces `out` with a chain that costs no more.
    ///
    /// # Errors
    /// A [`Pause`], after which the next call goes on with the same grid.
    pub fn step(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
        out: &mut Vec<Knot>,
    ) -> Result<(), Pause> {
        loop {
            while let Some(&knot) = self.ahead.get(self.next) {
                budget.check()?;
                if !self.pull(grid, budget)? {
                    self.behind.push((knot.0, true));
                    self.next += 1;
                }
            }
            let corners =
                self.behind.get(1..self.behind.len().saturating_sub(1)).unwrap_or_default();
            if self.passes == MAX_PASSES || corners.iter().all(|&(_, is_tried)| is_tried) {
                out.clear();
                out.extend(self.behind.iter().map(|&(knot, _)| knot));
                return Ok(());
            }
            self.ahead.clone_from(&self.behind);
            self.behind.truncate(1);
            (self.next, self.passes) = (1, self.passes + 1);
        }
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        (self.bent.capacity() + self.targets.capacity()) * size_of::<Knot>()
            + (self.ahead.capacity() + self.behind.capacity()) * size_of::<(Knot, bool)>()
    }

    /// Tries a shortcut past the next knot. If that is better, it takes that knot and the one after.
    fn pull(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let (Some(&(from, _)), &[(knot, false), (to, _), ..]) =
            (self.behind.last(), &self.ahead[self.next..])
        else {
            return Ok(false);
        };
        let cost = knot.cost + to.cost;
        if knot.link.or(to.link).is_some()
            || contour::is_taut(grid.tile(knot.cell.leaf())?, from.at, knot.cell, to.at)
            || self
                .shortcut(grid, [from, to], cost * (1.0 + ROUNDING_ERROR), false, budget)?
                .is_none()
            || self.bent.len() > 1
                && self.bent.iter().map(|knot| knot.cost).sum::<f64>() > cost * (1.0 - WORTH_MOVING)
        {
            return Ok(false);
        }
        self.behind.last_mut().into_iter().for_each(|(_, is_tried)| *is_tried = false);
        self.behind.extend(self.bent.iter().map(|&knot| (knot, false)));
        self.next += 2;
        Ok(true)
    }

    fn bend(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        [mut from, to]: [Knot; 2],
        limit: f64,
        one_cost: bool,
        work: &mut Budget,
    ) -> Result<bool, Pause> {
        self.bent.clear();
        self.targets.clear();
        self.targets.push(to);
        if [from, to].iter().any(|end| end.at.cell() != end.cell.on(0)) {
            return Ok(false);
        }
        // Bends are judged by length, at the cost that the land has at the cheaper end.
        let mut cheapest = |knot: Knot| grid.tile(knot.cell.leaf()).map(|tile| tile.min_cost());
        let rate = cheapest(from)?.min(cheapest(to)?).to_f64();
        let (mut paid, mut rest) = (0.0, from.at.distance(to.at));
        for _ in 0..MAX_LINES {
            let Some(&target) = self.targets.last() else { break };
            let (start, length) = ((from.at, from.cell), from.at.distance(target.at));
            match line::pass(grid, start, target.at, work)? {
                Passage::Clear(end, land)
                    if end == target.cell && (!one_cost || land.rate().is_some()) =>
                {
                    let Some(cost) = line::cost(grid, start, target.at, land, work)? else {
                        return Ok(false);
                    };
                    (paid, rest, from) = (paid + cost, rest - length, Knot { cost, ..target });
                    self.bent.push(from);
                    self.targets.pop();
                    if paid >= limit {
                        return Ok(false);
                    }
                }
                Passage::Clear(..) => return Ok(false),
                Passage::Blocked(corner, signs) => {
                    let room = (limit - paid) / rate - (rest - length);
                    let apex =
                        contour::apex(grid, [from.at, target.at], (corner, signs), room, work)?;
                    let Some(apex) = apex.filter(|&it| it != from.cell && it != target.cell) else {
                        return Ok(false);
                    };
                    rest += from.at.distance(apex.centre()) + apex.centre().distance(target.at)
                        - length;
                    self.targets.push(Knot::on(apex, 0.0));
                }
            }
        }
        Ok(self.targets.is_empty())
    }
}
