//! Orders in the engine's coordinates.

use super::id::{AgentError, AgentId};
use serde::{Deserialize, Serialize};

/// The most points in one [`Target`].
pub const MAX_TARGET_POINTS: usize = 4096;
/// No coordinate, length or pause is farther from zero.
const LIMIT: f64 = 1e15;

/// Where an agent is to go. Points and lengths are in the engine's coordinates and units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// Exactly this point if the body fits there, and else the nearest place on the same floor.
    Point([f64; 3]),
    /// Another agent, wherever that goes.
    Agent(AgentId),
    /// Whichever of these is the cheapest to walk to when it sets off.
    Nearest(Vec<[f64; 3]>),
    /// A place at a distance from a threat, or else the farthest that it finds.
    Away {
        /// Where the threat is.
        from: [f64; 3],
        /// How far is far enough, as seen from above.
        distance: f64,
    },
    /// Each point in turn, and then the first again.
    Patrol {
        /// The round.
        points: Vec<[f64; 3]>,
        /// Seconds for which it stands at each.
        pause: f64,
    },
}

/// A [`Target`], and how to get there. A point or an [`AgentId`] converts to one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Order {
    /// Where to go.
    pub target: Target,
    /// The direction to turn to on arrival, unless it chases. Default none.
    pub facing: Option<[f64; 3]>,
    /// Whether it walks as near as it can to a target that it can't reach. Default true.
    pub partial: bool,
}

impl Order {
    /// An order to go to `target`.
    pub fn to(target: impl Into<Self>) -> Self {
        target.into()
    }

    /// The same, and then turn to `direction`.
    #[must_use]
    pub fn facing(self, direction: [f64; 3]) -> Self {
        Self { facing: Some(direction), ..self }
    }

    /// The same, but stand still while the target can't be reached.
    #[must_use]
    pub fn or_stay(self) -> Self {
        Self { partial: false, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), AgentError> {
        let list = |points: &[[f64; 3]]| {
            let most = MAX_TARGET_POINTS as f64;
            AgentError::within("the number of points", points.len() as f64, 1.0, most)?;
            points.iter().copied().try_for_each(check_point)
        };
        self.facing.into_iter().try_for_each(check_point)?;
        match &self.target {
            Target::Point(point) => check_point(*point),
            Target::Agent(_) => Ok(()),
            Target::Nearest(points) => list(points),
            Target::Away { from, distance } => {
                check_point(*from).and(AgentError::within("the distance", *distance, 0.0, LIMIT))
            }
            Target::Patrol { points, pause } => {
                list(points).and(AgentError::within("the pause", *pause, 0.0, LIMIT))
            }
        }
    }
}

impl From<Target> for Order {
    fn from(target: Target) -> Self {
        Self { target, facing: None, partial: true }
    }
}

impl From<[f64; 3]> for Order {
    fn from(point: [f64; 3]) -> Self {
        Target::Point(point).into()
    }
}

impl From<AgentId> for Order {
    fn from(agent: AgentId) -> Self {
        Target::Agent(agent).into()
    }
}

pub(crate) fn check_point(point: [f64; 3]) -> Result<(), AgentError> {
    point.into_iter().try_for_each(|axis| AgentError::within("a coordinate", axis, -LIMIT, LIMIT))
}
