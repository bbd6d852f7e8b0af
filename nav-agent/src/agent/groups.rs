//! Sending many agents to one point.

use super::body::Phase;
use super::{AgentError, AgentId, Agents};
use crate::context::Context;
use crate::group::{Spread, assign};
use nav_core::{Budget, Cell, Pause};
use nav_stream::ProfileId;
use std::collections::VecDeque;

/// The cells of room between the bodies at two places, through which latecomers can pass.
const ELBOW_ROOM: f64 = 0.4;

/// A group that waits for its places.
#[derive(Debug)]
struct Muster {
    /// Its members carry this until they get another order.
    number: u64,
    members: Vec<AgentId>,
    centre: Cell,
    spacing: f64,
    profile: ProfileId,
}

#[derive(Debug, Default)]
pub(super) struct Musters {
    waiting: VecDeque<Muster>,
    count: u64,
    spread: Spread,
    /// The muster that `spread` is at work for.
    spreading: u64,
}

impl Agents {
    pub(super) fn send_group(
        &mut self,
        mut members: Vec<AgentId>,
        to: Cell,
    ) -> Result<(), AgentError> {
        if let Some(&stale) = members.iter().find(|&&id| !self.agents.contains_key(id)) {
            return Err(AgentError::Stale(stale));
        }
        self.musters.count += 1;
        let (number, mut widest) = (self.musters.count, 0f64);
        members.retain(|&id| {
            let agent = &mut self.agents[id];
            let is_repeated = agent.muster == Some(number);
            agent.stop(&mut self.shared);
            (agent.phase, agent.muster) = (Phase::Travelling, Some(number));
            widest = widest.max(agent.options.radius);
            !is_repeated
        });
        if let Some(&first) = members.first() {
            let (spacing, profile) = (2.0 * widest + ELBOW_ROOM, self.agents[first].profile);
            self.musters.waiting.push_back(Muster {
                number,
                members,
                centre: to,
                spacing,
                profile,
            });
        }
        Ok(())
    }

    /// Finds places for the groups that wait, and sends their members off.
    pub(super) fn muster(
        &mut self,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Self { agents, shared, musters, .. } = self;
        while let Some(muster) = musters.waiting.front() {
            let Muster { number, centre, spacing, profile, .. } = *muster;
            let waits =
                |id: &&AgentId| agents.get(**id).is_some_and(|it| it.muster == Some(number));
            if std::mem::replace(&mut musters.spreading, number) != number {
                musters.spread.start(centre, muster.members.iter().filter(waits).count(), spacing);
            }
            let places = match musters.spread.step(context.graph(profile), budget) {
                Err(Pause::NotResident) => {
                    musters.waiting.rotate_left(1);
                    return Err(Pause::NotResident);
                }
                places => places?,
            };
            let members = muster.members.iter().filter(waits);
            let mut members = Vec::from_iter(members.map(|&id| (id, agents[id].position)));
            let mut places = Vec::from_iter(places.iter().copied().cycle().take(members.len()));
            assign(&mut members, &mut places);
            for (&(id, _), place) in members.iter().zip(places) {
                agents[id].send(place, shared);
            }
            budget.spend(8 * members.len() as u64);
            musters.waiting.pop_front();
        }
        Ok(())
    }
}
