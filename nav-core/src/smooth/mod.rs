//! From a path of cells to the corners that a character walks between.
//!
//! The string is pulled in passes, forwards and backwards in turn. A pass drops each corner that
//! its neighbours can do without, and slides the others along their next segment as far as that
//! pays. Every change is tried out with rays first, so the path is legal at all times and its
//! cost only falls.

mod probe;

use crate::{Budget, Cell, Grid, LinkId, Path, Pause, Point, Waypoint};
use probe::Probe;

/// Even, so that the path ends up the right way round.
const PULLS: u8 = 4;
/// A pass drops at most this many corners in a row, which keeps its work linear.
const MAX_DROPPED: u32 = 16;
/// The segments of a rounded corner, and how often one is tried again at half the size.
const CURVE_SEGMENTS: usize = 6;
const CURVE_TRIES: u32 = 5;
/// Costs that differ by less than this share are equal but for rounding.
const ROUNDING_ERROR: f64 = 1e-12;

/// How a [`Smoother`] treats a path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SmoothOptions {
    /// The distance in cells that segments keep from impassable cells: pass the radius of the
    /// body or its profile. See [`Ray::MAX_RADIUS`](crate::Ray::MAX_RADIUS). Default 0, which
    /// still touches nothing.
    pub radius: f64,
    /// Corners become curves that begin up to this many cells before them, where there is room
    /// and the cost doesn't rise. Default 0: corners stay sharp, on the centres of cells.
    pub rounding: f64,
}

/// A point of a smoothed path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Corner {
    /// Where it is.
    pub at: Point,
    /// The cell under it, with its layer.
    pub cell: Cell,
    /// The link that leads here from the corner before, if the way here is no walk.
    pub link: Option<LinkId>,
    /// How many steps of the [`Path`] lie before it. Exact at the ends of the path and of links,
    /// an estimate between them; it never falls from one corner to the next.
    pub step: u64,
}

#[derive(Clone, Copy, Debug)]
struct Knot {
    corner: Corner,
    /// Of the segment that the pass in hand arrives by.
    cost: f64,
    /// It is an end of a link, or of a stretch that the grid no longer allows.
    pinned: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Pass {
    Measure,
    Pull(u8),
    Round,
    #[default]
    Done,
}

/// Straightens a [`Path`] into segments at any angle.
///
/// No segment touches an impassable cell or leaves its floor, links are kept, and the cost never
/// rises. To smooth lazily, hand it one stretch of a route at a time. Once warm, it allocates
/// nothing.
///
/// ```
/// use nav_core::{Budget, Cell, FlatGrid, Path, SmoothOptions, Smoother};
///
/// let mut grid = FlatGrid::from_rows(&["....", "...."]);
/// let (mut path, mut smoother, mut corners) = (Path::default(), Smoother::default(), Vec::new());
/// for cell in [Cell::new(0, 0), Cell::new(1, 1), Cell::new(3, 1)] {
///     path.walk_to(cell);
/// }
/// smoother.start(&path, SmoothOptions::default());
/// smoother.step(&mut grid, &mut Budget::unlimited(), &mut corners)?;
/// assert_eq!(corners.len(), 2);
/// # Ok::<(), nav_core::Pause>(())
/// ```
#[derive(Debug, Default)]
pub struct Smoother {
    rounding: f64,
    pass: Pass,
    /// A pass reads `ahead` from `next` on, and writes `behind`.
    ahead: Vec<Knot>,
    behind: Vec<Knot>,
    next: usize,
    dropped: u32,
    /// The chains that were tried for the next knot.
    tries: u32,
    slide: Slide,
    probe: Probe,
}

/// A bisection for how far a knot can move along its next segment, in steps.
#[derive(Clone, Copy, Debug, Default)]
struct Slide {
    from: Point,
    steps: u32,
    good: u32,
    bad: u32,
}

impl Smoother {
    /// Begins to smooth `path`.
    pub fn start(&mut self, path: &Path, options: SmoothOptions) {
        (self.rounding, self.probe.radius) = (options.rounding, options.radius);
        self.probe.abandon();
        self.behind.clear();
        let (mut step, mut before) = (0, path.start().unwrap_or_default());
        for &Waypoint { cell, link } in path.waypoints() {
            step += link.map_or(before.steps_to(cell).into(), |_| 1);
            let corner = Corner { at: cell.centre(), cell, link, step };
            self.behind.push(Knot { corner, cost: 0.0, pinned: false });
            before = cell;
        }
        self.begin(if self.behind.len() > 2 { Pass::Measure } else { Pass::Done });
    }

    /// Works on, and at the end replaces `out` with the corners from first to last.
    ///
    /// # Errors
    /// A [`Pause`], after which the next call goes on with the same grid. Pauses change neither
    /// the result nor the work that is counted.
    pub fn step(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
        out: &mut Vec<Corner>,
    ) -> Result<(), Pause> {
        while self.pass != Pass::Done {
            match (self.pass, &self.ahead[self.next..]) {
                (_, []) => self.end_pass(),
                (Pass::Measure, _) => self.measure(grid, budget)?,
                (_, [_] | [Knot { pinned: true, .. }, ..]) => self.keep(),
                (Pass::Round, _) => self.round(grid, budget)?,
                _ if self.tries == 0 => self.drop_knot(grid, budget)?,
                _ => self.slide_knot(grid, budget)?,
            }
        }
        out.clear();
        out.extend(self.ahead.iter().map(|knot| knot.corner));
        Ok(())
    }

    /// The bytes that the smoother holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        (self.ahead.capacity() + self.behind.capacity()) * size_of::<Knot>()
            + self.probe.stops.capacity() * size_of::<probe::Stop>()
    }

    fn begin(&mut self, pass: Pass) {
        // Copied, not swapped, so that each buffer needs the same room on every run.
        self.ahead.clone_from(&self.behind);
        self.behind.truncate(1);
        (self.pass, self.next, self.dropped, self.tries) = (pass, 1, 0, 0);
    }

    fn end_pass(&mut self) {
        if let Pass::Pull(_) = self.pass {
            for index in 1..self.behind.len() {
                self.behind[index - 1].cost = self.behind[index].cost;
            }
            self.behind.reverse();
        }
        self.begin(match self.pass {
            Pass::Measure => Pass::Pull(1),
            Pass::Pull(count @ ..PULLS) => Pass::Pull(count + 1),
            Pass::Pull(_) if self.rounding > 0.0 => Pass::Round,
            _ => Pass::Done,
        });
    }

    fn keep(&mut self) {
        self.behind.push(self.ahead[self.next]);
        (self.next, self.dropped, self.tries) = (self.next + 1, 0, 0);
    }

    fn anchor(&self) -> (Point, u8) {
        let corner = self.behind[self.behind.len() - 1].corner;
        (corner.at, corner.cell.layer)
    }

    fn measure(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Corner { at, cell, link, .. } = self.ahead[self.next].corner;
        let cost = match link {
            None => self.probe.follow(grid, budget, self.anchor(), (&[at], cell), f64::INFINITY)?,
            Some(_) => None,
        };
        match cost {
            Some(cost) => self.ahead[self.next].cost = cost,
            None => {
                (self.behind[self.next - 1].pinned, self.ahead[self.next].pinned) = (true, true)
            }
        }
        self.keep();
        Ok(())
    }

    /// Whether `points`, which end at the knot after the next, can stand in for the next one.
    /// They must cost at most `share` of what it does.
    fn try_instead(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
        points: &[Point],
        share: f64,
    ) -> Result<bool, Pause> {
        let (knot, after) = (self.ahead[self.next], self.ahead[self.next + 1]);
        let (chain, limit) = ((points, after.corner.cell), (knot.cost + after.cost) * share);
        let passed = self.probe.follow(grid, budget, self.anchor(), chain, limit)?.is_some();
        self.tries += 1;
        if passed {
            self.ahead[self.next + 1].cost = self.probe.stops[points.len() - 1].cost;
        }
        Ok(passed)
    }

    fn drop_knot(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (corner, after) = (self.ahead[self.next].corner, self.ahead[self.next + 1].corner);
        if self.dropped == MAX_DROPPED {
            self.keep();
        } else if self.try_instead(grid, budget, &[after.at], 1.0 + ROUNDING_ERROR)? {
            (self.next, self.dropped, self.tries) = (self.next + 1, self.dropped + 1, 0);
        } else {
            let steps = corner.cell.steps_to(after.cell);
            self.slide = Slide { from: corner.at, steps, good: 0, bad: steps };
        }
        Ok(())
    }

    fn slide_knot(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Slide { from, steps, good, bad } = self.slide;
        if bad - good <= 1 {
            self.keep();
            return Ok(());
        }
        let (middle, after) = (good.midpoint(bad), self.ahead[self.next + 1].corner);
        let at = from.towards(after.at, f64::from(middle) / f64::from(steps)).cell().centre();
        if self.try_instead(grid, budget, &[at, after.at], 1.0 - ROUNDING_ERROR)? {
            let (knot, stop) = (&mut self.ahead[self.next], self.probe.stops[0]);
            let share = f64::from(middle - good) / f64::from(steps - good);
            let moved = (after.step as f64 - knot.corner.step as f64) * share;
            let step = knot.corner.step.saturating_add_signed(moved as i64);
            (knot.corner, knot.cost) =
                (Corner { at, cell: stop.cell, link: None, step }, stop.cost);
            self.slide.good = middle;
        } else {
            self.slide.bad = middle;
        }
        Ok(())
    }

    /// Tries a quadratic Bézier curve with the next knot as its control point.
    fn round(&mut self, grid: &mut (impl Grid + ?Sized), budget: &mut Budget) -> Result<(), Pause> {
        let (before, knot) = (self.anchor().0, self.ahead[self.next]);
        let (at, after) = (knot.corner.at, self.ahead[self.next + 1].corner.at);
        let (back, on) = (at.distance(before), at.distance(after));
        // Half of the next segment is left for the next corner.
        let size = self.rounding.min(0.9 * back).min(0.5 * on) / f64::from(1 << self.tries);
        let (first, last) = (at.towards(before, size / back), at.towards(after, size / on));
        let mut points = [after; CURVE_SEGMENTS + 2];
        for (index, point) in points[..=CURVE_SEGMENTS].iter_mut().enumerate() {
            let share = index as f64 / CURVE_SEGMENTS as f64;
            *point = first.towards(at, share).towards(at.towards(last, share), share);
        }
        if self.try_instead(grid, budget, &points, 1.0 - ROUNDING_ERROR)? {
            self.behind.extend(self.probe.stops[..=CURVE_SEGMENTS].iter().map(|stop| Knot {
                corner: Corner { at: stop.at, cell: stop.cell, ..knot.corner },
                ..knot
            }));
            (self.next, self.tries) = (self.next + 1, 0);
        } else if self.tries == CURVE_TRIES {
            self.keep();
        }
        Ok(())
    }
}
