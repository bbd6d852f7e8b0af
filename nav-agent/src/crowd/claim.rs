//! Who has the right of way in a jam.
//!
//! Letting walkers through one by one, in order of rank, would turn a door round for each of them.
//! So the right of way belongs to a stream. The highest claim in a jam spreads from neighbour to
//! neighbour; those who go its way hold it too, and the rest give way to it.

use super::body::{Body, Role};
use super::jam::OPPOSED;
use super::vector::Vector;
use std::cmp::Reverse;

/// Walkers give way to a claim that has passed through at most this many others who do.
const MAX_HOPS: u8 = 8;
/// When none of a claim's holders has got anywhere for this many seconds, those who give way take
/// over. They may be in a dead end that the holders bar.
const IDLE: f32 = 1.8;
/// If nobody takes over by then, the holders are in each other's way, and one goes on alone.
const KNOTTED: f32 = 2.4;
/// Nobody gives way for longer than this to an endless stream of the same priority.
const LONGEST_WAIT: f32 = 20.0;
/// How much a holder's own heading counts in the heading of the claim, and how much the way that
/// it really moves, which lines the claim up with the door.
const SAY: f32 = 0.1;
const FLOW: f32 = 0.3;
/// A walker goes a claim's way if the cosine between their headings is above this.
const ALIKE: f32 = 0.5;

/// What kind of walker a rank belongs to, the weakest first.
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

/// A total order of walkers and claims.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub standing: Standing,
    /// How often the right of way has been taken over.
    round: u16,
    /// Who set out first goes first.
    ticket: Reverse<u32>,
}

impl Rank {
    /// Below all that were drawn before with the same standing.
    pub(super) fn draw(standing: Standing, tickets: &mut u32) -> Self {
        *tickets = tickets.wrapping_add(1);
        Self { standing, round: 0, ticket: Reverse(*tickets) }
    }

    /// This walker's rank, raised above `other`.
    fn above(self, other: Self) -> Self {
        self.max(Self { round: other.round.saturating_add(1), ticket: self.ticket, ..other })
    }
}

/// The right of way, as one walker knows of it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Claim {
    pub rank: Rank,
    /// The way that its holders go, of length 1; zero for a claim that nobody may share.
    heading: Vector,
    /// 0 for a holder; otherwise how many neighbours away the nearest holder is.
    pub hops: u8,
    /// Seconds since any holder nearby got anywhere.
    idle: f32,
}

impl Claim {
    /// The claim of a walker that knows of no other.
    pub(super) fn of(body: &Body) -> Self {
        let standing = if body.is_arriving { Standing::Arriving } else { body.rank.standing };
        Self { rank: Rank { standing, ..body.rank }, heading: body.heading, hops: 0, idle: 0.0 }
    }

    pub(super) fn is_held(&self) -> bool {
        self.hops == 0
    }

    /// Whether it is held, and yet none of its holders gets anywhere.
    pub(super) fn is_deadlocked(&self) -> bool {
        self.is_held() && self.idle > IDLE / 2.0
    }

    /// The claim that `body` goes by after a step of `dt` seconds among `others`.
    pub(super) fn agreed<'a>(
        body: &Body,
        others: impl Iterator<Item = &'a Body> + Clone,
        dt: f32,
    ) -> Self {
        let is_under_way = body.role == Role::Steered;
        let may_share = |claim: &Self| {
            is_under_way && !body.is_arriving && claim.heading.dot(body.heading) > ALIKE
        };
        let old = body.claim;
        let keeps = old.is_held() && (may_share(&old) || is_under_way && old.is_exclusive());
        let mut best = if keeps && old.rank > body.rank { old } else { Self::of(body) };
        for other in others.clone() {
            let mut claim = other.claim;
            // A claim is joined only from a holder, so that it ends when its stream has passed.
            match may_share(&claim) {
                true if !claim.is_held() || other.facing.dot(body.facing) < OPPOSED => continue,
                true => {}
                false => claim.hops += 1,
            }
            if claim.hops <= MAX_HOPS && (claim.rank, best.hops) > (best.rank, claim.hops) {
                best = claim;
            }
        }

        let takeover = Self { rank: body.rank.above(best.rank), ..Self::of(body) };
        if !best.is_held() {
            let waited = if old.is_held() { 0.0 } else { body.tenure };
            let is_due = waited > LONGEST_WAIT && body.rank.standing >= best.rank.standing;
            let takes_over =
                is_under_way && best.hops == 1 && (best.idle > IDLE + best.grace() || is_due);
            return if takes_over { takeover } else { best };
        }
        let rank = best.rank;
        let progress = body.velocity * (1.0 / body.max_speed.max(1e-6));
        let mut heading = best.heading + body.heading * SAY + progress * FLOW;
        best.idle = if old.is_held() { body.stall.min(body.tenure) } else { 0.0 };
        for fellow in
            others.map(|other| other.claim).filter(|claim| claim.rank == rank && claim.is_held())
        {
            heading += fellow.heading;
            best.idle = best.idle.min(fellow.idle + 2.0 * dt);
        }
        match best.is_exclusive() {
            true => best,
            false if is_under_way && best.idle > KNOTTED + best.grace() => {
                Self { heading: Vector::ZERO, ..takeover }
            }
            false => Self { heading: heading.direction(), ..best },
        }
    }

    /// The seconds more that it may be idle. Each takeover adds one, since turning a long passage
    /// round takes time, and another takeover would undo it.
    fn grace(&self) -> f32 {
        f32::from(self.rank.round.min(3))
    }

    fn is_exclusive(&self) -> bool {
        self.heading == Vector::ZERO
    }
}
