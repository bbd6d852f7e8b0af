//! The way of a distant agent: straight lines between the turns and portals of its route.
//!
//! Each has the length of the walk along it, since costs choose a route but don't slow anyone down.
//! No cell is read, so beyond the refined part that length is an estimate.

use super::corridor::Corridor;
use super::stops::{Stop, Way, unpack_all};
use crate::agent::cells::touches;
use crate::agent::roster::Agent;
use crate::agent::tuning::MAX_WINDING;
use crate::history::Change;
use nav_core::{Cell, CellCost, Cost, LinkId, Point, Rect};
use nav_hpa::{Hop, Layout, Route};
use nav_stream::{Profile, ProfileId};

/// Where some time along an outline has led.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drift {
    pub position: Point,
    pub layer: u8,
    /// Where it last began to walk: its position before, or the far end of a link.
    pub from: Point,
    /// The last stop that it has passed.
    pub reached: Option<Cell>,
}

/// What is left of the way to the next stop.
#[derive(Clone, Copy, Debug, Default)]
enum Ahead {
    /// It has no way.
    #[default]
    Nothing,
    /// So many cells of walking for each of the straight line.
    Walk(f32),
    /// So much of a link's cost.
    Link(f32),
    Finished,
}

#[derive(Debug, Default)]
pub(crate) struct Outline {
    start: Cell,
    stops: Vec<u8>,
    /// The stop that it heads for, or else the last; and where the one after begins in the bytes.
    next: Cell,
    read: u32,
    ahead: Ahead,
    /// The length from the next stop to the last, and what a cell of that costs on average.
    length_left: f32,
    scale: f32,
    /// The cost from the last stop to the goal, where a host leads it a piece at a time.
    beyond: f32,
}

impl Outline {
    /// Takes the corners ahead in `corridor`, and then all that is left of a route with a cost.
    pub(super) fn draw(
        &mut self,
        agent: Agent,
        profile: &Profile,
        corridor: &Corridor,
        rest: Option<(&Route, f64)>,
        bytes: &mut Vec<u8>,
    ) {
        let start = agent.pose.position.cell().on(agent.pose.layer);
        let (mut last, mut beyond) = (start, 0.0);
        bytes.clear();
        let mut add = |cell: Cell, way, length| {
            Stop { cell, way, length }.pack(std::mem::replace(&mut last, cell), bytes);
        };
        for corner in corridor.ahead() {
            let length = corner.link.map_or(0.0, |_| corner.cost);
            add(corner.cell, corner.link.map_or(Way::Walk, Way::Link), length);
        }
        if let Some((route, cost)) = rest {
            beyond = add_route(route, cost, dearest(profile), add);
        }
        let length: f64 = unpack_all(start, bytes).map(|(_, stop)| stop.length).sum();
        let near = corridor.remaining(agent.pose.position).unwrap_or(0.0);
        let cost = near - corridor.beyond.unwrap_or(0.0) + rest.map_or(0.0, |it| it.1) - beyond;
        let mut stops = std::mem::take(&mut self.stops);
        stops.clear();
        stops.reserve_exact(bytes.len());
        stops.extend_from_slice(bytes);
        *self = Self {
            start,
            stops,
            next: start,
            length_left: length as f32,
            scale: if length > 0.0 { (cost / length) as f32 } else { 1.0 },
            beyond: beyond as f32,
            ..Self::default()
        };
        self.pass_stop();
    }

    /// Keeps the memory.
    pub(super) fn clear(&mut self) {
        self.stops.clear();
        (self.read, self.ahead) = (0, Ahead::Nothing);
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self.ahead, Ahead::Nothing)
    }

    /// The stop that it heads for.
    #[inline]
    pub(crate) fn next(&self) -> Option<Cell> {
        matches!(self.ahead, Ahead::Walk(_) | Ahead::Link(_)).then_some(self.next)
    }

    /// Its last stop, once it has passed that.
    #[inline]
    pub(crate) fn finished_at(&self) -> Option<Cell> {
        matches!(self.ahead, Ahead::Finished).then_some(self.next)
    }

    /// The stops ahead, each with the link that leads there.
    pub(crate) fn ahead(&self) -> impl Iterator<Item = (Cell, Option<LinkId>)> {
        let after = unpack_all(self.next, &self.stops[self.read as usize..]).count();
        let stops = || unpack_all(self.start, &self.stops).map(|(_, it)| (it.cell, it.link()));
        stops().skip(stops().count() - after - usize::from(self.next().is_some()))
    }

    /// The estimated cost from `position` to the goal.
    pub(super) fn remaining(&self, position: Point) -> Option<f64> {
        let length = match self.ahead {
            Ahead::Nothing => return None,
            Ahead::Walk(winding) => position.distance(self.next.centre()) as f32 * winding,
            Ahead::Link(left) => left,
            Ahead::Finished => return Some(self.beyond.into()),
        };
        Some(((length + self.length_left) * self.scale + self.beyond).into())
    }

    /// Whether `change` may have cut it or made it dearer, and the work of finding out.
    pub(crate) fn is_harmed(
        &self,
        change: &Change,
        profile: ProfileId,
        layout: &Layout,
    ) -> (bool, u64) {
        let Some(commit) = &change.commit else { return (true, 1) };
        let (areas, clusters) = (commit.areas(profile), commit.clusters(profile));
        let is_changed = |area: Rect| areas.iter().any(|it| it.intersection(area).is_some());
        let is_harmed = unpack_all(self.start, &self.stops).any(|(from, stop)| match stop.way {
            Way::Walk => {
                areas.iter().any(|it| touches(from.centre(), stop.cell.centre(), it.grown(1)))
            }
            Way::Link(_) => is_changed(from.into()) || is_changed(stop.cell.into()),
            // A hop to the goal ends at no portal, so it can be cut while its cluster stays the same.
            Way::Hop(level) => {
                clusters.binary_search(&layout.id(from, level)).is_ok()
                    || level == 0 && is_changed(from.leaf().rect())
            }
        });
        (is_harmed, 2 + self.stops.len() as u64 / 8)
    }

    /// Goes on from a position by `length` cells of walking.
    #[inline]
    pub(super) fn drift(&mut self, position: Point, layer: u8, mut length: f64) -> Drift {
        let mut drift = Drift { position, layer, from: position, reached: None };
        loop {
            let to = self.next.centre();
            let needed = match &mut self.ahead {
                Ahead::Nothing | Ahead::Finished => break,
                Ahead::Walk(winding) => {
                    let needed = drift.position.distance(to) * f64::from(*winding);
                    if needed > length {
                        drift.position = drift.position.towards(to, length / needed);
                        break;
                    }
                    needed
                }
                // It waits at the far end. From anywhere else, a new plan would begin the link again.
                Ahead::Link(left) => {
                    drift.from = to;
                    std::mem::replace(left, (*left - length as f32).max(0.0)).into()
                }
            };
            (drift.position, drift.layer, drift.reached) = (to, self.next.layer, Some(self.next));
            length -= needed;
            if length < 0.0 {
                break;
            }
            self.pass_stop();
        }
        drift
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.stops.capacity()
    }

    fn pass_stop(&mut self) {
        let mut rest = &self.stops[self.read as usize..];
        let Some(stop) = Stop::unpack(self.next, &mut rest) else {
            return self.ahead = Ahead::Finished;
        };
        let straight = self.next.centre().distance(stop.cell.centre());
        self.ahead = match stop.way {
            Way::Link(_) => Ahead::Link(stop.length as f32),
            _ => Ahead::Walk(if straight > 0.0 { (stop.length / straight) as f32 } else { 1.0 }),
        };
        (self.next, self.read) = (stop.cell, (self.stops.len() - rest.len()) as u32);
        self.length_left = (self.length_left - stop.length as f32).max(0.0);
    }
}

/// Adds the stops of `route`, which has `cost`. The answer is the part of that beyond them all.
fn add_route(route: &Route, cost: f64, dearest: f64, mut add: impl FnMut(Cell, Way, f64)) -> f64 {
    let turns = route.path().waypoints().iter().chain(route.draft().waypoints());
    let pairs = turns.clone().zip(turns.skip(1));
    let walks = pairs.clone().filter(|(_, to)| to.link.is_none());
    let walked: f64 = walks.map(|(from, to)| from.cell.centre().distance(to.cell.centre())).sum();
    let hopped: f64 = route.hops().iter().map(|hop| f64::from(hop.cost)).sum();
    // Turns carry no costs, so the links among them share what the rest leaves of the whole.
    let spare = (cost - walked - hopped).max(0.0);
    let links = pairs.clone().filter(|(_, to)| to.link.is_some()).count();
    for (from, to) in pairs {
        match to.link {
            Some(link) => add(to.cell, Way::Link(link), spare / links as f64),
            None if from.cell != to.cell => add(to.cell, Way::Walk, 0.0),
            None => {}
        }
    }
    let mut entry = None;
    for hop in route.hops() {
        let (exit, way) = (rate_at_exit(hop), Way::Hop(hop.cluster.level));
        let rate = entry.into_iter().chain(exit).reduce(f64::max).unwrap_or(dearest);
        if let Some(link) = hop.link {
            add(hop.to, way, walk_length([hop.from, hop.to], hop.cost - hop.toll, rate, dearest));
            add(hop.next, Way::Link(link), hop.toll.into());
        } else {
            add(hop.next, way, walk_length([hop.from, hop.next], hop.cost, rate, dearest));
        }
        entry = exit;
    }
    if route.is_complete() {
        add(route.goal(), Way::Walk, 0.0);
    }
    if route.path().steps() + route.draft().steps() == 0 { spare } else { 0.0 }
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
