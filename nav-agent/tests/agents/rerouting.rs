//! Agents in a world that changes.

use crate::scene::{Scene, ghost};
use nav_agent::{AgentOptions, AgentState, FrameBudget};
use nav_core::Terrain;
use nav_stream::{Change, Effect, Link, Obstacle};

/// A river at `x`, with a bridge at y = 4 and one at y = 90.
fn river(width: u32, x: i32) -> Scene {
    let mut scene = Scene::open(width, 96);
    scene.block([x, 0, x, 95]);
    scene.clear([x, 4, x, 4]);
    scene.clear([x, 90, x, 90]);
    scene
}

#[test]
fn a_second_change_reuses_the_search_and_stays_in_two_chunks() {
    let mut scene = Scene::open(256, 64);
    let agent = scene.walker([2, 16], [250, 16], ghost(2.0));
    scene.run(1.0);
    assert_eq!(scene.nav.agents().dstar_expanded(), 0);
    scene.block([20, 12, 21, 20]);
    scene.run(1.0);
    let first = scene.nav.agents().dstar_expanded();
    let corner = scene.nav.agents().corners(agent).next().unwrap().at;
    let ahead = scene.status(agent).position.towards(corner, 0.3).cell();
    scene.block([ahead.x, ahead.y, ahead.x, ahead.y]);
    scene.run(1.0);

    let agents = scene.nav.agents();
    let second = agents.dstar_expanded() - first;
    assert!(second > 0 && second < first / 5, "{second} expansions after {first}");
    assert_eq!((scene.reroutes(agent), agents.active_chunks()), (2, 2));
    let search = agents.search(agent).unwrap();
    for leaf in search.window() {
        assert!(agents.active_chunks_of(agent).any(|chunk| chunk.contains(leaf.origin())));
    }
    assert!(search.heap_bytes() < 64 << 10);
    scene.finish(agent, 0.1, 125.0);
    assert_eq!(scene.nav.agents().active_chunks(), 0);
}

#[test]
fn a_change_elsewhere_is_no_news() {
    let mut scene = Scene::open(256, 128);
    let agent = scene.walker([2, 4], [250, 4], ghost(10.0));
    for round in 0..20 {
        scene.run(0.5);
        let terrain = if round % 2 == 0 { Terrain::BLOCKED } else { Terrain::GROUND };
        scene.fill([120, 100, 135, 110], terrain);
    }
    assert_eq!((scene.reroutes(agent), scene.nav.agents().dstar_expanded()), (0, 0));
}

#[test]
fn a_bridge_that_falls_far_ahead_turns_an_agent_at_once() {
    let mut scene = river(400, 300);
    let agent = scene.walker([2, 4], [390, 4], ghost(10.0));
    scene.run(1.0);
    scene.block([300, 4, 300, 4]);
    scene.run(0.1);
    assert_eq!(scene.reroutes(agent), 1);
    let best = scene.optimum(agent, scene.at(390, 4)).unwrap();
    scene.finish(agent, 0.1, best / 10.0 * 1.02);
}

#[test]
fn shortcuts_are_taken_near_and_far() {
    for x in [20, 200] {
        let mut scene = river(256, x);
        scene.block([x, 4, x, 4]);
        let agent = scene.walker([2, 4], [250, 4], ghost(10.0));
        scene.run(0.5);
        scene.clear([x, 4, x, 4]);
        scene.run(0.2);
        assert_eq!(scene.reroutes(agent), 1);
        scene.finish(agent, 0.1, 25.5);
    }
}

#[test]
fn a_new_link_behind_an_agent_is_a_shortcut_too() {
    let mut scene = Scene::open(400, 32);
    let agent = scene.walker([40, 4], [390, 4], ghost(10.0));
    scene.run(1.0);
    scene.nav.add_link(Link::new(scene.at(20, 20), scene.at(380, 20), 5.0)).unwrap();
    scene.finish(agent, 0.1, 6.5);
}

#[test]
fn a_flickering_door_does_not_make_an_agent_dither() {
    for (period, most_reroutes) in [(1, 1), (5, 1), (20, 5)] {
        let mut scene = river(64, 30);
        let agent = scene.walker([2, 4], [60, 4], ghost(3.0));
        scene.tick(0.1);
        for tick in 0.. {
            if tick % period == 0 {
                let is_shut = tick / period % 2 == 0;
                scene
                    .fill([30, 4, 30, 4], if is_shut { Terrain::BLOCKED } else { Terrain::GROUND });
            }
            scene.tick(0.1);
            if scene.status(agent).state == AgentState::Arrived {
                break;
            }
            assert!(scene.time < 68.0, "late with a period of {period}");
        }
        assert!(scene.reroutes(agent) <= most_reroutes, "{period}: {:?}", scene.events);
    }
}

#[test]
fn ground_that_gets_dearer_is_walked_round() {
    let mut scene = Scene::open(64, 32);
    let agent = scene.walker([2, 16], [60, 16], ghost(5.0));
    scene.run(0.5);
    let mud = nav_core::Rect::new(20, 12, 30, 20);
    scene.nav.add_obstacle(Obstacle::new(mud).with_effect(Effect::Cost { factor: 9.0 })).unwrap();
    while scene.status(agent).state != AgentState::Arrived {
        scene.tick(0.1);
        assert!(!mud.grown(-1).contains(scene.status(agent).position.cell()) && scene.time < 13.0);
    }
    assert_eq!(scene.reroutes(agent), 1);
}

#[test]
fn a_blocked_goal_is_waited_for() {
    let mut scene = Scene::open(200, 32);
    let agent = scene.walker([2, 4], [190, 4], AgentOptions::with_speed(10.0));
    scene.run(1.0);
    scene.block([190, 4, 190, 4]);
    scene.run(0.1);
    assert_eq!(scene.status(agent).state, AgentState::Unreachable);
    scene.nav.apply(Change::Reset).unwrap();
    scene.finish(agent, 0.1, 18.2);
}

#[test]
fn a_commit_behind_the_navigators_back_is_noticed() {
    let mut scene = river(64, 30);
    let agent = scene.walker([2, 4], [60, 4], ghost(10.0));
    scene.run(2.5);
    scene.block([30, 4, 30, 4]);
    scene.nav.world().commit().unwrap();
    scene.finish(agent, 0.1, 19.0);
}

#[test]
fn the_smallest_budget_only_slows_things_down() {
    let mut scene = river(200, 100);
    scene.budget = FrameBudget::Work(1);
    let agent = scene.walker([2, 4], [190, 4], ghost(2.0));
    while scene.status(agent).position.x < 80.0 {
        assert!(scene.time < 1000.0);
        scene.tick(0.1);
    }
    scene.block([90, 0, 90, 10]);
    scene.nav.commit().unwrap();
    scene.finish(agent, 0.1, 3000.0);
}
