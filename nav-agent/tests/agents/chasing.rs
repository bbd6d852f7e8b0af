//! Agents that follow others.

use crate::scene::{Scene, ghost, ground};
use nav_agent::{AgentCommand, AgentEventKind, AgentId, AgentOptions, AgentState};
use nav_core::{Cell, Rect};
use nav_stream::{Link, Profile, WorldSpec};

pub(crate) fn chaser(
    scene: &mut Scene,
    at: [i32; 2],
    options: AgentOptions,
    target: AgentId,
    intercept: bool,
) -> AgentId {
    let agent = scene.nav.spawn(scene.at(at[0], at[1]), options).unwrap();
    scene.order(AgentCommand::Chase { agent, target, intercept });
    agent
}

#[test]
fn interception_beats_aiming_at_the_target() {
    let [aiming, intercepting] = [false, true].map(|intercept| {
        let mut scene = Scene::open(300, 64);
        let target = scene.walker([5, 5], [295, 5], AgentOptions::with_speed(3.0));
        let agent = chaser(&mut scene, [25, 45], AgentOptions::with_speed(3.3), target, intercept);
        let time = scene.finish(agent, 0.05, 96.0);
        assert!(scene.status(agent).position.distance(scene.status(target).position) < 1.2);
        time
    });
    // Going straight to the meeting point takes 14.3 s.
    assert!(intercepting < 14.5 && aiming > 2.0 * intercepting, "{intercepting} and {aiming}");
}

#[test]
fn a_chaser_goes_round_walls_and_sets_off_again() {
    let mut scene = Scene::open(160, 64);
    (0..5).for_each(|wall| {
        scene.block([30 * wall + 15, wall % 2 * 12, 30 * wall + 16, 51 + wall % 2 * 12])
    });
    let target = scene.walker([40, 30], [100, 30], AgentOptions::with_speed(2.0));
    let agent = chaser(&mut scene, [2, 2], AgentOptions::with_speed(5.0), target, true);
    scene.finish(agent, 0.1, 40.0);
    scene.order(AgentCommand::Teleport { agent: target, to: scene.at(150, 30) });
    scene.order(AgentCommand::Stop(target));
    scene.tick(0.1);
    scene.finish(agent, 0.1, 50.0);
    assert!(scene.status(agent).position.distance(scene.at(150, 30).centre()) < 1.0);
}

#[test]
fn a_target_that_moves_a_little_keeps_the_chasers_way() {
    let mut scene = Scene::open(32, 32);
    scene.block([16, 0, 16, 27]);
    let target = scene.walker([20, 2], [30, 2], ghost(2.0));
    let agent = chaser(&mut scene, [12, 2], ghost(1.0), target, false);
    scene.tick(0.1);
    for _ in 0..44 {
        scene.tick(0.1);
        let (status, end) =
            (scene.status(agent), scene.nav.agents().corners(agent).last().unwrap());
        assert_eq!((status.state, status.goal), (AgentState::Moving, Some(end.at.cell())));
    }
    assert!(scene.status(agent).goal.unwrap().x > 24);
}

#[test]
fn a_wall_between_is_no_catch() {
    let (mut scene, mut wide) = (Scene::open(32, 32), ghost(2.0));
    scene.block([16, 0, 16, 31]);
    wide.radius = 2.0;
    let target = scene.nav.spawn(scene.at(17, 5), ghost(1.0)).unwrap();
    let agent = chaser(&mut scene, [15, 5], wide, target, true);
    scene.run(1.0);
    assert_eq!(scene.status(agent).state, AgentState::Unreachable);
    scene.clear([16, 20, 16, 20]);
    assert!(scene.finish(agent, 0.1, 16.0) > 10.0);
}

#[test]
fn a_chaser_stops_when_its_target_vanishes() {
    let mut scene = Scene::open(64, 32);
    let target = scene.walker([40, 5], [60, 5], ghost(1.0));
    let agent = chaser(&mut scene, [2, 2], ghost(2.0), target, true);
    scene.run(1.0);
    scene.order(AgentCommand::Remove(target));
    let position = scene.status(agent).position;
    scene.run(1.0);
    assert_eq!(scene.events, [(agent, AgentEventKind::TargetLost)]);
    assert_eq!(scene.status(agent).position, position);
}

#[test]
fn long_steps_and_mutual_chases_end_in_a_catch() {
    for dt in [0.1, 5.0] {
        let mut scene = Scene::open(96, 32);
        scene.block([40, 0, 40, 25]);
        let first = scene.nav.spawn(scene.at(90, 3), AgentOptions::with_speed(3.0)).unwrap();
        let second = chaser(&mut scene, [2, 2], AgentOptions::with_speed(3.0), first, true);
        scene.order(AgentCommand::Chase { agent: first, target: second, intercept: true });
        scene.finish(second, dt, 30.0);
    }
}

/// Open ground with a profile that needs a gap of three cells, and `options` with that profile.
fn with_carts(area: Rect, mut options: AgentOptions) -> (Scene, AgentOptions) {
    let (mut spec, mut cart) = (WorldSpec::default(), Profile::new("cart"));
    (cart.body.radius, options.profile) = (1.5, Some("cart".into()));
    spec.profiles.push(cart);
    (Scene::bake(&ground(area), &spec), options)
}

#[test]
fn a_wide_chaser_waits_outside_the_alley_of_its_target() {
    let (mut scene, options) = with_carts(Rect::new(0, 0, 39, 19), ghost(5.0));
    scene.block([30, 0, 39, 19]);
    scene.clear([30, 10, 39, 10]);
    let target = scene.nav.spawn(scene.at(36, 10), ghost(5.0)).unwrap();
    let agent = chaser(&mut scene, [5, 5], options, target, false);
    scene.run(8.0);
    assert!(
        scene.status(agent).state == AgentState::Waiting && scene.status(agent).position.x > 27.0
    );
    scene.nav.send(target, scene.at(10, 10)).unwrap();
    scene.finish(agent, 0.1, 8.0);
}

#[test]
fn wide_chasers_do_not_fight_over_the_mouth_of_an_alley() {
    let (mut scene, options) = with_carts(Rect::new(0, 0, 19, 8), AgentOptions::with_speed(3.0));
    scene.block([12, 0, 19, 8]);
    scene.clear([12, 4, 19, 4]);
    let target = scene.nav.spawn(scene.at(18, 4), ghost(1.0)).unwrap();
    let pack = [2, 6].map(|y| chaser(&mut scene, [2, y], options.clone(), target, true));
    scene.run(30.0);
    for status in pack.map(|agent| scene.status(agent)) {
        assert_eq!((status.state, status.velocity), (AgentState::Waiting, Default::default()));
    }
    scene.order(AgentCommand::Remove(pack[1]));
    scene.order(AgentCommand::Teleport { agent: pack[0], to: scene.at(2, 2) });
    scene.excused.insert(pack[0]);
    scene.run(10.0);
    assert_eq!(scene.status(pack[0]).position.cell(), scene.at(10, 4));
    scene.clear([12, 0, 19, 8]);
    scene.finish(pack[0], 0.1, 12.0);
}

#[test]
fn a_pack_settles_round_a_target_that_stands_for_any_reason() {
    for (speed, goal) in [(1.0, None), (1.0, Some([99, 99])), (0.0, Some([1, 1]))] {
        let mut scene = Scene::open(40, 40);
        let target = scene.nav.spawn(scene.at(20, 20), AgentOptions::with_speed(speed)).unwrap();
        goal.inspect(|&[x, y]| scene.nav.send(target, scene.at(x, y)).unwrap());
        let join = |x| chaser(&mut scene, [x, 38], AgentOptions::with_speed(3.0), target, true);
        let pack = Vec::from_iter((0..40).map(join));
        scene.run(40.0);
        assert!(pack.iter().all(|&agent| scene.status(agent).state == AgentState::Arrived));
        scene.events.clear();
        scene.run(15.0);
        assert!(scene.events.iter().all(|(agent, _)| *agent == target), "{:?}", scene.events);
    }
}

#[test]
fn a_chaser_follows_a_target_that_appears_on_the_floor_above() {
    let (mut spec, options) = (WorldSpec::default(), AgentOptions::with_speed(5.0));
    spec.links.push(Link::new(Cell::new(2, 2), Cell::new(2, 2).on(1), 1.0));
    let mut scene = Scene::floors(&spec);
    let target = scene.nav.spawn(scene.at(20, 8), options.clone()).unwrap();
    let agent = chaser(&mut scene, [15, 8], options, target, true);
    scene.run(10.0);
    scene.order(AgentCommand::Teleport { agent: target, to: scene.at(20, 8).on(1) });
    scene.run(15.0);
    let status = scene.status(agent);
    assert_eq!((status.state, status.layer), (AgentState::Arrived, 1));
}

#[test]
fn repeating_the_order_changes_nothing() {
    let mut scene = Scene::open(40, 20);
    scene.block([20, 0, 20, 15]);
    let target = scene.nav.spawn(scene.at(30, 5), ghost(3.0)).unwrap();
    let agent = scene.nav.spawn(scene.at(10, 5), ghost(5.0)).unwrap();
    for _ in 0..100 {
        scene.order(AgentCommand::Chase { agent, target, intercept: true });
        scene.tick(0.1);
    }
    assert_eq!(scene.events, [(agent, AgentEventKind::Arrived)]);
}

#[test]
fn chasers_come_to_rest_in_a_file_where_only_one_can_touch_the_target() {
    let mut scene = Scene::open(20, 5);
    scene.block([10, 0, 19, 4]);
    scene.clear([10, 2, 15, 2]);
    let options = AgentOptions::with_speed(3.0);
    let target = scene.nav.spawn(scene.at(15, 2), options.clone()).unwrap();
    let pack = [2, 5].map(|x| chaser(&mut scene, [x, 2], options.clone(), target, false));
    scene.run(15.0);
    scene.events.clear();
    scene.run(15.0);
    assert!(pack.iter().all(|&agent| scene.status(agent).state == AgentState::Arrived));
    assert_eq!(scene.events, []);
}
