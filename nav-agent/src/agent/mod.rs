//! Agents: bodies that follow routes through a changing world.
//!
//! An agent asks the navigator for a coarse route (`routes`), refines and smooths it a leg at a
//! time (`lay`), and walks from mark to mark (`walk`). It walks only to marks that were checked
//! against the world as it is: a commit puts the marks near it in doubt (`commits`), and D* Lite
//! mends the leg (`repair`).

mod body;
mod chase;
mod command;
mod commits;
mod distant;
mod event;
mod footing;
mod groups;
mod lay;
mod link;
mod motion;
mod options;
mod orders;
mod repair;
mod routes;
mod shared;
mod squads;
mod stuck;
mod temper;
mod think;
mod throng;
mod walk;
mod way;

pub use command::{AgentCommand, AgentError, AgentId};
pub use event::{AgentEvent, AgentEventKind, AgentState, AgentStatus};
pub use options::{AgentOptions, MAX_SPEED, Motion};

use body::Agent;
use commits::Backlog;
use groups::Musters;
use nav_core::{DStar, LinkId, Path, Point, Rect};
use nav_hpa::Route;
use shared::Shared;
use slotmap::DenseSlotMap;
use squads::Squads;

/// The agents of a [`Navigator`](crate::Navigator), to read. [`AgentCommand`]s change them.
///
/// ```
/// use nav_agent::{AgentOptions, AgentState, FrameBudget, Navigator, NavigatorConfig, Threads};
/// use nav_core::Cell;
/// # let (folder, grid) = (tempfile::tempdir()?, nav_core::FlatGrid::from_rows(&["..@..", "....."]));
/// # nav_stream::bake(grid.patch(), &Default::default(), folder.path(), &Default::default())?;
/// # let world = nav_stream::World::open(folder.path())?;
///
/// let mut navigator = Navigator::new(world, NavigatorConfig::lockstep(Threads::None))?;
/// let guard = navigator.spawn(Cell::new(0, 0), AgentOptions::with_speed(3.0))?;
/// navigator.send(guard, Cell::new(4, 0))?;
/// for _ in 0..120 {
///     navigator.update(1.0 / 60.0, FrameBudget::default())?;
/// }
/// let status = navigator.agents().status(guard).unwrap();
/// assert_eq!((status.state, status.position), (AgentState::Arrived, Cell::new(4, 0).centre()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Agents {
    agents: DenseSlotMap<AgentId, Agent>,
    shared: Shared,
    backlog: Backlog,
    musters: Musters,
    squads: Squads,
    /// Of the world, as of the last command or commit.
    revision: u64,
    chunk_size: u32,
}

/// A point ahead of an agent, which it goes to in a straight line or by a link.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentCorner {
    /// Where it is, in cells.
    pub at: Point,
    /// Its layer.
    pub layer: u8,
    /// The link that leads here from the corner before, if the way here is no walk.
    pub link: Option<LinkId>,
}

impl Agents {
    /// The number of agents.
    pub fn len(&self) -> usize {
        self.agents.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.agents.is_empty()
    }

    /// One agent; none if the handle is stale.
    pub fn status(&self, agent: AgentId) -> Option<AgentStatus> {
        self.agents.get(agent).map(Agent::status)
    }

    /// Every agent, in an order that depends only on the commands given.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (AgentId, AgentStatus)> {
        self.agents.iter().map(|(id, agent)| (id, agent.status()))
    }

    /// An agent's options, to change and hand to [`AgentCommand::Configure`].
    pub fn options(&self, agent: AgentId) -> Option<&AgentOptions> {
        self.agents.get(agent).map(|agent| &agent.options)
    }

    /// The corners ahead of an agent, for about the next 16 to 80 cells. For a distant agent they
    /// are the outline of its whole route.
    pub fn corners(&self, agent: AgentId) -> impl Iterator<Item = AgentCorner> {
        let way = self.agents.get(agent).map(|agent| &agent.way);
        let marks = way.and_then(|way| way.marks.get(way.next..way.safe)).unwrap_or_default();
        marks.iter().map(|mark| AgentCorner {
            at: mark.at,
            layer: mark.cell.layer,
            link: mark.link,
        })
    }

    /// For drawing: the cells that an agent's corners were smoothed from, and the route beyond.
    #[doc(hidden)]
    pub fn route(&self, agent: AgentId) -> Option<(&Path, &Route)> {
        let way = &self.agents.get(agent)?.way;
        way.revision.map(|_| (&way.leg, &way.route))
    }

    /// For drawing: an agent's D* Lite search. It has one from the first change near its leg until
    /// the leg is extended or replaced.
    #[doc(hidden)]
    pub fn search(&self, agent: AgentId) -> Option<&DStar> {
        self.agents.get(agent)?.window.as_deref()
    }

    /// The chunks that D* Lite may search for an agent: the one that it stands in, and the next on
    /// its leg. A distant agent has none, nor has one that isn't under way.
    pub fn active_chunks_of(&self, agent: AgentId) -> impl Iterator<Item = Rect> {
        let agent =
            self.agents.get(agent).filter(|it| !it.is_distant() && !it.way.marks.is_empty());
        let chunks = agent.map(|agent| agent.stretch(self.chunk_size).chunks);
        chunks.into_iter().flat_map(|[a, b]| [Some(a), (a != b).then_some(b)]).flatten()
    }

    /// How many different chunks are active. It looks at every agent's leg.
    pub fn active_chunks(&self) -> usize {
        let chunks = self.agents.keys().flat_map(|agent| self.active_chunks_of(agent));
        chunks.collect::<hashbrown::HashSet<_>>().len()
    }

    /// The expansions of all D* Lite searches so far.
    pub fn dstar_expanded(&self) -> u64 {
        self.shared.dstar_expanded
    }

    /// The bytes that the agents hold on the heap, with their routes and searches.
    pub fn heap_bytes(&self) -> usize {
        self.heap_bytes_of_part(0, 1)
    }

    /// One of `parts` shares of [`heap_bytes`](Self::heap_bytes), which are equally quick to add up.
    pub(crate) fn heap_bytes_of_part(&self, part: usize, parts: usize) -> usize {
        let own = |agent: &Agent| {
            let window = agent.window.as_ref().map_or(0, |it| size_of::<DStar>() + it.heap_bytes());
            agent.way.heap_bytes() + window + agent.chase.as_deref().map_or(0, size_of_val)
        };
        let common = match part {
            0 => {
                let table = self.agents.capacity() * size_of::<Agent>();
                table + self.shared.heap_bytes() + self.squads.heap_bytes()
            }
            _ => 0,
        };
        let agents = self.agents.values_as_slice().iter().skip(part).step_by(parts);
        common + agents.map(own).sum::<usize>()
    }

    pub(crate) fn drain_events(&mut self) -> impl Iterator<Item = AgentEvent> {
        self.shared.events.drain(..)
    }
}
