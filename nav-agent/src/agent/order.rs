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

/// The shape that a group keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Formation {
    /// None: each goes at its own speed, to a place of its own round the goal.
    #[default]
    Loose,
    /// Side by side. More than 32 form several ranks.
    Line,
    /// One behind another. From 16 on, several walk abreast.
    Column,
    /// One in front, and one more in each rank behind.
    Wedge,
}

/// Where a group is to go, and how. A point converts to one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupOrder {
    /// Where the middle of a loose group stops, or of a formation's first rank.
    pub to: [f64; 3],
    /// Default [`Formation::Loose`].
    pub formation: Formation,
    /// The distance between neighbours, centre to centre: up to 64 cells, and never less than the
    /// widest body. Default none: enough for a small gap.
    pub spacing: Option<f64>,
    /// The direction to face at the goal. Default none: a formation faces the way that it came.
    pub facing: Option<[f64; 3]>,
}

impl GroupOrder {
    /// An order to gather round `point`.
    pub fn to(point: [f64; 3]) -> Self {
        Self { to: point, formation: Formation::Loose, spacing: None, facing: None }
    }

    /// The same in `formation`.
    #[must_use]
    pub fn keeping(self, formation: Formation) -> Self {
        Self { formation, ..self }
    }

    /// The same with `distance` between neighbours.
    #[must_use]
    pub fn spaced(self, distance: f64) -> Self {
        Self { spacing: Some(distance), ..self }
    }

    /// The same, and then face `direction`.
    #[must_use]
    pub fn facing(self, direction: [f64; 3]) -> Self {
        Self { facing: Some(direction), ..self }
    }

    /// `side` is that of a cell.
    pub(crate) fn check(&self, side: f64) -> Result<(), AgentError> {
        self.facing.into_iter().chain([self.to]).try_for_each(check_point)?;
        let most = 2.0 * nav_core::MAX_RADIUS * side;
        AgentError::within("the spacing", self.spacing.unwrap_or(0.0), 0.0, most)
    }
}

impl From<[f64; 3]> for GroupOrder {
    fn from(point: [f64; 3]) -> Self {
        Self::to(point)
    }
}

pub(crate) fn check_point(point: [f64; 3]) -> Result<(), AgentError> {
    point.into_iter().try_for_each(|axis| AgentError::within("a coordinate", axis, -LIMIT, LIMIT))
}
