//! Agents in the engine's coordinates. What must find a floor at once reads through its own reader.

use super::Navigator;
use crate::agent::{Spot, Underfoot, check_point, grid_of, locate_body};
use crate::grids::{GridId, Grids};
use crate::{
    AgentCommand, AgentError, AgentId, AgentOptions, AgentPose, Applied, Corner, Error, GroupOrder,
    SavedAgents,
};
use nav_core::{Pause, Rect};
use nav_stream::{Effect, Filter, PageKey, ProfileId, Reader, Snapshot, Tag, World};
use slotmap::SecondaryMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Behind a lock, so that reading a pose needs no `&mut`.
#[derive(Debug)]
pub(super) struct Floors(Mutex<Lookup>);

#[derive(Debug)]
struct Lookup {
    reader: Reader,
    heights: SecondaryMap<AgentId, Underfoot>,
}

impl Floors {
    pub(super) fn new(snapshot: &Snapshot) -> Self {
        let reader = snapshot.reader(ProfileId::DEFAULT);
        Self(Mutex::new(Lookup { reader, heights: SecondaryMap::new() }))
    }

    /// Lets go of its pages.
    pub(super) fn release(&self) {
        self.lock().reader.release();
    }

    /// Waits for the pages that `read` needs.
    pub(super) fn read<T>(
        &self,
        snapshot: &Snapshot,
        grid: GridId,
        read: impl FnOnce(&mut Reader) -> Result<T, Pause>,
    ) -> Result<T, Error> {
        let reader = &mut self.lock().reader;
        reader.rebind(snapshot, grid.profile);
        Ok(reader.wait_for(read)?)
    }

    fn lock(&self) -> MutexGuard<'_, Lookup> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Navigator {
    /// An agent in the engine's coordinates; none if the handle is stale. Only in lockstep does it
    /// wait for a file: otherwise an agent on land that isn't loaded keeps its last height.
    pub fn pose(&self, agent: AgentId) -> Option<AgentPose> {
        self.read_pose(agent, self.config.lockstep)
    }

    /// The corners ahead of an agent; none if the handle is stale. It waits as [`pose`](Self::pose)
    /// does.
    pub fn corners(&self, agent: AgentId) -> Option<Vec<Corner>> {
        let transform = self.world().spec().transform();
        let mut height = transform.to_height(self.pose(agent)?.at);
        // The pose has left the reader on the agent's grid.
        let reader = &mut self.floors.lock().reader;
        reader.set_blocking(self.config.lockstep);
        let corners = Vec::from_iter(self.agents.corners(agent).map(|corner| {
            let floor = reader.height_at(corner.at.cell().on(corner.layer), corner.at);
            height = floor.ok().flatten().unwrap_or(height);
            Corner { at: transform.to_engine(corner.at, height), link: corner.link }
        }));
        _ = (reader.take_missing(), reader.take_error());
        reader.set_blocking(true);
        Some(corners)
    }

    /// Whether every chunk is in memory in which a body in `area` may look for a place to stand.
    /// It asks the loaders for the others, and in lockstep waits for them. It changes no result,
    /// and so is no command.
    pub fn preload(&mut self, area: Rect) -> bool {
        let Grids { world, pages, .. } = &mut self.grids;
        let reach = world.spec().profiles.iter().map(|it| world.spec().snap_reach(it.body.radius));
        // Heights are interpolated from the cells beside that place.
        let area = area.grown(reach.fold(0.0, f64::max) as i32 + 3);
        // Each is asked for, also after one is found missing.
        world.chunks_in(area).filter(|&key| pages.fetch(world, key).is_none()).count() == 0
    }

    /// A chunk of `area` whose last read has failed. It is tried again some updates later.
    pub fn unreadable(&self, area: Rect) -> Option<PageKey> {
        self.world().chunks_in(area).find(|&key| self.grids.pages.has_failed(key))
    }

    /// All agents, for a save. [`Command::RestoreAgents`](crate::Command::RestoreAgents) brings
    /// them back.
    ///
    /// # Errors
    /// If the chunk under an agent's goal can't be read.
    pub fn save_agents(&self) -> Result<SavedAgents, Error> {
        let (pipeline, spec) = (&self.agents.pipeline, self.world().spec());
        let mut agents = Vec::with_capacity(pipeline.ids.len());
        for (id, pose) in pipeline.ids.keys().filter_map(|id| Some((id, self.read_pose(id, true)?)))
        {
            agents.push(pipeline.save(id, pose, |place| {
                let height = self.floors.read(self.grids.snapshot(), GridId::default(), |it| {
                    it.height_at(place.cell, place.at)
                })?;
                Ok::<_, Error>(spec.transform().to_engine(place.at, height.unwrap_or(0.0)))
            })?);
        }
        let cell = spec.cell_size * spec.space.units_per_metre;
        Ok(SavedAgents { ids: pipeline.ids.clone(), cell, agents })
    }

    pub(super) fn command_agents(&mut self, command: AgentCommand) -> Result<Applied, Error> {
        let (agent, at, spot, is_new) = match command {
            AgentCommand::Add { at, options } => {
                let (_, spot) = self.find_room(at, &options)?;
                let spawn = AgentCommand::Spawn { at: spot.body.cell, options };
                let agent = self.agents.pipeline.apply(spawn, &self.grids.world)?;
                (agent.unwrap_or_default(), at, spot, true)
            }
            AgentCommand::Place { agent, at } => {
                let pipeline = &self.agents.pipeline;
                let slot = pipeline.slot(agent).ok_or(AgentError::Stale(agent))?;
                let params = &pipeline.roster.params[slot];
                (agent, at, self.locate(at, params.grid, &params.options)?, false)
            }
            AgentCommand::GoTogether { agents, order } => {
                return self.go_together(&agents, &order).map(|()| Applied::Done);
            }
            command => {
                if let AgentCommand::Remove(agent) = command {
                    self.agent_tickets.cancel(agent, &mut self.scheduler);
                }
                let is_new_body =
                    matches!(command, AgentCommand::Spawn { .. } | AgentCommand::Configure { .. });
                let spawned = self.agents.pipeline.apply(command, &self.grids.world)?;
                if is_new_body {
                    self.learn_profiles();
                }
                return Ok(spawned.map_or(Applied::Done, Applied::Agent));
            }
        };
        let height = self.world().spec().transform().to_height(at);
        if let Some(slot) = self.agents.pipeline.slot(agent) {
            self.agents.pipeline.place(slot, spot, height, is_new);
        }
        Ok(if is_new { Applied::Agent(agent) } else { Applied::Done })
    }

    pub(super) fn restore_agents(&mut self, saved: SavedAgents) -> Result<Applied, Error> {
        let spec = self.world().spec();
        let scale = saved.cell / (spec.cell_size * spec.space.units_per_metre);
        let (mut placed, mut lost, mut unseen) = (Vec::new(), Vec::new(), saved.ids.clone());
        for mut agent in saved.agents {
            unseen.remove(agent.id).ok_or(AgentError::Stale(agent.id))?;
            agent.options.scale(scale);
            let mut room = self.find_room(agent.at, &agent.options);
            if matches!(room, Err(Error::Agent(AgentError::Filter(_)))) {
                forget_lost_tags(&mut agent.options.filter, self.world());
                room = self.find_room(agent.at, &agent.options);
            }
            match room {
                Ok((grid, spot)) => placed.push((agent, grid, spot)),
                Err(Error::Agent(cause)) => lost.push((agent.id, cause.to_string())),
                Err(error) => return Err(error),
            }
        }
        for agent in self.agents.pipeline.ids.keys() {
            self.agent_tickets.cancel(agent, &mut self.scheduler);
        }
        self.agents.pipeline.restore(saved.ids, placed, &self.grids.world);
        self.floors.lock().heights.clear();
        Ok(Applied::Restored(lost))
    }

    fn go_together(&mut self, agents: &[AgentId], order: &GroupOrder) -> Result<(), Error> {
        let (pipeline, spec) = (&self.agents.pipeline, self.world().spec());
        let side = spec.cell_size * spec.space.units_per_metre;
        order.check(side)?;
        let Some(&first) = agents.first() else { return Ok(()) };
        let first = pipeline.roster.get(pipeline.slot(first).ok_or(AgentError::Stale(first))?);
        let spot = self.locate(order.to, first.grid, first.options)?;
        Ok(self.agents.pipeline.send_group(agents, spot.body, Some((order, side)))?)
    }

    fn find_room(&mut self, at: [f64; 3], options: &AgentOptions) -> Result<(GridId, Spot), Error> {
        let grid = grid_of(options, self.world())?;
        self.learn_profiles();
        Ok((grid, self.locate(at, grid, options)?))
    }

    fn locate(&self, at: [f64; 3], grid: GridId, options: &AgentOptions) -> Result<Spot, Error> {
        check_point(at)?;
        let spot = self
            .floors
            .read(self.grids.snapshot(), grid, |reader| locate_body(reader, at, options))?;
        Ok(spot.ok_or(AgentError::NoFloor(at))?)
    }

    pub(super) fn read_pose(&self, agent: AgentId, waits: bool) -> Option<AgentPose> {
        let (pipeline, state) = (&self.agents.pipeline, self.agents.status(agent)?.state);
        let (slot, Lookup { reader, heights }) = (pipeline.slot(agent)?, &mut *self.floors.lock());
        reader.rebind(self.grids.snapshot(), pipeline.roster.params[slot].grid.profile);
        reader.set_blocking(waits);
        let pose = pipeline.pose(slot, state, reader, heights.entry(agent)?.or_default());
        _ = (reader.take_missing(), reader.take_error());
        reader.set_blocking(true);
        Some(pose)
    }
}

/// A saved filter may name a tag whose last area was removed before the save.
fn forget_lost_tags(filter: &mut Filter, world: &World) {
    let (obstacles, links) = (world.obstacles(), world.links());
    let is_known = |name: &String| {
        let area = Effect::Area { tag: Tag::new(name) };
        obstacles.iter().any(|(_, it)| it.effect == area)
            || links.iter().any(|(_, it)| it.kind.as_ref() == Some(name))
    };
    filter.closed.retain(is_known);
    filter.costs.retain(|name, _| is_known(name));
}
