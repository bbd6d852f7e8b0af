//! The costs that searches add up, and the room that they work in.

use super::ORIGIN;
use crate::process::isolated;
use nav_core::{Cell, Rect};
use nav_hpa::{Mode, Route, RouteOptions, Status};
use worldnav_tests::Level;

#[test]
fn the_cost_of_a_cell_with_its_surcharge() {
    isolated(|| {
        for (surcharge, cost) in
            [(99, 9950.0), (100, 10_000.0), (101, 10_000.0), (u16::MAX, 10_000.0)]
        {
            let mut level = Level::meadow(Rect::new(0, 0, 1, 0));
            level.spec.profiles[0].costs.insert("ground".into(), 5000.0);
            for cell in level.cells.rect().cells() {
                level.alter(cell, |surface| surface.surcharge = surcharge);
            }
            let route = level.bake(32).open().route(ORIGIN, Cell::new(1, 0)).unwrap();
            assert_eq!(route.cost(), cost, "{surcharge}%");
        }
    });
}

#[test]
fn the_memory_of_an_exact_search() {
    isolated(|| {
        // The goal lies in a swamp that is so dear that every other cell is searched first.
        let (mut level, goal) = (Level::meadow(Rect::new(0, 0, 255, 255)), Cell::new(255, 255));
        for cell in Rect::from(goal).grown(2).cells() {
            level.alter(cell, |surface| surface.surcharge = u16::MAX);
        }
        let baked = level.bake(256);
        let status = |bytes_per_cell: f64| {
            let (mut options, mut route) = (RouteOptions::from(Mode::Exact), Route::default());
            options.max_bytes = (bytes_per_cell * 256.0 * 256.0) as usize;
            baked.open().searcher().route(ORIGIN, goal, options, &mut route).unwrap()
        };
        assert_eq!([12.5, 1.0].map(status), [Status::Found, Status::OverLimit]);
    });
}
