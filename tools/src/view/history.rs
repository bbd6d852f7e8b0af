//! Undo. It issues commands of its own, so a recording holds it like any other action.

use super::Viewer;
use anyhow::Result;
use nav_agent::{AgentCommand, AgentId, AgentOptions, Navigator};
use nav_core::Cell;
use nav_stream::{Change, Obstacle, ObstacleId};
use std::collections::BTreeMap;

/// The most edits that can be taken back.
const MAX_EDITS: usize = 100;

/// What it takes to put an agent back.
struct Agent {
    at: Cell,
    options: AgentOptions,
    goal: Option<Cell>,
}

/// Some obstacles and agents.
#[derive(Default)]
struct Things {
    obstacles: BTreeMap<ObstacleId, Obstacle>,
    agents: BTreeMap<AgentId, Agent>,
}

/// What one action has added and removed.
pub(super) struct Edit {
    added: Things,
    removed: Things,
}

impl Things {
    fn of(navigator: &Navigator) -> Self {
        let agents = navigator.agents().iter().filter_map(|(id, status)| {
            let (at, goal) = (status.position.cell().on(status.layer), status.goal);
            Some((id, Agent { at, options: navigator.agents().options(id)?.clone(), goal }))
        });
        let obstacles = navigator.world().obstacles().into_iter().collect();
        Self { obstacles, agents: agents.collect() }
    }

    fn is_empty(&self) -> bool {
        self.obstacles.is_empty() && self.agents.is_empty()
    }
}

impl Viewer {
    /// Runs `action`, and notes what it adds and removes, even if it fails half way.
    pub(super) fn undoably(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut removed = Things::of(self.scene.navigator());
        let result = action(self);
        let mut added = Things::of(self.scene.navigator());
        added.obstacles.retain(|id, _| removed.obstacles.remove(id).is_none());
        added.agents.retain(|id, _| removed.agents.remove(id).is_none());
        if !added.is_empty() || !removed.is_empty() {
            self.edits.push(Edit { added, removed });
            self.edits.drain(..self.edits.len().saturating_sub(MAX_EDITS));
        }
        result
    }

    /// Takes back the last edit. Whatever comes back has a new handle.
    pub(super) fn undo(&mut self) -> Result<()> {
        let Some(Edit { added, removed }) = self.edits.pop() else { return Ok(()) };
        let mut now = Things::of(self.scene.navigator());
        for obstacle in added.obstacles.values() {
            if let Some((&id, _)) = now.obstacles.iter().find(|(_, it)| *it == obstacle) {
                now.obstacles.remove(&id);
                self.command(Change::RemoveObstacle(id))?;
            }
        }
        for id in added.agents.into_keys().filter(|id| now.agents.contains_key(id)) {
            self.command(AgentCommand::Remove(id))?;
        }
        for obstacle in removed.obstacles.into_values() {
            self.command(Change::AddObstacle(obstacle))?;
        }
        for (old, Agent { at, options, goal }) in removed.agents {
            self.command(AgentCommand::Spawn { at, options: options.clone() })?;
            let is_new = |id: &AgentId| !now.agents.contains_key(id);
            let Some(agent) = self.agents().into_iter().find(is_new) else { continue };
            now.agents.insert(agent, Agent { at, options, goal });
            for Edit { added, .. } in &mut self.edits {
                let entry = added.agents.remove(&old);
                added.agents.extend(entry.map(|entry| (agent, entry)));
            }
            goal.map(|to| self.command(AgentCommand::Send { agent, to })).transpose()?;
        }
        Ok(())
    }
}
