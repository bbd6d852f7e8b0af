//! The lanes of a crowd that shares one way, so that it doesn't file along the line of that.

use crate::agent::roster::Agent;
use crate::agent::slots::Column;
use crate::agent::tuning::{LANE_ROOM, MAX_FRONT, MIN_HOST};
use hashbrown::HashMap;
use nav_core::{Cell, Pause, Point, Rect};

/// The side of the squares in which a crowd is counted, as a power of two. An agent's crowd is
/// that of its own square and the eight round it.
const SQUARE_SHIFT: u32 = 6;
/// Multiples of this spread evenly between 0 and 1, however many are taken in a row.
const GOLDEN: f64 = 0.618_033_988_75;

/// An agent's place across the front of its crowd.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lane {
    /// From 0 on the left to 1 on the right.
    pub share: f32,
    /// Of the crowd where it has room, in cells. Zero if the agent is in none.
    pub front: f32,
}

/// The sums of 1, x, y, x², xy and y² over some agents.
type Moments = [f64; 6];

/// How a crowd stands across the direction in which it sets out.
#[derive(Clone, Copy, Debug)]
struct Front {
    count: f64,
    right: Point,
    middle: f64,
    width: f64,
}

#[derive(Debug, Default)]
pub(super) struct Lanes {
    pub rows: Column<Lane>,
    /// What the moments are measured from.
    origin: Option<Point>,
    squares: HashMap<Cell, Moments>,
    fronts: HashMap<Cell, Front>,
    dealt: f64,
}

impl Lanes {
    /// Forgets the crowds that have set out.
    pub(super) fn recount(&mut self) {
        self.origin = None;
        self.squares.clear();
    }

    /// Counts one who is about to set out with a host.
    pub(super) fn count(&mut self, agent: Agent) {
        if !agent.is_distant() {
            let Point { x, y } = self.offset(agent);
            let sums = self.squares.entry(square(agent)).or_default();
            sums.iter_mut().zip([1.0, x, y, x * x, x * y, y * y]).for_each(|(sum, it)| *sum += it);
            self.fronts.clear();
        }
    }

    /// Gives a lane to one who sets out among many, on the side of them that it stands on. `ahead`
    /// finds a point that its way leads to.
    pub(super) fn deal(
        &mut self,
        agent: Agent,
        ahead: impl FnOnce() -> Result<Point, Pause>,
    ) -> Result<(), Pause> {
        if !self.may_take_lane(agent) {
            return Ok(());
        }
        let front = match self.fronts.get(&square(agent)) {
            Some(&known) => known,
            None => {
                let around = Rect::from(square(agent)).grown(1).cells();
                let add = |a: Moments, b: &Moments| std::array::from_fn(|it| a[it] + b[it]);
                let sums = around.filter_map(|it| self.squares.get(&it)).fold([0.0; 6], add);
                if sums[0] < MIN_HOST as f64 {
                    return Ok(());
                }
                let front = Front::new(sums, agent.pose.position, ahead()?);
                *self.fronts.entry(square(agent)).or_insert(front)
            }
        };
        let wanted = (LANE_ROOM * agent.options.radius * front.count.sqrt()).min(MAX_FRONT);
        // A crowd that stands narrower than it will walk is fanned out by lot.
        let (at, lot) = (self.offset(agent), (self.draw() - 0.5) * (wanted - front.width).max(0.0));
        let aside = at.x * front.right.x + at.y * front.right.y - front.middle + lot;
        let share = (0.5 + aside / wanted.max(front.width).max(1.0)).clamp(0.0, 1.0);
        self.rows[agent.slot] = Lane { share: share as f32, front: wanted as f32 };
        Ok(())
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes() + self.squares.allocation_size() + self.fronts.allocation_size()
    }

    fn may_take_lane(&self, agent: Agent) -> bool {
        let (options, has_none) = (agent.options, self.rows[agent.slot].front == 0.0);
        let is_free = options.avoid && options.smooth && options.squad.is_none();
        has_none && is_free && options.radius > 0.0 && !agent.is_distant()
    }

    fn draw(&mut self) -> f64 {
        self.dealt = (self.dealt + GOLDEN).fract();
        self.dealt
    }

    fn offset(&mut self, agent: Agent) -> Point {
        let at = agent.pose.position;
        let origin = self.origin.get_or_insert(at);
        Point::new(at.x - origin.x, at.y - origin.y)
    }
}

impl Front {
    fn new([count, x, y, xx, xy, yy]: Moments, from: Point, to: Point) -> Self {
        let length = from.distance(to).max(f64::MIN_POSITIVE);
        let right = Point::new((from.y - to.y) / length, (to.x - from.x) / length);
        let middle = (x * right.x + y * right.y) / count;
        let square = xx * right.x * right.x + 2.0 * xy * right.x * right.y + yy * right.y * right.y;
        // That of an even spread with the same variance.
        let width = (12.0 * (square / count - middle * middle)).max(0.0).sqrt();
        Self { count, right, middle, width }
    }
}

fn square(agent: Agent) -> Cell {
    Cell::new(agent.pose.cell.x >> SQUARE_SHIFT, agent.pose.cell.y >> SQUARE_SHIFT)
}
