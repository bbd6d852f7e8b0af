//! Bodies that are where an agent has to go.

use crate::scene::Scene;
use nav_agent::{AgentCommand, AgentEventKind, AgentOptions, Motion};
use nav_core::Cell;
use nav_stream::Link;

/// A squad's member at rest, and a player.
fn statues() -> [AgentOptions; 2] {
    let [mut member, mut player] = [3.0; 2].map(AgentOptions::with_speed);
    (member.squad, player.motion) = (Some(1), Motion::External);
    [member, player]
}

#[test]
fn an_agent_stops_beside_one_that_stands_on_its_goal() {
    for (options, dt) in statues().into_iter().flat_map(|it| [(it.clone(), 0.1), (it, 0.02)]) {
        let mut scene = Scene::open(64, 32);
        scene.nav.spawn(Cell::new(30, 20), options).unwrap();
        let agent = scene.walker([10, 15], [30, 20], AgentOptions::with_speed(3.0));
        scene.finish(agent, dt, 10.0);
        assert!(
            (0.7..1.5).contains(&scene.status(agent).position.distance(scene.at(30, 20).centre()))
        );
    }
}

#[test]
fn an_agent_takes_a_link_from_beside_one_that_stands_on_it() {
    for (options, dt) in statues().into_iter().flat_map(|it| [(it.clone(), 0.1), (it, 0.02)]) {
        let mut scene = Scene::open(64, 32);
        scene.block([32, 0, 32, 31]);
        scene.nav.add_link(Link::new(Cell::new(10, 20), Cell::new(50, 20), 5.0)).unwrap();
        scene.nav.spawn(Cell::new(10, 20), options).unwrap();
        let agent = scene.walker([5, 18], [55, 20], AgentOptions::with_speed(5.0));
        scene.finish(agent, dt, 10.0);
    }
}

/// A wall at x = 20, with doors of one cell at y = 5 and y = 15.
fn two_doors() -> Scene {
    let mut scene = Scene::open(40, 20);
    scene.block([20, 0, 20, 19]);
    [5, 15].into_iter().for_each(|y| scene.clear([20, y, 20, y]));
    scene
}

#[test]
fn walkers_and_chasers_take_another_door_than_the_one_it_stands_in() {
    for (options, chases) in statues().into_iter().flat_map(|it| [(it.clone(), false), (it, true)])
    {
        let mut scene = two_doors();
        scene.nav.spawn(Cell::new(20, 5), options).unwrap();
        let agent = scene.walker([10, 5], [33, 5], AgentOptions::with_speed(3.0));
        if chases {
            let target = scene.nav.spawn(Cell::new(35, 5), AgentOptions::default()).unwrap();
            scene.order(AgentCommand::Chase { agent, target, intercept: false });
        }
        scene.finish(agent, 0.1, 40.0);
        assert_eq!(scene.count(agent, |kind| matches!(kind, AgentEventKind::Stuck { .. })), 1);
    }
}

#[test]
fn two_whose_goals_lie_just_behind_a_door_do_not_yield_by_turns() {
    let mut scene = two_doors();
    let agents = [([19, 8], [21, 5]), ([22, 7], [18, 5])]
        .map(|(from, to)| scene.walker(from, to, AgentOptions::with_speed(3.0)));
    agents.into_iter().for_each(|agent| _ = scene.finish(agent, 1.0 / 30.0, 6.0));
    assert_eq!(scene.events.len(), 2, "{:?}", scene.events);
}
