//! Rays and nearest cells against brute force.

use crate::geometry::{clearance, follow};
use crate::reference::assert_close;
use crate::worlds::{Forgetful, Kind, World, sliced, spot, worlds};
use nav_core::{Budget, Cell, FlatGrid, NearestPassable, Point, Ray, Sight, line_of_sight};

fn cast(grid: &mut FlatGrid, from: Point, layer: u8, to: Point, radius: f64) -> Sight {
    Ray::new(from, layer, to, radius).cast(grid, &mut Budget::unlimited()).unwrap()
}

#[test]
fn a_ray_stops_exactly_where_the_body_would_touch_a_wall() {
    let mut clear = 0;
    for mut world in (0..40).flat_map(|n| [Kind::Plain, Kind::Terrain].map(|k| World::new(k, n))) {
        for _ in 0..300 {
            let cell = world.cell().on(0);
            let (World { grid, model, rng, .. }, reach) = (&mut world, 1 << (cell.x & 3) << 2);
            // A coarse lattice, so that many rays run along borders and through corners.
            let mut near = |cell: Cell| {
                let [x, y] =
                    [cell.x, cell.y].map(|at| f64::from(at) + f64::from(rng.u8(..4)) / 4.0);
                Point::new(x, y)
            };
            let (from, to) = (near(cell), near(cell));
            let [dx, dy] = [(); 2].map(|()| f64::from(rng.i32(-reach..=reach)));
            let (to, radius) = (Point::new(to.x + dx, to.y + dy), f64::from(rng.u8(..3)) / 4.0);
            let room = |to| clearance(from, to, |cell| !model.passable.contains_key(&cell));
            let fits = |room: f64| room > 0.0 && room >= radius - 1e-9;
            let sight = cast(grid, from, 0, to, radius);
            if fits(room(from)) {
                assert_eq!(sight.clear, fits(room(to)), "{from:?} {to:?} {radius} {sight:?}");
                assert!(sight.clear || (room(sight.end) - radius).abs() < 1e-5);
                assert!(
                    sight.clear || (sight.normal.distance(Point::default()) - 1.0).abs() < 0.01
                );
            }
            if sight.clear {
                assert!(room(to) >= room(from).min(radius) - 1e-9, "{from:?} {to:?} {radius}");
            }
            if sight.clear && room(to) > 0.0 && from.x != to.x && from.y != to.y {
                let (cell, cost) = follow(model, from, 0, to).unwrap();
                assert_eq!(sight.cell, cell);
                assert_close(sight.cost, cost);
                clear += 1;
            }
        }
    }
    assert!(clear > 2000, "only {clear} rays were clear");
}

#[test]
fn sight_follows_the_floor() {
    let mut other_layer = 0;
    for mut world in (0..30).flat_map(|n| [Kind::Hills, Kind::Floors].map(|k| World::new(k, n))) {
        for _ in 0..400 {
            let from = world.cell();
            let to = from.offset(world.rng.i32(-12..=12), world.rng.i32(-2..=2)).centre();
            let sight = cast(&mut world.grid, from.centre(), from.layer, to, 0.0);
            let expected = follow(&world.model, from.centre(), from.layer, to);
            assert_eq!(
                sight.clear.then_some(sight.cell),
                expected.map(|end| end.0),
                "{from} {to:?}"
            );
            if let Some((cell, cost)) = expected {
                assert_close(sight.cost, cost);
                assert_eq!(line_of_sight(&mut world.grid, cell, from, 0.0), Ok(true));
                assert_eq!(line_of_sight(&mut world.grid, from, cell.on(2), 0.0), Ok(false));
                other_layer += u32::from(cell.layer != from.layer);
            }
        }
    }
    assert!(other_layer > 50, "only {other_layer} rays changed layer");
}

#[test]
fn rays_with_absurd_ends_stop() {
    let (mut grid, inside) = (FlatGrid::from_rows(&["..."]), Point::new(0.5, 0.5));
    for far in [f64::NAN, f64::INFINITY, 1e300, -1e18, 4e9] {
        for far in [Point::new(far, 0.5), Point::new(0.5, far), Point::new(far, far)] {
            assert!(!cast(&mut grid, inside, 0, far, f64::NAN).clear);
            assert!(!cast(&mut grid, far, 0, inside, 9.0).clear);
        }
    }
}

#[test]
fn the_nearest_passable_cell_is_the_nearest() {
    for mut world in worlds(6) {
        for margin in [0, 0, 0, 5, 100, 400_000] {
            let target = spot(world.model.area.grown(margin), &mut world.rng).on(world.rng.u8(..3));
            let range = [0, 3, 80, u32::MAX][world.rng.usize(..4)];
            let square = |a: i32, b: i32| u64::from(a.abs_diff(b)).pow(2);
            let ranks = world.model.passable.keys().map(|&cell| {
                let distance = square(cell.x, target.x) + square(cell.y, target.y);
                (distance, cell.layer.abs_diff(target.layer), cell)
            });
            let expected = ranks.min().filter(|rank| rank.0 <= u64::from(range).pow(2));
            let (mut search, mut grid) =
                (NearestPassable::new(target, range), Forgetful::new(&mut world.grid));
            assert_eq!(sliced(|work| search.step(&mut grid, work)).0, expected.map(|rank| rank.2));
        }
    }
}

#[test]
fn a_body_that_starts_too_near_a_wall_can_slide_along_it_and_leave() {
    let (mut grid, from) = (FlatGrid::from_rows(&["......"; 3]), Point::new(0.5, 0.125));
    for (y, clear) in [(0.125, true), (0.25, true), (2.5, true), (0.1, false)] {
        assert_eq!(cast(&mut grid, from, 0, Point::new(5.5, y), 0.4).clear, clear);
    }
}
