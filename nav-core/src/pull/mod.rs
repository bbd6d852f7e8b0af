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
/// The length in cells that the first pass tries to replace at once, and its growth for each pass.
const FIRST_WINDOW: f64 = 150.0;
const GROWTH: f64 = 3.0;
/// The passes that try to do without each single corner.
const CORNER_PASSES: u32 = 2;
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
    /// The stretches that no shortcut has improved on.
    taut: Vec<[Point; 2]>,
    /// A pass reads the caller's knots from `next` on, and writes `behind`.
    behind: Vec<Knot>,
    next: usize,
    /// In cells; 0 for a pass over single corners.
    window: f64,
    corner_passes: u32,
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

    /// Begins to tighten a chain. With `is_rough` its corners may lie far from their best places.
    pub fn start(&mut self, is_rough: bool) {
        (self.window, self.corner_passes) =
            (if is_rough { FIRST_WINDOW } else { 0.0 }, CORNER_PASSES);
        self.behind.clear();
        self.taut.clear();
    }

    /// Works on `knots`, whose ends and links stay where they are and whose cost only falls.
    ///
    /// # Errors
    /// A [`Pause`], after which the next call goes on with the same grid and knots.
    pub fn step(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
        knots: &mut Vec<Knot>,
    ) -> Result<(), Pause> {
        while self.corner_passes > 0 && knots.len() > 2 {
            if self.behind.is_empty() {
                self.behind.push(knots[0]);
                self.next = 1;
            }
            while self.next < knots.len() {
                budget.check()?;
                self.pull(grid, knots, budget)?;
            }
            knots.clone_from(&self.behind);
            self.behind.clear();
            let length: f64 = knots.array_windows().map(|[a, b]| a.at.distance(b.at)).sum();
            self.corner_passes -= u32::from(self.window == 0.0);
            self.window = if self.window < length { self.window * GROWTH } else { 0.0 };
        }
        Ok(())
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        (self.bent.capacity() + self.targets.capacity() + self.behind.capacity())
            * size_of::<Knot>()
            + self.taut.capacity() * size_of::<[Point; 2]>()
    }

    /// Tries one shortcut from the last knot behind, and moves on by at least one knot.
    fn pull(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        knots: &mut [Knot],
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (from, ahead) = (self.behind[self.behind.len() - 1], &knots[self.next..]);
        let (mut count, mut cost, mut length, mut at) = (0, 0.0, 0.0, from.at);
        for knot in ahead.iter().take_while(|knot| knot.link.is_none()) {
            length += std::mem::replace(&mut at, knot.at).distance(knot.at);
            if count >= 2 && length > self.window {
                break;
            }
            (count, cost) = (count + 1, cost + knot.cost);
        }
        let to = ahead[count.max(1) - 1];
        let is_new = count >= 2 && !self.taut.contains(&[from.at, to.at]);
        let limit = cost * (1.0 + ROUNDING_ERROR);
        if is_new && self.shortcut(grid, [from, to], limit, false, budget)?.is_some() {
            let gain = cost - self.bent.iter().map(|knot| knot.cost).sum::<f64>();
            if self.bent.len() < count || gain > cost * ROUNDING_ERROR {
                // The last corner is the next one to do without, so its end is read again.
                let kept = self.bent.len() - usize::from(self.window == 0.0);
                self.behind.extend_from_slice(&self.bent[..kept]);
                self.next += count - (self.bent.len() - kept);
                self.bent[kept..].iter().for_each(|&end| knots[self.next] = end);
                return Ok(());
            }
        }
        if is_new {
            // Only recent ones are asked about again, and the list must stay quick to search.
            self.taut.drain(..self.taut.len().saturating_sub(127).min(1) * 64);
            self.taut.push([from.at, to.at]);
        }
        let kept = (count / 2).max(1);
        self.behind.extend_from_slice(&knots[self.next..][..kept]);
        self.next += kept;
        Ok(())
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
