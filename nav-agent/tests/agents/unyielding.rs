//! Bodies that are where an agent has to go.

use crate::scene::Scene;
use nav_agent::{AgentCommand, AgentEventKind, AgentId, AgentOptions, AgentState, Motion};
use nav_core::{Cell, Point};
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

#[test]
fn a_wall_of_standing_bodies_is_walked_round() {
    let row = Vec::from_iter((9..22).map(|y| [22, y]));
    let arms = (16..22).flat_map(|x| [[x, 9], [x, 21]]);
    let slant = Vec::from_iter((0..9).map(|step| [18 + step, 11 + step]));
    for cells in [row.iter().copied().chain(arms).collect(), row, slant] {
        let kinds = statues().into_iter().chain([AgentOptions::with_speed(0.0)]);
        for (options, radius) in kinds.flat_map(|it| [(it.clone(), 0.4), (it, 1.1)]) {
            let (mut scene, mut walker) = (Scene::open(48, 32), AgentOptions::with_speed(3.0));
            cells.iter().for_each(|&[x, y]| _ = scene.nav.spawn(Cell::new(x, y), options.clone()));
            walker.radius = radius;
            let agent = scene.walker([8, 15], [36, 15], walker);
            while scene.status(agent).state != AgentState::Arrived {
                scene.tick(0.05);
                let at = scene.status(agent).position;
                let is_clear =
                    |&[x, y]: &[i32; 2]| Cell::new(x, y).centre().distance(at) > radius + 0.3;
                assert!(cells.iter().all(is_clear) && scene.time < 30.0, "{at:?}, {options:?}");
            }
        }
    }
}

/// A walker behind a statue, in a passage that leads to open ground.
fn up_to_a_statue(scene: &mut Scene, speed: f64) -> AgentId {
    scene.block([0, 0, 11, 31]);
    scene.clear([0, 5, 11, 5]);
    scene.nav.spawn(Cell::new(3, 5), AgentOptions::with_speed(0.0)).unwrap();
    scene.walker([2, 5], [60, 5], AgentOptions::with_speed(speed))
}

#[test]
fn a_squeeze_ends_after_a_short_way_whatever_the_speed() {
    let mut scene = Scene::open(64, 32);
    let agent = up_to_a_statue(&mut scene, 0.02);
    let bystander = scene.nav.spawn(Cell::new(30, 5), AgentOptions::with_speed(0.0)).unwrap();
    while scene.status(agent).position.x < 2.9 {
        assert!(scene.time < 200.0);
        scene.tick(0.1);
    }
    scene.order(AgentCommand::Configure { agent, options: AgentOptions::with_speed(3.0) });
    while scene.status(agent).state != AgentState::Arrived {
        scene.tick(0.05);
        let gap = scene.status(agent).position.distance(scene.status(bystander).position);
        assert!(gap > 0.7 && scene.time < 250.0, "{:?}", scene.status(agent));
    }
}

#[test]
fn corners_are_pulled_straight_again_when_a_penalty_area_expires() {
    let mut scene = Scene::open(64, 32);
    let agent = up_to_a_statue(&mut scene, 1.0);
    scene.nav.send(agent, Cell::new(62, 25)).unwrap();
    scene.run(30.0);
    assert_eq!(scene.count(agent, |kind| matches!(kind, AgentEventKind::Stuck { .. })), 1);
    let Point { x, y } = scene.status(agent).velocity;
    assert!(y > 0.1 && x > y + 0.1, "it still goes along the grid, at {x}, {y}");
}
