//! Short forms of the commands that a game gives most, with handles of the right type.

use super::Navigator;
use crate::{
    AgentCommand, AgentId, AgentOptions, Anchor, AnchorId, Applied, Command, Error, Event,
    FrameBudget, Request, RequestId,
};
use nav_core::{Cell, LinkId};
use nav_stream::{Change, Link, Obstacle, ObstacleId};

/// Takes the handle out of the one kind of [`Applied`] that a command gives.
macro_rules! handle {
    ($kind:path, $result:expr) => {
        $result.map(|applied| match applied {
            $kind(id) => id,
            other => unreachable!("the command gave {other:?}"),
        })
    };
}

impl Navigator {
    /// Runs one frame of `dt` seconds: commits changes, advances requests, moves the agents, and
    /// returns what happened. What doesn't fit `budget` goes on in the next.
    ///
    /// # Errors
    /// If `dt` is NaN, negative or above a million. Files that fail are reported as events.
    pub fn update(&mut self, dt: f64, budget: FrameBudget) -> Result<&[Event], Error> {
        self.apply(Command::Update { dt, budget })?;
        Ok(self.events())
    }

    /// Commits every change now, with no budget. An update does the same within its own.
    ///
    /// # Errors
    /// If a file can't be read. The changes then go on waiting.
    pub fn commit(&mut self) -> Result<(), Error> {
        self.apply(Command::Commit).map(drop)
    }

    /// Asks for a route. [`release`](Self::release) the handle when the answer has been read.
    ///
    /// ```
    /// use nav_agent::{Event, FrameBudget, Navigator, NavigatorConfig, Request, RequestState};
    /// use nav_core::Cell;
    ///
    /// # let mut cells = nav_core::Patch::new(nav_core::Rect::new(0, 0, 99, 9));
    /// # (0..10).for_each(|y| cells.terrain_row_mut(y, 0).fill(nav_core::Terrain::GROUND));
    /// # let folder = tempfile::tempdir()?;
    /// # nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default())?;
    /// # let world = nav_stream::World::open(&folder)?;
    /// let mut navigator = Navigator::new(world, NavigatorConfig::default())?;
    /// let request = navigator.request(Request::new(Cell::new(0, 5), Cell::new(90, 5)))?;
    /// while !navigator.update(0.016, FrameBudget::default())?.contains(&Event::Answered(request)) {}
    ///
    /// assert!(matches!(navigator.poll(request)?, RequestState::Ready(route) if route.cost() == 90.0));
    /// navigator.release(request)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::QueueFull`] or [`Error::UnknownProfile`].
    pub fn request(&mut self, request: Request) -> Result<RequestId, Error> {
        handle!(Applied::Request, self.apply(Command::Request(request)))
    }

    /// Frees a request's handle, and cancels the request if it is pending.
    ///
    /// # Errors
    /// [`Error::StaleRequest`].
    pub fn release(&mut self, request: RequestId) -> Result<(), Error> {
        self.apply(Command::Release(request)).map(drop)
    }

    /// Adds an agent that stands at `at`.
    ///
    /// # Errors
    /// For a cell outside the world, or an option that is out of range.
    pub fn spawn(&mut self, at: Cell, options: AgentOptions) -> Result<AgentId, Error> {
        handle!(Applied::Agent, self.apply(AgentCommand::Spawn { at, options }))
    }

    /// Sends an agent to a cell.
    ///
    /// # Errors
    /// For a stale handle.
    pub fn send(&mut self, agent: AgentId, to: Cell) -> Result<(), Error> {
        self.apply(AgentCommand::Send { agent, to }).map(drop)
    }

    /// Sends agents to places of their own round a cell.
    ///
    /// # Errors
    /// For a stale handle.
    pub fn send_group(&mut self, agents: &[AgentId], to: Cell) -> Result<(), Error> {
        self.apply(AgentCommand::SendGroup { agents: agents.to_vec(), to }).map(drop)
    }

    /// Adds an obstacle, as of the next update or commit.
    ///
    /// # Errors
    /// For a shape or effect that breaks a rule.
    pub fn add_obstacle(&mut self, obstacle: Obstacle) -> Result<ObstacleId, Error> {
        handle!(Applied::Obstacle, self.apply(Change::AddObstacle(obstacle)))
    }

    /// Adds a link, as of the next update or commit.
    ///
    /// # Errors
    /// For an end outside the world, or a cost that is out of range.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId, Error> {
        handle!(Applied::Link, self.apply(Change::AddLink(link)))
    }

    /// Adds an anchor.
    ///
    /// # Errors
    /// For a NaN, a negative radius, or a length above 10¹⁰.
    pub fn add_anchor(&mut self, anchor: Anchor) -> Result<AnchorId, Error> {
        handle!(Applied::Anchor, self.apply(Command::AddAnchor(anchor)))
    }

    /// Gives an anchor another place or radius. It is cheap enough for every frame.
    ///
    /// # Errors
    /// As for [`add_anchor`](Self::add_anchor), and [`Error::StaleAnchor`].
    pub fn move_anchor(&mut self, id: AnchorId, anchor: Anchor) -> Result<(), Error> {
        self.apply(Command::MoveAnchor(id, anchor)).map(drop)
    }
}
