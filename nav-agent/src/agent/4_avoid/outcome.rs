//! What this stage hands to the later ones.

use crate::agent::roster::Place;
use crate::agent::slots::Slot;
use nav_core::Point;

/// What a step has made of an agent's preferred velocity, or where others have shoved it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub slot: Slot,
    pub place: Place,
    pub velocity: Point,
    pub hindrance: Option<Hindrance>,
    /// Others have taken its goal, and it is as near as it will get.
    pub is_goal_taken: bool,
    /// It was swept away while at rest, and can't get back in a straight line.
    pub is_lost: bool,
}

/// What has kept an agent from its preferred velocity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hindrance {
    /// Bodies that aren't going anywhere.
    Standing,
    /// Others on their way, who can't give it the way that it has the right to.
    Deadlock,
    /// Others on their way, between two walls where nobody can pass; or those at rest, who are
    /// making way.
    File,
    /// Others on their way.
    Queue,
}
