//! Stage 2 keeps a route to each agent's goal: it asks for one, judges it after each commit, plans
//! again when that may pay, and hands out its cells a leg at a time.

mod backoff;
mod commits;
mod hosts;
mod lanes;
mod legs;
mod plan;

use super::behaviour::Goal;
use super::roster::{Agent, Roster};
use super::search::PinnedSearch;
use super::slots::{Slot, SlotQueue, SlotSet};
use super::tuning::{GOAL_DRIFT, LOCAL_REACH, REPLAN_INTERVAL};
use crate::history::{Answer, Moment};
use crate::request::{Priority, Request};
use backoff::{Backoff, Schedule};
pub(crate) use commits::Followed;
use commits::Sweep;
use hosts::Hosts;
pub(crate) use lanes::Lane;
use lanes::Lanes;
use nav_core::Cell;
use nav_hpa::{Mode, Route, Status};
use plan::{Choice, PathRequest, Plan, Plans, Sent};
pub(crate) use plan::{Lead, Reason};

/// What an answer has meant for an agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Delivery {
    /// It goes on as it was.
    Kept,
    /// It has a new route, and maybe a cost to tell the game.
    Route {
        news: Option<f64>,
    },
    /// The answer was for a start that it has left, and it must stand for the next.
    Outrun,
    StartBlocked,
    Unreachable,
}

#[derive(Debug, Default)]
pub(crate) struct Paths {
    plans: Plans,
    /// Those whose request the navigator hasn't heard yet: before a muster, and after.
    fresh: SlotQueue,
    unsent: SlotQueue,
    hosts: Hosts,
    lanes: Lanes,
    schedule: Schedule,
    /// Those whose answer any commit may overturn, and those for whom it has to join something.
    watched: SlotSet,
    cut_off: SlotSet,
    sweep: Sweep,
    refiner: PinnedSearch,
}

impl Paths {
    pub(crate) fn new(now: Moment) -> Self {
        Self { sweep: Sweep::new(now), ..Self::default() }
    }

    pub(crate) fn reset(&mut self, slot: Slot) {
        self.plans.reset(slot);
        self.lanes.rows.reset(slot);
        self.unwatch(slot);
    }

    /// The route that an agent follows.
    pub(crate) fn route(&self, slot: Slot) -> Option<&Route> {
        Some(&self.plans[slot]).filter(|plan| plan.has_route()).map(|plan| &plan.route)
    }

    /// Whether a host's field leads it.
    pub(crate) fn is_led(&self, slot: Slot) -> bool {
        self.plans[slot].lead.is_some()
    }

    /// Its place across the crowd that it goes with, if it does.
    pub(crate) fn lane(&self, slot: Slot) -> Option<Lane> {
        Some(self.lanes.rows[slot]).filter(|lane| lane.front > 0.0)
    }

    /// Keeps as little as it can of a distant agent, whose outline stands for its route.
    #[inline]
    pub(crate) fn shelve(&mut self, agent: Agent) {
        self.plans.shelve(agent.slot, agent.now);
    }

    pub(crate) fn is_stale(&self, slot: Slot) -> bool {
        self.plans[slot].is_stale
    }

    pub(crate) fn is_unreachable(&self, slot: Slot) -> bool {
        self.plans[slot].is_unreachable
    }

    pub(crate) fn is_anyone_cut_off(&self) -> bool {
        self.cut_off.len() > 0
    }

    /// Why it waits for a route, if it does.
    pub(crate) fn pending(&self, slot: Slot) -> Option<Reason> {
        self.plans[slot].request.map(|request| request.reason)
    }

    /// The goal of the request that is under way.
    pub(crate) fn asked_for(&self, slot: Slot) -> Option<Cell> {
        Some(self.plans[slot].request?.sent?.to)
    }

    /// Forgets all about its journey, but keeps the memory.
    pub(crate) fn forget(&mut self, slot: Slot) {
        self.drop_route(slot);
        self.lanes.rows.reset(slot);
        let plan = &mut self.plans[slot];
        *plan = Plan { route: std::mem::take(&mut plan.route), ..Plan::default() };
    }

    /// Asks for a route, in place of any that it waits for.
    pub(crate) fn request(&mut self, slot: Slot, reason: Reason) {
        let reason = self.pending(slot).map_or(reason, |old| old.max(reason));
        self.plans[slot].request = Some(PathRequest::new(reason));
        self.fresh.push(slot);
    }

    /// Gives up its route, and asks for another.
    pub(crate) fn replan(&mut self, agent: Agent, reason: Reason) {
        if reason == Reason::Cut {
            self.note_reroute(agent, f64::INFINITY);
        }
        self.drop_route(agent.slot);
        self.request(agent.slot, reason);
    }

    /// Follows a goal that has moved. One that has moved only a little can wait for its turn, if
    /// the agent `can_walk_on`.
    pub(crate) fn retarget(&mut self, agent: Agent, goal: &Goal, can_walk_on: bool) {
        let (plan, to) = (&mut self.plans[agent.slot], goal.place.cell);
        let tolerance =
            (GOAL_DRIFT * f64::from(agent.pose.cell.steps_to(to))).max(LOCAL_REACH.into());
        let is_near = |old: Cell| f64::from(old.steps_to(to)) <= tolerance;
        plan.is_unreachable &= goal.is_moving();
        match (plan.request, plan.held) {
            // A search that is under way is left to end, or a goal that keeps moving gets none.
            (Some(request), _) if request.sent.is_some_and(|sent| is_near(sent.to)) => {}
            (_, Some((old, _))) if is_near(old) && (can_walk_on || plan.is_unreachable) => {
                if old != to {
                    self.review(agent, Reason::GoalMoved);
                }
            }
            _ => {
                plan.backoff = Backoff::default();
                self.lanes.rows.reset(agent.slot);
                self.request(agent.slot, Reason::Order);
            }
        }
    }

    /// Takes note that the corridor was led on to a `goal` that has moved. Another way may be
    /// better now.
    pub(crate) fn note_mend(&mut self, agent: Agent, goal: Cell) {
        if let Some((old, _)) = &mut self.plans[agent.slot].held
            && std::mem::replace(old, goal) != goal
        {
            self.review(agent, Reason::GoalMoved);
        }
    }

    /// Schedules a replan of a route that may well be fine.
    pub(crate) fn review(&mut self, agent: Agent, reason: Reason) {
        let plan = &mut self.plans[agent.slot];
        let reason = plan.due.map_or(reason, |(old, _)| old.max(reason));
        let time = earliest(plan, reason).max(agent.now);
        let sooner = plan.due.map(|(_, old)| old).filter(|&old| old <= time);
        plan.due = Some((reason, sooner.unwrap_or(time)));
        if sooner.is_none() {
            self.schedule.add(agent.is_distant().into(), time, agent.slot);
        }
    }

    /// Turns the reviews that are due into requests, as far as this update's allowance goes.
    pub(crate) fn begin_reviews(&mut self, roster: &Roster) {
        while let Some((lane, time, slot)) = self.schedule.pop(roster.now) {
            let Some((reason, _)) = self.plans[slot].due.filter(|it| it.1 == time) else {
                continue;
            };
            let plan = &mut self.plans[slot];
            plan.due = None;
            if earliest(plan, reason) > roster.now {
                self.review(roster.get(slot), reason);
            } else if let Some(request) = &mut plan.request {
                // Its answer is judged against the latest commit anyway.
                request.reason = request.reason.max(reason);
            } else {
                // Labels mostly settle whether a goal is still out of reach, with no search.
                self.schedule.charge(lane, if plan.is_unreachable { 0.125 } else { 1.0 });
                plan.rested_at = roster.now + REPLAN_INTERVAL[lane];
                self.request(slot, reason);
            }
        }
    }

    pub(crate) fn end_update(&mut self, dt: f64) {
        self.schedule.renew(dt);
    }

    pub(crate) fn may_take_shortcut(&self, agent: Agent) -> bool {
        agent.now >= self.plans[agent.slot].backoff.until
    }

    pub(crate) fn hold_shortcuts(&mut self, slot: Slot, until: f64) {
        let backoff = &mut self.plans[slot].backoff;
        backoff.until = backoff.until.max(until);
    }

    pub(crate) fn note_reroute(&mut self, agent: Agent, loss: f64) {
        self.plans[agent.slot].backoff.note_reroute(loss, agent.now);
    }

    /// The next agent with a request to [`send`](Self::send), and whether its start is confirmed.
    pub(crate) fn next_unsent(&mut self) -> Option<(Slot, bool)> {
        std::iter::from_fn(|| self.unsent.pop().or_else(|| self.fresh.pop())).find_map(|slot| {
            let request = self.plans[slot].request;
            request
                .filter(|it| it.sent.is_none() && it.host.is_none())
                .map(|it| (slot, it.has_start))
        })
    }

    /// Lets a request go out that waited for the agent to find ground.
    pub(crate) fn confirm_start(&mut self, slot: Slot) {
        if self.pending(slot).is_some() {
            self.plans[slot].request.iter_mut().for_each(|request| request.has_start = true);
            self.fresh.push(slot);
        }
    }

    /// `baseline` is the cost of the way that the agent has.
    pub(crate) fn send(
        &mut self,
        agent: Agent,
        to: Cell,
        baseline: Option<f64>,
    ) -> Option<Request> {
        let (pending, from) = (self.plans[agent.slot].request.as_mut()?, agent.start());
        pending.sent = Some(Sent { from, to, baseline });
        let is_idle = matches!(pending.reason, Reason::Shortcut | Reason::GoalMoved);
        let priority = if is_idle || agent.is_distant() { Priority::Low } else { Priority::Normal };
        let mut request =
            Request { profile: agent.grid.profile, priority, ..Request::new(from, to) };
        request.options.mode = Mode::FirstLeg;
        Some(request)
    }

    /// Takes the answer to an agent's latest request, which may have been for an earlier `goal`.
    pub(crate) fn deliver(
        &mut self,
        agent: Agent,
        goal: Cell,
        answer: Answer,
        lead: Option<Lead>,
    ) -> Delivery {
        let (slot, plan, route) = (agent.slot, &mut self.plans[agent.slot], answer.route);
        let Some(PathRequest { reason, sent: Some(sent), .. }) = plan.request else {
            return Delivery::Kept;
        };
        plan.request = None;
        let delivery = match route.status() {
            Status::Found => match plan.choose(route, reason, sent, agent.now) {
                Choice::KeepOld => return Delivery::Kept,
                Choice::Later => {
                    self.review(agent, Reason::Shortcut);
                    return Delivery::Kept;
                }
                Choice::Take { is_news } => Delivery::Route { news: is_news.then(|| route.cost()) },
            },
            Status::StartBlocked => {
                plan.request = Some(PathRequest::new(reason.max(Reason::Order)));
                self.drop_route(slot);
                return Delivery::StartBlocked;
            }
            _ if sent.to != goal => {
                self.request(slot, reason.max(Reason::Order));
                return Delivery::Kept;
            }
            // A gate may have shut behind it.
            _ if sent.from != agent.start() => {
                self.drop_route(slot);
                self.request(slot, reason);
                return Delivery::Outrun;
            }
            _ => Delivery::Unreachable,
        };
        self.hold(agent, sent.to, answer, lead);
        delivery
    }

    /// Takes note that an agent has no ground to set out from.
    pub(crate) fn give_up(&mut self, slot: Slot) {
        self.forget(slot);
        self.plans[slot].is_unreachable = true;
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.plans.heap_bytes()
            + self.refiner.heap_bytes()
            + self.hosts.heap_bytes()
            + self.lanes.heap_bytes()
    }

    pub(crate) fn heap_bytes_of(&self, slot: Slot) -> usize {
        self.plans[slot].route.heap_bytes()
    }

    fn hold(&mut self, agent: Agent, goal: Cell, answer: Answer, lead: Option<Lead>) {
        let (slot, status) = (agent.slot, answer.route.status());
        self.drop_route(slot);
        let plan = &mut self.plans[slot];
        plan.route.clone_from(answer.route);
        // One that has just been cut off sets off the moment that a way opens.
        if status != Status::Found && !plan.is_unreachable {
            plan.rested_at = 0.0;
        }
        (plan.held, plan.is_unreachable) =
            (Some((goal, answer.now.number())), status != Status::Found);
        plan.is_stale = answer.is_stale && status == Status::Found;
        let set = if status == Status::Unreachable { &mut self.cut_off } else { &mut self.watched };
        // A host watches the way of a member that it leads leg by leg.
        plan.lead = lead.filter(|_| !agent.is_distant());
        set.set(slot, status != Status::OutOfBounds && plan.lead.is_none());
        lead.inspect(|lead| self.hosts.enrol(lead.host, slot));
        if answer.is_stale {
            self.review(agent, Reason::Stale);
        }
    }

    fn drop_route(&mut self, slot: Slot) {
        let plan = &mut self.plans[slot];
        (plan.held, plan.taken, plan.is_stale) = (None, 0.0, false);
        plan.lead = None;
        self.unwatch(slot);
    }

    fn unwatch(&mut self, slot: Slot) {
        self.hosts.discharge(slot);
        self.watched.set(slot, false);
        self.cut_off.set(slot, false);
        self.refiner.abandon(slot);
    }
}

fn earliest(plan: &Plan, reason: Reason) -> f64 {
    let waits = reason == Reason::Shortcut && !plan.is_unreachable;
    plan.rested_at.max(if waits { plan.backoff.until } else { 0.0 })
}
