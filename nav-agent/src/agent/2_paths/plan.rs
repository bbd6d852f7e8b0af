//! One agent's route, and whether to give it up for another.

use super::backoff::Backoff;
use crate::agent::slots::{Column, Slot, Sparse};
use crate::agent::tuning::{COST_NOISE, ESTIMATE_NOISE, LOCAL_REACH};
use nav_core::Cell;
use nav_hpa::{Route, Status};
use std::ops::{Index, IndexMut};

/// Why an agent wants a route. A later variant overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    /// Something has opened. The route is taken if it is cheaper, once the backoff is over.
    Shortcut,
    /// A local repair has made the way dearer. The route is taken if it is cheaper.
    Detour,
    /// The goal has moved a little. The route is taken unless the old way is about as good.
    GoalMoved,
    /// The way may be cut or dearer far ahead.
    Stale,
    /// It has a new destination or a new place. The game isn't told.
    Order,
    /// Its way is cut.
    Cut,
}

/// A route that an agent waits for.
#[derive(Clone, Copy, Debug)]
pub(super) struct PathRequest {
    pub reason: Reason,
    /// Whether its start is known. A distant agent has to find ground first.
    pub has_start: bool,
    pub sent: Option<Sent>,
    /// The host that is to answer it.
    pub host: Option<u8>,
}

impl PathRequest {
    pub(super) fn new(reason: Reason) -> Self {
        Self { reason, has_start: false, sent: None, host: None }
    }
}

/// A route comes from a host's field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead {
    pub(super) host: usize,
    /// The cost left at which the agent turns off to its own goal.
    pub(super) handover: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sent {
    pub from: Cell,
    pub to: Cell,
    /// What the old way cost from `from`; none if there was none.
    pub baseline: Option<f64>,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    /// The last answer. Its path begins where the agent's corridor ends.
    pub route: Route,
    /// The goal that it answers, and the number of the moment at which it held. None if it is
    /// not in use.
    pub held: Option<(Cell, u64)>,
    pub lead: Option<Lead>,
    /// The cost of what has been moved from the route to the corridor.
    pub taken: f64,
    /// Whether a commit may have cut the route.
    pub is_stale: bool,
    pub is_unreachable: bool,
    pub request: Option<PathRequest>,
    /// The replan that it has in the schedule, and when.
    pub due: Option<(Reason, f64)>,
    /// No replan is due before this time.
    pub rested_at: f64,
    pub backoff: Backoff,
}

/// The plans of all agents. Of a distant one that only walks on, no more is kept than what it holds.
#[derive(Debug, Default)]
pub(super) struct Plans {
    rows: Sparse<Plan>,
    shelved: Column<Option<(Cell, u64)>>,
}

impl Plans {
    pub(super) fn reset(&mut self, slot: Slot) {
        self.rows.reset(slot);
        self.shelved.reset(slot);
    }

    /// [`Plan::held`], and the status of that answer.
    pub(super) fn held(&self, slot: Slot) -> Option<((Cell, u64), Status)> {
        match self.rows.get(slot) {
            Some(plan) => plan.held.map(|held| (held, plan.route.status())),
            None => self.shelved[slot].map(|held| (held, Status::Found)),
        }
    }

    /// Frees the route of one who needs it no more, and the plan too if nothing else in it matters.
    #[inline]
    pub(super) fn shelve(&mut self, slot: Slot, now: f64) {
        let Some(plan) = self.rows.get_mut(slot) else { return };
        let is_busy = plan.request.is_some() || plan.due.is_some() || plan.is_stale;
        let is_wary = plan.rested_at.max(plan.backoff.until) > now;
        if !(is_busy || is_wary || plan.is_unreachable) {
            self.shelved[slot] = plan.held.filter(|_| plan.has_route());
            self.rows.reset(slot);
        } else if plan.has_route() {
            plan.route = Route::found(plan.route.goal());
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes() + self.shelved.heap_bytes()
    }
}

impl Index<Slot> for Plans {
    type Output = Plan;

    #[inline]
    fn index(&self, slot: Slot) -> &Plan {
        &self.rows[slot]
    }
}

impl IndexMut<Slot> for Plans {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Plan {
        if self.rows.get(slot).is_none() {
            let plan = &mut self.rows[slot];
            plan.held = self.shelved[slot].take();
            plan.held.inspect(|&(goal, _)| plan.route = Route::found(goal));
        }
        &mut self.rows[slot]
    }
}

/// What to do with a route that was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Choice {
    KeepOld,
    /// It is cheaper, but the backoff isn't over.
    Later,
    Take {
        is_news: bool,
    },
}

impl Plan {
    pub(super) fn has_route(&self) -> bool {
        self.held.is_some() && self.route.status() == Status::Found
    }

    pub(super) fn choose(&mut self, route: &Route, reason: Reason, sent: Sent, now: f64) -> Choice {
        let (Some(baseline), false) =
            (sent.baseline, self.is_unreachable || reason == Reason::Order)
        else {
            return Choice::Take { is_news: self.is_unreachable || reason == Reason::Cut };
        };
        let (loss, noise) = (route.cost() - baseline, COST_NOISE + ESTIMATE_NOISE * baseline);
        let estimated = route.remaining_cost().max(self.route.remaining_cost());
        let drift = self.held.map_or(u32::MAX, |(goal, _)| goal.steps_to(sent.to));
        match reason {
            Reason::Detour if loss >= -ESTIMATE_NOISE * estimated - 0.01 => Choice::KeepOld,
            Reason::Detour => Choice::Take { is_news: loss < -noise },
            Reason::GoalMoved if drift > LOCAL_REACH as u32 || loss > noise + f64::from(drift) => {
                Choice::Take { is_news: false }
            }
            Reason::GoalMoved if loss >= -noise || now < self.backoff.until => Choice::KeepOld,
            Reason::GoalMoved => {
                self.backoff.raise(now);
                Choice::Take { is_news: false }
            }
            Reason::Shortcut if loss >= -noise => Choice::KeepOld,
            Reason::Shortcut | Reason::Stale
                if loss < -noise && now < self.backoff.until && self.has_route() =>
            {
                Choice::Later
            }
            _ => {
                self.backoff.note_reroute(if loss.abs() > noise { loss } else { 0.0 }, now);
                Choice::Take {
                    is_news: reason == Reason::Cut || loss > COST_NOISE || loss < -noise,
                }
            }
        }
    }
}
