//! How agents move along their way.

use crate::scene::{Scene, ghost, ground};
use nav_agent::{
    AgentCommand, AgentError, AgentEventKind, AgentOptions, AgentState, Error, Motion,
};
use nav_core::{Cell, Point, Rect, Surface, Terrain};
use nav_stream::{Change, Link, WorldSpec};

/// Walls with a gap at alternate ends. From 0, 0 to 0, 30 costs 1,038.
fn serpent() -> Scene {
    let mut scene = Scene::open(64, 31);
    for row in 0..15 {
        scene.block([row % 2, 2 * row + 1, 62 + row % 2, 2 * row + 1]);
    }
    scene
}

#[test]
fn any_time_step_gets_there_in_time() {
    for (speed, dt) in [(30.0, 1.0 / 60.0), (8.0, 0.25), (10.0, 7.0), (500.0, 1.0), (1.0, 1e6)] {
        let mut scene = serpent();
        let agent = scene.walker([0, 0], [0, 30], AgentOptions::with_speed(speed));
        scene.tick(0.0);
        assert_eq!(scene.status(agent).position, scene.at(0, 0).centre());
        let time = scene.finish(agent, dt, 1038.0 / speed * 1.02);
        assert!(time >= 1030.0 / speed, "{time} s at {speed} cells a second");
        assert_eq!(scene.status(agent).position, scene.at(0, 30).centre());
        assert_eq!(scene.count(agent, |_| true), 1);
    }
}

#[test]
fn open_ground_is_crossed_at_any_angle() {
    let mut scene = Scene::open(64, 32);
    let agent = scene.walker([2, 2], [50, 22], ghost(1.0));
    assert!((scene.finish(agent, 0.1, 53.0) - 52.0).abs() < 0.11);
}

#[test]
fn rounding_takes_a_corner_in_a_curve() {
    let sharpest_turn = |rounding| {
        let (mut scene, mut options) = (Scene::open(64, 64), ghost(1.0));
        options.rounding = rounding;
        scene.block([20, 0, 21, 20]);
        let agent = scene.walker([10, 2], [31, 2], options);
        let (mut heading, mut sharpest) = (None::<Point>, 0f64);
        for _ in 0..500 {
            scene.tick(0.1);
            let now =
                Some(scene.status(agent).desired_velocity).filter(|&it| it != Point::default());
            sharpest = sharpest.max(heading.zip(now).map_or(0.0, |(a, b)| a.distance(b)));
            heading = now;
        }
        assert_eq!(scene.status(agent).position, scene.at(31, 2).centre());
        sharpest
    };
    let (sharp, round) = (sharpest_turn(0.0), sharpest_turn(3.0));
    assert!(round < 0.7 * sharp, "{round} against {sharp}");
}

#[test]
fn speed_changes_no_faster_than_the_acceleration() {
    let (mut scene, mut options) = (Scene::open(200, 32), ghost(8.0));
    options.acceleration = Some(2.0);
    let agent = scene.walker([2, 4], [162, 4], options);
    let mut last = 0.0;
    while scene.status(agent).state != AgentState::Arrived {
        scene.tick(0.05);
        let speed = scene.status(agent).velocity.distance(Point::default());
        assert!((speed - last).abs() < 0.16, "from {last} to {speed}");
        last = speed;
    }
    assert!(last < 0.2 && (scene.time - 24.0).abs() < 0.3, "{last} after {} s", scene.time);
}

#[test]
fn an_agent_slows_down_and_stops_short() {
    let (mut scene, mut options) = (Scene::open(64, 32), ghost(4.0));
    (options.arrival_radius, options.slowing_radius) = (3.0, 4.0);
    let agent = scene.walker([2, 4], [42, 4], options);
    assert!(scene.finish(agent, 0.1, 12.0) > 10.5);
    assert!((scene.status(agent).position.x - 39.5).abs() < 1e-6);
}

#[test]
fn a_push_slides_along_walls_and_the_agent_finds_back() {
    let mut scene = Scene::open(64, 32);
    scene.block([10, 8, 40, 8]);
    let agent = scene.walker([2, 4], [60, 4], AgentOptions::with_speed(4.0));
    scene.run(1.0);
    for (by, at) in
        [((0.0, 6.0), (6.5, 10.5)), ((8.0, 0.0), (14.5, 10.5)), ((3.0, -9.0), (17.5, 9.4))]
    {
        scene.order(AgentCommand::Push { agent, by: Point::new(by.0, by.1) });
        scene.excused.insert(agent);
        scene.tick(0.0);
        assert!(scene.status(agent).position.distance(Point::new(at.0, at.1)) < 1e-6);
    }
    scene.finish(agent, 0.1, 17.0);
}

fn chasm(options: AgentOptions) -> (Scene, nav_agent::AgentId) {
    let mut scene = Scene::open(40, 8);
    scene.block([8, 0, 31, 7]);
    scene.nav.add_link(Link::new(scene.at(2, 4), scene.at(37, 4), 3.0)).unwrap();
    let agent = scene.walker([0, 4], [39, 4], options);
    (scene, agent)
}

#[test]
fn a_link_takes_the_time_of_its_cost() {
    let (mut scene, agent) = chasm(AgentOptions::default());
    assert!((scene.finish(agent, 0.125, 7.2) - 7.0).abs() < 0.13);
    use AgentEventKind::{Arrived, LinkCrossed, LinkReached};
    assert!(matches!(
        scene.events[..],
        [(_, LinkReached { .. }), (_, LinkCrossed { .. }), (_, Arrived)]
    ));
}

#[test]
fn an_agent_can_wait_at_a_link_for_the_game() {
    let mut options = AgentOptions::default();
    options.wait_at_links = true;
    let (mut scene, agent) = chasm(options);
    assert!(scene.nav.apply(AgentCommand::FinishLink(agent)).is_err());
    scene.run(20.0);
    let status = scene.status(agent);
    assert_eq!((status.state, status.position), (AgentState::Waiting, scene.at(2, 4).centre()));
    scene.order(AgentCommand::FinishLink(agent));
    scene.finish(agent, 0.125, 2.0);
}

#[test]
fn an_agent_never_lands_in_a_wall() {
    let (mut scene, agent) = chasm(AgentOptions::default());
    scene.run(3.0);
    scene.block([37, 4, 37, 4]);
    scene.run(3.0);
    assert_eq!(scene.status(agent).state, AgentState::Unreachable);
}

#[test]
fn an_agent_climbs_to_the_floor_above_its_start() {
    let mut cells = ground(Rect::new(0, 0, 47, 7));
    for cell in cells.rect().cells() {
        let mut surface = Surface::of(Terrain::GROUND);
        // A ramp rises eastward along the north side, and a gallery leads back over the ground.
        let is_ramp = cell.y < 3 && cell.x >= 20;
        surface.height = Some(if is_ramp { (cell.x - 20).min(20) as f32 * 0.2 } else { 0.0 });
        cells.set(cell, surface);
        if cell.y >= 3 {
            surface.height = Some(4.0);
            cells.set(cell.on(1), surface);
        }
    }
    let mut scene = Scene::bake(&cells, &WorldSpec::default());
    // Its route has the same ends but for the floor, and is in the cache by then.
    let stayer = scene.walker([2, 5], [2, 5], ghost(5.0));
    scene.finish(stayer, 0.1, 1.0);
    let agent = scene.nav.spawn(Cell::new(2, 5), AgentOptions::with_speed(5.0)).unwrap();
    scene.nav.send(agent, Cell::new(2, 5).on(1)).unwrap();
    assert!(scene.finish(agent, 0.1, 16.0) > 13.0);
    assert_eq!(scene.status(agent).layer, 1);
}

#[test]
fn physics_moves_an_agent_which_gets_round_what_the_grid_does_not_know() {
    for avoid in [false, true] {
        let (mut scene, mut options) = (Scene::open(160, 32), AgentOptions::with_speed(3.0));
        (options.motion, options.stuck_after, options.avoid) = (Motion::External, 1.0, avoid);
        scene.block([60, 0, 60, 20]);
        let barrel = Rect::new(20, 0, 20, 12);
        let agent = scene.walker([2, 4], [150, 4], options);
        while scene.status(agent).state != AgentState::Arrived {
            scene.tick(0.05);
            let status = scene.status(agent);
            let (from, velocity) = (status.position, status.desired_velocity);
            let at = Point::new(from.x + velocity.x * 0.05, from.y + velocity.y * 0.05);
            assert!(
                !Rect::new(60, 0, 60, 20).contains(at.cell()) && scene.time < 80.0,
                "{status:?}"
            );
            if !barrel.contains(at.cell()) {
                scene.order(AgentCommand::Report { agent, at, layer: 0 });
            }
        }
        assert!(scene.status(agent).position.distance(scene.at(150, 4).centre()) < 0.3);
        assert!(scene.count(agent, |kind| matches!(kind, AgentEventKind::Stuck { .. })) > 0);
    }
}

#[test]
fn agents_spawned_on_one_spot_part_and_gather_round_one_goal() {
    let mut scene = Scene::open(64, 32);
    let agents = [(); 20].map(|()| scene.walker([5, 16], [50, 16], AgentOptions::with_speed(3.0)));
    for agent in agents {
        scene.finish(agent, 0.1, 30.0);
        assert!(scene.status(agent).position.distance(scene.at(50, 16).centre()) < 4.0);
    }
}

#[test]
fn an_agent_spawned_in_a_wall_steps_out() {
    let mut scene = Scene::open(64, 32);
    scene.block([0, 0, 20, 20]);
    let agent = scene.walker([18, 3], [30, 3], ghost(3.0));
    scene.finish(agent, 0.1, 3.2);
}

#[test]
fn bad_commands_are_refused_and_change_nothing() {
    let mut scene = Scene::open(32, 32);
    let agent = scene.walker([2, 4], [20, 4], ghost(3.0));
    let gone = scene.nav.spawn(Cell::new(1, 1), ghost(1.0)).unwrap();
    scene.order(AgentCommand::Remove(gone));
    let (at, nan) = (Cell::new(1, 1), Point::new(f64::NAN, 0.0));
    let mut alien = ghost(1.0);
    alien.profile = Some("alien".into());
    let refusals = [
        (AgentCommand::Spawn { at, options: ghost(f64::NAN) }, "speed is NaN"),
        (AgentCommand::Configure { agent, options: ghost(-1.0) }, "speed is -1"),
        (AgentCommand::Spawn { at, options: alien }, "no profile named \"alien\""),
        (AgentCommand::Teleport { agent, to: Cell::new(32, 0) }, "[32, 0] is outside"),
        (AgentCommand::Push { agent, by: nan }, "a push is NaN"),
        (AgentCommand::Report { agent, at: nan, layer: 0 }, "a position is NaN"),
        (AgentCommand::Report { agent, at: at.centre(), layer: 0 }, "not external"),
        (AgentCommand::Chase { agent, target: agent, intercept: true }, "itself"),
        (AgentCommand::Chase { agent, target: gone, intercept: true }, "no such agent"),
    ];
    for (command, cause) in refusals {
        let message = scene.nav.apply(command).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(matches!(scene.nav.send(gone, at), Err(Error::Agent(AgentError::Stale(_)))));
    assert!([f64::NAN, -0.1].iter().all(|&dt| scene.nav.update(dt, scene.budget).is_err()));
    assert_eq!(scene.nav.agents().len(), 1);
    scene.finish(agent, 0.1, 6.1);
}

#[test]
fn odd_destinations_and_speeds_are_answered() {
    let mut scene = Scene::open(32, 32);
    let here = scene.walker([2, 2], [2, 2], AgentOptions::default());
    let far = [[-5, 2], [i32::MAX, i32::MIN]].map(|to| scene.walker([9, 9], to, ghost(1.0)));
    let lame = scene.walker([20, 20], [25, 20], AgentOptions::with_speed(0.0));
    scene.run(5.0);
    scene
        .nav
        .apply(Change::Fill { rect: Rect::new(9, 9, 9, 9), layer: 0, terrain: Terrain::BLOCKED })
        .unwrap();
    scene.run(1.0);
    assert_eq!(scene.status(here).state, AgentState::Arrived);
    assert!(far.iter().all(|&agent| scene.status(agent).state == AgentState::Unreachable));
    assert_eq!(scene.status(lame).position, scene.at(20, 20).centre());
}

#[test]
fn steady_updates_allocate_nothing_and_resting_agents_take_no_work() {
    let mut scene = Scene::open(400, 128);
    (0..12).for_each(|wall| {
        scene.block([30 * wall + 20, wall % 2 * 20, 30 * wall + 22, 107 + wall % 2 * 20])
    });
    // The shared scratch grows to the leg with the most turns, so a first party walks all the way.
    let [_, agents] = [70.0, 20.0].map(|seconds| {
        let party: Vec<_> =
            (0..30).map(|y| scene.walker([2, 4 * y], [397, 4 * y], ghost(20.0))).collect();
        scene.run(seconds);
        party
    });
    let allocations = allocation_counter::measure(|| {
        (0..300).for_each(|_| _ = scene.nav.update(0.1, scene.budget).unwrap());
    });
    assert_eq!(allocations.count_total, 0);
    agents.iter().for_each(|&agent| _ = scene.finish(agent, 0.1, 60.0));
    scene.run(1.0);
    let work = scene.nav.counters().work;
    scene.run(1.0);
    assert_eq!(scene.nav.counters().work, work);
}
