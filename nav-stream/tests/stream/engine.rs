//! Floors, heights and the engine's coordinates.

use crate::support::*;
use nav_core::{Cell, Patch, Rect, Surface, Terrain, Up};
use nav_hpa::{Mode, Route};
use nav_stream::{World, WorldSpec};

fn floor(height: f32, headroom: f32) -> Surface {
    let mut surface = Surface::of(Terrain::GROUND);
    (surface.height, surface.headroom) = (Some(height), Some(headroom));
    surface
}

/// A yard at height 0, and along row 10 a bridge 4 m high over columns 28 to 35, with a ramp of 8
/// cells at each end.
fn bridge() -> Patch {
    let mut patch = Patch::new(Rect::new(0, 0, 63, 20));
    patch.rect().cells().for_each(|cell| patch.set(cell, floor(0.0, f32::INFINITY)));
    for x in 21..=42 {
        let (cell, height) = (Cell::new(x, 10), ((x - 20).min(43 - x) as f32 * 0.5).min(4.0));
        let spans = (28..=35).contains(&x);
        patch.set(cell, floor(0.0, 3.5));
        patch.set(cell.on(spans.into()), floor(height, f32::INFINITY));
    }
    patch
}

#[test]
fn a_position_snaps_to_the_floor_that_it_stands_on() {
    let mut patch = bridge();
    patch.set(Cell::new(33, 10), Surface::default());
    let folder = baked(&patch, &WorldSpec::default(), 32);
    let mut searcher = World::open(&folder).unwrap().searcher();
    let mut snap = |x, height, range| searcher.snap([x, height, 10.5], range).unwrap();
    let under = Cell::new(30, 10);
    for (height, layer) in [(-2.0, 0), (0.0, 0), (3.0, 0), (3.7, 1), (4.0, 1), (500.0, 1)] {
        assert_eq!(snap(30.5, height, 0), Some(under.on(layer)), "at {height} m");
    }
    assert_eq!(snap(33.4, 1.0, 3), Some(Cell::new(32, 10)), "out of a pillar, not onto it");
    assert_eq!(snap(-2.5, 0.0, 3), Some(Cell::new(0, 10)));
    assert_eq!(snap(-2.5, 0.0, 2), None);
    assert_eq!(snap(f64::NAN, 0.0, 3), None);
    assert_eq!(snap(1e300, 0.0, 3), None);
}

#[test]
fn paths_over_and_under_a_bridge_come_back_with_their_heights() {
    let mut spec = WorldSpec::default();
    (spec.space.up, spec.space.units_per_metre) = (Up::Z, 100.0);
    let folder = baked(&bridge(), &spec, 32);
    let mut searcher = World::open(&folder).unwrap().searcher();
    let (mut route, mut corners, mut positions) = (Route::default(), Vec::new(), Vec::new());

    searcher.route(Cell::new(10, 10), Cell::new(50, 10), Mode::Exact, &mut route).unwrap();
    let heights = [(10, 0), (20, 0), (28, 400), (35, 400), (36, 350), (43, 0), (50, 0)];
    let mut over = heights.map(|(x, up)| [x * 100 + 50, 1050, up].map(f64::from)).to_vec();
    searcher.path_to_engine(route.path(), &mut positions).unwrap();
    assert_eq!(positions, over);
    // The waypoint where the path changes layer is no corner.
    over.remove(4);
    searcher.smooth(route.path(), &mut corners).unwrap();
    searcher.corners_to_engine(&corners, &mut positions).unwrap();
    assert_eq!(Vec::from_iter(positions.iter().map(|position| position.map(f64::round))), over);

    searcher.route(Cell::new(31, 0), Cell::new(31, 20), Mode::Full, &mut route).unwrap();
    searcher.path_to_engine(route.path(), &mut positions).unwrap();
    assert_eq!(positions, [[3150.0, 50.0, 0.0], [3150.0, 2050.0, 0.0]]);
    assert_eq!(searcher.position(Cell::new(31, 10).on(1)).unwrap(), [3150.0, 1050.0, 400.0]);
}
