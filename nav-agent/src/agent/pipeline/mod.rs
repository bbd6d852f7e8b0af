//! Runs the stages in order, and carries what a later one finds back to an earlier one.

mod detail;
mod errands;
mod groups;
mod orders;
mod points;
mod saving;
mod step;
mod think;

use super::avoid::Crowd;
use super::behaviour::{Behaviour, Errands, Posting};
use super::event::{AgentEvent, AgentEventKind};
use super::follow::Follow;
use super::id::AgentId;
use super::locomotion::{self, Bearings, Distant, Ground, Squads};
use super::monitor::Monitor;
use super::paths::{Paths, Reason};
use super::roster::{Place, Roster};
use super::slots::{Slot, SlotSet};
use super::tempo::Tempo;
use super::tuning::MANY_DISTANT;
use crate::history::Moment;
use nav_core::Space;
use nav_hpa::Route;
pub(crate) use orders::grid_of;
pub(crate) use points::Underfoot;
pub use saving::SavedAgents;
use serde::{Deserialize, Serialize};
use slotmap::DenseSlotMap;
use step::Turn;

/// What a handle in use maps to. With `()`, JSON would spell it like a free one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Alive {}

#[derive(Debug, Default)]
pub(crate) struct Pipeline {
    pub ids: DenseSlotMap<AgentId, Alive>,
    pub roster: Roster,

    pub errands: Errands,
    pub behaviour: Behaviour,
    pub paths: Paths,
    pub follow: Follow,
    crowd: Crowd,
    ground: Ground,
    bearings: Bearings,
    distant: Distant,
    squads: Squads,
    monitor: Monitor,
    pub tempo: Tempo,

    /// Those that each step moves. An agent at rest isn't among them, and so costs nothing.
    active: SlotSet,
    /// All that are not distant, so that a commit need not look at those.
    simulated: SlotSet,
    turns: Vec<Turn>,
    /// What groups have for their members, and a host for one of its own.
    postings: Vec<(Slot, Posting)>,
    led_route: Route,
    /// Those whose corridor or cell waits for a page, until the next update.
    stalled: Vec<Slot>,
    pub events: Vec<AgentEvent>,
    /// Of the world, as of the last spawn.
    pub chunk_size: u32,
    space: Space,
}

impl Pipeline {
    pub(crate) fn new(now: Moment, space: Space) -> Self {
        Self { paths: Paths::new(now), space, ..Self::default() }
    }

    pub(crate) fn slot(&self, id: AgentId) -> Option<Slot> {
        self.ids.contains_key(id).then(|| Slot::of(id))
    }

    /// One of `parts` shares of the bytes on the heap, which are equally quick to add up.
    pub(crate) fn heap_bytes(&self, part: usize, parts: usize) -> usize {
        let own = |slot| self.paths.heap_bytes_of(slot) + self.follow.heap_bytes_of(slot);
        let common = [
            self.roster.params.heap_bytes() + self.roster.poses.heap_bytes(),
            self.behaviour.heap_bytes() + self.paths.heap_bytes() + self.follow.heap_bytes(),
            self.crowd.heap_bytes() + self.monitor.heap_bytes(),
            self.ground.heap_bytes() + self.distant.heap_bytes() + 16 * self.ids.capacity(),
            self.errands.heap_bytes() + self.bearings.rows.heap_bytes(),
            self.turns.capacity() * size_of::<Turn>(),
        ];
        let common =
            if part == 0 { common.iter().sum::<usize>() + self.squads.heap_bytes() } else { 0 };
        let unshelved =
            self.distant.agents.part(part, parts).take_while(|_| self.distant.len() < MANY_DISTANT);
        common + self.simulated.part(part, parts).chain(unshelved).map(own).sum::<usize>()
    }

    fn tell(&mut self, slot: Slot, kind: AgentEventKind) {
        self.events.push(AgentEvent { agent: self.roster.params[slot].id, kind });
    }

    /// Has the next steps move it.
    fn activate(&mut self, slot: Slot) {
        self.crowd.alert(slot);
        self.active.set(slot, !self.roster.get(slot).is_distant());
    }

    /// Has it stand still from the next step on.
    fn stand(&mut self, slot: Slot) {
        self.follow.clear(slot);
        self.crowd.alert(slot);
    }

    /// Its goal has moved, or is new.
    fn retarget(&mut self, slot: Slot) {
        let (agent, Some(goal)) = (self.roster.get(slot), self.behaviour.goal(slot)) else {
            return;
        };
        if agent.pose.is_buried {
            return self.give_up(slot);
        } else if agent.crossing().is_some() {
            self.follow.clear(slot);
            self.paths.replan(agent, Reason::Order);
        } else {
            self.follow.retarget(agent, goal, &mut self.paths);
        }
        self.activate(slot);
    }

    /// Its way is no good from where it is now.
    fn start_over(&mut self, slot: Slot, reason: Reason) {
        self.stand(slot);
        if self.behaviour.goal(slot).is_some() {
            self.paths.replan(self.roster.get(slot), reason);
        }
    }

    /// It has no goal any more.
    fn halt(&mut self, slot: Slot) {
        self.stand(slot);
        self.paths.forget(slot);
        self.monitor.reset(slot);
        if self.roster.get(slot).is_adrift() {
            self.distant.landing.push(slot);
        }
    }

    /// No way leads to its goal. `was_cut_off` if the game knows.
    fn cut_off(&mut self, slot: Slot, was_cut_off: bool) {
        let agent = self.roster.get(slot);
        if agent.is_distant() {
            // It may have drifted through what has cut it off.
            let place = agent.pose.cell.into();
            locomotion::jump(&mut self.roster, slot, place);
        }
        self.stand(slot);
        self.behaviour.rest_here(self.roster.get(slot));
        if self.behaviour.goal(slot).is_none() {
            self.paths.forget(slot);
        } else if !self.make_do(slot) && !was_cut_off {
            self.tell(slot, AgentEventKind::Unreachable);
        }
    }

    /// It has no ground to stand on.
    fn give_up(&mut self, slot: Slot) {
        let was_cut_off = self.paths.is_unreachable(slot);
        self.paths.give_up(slot);
        self.cut_off(slot, was_cut_off);
    }

    /// Puts it somewhere without its having walked there.
    fn jump(&mut self, slot: Slot, to: Place) {
        locomotion::jump(&mut self.roster, slot, to);
        self.has_jumped(slot);
    }

    fn has_jumped(&mut self, slot: Slot) {
        self.crowd.sync(self.roster.get(slot));
        self.monitor.reset(slot);
        self.activate(slot);
    }
}
