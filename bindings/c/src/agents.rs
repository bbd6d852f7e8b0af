//! Orders that name cells, or no place at all. None of them reads a file, except in lockstep.

use crate::game::with_world;
use crate::memory::{array, for_each_agent, required};
use crate::{AgentId, AgentOptions, Cell, Status, Vec3, WorldId};
use nav_agent::AgentCommand;
use nav_stream::ProfileId;
use std::mem::MaybeUninit;

/// Adds an agent on a cell's centre. If the cell is blocked, it steps out. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agent_spawn(
    world: WorldId,
    at: Cell,
    options: *const AgentOptions,
    out: Option<&mut MaybeUninit<AgentId>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let options = game.nav.agent_in_cells(unsafe { AgentOptions::mapped(options, game) }?)?;
        required(out, "out")?.write(game.cells().spawn(at.checked()?, options)?.into());
        Ok(())
    })
}

/// Removes an agent.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_agent_remove(world: WorldId, agent: AgentId) -> Status {
    with_world(world, |game| Ok(game.nav.remove_agent(agent.into())?))
}

/// Sends each agent to its goal. Repeating an order changes nothing. If one is refused the others
/// still go, and the status is that of the first refusal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agents_send(
    world: WorldId,
    agents: *const AgentId,
    goals: *const Cell,
    count: usize,
) -> Status {
    with_world(world, |game| {
        let send =
            |agent: AgentId, goal: Cell| Ok(game.cells().send(agent.into(), goal.checked()?)?);
        // SAFETY: the crate's contract.
        unsafe { for_each_agent(agents, (goals, "goals"), count, send) }
    })
}

/// Sends agents to places of their own round one cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agents_send_group(
    world: WorldId,
    agents: *const AgentId,
    count: usize,
    to: Cell,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let agents = unsafe { array(agents, count, "agents") }?;
        let agents = agents.iter().map(|&agent| agent.into()).collect();
        game.order(AgentCommand::SendGroup { agents, to: to.checked()? })
    })
}

/// Tells where physics has moved the feet of external agents. Unlike `worldnav_agents_place` it
/// reads no file, and takes any position. Refusals count as for `worldnav_agents_send`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agents_report(
    world: WorldId,
    agents: *const AgentId,
    positions: *const Vec3,
    count: usize,
) -> Status {
    with_world(world, |game| {
        let mut floors = game.world().snapshot().reader(ProfileId::DEFAULT);
        floors.set_blocking(game.cells().config().lockstep);
        let report = |agent: AgentId, position: Vec3| {
            let at = game.units.point(position)?;
            let height = game.units.positions.to_height(position.checked()?);
            let layer = match floors.floor_under(at, height) {
                Ok(Some(floor)) => floor.layer,
                _ => game.status(agent)?.layer,
            };
            game.order(AgentCommand::Report { agent: agent.into(), at, layer })
        };
        // SAFETY: the crate's contract.
        unsafe { for_each_agent(agents, (positions, "positions"), count, report) }
    })
}

/// Has an agent follow another until its next order. With `intercept` it aims at where the two
/// will meet. To chase a player, spawn an external agent for them.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_agent_chase(
    world: WorldId,
    agent: AgentId,
    target: AgentId,
    intercept: bool,
) -> Status {
    let (agent, target) = (agent.into(), target.into());
    with_world(world, |game| game.order(AgentCommand::Chase { agent, target, intercept }))
}

/// Has an agent stand where it is.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_agent_stop(world: WorldId, agent: AgentId) -> Status {
    with_world(world, |game| Ok(game.nav.stop(agent.into())?))
}

/// Puts an agent on a cell's centre. It keeps its destination.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_agent_teleport(world: WorldId, agent: AgentId, to: Cell) -> Status {
    with_world(world, |game| {
        game.order(AgentCommand::Teleport { agent: agent.into(), to: to.checked()? })
    })
}

/// Shoves an agent at the next update, as far as the walls allow.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_agent_push(world: WorldId, agent: AgentId, by: Vec3) -> Status {
    with_world(world, |game| Ok(game.nav.push(agent.into(), by.into())?))
}

/// Puts an agent that waits at a link on the far end.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_agent_finish_link(world: WorldId, agent: AgentId) -> Status {
    with_world(world, |game| Ok(game.nav.finish_link(agent.into())?))
}
