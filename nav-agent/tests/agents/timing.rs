//! Changes that come at an awkward moment, and long steps.

use crate::scene::{Scene, ghost};
use nav_agent::{AgentCommand, AgentEventKind, AgentId, AgentState, FrameBudget, Motion};
use nav_core::{Cell, Point};
use nav_stream::Link;

fn external(scene: &mut Scene, from: [i32; 2], to: [i32; 2]) -> AgentId {
    let mut options = ghost(3.0);
    options.motion = Motion::External;
    scene.walker(from, to, options)
}

fn ferry() -> Scene {
    let mut scene = Scene::open(40, 10);
    scene.block([19, 0, 21, 9]);
    scene.nav.add_link(Link::new(Cell::new(18, 5), Cell::new(22, 5), 4.0)).unwrap();
    scene
}

#[test]
fn a_link_is_finished_though_its_near_end_is_buried() {
    let mut scene = ferry();
    let agent = scene.walker([18, 5], [30, 5], ghost(3.0));
    scene.run(0.5);
    scene.block([18, 5, 18, 5]);
    scene.finish(agent, 0.1, 4.0);
}

#[test]
fn physics_may_carry_an_agent_over_the_gap_of_its_link() {
    let mut scene = ferry();
    let agent = external(&mut scene, [18, 5], [30, 5]);
    for x in [18.5, 19.5, 20.5, 21.5] {
        scene.order(AgentCommand::Report { agent, at: Point::new(x, 5.5), layer: 0 });
        scene.run(0.3);
    }
    scene.order(AgentCommand::FinishLink(agent));
    scene.run(0.1);
    assert_eq!(scene.count(agent, |kind| matches!(kind, AgentEventKind::LinkCrossed { .. })), 1);
}

#[test]
fn the_desired_velocity_does_not_overshoot_the_goal_in_a_long_step() {
    let mut scene = Scene::open(40, 20);
    for y in 0..20 {
        let agent = external(&mut scene, [20, 10], [29, y]);
        for _ in 0..24 {
            scene.tick(0.25);
            let (at, by) = (scene.status(agent).position, scene.status(agent).desired_velocity);
            let at = Point::new(at.x + 0.25 * by.x, at.y + 0.25 * by.y);
            scene.order(AgentCommand::Report { agent, at, layer: 0 });
        }
        assert_eq!(scene.status(agent).state, AgentState::Arrived);
    }
}

/// It asks for a shortcut before the gate, and the budget holds up the answer until it is through.
#[test]
fn a_gate_that_shuts_behind_an_agent_does_not_cut_it_off() {
    let mut scene = Scene::open(200, 120);
    scene.block([10, 0, 10, 119]);
    scene.clear([10, 5, 10, 5]);
    scene.block([100, 0, 100, 114]);
    let agent = scene.walker([5, 5], [150, 5], ghost(3.0));
    scene.run(0.5);
    scene.clear([100, 5, 100, 5]);
    scene.nav.commit().unwrap();
    scene.budget = FrameBudget::Work(1);
    while scene.nav.counters().routes.pending == 0 {
        scene.tick(0.01);
    }
    assert!(scene.status(agent).position.x < 10.0);
    scene.tick(2.0);
    scene.block([10, 5, 10, 5]);
    scene.nav.commit().unwrap();
    scene.budget = FrameBudget::default();
    scene.finish(agent, 0.1, 60.0);
    assert_eq!(scene.count(agent, |kind| *kind == AgentEventKind::Unreachable), 0);
}
