//! Edits of cells, and committing changes of every kind.

use crate::game::with_world;
use crate::memory::array;
use crate::space::checked_layer;
use crate::{Area, Cell, Status, WorldId};
use nav_core::Terrain;
use nav_stream::Change;

/// Gives an area of one layer a terrain. Its cells keep their heights.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_fill(world: WorldId, area: Area, layer: i32, terrain: u8) -> Status {
    with_world(world, |game| {
        let (rect, layer, terrain) = (area.into(), checked_layer(layer)?, Terrain(terrain));
        game.order(Change::Fill { rect, layer, terrain })
    })
}

/// Overwrites `width` by `height` cells from `corner` on with `terrains`, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_edit(
    world: WorldId,
    corner: Cell,
    terrains: *const u8,
    width: usize,
    height: usize,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let terrains = unsafe { array(terrains, width.saturating_mul(height), "terrains") }?;
        let rows =
            terrains.chunks(width.max(1)).map(|row| row.iter().copied().map(Terrain).collect());
        game.order(Change::Edit { at: corner.checked()?, rows: rows.collect() })
    })
}

/// Takes back the edits in an area, on every layer. Obstacles stay.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_revert(world: WorldId, area: Area) -> Status {
    with_world(world, |game| game.order(Change::Revert { rect: area.into() }))
}

/// Takes back every edit, obstacle and change of a link, as for a new game.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_reset(world: WorldId) -> Status {
    with_world(world, |game| game.order(Change::Reset))
}

/// Commits every change now, however long that takes. An update does the same within its budget.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_commit(world: WorldId) -> Status {
    with_world(world, |game| Ok(game.nav.commit()?))
}
