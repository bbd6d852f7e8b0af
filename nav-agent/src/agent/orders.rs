//! Carrying out commands. No cell is read here, so no answer depends on what is resident.

use super::body::{Agent, Phase};
use super::chase::Chase;
use super::routes::Purpose;
use super::shared::Shared;
use super::temper::Temper;
use super::{AgentCommand, AgentError, AgentId, AgentOptions, Agents};
use crate::context::Context;
use nav_core::{Cell, MAX_COORDINATE, MAX_LAYERS, Point};
use nav_stream::ProfileId;

/// The longest push along either axis, in cells.
const MAX_PUSH: f64 = 1024.0;

impl Agents {
    /// The answer is the new agent, if the command spawns one.
    pub(crate) fn apply(
        &mut self,
        command: AgentCommand,
        context: &mut Context,
    ) -> Result<Option<AgentId>, AgentError> {
        self.chunk_size = context.world().chunk_size();
        self.revision = context.snapshot().revision();
        let Self { agents, shared, .. } = self;
        let stale = AgentError::Stale;
        match command {
            AgentCommand::Spawn { at, options } => {
                let (profile, at) = (profile_of(&options, context)?, inside(at, context)?);
                let id =
                    agents.insert_with_key(|id| Agent { id, options, profile, ..Agent::default() });
                shared.simulated.insert(id, ());
                agents[id].teleport(at, shared);
                self.squads.enrol(&agents[id]);
                return Ok(Some(id));
            }
            AgentCommand::Remove(id) => {
                let mut agent = agents.remove(id).ok_or(stale(id))?;
                shared.simulated.remove(id);
                agent.drop_way(shared);
                agent.leave_crowd(shared);
            }
            AgentCommand::Configure { agent: id, options } => {
                let profile = profile_of(&options, context)?;
                agents.get_mut(id).ok_or(stale(id))?.configure(options, profile, shared);
                self.squads.enrol(&agents[id]);
            }
            AgentCommand::Send { agent: id, to } => {
                agents.get_mut(id).ok_or(stale(id))?.send(to, shared);
            }
            AgentCommand::SendGroup { agents, to } => self.send_group(agents, to)?,
            AgentCommand::Chase { agent: id, target, intercept } => {
                agents.get(target).ok_or(stale(target))?;
                if id == target {
                    return Err(AgentError::ChasesItself);
                }
                agents.get_mut(id).ok_or(stale(id))?.hunt(Chase::new(target, intercept), shared);
            }
            AgentCommand::Stop(id) => agents.get_mut(id).ok_or(stale(id))?.stop(shared),
            AgentCommand::Teleport { agent: id, to } => {
                let to = inside(to, context)?;
                agents.get_mut(id).ok_or(stale(id))?.teleport(to, shared);
            }
            AgentCommand::Push { agent: id, by } => {
                AgentError::within("a push", by.x, -MAX_PUSH, MAX_PUSH)?;
                AgentError::within("a push", by.y, -MAX_PUSH, MAX_PUSH)?;
                agents.get_mut(id).ok_or(stale(id))?.push(by, shared);
            }
            AgentCommand::Report { agent: id, at, layer } => {
                let limit = f64::from(MAX_COORDINATE);
                AgentError::within("a position", at.x, -limit, limit)?;
                AgentError::within("a position", at.y, -limit, limit)?;
                AgentError::within("a layer", layer.into(), 0.0, (MAX_LAYERS - 1).into())?;
                agents.get_mut(id).ok_or(stale(id))?.report(at, layer, shared)?;
            }
            AgentCommand::FinishLink(id) => {
                let agent = agents.get_mut(id).ok_or(stale(id))?;
                agent.crossing.ok_or(AgentError::NotAtLink(id))?;
                agent.land(shared);
                shared.unsure.push(id);
            }
        }
        Ok(None)
    }
}

impl Agent {
    /// Forgets its destination. A link that it has begun to cross by itself is crossed to the end.
    pub(super) fn stop(&mut self, shared: &mut Shared) {
        self.seek_ground(shared);
        self.drop_way(shared);
        (self.phase, self.goal, self.chase) = (Phase::Resting, None, None);
        (self.muster, self.home, self.is_homing) = (None, Some(self.cell), false);
        self.temper = Temper::default();
        if self.crossing.take_if(|crossing| crossing.waits()).is_some() {
            self.refresh_walker(shared);
        }
    }

    pub(super) fn send(&mut self, to: Cell, shared: &mut Shared) {
        // Games repeat an order in every frame, which must not start the journey over.
        if self.goal != Some(to) || self.chase.is_some() || self.is_homing {
            self.stop(shared);
            (self.phase, self.goal) = (Phase::Travelling, Some(to));
            self.ask(Purpose::Order, shared);
        }
    }

    fn hunt(&mut self, chase: Chase, shared: &mut Shared) {
        if self.chase.as_ref().is_none_or(|old| !old.is_like(&chase)) {
            self.stop(shared);
            (self.phase, self.chase) = (Phase::Travelling, Some(Box::new(chase)));
            self.activate(shared);
        }
    }

    fn teleport(&mut self, to: Cell, shared: &mut Shared) {
        if self.is_homing {
            self.stop(shared);
        }
        (self.crossing, self.shove, self.home) = (None, Point::default(), Some(to));
        self.jump(to.centre(), to, shared);
        self.start_over(shared);
    }

    fn configure(&mut self, options: AgentOptions, profile: ProfileId, shared: &mut Shared) {
        let old = std::mem::replace(&mut self.options, options);
        let keeps_way = std::mem::replace(&mut self.profile, profile) == profile
            && (old.radius, old.smooth) == (self.options.radius, self.options.smooth);
        self.in_squad = false;
        self.refresh_walker(shared);
        self.activate(shared);
        if !keeps_way || old.motion != self.options.motion {
            self.start_over(shared);
        }
    }

    fn start_over(&mut self, shared: &mut Shared) {
        shared.unsure.push(self.id);
        self.activate(shared);
        self.drop_way(shared);
        if self.goal.is_some() {
            self.ask(Purpose::Order, shared);
        }
    }

    /// Physics pushes an external agent, and a distant one or one on a link is out of reach.
    fn push(&mut self, by: Point, shared: &mut Shared) {
        if !(self.is_external() || self.is_distant() || self.crossing.is_some()) {
            self.shove = Point::new(self.shove.x + by.x, self.shove.y + by.y);
            self.activate(shared);
        }
    }

    fn report(&mut self, at: Point, layer: u8, shared: &mut Shared) -> Result<(), AgentError> {
        if !self.is_external() {
            return Err(AgentError::NotExternal(self.id));
        }
        if self.phase == Phase::CutOff
            && at.cell().on(layer) != self.position.cell().on(self.cell.layer)
        {
            self.review(Purpose::Shortcut, shared);
        }
        (self.position, self.cell.layer, self.is_astray) = (at, layer, true);
        Ok(())
    }
}

fn profile_of(options: &AgentOptions, context: &Context) -> Result<ProfileId, AgentError> {
    options.check()?;
    let Some(name) = &options.profile else { return Ok(ProfileId::DEFAULT) };
    context.world().profile(name).ok_or_else(|| AgentError::UnknownProfile(name.clone()))
}

fn inside(cell: Cell, context: &Context) -> Result<Cell, AgentError> {
    let is_inside = context.world().bounds().contains(cell) && cell.layer < MAX_LAYERS;
    if is_inside { Ok(cell) } else { Err(AgentError::OutOfBounds(cell)) }
}
