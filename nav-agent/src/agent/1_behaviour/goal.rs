//! What this stage hands to the later ones.

use crate::agent::roster::Place;
use crate::agent::slots::Slot;

/// Where an agent wants to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Goal {
    pub place: Place,
    pub kind: GoalKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum GoalKind {
    /// The game has sent it there.
    Ordered,
    /// A crowd has swept it away from there. To the game it is still at rest.
    Home,
    /// It hopes to meet another agent there.
    Chase(Quarry),
    /// Its place in a formation will soon be there, if it goes at this pace.
    Station { pace: f64 },
}

impl Goal {
    pub(crate) fn quarry(&self) -> Option<&Quarry> {
        if let GoalKind::Chase(quarry) = &self.kind { Some(quarry) } else { None }
    }

    /// Whether it is aimed anew all the time, so that the agent runs on through it.
    #[inline]
    pub(crate) fn is_moving(&self) -> bool {
        matches!(self.kind, GoalKind::Chase(_) | GoalKind::Station { .. })
    }

    /// The most that it lets the agent go at.
    #[inline]
    pub(crate) fn pace(&self) -> f64 {
        if let GoalKind::Station { pace } = self.kind { pace } else { f64::INFINITY }
    }

    /// Where the agent will come to rest; none while it follows something that moves.
    #[inline]
    pub(crate) fn rest(&self) -> Option<Place> {
        match self.kind {
            GoalKind::Chase(quarry) if !quarry.is_out_of_reach => quarry.post,
            GoalKind::Station { .. } => None,
            _ => Some(self.place),
        }
    }
}

/// The agent that a chaser is after, as of this step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quarry {
    pub slot: Slot,
    /// Where it stands, though others may have nudged it aside. None while it is on its way.
    pub post: Option<Place>,
    pub contact: Contact,
    /// Whether it is where the chaser's profile can't go, and the goal is the nearest cell.
    pub is_out_of_reach: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contact {
    Apart,
    Touching,
    /// Near enough from above, but one of the two is distant, so a wall or floor may part them.
    Unseen,
}
