//! The line that the middle of a formation follows.

use crate::agent::cells::cast;
use crate::agent::roster::Place;
use crate::agent::tuning::CLEARANCE;
use nav_core::{Budget, Cell, Corner, Pause, Point, SmoothOptions, Smoother};
use nav_hpa::{Mode, Planner, Route};
use nav_stream::Reader;

/// Cells between two knots at most, which bounds the ray that finds the floor of a point.
const KNOT_SPACING: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
struct Knot {
    place: Place,
    /// The cells from the trail's start.
    along: f64,
    /// Whether a link leads here, which counts as one cell.
    is_linked: bool,
}

#[derive(Debug, Default)]
pub(super) struct Trail(Vec<Knot>);

impl Trail {
    pub(super) fn length(&self) -> f64 {
        self.0.last().map_or(0.0, |knot| knot.along)
    }

    /// The place so many cells from its start, or short of that if something bars the trail. The
    /// answer tells whether nothing does.
    pub(super) fn place(
        &self,
        along: f64,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(Place, bool), Pause> {
        let (Knot { place, .. }, at) = self.locate(along);
        let sight = cast(grid, (place.at, place.cell.layer), at, 0.0, budget)?;
        Ok((Place { at: sight.end, cell: sight.cell }, sight.clear))
    }

    /// The direction of the trail over `span` cells to both sides of a place, of length 1.
    pub(super) fn heading(&self, along: f64, span: f64) -> Point {
        let along = along.clamp(0.0, self.length());
        let [from, to] = [along - span, along + span].map(|it| self.locate(it).1);
        match from.distance(to) {
            0.0 => Point::new(1.0, 0.0),
            length => Point::new((to.x - from.x) / length, (to.y - from.y) / length),
        }
    }

    /// Has it begin up to `length` cells farther back.
    pub(super) fn extend_back(
        &mut self,
        length: f64,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (Place { at, cell }, ahead) = (self.0[0].place, self.heading(0.0, KNOT_SPACING));
        let back = Point::new(at.x - ahead.x * length, at.y - ahead.y * length);
        let sight = cast(grid, (at, cell.layer), back, CLEARANCE[1], budget)?;
        let (place, length) = (Place { at: sight.end, cell: sight.cell }, at.distance(sight.end));
        self.0.iter_mut().for_each(|knot| knot.along += length);
        self.0.insert(0, Knot { place, along: 0.0, is_linked: false });
        Ok(())
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.0.capacity() * size_of::<Knot>()
    }

    /// The last knot before a point of the trail, and the point.
    fn locate(&self, along: f64) -> (Knot, Point) {
        let next = self.0.partition_point(|knot| knot.along <= along).max(1);
        let (last, next) = (self.0[next - 1], self.0.get(next).filter(|it| !it.is_linked));
        let share = |next: &Knot| ((along - last.along) / (next.along - last.along)).max(0.0);
        (last, next.map_or(last.place.at, |next| last.place.at.towards(next.place.at, share(next))))
    }
}

#[derive(Clone, Copy, Debug, Default)]
enum Stage {
    #[default]
    Searching,
    Smoothing,
    /// On the way to the corner of this number.
    Laying(usize),
}

/// A resumable search for a trail.
#[derive(Debug, Default)]
pub(super) struct Scout {
    stage: Stage,
    planner: Planner,
    route: Route,
    smoother: Smoother,
    corners: Vec<Corner>,
    trail: Trail,
}

impl Scout {
    pub(super) fn start(&mut self, from: Cell, to: Cell) {
        self.planner.start(from, &[to], Mode::Full.into());
        self.stage = Stage::Searching;
        self.trail.0.clear();
    }

    /// None if there is no way.
    pub(super) fn step(
        &mut self,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Option<Trail>, Pause> {
        loop {
            self.stage = match self.stage {
                Stage::Searching => {
                    if !self.planner.step(grid, budget, &mut self.route)?.has_route() {
                        return Ok(None);
                    }
                    let mut options = SmoothOptions::default();
                    options.radius = CLEARANCE[1];
                    self.smoother.start(self.route.path(), options);
                    Stage::Smoothing
                }
                Stage::Smoothing => {
                    self.smoother.step(grid, budget, &mut self.corners)?;
                    Stage::Laying(0)
                }
                Stage::Laying(next) if next == self.corners.len() => {
                    return Ok(Some(std::mem::take(&mut self.trail)));
                }
                Stage::Laying(next) => {
                    budget.check()?;
                    Stage::Laying(next + usize::from(self.lay(self.corners[next], grid, budget)?))
                }
            };
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.planner.heap_bytes() + self.route.heap_bytes() + self.smoother.heap_bytes()
    }

    /// Adds a knot towards `corner`. True if that is on it.
    fn lay(
        &mut self,
        corner: Corner,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let place = Place { at: corner.at, cell: corner.cell };
        let mut knot = Knot { place, along: 0.0, is_linked: corner.link.is_some() };
        if let Some(&Knot { place: last, along, .. }) = self.trail.0.last() {
            let gap = if knot.is_linked { 1.0 } else { last.at.distance(corner.at) };
            knot.along = along + gap;
            if gap > KNOT_SPACING {
                let at = last.at.towards(corner.at, KNOT_SPACING / gap);
                let sight = cast(grid, (last.at, last.cell.layer), at, 0.0, budget)?;
                if sight.clear {
                    (knot.place, knot.along) =
                        (Place { at, cell: sight.cell }, along + KNOT_SPACING);
                }
            }
        }
        self.trail.0.push(knot);
        Ok(knot.place == place)
    }
}
