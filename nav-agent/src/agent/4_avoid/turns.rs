//! Passages that crowds contend for serve one direction at a time.
//!
//! The right of way spreads only from body to body, so it can't turn round a passage that is full.
//! Where opposed crowds jam, the passage is therefore surveyed and given to one side. The others
//! back out and wait clear of its mouth. It is forgotten once nobody contends for it.

use super::body::Body;
use super::hash::{Disc, SpatialHash};
use super::passage::{Mouth, Part, Survey};
use super::tuning::{APRON, CLEAR, LANE, MEMORY, SURVEY_LANES, TURN, TURN_SHARE, TURN_WALKS};
use super::vector::{Spot, Vector};
use crate::agent::follow::Corridor;
use hashbrown::{HashMap, HashSet};
use nav_core::{Cell, Grid, Point, Rect};

/// What a passage lets an agent do, in rising order of its right of way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Leave {
    /// It is near no passage, or not yet up with those who wait for one.
    #[default]
    Free,
    Wait,
    BackOut,
    Pass,
    /// It is leaving by a mouth that others may now enter.
    Clear,
}

/// Those who want to pass from one side, as counted in this step.
#[derive(Clone, Copy, Debug, Default)]
struct Demand {
    /// The highest; none if nobody does.
    priority: Option<u8>,
    count: u32,
    inside: u32,
    /// Of the fastest.
    speed: f32,
}

#[derive(Debug)]
struct Passage {
    cells: Vec<Cell>,
    bounds: Rect,
    mouths: Vec<Mouth>,
    length: f32,
    /// Cells for each lane, rounded up.
    scale: u32,
    demand: [Demand; 2],
    /// The side that may enter; none until the first count.
    open: Option<usize>,
    /// Whether nobody may enter, so that it empties for the other side.
    is_draining: bool,
    turns: u8,
    /// Seconds for which the other side has waited, and for which it has had nobody.
    waited: f32,
    idle: f32,
}

impl Passage {
    /// Each turn has three ranks, which must fit in a byte.
    const MAX_TURNS: u8 = 83;

    /// The direction in which one who waits `depth` steps before a `mouth` makes room for
    /// those who come out. Zero if it is in nobody's way.
    fn way_aside(&self, mouth: usize, depth: u32, spot: Spot) -> Vector {
        let Mouth { spot: mouth, outward, half_width } = self.mouths[mouth];
        let (offset, right) = (mouth.to(spot), outward.right());
        let mut way = if depth <= CLEAR * self.scale { offset.direction() } else { Vector::ZERO };
        if offset.dot(right).abs() < half_width + ((CLEAR - 1) * self.scale) as f32 {
            way += right * offset.dot(right).signum();
        }
        way.direction()
    }

    /// Decides whose turn it is. False once it is of no more use.
    fn advance(&mut self, dt: f32) -> bool {
        let demand = std::mem::take(&mut self.demand);
        let weight = |side: usize| (demand[side].priority, demand[side].inside);
        let open = *self.open.get_or_insert(usize::from(weight(1) > weight(0)));
        let (ours, theirs) = (demand[open], demand[1 - open]);
        (self.waited, self.idle) = match theirs.priority {
            Some(_) => (self.waited + dt, 0.0),
            None => (0.0, self.idle + dt),
        };
        // A long passage takes long to empty, and longer turns make up for that.
        let walk = self.length / ours.speed.max(0.1);
        let is_ending = 2 * ours.count < theirs.count && !self.is_draining;
        let turn = (TURN_SHARE * theirs.count as f32).clamp(TURN, 3.0 * TURN) + TURN_WALKS * walk;
        let overtime = self.waited - if is_ending { 2.0 * turn } else { turn };
        self.is_draining = overtime > 0.0 && theirs.priority == ours.priority;
        let has_drained = ours.inside == 0 || overtime > TURN / 4.0 + 2.0 * walk;
        if theirs.priority > ours.priority || self.is_draining && has_drained {
            (self.open, self.is_draining, self.waited) = (Some(1 - open), false, 0.0);
            self.turns += 1;
        }
        self.idle < MEMORY && self.turns < Self::MAX_TURNS
    }
}

#[derive(Debug, Default)]
pub(super) struct Passages {
    /// Numbers are reused.
    passages: Vec<Option<Passage>>,
    parts: HashMap<Cell, (usize, Part)>,
    /// Cells that were lately found to be in no passage of a width, and seconds since the first was.
    rejected: HashSet<(Cell, u32)>,
    rejected_for: f32,
    steps: usize,
}

impl Passages {
    #[inline]
    pub(super) fn covers(&self, cell: Cell) -> bool {
        !self.parts.is_empty() && self.parts.contains_key(&cell)
    }

    /// Counts a body that is under way, and tells it what to do. The answer is its velocity, if it
    /// may not go on.
    #[inline]
    pub(super) fn admit(
        &mut self,
        id: usize,
        body: &mut Body,
        spot: Spot,
        corridor: &Corridor,
    ) -> Option<Vector> {
        /// Steps between two looks at a body's corridor: a prime, for those that skip steps.
        const PERIOD: usize = 7;
        let was_free = std::mem::take(&mut body.leave) == Leave::Free;
        let &(number, part) = self.parts.get(&spot.cell)?;
        if was_free || (id + self.steps).is_multiple_of(PERIOD) {
            body.entry = self.entry(number, part, corridor.cells_from(spot.cell));
        }
        let passage = self.passages[number].as_mut()?;
        let towards = |to: Point| spot.to(Spot::new(to, 0)).direction() * body.max_speed;
        let (leave, velocity) = match (body.entry.map(usize::from), part) {
            (entry, Part::Apron { mouth, depth }) if entry != Some(mouth.min(1)) => {
                let is_in_way =
                    passage.open == Some(mouth.min(1)) && depth <= CLEAR * passage.scale;
                (if is_in_way { Leave::Clear } else { Leave::Pass }, None)
            }
            (None, _) => (Leave::Pass, None),
            (Some(entry), _) => {
                let demand = &mut passage.demand[entry];
                // The rear neither holds the passage nor waits for it, until it is held up.
                let is_rear = part.outside() > APRON * passage.scale && body.heat == 0.0;
                demand.priority = demand.priority.max(Some(body.priority).filter(|_| !is_rear));
                demand.count += 1;
                demand.inside += u32::from(matches!(part, Part::Inside { .. }));
                demand.speed = demand.speed.max(body.max_speed);
                let has_turn = passage.open? == entry;
                match part {
                    Part::Inside { .. } if has_turn => (Leave::Pass, None),
                    // The way out is shorter than the way back.
                    Part::Inside { depths, .. }
                        if depths[1 - entry] < depths[entry].min(CLEAR * passage.scale) =>
                    {
                        (Leave::Clear, None)
                    }
                    Part::Inside { back, .. } => {
                        (Leave::BackOut, Some(towards(back[entry].centre())))
                    }
                    _ if has_turn && !passage.is_draining => (Leave::Pass, None),
                    _ if is_rear => (Leave::Free, None),
                    Part::Apron { mouth, depth } => {
                        let way = passage.way_aside(mouth, depth, spot);
                        let leave = if way == Vector::ZERO { Leave::Wait } else { Leave::BackOut };
                        (leave, Some(way * body.max_speed))
                    }
                }
            }
        };
        body.take_leave(leave, 3 * passage.turns + leave as u8);
        velocity
    }

    /// Looks for a passage where a body is jammed among opposed ones. True if that took a flood.
    pub(super) fn survey(&mut self, id: usize, hash: &SpatialHash, grid: &mut dyn Grid) -> bool {
        let Disc { spot: Spot { cell: seed, .. }, radius } = hash.disc(id);
        let lane = (LANE * radius).clamp(1.0, 4.0);
        let usual = (lane * SURVEY_LANES[0]) as u32;
        let mut widths = SURVEY_LANES.into_iter().map(|lanes| (lane * lanes) as u32);
        let width = widths.find(|&width| !self.rejected.contains(&(seed, width)));
        let Some(width) = width.filter(|&width| match self.parts.get(&seed) {
            // A jam before a mouth may be at the next door, but is none in a wider passage.
            Some((_, part)) => matches!(part, Part::Apron { .. }) && width == usual,
            None => true,
        }) else {
            return false;
        };
        let (scale, mut survey) =
            ((lane + 0.5) as u32, Survey { grid, width, has_diagonals: width <= usual });
        let narrows = survey.narrows(seed);
        let throng = |cells: &HashSet<Cell>| {
            let (area, mut count) = (cells.iter().map(|&it| Rect::from(it)).reduce(Rect::union), 0);
            let visit = |_, disc: Disc| count += usize::from(cells.contains(&disc.spot.cell));
            hash.round(area.unwrap_or(seed.into()), 0.0, visit);
            count
        };
        let Some(shape) = survey.shape(&narrows, scale, throng) else {
            self.rejected.extend(narrows.iter().chain([&seed]).map(|&cell| (cell, width)));
            return !narrows.is_empty();
        };
        let number = self.passages.iter().position(Option::is_none).unwrap_or(self.passages.len());
        for &(cell, part) in &shape.parts {
            if self.parts.get(&cell).is_none_or(|known| part.outside() <= known.1.outside()) {
                self.parts.insert(cell, (number, part));
            }
        }
        let cells = Vec::from_iter(shape.parts.iter().map(|&(cell, _)| cell));
        self.passages.resize_with(self.passages.len().max(number + 1), || None);
        self.passages[number] = Some(Passage {
            bounds: cells.iter().fold(seed.into(), |all: Rect, &cell| all.union(cell.into())),
            cells,
            mouths: shape.mouths,
            length: shape.length as f32,
            scale,
            demand: Default::default(),
            open: None,
            is_draining: false,
            turns: 0,
            waited: 0.0,
            idle: 0.0,
        });
        true
    }

    /// Ends a step. If that ends a `round` of so many seconds, all who are under way have been
    /// [admitted](Self::admit) since the last.
    pub(super) fn advance(&mut self, round: Option<f64>) {
        self.steps += 1;
        let Some(dt) = round.map(|dt| dt as f32) else { return };
        self.rejected_for = if self.rejected.is_empty() { 0.0 } else { self.rejected_for + dt };
        if self.rejected_for > MEMORY {
            self.rejected.clear();
        }
        self.retain(|passage| passage.advance(dt));
    }

    /// Forgets the passages whose ground may have changed.
    pub(super) fn forget(&mut self, area: Rect) {
        self.retain(|passage| passage.bounds.intersection(area).is_none());
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.parts.allocation_size()
            + self.parts.len() * size_of::<Cell>()
            + self.rejected.allocation_size()
            + self.passages.capacity() * size_of::<Passage>()
    }

    fn retain(&mut self, mut keeps: impl FnMut(&mut Passage) -> bool) {
        for (number, place) in self.passages.iter_mut().enumerate() {
            for cell in place.take_if(|it| !keeps(it)).into_iter().flat_map(|it| it.cells) {
                if self.parts.get(&cell).is_some_and(|&(owner, _)| owner == number) {
                    self.parts.remove(&cell);
                }
            }
        }
    }

    /// The side from which a way that is now at `here` goes through a passage, if it does.
    fn entry(&self, number: usize, here: Part, way: impl Iterator<Item = Cell>) -> Option<u8> {
        /// Cells of the way that are looked at: across the widest apron, and a little farther.
        const LOOK: usize = 96;
        let parts = way.take(LOOK).filter_map(|cell| self.parts.get(&cell));
        let mut parts = parts.filter(|it| it.0 == number).map(|it| it.1);
        // One who was swept in has a way that begins outside.
        let mut outside = None;
        let inside = parts.find(|&part| {
            outside.get_or_insert(part);
            matches!(part, Part::Inside { .. })
        });
        let first = inside.or(outside.filter(|_| matches!(here, Part::Inside { .. })))?.along();
        let gain = match parts.take(LOOK / 8).last() {
            Some(last) if last.along() != first => last.along() - first,
            _ => first - here.along(),
        };
        (gain != 0).then_some(u8::from(gain < 0))
    }
}
