//! Bodies that stand where an agent has to go, and make no way.

use crate::scene::Scene;
use nav_agent::{AgentOptions, Motion};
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
