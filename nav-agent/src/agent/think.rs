//! The work of agents that can wait for room in the budget.

use super::Agents;
use super::body::Agent;
use super::shared::Shared;
use crate::context::Context;
use nav_core::{Budget, Pause};

impl Agents {
    /// Works until `budget` is spent. True if more budget would get more done now.
    pub(crate) fn think(&mut self, context: &mut Context, budget: &mut Budget) -> bool {
        self.check_footings(context, budget);
        let is_mustering = self.muster(context, budget) == Err(Pause::Budget);
        let outcome = self
            .see_to_needs(context, budget)
            .and_then(|()| self.work_off_backlog(budget))
            .and_then(|()| self.squads.reserve(context, budget));
        context.note_miss();
        self.begin_reviews();
        is_mustering || outcome.is_err() || !self.shared.thinking.is_empty()
    }

    fn see_to_needs(&mut self, context: &mut Context, budget: &mut Budget) -> Result<(), Pause> {
        while let Some(&id) = self.shared.thinking.front() {
            if let Some(agent) = self.agents.get_mut(id) {
                match agent.think(&mut self.shared, context, budget) {
                    Ok(()) => agent.in_thinking = false,
                    Err(Pause::Budget) => return Err(Pause::Budget),
                    Err(Pause::NotResident) => self.shared.stalled.push(id),
                }
            }
            self.shared.thinking.pop_front();
        }
        Ok(())
    }
}

impl Agent {
    /// Sees to its needs, the most pressing first. On a link they wait until it lands.
    pub(super) fn think(
        &mut self,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        while self.crossing.is_none() && self.needs != Default::default() {
            budget.check()?;
            if self.needs.ground {
                self.ground(shared, context, budget)?;
            } else if self.needs.adopt {
                let doubted = std::mem::take(&mut self.needs.repair);
                self.adopt(shared, context, budget).inspect_err(|_| self.needs.repair = doubted)?;
                (self.needs.adopt, self.needs.extend) = (false, false);
            } else if self.needs.repair {
                match self.way.leg.start() {
                    Some(_) => self.repair(shared, context, budget)?,
                    None => self.lose_sight(),
                }
                self.needs.repair = false;
            } else {
                if !self.way.is_last && !self.way.marks.is_empty() {
                    self.extend(shared, context, budget)?;
                }
                self.needs.extend = false;
            }
            budget.spend(4);
        }
        Ok(())
    }
}
