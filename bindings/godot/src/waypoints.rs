//! Telling which corners of its way an agent has reached.

use nav_agent::{AgentCorner, AgentId, Navigator};
use nav_core::{Cell, Point};

/// A corner that was dropped from farther away, in cells beside the body, was cut or planned anew.
const REACH: f64 = 1.0;

/// An agent's way as of the last frame.
#[derive(Default)]
pub(crate) struct Waypoints {
    ahead: Vec<AgentCorner>,
    goal: Option<Cell>,
    position: Point,
}

impl Waypoints {
    /// The corners that the agent has left behind since the last call, in order.
    pub(crate) fn advance(
        &mut self,
        navigator: &Navigator,
        agent: AgentId,
        has_arrived: bool,
    ) -> Vec<AgentCorner> {
        let agents = navigator.agents();
        let Some((status, options)) = agents.status(agent).zip(agents.options(agent)) else {
            return Vec::new();
        };
        // A stop or a new order drops corners that were not reached; an arrival doesn't.
        if status.goal != self.goal && !has_arrived {
            self.ahead.clear();
        }
        // No more than a second of walking, so that a teleport reaches nothing.
        let stride = status.position.distance(self.position).min(options.speed);
        let is_reached = |corner: &AgentCorner| {
            agents.corners(agent).all(|other| (other.at, other.layer) != (corner.at, corner.layer))
                && corner.at.distance(status.position) <= REACH + options.radius + stride
        };
        let reached = self.ahead.drain(..).take_while(is_reached).collect();
        self.ahead.extend(agents.corners(agent));
        (self.goal, self.position) = (status.goal, status.position);
        reached
    }
}
