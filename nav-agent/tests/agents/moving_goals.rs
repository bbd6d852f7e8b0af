//! Goals that change while an agent is on its way.

use crate::chasing::chaser;
use crate::scene::{Scene, ghost};
use nav_agent::{AgentCommand, AgentEventKind, AgentOptions, AgentState, FrameBudget, Motion};
use nav_core::Point;

#[test]
fn agents_that_follow_a_cursor_never_stand() {
    let mut scene = Scene::open(400, 128);
    (0..4).for_each(|wall| {
        scene.block([60 * wall + 50, wall % 2 * 20, 60 * wall + 52, 107 + wall % 2 * 20])
    });
    let agents = Vec::from_iter((0..40).map(|y| scene.walker([2, 3 * y], [300, 60], ghost(4.0))));
    scene.run(1.0);
    scene.budget = FrameBudget::Work(2000);
    for step in 1..80 {
        agents.iter().for_each(|&agent| scene.nav.send(agent, scene.at(300 + step, 60)).unwrap());
        scene.tick(0.05);
        assert!(agents.iter().all(|&agent| scene.status(agent).state == AgentState::Moving));
    }
    for agent in agents {
        scene.finish(agent, 0.2, 250.0);
        assert_eq!(scene.status(agent).position, scene.at(379, 60).centre());
    }
}

#[test]
fn a_goal_that_moves_a_little_is_reached_without_a_new_route() {
    let mut scene = Scene::open(64, 32);
    scene.block([20, 0, 20, 20]);
    let agent = scene.walker([5, 5], [40, 5], ghost(3.0));
    scene.run(1.0);
    scene.budget = FrameBudget::Work(1);
    scene.nav.send(agent, scene.at(43, 9)).unwrap();
    scene.tick(0.1);
    assert_eq!(scene.nav.agents().corners(agent).last().unwrap().at, scene.at(43, 9).centre());
    assert_eq!(scene.nav.counters().routes.answered, 1);
}

#[test]
fn a_goal_that_moves_behind_a_wall_is_not_taken_for_reached() {
    for from in [90, 5] {
        let mut scene = Scene::open(256, 32);
        scene.block([201, 0, 201, 31]);
        let agent = scene.walker([from + 100, 5], [200, 5], ghost(3.0));
        scene.run(1.0);
        scene.nav.send(agent, scene.at(202, 5)).unwrap();
        scene.run(1.0);
        assert_eq!(scene.events, [(agent, AgentEventKind::Unreachable)]);
    }
}

#[test]
fn a_chaser_keeps_to_one_way_round_a_block() {
    for (half, speed, intercept) in [(7, 4.0, true), (7, 1.5, false), (40, 3.0, true)] {
        let (mut scene, mut player) = (Scene::open(64, 96), AgentOptions::default());
        scene.block([7, 48 - half, 14, 48 + half]);
        player.motion = Motion::External;
        let target = scene.nav.spawn(scene.at(18, 48), player).unwrap();
        let agent = chaser(&mut scene, [4, 48], AgentOptions::with_speed(speed), target, intercept);
        while scene.status(agent).position.x < 15.0 {
            let swing = (2.0 * scene.time + 1.0) % 4.0;
            let at = Point::new(18.5, 47.5 + swing.min(4.0 - swing));
            scene.order(AgentCommand::Report { agent: target, at, layer: 0 });
            scene.tick(0.05);
            assert!(scene.time < f64::from(half + 18) / speed, "{:?}", scene.status(agent));
        }
    }
}
