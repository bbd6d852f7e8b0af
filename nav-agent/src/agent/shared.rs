//! What all agents use: the clock, lists of who needs what, the crowd, and scratch for searches.

use super::temper::Reviews;
use super::way::Mark;
use super::{AgentEvent, AgentEventKind, AgentId};
use crate::crowd::{Crowd, WalkerId};
use crate::group::Spread;
use nav_core::{BoxSearch, Corner, DStar, Leaf, PagePool, Path, Smoother};
use nav_hpa::{Planner, Route};
use nav_stream::Snapshot;
use slotmap::SecondaryMap;
use std::collections::VecDeque;

/// The lists may hold agents that have been removed since.
#[derive(Debug, Default)]
pub(super) struct Shared {
    /// Seconds since the first update.
    pub now: f64,
    /// The steps that they were cut into, those of no length too.
    pub steps: u64,
    pub events: Vec<AgentEvent>,
    /// Those that each update moves. An agent at rest is in no list, and so costs nothing.
    pub active: Vec<AgentId>,
    /// All that are not distant, so that a commit need not look at those.
    pub simulated: SecondaryMap<AgentId, ()>,
    /// Those that move along their coarse routes, a few in each update.
    pub distant: VecDeque<AgentId>,
    /// Those with needs. One whose work is paused stays in front.
    pub thinking: VecDeque<AgentId>,
    /// Those whose needs wait for a page, until the next update.
    pub stalled: Vec<AgentId>,
    /// Those that may stand on a blocked cell.
    pub unsure: Vec<AgentId>,
    /// The world before the commits that may have buried them.
    pub earlier: Option<Snapshot>,
    /// Those whose wish for a route the navigator hasn't heard yet.
    pub wishing: VecDeque<AgentId>,
    pub reviews: Reviews,
    pub crowd: Crowd,
    pub walkers: SecondaryMap<WalkerId, AgentId>,
    pub tools: Tools,
    pub dstar_expanded: u64,
}

impl Shared {
    pub(super) fn tell(&mut self, agent: AgentId, kind: AgentEventKind) {
        self.events.push(AgentEvent { agent, kind });
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let lists = [&self.active, &self.stalled, &self.unsure].map(Vec::capacity);
        let queues = [&self.distant, &self.thinking, &self.wishing].map(VecDeque::capacity);
        lists.iter().chain(&queues).sum::<usize>() * size_of::<AgentId>()
            + (self.simulated.capacity() + 2 * self.walkers.capacity()) * size_of::<AgentId>()
            + self.events.capacity() * size_of::<AgentEvent>()
            + self.crowd.heap_bytes()
            + self.tools.heap_bytes()
    }
}

/// Only the planner keeps anything from one turn to the next.
#[derive(Debug, Default)]
pub(super) struct Tools {
    pub planner: Planner,
    /// Whose search the planner has paused.
    pub planning: Option<AgentId>,
    pub answer: Route,
    pub joiner: BoxSearch,
    pub spread: Spread,
    pub smoother: Smoother,
    /// The cells that are about to become a leg.
    pub draft: Path,
    pub spare: [Path; 2],
    pub corners: Vec<Corner>,
    pub marks: Vec<Mark>,
    pub leaves: Vec<Leaf>,
    pub pages: PagePool,
    #[expect(clippy::vec_box, reason = "agents hold them boxed, and take them from here")]
    pub windows: Vec<Box<DStar>>,
}

impl Tools {
    /// Forgets a paused search of `agent`.
    pub(super) fn abandon(&mut self, agent: AgentId) {
        self.planning.take_if(|owner| *owner == agent);
    }

    fn heap_bytes(&self) -> usize {
        self.planner.heap_bytes()
            + self.joiner.heap_bytes()
            + self.smoother.heap_bytes()
            + self.pages.heap_bytes()
            + self.windows.iter().map(|window| window.heap_bytes()).sum::<usize>()
    }
}
