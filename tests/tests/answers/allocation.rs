//! A warm query allocates nothing, whichever search the land and the mode call for.

use fastrand::Rng;
use nav_hpa::{Mode, Route, RouteOptions};
use nav_stream::{Change, Obstacle};
use worldnav_tests::random::{self, Landscape};

#[test]
fn warm_queries_allocate_nothing_in_any_mode_on_any_land() {
    use Landscape::{Extremes, Floors, Hills, Rooms, Terrain, Walls};
    for (seed, landscape) in (1..).zip([Walls, Rooms, Terrain, Extremes, Hills, Floors]) {
        let rng = &mut Rng::with_seed(seed);
        let mut level = random::level(rng, landscape, 260);
        let area = level.cells.rect();
        level.spec.links.extend((0..seed % 2 * 12).filter_map(|_| random::link(rng, area)));
        let baked = level.bake(64);
        let world = baked.open();
        world.apply(Change::AddObstacle(Obstacle::new(random::block(rng, area)))).unwrap();
        world.commit().unwrap();

        let queries: Vec<_> = (0..20).map(|_| [(); 3].map(|()| random::cell(rng, area))).collect();
        let (mut searcher, mut route, mut corners) = (world.searcher(), Route::default(), vec![]);
        let mut ask_all = || {
            for &[from, to, other] in &queries {
                for mode in [Mode::Exact, Mode::Full, Mode::FirstLeg] {
                    let mut options = RouteOptions::from(mode);
                    searcher.route_to_any(from, &[to, other], options, &mut route).unwrap();
                    options.partial = true;
                    searcher.route(from, to, options, &mut route).unwrap();
                }
                searcher.extend(&mut route, 100).unwrap();
                searcher.smooth(route.path(), &mut corners).unwrap();
                searcher.is_reachable(from, to).unwrap();
                searcher.nearest_reachable(from, other).unwrap();
            }
        };
        ask_all();
        assert_eq!(allocation_counter::measure(ask_all).count_total, 0, "{landscape:?}");
    }
}
