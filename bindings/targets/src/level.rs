//! A level with rocks, a swamp, a hill, a link, a wide profile, and a wall with two gates.

use crate::Outcome;
use nav_core::{Cell, Patch, Rect, Surface, Terrain};
use nav_stream::{BakeOptions, Link, Profile, WorldSpec};
use std::path::Path;

const AREA: Rect = Rect::new(0, 0, 199, 99);
const SWAMP: Rect = Rect::new(20, 40, 70, 60);
const HILLTOP: Cell = Cell::new(160, 70);

fn surface(cell: Cell) -> Surface {
    let Cell { x, y, .. } = cell;
    let is_wall = x == 100 && !(10..14).contains(&y) && !(40..44).contains(&y);
    let is_rock = (x / 3 * 7 + y / 3 * 13 + x / 3 * (y / 3)) % 11 == 0 && y > 16 && x / 10 != 10;
    let mut surface = Surface::of(match (is_wall || is_rock, SWAMP.contains(cell)) {
        (true, _) => Terrain::BLOCKED,
        (false, true) => Terrain::SWAMP,
        (false, false) => Terrain::GROUND,
    });
    let from_top = cell.centre().distance(HILLTOP.centre());
    surface.height = Some(((28.0 - from_top).max(0.0) * 0.3) as f32);
    surface
}

pub(crate) fn bake(folder: &Path) -> Outcome<()> {
    let mut cells = Patch::new(AREA);
    AREA.cells().for_each(|cell| cells.set(cell, surface(cell)));
    let (mut spec, mut wide) = (WorldSpec::default(), Profile::new("wide"));
    (wide.body.radius, wide.body.max_slope) = (1.2, 20.0);
    spec.profiles[0].body.slope_cost = 2.0;
    spec.profiles.push(wide);
    spec.links.push(Link::new(Cell::new(105, 90), Cell::new(190, 5), 40.0));
    let mut options = BakeOptions::default();
    options.chunk_size = 64;
    nav_stream::bake(&cells, &spec, folder, &options)?;
    Ok(())
}
