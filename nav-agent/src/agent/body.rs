//! What is kept of one agent.

use super::chase::Chase;
use super::link::Crossing;
use super::routes::Ask;
use super::shared::Shared;
use super::stuck::{Progress, Tug};
use super::temper::Temper;
use super::throng::{Pack, Throng};
use super::way::Way;
use super::{AgentEventKind, AgentId, AgentOptions, AgentState, AgentStatus, Motion};
use crate::cache_hint::{warm, warm_start};
use crate::crowd::{Walker, WalkerId};
use nav_core::{Cell, DStar, Point};
use nav_stream::ProfileId;
use std::mem::offset_of;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Phase {
    /// It has no destination, or has caught up with its target.
    #[default]
    Resting,
    Travelling,
    /// It waits for a way to open.
    CutOff,
}

/// Work that waits for an agent's turn to think.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Needs {
    /// It is distant, and needs a legal cell near its position.
    pub ground: bool,
    /// It has a new route, and still walks the marks of the old one.
    pub adopt: bool,
    /// The world has changed near its leg, or its target has moved.
    pub repair: bool,
    /// Its marks are running out.
    pub extend: bool,
}

/// Thousands of these don't fit a cache, so the fields are in order of use: first those that every
/// pass over the agents reads, then those of a step, and last the rare ones.
#[derive(Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Agent {
    pub position: Point,
    /// Where it stood when the update began.
    pub origin: Point,
    pub velocity: Point,
    pub desired_velocity: Point,
    /// While it is distant, the time that its position is for.
    pub distant_since: Option<f64>,
    pub chase: Option<Box<Chase>>,
    pub walker: Option<WalkerId>,
    /// The cell that it plans from: the one under it, unless it is distant or physics has moved it
    /// onto a blocked one. Then this is a passable one near by.
    pub cell: Cell,
    /// While it is distant, the layer of `position`, which `cell` may lag behind.
    pub origin_layer: u8,
    pub profile: ProfileId,
    pub phase: Phase,
    /// Whether it has left the line to its next mark, so that it can't walk there unchecked.
    pub is_astray: bool,
    /// Whether its squad moves it just now.
    pub in_squad: bool,
    /// Whether it is finding its way back to `home`. To the game it is still at rest.
    pub is_homing: bool,
    pub needs: Needs,
    /// Whether it is in the lists of [`Shared`] with these names.
    pub in_active: bool,
    pub in_distant: bool,
    pub in_thinking: bool,

    pub id: AgentId,
    pub options: AgentOptions,
    /// The speed that it has accelerated to.
    pub pace: f64,
    /// What pushes have asked for since the last update.
    pub shove: Point,
    /// Its origin in the last update in which it passed a mark.
    pub turned_at: Point,
    /// The cell and time of its last look for its marks while astray.
    pub oriented: (Cell, f64),
    pub goal: Option<Cell>,
    pub crossing: Option<Crossing>,
    pub progress: Progress,
    pub way: Way,

    pub pack: Pack,
    pub tug: Tug,
    /// The number of the group order whose places it waits for.
    pub muster: Option<u64>,
    /// Where it came to rest. If a crowd sweeps it far from there, it finds its way back, once.
    pub home: Option<Cell>,
    pub ask: Option<Ask>,
    /// Lasts from the first change near its leg until the leg is extended or replaced.
    pub window: Option<Box<DStar>>,
    pub temper: Temper,
}

impl Agent {
    /// Asks for the memory that moving it or ending its update reads.
    #[inline]
    pub(super) fn warm_motion(&self) {
        warm_start(self, offset_of!(Self, id));
        warm(&self.options.motion);
    }

    /// Asks for the memory that a step reads.
    #[inline]
    pub(super) fn warm_step(&self) {
        warm_start(self, offset_of!(Self, way.scale));
    }

    pub(super) fn status(&self) -> AgentStatus {
        let is_under_way = match &self.crossing {
            Some(crossing) => !crossing.waits(),
            None if self.is_at_bay() => false,
            None => self.way.target().is_some() || self.way.is_finished(),
        };
        AgentStatus {
            position: self.position,
            layer: self.cell.layer,
            velocity: self.velocity,
            desired_velocity: self.desired_velocity,
            state: match self.phase {
                Phase::Resting => AgentState::Arrived,
                Phase::Travelling if self.is_homing => AgentState::Arrived,
                Phase::Travelling if is_under_way => AgentState::Moving,
                Phase::Travelling => AgentState::Waiting,
                Phase::CutOff => AgentState::Unreachable,
            },
            coarse: self.is_distant(),
            goal: self.goal.filter(|_| !self.is_homing),
            remaining: (!self.way.marks.is_empty()).then(|| self.way.remaining(self.position)),
        }
    }

    #[inline]
    pub(super) fn is_distant(&self) -> bool {
        self.distant_since.is_some()
    }

    #[inline]
    pub(super) fn is_external(&self) -> bool {
        self.options.motion == Motion::External
    }

    /// The room that its marks keep from walls. The upper end leaves play in a gap of one cell.
    pub(super) fn clearance(&self) -> f64 {
        self.options.radius.clamp(0.1, 0.45)
    }

    /// Has the next updates move it.
    pub(super) fn activate(&mut self, shared: &mut Shared) {
        if !std::mem::replace(&mut self.in_active, true) {
            shared.active.push(self.id);
        }
    }

    /// Gets in line to see to its [`Needs`].
    pub(super) fn queue(&mut self, shared: &mut Shared) {
        if !std::mem::replace(&mut self.in_thinking, true) {
            shared.thinking.push_back(self.id);
        }
    }

    /// Stands still, and drops all work on its way.
    pub(super) fn drop_way(&mut self, shared: &mut Shared) {
        self.way.clear();
        self.close_window(shared);
        (self.needs, self.ask) = (Needs { ground: self.needs.ground, ..Needs::default() }, None);
        shared.tools.abandon(self.id);
    }

    /// Ends its journey.
    pub(super) fn arrive(&mut self, shared: &mut Shared) {
        self.seek_ground(shared);
        self.drop_way(shared);
        (self.phase, self.goal) = (Phase::Resting, None);
        if !std::mem::take(&mut self.is_homing) {
            self.home = Some(self.cell);
            shared.tell(self.id, AgentEventKind::Arrived);
        }
    }

    /// Appears at `position` without having walked there.
    pub(super) fn jump(&mut self, position: Point, cell: Cell, shared: &mut Shared) {
        (self.position, self.origin, self.cell) = (position, position, cell);
        (self.origin_layer, self.is_astray) = (cell.layer, true);
        self.chase.iter_mut().for_each(|chase| chase.throng = Throng::default());
        self.refresh_walker(shared);
    }

    /// Joins the crowd afresh, or leaves it, as its state demands.
    pub(super) fn refresh_walker(&mut self, shared: &mut Shared) {
        let walker = Walker {
            at: self.position,
            layer: self.cell.layer,
            radius: self.options.radius,
            max_speed: self.options.speed,
            priority: self.options.priority,
            grid: self.profile.index(),
        };
        match self.walker {
            _ if !self.options.avoid || self.is_distant() || self.crossing.is_some() => {
                self.leave_crowd(shared);
            }
            Some(id) => shared.crowd.update(id, walker),
            None => {
                let id = shared.crowd.insert(walker);
                shared.walkers.insert(id, self.id);
                self.walker = Some(id);
            }
        }
    }

    pub(super) fn leave_crowd(&mut self, shared: &mut Shared) {
        if let Some(id) = self.walker.take() {
            shared.crowd.remove(id);
        }
    }
}
