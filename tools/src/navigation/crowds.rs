//! Many agents at once: groups, formations and flow fields.

use super::{Navigation, variant};
use nav_agent::{AgentCommand, AgentId, Applied, Command, Error, FieldId, Flow, GroupOrder};
use nav_stream::Filter;

/// Crowds. Agents that are sent to one point with [`go`](Self::go) need none of this: they share
/// their search, take turns at doors and gather round the point by themselves.
impl Navigation {
    /// Sends agents to places of their own round a point, or in the [`Formation`] of a
    /// [`GroupOrder`]. Give it once, since each call deals the places anew. A later order takes an
    /// agent out of its group.
    ///
    /// ```
    /// use worldnav::{Agent, Formation, GroupOrder, Navigation};
    ///
    /// # let mut cells = nav_core::Patch::new(nav_core::Rect::new(0, 0, 39, 19));
    /// # (0..20).for_each(|y| cells.terrain_row_mut(y, 0).fill(nav_core::Terrain::GROUND));
    /// # let folder = tempfile::tempdir()?;
    /// # nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default())?;
    /// # let mut nav = Navigation::open(&folder)?;
    /// let squad = [4.0, 5.0, 6.0].map(|z| nav.add_agent([2.0, 0.0, z], Agent::new(1.5)).unwrap());
    /// nav.go_together(&squad, GroupOrder::to([30.0, 0.0, 10.0]).keeping(Formation::Wedge))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// For a stale handle, a NaN or a number that is out of range, or if no floor is near the point.
    ///
    /// [`Formation`]: nav_agent::Formation
    pub fn go_together(
        &mut self,
        agents: &[AgentId],
        order: impl Into<GroupOrder>,
    ) -> Result<(), Error> {
        self.order(AgentCommand::GoTogether { agents: agents.to_vec(), order: order.into() })
    }

    /// Adds a flow field that leads to `to`, for bodies that the game moves itself. It is that of a
    /// profile, or else the default one, under a filter.
    ///
    /// # Errors
    /// For an unknown profile or tag or a NaN, or if no floor is near the point.
    pub fn add_field(
        &mut self,
        to: [f64; 3],
        profile: Option<&str>,
        filter: &Filter,
    ) -> Result<FieldId, Error> {
        let profile = self.queries_for(profile, filter)?.profile;
        variant!(Applied::Field, self.navigator.apply(Command::AddField(to, profile)))
    }

    /// Which way a field leads at a point, and the cost from there. None if no floor is near, or no
    /// way leads to the field's goal.
    ///
    /// The first sample far from the goal searches, as may the first after a change on its way.
    ///
    /// # Errors
    /// For a stale handle or a NaN, or if a file can't be read.
    pub fn flow(&mut self, field: FieldId, at: [f64; 3]) -> Result<Option<Flow>, Error> {
        self.navigator.flow(field, at)
    }

    /// Removes a flow field.
    ///
    /// # Errors
    /// For a stale handle.
    pub fn remove_field(&mut self, field: FieldId) -> Result<(), Error> {
        self.order(Command::RemoveField(field))
    }
}
