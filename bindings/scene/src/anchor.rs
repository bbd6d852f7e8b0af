//! Anchors that follow an engine's object.

use crate::scene::same;
use crate::{Scene, Slot, Vector};
use nav_agent::{Anchor, AnchorId, Command, Error};

/// Stands for a player or camera.
#[derive(Debug, Default)]
pub struct AnchorSlot {
    id: Option<AnchorId>,
    told: Option<[f64; 3]>,
}

impl AnchorSlot {
    /// Keeps the world in memory within `radius` of `position`.
    ///
    /// # Errors
    /// For a NaN or a negative radius.
    pub fn sync(&mut self, scene: &mut Scene, position: Vector, radius: f64) -> Result<(), Error> {
        let anchor = Anchor::new(scene.transform.to_point(position), radius / scene.unit);
        let numbers = [anchor.at.x, anchor.at.y, anchor.radius];
        if self.told.replace(numbers).is_some_and(|told| same(&told, &numbers)) {
            return Ok(());
        }
        match self.id {
            Some(id) => scene.navigator.move_anchor(id, anchor),
            None => scene.navigator.add_anchor(anchor).map(|id| self.id = Some(id)),
        }
    }
}

impl Slot for AnchorSlot {
    fn removal(&self) -> Option<Command> {
        self.id.map(Command::RemoveAnchor)
    }
}
