//! The corridor of a distant agent: straight lines between the turns and portals of its route.
//!
//! A corner's cost is here the length of the walk to it, since costs choose a route but don't slow
//! anyone down. No cell is read, so beyond the refined part that length is an estimate.

use super::corridor::{Corner, Corridor};
use crate::agent::roster::{Agent, Place};
use crate::agent::tuning::MAX_WINDING;
use nav_core::{Cell, CellCost, Cost, LinkId, Point};
use nav_hpa::{Hop, Route};
use nav_stream::Profile;

/// Where some time along an outline has led.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drift {
    pub position: Point,
    pub layer: u8,
    /// Where it last began to walk: its position before, or the far end of a link.
    pub from: Point,
    /// The last corner that it has passed.
    pub reached: Option<Cell>,
}

impl Corridor {
    /// Appends corners for all that is left of `route`, which costs `cost`.
    pub(super) fn outline(&mut self, agent: Agent, profile: &Profile, rest: Option<(&Route, f64)>) {
        let (before, corners) = (
            self.remaining(agent.pose.position).unwrap_or(0.0) - self.beyond.unwrap_or(0.0),
            &mut self.corners,
        );
        corners.drain(..self.next.min(corners.len()));
        corners.insert(0, Corner::at(agent.place()));
        for index in 1..corners.len() {
            let length = corners[index - 1].at.distance(corners[index].at);
            corners[index].cost = corners[index].link.map_or(length, |_| corners[index].cost);
        }
        if let Some((route, cost)) = rest {
            append_route(corners, route, cost, dearest(profile));
        }
        (self.next, self.beyond) = (1, None);
        self.sum_up();
        let (length, cost) =
            (self.corners[0].cost_left, before + rest.map_or(0.0, |(_, cost)| cost));
        self.scale = if length > 0.0 { cost / length } else { 1.0 };
    }

    /// Goes on from `here` by `length` cells of walking.
    pub(super) fn drift(&mut self, here: Place, layer: u8, mut length: f64) -> Drift {
        let mut drift = Drift { position: here.at, layer, from: here.at, reached: None };
        while let Some(&corner) = self.ahead().first() {
            let whole = self.corners[self.next - 1].at.distance(corner.at);
            let winding = if whole > 0.0 { corner.cost / whole } else { 1.0 };
            let needed =
                corner.link.map_or(drift.position.distance(corner.at) * winding, |_| corner.cost);
            if corner.link.is_some() {
                // It waits at the far end. From anywhere else, a new plan would begin the link again.
                (drift.from, self.corners[self.next].cost) =
                    (corner.at, (needed - length).max(0.0));
            } else if needed > length {
                drift.position = drift.position.towards(corner.at, length / needed);
                break;
            }
            (drift.position, drift.layer, drift.reached) =
                (corner.at, corner.cell.layer, Some(corner.cell));
            length -= needed;
            if length < 0.0 {
                break;
            }
            self.next += 1;
        }
        drift
    }
}

fn append_route(corners: &mut Vec<Corner>, route: &Route, cost: f64, dearest: f64) {
    let turns = route.path().waypoints().iter().skip(1).chain(route.draft().waypoints());
    corners.reserve_exact(turns.clone().count() + route.hops().len() + 1);
    let first = corners.len();
    turns.for_each(|turn| append(corners, turn.cell, turn.link, 0.0));
    // Turns carry no costs, so the links among them share what the rest leaves of the whole.
    let walked: f64 = corners[first..].iter().map(|corner| corner.cost).sum();
    let hopped: f64 = route.hops().iter().map(|hop| f64::from(hop.cost)).sum();
    let links = corners[first..].iter().filter(|corner| corner.link.is_some()).count();
    for corner in corners[first..].iter_mut().filter(|corner| corner.link.is_some()) {
        corner.cost = (cost - walked - hopped).max(0.0) / links as f64;
    }
    let mut entry = None;
    for hop in route.hops() {
        let exit = rate_at_exit(hop);
        let rate = entry.into_iter().chain(exit).reduce(f64::max).unwrap_or(dearest);
        if hop.link.is_some() {
            append(
                corners,
                hop.to,
                None,
                walk_length([hop.from, hop.to], hop.cost - hop.toll, rate, dearest),
            );
            append(corners, hop.next, hop.link, hop.toll.into());
        } else {
            append(
                corners,
                hop.next,
                None,
                walk_length([hop.from, hop.next], hop.cost, rate, dearest),
            );
        }
        entry = exit;
    }
    append(corners, route.goal(), None, 0.0);
}

/// Adds a corner. A walk there is no shorter than the straight line.
fn append(corners: &mut Vec<Corner>, cell: Cell, link: Option<LinkId>, length: f64) {
    let straight = corners[corners.len() - 1].at.distance(cell.centre());
    let cost = if link.is_some() { length } else { length.max(straight) };
    corners.push(Corner { link, cost, ..Corner::at(cell) });
}

/// The cost of the ground at which a hop leaves its cluster.
fn rate_at_exit(hop: &Hop) -> Option<f64> {
    let step = hop.to.centre().distance(hop.next.centre());
    (hop.link.is_none() && step > 0.0 && hop.toll > 0.0).then(|| f64::from(hop.toll) / step)
}

/// The length of a walk that has `cost`, over ground that costs `rate` at its ends. What that
/// leaves unexplained is winding, unless dearer ground may lie between.
fn walk_length([from, to]: [Cell; 2], cost: f32, rate: f64, dearest: f64) -> f64 {
    let straight = from.centre().distance(to.centre());
    let zigzag = Cost::octile(from, to, CellCost::GROUND).to_f64() - straight;
    let length = f64::from(cost) / rate - zigzag;
    if dearest > rate * MAX_WINDING { length.min(straight * MAX_WINDING) } else { length }
}

/// The most that a cell of bare ground costs.
fn dearest(profile: &Profile) -> f64 {
    let terrain =
        profile.costs.values().copied().filter(|cost| cost.is_finite()).fold(1.0, f64::max);
    terrain * (1.0 + profile.body.slope_cost)
}
