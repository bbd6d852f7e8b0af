//! Smoothed paths against the brute-force geometry.

use crate::geometry::{clearance, follow};
use crate::searches::exact;
use crate::worlds::{Forgetful, Kind, World, sliced, worlds};
use nav_core::{Budget, Cell, Corner, FlatGrid, Path, Rect, SmoothOptions, Smoother, Surface};

pub(crate) fn smooth(grid: &mut FlatGrid, path: &Path, radius: f64, rounding: f64) -> Vec<Corner> {
    let mut options = SmoothOptions::default();
    (options.radius, options.rounding) = (radius, rounding);
    let (mut smoother, mut whole, mut pieced) = (Smoother::default(), Vec::new(), Vec::new());
    let mut budget = Budget::unlimited();
    smoother.start(path, options);
    smoother.step(grid, &mut budget, &mut whole).unwrap();
    smoother.start(path, options);
    let mut grid = Forgetful::new(grid);
    let ((), spent) = sliced(|budget| smoother.step(&mut grid, budget, &mut pieced));
    assert_eq!((&pieced, spent), (&whole, budget.spent()), "pauses changed something");
    whole
}

#[test]
fn smoothed_paths_are_legal_and_no_dearer() {
    let (mut cheaper, mut curved) = (0, 0);
    for mut world in worlds(16).chain([128, 146, 156].map(|seed| World::new(Kind::Hills, seed))) {
        for (radius, rounding) in [(0.0, 0.0), (0.4, 0.0), (0.5, 0.0), (0.0, 3.0), (0.3, 1.0)] {
            let (from, to, radius) = (world.cell(), world.cell(), world.radius.max(radius));
            let Some((_, path)) = exact(&mut world.grid, from, to) else { continue };
            let (corners, model) = (smooth(&mut world.grid, &path, radius, rounding), &world.model);
            let (first, last) = (corners[0], corners[corners.len() - 1]);
            assert_eq!((first.cell, last.cell, last.step), (from, to, path.steps()));
            let links = path.waypoints().array_windows().filter(|[_, to]| to.link.is_some());
            let mut links = links.map(|[from, to]| (from.cell, to.cell, to.link));
            let mut total = 0.0;
            for &[a, b] in corners.array_windows() {
                assert!(a.step <= b.step && b.at.cell() == b.cell.on(0));
                if b.link.is_some() {
                    assert_eq!(Some((a.cell, b.cell, b.link)), links.next());
                    total += model.link_cost(a.cell, b.cell);
                    continue;
                }
                let (cell, cost) = follow(model, a.at, a.cell.layer, b.at).unwrap();
                assert_eq!(cell, b.cell);
                total += cost;
                if model.layers == 1 {
                    let room = clearance(a.at, b.at, |cell| !model.floor.contains_key(&cell));
                    assert!(room > 0.0 && room >= radius - 1e-6, "{room} from {a:?} to {b:?}");
                }
                curved += u32::from(b.at != b.cell.centre());
            }
            assert_eq!(links.next(), None);
            assert!(total <= model.walk(&path) * (1.0 + 1e-9));
            cheaper += u32::from(total < model.walk(&path) * 0.99);
        }
    }
    assert!(cheaper > 100 && curved > 100, "{cheaper} got cheaper, {curved} points on curves");
}

#[test]
fn paths_with_nothing_to_smooth_come_back_as_they_are() {
    let (mut grid, mut path) = (FlatGrid::from_rows(&["....."; 3]), Path::default());
    grid.fill(Rect::new(2, 2, 2, 2), 0, Surface::default());
    // The last stretch runs through the new wall.
    for (count, cell) in [Cell::new(0, 0), Cell::new(0, 2), Cell::new(4, 2)].into_iter().enumerate()
    {
        assert_eq!(smooth(&mut grid, &path, 0.4, 2.0).len(), count);
        path.walk_to(cell);
    }
    assert_eq!(smooth(&mut grid, &path, 0.4, 2.0).len(), 3);
}
