//! The ground under an obstacle, for whoever has to get out from beneath it.

use super::stamp::Stamp;
use super::{Effect, split};
use crate::{Reader, World};
use nav_core::{Cell, Field, FlatGrid, Patch, Pause, Rect};

impl World {
    /// The cells within `reach` of `cell` as the profile of `reader` would see them, were the
    /// obstacles that block `cell` taken away. It has no links.
    ///
    /// # Errors
    /// [`Pause::NotResident`] if a chunk of the area is.
    #[doc(hidden)]
    pub fn uncovered(
        &self,
        cell: Cell,
        reach: i32,
        reader: &mut Reader,
    ) -> Result<FlatGrid, Pause> {
        let rules = self.base().recipe.rules[reader.view().baked.index()].clone();
        let body = Rect::from(cell).grown(rules.halo_for(false) - Field::MARGIN);
        let blocks = |stamp: &Stamp, part: Rect| match &stamp.outline {
            _ if stamp.effect != Effect::Block => false,
            Some((shape, _)) => {
                shape.distance(cell.centre()) <= rules.clearance()
                    || part.contains(cell) && stamp.mask.contains(cell)
            }
            None => part.cells().any(|cell| stamp.mask.contains(cell)),
        };
        let (editor, area, mut lifted) = (self.editor(), body.grown(reach), Vec::new());
        let leaves = &editor.ledger.leaves;
        for (leaf, part) in split(body) {
            let stamps = leaves.batched(leaf).stamps();
            lifted.extend(stamps.filter(|(_, stamp)| blocks(stamp, part)).map(|(key, _)| key));
        }
        let mut patch = Patch::new(area);
        for leaf in area.leaves() {
            let mut changes = leaves.batched(leaf).clone();
            changes.cells(reader.baked_record(leaf)?).copy_into(leaf, &mut patch);
            lifted.iter().for_each(|&key| changes.set_stamp(key, None));
            changes.paint(leaf, &mut patch, self.base());
        }
        Ok(FlatGrid::new(patch, rules))
    }
}
