//! Flow fields that the game samples itself.

use super::Navigator;
use crate::agent::check_point;
use crate::field::Field;
use crate::grids::GridId;
use crate::{AgentError, Error, FieldId, Flow};
use nav_stream::ProfileId;

impl Navigator {
    /// Which way a [field](crate::Command::AddField) leads at a point in the engine's coordinates,
    /// in the world as it is now. None if no floor is near, or no way leads from there.
    ///
    /// It searches as far as it has to and reads what that needs, so the first sample far from the
    /// goal takes milliseconds, as may the first after a change on its way. The others don't search.
    ///
    /// # Errors
    /// For a stale handle or a NaN, or if a file can't be read.
    pub fn flow(&mut self, field: FieldId, at: [f64; 3]) -> Result<Option<Flow>, Error> {
        check_point(at)?;
        let ((field, end), snapshot) = (self.fields.get_mut(field)?, self.grids.snapshot());
        field.catch_up(snapshot);
        self.floors.read(snapshot, GridId { profile: field.profile }, |grid| {
            let Some(stand) = grid.stand_near(at, None)? else { return Ok(None) };
            field.sample((stand.at, stand.cell), *end, grid)
        })
    }

    pub(super) fn add_field(&mut self, to: [f64; 3], profile: ProfileId) -> Result<FieldId, Error> {
        check_point(to)?;
        let snapshot = self.grids.snapshot();
        snapshot.profile(profile).ok_or(Error::UnknownProfile(profile))?;
        let stand = self.floors.read(snapshot, GridId { profile }, |it| it.stand_near(to, None))?;
        let stand = stand.ok_or(AgentError::NoFloor(to))?;
        Ok(self.fields.0.insert((Field::new(stand.cell, profile, snapshot.clone()), stand.at)))
    }
}
