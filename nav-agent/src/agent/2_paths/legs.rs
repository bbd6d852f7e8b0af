//! Handing a route's cells to the next stage.

use super::Paths;
use super::plan::{Plan, Reason};
use crate::agent::roster::Agent;
use crate::agent::slots::Slot;
use crate::agent::tuning::{LEG_STEPS, PREFETCH_COST};
use crate::grids::Grids;
use nav_core::{Budget, Path, Pause};

impl Plan {
    pub(super) fn is_used_up(&self) -> bool {
        self.route.is_complete() && self.route.path().steps() == 0
    }
}

impl Paths {
    /// Refines the route until it has a whole leg of cells. If its portals are gone, it asks for
    /// another, and the answer is false.
    pub(crate) fn refine(
        &mut self,
        agent: Agent,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let plan = &mut self.plans[agent.slot];
        if !plan.has_route() {
            return Ok(false);
        }
        if let Some(lead) = plan.lead {
            self.lead_on(agent.slot, lead, grids, budget)?;
            let plan = &self.plans[agent.slot];
            return Ok(plan.has_route() && plan.route.path().steps() > 0);
        }
        let missing = LEG_STEPS.saturating_sub(plan.route.path().steps());
        if self.refiner.is_paused_for(agent.slot) || missing > 0 && !plan.route.is_complete() {
            self.refiner
                .step(agent, grids, &mut plan.route, budget, |it| it.start_extending(missing))?;
        }
        let has_route = plan.has_route();
        if !has_route {
            self.request(agent.slot, Reason::Stale);
        }
        Ok(has_route)
    }

    pub(crate) fn abandon_refining(&mut self, slot: Slot) {
        self.refiner.abandon(slot);
    }

    /// Copies the route's next leg to `leg`.
    pub(crate) fn peek_leg(&self, slot: Slot, leg: &mut Path, spare: &mut Path) {
        spare.clone_from(self.plans[slot].route.path());
        leg.clear();
        spare.move_front(LEG_STEPS, leg);
    }

    /// Takes that leg off the route, at its `cost`. The answer is the cost that is left beyond it,
    /// if any of the route is.
    pub(crate) fn take_leg(
        &mut self,
        slot: Slot,
        cost: f64,
        spare: &mut Path,
        grids: &mut Grids,
    ) -> Option<f64> {
        let plan = &mut self.plans[slot];
        spare.clear();
        plan.route.take_front(LEG_STEPS, spare);
        plan.taken += cost;
        plan.route.path().end().into_iter().for_each(|cell| grids.prefetch(cell));
        let mut ahead = 0.0;
        for hop in plan.route.hops().iter().filter(|_| plan.lead.is_none()) {
            grids.prefetch(hop.next);
            ahead += hop.cost;
            if ahead > PREFETCH_COST {
                break;
            }
        }
        if plan.is_used_up() {
            return None;
        }
        if plan.lead.is_none() {
            plan.route.reserve();
        }
        Some(self.untaken_cost(slot))
    }

    /// Whether the next leg is the route's last.
    pub(crate) fn is_last_leg(&self, slot: Slot) -> bool {
        let route = &self.plans[slot].route;
        route.is_complete() && route.path().steps() <= LEG_STEPS
    }

    /// The cost of what is left in the route.
    pub(crate) fn untaken_cost(&self, slot: Slot) -> f64 {
        (self.plans[slot].route.cost() - self.plans[slot].taken).max(0.0)
    }
}
