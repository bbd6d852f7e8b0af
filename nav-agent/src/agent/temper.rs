//! When agents think their routes over: soon after a change, a few in each update, and ever more
//! warily after a shortcut has let them down.

use super::body::{Agent, Phase};
use super::repair::COST_NOISE;
use super::routes::Purpose;
use super::shared::Shared;
use super::{AgentId, Agents};
use nav_core::Rect;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Seconds without shortcuts, by the number of setbacks on this journey.
const WARINESS: [f64; 5] = [0.0, 1.0, 4.0, 16.0, 64.0];
/// The least time between two reviews of a route, near an anchor and far from all.
const REST: [f64; 2] = [0.5, 5.0];
/// The reviews that an update may begin, near and far. Longer updates than `FRAME` get more.
const ALLOWANCE: [f64; 2] = [2.0, 0.5];
const FRAME: f64 = 1.0 / 60.0;
/// What the review of an agent that is cut off counts as: labels mostly settle it.
const CHEAP_REVIEW: f64 = 0.125;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Temper {
    setbacks: usize,
    /// Whether it has taken a shortcut since its last setback.
    is_tempted: bool,
    /// It takes no shortcut before this time.
    pub calm_at: f64,
    /// The opening that it last considered.
    watched: Option<Rect>,
    /// No review is due before this time.
    rested_at: f64,
    /// The review that it has in [`Reviews`], and when.
    due: Option<(Purpose, f64)>,
}

impl Temper {
    pub(super) fn is_calm(&self, now: f64) -> bool {
        now >= self.calm_at
    }

    /// Takes note that a change has made its way dearer by `loss`, or cheaper.
    pub(super) fn note_reroute(&mut self, loss: f64, now: f64) {
        if loss < -COST_NOISE {
            self.is_tempted = true;
        } else if loss > COST_NOISE {
            if std::mem::take(&mut self.is_tempted) || self.setbacks == 0 {
                self.setbacks = (self.setbacks + 1).min(WARINESS.len() - 1);
            }
            self.grow_wary(now);
        }
    }

    /// Takes note of a tempting commit. A door that opens again and again has to stay open for a
    /// while before it counts.
    pub(super) fn note_opening(&mut self, areas: &[Rect], now: f64) {
        if self.watched.is_some_and(|area| areas.contains(&area)) {
            self.grow_wary(now);
        } else {
            self.watched = areas.first().copied();
        }
    }

    fn grow_wary(&mut self, now: f64) {
        self.calm_at = self.calm_at.max(now + WARINESS[self.setbacks]);
    }
}

/// The reviews to come, near and far, so that thousands of distant ones hold up no other.
#[derive(Debug, Default)]
pub(super) struct Reviews {
    /// Times are never negative, so their bits sort as they do.
    queues: [BinaryHeap<Reverse<(u64, AgentId)>>; 2],
    spent: [f64; 2],
}

impl Reviews {
    pub(super) fn renew_allowance(&mut self, dt: f64) {
        for (spent, allowance) in self.spent.iter_mut().zip(ALLOWANCE) {
            let earned = allowance * (dt / FRAME).max(1.0);
            *spent = (*spent - earned).max(-earned);
        }
    }
}

impl Agent {
    /// Puts its route up for review.
    pub(super) fn review(&mut self, purpose: Purpose, shared: &mut Shared) {
        let old = self.temper.due;
        let purpose = old.map_or(purpose, |(old, _)| old.max(purpose));
        let time = self.earliest_review(purpose).max(shared.now);
        match old {
            Some((_, old)) if old <= time => self.temper.due = Some((purpose, old)),
            _ => {
                self.temper.due = Some((purpose, time));
                let queue = &mut shared.reviews.queues[usize::from(self.is_distant())];
                queue.push(Reverse((time.to_bits(), self.id)));
            }
        }
    }

    fn earliest_review(&self, purpose: Purpose) -> f64 {
        match (self.phase, purpose) {
            (Phase::CutOff, _) => 0.0,
            (_, Purpose::Shortcut) => self.temper.rested_at.max(self.temper.calm_at),
            _ => self.temper.rested_at,
        }
    }
}

impl Agents {
    /// Turns the reviews that are due into wishes, as far as this update's allowance goes.
    pub(super) fn begin_reviews(&mut self) {
        let (now, shared) = (self.shared.now, &mut self.shared);
        for (lane, rest) in REST.into_iter().enumerate() {
            while shared.reviews.spent[lane] <= 0.0
                && let Some(&Reverse((time, id))) = shared.reviews.queues[lane].peek()
                && time <= now.to_bits()
            {
                shared.reviews.queues[lane].pop();
                let Some(agent) = self.agents.get_mut(id) else { continue };
                let due = agent.temper.due.take_if(|(_, due)| due.to_bits() == time);
                let Some((purpose, _)) = due.filter(|_| agent.goal.is_some()) else { continue };
                if agent.earliest_review(purpose) > now {
                    agent.review(purpose, shared);
                    continue;
                }
                agent.temper.rested_at = now + rest;
                agent.ask(purpose, shared);
                shared.reviews.spent[lane] +=
                    if agent.phase == Phase::CutOff { CHEAP_REVIEW } else { 1.0 };
            }
        }
    }
}
