//! How much of its speed the ground and the bends ahead leave an agent.

use crate::agent::follow::Corner;
use crate::agent::roster::Agent;
use nav_core::{Pause, Point};
use nav_stream::Reader;

/// The corners ahead that an agent brakes for.
const BENDS: usize = 8;

/// The factor on an agent's speed just now. `ahead` are its corners.
pub(crate) fn speed_factor(
    agent: Agent,
    ahead: &[Corner],
    grid: &mut Reader,
) -> Result<f64, Pause> {
    let (options, mut factor) = (agent.options, 1.0);
    if !options.terrain_speeds.is_empty() {
        let terrain = usize::from(grid.surface(agent.pose.cell)?.terrain.0);
        let name = grid.snapshot().spec().terrains.get(terrain);
        factor = name.and_then(|name| options.terrain_speeds.get(name)).copied().unwrap_or(1.0);
    }
    let Some(rate) = options.acceleration.filter(|_| options.brakes_for_bends) else {
        return Ok(factor);
    };
    let (mut from, mut way) = (agent.pose.position, 0.0);
    for [corner, after] in ahead.array_windows().take(BENDS) {
        let [before, beyond] = [from, after.at].map(|other| other.distance(corner.at));
        way += before;
        if before > 0.0 && beyond > 0.0 && corner.link.is_none() {
            let unit =
                |a: Point, b: Point, length| Point::new((b.x - a.x) / length, (b.y - a.y) / length);
            let turn = unit(from, corner.at, before).distance(unit(corner.at, after.at, beyond));
            // The turn is taken to be spread over the next segment, or over the body's width.
            let radius = beyond.min(2.0 * options.radius.max(agent.clearance())) / turn;
            factor = factor.min((rate * (radius + 2.0 * way)).sqrt() / options.speed);
        }
        from = corner.at;
    }
    Ok(factor)
}
