//! When routes that may well be fine are planned again: soon after a change, a few in each update,
//! and ever more warily after a shortcut has shut.

use crate::agent::slots::Slot;
use crate::agent::tuning::{BACKOFF, COST_NOISE, REPLAN_RATE};
use nav_core::Rect;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Keeps an agent from dithering at a door that flickers, or after a target that sidesteps.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Backoff {
    /// It takes no shortcut before this time.
    pub until: f64,
    setbacks: u8,
    /// Whether it has taken a shortcut since its last setback.
    is_tempted: bool,
    /// The opening that it last considered.
    opening: Option<Rect>,
}

impl Backoff {
    /// Takes note that a change has made its way dearer by `loss`, or cheaper.
    pub(super) fn note_reroute(&mut self, loss: f64, now: f64) {
        if loss < -COST_NOISE {
            self.is_tempted = true;
        } else if loss > COST_NOISE {
            if std::mem::take(&mut self.is_tempted) || self.setbacks == 0 {
                self.raise(now);
            }
            self.restart(now);
        }
    }

    /// A door that opens again and again has to stay open for a while before it counts.
    pub(super) fn note_opening(&mut self, areas: &[Rect], now: f64) {
        if self.opening.is_some_and(|area| areas.contains(&area)) {
            self.restart(now);
        } else {
            self.opening = areas.first().copied();
        }
    }

    /// Makes it wait longer before it changes its mind again.
    pub(super) fn raise(&mut self, now: f64) {
        self.setbacks = (self.setbacks + 1).min(BACKOFF.len() as u8 - 1);
        self.restart(now);
    }

    fn restart(&mut self, now: f64) {
        self.until = self.until.max(now + BACKOFF[usize::from(self.setbacks)]);
    }
}

/// The replans to come. Near and distant agents have a lane each, so that thousands of distant
/// ones hold up no other.
#[derive(Debug, Default)]
pub(super) struct Schedule {
    /// Times are never negative, so their bits sort as they do.
    lanes: [BinaryHeap<Reverse<(u64, Slot)>>; 2],
    spent: [f64; 2],
}

impl Schedule {
    pub(super) fn add(&mut self, lane: usize, time: f64, slot: Slot) {
        self.lanes[lane].push(Reverse((time.to_bits(), slot)));
    }

    /// The next that is due, with its lane and time, if this update may still begin one.
    pub(super) fn pop(&mut self, now: f64) -> Option<(usize, f64, Slot)> {
        (0..2).find_map(|lane| {
            let &Reverse((time, slot)) = self.lanes[lane].peek()?;
            let is_due = self.spent[lane] <= 0.0 && time <= now.to_bits();
            is_due.then(|| self.lanes[lane].pop()).map(|_| (lane, f64::from_bits(time), slot))
        })
    }

    pub(super) fn charge(&mut self, lane: usize, replans: f64) {
        self.spent[lane] += replans;
    }

    /// An update earns as much as a sixtieth of a second at least, so that a paused game thinks.
    pub(super) fn renew(&mut self, dt: f64) {
        for (spent, rate) in self.spent.iter_mut().zip(REPLAN_RATE) {
            let earned = rate * dt.max(1.0 / 60.0);
            *spent = (*spent - earned).max(-earned);
        }
    }
}
