//! The body and manner of an agent, in the engine's units.

use crate::game::{Game, with_world};
use crate::memory::{Growing, growing, text};
use crate::status::Outcome;
use crate::{AgentId, Status, WorldId};
use std::ffi::c_char;
use worldnav::Agent;

/// The body and manner of an agent. Lengths are in engine units, and times in seconds.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct AgentOptions {
    /// The size of this struct.
    pub size: u32,
    /// Agents of one squad reserve their way cell by cell. Default 0: none.
    pub squad: u32,
    /// Its top speed. Default: a cell a second.
    pub speed: f64,
    /// How fast it gains and loses speed. Default 0: at once.
    pub acceleration: f64,
    /// The room that it keeps from other agents. Default: 0.4 cells.
    pub radius: f64,
    /// It has arrived once this much of its way is left. Default 0.
    pub arrival_radius: f64,
    /// It slows down over this last part of its way. Default 0.
    pub slowing_radius: f64,
    /// It takes corners in curves that begin up to this far before them. Default 0.
    pub rounding: f64,
    /// It counts as stuck after this long without progress. Default 3.
    pub stuck_after: f64,
    /// Decides where it can walk, with a filter or without. Default 0.
    pub profile: u8,
    /// Of two agents, the one with the lower priority gives way. Default 0.
    pub priority: u8,
    /// Whether it takes part in local avoidance. Default true.
    pub avoid: bool,
    /// Whether it walks at any angle. Default true.
    pub smooth: bool,
    /// Whether the game's physics moves it, and reports where it got to.
    pub external: bool,
    /// Whether it waits at each link for `worldnav_agent_finish_link`. An external one always does.
    pub wait_at_links: bool,
    /// How fast its facing turns, in degrees a second. Default 0: at once.
    pub turn_rate: f64,
    /// Whether it brakes for bends and rounds them as its acceleration needs, in place of
    /// `rounding`.
    pub brakes_for_bends: bool,
}

growing!(
    AgentOptions + turn_rate,
    avoid <= true,
    smooth <= true,
    external <= true,
    wait_at_links <= true,
    brakes_for_bends <= true
);

impl AgentOptions {
    fn defaults(game: &Game) -> Self {
        let (in_cells, cell) = (nav_agent::AgentOptions::default(), game.nav.cell_size());
        Self { radius: in_cells.radius * cell, ..Self::of(&Agent::new(in_cells.speed * cell), 0) }
    }

    fn of(agent: &Agent, profile: u8) -> Self {
        Self {
            size: Self::SIZE,
            squad: agent.squad.unwrap_or(0),
            speed: agent.speed.unwrap_or(0.0),
            acceleration: agent.acceleration.unwrap_or(0.0),
            radius: agent.radius.unwrap_or(0.0),
            arrival_radius: agent.arrival_radius,
            slowing_radius: agent.slowing_radius,
            rounding: agent.rounding.unwrap_or(0.0),
            stuck_after: agent.stuck_after,
            profile,
            priority: agent.priority,
            avoid: agent.avoid,
            smooth: agent.smooth,
            external: agent.external,
            wait_at_links: agent.wait_at_links,
            turn_rate: agent.turn_rate.unwrap_or(0.0),
            brakes_for_bends: agent.acceleration.is_some() && agent.rounding.is_none(),
        }
    }

    /// The caller's options; the defaults for null.
    pub(crate) unsafe fn mapped(given: *const Self, game: &Game) -> Outcome<Agent> {
        // SAFETY: the crate's contract.
        let given = unsafe { Self::read(given) }?.unwrap_or_else(|| Self::defaults(game));
        let unless_zero = |rate: f64| (rate != 0.0).then_some(rate);
        let mut agent = Agent::new(given.speed);
        (agent.profile, agent.filter) = game.walker(given.profile)?;
        agent.squad = (given.squad != 0).then_some(given.squad);
        agent.acceleration = unless_zero(given.acceleration);
        agent.radius = Some(given.radius);
        agent.arrival_radius = given.arrival_radius;
        agent.slowing_radius = given.slowing_radius;
        agent.rounding = (!given.brakes_for_bends).then_some(given.rounding);
        agent.stuck_after = given.stuck_after;
        agent.priority = given.priority;
        agent.avoid = given.avoid;
        agent.smooth = given.smooth;
        agent.external = given.external;
        agent.wait_at_links = given.wait_at_links;
        agent.turn_rate = unless_zero(given.turn_rate);
        Ok(agent)
    }
}

/// Writes the defaults, in this world's units. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agent_options_init(
    world: WorldId,
    out: *mut AgentOptions,
    size: usize,
) -> Status {
    // SAFETY: the crate's contract.
    with_world(world, |game| unsafe { AgentOptions::defaults(game).write(out, size) })
}

/// Reads an agent's options. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_agent_options(
    world: WorldId,
    agent: AgentId,
    out: *mut AgentOptions,
    size: usize,
) -> Status {
    with_world(world, |game| {
        let agent = game.nav.agent(agent.into())?;
        let profile = game.profile_of(agent.profile.clone(), agent.filter.clone())?;
        // SAFETY: the crate's contract.
        unsafe { AgentOptions::of(&agent, profile).write(out, size) }
    })
}

/// Replaces an agent's options. It keeps its order, and its speeds on terrains.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agent_configure(
    world: WorldId,
    agent: AgentId,
    options: *const AgentOptions,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let mut body = unsafe { AgentOptions::mapped(options, game) }?;
        body.terrain_speeds = game.nav.agent(agent.into())?.terrain_speeds;
        Ok(game.nav.set_agent(agent.into(), body)?)
    })
}

/// Multiplies an agent's speed on a terrain by a factor from 0.01 to 100. Its route stays the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agent_set_terrain_speed(
    world: WorldId,
    agent: AgentId,
    terrain: *const c_char,
    factor: f64,
) -> Status {
    with_world(world, |game| {
        let mut body = game.nav.agent(agent.into())?;
        // SAFETY: the crate's contract.
        body.terrain_speeds.insert(unsafe { text(terrain, "terrain") }?.into(), factor);
        Ok(game.nav.set_agent(agent.into(), body)?)
    })
}
