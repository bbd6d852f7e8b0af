//! What the crowd keeps of a walker, and who has the right of way.

use super::vector::Vector;
use super::walls::Footing;
use super::{Walker, WalkerId};
use nav_core::{Cell, Point};

/// A walker presses on once it has been held up for this many seconds.
const PATIENCE: f32 = 0.2;
/// One that presses in vain for this many seconds lets the others go first. They may be in a dead
/// end that it bars.
const PERSISTENCE: f32 = 3.0;

/// What a walker was told for the coming step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Order {
    #[default]
    Rest,
    Stay,
    Walk,
}

/// What others can expect of a walker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// Its slot is free.
    #[default]
    Gone,
    /// It steers round nobody, but can be shoved.
    Resting,
    /// It is moved from outside, and can't be shoved.
    Placed,
    /// It does its share of avoiding.
    Steered,
}

/// The right of way: a total order, so that of any walkers in a knot one gets through.
///
/// From the top bit down it holds the standing, how early the walker set out, and how many more
/// times the rank can be handed on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

impl Rank {
    /// Of those that rest where they want to be.
    pub(super) const LOWEST: Self = Self(0);
    const HANDS: u64 = 31;

    /// After all that were drawn before at the same priority. Resting walkers have none.
    pub(super) fn draw(priority: Option<u8>, tickets: &mut u64) -> Self {
        *tickets += 1;
        let standing = priority.map_or(0, |priority| u64::from(priority) + 1);
        Self(standing << 55 | (!*tickets << 5) & ((1 << 55) - 1) | Self::HANDS)
    }

    /// The rank that a shoved walker borrows. It is lower, so no shove comes back round.
    pub(super) fn handed_on(self) -> Option<Self> {
        (self.0 & Self::HANDS > 0).then(|| Self(self.0 - 1))
    }
}

/// A demand to make way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shove {
    /// Straight away from the walker that shoves, of length 1.
    pub away: Vector,
    /// How fast to go that way.
    pub speed: f32,
    /// Out of its path, of length 1.
    pub aside: Vector,
}

#[derive(Debug, Default)]
pub(super) struct Body {
    pub id: WalkerId,
    pub max_speed: f32,
    pub priority: u8,
    pub grid: usize,

    pub order: Order,
    pub role: Role,
    /// Whether it is on the crowd's list of the awake.
    pub is_awake: bool,
    pub wish: Vector,
    pub quarry: WalkerId,
    /// Its goal, or the place that it rests at.
    pub home: Option<Point>,
    /// The goal that it counts as crowding round.
    pub pile: Option<Cell>,

    pub velocity: Vector,
    /// With the crowd's count of wall changes when it was read.
    pub footing: Option<(Footing, u64)>,
    /// How far from its rim it looks for others: less in a throng, where the nearest are enough.
    pub sight: f32,
    pub has_company: bool,

    pub rank: Rank,
    /// The rank that it acts with: its own, or that of the latest shove.
    pub force: Rank,
    pub shove: Option<Shove>,
    /// Seconds of going slowly, of late.
    pub delay: f32,
    /// Seconds of getting nowhere, of late.
    pub stall: f32,
    /// Seconds since it was last shoved, or came to rest.
    pub calm: f32,
}

impl Body {
    pub(super) fn new(id: WalkerId, walker: &Walker) -> Self {
        /// Keeps the squares of speeds finite.
        const FASTEST: f64 = 1e6;
        Self {
            id,
            max_speed: walker.max_speed.min(FASTEST) as f32,
            priority: walker.priority,
            grid: walker.grid,
            role: Role::Resting,
            home: Some(walker.at),
            sight: f32::INFINITY,
            ..Self::default()
        }
    }

    pub(super) fn set_out(&mut self, tickets: &mut u64) {
        self.take_rank(Rank::draw(Some(self.priority), tickets));
    }

    pub(super) fn take_rank(&mut self, rank: Rank) {
        (self.rank, self.force, self.shove) = (rank, rank, None);
        (self.delay, self.stall) = (0.0, 0.0);
    }

    pub(super) fn is_impatient(&self) -> bool {
        self.delay > PATIENCE
    }

    /// Takes note of how much of its wish the last step granted. It stays impatient for as long
    /// as it `is_shoving`.
    pub(super) fn note_progress(&mut self, dt: f32, is_shoving: bool) {
        let (granted, wished) = (self.velocity.dot(self.wish), self.wish.length_squared());
        let change = |is_slow: bool| if is_slow { dt } else { -dt };
        let is_held_up = granted < 0.5 * wished || is_shoving && self.is_impatient();
        self.delay = (self.delay + change(is_held_up)).clamp(0.0, 2.0 * PATIENCE);
        self.stall = (self.stall + change(granted < 0.1 * wished)).max(0.0);
    }

    /// Goes to the back of the queue if its rank has got it nowhere.
    pub(super) fn concede_if_stalled(&mut self, tickets: &mut u64) {
        if self.stall > PERSISTENCE && self.role == Role::Steered {
            self.take_rank(Rank::draw(Some(0), tickets));
        }
    }
}
