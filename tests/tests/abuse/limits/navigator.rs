//! The navigator, its agents and its anchors.

use super::{ORIGIN, YARD, limit};
use crate::process::isolated;
use nav_agent::{AgentCommand, AgentOptions, Anchor, FrameBudget, Request};
use nav_agent::{Navigator, NavigatorConfig, Threads};
use nav_core::{Cell, Point, Rect, Terrain};
use nav_stream::{Change, Obstacle};
use worldnav_tests::{Baked, Level};

fn navigator(baked: &Baked) -> Navigator {
    Navigator::new(baked.open(), NavigatorConfig::lockstep(Threads::None)).unwrap()
}

fn run(navigator: &mut Navigator, frames: u32) {
    for _ in 0..frames {
        navigator.update(0.1, FrameBudget::default()).unwrap();
    }
}

#[test]
fn navigators() {
    isolated(|| {
        let baked = Level::meadow(YARD).bake(32);
        let start = |config| Navigator::new(baked.open(), config);
        let plain = NavigatorConfig::lockstep(Threads::None);
        limit([4096, 4097], "full", |count| {
            let mut navigator = start(plain)?;
            (0..count).try_for_each(|_| navigator.request(Request::new(ORIGIN, ORIGIN)).map(drop))
        });
        limit([4096, 4097], "4096", |routes| {
            let mut config = plain;
            config.cache_routes = routes;
            start(config)
        });
        let pool =
            |workers, loaders| start(NavigatorConfig::lockstep(Threads::Pool { workers, loaders }));
        limit([256, 257], "256", |workers| pool(workers, 1));
        limit([256, 257], "256", |loaders| pool(1, loaders));

        let walk = |speed, radius, dt| {
            let (mut navigator, mut options) = (start(plain)?, AgentOptions::with_speed(speed));
            options.radius = radius;
            for y in [2, 3] {
                let agent = navigator.spawn(Cell::new(0, y), options.clone())?;
                navigator.send(agent, Cell::new(39, 9 - y))?;
            }
            (0..3).try_for_each(|_| navigator.update(dt, FrameBudget::default()).map(drop))
        };
        for values in [[0.0, -0.1], [1e6, 1.1e6]] {
            limit(values, "speed", |speed| walk(speed, 0.4, 0.1));
            limit(values, "time step", |dt| walk(1e6, 0.4, dt));
        }
        for radii in [[0.0, -0.1], [32.0, 32.1]] {
            limit(radii, "radius", |radius| walk(1.0, radius, 0.1));
        }
    });
}

#[test]
fn pushes() {
    isolated(|| {
        let baked = Level::meadow(Rect::new(-1100, 0, 1100, 9)).bake(256);
        for (lengths, axis) in
            [([1024.0, 1024.1], 0), ([-1024.0, -1024.1], 0), ([1024.0, 1024.1], 1)]
        {
            limit(lengths, "1024", |length| {
                let (mut navigator, mut by) = (navigator(&baked), [0.0; 2]);
                by[axis] = length;
                let agent = navigator.spawn(ORIGIN, AgentOptions::default())?;
                navigator.apply(AgentCommand::Push { agent, by: Point::new(by[0], by[1]) })?;
                run(&mut navigator, 3);
                let reached = navigator.agents().status(agent).unwrap().position.cell();
                assert_eq!(reached, [Cell::new(length as i32, 0), Cell::new(0, 9)][axis]);
                Ok::<_, nav_agent::Error>(())
            });
        }
    });
}

/// Where an agent at the end of a corridor comes to stand, once so many cells of it are blocked by
/// the bake and by a new obstacle.
fn stepped_out(wall: u32, obstacle: u32) -> i32 {
    let mut level = Level::meadow(Rect::new(0, 0, 4199, 0));
    (0..wall).for_each(|x| level.paint(Cell::new(x as i32, 0), Terrain::BLOCKED));
    let baked = level.bake(256);
    let mut navigator = navigator(&baked);
    let agent = navigator.spawn(ORIGIN, AgentOptions::default()).unwrap();
    navigator.add_obstacle(Obstacle::new(Rect::sized(ORIGIN, obstacle, 1))).unwrap();
    navigator.commit().unwrap();
    run(&mut navigator, 10);
    navigator.agents().status(agent).unwrap().position.cell().x
}

#[test]
fn stepping_out() {
    isolated(|| {
        assert_eq!([256, 257].map(|wall| stepped_out(wall, 1)), [256, 0]);
        assert_eq!([4095, 4096].map(|obstacle| stepped_out(0, obstacle)), [4095, 0]);
    });
}

#[test]
fn the_reach_of_an_anchor() {
    isolated(|| {
        // Chunks that are alike would share a file.
        let mut level = Level::meadow(Rect::new(0, 0, 20 * 32, 31));
        (0..20).for_each(|chunk| level.paint(Cell::new(chunk * 33, 5), Terrain::BLOCKED));
        let baked = level.bake(32);
        let mut navigator = navigator(&baked);
        navigator.add_anchor(Anchor::new(ORIGIN.centre(), 1e6)).unwrap();
        run(&mut navigator, 20);
        let world = navigator.world();
        let is_warm =
            |chunk: i32| world.try_pin(world.chunk_at(Cell::new(chunk * 32, 0)).unwrap()).is_some();
        assert_eq!([16, 17].map(is_warm), [true, false]);
    });
}

#[test]
fn the_age_of_a_cached_route() {
    isolated(|| {
        let baked = Level::meadow(Rect::new(0, 0, 299, 9)).bake(32);
        let mut navigator = navigator(&baked);
        navigator.request(Request::new(ORIGIN, Cell::new(200, 0))).unwrap();
        run(&mut navigator, 3);
        let flicker = [Terrain::BLOCKED, Terrain::GROUND].into_iter().cycle();
        let far_corner = Rect::from(Cell::new(299, 9));
        for (commits, terrain) in (1..=1025).zip(flicker) {
            navigator.apply(Change::Fill { rect: far_corner, layer: 0, terrain }).unwrap();
            navigator.commit().unwrap();
            assert_eq!(
                navigator.counters().routes.cached,
                usize::from(commits <= 1024),
                "{commits}"
            );
        }
    });
}
