//! Agents above and below each other.

use crate::scene::{Scene, ghost};
use nav_agent::{AgentCommand, AgentOptions, Motion};
use nav_core::Cell;
use nav_stream::{Link, Profile, WorldSpec};

#[test]
fn one_who_stands_beneath_a_goal_has_not_taken_it() {
    let mut scene = Scene::floors(&WorldSpec::default());
    scene.nav.add_link(Link::new(Cell::new(50, 8), Cell::new(50, 8).on(1), 1.0)).unwrap();
    let (walker, mut player) = (AgentOptions::with_speed(3.0), AgentOptions::default());
    player.motion = Motion::External;
    scene.nav.spawn(Cell::new(20, 8), player).unwrap();
    let agent = scene.nav.spawn(Cell::new(10, 8), walker).unwrap();
    scene.nav.send(agent, Cell::new(20, 8).on(1)).unwrap();
    scene.finish(agent, 0.05, 30.0);
    assert_eq!(scene.status(agent).layer, 1);
}

#[test]
fn an_agent_that_grows_too_wide_for_a_ledge_stays_on_its_floor() {
    let (mut spec, mut cart, mut options) =
        (WorldSpec::default(), Profile::new("cart"), ghost(3.0));
    cart.body.radius = 1.2;
    spec.profiles.push(cart);
    let mut scene = Scene::floors(&spec);
    let agent = scene.nav.spawn(Cell::new(61, 8).on(1), options.clone()).unwrap();
    options.profile = Some("cart".into());
    scene.order(AgentCommand::Configure { agent, options });
    scene.run(0.1);
    assert_eq!(
        scene.status(agent).position.cell().on(scene.status(agent).layer),
        Cell::new(60, 8).on(1)
    );
}
