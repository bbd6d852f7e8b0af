//! Agents with no room: under a new obstacle beside a wall, and behind others in narrow places.

use crate::scene::{Scene, ghost};
use nav_agent::{AgentEventKind, AgentId, AgentOptions, AgentState};
use nav_core::{Cell, Rect};

fn body() -> AgentOptions {
    AgentOptions::with_speed(3.0)
}

/// Solid rock but for `passages`.
fn cave(passages: &[[i32; 4]]) -> Scene {
    let mut scene = Scene::open(32, 32);
    scene.block([0, 0, 31, 31]);
    passages.iter().for_each(|&passage| scene.clear(passage));
    scene
}

/// Updates until `walker` has arrived, and tells how near it came to `other`.
fn nearest_approach(scene: &mut Scene, walker: AgentId, other: AgentId, limit: f64) -> f64 {
    let mut nearest = f64::INFINITY;
    while scene.status(walker).state != AgentState::Arrived {
        assert!(scene.time < limit, "late: {:?}", scene.status(walker));
        scene.tick(0.1);
        nearest = nearest.min(scene.status(walker).position.distance(scene.status(other).position));
    }
    nearest
}

#[test]
fn a_buried_agent_stays_on_its_side_of_an_old_wall() {
    for reach in [1, 3, 12] {
        let mut scene = Scene::open(64, 32);
        scene.block([30, 0, 30, 31]);
        let agent = scene.walker([29, 15], [40, 15], ghost(1.0));
        scene.tick(0.1);
        scene.block([29 - reach, 15 - reach, 30, 15 + reach]);
        scene.run(1.0);
        let status = scene.status(agent);
        assert_eq!(status.state, AgentState::Unreachable);
        assert!(status.position.x < 30.0, "{status:?}");
        assert_eq!(status.position.cell().steps_to(scene.at(29, 15)), reach as u32 + 1);
    }
}

#[test]
fn an_agent_at_rest_in_a_bend_backs_out_and_returns() {
    for (from, to) in [([1, 1], [11, 7]), ([11, 7], [1, 1])] {
        let mut scene = cave(&[[0, 0, 4, 2], [5, 1, 8, 1], [8, 1, 8, 4], [5, 5, 12, 7]]);
        let sitter = scene.nav.spawn(scene.at(8, 1), body()).unwrap();
        let walker = scene.walker(from, to, body());
        assert!(nearest_approach(&mut scene, walker, sitter, 15.0) > 0.7);
        scene.run(15.0);
        assert_eq!(scene.status(sitter).position.cell(), scene.at(8, 1));
    }
}

#[test]
fn a_body_that_cannot_move_is_gone_round_or_else_squeezed_past() {
    for has_bypass in [true, false] {
        let mut scene = cave(&[[0, 1, 20, 1], [6, 1, 6, 5], [14, 1, 14, 5]]);
        if has_bypass {
            scene.clear([6, 5, 14, 5]);
        }
        let statue = scene.nav.spawn(scene.at(10, 1), AgentOptions::with_speed(0.0)).unwrap();
        let walker = scene.walker([0, 1], [20, 1], body());
        assert_eq!(nearest_approach(&mut scene, walker, statue, 30.0) > 0.7, has_bypass);
        assert_eq!(scene.count(walker, |it| matches!(it, AgentEventKind::Stuck { .. })), 1);
    }
}

#[test]
fn everyone_gets_through_rubble() {
    for seed in 0..12 {
        let (mut scene, mut rng) = (Scene::open(40, 40), fastrand::Rng::with_seed(seed));
        let (rocks, mut free): (Vec<Cell>, Vec<Cell>) =
            Rect::new(0, 0, 39, 39).cells().partition(|_| rng.u8(..10) < 3);
        rocks.iter().for_each(|rock| scene.block([rock.x, rock.y, rock.x, rock.y]));
        rng.shuffle(&mut free);
        for [from, to] in free.as_chunks().0.iter().take(40) {
            scene.walker([from.x, from.y], [to.x, to.y], body());
        }
        scene.run(150.0);
        for (_, status) in scene.nav.agents().iter() {
            let is_done = matches!(status.state, AgentState::Arrived | AgentState::Unreachable);
            assert!(is_done, "seed {seed}: {status:?}");
        }
    }
}
