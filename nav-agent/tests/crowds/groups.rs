//! Groups that are sent to one point.

use crate::stage::{Rooms, SPEED, Stage, ground};
use nav_agent::{AgentError, AgentId, AgentOptions, AgentState, Error};
use nav_core::{Cell, Rect};
use std::collections::BTreeSet;

fn block(stage: &mut Stage, area: Rect) -> Vec<AgentId> {
    area.cells().map(|at| stage.spawn(at, AgentOptions::with_speed(SPEED))).collect()
}

fn cells(stage: &Stage) -> BTreeSet<Cell> {
    stage.positions().into_iter().map(|at| at.cell()).collect()
}

#[test]
fn a_group_spreads_over_places_that_can_be_walked_to_from_its_goal() {
    // The goal is next to a wall, behind which there is ground that is nearer in a straight line.
    let rooms = Rooms { width: 20, height: 30, wall: 1, door: 26..30 };
    let (mut stage, goal) = (Stage::new(rooms.cells()), rooms.facing(0, 8)[1]);
    let group = block(&mut stage, Rect::new(2, 20, 9, 25));
    stage.navigator.send_group(&group, goal).unwrap();
    stage.run(0.05, 40.0);
    stage.pass(0.1, 16.0);
    let places = cells(&stage);
    assert_eq!(places.len(), group.len());
    assert!(places.contains(&goal));
    assert!(
        places.iter().all(|place| place.x >= goal.x && place.steps_to(goal) <= 9),
        "{places:?}"
    );
    assert!(stage.overlap <= 0.25);
}

#[test]
fn a_group_keeps_its_arrangement() {
    let mut stage = Stage::new(ground(Rect::new(0, 0, 59, 19), |_| true));
    let group = block(&mut stage, Rect::new(2, 8, 6, 12));
    stage.navigator.send_group(&group, Cell::new(50, 10)).unwrap();
    stage.run(0.05, 22.0);
    let at = stage.positions();
    assert!((0..5).all(|row| at[5 * row].x < at[5 * row + 4].x), "the front goes farthest");
    assert!((0..5).all(|column| at[column].y < at[20 + column].y), "nobody changes sides");
}

#[test]
fn a_group_with_too_little_room_still_arrives() {
    let mut stage = Stage::new(ground(Rect::new(0, 0, 5, 3), |_| true));
    let group = block(&mut stage, Rect::new(0, 0, 3, 3));
    stage.navigator.send_group(&group, Cell::new(5, 1)).unwrap();
    stage.run(0.05, 30.0);
}

#[test]
fn a_group_sent_into_a_wall_finds_no_way() {
    let rooms = Rooms { width: 8, height: 8, wall: 3, door: 0..2 };
    let mut stage = Stage::new(rooms.cells());
    let group = block(&mut stage, Rect::new(0, 0, 1, 1));
    stage.navigator.send_group(&group, Cell::new(9, 6)).unwrap();
    stage.pass(0.1, 1.0);
    assert!(group.iter().all(|&id| stage.status(id).state == AgentState::Unreachable));
}

#[test]
fn a_later_order_takes_an_agent_out_of_its_group() {
    let mut stage = Stage::new(ground(Rect::new(0, 0, 29, 9), |_| true));
    let group = block(&mut stage, Rect::new(5, 4, 6, 5));
    stage.navigator.send_group(&group, Cell::new(25, 5)).unwrap();
    stage.navigator.send(group[0], Cell::new(0, 0)).unwrap();
    stage.run(0.05, 15.0);
    assert_eq!(stage.status(group[0]).position, Cell::new(0, 0).centre());
}

#[test]
fn a_group_with_a_stale_member_is_refused_whole() {
    let mut stage = Stage::new(ground(Rect::new(0, 0, 9, 9), |_| true));
    let group = [block(&mut stage, Rect::new(0, 0, 0, 0))[0], AgentId::default()];
    let refusal = stage.navigator.send_group(&group, Cell::new(5, 5));
    assert!(matches!(refusal, Err(Error::Agent(AgentError::Stale(_)))));
    stage.navigator.send_group(&[], Cell::new(5, 5)).unwrap();
    stage.pass(0.1, 1.0);
    assert_eq!(stage.status(group[0]).position, Cell::new(0, 0).centre());
}
