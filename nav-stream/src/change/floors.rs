//! Keeps links and laid ground on their floors when geometry renumbers the layers.
//!
//! Layers count a column's floors from the lowest, so a floor that is built or removed shifts all
//! above it. Whatever names a layer finds its floor again by height.

use super::raster::Mask;
use super::{Effect, Ledger};
use crate::base::Base;
use crate::format::{Cells, Layer};
use nav_core::{Cell, Leaf, MAX_LAYERS, Rect, Terrain};

/// Where a link's end waits while its floor is gone.
const NO_FLOOR: u8 = MAX_LAYERS - 1;

impl Ledger {
    /// The cells of `leaf`, which were `baked`, go from `old` to `new`. What was `just_loaded` has
    /// the layers of the new ones already.
    pub(super) fn follow_floors(
        &mut self,
        leaf: Leaf,
        [baked, old, new]: [Cells; 3],
        just_loaded: bool,
        base: &Base,
    ) {
        for end in self.leaves.latest(leaf).ends(leaf, base).to_vec() {
            let (id, here) = (end.end.id, end.end.here);
            let Ok(link) = self.links.get(id, base) else { continue };
            let side = usize::from(link.from != here);
            let height =
                match usize::try_from(id.0).ok().and_then(|index| base.spec().links.get(index)) {
                    Some(link) => height_of(baked, [link.from, link.to][side]),
                    None => self
                        .links
                        .heights
                        .get(&(id, side))
                        .copied()
                        .or(height_of(old, here).filter(|_| !just_loaded)),
                };
            let Some(height) = height else { continue };
            self.links.heights.insert((id, side), height);
            let rises = (0..new.layers())
                .filter_map(|it| Some(((height_of(new, here.on(it))? - height).abs(), it)));
            let nearest =
                rises.filter(|it| it.0 <= same_floor(base)).min_by(|a, b| a.0.total_cmp(&b.0));
            let layer = nearest.map_or(NO_FLOOR, |(_, layer)| layer);
            self.links.move_end(id, side, layer, &mut self.leaves, base);
        }
        if !just_loaded {
            self.lift_laid_ground(leaf, old, new, base);
        }
    }

    /// Ground that had a layer to itself takes a higher one if a floor has come onto that.
    fn lift_laid_ground(&mut self, leaf: Leaf, old: Cells, new: Cells, base: &Base) {
        let (mut free, mut covering) = (new.layers(), Vec::new());
        for ((.., id), stamp) in self.leaves.latest(leaf).stamps() {
            let Effect::Ground { layer, height: Some(_), .. } = stamp.effect else { continue };
            let mut covers = false;
            stamp.mask.visit(leaf.rect(), |cell| {
                covers |= height_of(old, cell.on(layer)).is_none()
                    && height_of(new, cell.on(layer)).is_some();
            });
            free = free.max(layer + 1);
            covering.extend(covers.then_some(id));
        }
        for (id, free) in covering.into_iter().zip(free..MAX_LAYERS) {
            let mut obstacle = self.obstacles[id].clone();
            if let Effect::Ground { layer, .. } = &mut obstacle.effect {
                *layer = free;
            }
            _ = self.set_obstacle(id, obstacle, base);
        }
    }
}

/// For each layer, the cells of `area` whose floor is gone in `new`, or is another.
pub(super) fn moved_floors(old: Cells, new: Cells, area: Rect, base: &Base) -> Vec<Mask> {
    let moved = |(number, old): (u8, Layer)| {
        let (new, mut moved) = (new.layer(number), Mask::default());
        for cell in area.cells() {
            let is_floor = |layer: &Layer| layer.surface(cell).terrain != Terrain::BLOCKED;
            let [before, after] = [Some(old), new].map(|it| it.and_then(|it| it.height(cell)));
            let is_other = match (before, after) {
                (None, None) => false,
                // A flat map lies at zero.
                (None, Some(after)) => after.abs() > same_floor(base) && is_floor(&old),
                (Some(before), None) => {
                    before.abs() > same_floor(base) || !new.as_ref().is_some_and(is_floor)
                }
                (Some(before), Some(after)) => (before - after).abs() > same_floor(base),
            };
            if is_other {
                moved.insert(cell);
            }
        }
        moved
    };
    (0..).zip(old.each_layer()).map(moved).collect()
}

fn height_of(cells: Cells, cell: Cell) -> Option<f32> {
    let surface = cells.surface(cell);
    surface.height.or((surface.terrain != Terrain::BLOCKED).then_some(0.0))
}

/// The metres by which a floor may rise or sink, and still be the same.
fn same_floor(base: &Base) -> f32 {
    (base.spec().profiles[0].body.max_step as f32).max(crate::geometry::SAME_FLOOR)
}
