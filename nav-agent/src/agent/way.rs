//! An agent's way, at three levels of detail: marks to walk between, the leg of cells that they
//! were smoothed from, and the route beyond the leg.

use nav_core::{Cell, LinkId, Path, Point, Rect};
use nav_hpa::Route;

/// A point that an agent walks to in a straight line, or reaches by a link.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    pub at: Point,
    pub cell: Cell,
    pub link: Option<LinkId>,
    /// About how many steps of the leg lie before it.
    pub step: u64,
    /// Of the segment that leads here.
    pub cost: f64,
    /// Whether the segment that leads here may change layers.
    pub is_layered: bool,
    /// From here to the last mark.
    pub cost_left: f64,
    pub length_left: f64,
}

impl Mark {
    pub(super) fn on(cell: Cell) -> Self {
        Self { at: cell.centre(), cell, ..Self::default() }
    }

    /// How far it is from `from`; a link counts as long as it is dear.
    pub(super) fn length_from(&self, from: Point) -> f64 {
        if self.link.is_some() { self.cost } else { from.distance(self.at) }
    }
}

/// Each step reads the fields before `scale`.
#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Way {
    /// The first lies behind the agent, or under it.
    pub marks: Vec<Mark>,
    /// The mark that the agent heads for.
    pub next: usize,
    /// The marks before this one are known to be legal in the world as it is now.
    pub safe: usize,
    /// The estimated cost from the last mark to the goal.
    pub beyond: f64,
    /// Whether the last mark is the goal.
    pub is_last: bool,
    /// Whether a commit may have cut the route since it was planned.
    pub is_doubted: bool,

    /// What a unit of the marks' cost is worth in the cost of cells, which smoothing undercuts.
    pub scale: f64,
    /// Holds all marks.
    pub bounds: Rect,
    /// Empty where the marks were not made from cells: in a direct pursuit, and far from anchors.
    pub leg: Path,
    /// Its path begins where the leg ends.
    pub route: Route,
    /// The cost of what has been moved from the route to the leg.
    pub taken: f64,
    /// The revision of the world that the route was planned on, if it is in use.
    pub revision: Option<u64>,
}

impl Way {
    /// Keeps the memory.
    pub(super) fn clear(&mut self) {
        self.marks.clear();
        self.leg.clear();
        (self.next, self.safe, self.is_last, self.revision) = (0, 0, false, None);
    }

    /// Makes room for the legs to come, so that walking on seldom allocates.
    pub(super) fn reserve(&mut self) {
        const MARKS: usize = 24;
        const TURNS: usize = 64;
        if !self.is_last {
            self.marks.reserve_exact(MARKS.saturating_sub(self.marks.len()));
            self.leg.reserve(TURNS);
            self.route.reserve();
        }
    }

    /// The mark to walk to; none if the agent has to stand.
    #[inline]
    pub(super) fn target(&self) -> Option<&Mark> {
        self.marks[..self.safe].get(self.next)
    }

    /// Whether the agent has passed the last mark, and that is its goal.
    #[inline]
    pub(super) fn is_finished(&self) -> bool {
        self.is_last && self.next == self.marks.len()
    }

    /// The way from `position` to the last mark.
    #[inline]
    pub(super) fn length_ahead(&self, position: Point) -> f64 {
        self.marks.get(self.next).map_or(0.0, |mark| mark.length_from(position) + mark.length_left)
    }

    /// The estimated cost from `position` to the goal, as a route of cells would count it.
    pub(super) fn remaining(&self, position: Point) -> f64 {
        let Some(mark) = self.marks.get(self.next) else { return self.beyond };
        let whole = self.next.checked_sub(1).map_or(0.0, |at| mark.length_from(self.marks[at].at));
        let rate = if whole > 0.0 { mark.cost / whole } else { 1.0 };
        (mark.length_from(position) * rate + mark.cost_left) * self.scale + self.beyond
    }

    /// The sum of the directions of the short segments between corners near `position`, which is
    /// how a way looks where it passes a door.
    #[inline]
    pub(super) fn passage(&self, position: Point) -> Point {
        const NEAR: f64 = 20.0;
        const SHORT: f64 = 6.0;
        const BEHIND: usize = 4;
        // The first mark and the last are no corners.
        let corners = self.next.saturating_sub(BEHIND).max(1)..self.marks.len().saturating_sub(1);
        let mut sum = Point::default();
        for [from, to] in
            self.marks.get(corners).unwrap_or_default().array_windows().take(BEHIND + 1)
        {
            let length = from.at.distance(to.at);
            if 0.0 < length && length < SHORT && from.at.distance(position) < NEAR {
                sum.x += (to.at.x - from.at.x) / length;
                sum.y += (to.at.y - from.at.y) / length;
            }
        }
        sum
    }

    /// Sums up new or changed marks, and declares them all safe.
    pub(super) fn settle(&mut self) {
        let mut after: Option<Mark> = None;
        for mark in self.marks.iter_mut().rev() {
            mark.cost_left = after.map_or(0.0, |next| next.cost + next.cost_left);
            mark.length_left = after.map_or(0.0, |it| it.length_from(mark.at) + it.length_left);
            after = Some(*mark);
        }
        let cells = self.marks.iter().map(|mark| Rect::from(mark.cell));
        (self.bounds, self.safe) =
            (cells.reduce(Rect::union).unwrap_or_default(), self.marks.len());
    }

    /// The first mark ahead whose segment touches `area`.
    pub(super) fn first_touching(&self, position: Point, area: Rect) -> Option<usize> {
        let mut from = position;
        (self.next..self.marks.len()).find(|&index| {
            let mark = &self.marks[index];
            let from = std::mem::replace(&mut from, mark.at);
            match mark.link {
                Some(_) => area.contains(from.cell()) || area.contains(mark.cell),
                None => touches(from, mark.at, area),
            }
        })
    }

    /// The step of the leg at which an agent in `cell` stands, or which it is nearest to.
    pub(super) fn step_near(&self, cell: Cell) -> u64 {
        /// A crowd may have shoved it back by this many.
        const BEHIND: u64 = 8;
        let step = |index| self.marks.get(index).map_or(self.leg.steps(), |it: &Mark| it.step);
        let first = step(self.next.saturating_sub(1)).saturating_sub(BEHIND);
        nearest_step(&self.leg, first, step(self.next), cell)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.marks.capacity() * size_of::<Mark>() + self.leg.heap_bytes() + self.route.heap_bytes()
    }
}

/// The step of `path` from `first` to `last` that is nearest to `cell`, preferring its layer.
pub(super) fn nearest_step(path: &Path, first: u64, last: u64, cell: Cell) -> u64 {
    let gap = |on: Cell| u64::from(on.steps_to(cell)) + if on.layer == cell.layer { 0 } else { 3 };
    let steps = (0..=last).zip(path.cells()).skip(first as usize);
    steps.min_by_key(|&(_, on)| gap(on)).map_or(0, |(step, _)| step)
}

/// Whether the segment from `from` to `to` touches a cell of `area`.
pub(super) fn touches(from: Point, to: Point, area: Rect) -> bool {
    let (mut enter, mut leave) = (0.0f64, 1.0f64);
    for (from, to, first, last) in
        [(from.x, to.x, area.x0, area.x1), (from.y, to.y, area.y0, area.y1)]
    {
        let (low, high) = (f64::from(first), f64::from(last) + 1.0);
        if from.max(to) < low || from.min(to) > high {
            return false;
        } else if from != to {
            let [a, b] = [low, high].map(|side| (side - from) / (to - from));
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
    }
    enter <= leave
}
