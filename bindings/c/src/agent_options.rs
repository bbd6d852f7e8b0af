//! The body and manner of an agent, in the engine's units.

use crate::game::{Game, with_world};
use crate::memory::{Growing, growing};
use crate::status::Outcome;
use crate::{Status, WorldId};
use nav_agent::Motion;
use nav_stream::ProfileId;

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
    /// Decides where it can walk. Default 0.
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
}

growing!(AgentOptions, avoid <= true, smooth <= true, external <= true, wait_at_links <= true);

impl AgentOptions {
    /// For cells of `cell` engine units.
    fn defaults(cell: f64) -> Self {
        let options = nav_agent::AgentOptions::default();
        Self {
            size: Self::SIZE,
            squad: 0,
            speed: options.speed * cell,
            acceleration: 0.0,
            radius: options.radius * cell,
            arrival_radius: options.arrival_radius * cell,
            slowing_radius: options.slowing_radius * cell,
            rounding: options.rounding * cell,
            stuck_after: options.stuck_after,
            profile: 0,
            priority: options.priority,
            avoid: options.avoid,
            smooth: options.smooth,
            external: false,
            wait_at_links: options.wait_at_links,
        }
    }

    /// The caller's options as the navigator takes them; the defaults for null.
    pub(crate) unsafe fn in_cells(
        given: *const Self,
        game: &Game,
    ) -> Outcome<nav_agent::AgentOptions> {
        let mut options = nav_agent::AgentOptions::default();
        // SAFETY: the crate's contract.
        let Some(given) = unsafe { Self::read(given) }? else { return Ok(options) };
        let (id, cell) = (ProfileId(given.profile), game.units.cell);
        let profile = game.navigator.world().spec().profiles.get(id.index());
        let profile = profile.ok_or(nav_agent::Error::UnknownProfile(id))?;
        options.profile = (id != ProfileId::DEFAULT).then(|| profile.name.clone());
        options.squad = (given.squad != 0).then_some(given.squad);
        options.speed = given.speed / cell;
        options.acceleration = (given.acceleration != 0.0).then_some(given.acceleration / cell);
        options.radius = given.radius / cell;
        options.arrival_radius = given.arrival_radius / cell;
        options.slowing_radius = given.slowing_radius / cell;
        options.rounding = given.rounding / cell;
        options.stuck_after = given.stuck_after;
        options.priority = given.priority;
        options.avoid = given.avoid;
        options.smooth = given.smooth;
        options.motion = if given.external { Motion::External } else { Motion::Simulated };
        options.wait_at_links = given.wait_at_links;
        Ok(options)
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
    with_world(world, |game| unsafe { AgentOptions::defaults(game.units.cell).write(out, size) })
}
