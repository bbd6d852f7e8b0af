//! A world read through its files answers as its cells do in memory.

use crate::support::*;
use fastrand::Rng;
use nav_core::{
    AStar, Budget, Cell, Cost, ExactOptions, FlatGrid, Grid, Outcome, Patch, Path, Point, Ray,
    Rect, Surface, Terrain,
};
use nav_hpa::{Mode, Route, Status};
use nav_stream::{Change, Error, Folder, ProfileId, StreamConfig, World, WorldSpec};

fn in_memory(patch: &Patch, spec: &WorldSpec, profile: ProfileId) -> FlatGrid {
    let profile = &spec.profiles[profile.index()];
    let mut grid = FlatGrid::new(patch.clone(), spec.rules(profile));
    for link in spec.links.iter().filter(|link| profile.may_take(link)) {
        grid.link(link.from, link.to, Cost::from_f64(link.cost), link.two_way);
    }
    grid
}

fn optimum(grid: &mut FlatGrid, from: Cell, to: Cell) -> Option<f64> {
    let mut search = AStar::default();
    search.start(from, &[to], ExactOptions::default());
    match search.step(grid, &mut Budget::unlimited(), &mut Path::default()).unwrap() {
        Outcome::Found(cost) => Some(cost.to_f64()),
        _ => None,
    }
}

#[test]
fn random_worlds_keep_their_cells_and_route_alike_under_any_budget() {
    let mut found = 0;
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let corner = Cell::new(rng.i32(-600..100), rng.i32(-600..100));
        let area = Rect::sized(corner, rng.u32(1..260), rng.u32(1..200));
        let (mut patch, spec) = (wilderness(rng, area), rich_spec(rng, area));
        if seed % 3 == 0 {
            add_deck(rng, &mut patch);
        }
        let folder = baked(&patch, &spec, 32 << (seed % 8));
        let plain =
            World::open_with(Folder::plain(folder.path()), StreamConfig::default()).unwrap();
        plain.verify(1).unwrap();
        let (mut roomy, mut starved) = (plain.searcher(), open_within(&folder, 0).searcher());
        for cell in area.grown(2).cells().flat_map(|cell| [cell, cell.on(1)]) {
            assert_eq!(roomy.surface(cell).unwrap(), patch.get(cell), "seed {seed}, {cell}");
        }
        let (mut route, mut again) = (Route::default(), Route::default());
        for profile in spec.profile_ids() {
            let mut grid = in_memory(&patch, &spec, profile);
            roomy.set_profile(profile).unwrap();
            starved.set_profile(profile).unwrap();
            for _ in 0..6 {
                let (from, to) = (any_cell(rng, area), any_cell(rng, area));
                let best = optimum(&mut grid, from, to);
                assert_eq!(roomy.is_reachable(from, to).unwrap(), best.is_some(), "seed {seed}");
                for mode in [Mode::FirstLeg, Mode::Full, Mode::Exact] {
                    let status = roomy.route(from, to, mode, &mut route).unwrap();
                    assert_eq!(status == Status::Found, best.is_some(), "seed {seed}");
                    assert_eq!(starved.route(from, to, mode, &mut again).unwrap(), status);
                    assert_eq!((route.path(), route.cost()), (again.path(), again.cost()));
                }
                assert!(best.is_none_or(|best| best == route.cost()), "seed {seed}");
                found += usize::from(best.is_some());
            }
        }
    }
    assert!(found > 80, "only {found} pairs had a route");
}

#[test]
fn worlds_at_the_ends_of_the_coordinate_range_work() {
    let edge = nav_core::MAX_COORDINATE;
    for area in
        [Rect::new(edge - 199, edge - 9, edge, edge), Rect::sized(Cell::new(-edge, -edge), 200, 10)]
    {
        let folder = baked(&meadow(area), &WorldSpec::default(), 64);
        let world = World::open(&folder).unwrap();
        let (from, to) = (Cell::new(area.x0, area.y0), Cell::new(area.x1, area.y0));
        let route = world.route(from, to).unwrap();
        assert!(route.path().end() == Some(to) && (199.0..205.0).contains(&route.cost()));
        let far = Cell::new(i32::MIN, i32::MAX);
        assert_eq!(world.route(from, far).unwrap().status(), Status::OutOfBounds);
        world.verify(1).unwrap();
    }
}

#[test]
fn the_small_queries_answer_on_both_sides_of_a_wall() {
    let mut patch = meadow(Rect::new(0, 0, 99, 9));
    paint(&mut patch, Rect::new(60, 0, 62, 9), Terrain::BLOCKED);
    let folder = baked(&patch, &WorldSpec::default(), 32);
    let (mut searcher, at) = (open_within(&folder, 0).searcher(), |x| Cell::new(x, 5));
    assert_eq!(searcher.nearest_passable(at(62), 3).unwrap(), Some(at(63)));
    assert_eq!(searcher.nearest_passable(at(61), 1).unwrap(), None);
    assert_eq!(searcher.nearest_reachable(at(0), at(90)).unwrap(), Some(at(59)));
    assert_eq!(searcher.nearest_reachable(at(0), at(30)).unwrap(), Some(at(30)));
    assert_eq!(searcher.nearest_reachable(at(61), at(90)).unwrap(), None);
    let sight = searcher.raycast(Ray::new(at(0).centre(), 0, Point::new(99.0, 5.5), 0.25)).unwrap();
    assert!(!sight.clear && (sight.end.x - 59.75).abs() < 1e-6);
    let mut route = Route::default();
    searcher.route_to_any(at(55), &[at(63), at(0), at(40)], Mode::Full, &mut route).unwrap();
    assert_eq!((route.goal(), route.cost()), (at(40), 15.0));
    assert_eq!(searcher.surface(at(-1)).unwrap(), Surface::default());
    assert!(matches!(searcher.set_profile(ProfileId(1)), Err(Error::Invalid(_))));
}

#[test]
fn a_sliced_search_keeps_its_snapshot_through_a_commit() {
    let folder = baked(&meadow(Rect::new(0, 0, 999, 39)), &WorldSpec::default(), 64);
    let world = World::open(&folder).unwrap();
    let (mut searcher, mut route) = (world.searcher(), Route::default());
    let (from, to) = (Cell::new(0, 8), Cell::new(999, 8));
    searcher.start(from, &[to], Mode::Full);
    assert_eq!(searcher.step(&mut Budget::new(1), &mut route).unwrap(), None);
    let rect = Rect::new(500, 0, 500, 39);
    world.apply(Change::Fill { rect, layer: 0, terrain: Terrain::BLOCKED }).unwrap();
    world.commit().unwrap();
    assert!(searcher.read(|reader| reader.cost(Cell::new(500, 8))).unwrap().is_some());
    while searcher.step(&mut Budget::new(50), &mut route).unwrap().is_none() {}
    assert_eq!((route.status(), route.path().end()), (Status::Found, Some(to)));
    assert!(searcher.step(&mut Budget::new(1), &mut route).is_err());
    assert!(!searcher.is_reachable(from, to).unwrap());
}

#[test]
fn a_first_leg_loads_few_chunks_and_extends_to_the_goal() {
    let folder = baked(&meadow(Rect::new(0, 0, 4095, 63)), &WorldSpec::default(), 64);
    let (mut searcher, mut route) = (World::open(&folder).unwrap().searcher(), Route::default());
    searcher.route(Cell::new(0, 8), Cell::new(4095, 8), Mode::FirstLeg, &mut route).unwrap();
    let loaded = searcher.chunks_loaded();
    assert!(!route.is_complete() && (1..16).contains(&loaded), "{loaded} of 64 chunks were loaded");
    while !route.is_complete() {
        assert_eq!(searcher.extend(&mut route, 500).unwrap(), Status::Found);
    }
    assert_eq!(route.path().end(), Some(Cell::new(4095, 8)));
}

#[test]
fn warm_queries_allocate_nothing() {
    let (rng, area) = (&mut Rng::with_seed(1), Rect::new(0, 0, 399, 399));
    let folder = baked(&wilderness(rng, area), &WorldSpec::default(), 32);
    let pairs: Vec<_> = (0..10).map(|_| (any_cell(rng, area), any_cell(rng, area))).collect();
    let (mut searcher, mut route) = (World::open(&folder).unwrap().searcher(), Route::default());
    let (mut corners, mut positions) = (Vec::new(), Vec::new());
    let mut ask_all = || {
        for &(from, to) in &pairs {
            for mode in [Mode::FirstLeg, Mode::Exact, Mode::Full] {
                searcher.route(from, to, mode, &mut route).unwrap();
            }
            searcher.smooth(route.path(), &mut corners).unwrap();
            searcher.corners_to_engine(&corners, &mut positions).unwrap();
            searcher.is_reachable(from, to).unwrap();
            searcher.nearest_reachable(from, to).unwrap();
            searcher.snap([to.x.into(), 0.0, to.y.into()], 20).unwrap();
        }
    };
    // Buffers that are swapped need a few rounds until each has met its largest use.
    (0..4).for_each(|_| ask_all());
    assert_eq!(allocation_counter::measure(ask_all).count_total, 0);
}
