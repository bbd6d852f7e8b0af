//! Ranks, and claims to the right of way.

use super::tuning::IDLE;
use super::vector::Vector;
use std::cmp::Reverse;

/// What kind of agent a rank belongs to, the weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    #[default]
    Asleep,
    /// At rest, but not at its place.
    Astir,
    /// Nearly at its goal, where it would bar those who have farther to go.
    Arriving,
    /// On its way, with this priority.
    Travelling(u8),
}

/// A total order of agents and claims.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub standing: Standing,
    /// What the last passage has granted. Each of its turns outranks the one before.
    pub turn: u8,
    /// How often the right of way has been taken over.
    round: u8,
    /// Who set out first goes first.
    ticket: Reverse<u32>,
}

impl Rank {
    /// Below all that were drawn before with the same standing.
    pub(super) fn draw(standing: Standing, tickets: &mut u32) -> Self {
        *tickets = tickets.wrapping_add(1);
        Self { standing, turn: 0, round: 0, ticket: Reverse(*tickets) }
    }

    /// This agent's rank, raised above `other`.
    pub(super) fn above(self, other: Self) -> Self {
        self.max(Self { round: other.round.saturating_add(1), ticket: self.ticket, ..other })
    }
}

/// The right of way, as one agent knows of it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Claim {
    pub rank: Rank,
    /// The way that its holders go, of length 1; zero for a claim that nobody may share.
    pub heading: Vector,
    /// 0 for a holder; otherwise how many neighbours away the nearest holder is.
    pub hops: u8,
    /// Seconds since any holder nearby got anywhere.
    pub idle: f32,
}

impl Claim {
    /// The claim of an agent that knows of no other.
    pub(super) fn own(rank: Rank, heading: Vector, is_arriving: bool) -> Self {
        let standing = if is_arriving { Standing::Arriving } else { rank.standing };
        Self { rank: Rank { standing, ..rank }, heading, hops: 0, idle: 0.0 }
    }

    pub(super) fn is_held(&self) -> bool {
        self.hops == 0
    }

    /// Whether it is held, and yet none of its holders gets anywhere.
    pub(super) fn is_deadlocked(&self) -> bool {
        self.is_held() && self.idle > IDLE / 2.0
    }

    /// The seconds more that it may be idle. Each takeover adds one, since turning a long passage
    /// round takes time, and another takeover would undo it.
    pub(super) fn grace(&self) -> f32 {
        f32::from(self.rank.round.min(3))
    }

    pub(super) fn is_exclusive(&self) -> bool {
        self.heading == Vector::ZERO
    }
}
