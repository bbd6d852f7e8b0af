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
}

impl Goal {
    pub(crate) fn quarry(&self) -> Option<&Quarry> {
        if let GoalKind::Chase(quarry) = &self.kind { Some(quarry) } else { None }
    }

    /// Where the agent will come to rest; none while it follows somebody who moves.
    #[inline]
    pub(crate) fn rest(&self) -> Option<Place> {
        self.quarry().filter(|it| !it.is_out_of_reach).map_or(Some(self.place), |it| it.post)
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
