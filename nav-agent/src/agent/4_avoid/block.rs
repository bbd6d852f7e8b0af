//! One square of the world, whose bodies take their turns apart from all others.
//!
//! A block works on copies of its own bodies, and sees the rest as they were when the step began.
//! Two that move in different blocks each close at most half of the gap between them. So blocks
//! can be moved in any order or at once, and the result is the same.

use super::body::{Body, Order};
use super::hash::{Disc, SpatialHash};
use super::outcome::Outcome;
use super::piles::Piles;
use super::steer::{Steering, sight_range};
use super::sweep::Sweep;
use super::tuning::MAX_STRIDE;
use super::vector::Spot;
use crate::cache_hint::{AHEAD, warm};
use crate::grids::GridSource;
use nav_core::{Cell, Rect};
use std::ops::{Index, IndexMut};

/// The crowd as it was when the step began.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub bodies: &'a [Body],
    pub hash: &'a SpatialHash,
    pub piles: &'a Piles,
    /// For each body that takes a turn, its place among the movers of all blocks.
    pub places: &'a [u32],
    pub wall_changes: u32,
    pub dt: f32,
}

/// The place of a body that takes no turn.
pub(super) const NOWHERE: u32 = u32::MAX;

/// What a body's turn has left for the crowd to do.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Report {
    pub spot: Spot,
    pub outcome: Option<Outcome>,
    pub stays_awake: bool,
    /// It is jammed among opposed bodies, beside a wall.
    pub contends: bool,
    pub pile: Option<(Cell, PileNews)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum PileNews {
    Joined,
    /// A wall has kept it from walking round the pile.
    Walled,
}

/// The movers of one block, and where their results go.
pub(super) struct Share<'a> {
    /// The place of the first.
    pub first: u32,
    pub ids: &'a [u32],
    pub copies: &'a mut [Body],
    pub reports: &'a mut [Report],
}

/// What one thread works with.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    sweep: Sweep,
    steering: Steering,
    /// Bodies outside their blocks that movers have nudged, and the unrest that they hand on.
    pub nudges: Vec<(usize, f32)>,
}

impl Scratch {
    pub(super) fn heap_bytes(&self) -> usize {
        self.sweep.heap_bytes()
            + self.steering.heap_bytes()
            + self.nudges.capacity() * size_of::<(usize, f32)>()
    }
}

/// All bodies, by ids of the block: its own come first, and only those can be changed.
pub(super) struct Bodies<'a> {
    ids: &'a [u32],
    own: &'a mut [Body],
    all: &'a [Body],
}

impl Bodies<'_> {
    #[inline]
    pub(super) fn is_own(&self, id: usize) -> bool {
        id < self.own.len()
    }

    /// The id that a body has in the crowd.
    #[inline]
    pub(super) fn crowd_id(&self, id: usize) -> usize {
        self.ids.get(id).map_or_else(|| id - self.ids.len(), |&id| id as usize)
    }
}

impl Index<usize> for Bodies<'_> {
    type Output = Body;

    #[inline]
    fn index(&self, id: usize) -> &Body {
        self.own.get(id).unwrap_or_else(|| &self.all[id - self.own.len()])
    }
}

impl IndexMut<usize> for Bodies<'_> {
    #[inline]
    fn index_mut(&mut self, id: usize) -> &mut Body {
        &mut self.own[id]
    }
}

pub(super) struct Block<'a> {
    pub scene: Scene<'a>,
    pub bodies: Bodies<'a>,
    pub reports: &'a mut [Report],
    pub sweep: &'a mut Sweep,
    pub steering: &'a mut Steering,
    pub nudges: &'a mut Vec<(usize, f32)>,
}

impl<'a> Block<'a> {
    /// Copies the movers, and gathers the discs that they may see.
    pub(super) fn gather(scene: Scene<'a>, share: Share<'a>, scratch: &'a mut Scratch) -> Self {
        /// Cells round the movers that have bins of their own.
        const BORDER: i32 = 4;
        let (Share { first, ids, copies, reports }, Scratch { sweep, steering, nudges }) =
            (share, scratch);
        let mut area = Rect::from(scene.hash.disc(ids[0] as usize).spot.cell);
        let (mut widest, mut fastest) = (0f32, 0f32);
        for (index, (&id, copy)) in ids.iter().zip(copies.iter_mut()).enumerate() {
            if let Some(&later) = ids.get(index + AHEAD) {
                warm(&scene.bodies[later as usize]);
                warm(&scene.places[later as usize]);
                scene.hash.warm_entry(later as usize);
            }
            let Disc { spot, radius } = scene.hash.disc(id as usize);
            copy.clone_from(&scene.bodies[id as usize]);
            reports[index] = Report { spot, stays_awake: true, ..Report::default() };
            area = area.union(spot.cell.into());
            (widest, fastest) = (widest.max(radius), fastest.max(copy.max_speed));
        }
        let strides = 2.0 * (fastest * scene.dt).min(MAX_STRIDE);
        let reach = widest + sight_range(fastest, widest, scene.dt)[1].max(strides);
        sweep.start(area.grown(BORDER), ids.len());
        scene.hash.round(area, reach, |id, disc| {
            let place = scene.places[id];
            match place.wrapping_sub(first) as usize {
                own if own < ids.len() => sweep.add(own, disc, false),
                _ => sweep.add(ids.len() + id, disc, place != NOWHERE),
            }
        });
        sweep.sort();
        let bodies = Bodies { ids, own: copies, all: scene.bodies };
        Self { scene, bodies, reports, sweep, steering, nudges }
    }

    /// Gives each mover its turn, against the newest positions of the others.
    pub(super) fn step(mut self, grids: &mut dyn GridSource) {
        let dt = self.scene.dt;
        for id in 0..self.reports.len() {
            let grid = grids.grid(self.bodies[id].grid);
            match std::mem::take(&mut self.bodies[id].order) {
                order @ (Order::Rest | Order::Settle) => {
                    self.reports[id].stays_awake = self.rest(id, order == Order::Rest, dt, grid)
                }
                Order::Coast if self.bodies[id].heat == 0.0 && self.coast(id, dt, grid) => {}
                Order::Walk | Order::Coast => {
                    let outcome = self.walk(id, dt, grid);
                    let is_goal_taken = self.meet_pile(id);
                    let body = &mut self.bodies[id];
                    body.is_cruising &= !is_goal_taken && body.skirt == 0;
                    self.reports[id].outcome = Some(Outcome { is_goal_taken, ..outcome });
                }
                Order::Stay | Order::Barge => {
                    if let Some(turn) = self.turn(id, dt, grid) {
                        self.look(&turn, grid);
                        self.nudge_others(id, self.bodies[id].velocity);
                    }
                    self.bodies[id].has_company = false;
                }
            }
        }
    }

    /// Where any body is.
    pub(super) fn spot(&self, id: usize) -> Spot {
        match self.bodies.is_own(id) {
            true => self.sweep.disc(id).spot,
            false => self.scene.hash.disc(self.bodies.crowd_id(id)).spot,
        }
    }
}
