//! Moving corners sideways into an agent's lane.
//!
//! Every shortest way touches the same corners of walls. So each corner is pushed out across the
//! room that is there, by the agent's share of it. The cells of the corridor stay as they are.

use super::corridor::Corner;
use super::pull::segment_cost;
use crate::agent::cells::{cast, is_layered, room_across};
use crate::agent::paths::Lane;
use crate::agent::tuning::{LANE_SLOPE, MAX_LANE_COST};
use nav_core::{Budget, Pause, Point};
use nav_stream::Reader;

/// Cells under which a shift isn't worth its rays.
const LEAST_SHIFT: f64 = 0.5;

/// A direction across the way, and the cells to go in it.
pub(super) type Shift = (Point, f64);

/// Shifts all `corners` but the first, and but the last if the route `ends` there. `from` is where
/// the agent will be in place of the first. False if it has to pass the first after all.
pub(super) fn spread(
    (from, corners): (Corner, &mut [Corner]),
    (lane, clearance, ends): (Lane, f64, bool),
    shifts: &mut Vec<Shift>,
    grid: &mut Reader,
    budget: &mut Budget,
) -> Result<bool, Pause> {
    shifts.clear();
    shifts.push(Shift::default());
    for index in 1..corners.len() {
        let (before, corner, after) = (corners[index - 1], corners[index], corners.get(index + 1));
        let is_fixed = corner.link.is_some() || after.map_or(ends, |it| it.link.is_some());
        let right = right_of(before.at, corner.at, after.map_or(corner.at, |it| it.at));
        shifts.push(match right.filter(|_| !is_fixed) {
            Some((right, mitre)) => {
                let front = f64::from(lane.front) * mitre;
                let [low, high] =
                    room_across(grid, corner.place(), right, front, clearance, budget)?;
                (right, low + f64::from(lane.share) * (high - low))
            }
            None => Shift::default(),
        });
    }
    // It begins to close in well before a gap, and fans out gently after one.
    let mut ease = |index: usize, other: usize| {
        let play = LANE_SLOPE * corners[index].at.distance(corners[other].at);
        let (near, shift) = (shifts[other].1, &mut shifts[index].1);
        *shift = shift.clamp((near - play).min(0.0), (near + play).max(0.0));
    };
    (1..corners.len().saturating_sub(1)).rev().for_each(|index| ease(index, index + 1));
    (2..corners.len()).for_each(|index| ease(index, index - 1));

    let (mut last, mut skips_first) = (from, true);
    let mut plain = corners[0];
    for index in 1..corners.len() {
        let (corner, (right, shift)) = (corners[index], shifts[index]);
        let rate = corner.cost / plain.at.distance(corner.at).max(f64::MIN_POSITIVE);
        let mut found = None;
        for shift in [shift, shift / 2.0, 0.0] {
            let mut to = corner;
            if shift.abs() >= LEAST_SHIFT {
                let at = Point::new(corner.at.x + right.x * shift, corner.at.y + right.y * shift);
                let sight = cast(grid, (corner.at, corner.cell.layer), at, clearance, budget)?;
                (to.at, to.cell, to.is_wide) = (sight.end, sight.cell, true);
            } else if last.at == plain.at {
                found = Some(corner);
                break;
            }
            // Whatever becomes of the next corner, its old place has to stay in sight.
            let next = corners.get(index + 1).filter(|_| to.is_wide);
            let limit = |from: Point, to: Point| MAX_LANE_COST * rate * from.distance(to) + 1e-6;
            let cost = segment_cost(grid, &last, &to, clearance, budget)?;
            if let Some(cost) = cost.filter(|&it| !to.is_wide || it <= limit(last.at, to.at))
                && next
                    .map_or(Ok(Some(0.0)), |it| segment_cost(grid, &to, it, clearance, budget))?
                    .is_some()
            {
                let is_layered = to.link.is_none() && is_layered(grid, last.cell, to.cell)?;
                found = Some(Corner { cost, is_layered, ..to });
                break;
            }
        }
        // Only `from` was not made sure of.
        skips_first &= found.is_some();
        (plain, corners[index]) = (corner, found.unwrap_or(corner));
        last = corners[index];
    }
    Ok(skips_first)
}

/// The direction to the right of a way through three points, and how much wider a front is along
/// that at a bend. None where it turns back.
fn right_of(before: Point, at: Point, after: Point) -> Option<(Point, f64)> {
    let unit = |from: Point, to: Point| {
        let length = from.distance(to).max(f64::MIN_POSITIVE);
        Point::new((to.x - from.x) / length, (to.y - from.y) / length)
    };
    let (a, b) = (unit(before, at), unit(at, after));
    let sum = Point::new(-(a.y + b.y), a.x + b.x);
    let length = sum.distance(Point::default());
    let mitre = if at == after { 1.0 } else { (2.0 / length).min(std::f64::consts::SQRT_2) };
    (length > 0.1).then(|| (unit(Point::default(), sum), mitre))
}
