//! What a profile can walk on, in the form that tiles are derived with.

use crate::{CellCost, Dir, Terrain};
use serde::{Deserialize, Serialize};

/// The widest body, as a radius in cells.
pub const MAX_RADIUS: f64 = 32.0;

/// The size and abilities of a kind of agent. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    /// No wall, ledge or impassable cell may be nearer to the centre of a passable one. Default 0.
    pub radius: f64,
    /// The headroom that it needs. Default 1.8.
    pub height: f64,
    /// The steepest face that it stands on, in degrees from 0 to 90. Default 45.
    pub max_slope: f64,
    /// The highest edge that it climbs, however steep. Default 0.4.
    pub max_step: f64,
    /// A cell's cost is multiplied by 1 + this × its steepest gradient (rise over run), rounded
    /// to a sixteenth. Default 0.
    pub slope_cost: f64,
    /// The highest ledge that it jumps down. Default 0: none.
    #[serde(default)]
    pub max_drop: f64,
    /// The widest gap that it jumps across. Default 0: none.
    #[serde(default)]
    pub max_jump: f64,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            radius: 0.0,
            height: 1.8,
            max_slope: 45.0,
            max_step: 0.4,
            slope_cost: 0.0,
            max_drop: 0.0,
            max_jump: 0.0,
        }
    }
}

/// A [`Body`] measured in cells, with the cost of each terrain.
#[derive(Clone, Debug)]
pub struct Rules {
    /// Thousandths, or 0 for impassable.
    pub(crate) costs: [u32; 256],
    radius: f64,
    /// For straight moves, then diagonal ones.
    max_rise: [f32; 2],
    max_step: f32,
    pub(crate) height: f32,
    /// [`Body::slope_cost`].
    pub(crate) slope_cost: f32,
    /// Whose fits in a patch are this body's.
    pub(crate) profile: usize,
    /// [`Body::slope_cost`] per metre of rise.
    pub(crate) rise_cost: f32,
}

impl Default for Rules {
    fn default() -> Self {
        Self::new(&Body::default(), 1.0)
    }
}

impl Rules {
    /// Rules for cells of `cell_size` metres, in which ground and swamp cost 1 and all else is
    /// impassable. A radius above [`MAX_RADIUS`] counts as that.
    pub fn new(body: &Body, cell_size: f64) -> Self {
        // libm gives the same bits on every platform; the standard library doesn't promise to.
        let rise = libm::tan(body.max_slope.to_radians()) * cell_size;
        let mut rules = Self {
            costs: [0; 256],
            // The allowance keeps 0.45 m on cells of 0.3 m from coming out above 1.5 cells.
            radius: (body.radius / cell_size - 1e-9).clamp(0.0, MAX_RADIUS),
            max_rise: [rise, rise * std::f64::consts::SQRT_2].map(|r| r.max(body.max_step) as f32),
            max_step: body.max_step as f32,
            height: body.height as f32,
            slope_cost: body.slope_cost as f32,
            profile: 0,
            rise_cost: (body.slope_cost / cell_size) as f32,
        };
        rules.set_cost(Terrain::GROUND, Some(CellCost::GROUND));
        rules.set_cost(Terrain::SWAMP, Some(CellCost::GROUND));
        rules
    }

    /// Says which profile of a measured [`Patch`](crate::Patch) these are the rules of.
    #[doc(hidden)]
    pub fn set_profile(&mut self, profile: usize) {
        self.profile = profile;
    }

    /// Gives `terrain` a cost, or makes it impassable. [`Terrain::BLOCKED`] stays impassable.
    pub fn set_cost(&mut self, terrain: Terrain, cost: Option<CellCost>) {
        if terrain != Terrain::BLOCKED {
            self.costs[usize::from(terrain.0)] = cost.map_or(0, CellCost::thousandths);
        }
    }

    /// The cost of `terrain`; none if it is impassable.
    pub fn cost(&self, terrain: Terrain) -> Option<CellCost> {
        Some(self.costs[usize::from(terrain.0)]).filter(|&cost| cost > 0).map(CellCost)
    }

    /// The cost of the cheapest terrain. Surcharges and slopes only raise costs.
    pub fn min_cost(&self) -> CellCost {
        (0..=u8::MAX).filter_map(|id| self.cost(Terrain(id))).min().unwrap_or(CellCost::GROUND)
    }

    /// How many cells round a leaf bear on its tile and portals.
    pub fn halo(&self) -> i32 {
        self.halo_for(true)
    }

    /// The [`halo`](Self::halo), which is narrower in a world that has no measured surface.
    #[doc(hidden)]
    pub fn halo_for(&self, is_measured: bool) -> i32 {
        crate::field::MARGIN + if is_measured { self.ledge_reach() } else { self.reach() }
    }

    /// The distance in cells that the body keeps from geometry. Half a cell is the least, so that
    /// a wall always closes one of the two cells that it passes between.
    #[doc(hidden)]
    pub fn clearance(&self) -> f64 {
        // Files round their vertices, which mustn't close a door of exactly the right width.
        self.radius.max(0.5) - 1e-3
    }

    /// The farthest, in columns or rows, that the first cell beyond a ledge lies from one that
    /// the ledge closes.
    pub(crate) fn ledge_reach(&self) -> i32 {
        self.radius.max(0.5).ceil() as i32
    }

    /// Whether an upright edge between two heights can be climbed.
    #[inline]
    pub(crate) fn steps_up(&self, a: f32, b: f32) -> bool {
        (a - b).abs() <= self.max_step + (a.abs() + b.abs()) * f32::EPSILON
    }

    /// The farthest that an impassable cell is felt, in columns or rows.
    pub(crate) fn reach(&self) -> i32 {
        (self.radius - 0.5).ceil().max(0.0) as i32
    }

    /// Whether a body would touch a cell that lies `dx`, `dy` from the one it stands on.
    pub(crate) fn touches(&self, dx: i32, dy: i32) -> bool {
        let gap = |offset: i32| (f64::from(offset.abs()) - 0.5).max(0.0);
        gap(dx) * gap(dx) + gap(dy) * gap(dy) < self.radius * self.radius
    }

    /// Whether a move between two heights is allowed. One that is exactly at the limit is, even
    /// where rounding the heights to `f32` has pushed it over; and so is one with a NaN for none.
    #[inline]
    pub(crate) fn climbs(&self, dir: Dir, a: f32, b: f32) -> bool {
        let rounding = (a.abs() + b.abs()) * f32::EPSILON;
        let too_steep = (a - b).abs() > self.max_rise[usize::from(dir.is_diagonal())] + rounding;
        !too_steep
    }
}
