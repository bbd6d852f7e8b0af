//! Groups that keep a shape.

use crate::stage::{Rooms, SPEED, Stage, ground};
use nav_agent::{AgentCommand, AgentError, AgentId, AgentOptions, Error, Formation, GroupOrder};
use nav_core::{Cell, Point, Rect};
use nav_stream::{Link, Obstacle};

const SPACING: f64 = 1.5;
const ROOMS: Rooms = Rooms { width: 60, height: 41, wall: 2, door: 19..22 };

/// Ten who stand in a clump, and have the order to march east.
fn set_out(stage: &mut Stage, formation: Formation) -> Vec<AgentId> {
    let spawn = |at: Cell| stage.spawn(at, AgentOptions::with_speed(SPEED + f64::from(at.y % 2)));
    let agents = Vec::from_iter(Rect::new(10, 18, 11, 22).cells().map(spawn));
    let order = GroupOrder::to([115.5, 0.0, 20.5]).keeping(formation).spaced(SPACING);
    stage.navigator.apply(AgentCommand::GoTogether { agents: agents.clone(), order }).unwrap();
    agents
}

/// How far the group reaches along x and along y.
fn extent(stage: &Stage) -> [f64; 2] {
    let axes: [fn(&Point) -> f64; 2] = [|at| at.x, |at| at.y];
    axes.map(|axis| {
        let values = || stage.actors.iter().map(|actor| axis(&actor.at));
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    })
}

/// Ticks until the last of the group has passed column `x`.
fn march_past(stage: &mut Stage, x: f64) {
    while stage.actors.iter().any(|actor| actor.at.x < x) {
        assert!(stage.time < 70.0, "not past {x}: {:?}", stage.positions());
        stage.tick(0.05);
    }
}

#[test]
fn a_formation_closes_up_at_a_gap_and_forms_again() {
    let shapes = [
        (Formation::Line, [0.0, 9.0]),
        (Formation::Column, [9.0, 0.0]),
        (Formation::Wedge, [3.0 * 0.866, 3.0]),
    ];
    for (formation, spacings) in shapes {
        let mut stage = Stage::new(ROOMS.cells());
        set_out(&mut stage, formation);
        let assert_shape = |stage: &Stage, play: f64| {
            let is_kept =
                (0..2).all(|it| (extent(stage)[it] - spacings[it] * SPACING).abs() < play);
            assert!(is_kept, "{formation:?} spans {:?} at {} s", extent(stage), stage.time);
        };
        for x in [38.0, 90.0] {
            march_past(&mut stage, x);
            assert_shape(&stage, 1.0);
        }
        stage.run(0.05, 70.0);
        stage.pass(0.05, 3.0);
        assert_shape(&stage, 0.2);
        assert!(stage.overlap <= 0.25, "overlap of {} radii", stage.overlap);
    }
}

#[test]
fn a_formation_takes_a_link_when_its_gate_shuts() {
    let mut stage = Stage::new(ROOMS.cells());
    set_out(&mut stage, Formation::Wedge);
    march_past(&mut stage, 30.0);
    stage.navigator.add_obstacle(Obstacle::new(Rect::new(60, 19, 61, 21))).unwrap();
    stage.navigator.add_link(Link::new(Cell::new(58, 5), Cell::new(63, 5), 1.0)).unwrap();
    // A link is a jump.
    stage.actors.iter_mut().for_each(|actor| actor.options.speed = f64::INFINITY);
    stage.run(0.05, 100.0);
    assert!(stage.positions().iter().all(|at| at.distance(Point::new(115.5, 20.5)) < 6.0));
}

#[test]
fn a_member_with_another_order_leaves_and_is_not_waited_for() {
    let mut stage = Stage::new(ROOMS.cells());
    let group = set_out(&mut stage, Formation::Line);
    march_past(&mut stage, 20.0);
    stage.navigator.send(group[3], Cell::new(2, 2)).unwrap();
    stage.run(0.05, 60.0);
    assert_eq!(stage.status(group[3]).position, Cell::new(2, 2).centre());
}

#[test]
fn a_formation_that_does_not_fit_its_goal_gathers_there() {
    let mut stage = Stage::new(ground(Rect::new(0, 17, 121, 23), |_| true));
    set_out(&mut stage, Formation::Line);
    stage.run(0.05, 60.0);
    assert!(stage.positions().iter().all(|at| at.distance(Point::new(115.5, 20.5)) < 5.0));
}

#[test]
fn a_bad_group_order_is_refused() {
    let mut stage = Stage::new(ROOMS.cells());
    let agents = vec![stage.spawn(Cell::new(1, 1), AgentOptions::default())];
    let mut refusal = |order| match stage
        .navigator
        .apply(AgentCommand::GoTogether { agents: agents.clone(), order })
    {
        Err(Error::Agent(cause)) => cause,
        other => panic!("{other:?}"),
    };
    let order = || GroupOrder::to([5.0, 0.0, 5.0]);
    assert!(matches!(refusal(order().spaced(f64::NAN)), AgentError::OutOfRange { .. }));
    assert!(matches!(refusal(order().facing([0.0, 1.0, 0.0])), AgentError::NoDirection(_)));
    assert!(matches!(refusal(GroupOrder::to([900.0, 0.0, 5.0])), AgentError::NoFloor(_)));
}
