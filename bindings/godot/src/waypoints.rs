//! Telling which corners of its way an agent has reached.

use crate::dimension::Triple;
use worldnav::nav_agent::AgentCorner;
use worldnav::nav_core::{Cell, Point};
use worldnav::{AgentId, Navigation};

/// A corner that was dropped from farther away, in cells beside the body, was cut or planned anew.
const REACH: f64 = 1.0;

/// An agent's way as of the last frame.
#[derive(Default)]
pub(crate) struct Waypoints {
    ahead: Vec<(AgentCorner, Triple)>,
    goal: Option<Cell>,
    position: Point,
    /// The last corner that it has had ahead.
    pub(crate) end: Option<Triple>,
}

impl Waypoints {
    /// The corners that the agent has left behind since the last call, in order.
    pub(crate) fn advance(&mut self, nav: &Navigation, agent: AgentId) -> Vec<Triple> {
        let agents = nav.navigator().agents();
        let Some((status, options)) = agents.status(agent).zip(agents.options(agent)) else {
            return Vec::new();
        };
        // A new order drops corners that were not reached. The last one is told on arrival.
        if status.goal != self.goal {
            self.ahead.clear();
        }
        // No more than a second of walking, so that a teleport reaches nothing.
        let stride = status.position.distance(self.position).min(options.speed);
        (self.goal, self.position) = (status.goal, status.position);
        if agents.corners(agent).eq(self.ahead.iter().map(|it| it.0)) {
            return Vec::new();
        }
        let is_reached = |(corner, _): &(AgentCorner, Triple)| {
            agents.corners(agent).all(|other| (other.at, other.layer) != (corner.at, corner.layer))
                && corner.at.distance(status.position) <= REACH + options.radius + stride
                && status.goal != Some(corner.at.cell().on(corner.layer))
        };
        let reached = self.ahead.drain(..).take_while(is_reached).map(|it| it.1).collect();
        let points = nav.corners(agent).unwrap_or_default();
        self.ahead.extend(agents.corners(agent).zip(points.iter().map(|it| it.at)));
        self.end = self.ahead.last().map(|it| it.1).or(self.end);
        reached
    }
}
