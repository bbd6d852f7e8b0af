//! Agents: bodies that follow routes through a changing world.
//!
//! They go through six stages. Each has a folder and arrays of its own, and imports only from
//! those before it. `pipeline` runs them, and alone carries results back to an earlier stage.
//!
//! | stage | reads | writes |
//! |---|---|---|
//! | behaviour | orders, poses | goals |
//! | paths | goals, commits | routes |
//! | follow | routes, cells | corridors, preferred velocities |
//! | avoid | preferred velocities | velocities |
//! | locomotion | velocities | poses |
//! | monitor | poses | a verdict |

// What the game sees.
mod command;
mod event;
mod id;
mod options;
mod order;

// What all stages use.
mod cells;
mod floor;
mod roster;
mod search;
mod slots;
mod tempo;
mod tuning;

#[path = "1_behaviour/mod.rs"]
mod behaviour;

#[path = "2_paths/mod.rs"]
mod paths;

#[path = "3_follow/mod.rs"]
mod follow;

#[path = "4_avoid/mod.rs"]
mod avoid;

#[path = "5_locomotion/mod.rs"]
mod locomotion;

#[path = "6_monitor/mod.rs"]
mod monitor;

mod pipeline;

pub use command::AgentCommand;
pub use event::{AgentEvent, AgentEventKind, AgentPose, AgentState, AgentStatus, Corner, OnLink};
pub use id::{AgentError, AgentId};
pub use options::{AgentOptions, MAX_SPEED, Motion};
pub use order::{Formation, GroupOrder, MAX_TARGET_POINTS, Order, Target};
pub use pipeline::SavedAgents;

pub(crate) use floor::{Spot, locate_body};
pub(crate) use order::check_point;
pub(crate) use pipeline::{Underfoot, grid_of};

use crate::history::Moment;
use behaviour::{GoalKind, Job, Stage};
use nav_core::{DStar, LinkId, Path, Point, Rect, Space};
use nav_hpa::Route;
use pipeline::Pipeline;
use slots::Slot;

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
    pub(crate) pipeline: Box<Pipeline>,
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
    pub(crate) fn new(now: Moment, space: Space) -> Self {
        Self { pipeline: Box::new(Pipeline::new(now, space)) }
    }

    /// The number of agents.
    pub fn len(&self) -> usize {
        self.pipeline.ids.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.pipeline.ids.is_empty()
    }

    /// One agent; none if the handle is stale.
    pub fn status(&self, agent: AgentId) -> Option<AgentStatus> {
        self.pipeline.slot(agent).map(|slot| self.status_of(slot))
    }

    /// Every agent, in an order that depends only on the commands given.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (AgentId, AgentStatus)> {
        self.pipeline.ids.keys_as_slice().iter().map(|&id| (id, self.status_of(Slot::of(id))))
    }

    /// An agent's options, to change and hand to [`AgentCommand::Configure`].
    pub fn options(&self, agent: AgentId) -> Option<&AgentOptions> {
        self.pipeline.slot(agent).map(|slot| self.pipeline.roster.get(slot).options)
    }

    /// The corners ahead of an agent, for the next 16 cells at least. For a distant agent they are
    /// the outline of its whole route.
    pub fn corners(&self, agent: AgentId) -> impl Iterator<Item = AgentCorner> {
        let ahead = |slot| {
            let follow = &self.pipeline.follow;
            let near = follow.corridor(slot).ahead().iter().map(|it| (it.at, it.cell, it.link));
            near.chain(follow.outline(slot).ahead().map(|(cell, link)| (cell.centre(), cell, link)))
        };
        let corners = self.pipeline.slot(agent).into_iter().flat_map(ahead);
        corners.map(|(at, cell, link)| AgentCorner { at, layer: cell.layer, link })
    }

    /// For drawing: the cells that an agent's corners were pulled from, and the route beyond.
    #[doc(hidden)]
    pub fn route(&self, agent: AgentId) -> Option<(&Path, &Route)> {
        let slot = self.pipeline.slot(agent)?;
        Some((self.pipeline.follow.corridor(slot).cells(), self.pipeline.paths.route(slot)?))
    }

    /// For drawing: an agent's D* Lite search, if a change has made it need one.
    #[doc(hidden)]
    pub fn search(&self, agent: AgentId) -> Option<&DStar> {
        self.pipeline.follow.search(self.pipeline.slot(agent)?)
    }

    /// The chunks that D* Lite may search for an agent: the one that it stands in, and the next on
    /// its way. While it has a search, they stay those of the search until it leaves them. A
    /// distant agent has none, nor has one that isn't under way.
    pub fn active_chunks_of(&self, agent: AgentId) -> impl Iterator<Item = Rect> {
        let Pipeline { roster, follow, chunk_size, .. } = &*self.pipeline;
        let chunks = self
            .pipeline
            .slot(agent)
            .and_then(|slot| follow.active_chunks(roster.get(slot), *chunk_size));
        chunks.into_iter().flat_map(|[a, b]| [Some(a), (a != b).then_some(b)]).flatten()
    }

    /// How many different chunks are active. It looks at every agent's corridor.
    pub fn active_chunks(&self) -> usize {
        let chunks = self.pipeline.ids.keys().flat_map(|agent| self.active_chunks_of(agent));
        chunks.collect::<hashbrown::HashSet<_>>().len()
    }

    /// The expansions of all D* Lite searches so far.
    pub fn dstar_expanded(&self) -> u64 {
        self.pipeline.follow.dstar_expanded()
    }

    /// The bytes that the agents hold on the heap, with their routes and searches.
    pub fn heap_bytes(&self) -> usize {
        self.pipeline.heap_bytes(0, 1)
    }

    fn status_of(&self, slot: Slot) -> AgentStatus {
        let Pipeline { roster, behaviour, paths, follow, .. } = &*self.pipeline;
        let (agent, corridor) = (roster.get(slot), follow.corridor(slot));
        let is_under_way = match agent.crossing() {
            Some(crossing) => crossing.left.is_some(),
            None if agent.is_distant() => follow.has_way(slot),
            None => !corridor.ahead().is_empty() || corridor.is_finished(),
        };
        let errand = self.pipeline.errands.get(slot);
        let state = match () {
            () if errand.is_some_and(|it| it.stage == Stage::Settling) => AgentState::Moving,
            () if errand.is_some_and(|it| it.job == Some(Job::Locate) && it.spot.is_none()) => {
                if is_under_way {
                    AgentState::Moving
                } else {
                    AgentState::Waiting
                }
            }
            () if !behaviour.is_busy(slot) && !errand.is_some_and(|it| it.is_busy()) => {
                AgentState::Arrived
            }
            () if self.pipeline.is_kept_off(slot) => AgentState::Unreachable,
            () if paths.is_unreachable(slot) => AgentState::Unreachable,
            () if is_under_way => AgentState::Moving,
            () => AgentState::Waiting,
        };
        let goal = behaviour.goal(slot).filter(|goal| goal.kind != GoalKind::Home);
        AgentStatus {
            position: agent.pose.position,
            layer: agent.pose.layer,
            velocity: agent.pose.velocity,
            desired_velocity: agent.pose.desired_velocity,
            state,
            coarse: agent.is_distant(),
            goal: goal.map(|goal| goal.place.cell),
            remaining: follow.remaining(agent),
        }
    }
}
