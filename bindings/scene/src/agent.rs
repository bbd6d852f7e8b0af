//! Agents that lead an engine's object.

use crate::scene::same;
use crate::{Scene, Slot, Vector};
use nav_agent::{AgentCommand, AgentId, AgentOptions, AgentState, Command, Error, Motion};

/// An object that is this many cells from where its agent put it was moved by the game. Less may
/// be the rounding of an engine's 32-bit floats.
const TELEPORT_CELLS: f64 = 1.0;

/// An agent as of the last update, in the engine's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Where its feet are.
    pub position: Vector,
    /// How it wants to move over the ground, avoidance included.
    pub velocity: Vector,
    /// What it is doing.
    pub state: AgentState,
}

/// Stands for a character.
#[derive(Debug, Default)]
pub struct AgentSlot {
    id: Option<AgentId>,
    options: AgentOptions,
    /// Where the object was last seen or put.
    position: Option<Vector>,
    target: Option<Vector>,
    /// Whether the agent has yet to be put at `position`, whose chunk may be on its way.
    awaits_place: bool,
    /// The same for sending it to `target`.
    awaits_target: bool,
}

impl AgentSlot {
    /// The agent, once a [`sync`](Self::sync) has spawned it.
    pub fn id(&self) -> Option<AgentId> {
        self.id
    }

    /// The target that the agent was last given.
    pub fn target(&self) -> Option<Vector> {
        self.target
    }

    /// Whether an object at `position` was moved away from an agent that should be moving it.
    pub fn has_jumped(&self, scene: &Scene, position: Vector) -> bool {
        let at = scene.transform.to_point(position);
        let is_far = |before| at.distance(scene.transform.to_point(before)) >= TELEPORT_CELLS;
        self.options.motion != Motion::External && self.position.is_some_and(is_far)
    }

    /// Has an agent at `position` head for `target`, or stand if there is none. The lengths in
    /// `options` are in the engine's units. If the game has moved the object, the agent follows.
    /// An order waits for the chunk of its position, and is given by a later call.
    ///
    /// # Errors
    /// For a position outside the world, an option that is out of range, or a file that can't be
    /// read.
    pub fn sync(
        &mut self,
        scene: &mut Scene,
        position: Vector,
        options: &AgentOptions,
        target: Option<Vector>,
    ) -> Result<(), Error> {
        self.awaits_place |= self.has_jumped(scene, position);
        let has_moved = !self.position.replace(position).is_some_and(|at| same(&at, &position));
        let has_changed = !same_options(&self.options, options);
        if has_changed {
            self.options.clone_from(options);
        }

        if let Some(agent) = self.id {
            if has_changed {
                let options = in_cells(options, scene.unit);
                scene.navigator.apply(AgentCommand::Configure { agent, options })?;
            }
            if options.motion == Motion::External && has_moved {
                self.report(scene, agent, position)?;
            }
        } else {
            self.awaits_place |= has_changed || has_moved;
        }
        if std::mem::take(&mut self.awaits_place) {
            self.awaits_place = !self.place(scene, position)?;
        }
        self.id.map_or(Ok(()), |agent| self.aim(scene, agent, target))
    }

    /// The agent after an update; none until it is where the game has put the object. Unless its
    /// motion is external, the object is to be put there.
    pub fn pose(&mut self, scene: &mut Scene) -> Option<Pose> {
        let status = scene.navigator.agents().status(self.id.filter(|_| !self.awaits_place)?)?;
        let position = scene.on_ground(status.position, status.layer, self.position?);
        if self.options.motion != Motion::External {
            self.position = Some(position);
        }
        let velocity = scene.direction(status.desired_velocity);
        let state = if self.awaits_target { AgentState::Waiting } else { status.state };
        Some(Pose { position, velocity, state })
    }

    /// Spawns or teleports the agent, and says whether it could yet.
    fn place(&mut self, scene: &mut Scene, position: Vector) -> Result<bool, Error> {
        let Some(to) = scene.try_snap(position, self.options.profile.as_deref())? else {
            return Ok(false);
        };
        match self.id {
            Some(agent) => _ = scene.navigator.apply(AgentCommand::Teleport { agent, to })?,
            None => self.id = Some(scene.navigator.spawn(to, in_cells(&self.options, scene.unit))?),
        }
        Ok(true)
    }

    /// Where the floors are not in memory, the agent stays on its layer.
    fn report(&self, scene: &mut Scene, agent: AgentId, position: Vector) -> Result<(), Error> {
        let floor = scene.try_snap(position, self.options.profile.as_deref())?;
        let known = || Some(scene.navigator.agents().status(agent)?.layer);
        let layer = floor.map(|cell| cell.layer).or_else(known).unwrap_or_default();
        let at = scene.transform.to_point(position);
        scene.navigator.apply(AgentCommand::Report { agent, at, layer }).map(drop)
    }

    /// The agent stands while its target's chunk is on its way, so it can't arrive at the old one.
    fn aim(
        &mut self,
        scene: &mut Scene,
        agent: AgentId,
        target: Option<Vector>,
    ) -> Result<(), Error> {
        let is_new = match (std::mem::replace(&mut self.target, target), target) {
            (Some(old), Some(new)) => !same(&old, &new),
            (old, new) => old.is_some() != new.is_some(),
        };
        if !(std::mem::take(&mut self.awaits_target) || is_new) {
            return Ok(());
        }
        if let Some(target) = target {
            match scene.try_snap(target, self.options.profile.as_deref())? {
                Some(to) => return scene.navigator.send(agent, to),
                None => self.awaits_target = true,
            }
        }
        scene.navigator.apply(AgentCommand::Stop(agent)).map(drop)
    }
}

impl Slot for AgentSlot {
    fn removal(&self) -> Option<Command> {
        self.id.map(|id| AgentCommand::Remove(id).into())
    }
}

/// Options that hold a NaN equal nothing, but are no news the second time.
fn same_options(a: &AgentOptions, b: &AgentOptions) -> bool {
    let has_nan = |options: &AgentOptions| options.ne(options);
    a == b || has_nan(a) && has_nan(b)
}

fn in_cells(options: &AgentOptions, unit: f64) -> AgentOptions {
    let mut options = options.clone();
    options.speed /= unit;
    options.acceleration = options.acceleration.map(|acceleration| acceleration / unit);
    options.radius /= unit;
    options.arrival_radius /= unit;
    options.slowing_radius /= unit;
    options
}
