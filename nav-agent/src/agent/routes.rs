//! Asking the navigator for routes, and deciding what to do with them.

use super::body::{Agent, Phase};
use super::repair::COST_NOISE;
use super::shared::Shared;
use super::{AgentEventKind, AgentId, Agents};
use crate::Priority;
use crate::context::RouteWish;
use nav_core::Cell;
use nav_hpa::{Route, Status};

/// Two plans for the same journey differ by up to this share.
const ESTIMATE_NOISE: f64 = 0.03;

/// Why an agent wants a route. A later variant overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    /// Something has opened. The route is taken if it is cheaper and the agent is calm.
    Shortcut,
    /// A local repair has made the way dearer. The route is taken if it is cheaper.
    Detour,
    /// The way may be cut or dearer far ahead.
    Doubt,
    /// The route's portals are gone, though the way that they stood for may not be.
    Refit,
    /// It has a new destination or a new place. The game isn't told.
    Order,
    /// Its way is cut.
    Mend,
}

/// A route that an agent waits for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ask {
    purpose: Purpose,
    /// Where the new way begins, and what the old one cost from there; none until the navigator
    /// has heard it.
    baseline: Option<(Cell, f64)>,
}

impl Agent {
    /// Asks for a route, and walks on meanwhile.
    pub(super) fn ask(&mut self, purpose: Purpose, shared: &mut Shared) {
        let purpose = self.ask.map_or(purpose, |old| old.purpose.max(purpose));
        self.ask = Some(Ask { purpose, baseline: None });
        let is_on_cell =
            self.position == self.cell.centre() && self.origin_layer == self.cell.layer;
        if self.is_distant() && !is_on_cell {
            self.queue_for_ground(shared);
        } else {
            shared.wishing.push_back(self.id);
        }
    }

    /// Stops, and asks for a route.
    pub(super) fn ask_anew(&mut self, purpose: Purpose, shared: &mut Shared) {
        if purpose == Purpose::Mend {
            self.temper.note_reroute(f64::INFINITY, shared.now);
        }
        self.drop_way(shared);
        self.ask(purpose, shared);
    }

    /// Stops until a way opens.
    pub(super) fn give_up(&mut self, shared: &mut Shared) {
        self.drop_way(shared);
        if self.is_distant() {
            // It may have drifted through what has cut it off.
            (self.position, self.origin_layer) = (self.cell.centre(), self.cell.layer);
        }
        if self.is_homing {
            self.stop(shared);
        } else if self.phase == Phase::Travelling {
            (self.phase, self.home) = (Phase::CutOff, Some(self.cell));
            shared.tell(self.id, AgentEventKind::Unreachable);
        }
    }

    fn start(&self) -> Cell {
        self.crossing.map_or(self.cell, |crossing| crossing.to)
    }

    fn wish(&mut self) -> Option<RouteWish> {
        // A chaser has no goal before it first takes aim, and then asks for itself.
        self.ask.take_if(|_| self.goal.is_none());
        let from = self.start();
        let ask = self.ask.as_mut().filter(|ask| ask.baseline.is_none() && !self.needs.ground)?;
        ask.baseline = Some((from, self.way.remaining(self.position)));
        let is_urgent = ask.purpose != Purpose::Shortcut && !self.is_distant();
        Some(RouteWish {
            agent: self.id,
            profile: self.profile,
            from,
            to: self.goal?,
            priority: if is_urgent { Priority::Normal } else { Priority::Low },
        })
    }

    fn receive(&mut self, route: &Route, revision: u64, shared: &mut Shared) {
        let Some(Ask { purpose, baseline: Some((from, baseline)) }) = self.ask else { return };
        if route.status() == Status::StartBlocked {
            return self.find_footing(shared);
        } else if route.status() != Status::Found && from != self.start() {
            // It has walked on meanwhile, and a gate may have shut behind it.
            self.drop_way(shared);
            return self.ask(purpose, shared);
        } else if route.status() != Status::Found {
            return self.give_up(shared);
        }
        self.ask = None;
        let estimated = route.remaining_cost().max(self.way.route.remaining_cost());
        let (loss, noise) = (route.cost() - baseline, COST_NOISE + ESTIMATE_NOISE * baseline);
        let is_news = match purpose {
            _ if self.phase == Phase::CutOff => true,
            Purpose::Order => false,
            _ if self.way.marks.is_empty() => purpose == Purpose::Mend,
            Purpose::Detour if loss < -ESTIMATE_NOISE * estimated - 0.01 => loss < -noise,
            Purpose::Detour => return,
            Purpose::Shortcut | Purpose::Doubt
                if loss < -noise && !self.temper.is_calm(shared.now) =>
            {
                return self.review(Purpose::Shortcut, shared);
            }
            Purpose::Shortcut if loss >= -noise => return,
            Purpose::Shortcut | Purpose::Doubt | Purpose::Refit | Purpose::Mend => {
                self.temper.note_reroute(if loss.abs() > noise { loss } else { 0.0 }, shared.now);
                purpose == Purpose::Mend || loss > COST_NOISE || loss < -noise
            }
        };
        if is_news {
            shared.tell(self.id, AgentEventKind::Rerouted { remaining: route.cost() });
        }
        self.way.route.clone_from(route);
        self.way.is_doubted = false;
        shared.tools.abandon(self.id);
        (self.phase, self.way.revision) = (Phase::Travelling, Some(revision));
        if self.is_distant() {
            self.way.clear();
            (self.way.revision, self.way.taken) = (Some(revision), 0.0);
            self.way.outline(self.position, self.cell, 1);
            self.distant_since = Some(shared.now);
        } else {
            (self.needs.adopt, self.way.is_last) = (true, false);
            self.queue(shared);
        }
    }

    /// The cell that it asked from is blocked.
    fn find_footing(&mut self, shared: &mut Shared) {
        self.ask_anew(Purpose::Order, shared);
        if self.is_distant() {
            self.queue_for_ground(shared);
        } else {
            // It asks again once it has stepped out, or gives up if it can't.
            shared.wishing.pop_back();
            shared.unsure.push(self.id);
        }
    }
}

impl Agents {
    /// The next route that an agent wants.
    pub(crate) fn next_wish(&mut self) -> Option<RouteWish> {
        std::iter::from_fn(|| self.shared.wishing.pop_front())
            .find_map(|id| self.agents.get_mut(id)?.wish())
    }

    /// Answers an agent's latest wish.
    pub(crate) fn deliver(&mut self, id: AgentId, route: &Route) {
        if let Some(agent) = self.agents.get_mut(id) {
            agent.receive(route, self.revision, &mut self.shared);
        }
    }
}
