//! Agents far from every anchor.

use crate::chasing::chaser;
use crate::scene::{Scene, ghost, ground};
use nav_agent::{AgentCommand, AgentState, Anchor, Command, FrameBudget};
use nav_core::{Cell, Point, Rect, Surface, Terrain};
use nav_stream::{Change, Link, Obstacle, WorldSpec};

/// Blocks of houses, each with a yard that no street leads to.
fn town() -> Scene {
    let mut scene = Scene::open(640, 160);
    for (x, y) in (0..16).flat_map(|x| (0..4).map(move |y| (40 * x + 4, 40 * y + 4))) {
        scene.block([x, y, x + 33, y + 33]);
        scene.clear([x + 2, y + 2, x + 31, y + 31]);
    }
    scene.nav.commit().unwrap();
    scene
}

#[test]
fn a_distant_agent_reads_no_chunk_and_arrives_on_time() {
    let mut scene = town();
    scene.nav.add_anchor(Anchor::new(Point::new(0.0, 0.0), 10.0)).unwrap();
    let agent = scene.walker([1, 1], [639, 159], ghost(10.0));
    let best = scene.optimum(agent, scene.at(639, 159)).unwrap() / 10.0;
    scene.run(1.0);
    assert!(!scene.status(agent).coarse);
    scene.run(5.0);
    assert!(scene.status(agent).coarse);
    assert_eq!(scene.nav.agents().active_chunks(), 0);
    let loads = scene.nav.world().stats().loads;
    scene.finish(agent, 0.1, best);
    assert!((scene.time / best - 1.0).abs() < 0.08, "{} s for {best}", scene.time);
    assert_eq!(scene.status(agent).position, scene.at(639, 159).centre());
    assert_eq!(scene.nav.world().stats().loads, loads);
}

#[test]
fn distant_agents_come_back_onto_the_streets() {
    let mut scene = town();
    let far = Anchor::new(Point::new(-500.0, 0.0), 10.0);
    let anchor = scene.nav.add_anchor(far).unwrap();
    let agents: Vec<_> =
        (0..40).map(|y| scene.walker([1, 4 * y], [639, 159 - 4 * y], ghost(10.0))).collect();
    for _ in 0..4 {
        scene.run(8.0);
        assert!(agents.iter().all(|&agent| scene.status(agent).coarse));
        scene.nav.move_anchor(anchor, Anchor::new(Point::new(300.0, 80.0), 400.0)).unwrap();
        scene.run(2.0);
        assert!(agents.iter().all(|&agent| !scene.status(agent).coarse));
        assert!(agents.iter().all(|&agent| scene.status(agent).state == AgentState::Moving));
        scene.nav.move_anchor(anchor, far).unwrap();
    }
    scene.run(3.0);
    scene.nav.apply(Command::RemoveAnchor(anchor)).unwrap();
    scene.run(1.0);
    assert!(agents.iter().all(|&agent| !scene.status(agent).coarse));
    agents.iter().for_each(|&agent| _ = scene.finish(agent, 0.1, 50.0));
}

#[test]
fn a_distant_agent_minds_a_wall_and_its_removal() {
    let mut scene = far_from_all(town());
    let agent = scene.walker([1, 1], [639, 159], ghost(10.0));
    scene.run(20.0);
    scene.block([480, 0, 480, 159]);
    scene.run(40.0);
    let status = scene.status(agent);
    assert!(status.state == AgentState::Unreachable && status.coarse && status.position.x < 250.0);
    scene.clear([480, 0, 480, 159]);
    scene.finish(agent, 0.1, 70.0);
}

/// They are too many to be reviewed before the first of them reach the gate, or the goal.
#[test]
fn no_distant_agent_gets_through_a_gate_that_shuts_ahead() {
    let mut scene = Scene::open(256, 64);
    scene.block([160, 0, 160, 63]);
    scene.clear([160, 30, 160, 34]);
    let anchor = scene.nav.add_anchor(Anchor::new(Point::new(-500.0, 0.0), 10.0)).unwrap();
    let agents: Vec<_> =
        (0..400).map(|n| scene.walker([n / 50, n % 50], [200, n % 50], ghost(20.0))).collect();
    scene.run(5.0);
    scene.block([160, 30, 160, 34]);
    scene.run(20.0);
    for is_coarse in [true, false] {
        for status in agents.iter().map(|&agent| scene.status(agent)) {
            assert_eq!((status.state, status.coarse), (AgentState::Unreachable, is_coarse));
            assert!(status.position.x < 160.0, "{status:?}");
        }
        _ = scene.nav.apply(Command::RemoveAnchor(anchor));
        scene.run(3.0);
    }
}

#[test]
fn a_false_alarm_holds_up_no_distant_agent() {
    let mut scene = far_from_all(Scene::open(256, 64));
    let agents: Vec<_> =
        (0..400).map(|n| scene.walker([n / 50, n % 50], [200, n % 50], ghost(20.0))).collect();
    scene.run(5.0);
    scene.block([170, 20, 170, 40]);
    scene.run(9.0);
    assert!(agents.iter().all(|&agent| scene.status(agent).state == AgentState::Arrived));
}

fn far_from_all(mut scene: Scene) -> Scene {
    scene.nav.add_anchor(Anchor::new(Point::new(-500.0, 0.0), 10.0)).unwrap();
    scene
}

/// A link near the start is refined with the first leg, and one farther on is a hop.
#[test]
fn a_link_takes_a_distant_agent_its_time_and_past_any_anchor() {
    for start in [10, 100] {
        let mut scene = Scene::open(400, 40);
        scene.block([200, 0, 200, 39]);
        scene.nav.add_link(Link::new(Cell::new(start, 20), Cell::new(390, 20), 100.0)).unwrap();
        scene.nav.add_anchor(Anchor::new(Point::new(170.0, 20.0), 10.0)).unwrap();
        let agent = scene.walker([5, 20], [395, 20], ghost(5.0));
        let due = f64::from(start + 100) / 5.0;
        assert!(scene.finish(agent, 0.1, due + 2.0) > due - 2.0);
    }
}

#[test]
fn a_distant_agent_is_caught_where_it_has_stopped() {
    let mut scene = far_from_all(Scene::open(400, 40));
    let target = scene.walker([100, 20], [390, 20], ghost(5.0));
    scene.run(10.0);
    scene.order(AgentCommand::Stop(target));
    let chaser = chaser(&mut scene, [60, 5], ghost(5.0), target, false);
    scene.finish(chaser, 0.1, 25.0);
    assert!(scene.status(chaser).position.distance(scene.status(target).position) < 1.0);
}

#[test]
fn a_distant_chaser_catches_nobody_through_a_floor() {
    let mut scene = far_from_all(Scene::floors(&WorldSpec::default()));
    let target = scene.nav.spawn(Cell::new(30, 8).on(1), ghost(5.0)).unwrap();
    let chaser = chaser(&mut scene, [30, 8], ghost(5.0), target, false);
    scene.run(2.0);
    assert_eq!(scene.status(chaser).state, AgentState::Unreachable);
}

#[test]
fn a_buried_distant_agent_comes_out_on_its_own_floor() {
    let mut scene = far_from_all(Scene::floors(&WorldSpec::default()));
    let agent = scene.nav.spawn(Cell::new(30, 8), ghost(5.0)).unwrap();
    scene.run(1.0);
    scene.block([29, 7, 31, 9]);
    scene.run(1.0);
    scene.nav.add_anchor(Anchor::new(Point::new(30.0, 8.0), 10.0)).unwrap();
    scene.run(1.0);
    assert_eq!((scene.status(agent).coarse, scene.status(agent).layer), (false, 0));
}

#[test]
fn a_distant_agent_keeps_the_floor_that_it_reached_while_in_doubt() {
    let mut scene = far_from_all(Scene::floors(&WorldSpec::default()));
    scene.nav.add_link(Link::new(Cell::new(10, 8), Cell::new(10, 8).on(1), 1.0)).unwrap();
    let agent = scene.nav.spawn(Cell::new(1, 8), ghost(5.0)).unwrap();
    scene.nav.send(agent, Cell::new(60, 8).on(1)).unwrap();
    for step in 0..150 {
        let rect = Rect::new(5 + 50 * (step % 2), step % 13, 5 + 50 * (step % 2), step % 13 + 2);
        let cart = scene.nav.add_obstacle(Obstacle::new(rect)).unwrap();
        scene.tick(0.1);
        scene.nav.apply(Change::RemoveObstacle(cart)).unwrap();
    }
    assert_eq!((scene.status(agent).state, scene.status(agent).layer), (AgentState::Arrived, 1));
}

#[test]
fn a_journey_takes_as_long_far_from_an_anchor_as_near_one() {
    for (cost, columns) in [(5.0, 0..640), (5.0, 300..340), (5.0, 100..500), (0.5, 0..640)] {
        let [near, far] = [false, true].map(|is_far| {
            let (area, mut spec) = (Rect::new(0, 0, 639, 95), WorldSpec::default());
            spec.profiles[0].costs.insert("swamp".into(), cost);
            let mut cells = ground(area);
            for cell in area.cells().filter(|cell| columns.contains(&cell.x)) {
                cells.set(cell, Surface::of(Terrain::SWAMP));
            }
            let scene = Scene::bake(&cells, &spec);
            let mut scene = if is_far { far_from_all(scene) } else { scene };
            let agent = scene.walker([10, 20], [595, 70], ghost(5.0));
            scene.finish(agent, 0.1, 600.0)
        });
        assert!((far / near - 1.0).abs() < 0.05, "{far} s against {near} on {cost}, {columns:?}");
    }
}

#[test]
fn those_that_an_anchor_jumps_to_are_simulated_in_the_next_update() {
    let mut scene = Scene::open(400, 64);
    let anchor = scene.nav.add_anchor(Anchor::new(Point::new(-500.0, 0.0), 10.0)).unwrap();
    let agents = Vec::from_iter((0..64).map(|y| scene.walker([100, y], [390, y], ghost(2.0))));
    scene.run(3.0);
    scene.nav.move_anchor(anchor, Anchor::new(Point::new(100.0, 32.0), 60.0)).unwrap();
    scene.tick(1.0 / 60.0);
    assert!(agents.iter().all(|&agent| !scene.status(agent).coarse));
}

/// Each is stopped over a house, so the search for its cell spans many commits.
#[test]
fn distant_agents_find_their_cells_while_an_obstacle_moves() {
    let mut scene = far_from_all(town());
    let agents =
        Vec::from_iter((0..8).map(|y| scene.walker([1, 20 * y], [639, 159 - 20 * y], ghost(10.0))));
    scene.run(25.0);
    let cart = scene.nav.add_obstacle(Obstacle::new(Rect::new(0, 0, 0, 0))).unwrap();
    scene.budget = FrameBudget::Work(200);
    agents.iter().for_each(|&agent| scene.order(AgentCommand::Stop(agent)));
    let walker = scene.walker([1, 1], [1, 30], ghost(10.0));
    for frame in 0..600 {
        let shape = Rect::from(Cell::new(20 + frame % 2, 20)).into();
        scene.nav.apply(Change::MoveObstacle { id: cart, shape }).unwrap();
        scene.nav.commit().unwrap();
        scene.tick(0.02);
    }
    assert_eq!(scene.status(walker).state, AgentState::Arrived);
    for at in agents.iter().map(|&agent| scene.status(agent).position.cell()) {
        let is_street = |at: i32| !(4..38).contains(&(at % 40));
        assert!(is_street(at.x) || is_street(at.y), "{at} is in a house");
    }
}
