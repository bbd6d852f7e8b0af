//! Warm searches allocate nothing.

use crate::worlds::worlds;
use nav_core::{BoxSearch, Budget, ExactOptions, ExactSearch, Path, Rect, SmoothOptions, Smoother};

#[test]
fn warm_searches_allocate_nothing() {
    let (mut exact, mut boxes) = (ExactSearch::default(), BoxSearch::default());
    let (mut smoother, mut path, mut corners) = (Smoother::default(), Path::default(), Vec::new());
    let (mut rounded, mut cold) = (SmoothOptions::default(), 0);
    rounded.rounding = 1.0;
    for mut world in worlds(4) {
        let pairs = [(); 8].map(|()| (world.cell(), world.cell()));
        let mut run = || {
            let (grid, budget) = (&mut world.grid, &mut Budget::unlimited());
            for (from, to) in pairs {
                let area = Rect::from(from).grown(31);
                boxes.solve(grid, area, from, area.nearest(to), &mut path, budget).unwrap();
                exact.start(from, &[to], ExactOptions::default());
                exact.step(grid, budget, &mut path).unwrap();
                smoother.start(&path, rounded);
                smoother.step(grid, budget, &mut corners).unwrap();
                path.clear();
            }
        };
        cold += allocation_counter::measure(&mut run).count_total;
        assert_eq!(allocation_counter::measure(&mut run).count_total, 0);
    }
    assert!(cold > 0, "allocations are not being counted");
}
