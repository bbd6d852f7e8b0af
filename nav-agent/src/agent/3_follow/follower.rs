//! What this stage keeps of one agent, and what it works with.

use super::corridor::{Corner, Corridor};
use super::spread::Shift;
use super::window::{Window, Windows};
use crate::agent::behaviour::Goal;
use crate::agent::paths::{Paths, Reason};
use crate::agent::roster::Agent;
use crate::grids::Grids;
use nav_core::{BoxSearch, Budget, Cell, Path, Point, Rect, Smoother};

/// Work on a corridor that waits for the agent's turn, the most pressing first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Needs {
    /// It has a new route, and still walks the corners of the old one.
    pub adopt: bool,
    /// The world has changed near the corridor, or that leads through a penalty area.
    pub repair: bool,
    /// The change may have opened a shorter way.
    pub shorten: bool,
    /// The repair has opened its window, so another would find nothing more.
    pub has_new_window: bool,
    /// It is off its path, and sees no corner.
    pub rejoin: bool,
    /// The goal has moved.
    pub retarget: bool,
    /// Its corners are running out.
    pub extend: bool,
}

/// Cells that an agent keeps off if it can, since it got stuck there.
#[derive(Debug, Default)]
pub(super) struct Penalty {
    pub areas: Vec<Rect>,
    pub until: f64,
    /// Whether the last search has found no way round.
    pub is_unavoidable: bool,
    /// Whether keeping off them can't help: the corridor ends there, or keeps off them already.
    pub is_futile: bool,
}

#[derive(Debug, Default)]
pub(super) struct Follower {
    pub corridor: Corridor,
    /// The speed that it has accelerated to.
    pub pace: f64,
    /// A point of the line to its next corner. Anywhere else the agent is off its path.
    pub on_path: Option<Point>,
    /// Its origin in the last update in which it passed a corner.
    pub turned_at: Point,
    /// The cell and time of its last look for its corners.
    pub looked: (Cell, f64),
    /// What new corridors and legs have added to the way ahead, in cells.
    pub lengthened: f64,
    pub needs: Needs,
    pub window: Option<Box<Window>>,
    pub penalty: Option<Box<Penalty>>,
}

/// Nothing in here outlasts a piece of work.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    /// The cells that are about to become a corridor.
    pub draft: Path,
    pub spare: [Path; 2],
    pub joiner: BoxSearch,
    pub smoother: Smoother,
    pub pulled: Vec<nav_core::Corner>,
    pub corners: Vec<Corner>,
    pub shifts: Vec<Shift>,
    pub bytes: Vec<u8>,
    pub windows: Windows,
}

/// What one piece of work on a corridor has at hand. Each piece reads all that it needs before it
/// changes the corridor, so one that meets an absent page can simply be done again.
pub(super) struct Work<'a> {
    pub agent: Agent<'a>,
    pub goal: &'a Goal,
    pub paths: &'a mut Paths,
    pub scratch: &'a mut Scratch,
    pub grids: &'a mut Grids,
    pub budget: &'a mut Budget,
}

impl Follower {
    /// Stands still, and drops all work on its corridor.
    pub(super) fn clear(&mut self, scratch: &mut Scratch) {
        self.corridor.clear();
        scratch.windows.close(&mut self.window);
        (self.needs, self.pace) = (Needs::default(), 0.0);
    }

    /// Stops, and asks for a route.
    pub(super) fn replan(&mut self, work: &mut Work, reason: Reason) {
        self.clear(work.scratch);
        work.paths.replan(work.agent, reason);
    }

    pub(super) fn penalties(&self) -> &[Rect] {
        self.penalty.as_ref().map_or(&[], |penalty| &penalty.areas)
    }

    pub(super) fn crosses_penalty(&self, position: Point) -> bool {
        self.penalties().iter().any(|&area| self.corridor.first_touching(position, area).is_some())
    }
}
