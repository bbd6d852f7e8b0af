//! The agents as a save keeps them: by position and height, so that they fit a later bake.

use super::{Alive, Pipeline};
use crate::agent::behaviour::{GoalKind, Stage};
use crate::agent::event::AgentPose;
use crate::agent::floor::{self, Spot};
use crate::agent::id::AgentId;
use crate::agent::options::AgentOptions;
use crate::agent::order::{Order, Target};
use crate::agent::roster::Place;
use crate::agent::slots::Slot;
use crate::grids::GridId;
use nav_core::Point;
use nav_stream::World;
use serde::{Deserialize, Serialize};
use slotmap::DenseSlotMap;

/// Every agent with its handle, pose, options and order, from
/// [`Navigator::save_agents`](crate::Navigator::save_agents).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SavedAgents {
    pub(crate) ids: DenseSlotMap<AgentId, Alive>,
    /// The side of the cells that the options count in, in the engine's units.
    pub(crate) cell: f64,
    pub(crate) agents: Vec<SavedAgent>,
}

impl PartialEq for SavedAgents {
    fn eq(&self, other: &Self) -> bool {
        (self.cell, &self.agents) == (other.cell, &other.agents)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedAgent {
    pub id: AgentId,
    pub at: [f64; 3],
    pub facing: [f64; 3],
    pub options: AgentOptions,
    pub order: Option<Order>,
}

impl Pipeline {
    /// `point` gives the engine's coordinates of a place.
    pub(crate) fn save<E>(
        &self,
        id: AgentId,
        pose: AgentPose,
        mut point: impl FnMut(Place) -> Result<[f64; 3], E>,
    ) -> Result<SavedAgent, E> {
        let (slot, mut at) = (Slot::of(id), pose.link.map_or(pose.at, |link| link.from));
        if self.roster.get(slot).is_adrift() {
            at = point(self.roster.poses[slot].cell.into())?;
        }
        let goal = self.behaviour.goal(slot).filter(|goal| goal.kind == GoalKind::Ordered);
        let goal = self.behaviour.group_goal(slot).or(goal.map(|goal| goal.place));
        let order = match (self.errands.get(slot), self.behaviour.target_of(slot), goal) {
            (Some(errand), ..) if matches!(errand.stage, Stage::Done(_)) => None,
            (Some(errand), ..) => {
                let mut order = errand.order.clone();
                if let Target::Patrol { points, .. } = &mut order.target {
                    points.rotate_left(errand.leg);
                }
                Some(order)
            }
            (None, Some(target), _) => Some(Order::to(target).or_stay()),
            (None, None, Some(goal)) => Some(Order::to(point(goal)?).or_stay()),
            (None, None, None) => None,
        };
        let options = self.roster.get(slot).options.clone();
        Ok(SavedAgent { id, at, facing: pose.facing, options, order })
    }

    /// Replaces all agents with those of `saved` that have been found a place. The others' handles
    /// are stale.
    pub(crate) fn restore(
        &mut self,
        mut ids: DenseSlotMap<AgentId, Alive>,
        placed: Vec<(SavedAgent, GridId, Spot)>,
        world: &World,
    ) {
        for id in Vec::from_iter(self.ids.keys()) {
            self.remove(Slot::of(id));
        }
        let kept = hashbrown::HashSet::<_>::from_iter(placed.iter().map(|(agent, ..)| agent.id));
        ids.retain(|id, _| kept.contains(&id));
        (self.ids, self.chunk_size) = (ids, world.chunk_size());
        let mut orders = Vec::new();
        for (SavedAgent { id, at, facing, options, order }, grid, spot) in placed {
            let (slot, facing) = (Slot::of(id), floor::direction(self.space, facing));
            let params = self.roster.params(id, grid, options);
            self.spawn(params, spot.body.cell);
            self.place(slot, spot, world.spec().transform().to_height(at), true);
            if facing.distance(Point::default()).is_normal() {
                self.bearings.face_at_once(slot, facing);
            }
            orders.extend(order.map(|order| (id, order)));
        }
        // One whose target is gone stands.
        orders.into_iter().for_each(|(id, order)| _ = self.go(id, order));
    }
}
