//! Keeps agents on their floors when geometry renumbers the layers, and gets them out of it.

use super::Navigator;
use crate::{AgentCommand, AgentId};
use nav_stream::Commit;

/// How far an agent is moved that a new solid has swallowed, in cells.
const ESCAPE_REACH: f64 = 64.0;

impl Navigator {
    /// Where those are whose floor `commit` moves. It must not be published yet.
    pub(super) fn agents_on_moved_floors(&self, commit: &Commit) -> Vec<(AgentId, [f64; 3])> {
        let pipeline = &self.agents.pipeline;
        let is_moved = |&agent: &AgentId| {
            let pose = pipeline.slot(agent).map(|slot| &pipeline.roster.poses[slot]);
            let cells = pose.map(|pose| [pose.cell, pose.position.cell().on(pose.layer)]);
            cells.into_iter().flatten().any(|cell| commit.has_moved(cell))
        };
        let agents =
            pipeline.ids.keys().take(if commit.has_moved_floors() { usize::MAX } else { 0 });
        agents
            .filter(is_moved)
            .filter_map(|agent| Some((agent, self.read_pose(agent, true)?.at)))
            .collect()
    }

    /// Puts an agent where it was, or on the nearest floor.
    pub(super) fn put_back(&mut self, agent: AgentId, at: [f64; 3]) {
        if self.command_agents(AgentCommand::Place { agent, at }).is_ok() {
            return;
        }
        let (pipeline, transform) = (&self.agents.pipeline, self.world().spec().transform());
        let Some(grid) = pipeline.slot(agent).map(|slot| pipeline.roster.params[slot].grid) else {
            return;
        };
        if let Ok(Some(stand)) = self
            .floors
            .read(self.grids.snapshot(), grid, |reader| reader.stand_near(at, Some(ESCAPE_REACH)))
        {
            let at = transform.to_engine(stand.at, stand.height.unwrap_or(0.0));
            _ = self.command_agents(AgentCommand::Place { agent, at });
        }
    }
}
