//! Uses whatever a parser has accepted. Any error is a fair answer; a panic or a hang is not.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use nav_core::{Cell, Patch, Ray, Rect, Terrain};
use nav_hpa::{Mode, Route, RouteOptions};
use nav_stream::{CellSource, Change, Link, Obstacle, ProfileId, World};
use std::path::Path;
use worldnav_tests::{Level, sample};

fn cell(input: &mut Unstructured) -> Result<Cell> {
    let area = sample::AREA.grown(1);
    let (x, y) = (input.int_in_range(area.x0..=area.x1)?, input.int_in_range(area.y0..=area.y1)?);
    Ok(Cell::new(x, y).on((input.arbitrary::<u8>()? > 240).into()))
}

/// Asks the sample world, or what has become of it, for a route and all that can be made of one.
pub fn query(input: &mut Unstructured, world: &World) -> Result<()> {
    let (mut searcher, mut route, mut corners) = (world.searcher(), Route::default(), Vec::new());
    searcher.set_profile(ProfileId(input.int_in_range(0..=1)?)).ok();
    let mut options =
        RouteOptions::from(*input.choose(&[Mode::Full, Mode::FirstLeg, Mode::Exact])?);
    options.partial = input.arbitrary()?;
    // Input that has run out gives zeros. The goal is mirrored so that those make a long route.
    let (from, to, area) = (cell(input)?.offset(4, 4), cell(input)?, sample::AREA);
    let to = Cell { x: area.x0 + area.x1 - to.x - 4, y: area.y0 + area.y1 - to.y - 4, ..to };
    if searcher.route(from, to, options, &mut route).is_ok_and(|status| status.has_route()) {
        searcher.extend(&mut route, 64).ok();
        searcher.smooth(route.path(), &mut corners).ok();
        searcher.corners_to_engine(&corners, &mut Vec::new()).ok();
    }
    searcher.raycast(Ray::new(from.centre(), from.layer, to.centre(), 0.4)).ok();
    searcher.nearest_passable(to, 8).ok();
    searcher.position(from).and_then(|position| searcher.snap(position, 4)).ok();
    Ok(())
}

/// Commits one change to it.
pub fn change(input: &mut Unstructured, world: &World) -> Result<()> {
    let at = cell(input)?;
    let rect = Rect::sized(at, input.int_in_range(2..=9)?, input.int_in_range(2..=9)?);
    let change = match input.int_in_range(0..=3)? {
        0 => Change::AddObstacle(Obstacle::new(rect)),
        1 => Change::Fill { rect, layer: at.layer, terrain: Terrain(input.int_in_range(0..=4)?) },
        2 => Change::AddLink(Link::new(at, cell(input)?, input.int_in_range(0..=200)?.into())),
        _ => Change::Revert { rect },
    };
    world.apply(change).and_then(|_| world.commit()).ok();
    Ok(())
}

/// Imports a level file, and reads the first and the last of its cells.
pub fn import(path: &Path) -> Option<Level> {
    let mut options = worldnav::import::ImportOptions::default();
    options.threads = 1;
    let level = worldnav::import::open_with(path, &options).ok()?;
    let area = level.source.areas().into_iter().reduce(Rect::union).expect("a level has cells");
    let mut cells = Patch::default();
    for corner in [Cell::new(area.x1, area.y1), Cell::new(area.x0, area.y0)] {
        cells.reset(Rect::from(corner).grown(40).intersection(area)?);
        level.source.read(&mut cells).ok()?;
    }
    Some(Level { cells, spec: level.spec })
}
