//! The cells just ahead of an agent, and the corners that are left when they are pulled straight.

use crate::agent::cells::touches;
use crate::agent::roster::Place;
use crate::agent::tuning::LOCAL_REACH;
use nav_core::{Cell, LinkId, Path, Point, Rect};

/// A point that an agent walks to in a straight line, or reaches by a link.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Corner {
    pub at: Point,
    pub cell: Cell,
    pub link: Option<LinkId>,
    /// About how many steps of the corridor's cells lie before it.
    pub step: u64,
    /// Of the segment that leads here.
    pub cost: f64,
    /// Whether the segment that leads here may change layers.
    pub is_layered: bool,
    /// Whether it lies in the agent's lane, wide of the shortest way, and so is not to be cut.
    pub is_wide: bool,
    /// From here to the last corner.
    pub cost_left: f64,
    pub length_left: f64,
}

impl Corner {
    pub(super) fn at(place: impl Into<Place>) -> Self {
        let Place { at, cell } = place.into();
        Self { at, cell, ..Self::default() }
    }

    pub(crate) fn place(&self) -> Place {
        Place { at: self.at, cell: self.cell }
    }

    /// How far it is from `from`; a link counts as long as it is dear.
    #[inline]
    fn length_from(&self, from: Point) -> f64 {
        if self.link.is_some() { self.cost } else { from.distance(self.at) }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Corridor {
    /// The first lies behind the agent, or under it.
    pub(super) corners: Vec<Corner>,
    /// The corner that the agent heads for.
    pub(super) next: usize,
    /// The corners before this one are known to be legal in the world as it is now.
    pub(super) safe: usize,
    /// The estimated cost of the route beyond the last corner; none if the route ends there.
    pub(super) beyond: Option<f64>,
    /// What a unit of the corners' cost is worth in the cost of cells, which pulling undercuts.
    pub(super) scale: f64,
    /// Holds all corners.
    pub(super) bounds: Rect,
    /// Empty where the corners were not made from cells, as in a straight run at a target.
    pub(super) cells: Path,
}

impl Corridor {
    pub(crate) fn cells(&self) -> &Path {
        &self.cells
    }

    /// The cells that lie ahead of an agent in `cell`, from the one that it is nearest to.
    pub(crate) fn cells_from(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        self.cells.cells().skip(self.step_near(cell) as usize)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    /// The corners that may be walked to.
    #[inline]
    pub(crate) fn ahead(&self) -> &[Corner] {
        self.corners.get(self.next..self.safe).unwrap_or_default()
    }

    /// Where the whole route ends, if the corridor reaches that far.
    #[inline]
    pub(crate) fn end(&self) -> Option<Place> {
        self.corners.last().filter(|_| self.beyond.is_none()).map(Corner::place)
    }

    /// Whether the agent has passed the end of its route.
    #[inline]
    pub(crate) fn is_finished(&self) -> bool {
        self.next == self.corners.len() && self.end().is_some()
    }

    /// The way from `position` to the last corner.
    #[inline]
    pub(crate) fn length_ahead(&self, position: Point) -> f64 {
        self.corners.get(self.next).map_or(0.0, |it| it.length_from(position) + it.length_left)
    }

    /// The estimated cost from `position` to the goal, as a route of cells would count it.
    pub(crate) fn remaining(&self, position: Point) -> Option<f64> {
        let beyond = self.beyond.unwrap_or(0.0);
        let Some(corner) = self.corners.get(self.next) else {
            return (!self.is_empty()).then_some(beyond);
        };
        let whole =
            self.next.checked_sub(1).map_or(0.0, |at| corner.length_from(self.corners[at].at));
        let rate = if whole > 0.0 { corner.cost / whole } else { 1.0 };
        Some((corner.length_from(position) * rate + corner.cost_left) * self.scale + beyond)
    }

    /// Whether it leads to the end of the route with hardly a detour, so that no wall or floor lies
    /// between.
    #[inline]
    pub(crate) fn is_nearly_straight(&self, position: Point) -> bool {
        self.end()
            .is_some_and(|end| self.length_ahead(position) <= 2.0 * position.distance(end.at) + 2.0)
    }

    /// The sum of the directions of the short segments between corners near `position`, which is
    /// how a way looks where it passes a door.
    #[inline]
    pub(crate) fn passage(&self, position: Point) -> Point {
        const NEAR: f64 = 20.0;
        const SHORT: f64 = 6.0;
        const BEHIND: usize = 4;
        // The way doesn't turn at the first corner or the last.
        let turns = self.next.saturating_sub(BEHIND).max(1)..self.corners.len().saturating_sub(1);
        let mut sum = Point::default();
        for [from, to] in
            self.corners.get(turns).unwrap_or_default().array_windows().take(BEHIND + 1)
        {
            let length = from.at.distance(to.at);
            if 0.0 < length && length < SHORT && from.at.distance(position) < NEAR {
                sum.x += (to.at.x - from.at.x) / length;
                sum.y += (to.at.y - from.at.y) / length;
            }
        }
        sum
    }

    /// Keeps the memory.
    pub(super) fn clear(&mut self) {
        self.corners.clear();
        self.cells.clear();
        (self.next, self.safe, self.beyond) = (0, 0, None);
    }

    /// Sums up new or changed corners, and declares them all safe.
    pub(super) fn sum_up(&mut self) {
        let mut after: Option<Corner> = None;
        for corner in self.corners.iter_mut().rev() {
            corner.cost_left = after.map_or(0.0, |next| next.cost + next.cost_left);
            corner.length_left = after.map_or(0.0, |it| it.length_from(corner.at) + it.length_left);
            after = Some(*corner);
        }
        let cells = self.corners.iter().map(|corner| Rect::from(corner.cell));
        (self.bounds, self.safe) =
            (cells.reduce(Rect::union).unwrap_or_default(), self.corners.len());
    }

    /// The first corner ahead whose segment touches `area`.
    pub(super) fn first_touching(&self, position: Point, area: Rect) -> Option<usize> {
        let mut from = position;
        (self.next..self.corners.len()).find(|&index| {
            let corner = &self.corners[index];
            let from = std::mem::replace(&mut from, corner.at);
            match corner.link {
                Some(_) => area.contains(from.cell()) || area.contains(corner.cell),
                None => touches(from, corner.at, area),
            }
        })
    }

    /// The step at which an agent in `cell` stands, or which it is nearest to.
    pub(super) fn step_near(&self, cell: Cell) -> u64 {
        let step =
            |index| self.corners.get(index).map_or(self.cells.steps(), |it: &Corner| it.step);
        // A crowd may have shoved it back.
        let first = step(self.next.saturating_sub(1)).saturating_sub(LOCAL_REACH as u64);
        nearest_step(&self.cells, first, step(self.next), cell)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.corners.capacity() * size_of::<Corner>() + self.cells.heap_bytes()
    }
}

/// The step of `path` from `first` to `last` that is nearest to `cell`. Where the path passes over
/// itself, the layer breaks the tie.
pub(super) fn nearest_step(path: &Path, first: u64, last: u64, cell: Cell) -> u64 {
    let gap = |on: Cell| u64::from(on.steps_to(cell)) + if on.layer == cell.layer { 0 } else { 3 };
    let steps = (0..=last).zip(path.cells()).skip(first as usize);
    steps.min_by_key(|&(_, on)| gap(on)).map_or(0, |(step, _)| step)
}

/// The steps that `path` walks before its first link.
pub(super) fn steps_on_foot(path: &Path) -> u64 {
    let stretches = path.waypoints().array_windows().take_while(|[_, to]| to.link.is_none());
    stretches.map(|[from, to]| u64::from(from.cell.steps_to(to.cell))).sum()
}

pub(super) fn drop_front(path: &mut Path, steps: u64, scrap: &mut Path) {
    scrap.clear();
    path.move_front(steps, scrap);
}
