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
        let has_jumped = self.has_jumped(scene, position);
        let has_moved = !self.position.replace(position).is_some_and(|at| same(&at, &position));
        let has_changed = !same_options(&self.options, options);
        if has_changed {
            self.options.clone_from(options);
        }
        let profile = options.profile.as_deref();

        let agent = match self.id {
            Some(agent) => {
                if has_changed {
                    let options = in_cells(options, scene.unit);
                    scene.navigator.apply(AgentCommand::Configure { agent, options })?;
                }
                if options.motion == Motion::External && has_moved {
                    let layer = scene.snap(position, profile)?.layer;
                    let at = scene.transform.to_point(position);
                    scene.navigator.apply(AgentCommand::Report { agent, at, layer })?;
                } else if has_jumped {
                    let to = scene.snap(position, profile)?;
                    scene.navigator.apply(AgentCommand::Teleport { agent, to })?;
                }
                agent
            }
            None if has_changed || has_moved => {
                let at = scene.snap(position, profile)?;
                *self.id.insert(scene.navigator.spawn(at, in_cells(options, scene.unit))?)
            }
            None => return Ok(()),
        };

        match (std::mem::replace(&mut self.target, target), target) {
            (Some(_), None) => scene.navigator.apply(AgentCommand::Stop(agent)).map(drop),
            (old, Some(new)) if !old.is_some_and(|old| same(&old, &new)) => {
                let to = scene.snap(new, profile)?;
                scene.navigator.send(agent, to)
            }
            _ => Ok(()),
        }
    }

    /// The agent after an update. Unless its motion is external, the object is to be put there.
    pub fn pose(&mut self, scene: &mut Scene) -> Option<Pose> {
        let status = scene.navigator.agents().status(self.id?)?;
        let position = scene.on_ground(status.position, status.layer, self.position?);
        if self.options.motion != Motion::External {
            self.position = Some(position);
        }
        let velocity = scene.direction(status.desired_velocity);
        Some(Pose { position, velocity, state: status.state })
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
