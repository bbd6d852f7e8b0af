//! Agents: adding them, giving them orders, and reading their poses.

use super::{Navigation, cell_side, finite, variant};
use nav_agent::{
    AgentCommand, AgentError, AgentId, AgentOptions, AgentPose, Applied, Corner, Error, Motion,
    Order, Target,
};
use nav_core::Transform;
use nav_stream::Filter;
use std::collections::BTreeMap;

/// The top speed that avoidance expects of a body that the game drives, in metres a second.
const EXTERNAL_SPEED: f64 = 5.0;

/// The body and manner of an agent. Start from [`new`](Self::new) and set what applies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// Its top speed as seen from above, in units a second. Default for an external one: 5 m/s.
    pub speed: Option<f64>,
    /// The name of the profile that decides where it can walk. Default none: `default`.
    pub profile: Option<String>,
    /// The room that it keeps from other agents. Default none: its profile's radius.
    pub radius: Option<f64>,
    /// The tagged areas and links that it keeps out of, or pays more for.
    pub filter: Filter,
    /// Whether the game moves it: apply its pose's `desired_velocity`, or the player's input, and
    /// then [`place`](Navigation::place) it. Default false.
    pub external: bool,
    /// How fast it gains and loses speed. Default none: at once.
    pub acceleration: Option<f64>,
    /// It takes corners in curves that begin up to this far before them, at full speed. Default
    /// none: with an acceleration, it rounds corners as that needs, and brakes for them.
    pub rounding: Option<f64>,
    /// How fast its facing turns, in degrees a second. Default none: at once.
    pub turn_rate: Option<f64>,
    /// Factors on its speed, from 0.01 to 100, by the name of the terrain under it.
    pub terrain_speeds: BTreeMap<String, f64>,
    /// It has arrived with this much of its way left. Default 0.
    pub arrival_radius: f64,
    /// It slows down over this last part of its way. Default 0.
    pub slowing_radius: f64,
    /// It counts as stuck after this many seconds without progress. Default 3.
    pub stuck_after: f64,
    /// Whether it walks at any angle, or else from centre to centre of the cells. Default true.
    pub smooth: bool,
    /// Agents with the same number and profile reserve their way cell by cell. Default none.
    pub squad: Option<u32>,
    /// Whether it steers round others. Default true.
    pub avoid: bool,
    /// Of two that meet, the one with the lower priority gives way. Default 0.
    pub priority: u8,
    /// Whether it stops before each link until [`finish_link`](Navigation::finish_link), so that the
    /// game can play a climb. Default false.
    pub wait_at_links: bool,
}

impl Agent {
    /// One that walks at `speed` units a second.
    pub fn new(speed: f64) -> Self {
        Self { speed: Some(speed), external: false, ..Self::external() }
    }

    /// One that the game moves, such as the player.
    pub fn external() -> Self {
        Self {
            speed: None,
            profile: None,
            radius: None,
            filter: Filter::default(),
            external: true,
            acceleration: None,
            rounding: None,
            turn_rate: None,
            terrain_speeds: BTreeMap::new(),
            arrival_radius: 0.0,
            slowing_radius: 0.0,
            stuck_after: AgentOptions::default().stuck_after,
            smooth: true,
            squad: None,
            avoid: true,
            priority: 0,
            wait_at_links: false,
        }
    }

    /// The same with another profile.
    #[must_use]
    pub fn with_profile(self, name: impl Into<String>) -> Self {
        Self { profile: Some(name.into()), ..self }
    }

    /// The same with another filter.
    #[must_use]
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// The same with a turn rate, in degrees a second.
    #[must_use]
    pub fn with_turn_rate(self, degrees: f64) -> Self {
        Self { turn_rate: Some(degrees), ..self }
    }

    /// The same with an acceleration, in units a second squared.
    #[must_use]
    pub fn with_acceleration(self, rate: f64) -> Self {
        Self { acceleration: Some(rate), ..self }
    }
}

/// Agents. Each method fails for a stale handle, and for a number that is NaN or out of range.
impl Navigation {
    /// Adds an agent exactly at `at` if it fits there, and else at the nearest place on that floor.
    ///
    /// # Errors
    /// Also if no floor is near, or the world lacks its profile, a terrain or a tag.
    pub fn add_agent(&mut self, at: [f64; 3], agent: Agent) -> Result<AgentId, Error> {
        let options = self.agent_in_cells(agent)?;
        variant!(Applied::Agent, self.navigator.apply(AgentCommand::Add { at, options }))
    }

    /// Removes an agent. Those that chase it stop.
    pub fn remove_agent(&mut self, agent: AgentId) -> Result<(), Error> {
        self.order(AgentCommand::Remove(agent))
    }

    /// An agent's body and manner, to change and hand to [`set_agent`](Self::set_agent).
    pub fn agent(&self, agent: AgentId) -> Result<Agent, Error> {
        let mut it =
            self.navigator.agents().options(agent).ok_or(AgentError::Stale(agent))?.clone();
        it.scale(cell_side(self.spec()));
        let has_own_rounding =
            !it.brakes_for_bends && (it.acceleration.is_some() || it.rounding > 0.0);
        Ok(Agent {
            speed: Some(it.speed),
            profile: it.profile,
            radius: Some(it.radius),
            filter: it.filter,
            external: it.motion == Motion::External,
            acceleration: it.acceleration,
            rounding: has_own_rounding.then_some(it.rounding),
            turn_rate: it.turn_rate,
            terrain_speeds: it.terrain_speeds,
            arrival_radius: it.arrival_radius,
            slowing_radius: it.slowing_radius,
            stuck_after: it.stuck_after,
            smooth: it.smooth,
            squad: it.squad,
            avoid: it.avoid,
            priority: it.priority,
            wait_at_links: it.wait_at_links,
        })
    }

    /// Gives an agent another body or manner, as when it has found a key. It keeps its order.
    pub fn set_agent(&mut self, id: AgentId, agent: Agent) -> Result<(), Error> {
        let options = self.agent_in_cells(agent)?;
        self.order(AgentCommand::Configure { agent: id, options })
    }

    /// Says where the game has moved an external agent, or puts any other there. It keeps its order.
    ///
    /// # Errors
    /// Also if no floor is near the point, or under an external agent.
    pub fn place(&mut self, agent: AgentId, at: [f64; 3]) -> Result<(), Error> {
        self.order(AgentCommand::Place { agent, at })
    }

    /// Sends an agent to a point, or gives it any other [`Order`]. It may be repeated in every
    /// frame. If the goal can't be reached, the agent walks as near as it can.
    pub fn go(&mut self, agent: AgentId, order: impl Into<Order>) -> Result<(), Error> {
        self.order(AgentCommand::Go { agent, order: order.into() })
    }

    /// Has an agent follow another until it gets a new order.
    pub fn chase(&mut self, agent: AgentId, target: AgentId) -> Result<(), Error> {
        self.go(agent, target)
    }

    /// Sends an agent to whichever of `points` is the cheapest to walk to.
    pub fn go_to_nearest(&mut self, agent: AgentId, points: &[[f64; 3]]) -> Result<(), Error> {
        self.go(agent, Target::Nearest(points.to_vec()))
    }

    /// Sends an agent to a place at `distance` from a threat. Repeat it when the threat has moved.
    pub fn flee(&mut self, agent: AgentId, from: [f64; 3], distance: f64) -> Result<(), Error> {
        self.go(agent, Target::Away { from, distance })
    }

    /// Has an agent walk round `points` for ever, and stand for `pause` seconds at each.
    pub fn patrol(&mut self, agent: AgentId, points: &[[f64; 3]], pause: f64) -> Result<(), Error> {
        self.go(agent, Target::Patrol { points: points.to_vec(), pause })
    }

    /// Has an agent stand where it is.
    pub fn stop(&mut self, agent: AgentId) -> Result<(), Error> {
        self.order(AgentCommand::Stop(agent))
    }

    /// Turns an agent at once, as to the way that its character faces when it is added.
    pub fn face(&mut self, agent: AgentId, direction: [f64; 3]) -> Result<(), Error> {
        self.order(AgentCommand::Face { agent, direction })
    }

    /// Shoves an agent along the floor at the next update, as far as the walls allow.
    pub fn push(&mut self, agent: AgentId, by: [f64; 3]) -> Result<(), Error> {
        let mut centred = self.spec().space;
        centred.origin = [0.0; 3];
        let by = Transform::new(centred, self.spec().cell_size).to_point(finite(by)?);
        self.order(AgentCommand::Push { agent, by })
    }

    /// Puts an agent that waits at a link on the far end.
    ///
    /// # Errors
    /// Also if it isn't at a link.
    pub fn finish_link(&mut self, agent: AgentId) -> Result<(), Error> {
        self.order(AgentCommand::FinishLink(agent))
    }

    /// Where an agent is, which way it faces, and what it is doing.
    pub fn pose(&self, agent: AgentId) -> Result<AgentPose, Error> {
        Ok(self.navigator.pose(agent).ok_or(AgentError::Stale(agent))?)
    }

    /// Every agent, in an order that depends only on the calls made.
    pub fn poses(&self) -> impl Iterator<Item = (AgentId, AgentPose)> {
        self.navigator.agents().iter().filter_map(|(id, _)| Some((id, self.navigator.pose(id)?)))
    }

    /// The corners ahead of an agent, for about the next 16 to 80 cells.
    pub fn corners(&self, agent: AgentId) -> Result<Vec<Corner>, Error> {
        Ok(self.navigator.corners(agent).ok_or(AgentError::Stale(agent))?)
    }

    /// The estimated [cost](nav_stream::WorldPath::cost) of the rest of an agent's way, while it has
    /// one. On plain ground that is its length.
    pub fn remaining(&self, agent: AgentId) -> Result<Option<f64>, Error> {
        let status = self.navigator.agents().status(agent).ok_or(AgentError::Stale(agent))?;
        Ok(status.remaining.map(|cost| cost * self.cell_size()))
    }

    /// An agent's options as the [navigator's](Self::navigator_mut) commands take them.
    pub fn agent_in_cells(&self, agent: Agent) -> Result<AgentOptions, Error> {
        let (spec, profile) = (self.spec(), self.profile(agent.profile.as_deref())?);
        let (metre, side) = (spec.space.units_per_metre, cell_side(spec));
        let speed = agent.speed.unwrap_or(EXTERNAL_SPEED * metre);
        let radius = agent.radius.unwrap_or(spec.profiles[profile.index()].body.radius * metre);
        // Checked here too, so that the error is in the game's units.
        for (name, value, most) in
            [("speed", speed, nav_agent::MAX_SPEED), ("radius", radius, nav_core::MAX_RADIUS)]
        {
            if !(0.0..=most).contains(&(value / side)) {
                return Err(
                    AgentError::OutOfRange { name, value, min: 0.0, max: most * side }.into()
                );
            }
        }
        let mut options = AgentOptions::with_speed(speed);
        (options.profile, options.radius, options.filter) = (agent.profile, radius, agent.filter);
        options.motion = if agent.external { Motion::External } else { Motion::Simulated };
        (options.acceleration, options.turn_rate) = (agent.acceleration, agent.turn_rate);
        if let Some(rounding) = agent.rounding {
            options.rounding = rounding;
        } else if let Some(rate) = agent.acceleration {
            (options.rounding, options.brakes_for_bends) = ((speed * speed / rate).min(1e6), true);
        }
        (options.terrain_speeds, options.arrival_radius) =
            (agent.terrain_speeds, agent.arrival_radius);
        (options.avoid, options.priority) = (agent.avoid, agent.priority);
        (options.slowing_radius, options.stuck_after) = (agent.slowing_radius, agent.stuck_after);
        (options.smooth, options.squad) = (agent.smooth, agent.squad);
        options.wait_at_links = agent.wait_at_links;
        options.scale(1.0 / side);
        options.radius = radius / side;
        Ok(options)
    }
}
