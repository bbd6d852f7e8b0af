//! Carrying out commands. No cell is read here, so no answer depends on what is resident.

use super::{Alive, Pipeline};
use crate::agent::command::AgentCommand;
use crate::agent::floor;
use crate::agent::id::{AgentError, AgentId};
use crate::agent::locomotion::{self, Cause};
use crate::agent::options::AgentOptions;
use crate::agent::order::check_point;
use crate::agent::paths::Reason;
use crate::agent::roster::{Mover, Params, Place};
use crate::agent::slots::Slot;
use crate::grids::GridId;
use nav_core::{Cell, MAX_COORDINATE, MAX_LAYERS, Point};
use nav_stream::{ProfileId, World};

/// The longest push along either axis, in cells.
const MAX_PUSH: f64 = 1024.0;

impl Pipeline {
    /// The answer is the new agent, if the command spawns one.
    pub(crate) fn apply(
        &mut self,
        command: AgentCommand,
        world: &World,
    ) -> Result<Option<AgentId>, AgentError> {
        let slot = |id: AgentId| self.slot(id).ok_or(AgentError::Stale(id));
        match command {
            AgentCommand::Spawn { at, options } => {
                let (grid, at) = (grid_of(&options, world)?, inside(at, world)?);
                self.chunk_size = world.chunk_size();
                let id = self.ids.insert(Alive {});
                let params = self.roster.params(id, grid, options);
                self.spawn(params, at);
                return Ok(Some(id));
            }
            AgentCommand::Remove(id) => self.remove(slot(id)?),
            AgentCommand::Configure { agent: id, options } => {
                let (grid, slot) = (grid_of(&options, world)?, slot(id)?);
                let params = self.roster.params(id, grid, options);
                self.configure(slot, params);
            }
            AgentCommand::Send { agent, to } => {
                let slot = slot(agent)?;
                self.errands.reset(slot);
                self.send(slot, to);
            }
            AgentCommand::Go { agent, order } => self.go(agent, order)?,
            AgentCommand::Face { agent, direction } => {
                check_point(direction)?;
                let level = floor::direction(self.space, direction);
                if !level.distance(Point::default()).is_normal() {
                    return Err(AgentError::NoDirection(direction));
                }
                self.bearings.face_at_once(slot(agent)?, level);
            }
            AgentCommand::Add { .. }
            | AgentCommand::Place { .. }
            | AgentCommand::GoTogether { .. } => {
                unreachable!("the navigator finds the floor for these")
            }
            AgentCommand::SendGroup { agents, to } => self.send_group(&agents, to.into(), None)?,
            AgentCommand::Chase { agent, target, intercept } => {
                let slot = self.chase(agent, target, intercept)?;
                self.errands.reset(slot);
            }
            AgentCommand::Stop(agent) => {
                let slot = slot(agent)?;
                self.errands.reset(slot);
                self.stop(slot);
            }
            AgentCommand::Teleport { agent, to } => {
                let to = inside(to, world)?;
                self.teleport(slot(agent)?, to.into());
            }
            AgentCommand::Push { agent, by } => {
                AgentError::within("a push", by.x, -MAX_PUSH, MAX_PUSH)?;
                AgentError::within("a push", by.y, -MAX_PUSH, MAX_PUSH)?;
                self.push(slot(agent)?, by);
            }
            AgentCommand::Report { agent, at, layer } => {
                let limit = f64::from(MAX_COORDINATE);
                AgentError::within("a position", at.x, -limit, limit)?;
                AgentError::within("a position", at.y, -limit, limit)?;
                AgentError::within("a layer", layer.into(), 0.0, (MAX_LAYERS - 1).into())?;
                let slot = slot(agent)?;
                if !self.roster.get(slot).is_external() {
                    return Err(AgentError::NotExternal(agent));
                }
                self.bearings.rows[slot].height = None;
                self.report(slot, at, layer);
            }
            AgentCommand::FinishLink(agent) => {
                let slot = slot(agent)?;
                self.roster.get(slot).crossing().ok_or(AgentError::NotAtLink(agent))?;
                self.land(slot);
                self.ground.doubt(slot, Cause::Placed);
            }
        }
        Ok(None)
    }

    pub(super) fn send(&mut self, slot: Slot, to: Cell) {
        let was_chasing = self.behaviour.target_of(slot).is_some();
        if self.behaviour.send(slot, to.into()) {
            if was_chasing {
                self.halt(slot);
            }
            self.leave_link(slot);
            self.retarget(slot);
        }
    }

    pub(super) fn chase(
        &mut self,
        agent: AgentId,
        target: AgentId,
        intercept: bool,
    ) -> Result<Slot, AgentError> {
        self.slot(target).ok_or(AgentError::Stale(target))?;
        if agent == target {
            return Err(AgentError::ChasesItself);
        }
        let slot = self.slot(agent).ok_or(AgentError::Stale(agent))?;
        if self.behaviour.chase(slot, target, intercept) {
            self.leave_link(slot);
            self.halt(slot);
        }
        Ok(slot)
    }

    pub(super) fn stop(&mut self, slot: Slot) {
        self.behaviour.stop(self.roster.get(slot));
        self.leave_link(slot);
        self.halt(slot);
    }

    pub(super) fn spawn(&mut self, params: Params, at: Cell) {
        let slot = Slot::of(params.id);
        self.reset(slot);
        self.roster.params[slot] = params;
        self.simulated.set(slot, true);
        self.teleport(slot, at.into());
        self.squads.enrol(self.roster.get(slot));
    }

    pub(super) fn remove(&mut self, slot: Slot) {
        self.ids.remove(self.roster.params[slot].id);
        self.follow.clear(slot);
        self.crowd.remove(slot);
        self.distant.remove(slot);
        self.squads.discharge(self.roster.get(slot));
        self.active.set(slot, false);
        self.simulated.set(slot, false);
        self.reset(slot);
    }

    /// Gives a slot a blank row in every stage.
    fn reset(&mut self, slot: Slot) {
        self.roster.params.reset(slot);
        self.roster.poses.reset(slot);
        self.errands.reset(slot);
        self.bearings.reset(slot);
        self.behaviour.reset(slot);
        self.paths.reset(slot);
        self.follow.reset(slot);
        self.crowd.reset(slot);
        self.ground.reset(slot);
        self.monitor.reset(slot);
    }

    fn configure(&mut self, slot: Slot, new: Params) {
        let body = |it: &Params| (it.grid, it.options.radius, it.options.smooth, it.options.motion);
        let (old, agent) = (&self.roster.params[slot], self.roster.get(slot));
        let keeps_way = body(old) == body(&new);
        if (old.grid, old.options.squad) != (new.grid, new.options.squad) {
            self.squads.discharge(agent);
        }
        let is_on_foot = agent.crossing().is_none() && !agent.is_distant();
        (self.roster.params[slot], self.roster.poses[slot].drag) = (new, 0.0);
        if is_on_foot {
            locomotion::release(&mut self.roster, slot);
        }
        self.squads.enrol(self.roster.get(slot));
        self.has_jumped(slot);
        if !keeps_way {
            self.distant.abandon(slot);
            self.restart_errand(slot);
            self.ground.doubt(slot, Cause::Placed);
            self.start_over(slot, Reason::Order);
        }
    }

    pub(super) fn teleport(&mut self, slot: Slot, to: Place) {
        // A distant agent turns back into one when its ground is looked at, if it still is far.
        self.distant.remove(slot);
        self.simulated.set(slot, true);
        locomotion::release(&mut self.roster, slot);
        self.ground.reset(slot);
        self.ground.doubt(slot, Cause::Placed);
        self.roster.poses[slot].lean = Point::default();
        // It gets a body once it is known to be near, so that thousands who aren't never have one.
        locomotion::jump(&mut self.roster, slot, to);
        self.crowd.remove(slot);
        self.monitor.reset(slot);
        self.activate(slot);
        self.restart_errand(slot);
        self.behaviour.rest_here(self.roster.get(slot));
        self.start_over(slot, Reason::Order);
    }

    /// Physics pushes an external agent, and a distant one or one on a link is out of reach.
    fn push(&mut self, slot: Slot, by: Point) {
        let pose = &self.roster.poses[slot];
        if matches!(pose.mover, Mover::Walking | Mover::Reserved) && !pose.is_buried {
            self.ground.push(slot, by);
            self.activate(slot);
        }
    }

    pub(super) fn report(&mut self, slot: Slot, at: Point, layer: u8) {
        let pose = &mut self.roster.poses[slot];
        let is_new_cell = (at.cell(), layer) != (pose.position.cell(), pose.layer);
        locomotion::report(pose, at, layer);
        if is_new_cell {
            self.ground.doubt(slot, Cause::Placed);
            self.has_left_cell(slot);
        }
    }

    /// A link that it has begun to cross by itself is crossed to the end.
    pub(super) fn leave_link(&mut self, slot: Slot) {
        if self.roster.get(slot).crossing().is_some_and(|crossing| crossing.left.is_none()) {
            locomotion::release(&mut self.roster, slot);
            self.follow.clear(slot);
            self.has_jumped(slot);
        }
    }
}

/// Checks `options`. The world may then have a new snapshot, with their filter in it.
pub(crate) fn grid_of(options: &AgentOptions, world: &World) -> Result<GridId, AgentError> {
    options.check()?;
    if let Some(name) = options.terrain_speeds.keys().find(|it| world.spec().terrain(it).is_none())
    {
        return Err(AgentError::UnknownTerrain(name.clone()));
    }
    let named =
        |name: &String| world.profile(name).ok_or_else(|| AgentError::UnknownProfile(name.clone()));
    let mut profile = options.profile.as_ref().map_or(Ok(ProfileId::DEFAULT), named)?;
    if !options.filter.is_empty() {
        let filtered = world.filtered(profile, &options.filter);
        profile = filtered.map_err(|cause| AgentError::Filter(cause.to_string()))?;
    }
    Ok(GridId { profile })
}

fn inside(cell: Cell, world: &World) -> Result<Cell, AgentError> {
    let is_inside = world.bounds().contains(cell) && cell.layer < MAX_LAYERS;
    if is_inside { Ok(cell) } else { Err(AgentError::OutOfBounds(cell)) }
}
