//! Small worlds that other pathfinders got wrong, each moved across the borders of its chunks.

use crate::scene::Scene;
use nav_agent::{AgentCommand, AgentEventKind, AgentId, AgentOptions, AgentState};
use nav_core::Cell;

/// Runs `case` at every offset along each axis, and at some along both.
fn shifted(width: i32, height: i32, case: impl Fn(&mut Scene)) {
    let mut scene = Scene::open(64, 64);
    for shift in 0..=32 {
        for origin in [(shift, 0), (0, shift), (shift, shift), (shift, 16 + shift * 7 % 16)] {
            println!("at {origin:?}");
            scene.reset(Cell::new(origin.0, origin.1), width, height);
            case(&mut scene);
        }
    }
}

/// It walks from centre to centre, so that its costs are those of the cells.
fn plodder() -> AgentOptions {
    let mut options = AgentOptions::default();
    options.smooth = false;
    options
}

/// Lets an agent think without moving, and checks the cost of its way.
#[track_caller]
fn assert_remains(scene: &mut Scene, agent: AgentId, cost: f64) {
    scene.tick(0.0);
    let remaining = scene.status(agent).remaining.unwrap();
    assert!((remaining - cost).abs() < 1e-3, "{remaining} remains, not {cost}");
}

#[test]
fn a_stale_path_is_replaced() {
    shifted(16, 8, |scene| {
        scene.block([8, 0, 8, 7]);
        scene.clear([8, 1, 8, 1]);
        scene.clear([8, 6, 8, 6]);
        let agent = scene.walker([5, 1], [14, 1], plodder());
        assert_remains(scene, agent, 9.0);
        scene.block([8, 1, 8, 1]);
        assert_remains(scene, agent, 14.899);
        assert_eq!(scene.reroutes(agent), 1);
        assert_eq!(scene.finish(agent, 0.5, 15.0), 15.0);
    });
}

#[test]
fn a_shut_door_stops_an_agent_and_an_open_one_starts_it() {
    shifted(16, 16, |scene| {
        scene.block([9, 9, 13, 13]);
        scene.clear([10, 10, 12, 12]);
        scene.clear([9, 11, 9, 11]);
        let agent = scene.walker([4, 11], [11, 11], AgentOptions::default());
        scene.tick(0.0);
        scene.block([9, 11, 9, 11]);
        scene.tick(0.1);
        let expanded = scene.nav.agents().dstar_expanded();
        assert_eq!(scene.status(agent).state, AgentState::Unreachable);
        scene.run(1.0);
        assert_eq!(scene.count(agent, |kind| *kind == AgentEventKind::Unreachable), 1);
        assert!(expanded < 256 && scene.nav.agents().dstar_expanded() == expanded);
        scene.clear([9, 11, 9, 11]);
        assert_remains(scene, agent, 7.0);
        scene.finish(agent, 0.5, 7.0);
        assert_eq!(scene.status(agent).position, scene.at(11, 11).centre());
    });
}

#[test]
fn tied_costs_survive_changes() {
    shifted(32, 16, |scene| {
        let agent = scene.walker([1, 1], [30, 14], plodder());
        assert_remains(scene, agent, 34.385);
        scene.block([15, 8, 15, 8]);
        assert_remains(scene, agent, 34.385);
        scene.block([15, 0, 15, 14]);
        assert_remains(scene, agent, 35.799);
    });
}

#[test]
fn replanning_works_after_a_walk_and_a_teleport() {
    shifted(16, 8, |scene| {
        let agent = scene.walker([1, 2], [14, 2], plodder());
        (0..12).for_each(|_| scene.tick(0.5));
        assert!(scene.status(agent).position.distance(scene.at(7, 2).centre()) < 1e-9);
        scene.block([8, 0, 8, 6]);
        assert_remains(scene, agent, 14.071);
        scene.order(AgentCommand::Teleport { agent, to: scene.at(0, 0) });
        assert_remains(scene, agent, 18.971);
        scene.finish(agent, 0.5, 19.0);
    });
}

#[test]
fn an_agent_steps_out_of_a_new_wall_on_its_goals_side() {
    shifted(16, 8, |scene| {
        let [east, west] =
            [14, 2].map(|x| scene.walker([8, x / 4], [x, 3], AgentOptions::default()));
        scene.tick(0.0);
        scene.block([8, 0, 8, 7]);
        for (agent, x) in [(east, 14), (west, 2)] {
            scene.finish(agent, 0.25, 7.0);
            assert_eq!(scene.status(agent).position, scene.at(x, 3).centre());
        }
    });
}

#[test]
fn opposed_agents_pass_each_other() {
    shifted(12, 5, |scene| {
        let agents =
            [[1, 10], [10, 1]].map(|[a, b]| scene.walker([a, 2], [b, 2], Default::default()));
        while agents.iter().any(|&agent| scene.status(agent).state != AgentState::Arrived) {
            scene.tick(0.1);
            let [a, b] = agents.map(|agent| scene.status(agent).position);
            assert!(a.distance(b) >= 0.8 - 1e-4 && scene.time < 20.0);
        }
        assert_eq!(scene.status(agents[0]).position, scene.at(10, 2).centre());
    });
}
