//! Agents far from every anchor. They follow the outline of their route and read no cells.

use super::Agents;
use super::body::{Agent, Needs, Phase};
use super::motion::{rate_between, warm_ahead};
use super::routes::Purpose;
use super::shared::Shared;
use super::way::{Mark, Way};
use crate::context::Context;
use nav_core::{Budget, Cell, Grid, LinkId, Pause, Point};

/// An agent is simulated once it is this near to an anchor's circle, and until it is that far.
pub(super) const NEAR_MARGIN: f64 = 8.0;
pub(super) const FAR_MARGIN: f64 = 24.0;
/// Each distant agent is moved once in this many updates or seconds, whichever is sooner.
pub(super) const PERIOD_UPDATES: usize = 16;
const PERIOD_SECONDS: f64 = 0.25;

impl Way {
    /// Appends marks for the whole route, less its first `skipped` turns. The agent is at
    /// `position`, and plans from `cell`.
    pub(super) fn outline(&mut self, position: Point, cell: Cell, skipped: usize) {
        let Self { marks, route, .. } = self;
        marks.drain(..self.next.min(marks.len()));
        let turns = route.path().waypoints().len() + route.draft().waypoints().len();
        marks.reserve_exact(turns + route.hops().len() + 2);
        marks.insert(0, Mark { at: position, ..Mark::on(cell) });
        let first = marks.len();
        let refined = route.path().waypoints().iter().skip(skipped);
        for turn in refined.chain(route.draft().waypoints()) {
            append(marks, turn.cell, turn.link, 0.0);
        }
        let turns = first..marks.len();
        for hop in route.hops() {
            let walk = hop.link.map_or(0.0, |_| append(marks, hop.to, None, 0.0));
            append(marks, hop.next, hop.link, (f64::from(hop.cost) - walk).max(0.0));
        }
        append(marks, route.goal(), None, 0.0);

        // Turns carry no costs, so the links among them share what the rest leaves of the whole.
        let known: f64 = marks[first..].iter().map(|mark| mark.cost).sum();
        let links = marks[turns.clone()].iter().filter(|mark| mark.link.is_some()).count();
        for mark in marks[turns].iter_mut().filter(|mark| mark.link.is_some()) {
            mark.cost = (route.cost() - self.taken - known).max(0.0) / links as f64;
        }
        self.leg.clear();
        (self.next, self.is_last, self.scale, self.beyond) = (1, true, 1.0, 0.0);
        self.settle();
    }
}

/// Adds a mark, and returns its cost: `cost`, but for a walk no less than its length.
fn append(marks: &mut Vec<Mark>, cell: Cell, link: Option<LinkId>, cost: f64) -> f64 {
    let length = marks[marks.len() - 1].at.distance(cell.centre());
    let cost = if link.is_some() { cost } else { cost.max(length) };
    marks.push(Mark { link, cost, ..Mark::on(cell) });
    cost
}

impl Agents {
    /// Moves the distant agents whose turn it is.
    pub(super) fn advance_distant(&mut self, dt: f64, context: &mut Context, budget: &mut Budget) {
        let (count, shared) = (self.shared.distant.len(), &mut self.shared);
        let turns = match context.anchors.iter().next() {
            Some(_) => {
                count.div_ceil(PERIOD_UPDATES).max((count as f64 * dt / PERIOD_SECONDS) as usize)
            }
            None => count,
        };
        for turn in 0..turns.min(count) {
            warm_ahead(turn, &self.agents, &shared.crowd, |ahead| shared.distant.get(ahead));
            let Some(agent) = shared.distant.pop_front().and_then(|id| self.agents.get_mut(id))
            else {
                continue;
            };
            budget.spend(4);
            agent.in_distant = agent.is_distant();
            if agent.in_distant {
                shared.distant.push_back(agent.id);
                agent.drift(shared);
                if agent.must_return(context) {
                    agent.queue_for_ground(shared);
                }
            }
        }
    }
}

impl Agent {
    pub(super) fn can_be_distant(&self) -> bool {
        !self.is_external() && self.crossing.is_none()
    }

    fn must_return(&self, context: &Context) -> bool {
        self.is_external() || context.is_near(self.position, NEAR_MARGIN)
    }

    pub(super) fn become_distant(&mut self, shared: &mut Shared) {
        (self.distant_since, self.shove) = (Some(shared.now), Point::default());
        self.origin_layer = self.cell.layer;
        shared.simulated.remove(self.id);
        self.leave_crowd(shared);
        self.close_window(shared);
        shared.tools.abandon(self.id);
        if !std::mem::replace(&mut self.in_distant, true) {
            shared.distant.push_back(self.id);
        }
        let (needs, way) = (std::mem::take(&mut self.needs), &mut self.way);
        if way.revision.is_none() || needs.adopt || way.safe < way.marks.len() {
            if self.phase == Phase::Travelling {
                self.ask_anew(Purpose::Order, shared);
            }
        } else if way.is_last {
            // The route is used up, and only the outline's own marks would repeat it.
            way.leg.clear();
        } else {
            way.outline(self.position, self.cell, 1);
        }
    }

    /// Catches up with the clock. A segment takes the time that its cost would on plain ground.
    ///
    /// The review of a doubted route may be long in coming, and is mostly a false alarm. So the
    /// agent moves on, but its cell stays the last one that it is known to have reached.
    fn drift(&mut self, shared: &mut Shared) {
        let time = shared.now - self.distant_since.replace(shared.now).unwrap_or(shared.now);
        let (mut start, mut effort) = (self.position, self.options.speed * time);
        while let Some(&mark) = self.way.target().filter(|_| !self.needs.ground) {
            let whole = self.way.marks[self.way.next.saturating_sub(1)].at.distance(mark.at);
            let rate = if whole > 0.0 && self.way.next > 0 { mark.cost / whole } else { 1.0 };
            let needed = mark.link.map_or(self.position.distance(mark.at) * rate, |_| mark.cost);
            if mark.link.is_some() {
                // It waits at the far end. From anywhere else, a new plan would begin the link again.
                start = mark.at;
                self.way.marks[self.way.next].cost = (needed - effort).max(0.0);
            } else if needed > effort {
                self.position = self.position.towards(mark.at, effort / needed);
                break;
            }
            (self.position, self.origin_layer, effort) =
                (mark.at, mark.cell.layer, effort - needed);
            if !self.way.is_doubted {
                self.cell = mark.cell;
            }
            if effort < 0.0 {
                break;
            }
            self.way.next += 1;
        }
        if time > 0.0 {
            self.velocity = rate_between(start, self.position, time);
        }
        (self.origin, self.desired_velocity) = (self.position, self.velocity);
        if !self.way.is_finished() || self.chase.is_some() {
            return;
        }
        if !self.way.is_doubted {
            self.arrive(shared);
        } else if self.ask.is_none() {
            self.ask(Purpose::Doubt, shared);
        }
    }

    pub(super) fn queue_for_ground(&mut self, shared: &mut Shared) {
        self.needs.ground = true;
        self.queue(shared);
    }

    /// For one that stops between two marks, and would otherwise keep the cell of the last.
    pub(super) fn seek_ground(&mut self, shared: &mut Shared) {
        if self.is_distant() && self.cell != self.position.cell().on(self.origin_layer) {
            self.queue_for_ground(shared);
        }
    }

    /// Finds the cell nearest to its position that it could have walked to. Near an anchor it then
    /// stands there and is simulated again.
    pub(super) fn ground(
        &mut self,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (grid, tools) = (context.graph(self.profile), &mut shared.tools);
        let under = self.position.cell().on(self.origin_layer);
        if tools.planning.replace(self.id) != Some(self.id) {
            tools.planner.start_nearest(self.cell, grid.bounds().nearest(under));
        }
        let status = tools.planner.step(grid, budget, &mut tools.answer)?;
        tools.planning = None;
        let found = match status.has_route() {
            true => Some(tools.answer.goal()),
            false => self.way_out_on_floor(under, grid, budget)?,
        };
        self.needs = Needs::default();
        self.cell = found.unwrap_or(under);
        (self.origin_layer, self.home) = (self.cell.layer, self.home.and(Some(self.cell)));
        let is_on_cell = self.cell.on(0) == self.position.cell();
        if self.must_return(context) {
            self.distant_since = None;
            shared.simulated.insert(self.id, ());
            let stays = self.is_external() || is_on_cell;
            self.jump(if stays { self.position } else { self.cell.centre() }, self.cell, shared);
            self.activate(shared);
            if self.goal.is_some() {
                self.ask_anew(Purpose::Order, shared);
            }
        } else if self.way.marks.is_empty() && !is_on_cell {
            self.position = self.cell.centre();
        }
        if found.is_none() {
            self.give_up(shared);
        } else if self.ask.is_some() {
            shared.wishing.push_back(self.id);
        }
        Ok(())
    }
}
