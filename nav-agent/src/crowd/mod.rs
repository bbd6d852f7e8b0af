//! Local avoidance: bodies that keep out of each other and off the walls.
//!
//! Walkers move one after another, each against the newest positions of the rest, in three layers:
//!
//! 1. No step closes more than the gap to a body or wall, so nothing passes through anything.
//! 2. Within that, ORCA steers round what lies ahead.
//! 3. ORCA alone jams in doors. Walkers that are held up agree which stream has the right of way,
//!    and the others give ground.

mod bins;
mod body;
mod claim;
mod jam;
mod orca;
mod rest;
mod steer;
mod vector;
mod walls;

use crate::cache_hint::{AHEAD, warm};
use bins::{Bins, Disc};
use body::{Body, Order, Role};
use claim::{Rank, Standing};
use nav_core::{Grid, Point};
use rest::Piles;
use slotmap::{Key, SlotMap};
use steer::Steering;
use vector::{Spot, Vector};

slotmap::new_key_type! {
    /// Names a body in a [`Crowd`].
    pub(crate) struct WalkerId;
}

/// A body as it joins a [`Crowd`]. Lengths are in cells, and all numbers are finite.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Walker {
    pub at: Point,
    pub layer: u8,
    pub radius: f64,
    pub max_speed: f64,
    /// Lower priorities make way for higher ones.
    pub priority: u8,
    /// Which of the [`Grids`] it walks on.
    pub grid: usize,
}

/// What a walker would do in one step, if it were alone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wish {
    /// In cells a second.
    pub velocity: Point,
    /// Where it will stop in the end, if it will.
    pub goal: Option<Point>,
    /// The direction in which it passes a door or the end of a wall nearby; zero if there is none.
    /// Two streams that follow a wall to its door differ in nothing else.
    pub passage: Point,
    /// A walker that it wants to reach, and so doesn't steer round.
    pub quarry: Option<WalkerId>,
}

/// What a step did with a walker.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub id: WalkerId,
    pub at: Point,
    pub layer: u8,
    pub velocity: Point,
    /// Other bodies kept it from its wish.
    pub hindered: bool,
    /// It has the right of way, but those in front of it can't give any.
    pub is_deadlocked: bool,
    /// It is hindered, but several in sight are on their way too, so it may just be queueing.
    pub is_in_traffic: bool,
    /// It is hindered between two walls, where nobody can pass it.
    pub is_in_file: bool,
    /// Others have taken its goal, and it is as near as it will get.
    pub settled: bool,
    /// It was swept away while at rest, and can't get back in a straight line.
    pub is_lost: bool,
}

/// The grids that walkers walk on, one for each profile.
pub(crate) trait Grids {
    fn grid(&mut self, index: usize) -> &mut dyn Grid;
}

impl<G: Grid> Grids for G {
    fn grid(&mut self, _: usize) -> &mut dyn Grid {
        self
    }
}

/// Bodies that avoid each other.
///
/// Before each [`step`](Self::step), every walker that is under way is either
/// [placed](Self::place) or [steered](Self::steer). The others rest: they make way when they must,
/// and then go back. Calls with the id of a removed walker do nothing.
#[derive(Debug, Default)]
pub(crate) struct Crowd {
    ids: SlotMap<WalkerId, ()>,
    /// By slot, as are the discs in `bins`.
    bodies: Vec<Body>,
    bins: Bins,
    /// The slots that the next step looks at.
    awake: Vec<usize>,
    piles: Piles,
    /// How many ranks have been handed out.
    tickets: u32,
    /// Footings that were read at another count are out of date.
    wall_changes: u32,
    steering: Steering,
    motions: Vec<Motion>,
}

impl Crowd {
    /// The longest step that steers well, in seconds. Longer ones are safe, but clumsy.
    pub(crate) const MAX_STEP: f64 = 0.1;

    pub(crate) fn insert(&mut self, walker: Walker) -> WalkerId {
        let id = self.ids.insert(());
        let slot = slot_of(id);
        if slot >= self.bodies.len() {
            self.bodies.resize_with(slot + 1, Body::default);
        }
        self.enter(id, walker);
        id
    }

    /// Starts a walker afresh under the same id.
    pub(crate) fn update(&mut self, id: WalkerId, walker: Walker) {
        if let Some(slot) = self.slot(id) {
            self.leave(slot);
            self.enter(id, walker);
        }
    }

    pub(crate) fn remove(&mut self, id: WalkerId) {
        if self.ids.remove(id).is_some() {
            self.leave(slot_of(id));
        }
    }

    /// Asks for the memory that a call for this walker will need.
    #[inline]
    pub(crate) fn warm_body(&self, id: WalkerId) {
        warm(&self.bodies[slot_of(id)]);
        self.bins.warm_entry(slot_of(id));
    }

    /// Asks for the memory that all walkers share, if so many `walkers` would use most of it.
    pub(crate) fn warm_shared(&self, walkers: usize) {
        self.bins.warm_tables(walkers);
    }

    /// Whether the walker can go where it likes for `dt` seconds, without a thought for others.
    pub(crate) fn is_alone(&self, id: WalkerId, dt: f64) -> bool {
        self.slot(id).is_none_or(|slot| {
            let body = &self.bodies[slot];
            let radius = self.bins.disc(slot).radius;
            let [_, sight] = steer::sight_range(body.max_speed, radius, dt as f32);
            !body.has_company && !self.bins.any_near(slot, sight)
        })
    }

    /// Puts a walker somewhere. Unless it is also steered, the next step leaves it there.
    pub(crate) fn place(&mut self, id: WalkerId, at: Point, layer: u8, velocity: Point) {
        let Some(slot) = self.slot(id) else { return };
        self.bins.relocate(slot, Spot::new(at, layer));
        let body = &mut self.bodies[slot];
        body.velocity = velocity.into();
        body.set_wish(body.velocity);
        self.order(slot, Order::Stay);
    }

    /// Has those at rest make way for a placed walker that takes no notice of them.
    pub(crate) fn clear_way(&mut self, id: WalkerId, dt: f64, grids: &mut impl Grids) {
        if let Some(slot) = self.slot(id)
            && let Some(turn) =
                self.turn(slot, dt as f32, grids.grid(self.bodies[slot].grid.into()))
        {
            self.look(&turn, grids.grid(self.bodies[slot].grid.into()));
            self.nudge_others(slot, self.bodies[slot].velocity);
        }
    }

    /// Has the next step move a walker as nearly by `wish` as it safely can.
    pub(crate) fn steer(&mut self, id: WalkerId, wish: Wish) {
        let Some(slot) = self.slot(id) else { return };
        self.order(slot, Order::Walk);
        let (disc, body) = (self.bins.disc(slot), &mut self.bodies[slot]);
        body.set_wish(Vector::from(wish.velocity).at_most(body.max_speed));
        if body.home != wish.goal {
            body.retreats = 0;
        }
        let was_arriving = body.is_arriving;
        let to_goal = wish.goal.map(|goal| disc.spot.to(Spot::new(goal, 0)));
        body.set_outlook(to_goal, wish.passage.into(), disc.radius);
        if was_arriving && !body.is_arriving && !body.claim.is_held() {
            // Driven off its goal, it must not outrank the one that it has made way for.
            body.rank = Rank::draw(body.rank.standing, &mut self.tickets);
            body.retreats += 1;
        }
        (body.home, body.quarry) = (wish.goal, wish.quarry.unwrap_or_default());
    }

    /// Moves the walkers on by `dt` seconds. One whose cell is not resident stands still.
    pub(crate) fn step(&mut self, dt: f64, grids: &mut impl Grids) {
        const SHORTEST: f64 = 1e-6;
        self.motions.clear();
        self.warm_shared(self.awake.len());
        // The list grows on the way, as walkers wake those that they nudge.
        let (mut next, mut kept) = (0, 0);
        while let Some(&slot) = self.awake.get(next) {
            self.awake.get(next + AHEAD).inspect(|&&later| warm(&self.bodies[later]));
            self.motions.spare_capacity_mut().get(AHEAD).inspect(|room| warm(*room));
            let grid = grids.grid(self.bodies[slot].grid.into());
            if dt < SHORTEST || self.step_body(slot, dt as f32, grid) {
                self.awake.swap(kept, next);
                kept += 1;
            }
            next += 1;
        }
        // The others fall asleep only now, or a later nudge would move them twice in one step.
        let mut place = 0;
        self.awake.retain(|&slot| {
            let body = &mut self.bodies[slot];
            place += 1;
            body.is_awake = place <= kept || body.is_nudged && body.role != Role::Gone;
            body.is_awake
        });
    }

    /// What the last step did with those that were steered, and with those that made way.
    pub(crate) fn motions(&self) -> &[Motion] {
        &self.motions
    }

    /// To be called when the grids have changed.
    pub(crate) fn forget_walls(&mut self) {
        self.wall_changes = self.wall_changes.wrapping_add(1);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.bodies.capacity() * size_of::<Body>()
            + self.awake.capacity() * size_of::<usize>()
            + self.motions.capacity() * size_of::<Motion>()
            + self.bins.heap_bytes()
            + self.piles.heap_bytes()
            + self.steering.heap_bytes()
    }

    fn slot(&self, id: WalkerId) -> Option<usize> {
        self.ids.contains_key(id).then(|| slot_of(id))
    }

    fn enter(&mut self, id: WalkerId, walker: Walker) {
        let slot = slot_of(id);
        let spot = Spot::new(walker.at, walker.layer);
        self.bins.insert(slot, Disc { spot, radius: walker.radius as f32 });
        let is_awake = self.bodies[slot].is_awake;
        self.bodies[slot] = Body { is_awake, ..Body::new(id, &walker) };
        self.wake(slot);
    }

    fn leave(&mut self, slot: usize) {
        self.bins.remove(slot);
        self.piles.leave(&mut self.bodies[slot]);
        self.bodies[slot].role = Role::Gone;
    }

    fn wake(&mut self, slot: usize) {
        if !std::mem::replace(&mut self.bodies[slot].is_awake, true) {
            self.awake.push(slot);
        }
    }

    fn order(&mut self, slot: usize, order: Order) {
        let body = &mut self.bodies[slot];
        if body.role == Role::Resting {
            self.piles.leave(body);
            body.take_rank(Rank::draw(Standing::Travelling(body.priority), &mut self.tickets));
        }
        body.role = if order == Order::Walk { Role::Steered } else { Role::Placed };
        body.order = order;
        self.wake(slot);
    }

    /// Tells whether the next step must look at the body again.
    fn step_body(&mut self, slot: usize, dt: f32, grid: &mut dyn Grid) -> bool {
        let body = &mut self.bodies[slot];
        match (body.role, std::mem::take(&mut body.order)) {
            (Role::Gone, _) => return false,
            (_, Order::Rest) => return self.rest(slot, dt, grid),
            (_, Order::Stay) => body.has_company = false,
            (_, Order::Walk) => {
                let motion = self.walk(slot, dt, grid);
                let settled = self.settle(slot);
                self.motions.push(Motion { settled, ..motion });
            }
        }
        true
    }
}

/// The low half of a key is its index, which is small and reused.
fn slot_of(id: WalkerId) -> usize {
    id.data().as_ffi() as u32 as usize
}
