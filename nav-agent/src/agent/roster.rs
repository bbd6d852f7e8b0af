//! What every stage may read of an agent. Commands write the parameters, and locomotion the pose.

use super::id::AgentId;
use super::options::{AgentOptions, Motion};
use super::slots::{Column, Slot};
use super::tuning::CLEARANCE;
use crate::grids::GridId;
use nav_core::{Cell, LinkId, Point};
use std::sync::Arc;

/// How many of the latest sets of options are kept, for more agents of the same kind to share.
const KINDS: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Params {
    pub id: AgentId,
    pub grid: GridId,
    pub options: Arc<AgentOptions>,
}

/// What moves an agent just now.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Mover {
    /// It follows its corridor, and avoids others if it has to.
    #[default]
    Walking,
    /// It stands at the near end of a link until it lands.
    Link(Crossing),
    /// It follows the outline of its route, and its position is that of the time `since`.
    Distant { since: f64 },
    /// The game's physics.
    External,
    /// Its squad, which reserves the cells.
    Reserved,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Crossing {
    pub link: LinkId,
    pub to: Cell,
    /// The part of the link's cost that is left; none if the game says when it is done.
    pub left: Option<f64>,
    pub cost: f64,
}

/// A point, and the cell that tells its floor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub at: Point,
    pub cell: Cell,
}

impl From<Cell> for Place {
    fn from(cell: Cell) -> Self {
        Self { at: cell.centre(), cell }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pose {
    pub position: Point,
    /// The layer at `position`.
    pub layer: u8,
    /// The cell that it plans from: the one under it, or a passable one near by if physics has
    /// left it on a blocked one. For a distant agent, the last that it is known to have reached.
    pub cell: Cell,
    /// Its position and layer when the update began.
    pub origin: (Point, u8),
    pub velocity: Point,
    pub desired_velocity: Point,
    pub mover: Mover,
    /// Whether a change has covered it and left no way out.
    pub is_buried: bool,
    /// From `position` to where the game sees it, while it is at rest on an exact point.
    pub lean: Point,
    /// The share of its speed that the ground or a bend takes away; below 0 if it gains.
    pub drag: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Roster {
    pub params: Column<Params>,
    pub poses: Column<Pose>,
    /// Seconds since the first update.
    pub now: f64,
    /// The latest first.
    kinds: Vec<Arc<AgentOptions>>,
}

impl Roster {
    pub(crate) fn params(&mut self, id: AgentId, grid: GridId, options: AgentOptions) -> Params {
        let known = self.kinds.iter().position(|kind| **kind == options);
        let options = known.map_or_else(|| Arc::new(options), |index| self.kinds.remove(index));
        self.kinds.truncate(KINDS - 1);
        self.kinds.insert(0, options.clone());
        Params { id, grid, options }
    }

    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> Agent<'_> {
        let Params { grid, options, .. } = &self.params[slot];
        Agent { slot, grid: *grid, options, pose: &self.poses[slot], now: self.now }
    }
}

/// One agent at one time, to read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Agent<'a> {
    pub slot: Slot,
    pub grid: GridId,
    pub options: &'a AgentOptions,
    pub pose: &'a Pose,
    pub now: f64,
}

impl Agent<'_> {
    #[inline]
    pub(crate) fn is_distant(&self) -> bool {
        matches!(self.pose.mover, Mover::Distant { .. })
    }

    /// Whether it is distant, and between two cells that it knows.
    pub(crate) fn is_adrift(&self) -> bool {
        self.is_distant() && self.pose.cell != self.pose.position.cell().on(self.pose.layer)
    }

    /// Also while it is on a link.
    #[inline]
    pub(crate) fn is_external(&self) -> bool {
        self.options.motion == Motion::External
    }

    #[inline]
    pub(crate) fn crossing(&self) -> Option<Crossing> {
        if let Mover::Link(crossing) = self.pose.mover { Some(crossing) } else { None }
    }

    pub(crate) fn place(&self) -> Place {
        Place { at: self.pose.position, cell: self.pose.cell }
    }

    /// Where a new route has to begin.
    pub(crate) fn start(&self) -> Cell {
        self.crossing().map_or(self.pose.cell, |crossing| crossing.to)
    }

    /// The most that it may go at just now.
    #[inline]
    pub(crate) fn speed(&self) -> f64 {
        self.options.speed * (1.0 - self.pose.drag)
    }

    /// The room that it keeps from walls.
    #[inline]
    pub(crate) fn clearance(&self) -> f64 {
        self.options.radius.clamp(CLEARANCE[0], CLEARANCE[1])
    }
}

/// The velocity that leads from one position to another in `time`.
#[inline]
pub(crate) fn velocity_between(from: Point, to: Point, time: f64) -> Point {
    Point::new((to.x - from.x) / time, (to.y - from.y) / time)
}
