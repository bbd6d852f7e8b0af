//! Stage 6 gives the one verdict on each agent: moving, queueing, stuck or arrived.
//!
//! It has one measure of progress and one timer. Progress is ground gained along the corridor,
//! net of what it is driven back. So neither milling about nor a tug of war
//! passes for progress, and a goal or corridor that changes doesn't upset the count.

use super::avoid::{Hindrance, Outcome};
use super::behaviour::{Contact, Goal};
use super::follow::{Follow, Intent};
use super::paths::Paths;
use super::roster::Agent;
use super::slots::{Column, Slot};
use super::tuning::{DEADLOCK_RATE, FILE_RATE, PROGRESS_SHARE};
use nav_core::Point;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Moving,
    /// Others hold it up, and may yet let it by.
    Queueing,
    /// It has made no progress for as long as it has patience, held up by bodies or by something
    /// that the grid doesn't know.
    Stuck {
        by_bodies: bool,
    },
    /// On its goal, or else `beside` it, as near as it can get.
    Arrived {
        beside: bool,
    },
}

#[derive(Clone, Copy, Debug, Default)]
struct Progress {
    /// As of the last step, if it tried to move in that.
    odometer: Option<f64>,
    /// Cells gained since it last made progress, and the seconds of patience used since.
    gained: f64,
    waited: f64,
    /// What avoidance has told of this step.
    hindrance: Option<Hindrance>,
    is_goal_taken: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Monitor {
    rows: Column<Progress>,
}

impl Monitor {
    /// Starts the count afresh.
    pub(crate) fn reset(&mut self, slot: Slot) {
        self.rows.reset(slot);
    }

    #[inline]
    pub(crate) fn observe(&mut self, outcome: &Outcome) {
        let row = &mut self.rows[outcome.slot];
        row.hindrance = outcome.hindrance;
        row.is_goal_taken |= outcome.is_goal_taken;
    }

    /// The verdict after a step of `dt` seconds, in which the agent had `intent`.
    #[inline]
    pub(crate) fn judge(
        &mut self,
        (agent, goal): (Agent, &Goal),
        (paths, follow): (&Paths, &Follow),
        intent: Intent,
        dt: f64,
    ) -> Verdict {
        let row = &mut self.rows[agent.slot];
        let (hindrance, is_goal_taken) =
            (row.hindrance.take(), std::mem::take(&mut row.is_goal_taken));
        if let Some(beside) =
            has_arrived(agent, goal, paths, follow).or(is_goal_taken.then_some(true))
        {
            return Verdict::Arrived { beside };
        }
        // Walking alone is progress, so only one with something to make up needs measuring.
        let is_untroubled =
            matches!(intent, Intent::Walk { .. }) && row.gained >= 0.0 && row.waited == 0.0;
        let intent = if is_untroubled { Intent::Stand } else { intent };
        let (Intent::Walk { velocity, .. } | Intent::Steer { velocity }) = intent else {
            row.odometer = None;
            return Verdict::Moving;
        };
        let (patience, pace) = (agent.options.stuck_after, velocity.distance(Point::default()));
        let odometer = follow.odometer(agent);
        let gain = odometer - row.odometer.replace(odometer).unwrap_or(odometer);
        row.gained += gain;
        if agent.is_external() {
            // It may be thrown any distance, and needn't win that back.
            row.gained = row.gained.max(-1.0);
        }
        if row.gained >= (PROGRESS_SHARE * pace * patience).min(1.0) {
            (row.gained, row.waited) = (0.0, 0.0);
        }
        let rate = match hindrance {
            _ if matches!(intent, Intent::Walk { .. }) => 0.0,
            None if !agent.is_external() && gain >= PROGRESS_SHARE * pace * dt => 0.0,
            None | Some(Hindrance::Standing) => 1.0,
            Some(Hindrance::Deadlock) => DEADLOCK_RATE,
            Some(Hindrance::File) => FILE_RATE,
            Some(Hindrance::Queue) => 0.0,
        };
        row.waited += rate * dt;
        if row.waited <= patience {
            return if hindrance.is_some() { Verdict::Queueing } else { Verdict::Moving };
        }
        // Whatever is tried next gets `stuck_after` to work.
        (row.gained, row.waited) = (0.0, patience * (1.0 - rate));
        Verdict::Stuck { by_bodies: hindrance.is_some() }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes()
    }
}

/// None while it is under way; otherwise whether it has stopped beside its goal and not on it.
#[inline]
fn has_arrived(agent: Agent, goal: &Goal, paths: &Paths, follow: &Follow) -> Option<bool> {
    let corridor = follow.corridor(agent.slot);
    let arrived = match goal.quarry() {
        _ if agent.crossing().is_some() => false,
        None if goal.is_moving() => false,
        Some(quarry) if agent.is_distant() => {
            let left = follow.remaining(agent).unwrap_or(f64::INFINITY);
            let is_direct = left <= 2.0 * agent.pose.position.distance(goal.place.at) + 2.0;
            let is_there = follow.outline(agent.slot).finished_at() == Some(goal.place.cell);
            quarry.contact != Contact::Apart && is_direct || quarry.is_out_of_reach && is_there
        }
        Some(quarry) => match quarry.contact {
            Contact::Touching => true,
            Contact::Unseen if corridor.is_nearly_straight(agent.pose.position) => true,
            _ => {
                quarry.is_out_of_reach
                    && corridor.is_finished()
                    && corridor.end() == Some(goal.place)
            }
        },
        // A distant agent may have drifted through what has cut its route.
        None if agent.is_distant() => {
            follow.outline(agent.slot).finished_at() == Some(goal.place.cell)
                && !paths.is_stale(agent.slot)
        }
        None if agent.options.arrival_radius == 0.0 => {
            corridor.is_finished() && corridor.end() == Some(goal.place)
        }
        None => follow.distance_left(agent, goal) <= 1e-9,
    };
    arrived.then_some(goal.quarry().is_some())
}
