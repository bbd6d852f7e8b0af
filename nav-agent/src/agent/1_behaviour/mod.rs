//! Stage 1 turns orders into the goal that each agent wants now.

mod chase;
mod errand;
mod flee;
mod formation;
mod goal;
mod group;
mod march;
mod places;
mod trail;

use super::id::AgentId;
use super::order::Formation;
use super::roster::{Agent, Place, Roster};
use super::slots::{Column, Slot, SlotSet};
use super::tuning::MAX_RETURNS;
use crate::grids::Grids;
use chase::Chase;
pub(crate) use errand::{Errands, Job, Stage};
pub(crate) use goal::{Contact, Goal, GoalKind};
use group::Gatherings;
pub(crate) use group::{Group, Posting};
use march::Marches;
use nav_core::{Budget, Cell, Pause};

/// What an agent is doing beyond heading for its goal.
#[derive(Debug, Default)]
enum Task {
    #[default]
    None,
    Chase(Box<Chase>),
    /// It marches with the group of this number, or waits for its place in it.
    Group(u64),
}

#[derive(Debug, Default)]
struct Mind {
    task: Task,
    /// Where it has come to rest, though others may have nudged it aside since.
    home: Option<Place>,
    /// How often it has gone back there since its last order.
    returns: u8,
}

impl Mind {
    fn obeys(&self, group: u64) -> bool {
        matches!(self.task, Task::Group(it) if it == group)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Behaviour {
    goals: Column<Option<Goal>>,
    minds: Column<Mind>,
    chasers: SlotSet,
    /// How many groups have been sent.
    groups: u64,
    gatherings: Gatherings,
    marches: Marches,
}

impl Behaviour {
    pub(crate) fn reset(&mut self, slot: Slot) {
        self.goals.reset(slot);
        self.minds.reset(slot);
        self.chasers.set(slot, false);
    }

    #[inline]
    pub(crate) fn goal(&self, slot: Slot) -> Option<&Goal> {
        self.goals[slot].as_ref()
    }

    pub(crate) fn chasers(&self) -> &SlotSet {
        &self.chasers
    }

    /// Whether it has an order that it hasn't carried out, goal or no goal.
    pub(crate) fn is_busy(&self, slot: Slot) -> bool {
        match &self.minds[slot].task {
            Task::None => self.goal(slot).is_some_and(|goal| goal.kind != GoalKind::Home),
            Task::Chase(chase) => !chase.has_caught_up(),
            Task::Group(_) => true,
        }
    }

    /// False if it was going there anyway: games repeat an order in every frame.
    pub(crate) fn send(&mut self, slot: Slot, place: Place) -> bool {
        let goal = Some(Goal { place, kind: GoalKind::Ordered });
        self.assign(slot, Task::None);
        std::mem::replace(&mut self.goals[slot], goal) != goal
    }

    /// False if it had that order already.
    pub(crate) fn chase(&mut self, slot: Slot, target: AgentId, intercept: bool) -> bool {
        let is_new =
            !matches!(&self.minds[slot].task, Task::Chase(it) if it.is_after(target, intercept));
        if is_new {
            self.assign(slot, Task::Chase(Box::new(Chase::new(target, intercept))));
            self.goals[slot] = None;
        }
        is_new
    }

    pub(crate) fn stop(&mut self, agent: Agent) {
        self.assign(agent.slot, Task::None);
        (self.goals[agent.slot], self.minds[agent.slot].home) = (None, Some(agent.place()));
    }

    /// Ends its journey. True if that is news to the game.
    pub(crate) fn arrive(&mut self, agent: Agent) -> bool {
        let (mind, Some(goal)) = (&mut self.minds[agent.slot], self.goals[agent.slot].take())
        else {
            return false;
        };
        // It goes home only a few times, or two could sweep each other off for ever.
        let is_back = goal.kind == GoalKind::Home;
        mind.returns = if is_back { mind.returns.saturating_add(1) } else { 0 };
        let home = if is_back { goal.place } else { agent.place() };
        mind.home = Some(home).filter(|_| mind.returns < MAX_RETURNS);
        match &mut mind.task {
            Task::None => goal.kind == GoalKind::Ordered,
            Task::Chase(chase) => chase.settle(&goal),
            Task::Group(_) => false,
        }
    }

    /// Takes note that it stands where it is, for want of a way or because it was put there.
    pub(crate) fn rest_here(&mut self, agent: Agent) {
        let mind = &mut self.minds[agent.slot];
        mind.home = Some(agent.place());
        self.goals[agent.slot].take_if(|goal| goal.kind == GoalKind::Home);
        if let Task::Chase(chase) = &mut mind.task {
            chase.unsettle();
        }
    }

    /// Takes note that it is at rest somewhere else than it was thought to be.
    pub(crate) fn moved_home(&mut self, agent: Agent) {
        self.minds[agent.slot].home.iter_mut().for_each(|home| *home = agent.place());
    }

    /// Takes note that it has a way to its goal.
    pub(crate) fn set_off(&mut self, slot: Slot) {
        self.minds[slot].home = None;
    }

    /// Sends an agent at rest back to where it came to rest. False if it has other things to do.
    pub(crate) fn return_home(&mut self, slot: Slot) -> bool {
        let (mind, goal) = (&mut self.minds[slot], &mut self.goals[slot]);
        let home = mind.home.take_if(|_| goal.is_none() && matches!(mind.task, Task::None));
        home.map(|home| *goal = Some(Goal { place: home.cell.into(), kind: GoalKind::Home }))
            .is_some()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let tasks = self.chasers.len() * size_of::<Chase>() + self.marches.heap_bytes();
        self.goals.heap_bytes() + self.minds.heap_bytes() + tasks
    }

    fn assign(&mut self, slot: Slot, task: Task) {
        self.chasers.set(slot, matches!(task, Task::Chase(_)));
        self.minds[slot].task = task;
    }
}

/// Groups.
impl Behaviour {
    /// Gives the group its number. The members walk on until their places are found.
    pub(crate) fn send_group(&mut self, mut group: Group) {
        self.groups += 1;
        group.number = self.groups;
        group.members.retain(|&slot| {
            let is_repeated = self.minds[slot].obeys(group.number);
            self.assign(slot, Task::Group(group.number));
            !is_repeated
        });
        match group.formation {
            Formation::Loose => self.gatherings.waiting.push_back(group),
            _ => self.marches.add(group),
        }
    }

    pub(crate) fn leave_group(&mut self, slot: Slot) {
        if matches!(self.minds[slot].task, Task::Group(_)) {
            self.assign(slot, Task::None);
        }
    }

    /// Where the group that an agent is in is bound.
    pub(crate) fn group_goal(&self, slot: Slot) -> Option<Place> {
        let Task::Group(number) = self.minds[slot].task else { return None };
        let gathering = self.gatherings.waiting.iter().find(|group| group.number == number);
        Some(gathering.or_else(|| self.marches.find(number))?.to)
    }

    /// How many agents wait for a loose place.
    pub(crate) fn awaiting_places(&self) -> usize {
        self.gatherings.waiting.iter().map(|group| group.members.len()).sum()
    }

    /// Finds trails for the groups that wait to march, and places for the others.
    pub(crate) fn place_groups(
        &mut self,
        roster: &Roster,
        postings: &mut Vec<(Slot, Posting)>,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let obeys = |slot: Slot, group| self.minds[slot].obeys(group);
        let loosen = |group| self.gatherings.waiting.push_back(group);
        let scouted = self.marches.scout((roster, &obeys), grids, budget, loosen);
        while self.gatherings.place_next((roster, &obeys), postings, grids, budget)? {}
        scouted
    }

    /// Moves the formations on by `dt` seconds.
    pub(crate) fn march(
        &mut self,
        dt: f64,
        roster: &Roster,
        postings: &mut Vec<(Slot, Posting)>,
        grids: &mut Grids,
        budget: &mut Budget,
    ) {
        let obeys = |slot: Slot, group| self.minds[slot].obeys(group);
        let loosen = |group| self.gatherings.waiting.push_back(group);
        self.marches.advance(dt, (roster, &obeys), postings, grids, budget, loosen);
    }

    /// Has a member head for its station.
    pub(crate) fn station(&mut self, slot: Slot, goal: Goal) {
        (self.goals[slot], self.minds[slot].home) = (Some(goal), None);
    }
}

/// Chasing.
impl Behaviour {
    pub(crate) fn target_of(&self, slot: Slot) -> Option<AgentId> {
        if let Task::Chase(chase) = &self.minds[slot].task { Some(chase.target) } else { None }
    }

    /// The cell that a chaser would head for, if it could get there.
    pub(crate) fn aim_of(&self, slot: Slot) -> Option<Cell> {
        if let Task::Chase(chase) = &self.minds[slot].task { chase.wanted } else { None }
    }

    /// Has a chaser head for `near` while its target is at `wanted`, or somewhere joined to that.
    pub(crate) fn stand_in(&mut self, slot: Slot, wanted: Cell, near: Cell) {
        if let Task::Chase(chase) = &mut self.minds[slot].task {
            chase.make_do(wanted, near);
        }
    }

    /// Whether a chaser's target has moved since its stand-in was found.
    pub(crate) fn is_stand_in_stale(&self, slot: Slot) -> bool {
        matches!(&self.minds[slot].task, Task::Chase(chase) if chase.is_stand_in_stale())
    }

    /// Whether a chaser has stopped short of a target that it can't get to.
    pub(crate) fn has_fallen_short(&self, slot: Slot) -> bool {
        matches!(&self.minds[slot].task, Task::Chase(chase) if chase.has_fallen_short())
    }

    /// Keeps a chaser's goal aimed at `target`, which is `bound_for` a cell if it is distant. True
    /// if the goal was aimed anew.
    pub(crate) fn pursue(
        &mut self,
        [agent, target]: [Agent; 2],
        bound_for: Option<Cell>,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let its_goal = self.goals[target.slot];
        let post = match (its_goal, self.minds[target.slot].home) {
            (Some(Goal { place, kind: GoalKind::Home }), _) => Some(place),
            (_, Some(home)) if !(target.is_external() || target.is_distant()) => Some(home),
            (Some(_), None) if target.options.speed > 0.0 => None,
            _ => Some(target.place()),
        };
        let end = its_goal.filter(|goal| goal.quarry().is_none()).map(|goal| goal.place.at);
        let target = chase::Target { agent: target, bound_for, post, end };
        let Task::Chase(chase) = &mut self.minds[agent.slot].task else { return Ok(false) };
        let goal = &mut self.goals[agent.slot];
        chase.pursue(agent, &target, goal, grids.get(agent.grid), budget)
    }
}
