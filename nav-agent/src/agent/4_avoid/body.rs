//! What the crowd keeps of an agent.

use super::boundary::LocalBoundary;
use super::claim::{Claim, Rank};
use super::tuning::{ARRIVING, KNOTTED, MAX_RETREATS, MAX_STALL, OUTLOOK, PATIENCE, SLOW, STALLED};
use super::turns::Leave;
use super::vector::Vector;
use crate::agent::roster::Agent;
use crate::agent::slots::Slot;
use crate::grids::GridId;
use nav_core::{Cell, Point};
use std::cmp::Reverse;

/// What an agent was told for the coming step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Order {
    #[default]
    Rest,
    /// Rest, after a step with an order.
    Settle,
    Stay,
    /// Stay, and have those at rest make way.
    Barge,
    Walk,
    /// Keep the velocity of the last step if that is safe, and else the preferred one.
    Coast,
}

/// What others can expect of an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// Nobody has its id.
    #[default]
    Gone,
    /// It steers round nobody, but makes way.
    Resting,
    /// It is moved from outside, and makes no way.
    Placed,
    /// It does its share of avoiding.
    Steered,
}

/// The fields up to `facing` are what neighbours read, and share one cache line.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Body {
    pub owner: Slot,
    /// The default slot, which no agent has, if it chases nobody.
    pub quarry: Slot,
    pub velocity: Vector,
    pub role: Role,
    pub priority: u8,
    pub is_arriving: bool,
    /// Whether another has asked it to make way since its last step.
    pub is_nudged: bool,
    pub claim: Claim,
    /// The direction of `preferred`.
    pub facing: Vector,

    pub grid: GridId,
    pub order: Order,
    /// Whether it is on the crowd's list of the awake.
    pub is_awake: bool,
    pub has_company: bool,
    /// Its goal, or the place that it rests at.
    pub home: Option<Point>,
    /// The goal that it counts as crowding round.
    pub pile: Option<Cell>,
    /// The layer of its goal, and whether the way there is hardly longer than the straight line.
    pub goal_layer: u8,
    pub is_goal_at_hand: bool,
    /// 1 or -1 while it walks round the pile at its goal, to its right or left.
    pub skirt: i8,
    /// Whether it wants to go at full speed towards a corner that is still some way off.
    pub is_cruising: bool,
    /// The cells that it has yet to go without regard for others.
    pub squeeze: f32,
    pub preferred: Vector,
    /// The way that it goes on the whole, whatever wall it follows just now.
    pub heading: Vector,
    /// The way that it has come, at most [`OUTLOOK`] long.
    pub trail: Vector,
    /// With the crowd's count of wall changes when it was read.
    pub boundary: Option<(LocalBoundary, u32)>,
    pub max_speed: f32,
    /// How far from its rim it looks for others: less in a throng, where the nearest are enough.
    pub sight: f32,
    pub rank: Rank,

    /// For how many more seconds it behaves as in a jam.
    pub heat: f32,
    /// Seconds of being slow, of late.
    pub delay: f32,
    /// Seconds of getting nowhere, of late.
    pub stall: f32,
    /// Seconds for which it has held the same claim, or has given way to any.
    pub tenure: f32,
    /// For how many more seconds it may move about while at rest. A nudge hands this on and only
    /// travellers renew it, so those at rest can't keep each other awake.
    pub unrest: f32,

    /// How often it has been driven off its goal.
    pub retreats: u8,
    /// What the passage that it is at lets it do, and the side that it enters from.
    pub leave: Leave,
    pub entry: Option<u8>,
}

const _: () = assert!(size_of::<Body>() == 3 * 64, "a fourth cache line slows large crowds");

impl Body {
    pub(super) fn new(agent: Agent) -> Self {
        Self {
            owner: agent.slot,
            max_speed: agent.options.top_speed() as f32,
            priority: agent.options.priority,
            grid: agent.grid,
            role: Role::Resting,
            home: Some(agent.pose.position),
            sight: f32::INFINITY,
            ..Self::default()
        }
    }

    pub(super) fn set_preferred(&mut self, preferred: Vector) {
        (self.preferred, self.facing) = (preferred, preferred.direction());
    }

    /// Takes note of the straight way to its goal, if it has one, and of how it passes a door.
    pub(super) fn set_outlook(&mut self, to_goal: Option<Vector>, passage: Vector, radius: f32) {
        let is_near = to_goal.is_some_and(|way| way.length() < ARRIVING * radius);
        self.is_arriving = is_near && self.retreats < MAX_RETREATS;
        let ahead = to_goal.unwrap_or(self.facing * OUTLOOK).at_most(OUTLOOK);
        let is_passing = passage != Vector::ZERO;
        self.heading = if is_passing { passage } else { self.trail + ahead }.direction();
    }

    /// Comes to rest, and forgets all but where it belongs.
    pub(super) fn halt(&mut self) {
        *self = Self {
            role: Role::Resting,
            home: self.home,
            pile: self.pile,
            goal_layer: self.goal_layer,
            is_goal_at_hand: true,
            is_awake: self.is_awake,
            sight: self.sight,
            owner: self.owner,
            max_speed: self.max_speed,
            priority: self.priority,
            grid: self.grid,
            ..Self::default()
        };
    }

    /// Has it make way, and move about for up to `unrest` seconds if it is at rest.
    pub(super) fn nudge(&mut self, unrest: f32) {
        (self.is_nudged, self.unrest) = (true, self.unrest.max(unrest));
    }

    pub(super) fn own_claim(&self) -> Claim {
        Claim::own(self.rank, self.heading, self.is_arriving)
    }

    pub(super) fn take_rank(&mut self, rank: Rank) {
        self.rank = rank;
        self.claim = self.own_claim();
    }

    pub(super) fn take_leave(&mut self, leave: Leave, turn: u8) {
        self.leave = leave;
        if std::mem::replace(&mut self.rank.turn, turn) != turn {
            self.claim = self.own_claim();
        }
    }

    /// Whether a passage keeps it from going on.
    pub(super) fn awaits_turn(&self) -> bool {
        matches!(self.leave, Leave::Wait | Leave::BackOut)
    }

    /// Spends a step of `dt` seconds holding `claim`, or giving way to it.
    pub(super) fn go_by(&mut self, claim: Claim, dt: f32) {
        let goes_on = match (self.claim.is_held(), claim.is_held()) {
            (true, true) => self.claim.rank == claim.rank,
            (held, holds) => held == holds,
        };
        self.tenure = if goes_on { self.tenure + dt } else { 0.0 };
        self.claim = claim;
    }

    /// Of two agents in a jam, the one with the greater goes first.
    pub(super) fn precedence(&self) -> (Rank, Reverse<u8>, Rank) {
        (self.claim.rank, Reverse(self.claim.hops), self.rank)
    }

    pub(super) fn is_travelling(&self) -> bool {
        self.role != Role::Resting && !self.is_arriving
    }

    /// Whether it stands still and makes no way, as a player or a squad's member may.
    pub(super) fn is_planted(&self) -> bool {
        self.max_speed == 0.0 || self.role == Role::Placed && self.velocity == Vector::ZERO
    }

    /// Whether it gets nowhere even now that one has the way all to itself.
    #[inline]
    pub(super) fn is_knotted(&self) -> bool {
        self.stall > KNOTTED && self.claim.is_exclusive() && self.role == Role::Steered
    }

    pub(super) fn is_held_up(&self) -> bool {
        self.delay > PATIENCE
    }

    pub(super) fn pursues(&self, other: &Self) -> bool {
        self.quarry == other.owner
    }

    /// Takes note that it has moved by `shift` in `dt` seconds.
    pub(super) fn note_move(&mut self, shift: Vector, dt: f32) {
        self.velocity = shift * (1.0 / dt);
        self.trail = (self.trail + shift).at_most(OUTLOOK);
        let (granted, wanted) =
            (self.velocity.dot(self.preferred), self.preferred.length_squared());
        let change = |part: f32| if granted < part * wanted { dt } else { -dt };
        self.delay = (self.delay + change(SLOW)).clamp(0.0, 2.0 * PATIENCE);
        self.stall = (self.stall + change(STALLED)).clamp(0.0, MAX_STALL);
    }
}
