//! Orders to agents. None of them reads a file, except in lockstep.

use crate::game::{Game, with_world};
use crate::memory::{array, required};
use crate::status::Outcome;
use crate::{AgentId, AgentOptions, Cell, Status, Vec3, WorldId};
use nav_agent::{AgentCommand, AgentError, AgentStatus};
use std::mem::MaybeUninit;

impl Game {
    pub(crate) fn agent(&self, agent: AgentId) -> Outcome<AgentStatus> {
        let status = self.navigator.agents().status(agent.into());
        Ok(status.ok_or(nav_agent::Error::Agent(AgentError::Stale(agent.into())))?)
    }
}

/// Gives each agent an order with its value. One that is refused doesn't keep the others from
/// theirs, and the first refusal is the outcome.
unsafe fn order_each<T: Copy>(
    agents: *const AgentId,
    (values, name): (*const T, &str),
    count: usize,
    mut order: impl FnMut(AgentId, T) -> Outcome,
) -> Outcome {
    // SAFETY: the crate's contract.
    let (agents, values) =
        unsafe { (array(agents, count, "agents")?, array(values, count, name)?) };
    let mut outcome = Ok(());
    for (index, (&agent, &value)) in agents.iter().zip(values).enumerate() {
        if let (Err(failure), Ok(())) = (order(agent, value), &outcome) {
            outcome =
                Err(failure.status.because(format_args!("item {index}: {}", failure.message)));
        }
    }
    outcome
}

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
        let options = unsafe { AgentOptions::in_cells(options, game) }?;
        required(out, "out")?.write(game.navigator.spawn(at.checked()?, options)?.into());
        Ok(())
    })
}

/// Replaces an agent's options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agent_configure(
    world: WorldId,
    agent: AgentId,
    options: *const AgentOptions,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let options = unsafe { AgentOptions::in_cells(options, game) }?;
        game.order(AgentCommand::Configure { agent: agent.into(), options })
    })
}

/// Removes an agent.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_agent_remove(world: WorldId, agent: AgentId) -> Status {
    with_world(world, |game| game.order(AgentCommand::Remove(agent.into())))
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
            |agent: AgentId, goal: Cell| Ok(game.navigator.send(agent.into(), goal.checked()?)?);
        // SAFETY: the crate's contract.
        unsafe { order_each(agents, (goals, "goals"), count, send) }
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

/// Tells where physics has moved the feet of external agents. Refusals count as for
/// `worldnav_agents_send`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agents_report(
    world: WorldId,
    agents: *const AgentId,
    positions: *const Vec3,
    count: usize,
) -> Status {
    with_world(world, |game| {
        let report = |agent: AgentId, position: Vec3| {
            let at = game.units.point(position)?;
            let height = game.units.positions.to_height(position.checked()?);
            let layer = match game.ground.layer_at(at, height) {
                Some(layer) => layer,
                None => game.agent(agent)?.layer,
            };
            game.order(AgentCommand::Report { agent: agent.into(), at, layer })
        };
        // SAFETY: the crate's contract.
        unsafe { order_each(agents, (positions, "positions"), count, report) }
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
    with_world(world, |game| game.order(AgentCommand::Stop(agent.into())))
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
    with_world(world, |game| {
        game.order(AgentCommand::Push { agent: agent.into(), by: game.units.offset(by)? })
    })
}

/// Puts an agent that waits at a link on the far end.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_agent_finish_link(world: WorldId, agent: AgentId) -> Status {
    with_world(world, |game| game.order(AgentCommand::FinishLink(agent.into())))
}
