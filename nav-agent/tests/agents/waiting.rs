//! Agents with no way to their goal, in a world that never stands still.

use crate::scene::{Scene, ghost};
use nav_agent::{AgentId, AgentState, FrameBudget};
use nav_core::{Cell, Point, Rect};
use nav_stream::{Change, Link, Obstacle, ObstacleId, Shape};

/// A yard that can only be left, by a ledge, and agents who want to get in.
fn yard() -> (Scene, Vec<AgentId>, ObstacleId) {
    let mut scene = Scene::open(320, 320);
    scene.block([290, 290, 310, 310]);
    scene.clear([292, 292, 308, 308]);
    scene.nav.add_link(Link::new(Cell::new(300, 292), Cell::new(300, 288), 4.0)).unwrap();
    let cart = scene.nav.add_obstacle(Obstacle::new(Rect::new(0, 0, 0, 0))).unwrap();
    let agents =
        Vec::from_iter((0..20).map(|y| scene.walker([5, 15 * y + 5], [300, 300], ghost(50.0))));
    scene.budget = FrameBudget::Work(300);
    (scene, agents, cart)
}

fn frame_with(scene: &mut Scene, id: ObstacleId, shape: Shape) {
    scene.nav.apply(Change::MoveObstacle { id, shape }).unwrap();
    scene.nav.commit().unwrap();
    scene.tick(0.02);
}

fn are_all(scene: &Scene, agents: &[AgentId], state: AgentState) -> bool {
    agents.iter().all(|&agent| scene.status(agent).state == state)
}

#[test]
fn they_are_told_and_then_cost_nothing_until_a_way_opens() {
    let (mut scene, agents, cart) = yard();
    let roll = |scene: &mut Scene| {
        let centre = Point::new(100.0 + 20.0 * scene.time % 90.0, 60.0);
        frame_with(scene, cart, Shape::Circle { centre, radius: 2.5 });
    };
    while !are_all(&scene, &agents, AgentState::Unreachable) {
        assert!(scene.time < 30.0);
        roll(&mut scene);
    }
    (0..5).for_each(|_| roll(&mut scene));
    let before = scene.nav.counters();
    (0..100).for_each(|_| roll(&mut scene));
    let after = scene.nav.counters();
    assert_eq!((after.routes.answered, after.work), (before.routes.answered, before.work));

    scene.budget = FrameBudget::default();
    scene.clear([290, 300, 291, 300]);
    (0..10).for_each(|_| roll(&mut scene));
    assert!(are_all(&scene, &agents, AgentState::Moving));
}

/// Every other commit does join something.
#[test]
fn a_door_that_swings_in_every_frame_keeps_no_search_going() {
    let (mut scene, agents, door) = yard();
    scene.block([100, 100, 104, 104]);
    scene.clear([102, 102, 104, 102]);
    for frame in 0.. {
        frame_with(&mut scene, door, Rect::from(Cell::new(104 + frame % 2 * 9, 102)).into());
        if are_all(&scene, &agents, AgentState::Unreachable) {
            break;
        }
        assert!(frame < 5000);
    }
}
