//! Routes whose length, cost or place is as far out as the limits allow overflow nothing.

use crate::limits::Islands;
use crate::process::isolated;
use fastrand::Rng;
use nav_agent::{AgentOptions, AgentState, FrameBudget, Navigator, NavigatorConfig, Threads};
use nav_core::{Cell, MAX_COORDINATE, MAX_LAYERS, Rect, Surface, Terrain};
use nav_hpa::{MAX_WORLD_SIDE, Mode, Route, RouteOptions, Status};
use nav_stream::{BakeOptions, Change, Link, Obstacle, ProfileId, World, WorldSpec, bake};
use worldnav_tests::{Baked, Level, Reference, random};

/// Has the reference judge the route from `from` to each of `goals`, in every mode.
fn judge(level: &Level, world: &World, from: Cell, goals: &[Cell]) {
    let reference = Reference::new(level, ProfileId::DEFAULT);
    let (costs, mut searcher, mut route) =
        (reference.costs_from(from), world.searcher(), Route::default());
    for &to in goals {
        for mode in [Mode::Full, Mode::FirstLeg, Mode::Exact] {
            let mut options = RouteOptions::from(mode);
            options.partial = true;
            searcher.route(from, to, options, &mut route).unwrap();
            let excess = reference.judge(&costs, to, options, &route).unwrap();
            assert!(excess.is_none_or(|it| it < 0.1), "{from} to {to}: {excess:?}");
        }
    }
}

#[test]
fn a_route_of_over_a_million_steps_at_the_highest_cost() {
    isolated(|| {
        let mut level = Level::meadow(Rect::new(0, 0, 1499, 1400));
        level.spec.profiles[0].costs.insert("ground".into(), 10_000.0);
        for y in (1..1400).step_by(2) {
            let gap_is_left = i32::from(y % 4 == 3);
            level.paint(Rect::new(gap_is_left, y, 1498 + gap_is_left, y), Terrain::BLOCKED);
        }
        let (baked, steps) = (level.bake(256), 701 * 1499 + 1400);
        let (mut searcher, mut route) = (baked.open().searcher(), Route::default());
        for mode in [Mode::FirstLeg, Mode::Full, Mode::Exact] {
            searcher.route(Cell::new(0, 0), Cell::new(1499, 1400), mode, &mut route).unwrap();
            let cost = steps as f64 * 10_000.0;
            assert!((route.cost() / cost - 1.0).abs() < 0.01, "{mode:?}: {}", route.cost());
            assert_eq!(searcher.extend(&mut route, u64::MAX).unwrap(), Status::Found);
            assert_eq!((route.path().steps(), route.cost().round()), (steps, cost));
        }
    });
}

#[test]
fn a_chain_of_the_dearest_links() {
    isolated(|| {
        let mut level = Level::meadow(Rect::new(0, 0, 1000, 0));
        for x in (2..1000).step_by(4) {
            level.paint(Cell::new(x, 0), Terrain::BLOCKED);
            level.spec.links.push(Link::new(Cell::new(x - 1, 0), Cell::new(x + 1, 0), 1e9));
        }
        let baked = level.bake(32);
        judge(&level, &baked.open(), Cell::new(0, 0), &[Cell::new(1000, 0), Cell::new(40, 0)]);
    });
}

#[test]
fn a_ramp_that_winds_through_every_layer() {
    let mut level = Level::meadow(Rect::new(20, 20, 43, 43));
    let sides = [(1, 0), (0, 1), (-1, 0), (0, -1)].into_iter().flat_map(|way| [way; 23]);
    level.paint(level.cells.rect(), Terrain::BLOCKED);
    let (mut at, mut last) = (Cell::new(20, 20), Cell::default());
    for (step, (dx, dy)) in sides.cycle().take(92 * usize::from(MAX_LAYERS)).enumerate() {
        let mut surface = Surface::of(Terrain::GROUND);
        (surface.height, surface.headroom) = (Some(step as f32 / 16.0), Some(5.0));
        (last, at) = (at.on((step / 92) as u8), at.offset(dx, dy));
        level.cells.set(last, surface);
    }
    let baked = level.bake(32);
    assert_eq!(baked.open().route(Cell::new(20, 20), last).unwrap().cost(), 92.0 * 15.0 - 1.0);
    judge(&level, &baked.open(), last, &[Cell::new(20, 20), Cell::new(43, 30).on(7)]);
}

#[test]
fn routes_changes_and_agents_in_each_corner_of_the_coordinate_range() {
    let (low, high, rng) = (-MAX_COORDINATE, MAX_COORDINATE - 199, &mut Rng::with_seed(5));
    for (x, y) in [(low, low), (low, high), (high, low), (high, high)] {
        let area = Rect::sized(Cell::new(x, y), 200, 200);
        let (mut level, from) = (Level::meadow(area), Cell::new(x, y));
        let baked = level.bake(64);
        let config = NavigatorConfig::lockstep(Threads::None);
        let mut navigator = Navigator::new(baked.open(), config).unwrap();
        for _ in 0..20 {
            let wall = random::block(rng, area.grown(-2)).intersection(area.grown(-2)).unwrap();
            navigator.apply(Change::AddObstacle(Obstacle::new(wall))).unwrap();
            level.paint(wall, Terrain::BLOCKED);
        }
        navigator.commit().unwrap();
        let to = Cell::new(area.x1, area.y1);
        let goals =
            [to, Cell::new(i32::MIN, i32::MAX), Cell::new(i32::MAX, y + 77), Cell::new(0, 0)];
        judge(&level, navigator.world(), from, &goals);

        let walkers = [(from, to), (to, from)].map(|(at, goal)| {
            let agent = navigator.spawn(at, AgentOptions::with_speed(5.0)).unwrap();
            navigator.send(agent, goal).unwrap();
            (agent, goal)
        });
        for _ in 0..1000 {
            navigator.update(0.1, FrameBudget::default()).unwrap();
        }
        for (agent, goal) in walkers {
            let status = navigator.agents().status(agent).unwrap();
            assert_eq!((status.state, status.position.cell()), (AgentState::Arrived, goal));
        }
    }
}

#[test]
fn a_link_across_the_widest_world() {
    isolated(|| {
        let (near, far) = (Cell::new(0, 0), Cell::new(MAX_WORLD_SIDE as i32 - 50, 4_000_000));
        let (mut spec, baked) = (WorldSpec::default(), Baked::default());
        spec.links.push(Link::new(near.offset(40, 0), far, 2.0));
        let islands = Islands([near, far].map(|corner| Rect::sized(corner, 50, 50)).into());
        bake(&islands, &spec, baked.path(), &BakeOptions::default()).unwrap();
        let (mut searcher, mut route) = (baked.open().searcher(), Route::default());
        for mode in [Mode::Full, Mode::Exact] {
            searcher.route(near, far.offset(49, 0), mode, &mut route).unwrap();
            assert_eq!(route.cost(), 91.0);
            assert_eq!(searcher.route(far, near, mode, &mut route).unwrap(), Status::Unreachable);
        }
    });
}
