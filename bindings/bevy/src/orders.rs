//! The components that tell an agent where to go.

use crate::triple;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use worldnav::{AgentId, Order, Target};

/// Where a [`NavAgent`](crate::NavAgent) heads for: exactly there, if it fits. It stands while no way
/// leads there. Set it as often as you like; removing it stops the agent.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct NavTarget(pub Vec3);

/// What a [`NavOrder`] is for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum NavGoal {
    /// Exactly this point if the body fits there, and else the nearest place on the same floor.
    Point(Vec3),
    /// Another entity with a [`NavAgent`](crate::NavAgent), wherever that goes.
    Chase(Entity),
    /// Whichever of these is the cheapest to walk to.
    Nearest(Vec<Vec3>),
    /// A place at a distance from a threat.
    Flee {
        /// Where the threat is.
        from: Vec3,
        /// How far is far enough.
        distance: f32,
    },
    /// Each point in turn, for ever.
    Patrol {
        /// The round.
        points: Vec<Vec3>,
        /// Seconds for which it stands at each.
        pause: f32,
    },
}

/// Any order to a [`NavAgent`](crate::NavAgent). It overrides a [`NavTarget`].
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavOrder {
    /// Where to go.
    pub goal: NavGoal,
    /// The direction to turn to on arrival. Default none.
    pub facing: Option<Vec3>,
    /// Whether it walks as near as it can to a goal that is out of reach. Default true.
    pub partial: bool,
}

impl NavOrder {
    /// An order with the default manner.
    pub fn new(goal: NavGoal) -> Self {
        Self { goal, facing: None, partial: true }
    }

    /// An order to go to a point.
    pub fn to(point: Vec3) -> Self {
        Self::new(NavGoal::Point(point))
    }

    /// The same, and then turn to `direction`.
    #[must_use]
    pub fn facing(self, direction: Vec3) -> Self {
        Self { facing: Some(direction), ..self }
    }

    /// None while the entity that it chases has no agent.
    pub(crate) fn order(&self, agent_of: impl Fn(Entity) -> Option<AgentId>) -> Option<Order> {
        let all = |points: &[Vec3]| points.iter().copied().map(triple).collect();
        let mut order = Order::to(match self.goal {
            NavGoal::Point(point) => Target::Point(triple(point)),
            NavGoal::Chase(entity) => Target::Agent(agent_of(entity)?),
            NavGoal::Nearest(ref points) => Target::Nearest(all(points)),
            NavGoal::Flee { from, distance } => {
                Target::Away { from: triple(from), distance: distance.into() }
            }
            NavGoal::Patrol { ref points, pause } => {
                Target::Patrol { points: all(points), pause: pause.into() }
            }
        });
        (order.facing, order.partial) = (self.facing.map(triple), self.partial);
        Some(order)
    }
}

impl From<NavTarget> for NavOrder {
    fn from(target: NavTarget) -> Self {
        Self { partial: false, ..Self::to(target.0) }
    }
}
