//! What an engine's binding needs beyond orders and queries.

use crate::level::{DT, Level, UPSTAIRS, assert_at, gap};
use worldnav::{Agent, Config, Event, Layer, Navigation, Threads};

#[test]
fn a_drawing_lies_on_the_floors_round_its_point() {
    let level = Level::new(0.5, &[]);
    let mut nav = level.open();
    assert_eq!(nav.draw(UPSTAIRS, 2.0, [Layer::Cells]).unwrap().quads, []);
    nav.add_agent(UPSTAIRS, Agent::new(1.0)).unwrap();
    let drawing = nav.draw(UPSTAIRS, 2.0, [Layer::Cells, Layer::Agents]).unwrap();
    let corners = Vec::from_iter(drawing.quads.iter().flat_map(|quad| quad.corners));
    assert!(corners.iter().all(|at| (24.0..=28.5).contains(&at[0])), "{corners:?}");
    for floor in [0.0, 3.0] {
        assert!(corners.iter().any(|at| (at[1] - floor).abs() < 0.02), "none at {floor}");
    }
    assert!(!drawing.lines.is_empty());
    assert!(drawing.lines.iter().all(|line| gap(line.from, UPSTAIRS) < 0.5), "{drawing:?}");
    assert!(nav.draw(UPSTAIRS, f64::INFINITY, [Layer::Cells]).unwrap().quads.len() > corners.len());
    assert!(nav.draw(UPSTAIRS, -1.0, []).is_err());
}

#[test]
fn after_a_preload_adding_an_agent_reads_nothing() {
    let level = Level::new(0.25, &[]);
    let config = Config::with_threads(Threads::Engine);
    let mut nav = Navigation::open_with(level.world(), config).unwrap();
    let loads = |nav: &Navigation| nav.navigator().world().stats().loads;
    assert!(!nav.preload(UPSTAIRS, 0.0).unwrap());
    nav.update(DT).unwrap();
    assert_eq!(loads(&nav), 0);
    while nav.navigator().helper().load() {}
    assert!(nav.preload(UPSTAIRS, 0.0).unwrap());
    let before = loads(&nav);
    nav.add_agent(UPSTAIRS, Agent::new(1.0)).unwrap();
    assert_eq!(loads(&nav), before);
}

#[test]
fn corners_pushes_and_options_are_in_the_engines_units() {
    let level = Level::new(0.25, &[]);
    let mut nav = level.open();
    let mut body = Agent::new(2.0).with_acceleration(8.0);
    (body.radius, body.rounding, body.slowing_radius) = (Some(0.25), Some(0.5), 1.0);
    let agent = nav.add_agent([21.0, 3.0, 22.6], body.clone()).unwrap();
    assert_eq!(nav.agent(agent).unwrap(), body);
    assert_eq!(nav.navigator().agents().options(agent).unwrap().rounding, 2.0);
    nav.push(agent, [1.3, 0.0, 0.0]).unwrap();
    nav.update(DT).unwrap();
    assert_at(&nav, agent, [22.3, 3.0, 22.6], 0.02);
    nav.go(agent, UPSTAIRS).unwrap();
    (0..4).for_each(|_| _ = nav.update(DT).unwrap());
    assert!(gap(nav.corners(agent).unwrap().last().unwrap().at, UPSTAIRS) < 0.2);
    assert!((nav.remaining(agent).unwrap().unwrap() - 4.0).abs() < 0.5);
}

#[test]
fn an_order_that_is_repeated_arrives_once_also_short_of_its_goal() {
    let level = Level::new(0.5, &[]);
    let (mut nav, mut body) = (level.open(), Agent::new(4.0).with_turn_rate(90.0));
    body.arrival_radius = 1.0;
    let agent = nav.add_agent([3.0, 0.0, 3.0], body).unwrap();
    for _ in 0..2 {
        nav.face(agent, [0.0, 5.0, -2.0]).unwrap();
        assert_eq!(nav.pose(agent).unwrap().facing, [0.0, 0.0, -1.0]);
        let events = (0..100).flat_map(|_| {
            nav.go(agent, [8.0, 0.0, 3.0]).unwrap();
            nav.update(DT).unwrap()
        });
        assert_eq!(Vec::from_iter(events), [Event::Arrived(agent)]);
        nav.place(agent, [3.0, 0.0, 3.0]).unwrap();
    }
    assert!(nav.face(agent, [0.0, 1.0, 0.0]).is_err());
}

#[test]
fn a_pack_has_the_triangles_that_geometry_in_play_needs() {
    let level = Level::new(1.0, &[]);
    level.open().navigator().world().pack(level.file("world.zip")).unwrap();
    let nav = Navigation::open(level.file("world.zip")).unwrap();
    assert!(nav.navigator().world().inventory().unwrap().geometry_bytes > 0);
    nav.navigator().world().verify(1).unwrap();
}
