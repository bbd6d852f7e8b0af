//! The route cache, and requests that share a trunk.

use crate::town::*;
use nav_agent::{Navigator, NavigatorConfig, Request, Threads};
use nav_core::{Cell, Rect};
use nav_hpa::{Mode, Status};
use nav_stream::{Change, Link};

fn is_hit(navigator: &mut Navigator, request: Request) -> bool {
    let before = navigator.counters().routes.cache_hits;
    let route = ask(navigator, request).unwrap();
    assert_eq!(route.path(), plan(navigator.world(), request).0.path());
    navigator.counters().routes.cache_hits > before
}

#[test]
fn the_cache_forgets_the_least_recently_used() {
    let mut config = NavigatorConfig::lockstep(Threads::None);
    config.cache_routes = 2;
    let mut navigator = Disk::default().navigator(config);
    let [a, b, c] = [97, 481, 961].map(|y| Request::new(WEST, Cell::new(1393, y)));
    let hits = [a, b, a, c, a, b].map(|request| is_hit(&mut navigator, request));
    assert_eq!(hits, [false, false, true, false, true, false]);

    let mut private = b;
    private.shared = false;
    assert!(!is_hit(&mut navigator, private));
    assert!(!is_hit(&mut navigator, request(b.from, b.to, Mode::Exact)));
}

#[test]
fn only_changes_that_bear_on_an_entry_drop_it() {
    let (mut navigator, request) = (lockstep(), Request::new(WEST, EAST));
    assert!(!is_hit(&mut navigator, request));
    let far = block(&mut navigator, Rect::new(97, 1201, 99, 1203));
    assert!(is_hit(&mut navigator, request));
    navigator.apply(Change::RemoveObstacle(far)).unwrap();
    assert!(is_hit(&mut navigator, request));

    let gate = block(&mut navigator, GATES[0]);
    assert!(!is_hit(&mut navigator, request));
    navigator.apply(Change::RemoveObstacle(gate)).unwrap();
    assert!(!is_hit(&mut navigator, request), "the shorter way has opened");
    navigator.add_link(Link::new(Cell::new(49, 145), Cell::new(1441, 145), 1.0)).unwrap();
    assert!(!is_hit(&mut navigator, request), "a teleporter has opened");
    assert!(is_hit(&mut navigator, request));
}

#[test]
fn an_army_costs_a_fraction_of_its_searches_and_walks_hardly_farther() {
    let (camp, target) = (Cell::new(97, 961), Cell::new(1393, 481));
    for (mode, spread) in
        [Mode::Full, Mode::FirstLeg].into_iter().flat_map(|it| [(it, 1), (it, 200)])
    {
        let mut navigator = lockstep();
        let world = navigator.world().clone();
        let ends = crowd_at(&world, camp, 200)
            .into_iter()
            .zip(crowd_at(&world, target, spread).into_iter().cycle());
        let requests: Vec<_> = ends.map(|(from, to)| request(from, to, mode)).collect();
        let ids: Vec<_> = requests.iter().map(|&it| navigator.request(it).unwrap()).collect();
        let mut separate = 0;
        for (&request, id) in requests.iter().zip(ids) {
            let (route, (own, work)) = (finish(&mut navigator, id).unwrap(), plan(&world, request));
            assert!(route.path().steps() >= 32);
            let cost = walk(&world, &route, request);
            assert!(cost <= 1.03 * walk(&world, &own, request));
            assert!((route.cost() / cost - 1.0).abs() < 0.1);
            separate += work;
        }
        let counters = navigator.counters();
        assert_eq!(counters.routes.merged, 199);
        // A first leg is cheap in so small a world, and two ends cost twice as much to join as one.
        let share = if mode == Mode::Full { 5 } else { 2 };
        assert!(counters.work * share < separate, "{mode:?}: {} of {separate}", counters.work);
    }
}

#[test]
fn merged_routes_are_legal_and_short_anywhere() {
    let (mut navigator, mut rng) = (Disk::default().navigator(NavigatorConfig::default()), rng(8));
    let world = navigator.world().clone();
    for round in 0..40 {
        let (from, to) = (crossing(&mut rng), crossing(&mut rng));
        let mut near = |cell: Cell| cell.offset(rng.i32(-20..=20), rng.i32(-20..=20));
        let mode = [Mode::Full, Mode::FirstLeg][round % 2];
        let requests = [(); 8].map(|()| request(near(from), near(to), mode));
        let ids = requests.map(|request| navigator.request(request).unwrap());
        for (request, id) in requests.into_iter().zip(ids) {
            let (route, (own, _)) = (finish(&mut navigator, id).unwrap(), plan(&world, request));
            assert_eq!(route.status(), own.status());
            if own.status() == Status::Found {
                assert!(walk(&world, &route, request) <= 1.03 * walk(&world, &own, request));
            }
        }
    }
    assert!(navigator.counters().routes.merged > 20);
}

#[test]
fn cells_that_a_wall_parts_are_not_merged() {
    let [west, east] = [-1, 1].map(|side| Cell::new(WALL_X + side, 721));
    for ends in [[(west, EAST), (east, EAST)], [(EAST, west), (EAST, east)]] {
        let mut navigator = lockstep();
        let requests = ends.map(|(from, to)| Request::new(from, to));
        let ids = requests.map(|request| navigator.request(request).unwrap());
        for (request, id) in requests.into_iter().zip(ids) {
            let route = finish(&mut navigator, id).unwrap();
            assert_eq!(route.path(), plan(navigator.world(), request).0.path());
        }
        assert_eq!(navigator.counters().routes.merged, 0);
    }
}

#[test]
fn followers_get_their_routes_when_their_leader_is_released() {
    let mut navigator = lockstep();
    let requests = [0, 1, 2].map(|by| Request::new(WEST.offset(by, 0), EAST));
    let ids = requests.map(|request| navigator.request(request).unwrap());
    navigator.update(DT, nav_agent::FrameBudget::Work(200)).unwrap();
    navigator.release(ids[0]).unwrap();
    for index in [1, 2] {
        let route = finish(&mut navigator, ids[index]).unwrap();
        walk(navigator.world(), &route, requests[index]);
    }
    assert_eq!(navigator.counters().routes.merged, 1);
}

#[test]
fn a_route_is_not_shared_with_another_floor() {
    let mut navigator = lockstep();
    assert!(!is_hit(&mut navigator, Request::new(WEST, EAST)));
    for request in [Request::new(WEST.on(1), EAST), Request::new(WEST, EAST.on(1))] {
        let status = ask(&mut navigator, request).unwrap().status();
        assert_eq!(status, plan(navigator.world(), request).0.status());
        assert_ne!(status, Status::Found);
    }
}
