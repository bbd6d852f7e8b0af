//! Priorities, floors, sizes, and steps and starts that are out of the ordinary.

use crate::stage::{Rooms, SPEED, Stage, TICKS, ground};
use nav_agent::{AgentOptions, AgentState};
use nav_core::{Cell, Patch, Point, Rect, Surface, Terrain};

fn open(width: i32, height: i32) -> Stage {
    Stage::new(ground(Rect::new(0, 0, width - 1, height - 1), |_| true))
}

fn walker() -> AgentOptions {
    AgentOptions::with_speed(SPEED)
}

fn with(change: impl FnOnce(&mut AgentOptions)) -> AgentOptions {
    let mut options = walker();
    change(&mut options);
    options
}

/// Eight a side, who swap rooms.
fn swap(rooms: &Rooms) -> Vec<[Cell; 2]> {
    let pairs = (0..8).map(|index| rooms.facing(4 + index / 4 * 3, 1 + index % 4 * 3));
    pairs.flat_map(|[left, right]| [[left, right], [right, left]]).collect()
}

const ROOMS: Rooms = Rooms { width: 12, height: 12, wall: 1, door: 4..8 };

#[test]
fn the_lower_priority_steps_aside() {
    for priorities in [[0, 5], [5, 0]] {
        let mut stage = open(20, 9);
        let ends = [Cell::new(1, 4), Cell::new(18, 4)];
        for side in [0, 1] {
            stage.send(ends[side], ends[1 - side], with(|it| it.priority = priorities[side]));
        }
        let mut swerves = [0f64; 2];
        for _ in 0..140 {
            stage.tick(0.05);
            swerves = [0, 1].map(|side| swerves[side].max((stage.actors[side].at.y - 4.5).abs()));
        }
        let lower = usize::from(priorities[1] == 0);
        assert!(swerves[lower] > 3.0 * swerves[1 - lower], "{swerves:?}");
    }
}

#[test]
fn the_higher_priority_goes_through_a_corridor_first() {
    for priorities in [[0, 5], [5, 0]] {
        let rooms = Rooms { width: 5, height: 7, wall: 10, door: 3..4 };
        let (mut stage, ends) = (Stage::new(rooms.cells()), rooms.facing(3, 3));
        for side in [0, 1] {
            stage.send(ends[side], ends[1 - side], with(|it| it.priority = priorities[side]));
        }
        stage.run(0.05, 40.0);
        let lower = usize::from(priorities[1] == 0);
        assert!(stage.actors[1 - lower].arrival < stage.actors[lower].arrival);
    }
}

#[test]
fn one_that_rests_in_a_door_makes_way_and_comes_back() {
    let rooms = Rooms { width: 8, height: 7, wall: 1, door: 3..4 };
    let (mut stage, door) = (Stage::new(rooms.cells()), Cell::new(8, 3));
    let idler = stage.spawn(door, walker());
    stage.send_all(&[rooms.facing(6, 3)], &walker());
    stage.run(0.05, 10.0);
    stage.pass(0.05, 5.0);
    let status = stage.status(idler);
    assert!(status.position.distance(door.centre()) < 0.05, "{status:?}");
    assert_eq!((status.state, status.velocity), (AgentState::Arrived, Point::default()));
}

#[test]
fn those_that_dont_avoid_pass_through_others() {
    let mut stage = open(12, 5);
    let idler = stage.spawn(Cell::new(5, 2), walker());
    stage.send(Cell::new(1, 2), Cell::new(10, 2), with(|it| it.avoid = false));
    stage.run(0.05, 3.2);
    assert_eq!(stage.status(idler).position, Point::new(5.5, 2.5));
    assert!(stage.overlap > 1.5);
}

#[test]
fn many_sent_to_one_cell_all_arrive_round_it_and_come_to_rest() {
    for goal in [Cell::new(30, 12), Cell::new(39, 12), Cell::new(39, 0)] {
        let mut stage = open(40, 25);
        let trips = Vec::from_iter(Rect::new(0, 8, 7, 15).cells().map(|from| [from, goal]));
        stage.send_all(&trips, &walker());
        stage.run(0.05, 30.0);
        stage.pass(0.1, 17.0);
        let settled = stage.positions();
        stage.pass(0.1, 1.0);
        assert_eq!(stage.positions(), settled);
        assert!(settled.iter().all(|at| at.distance(goal.centre()) < 10.0));
        assert!(stage.overlap <= 0.25);
    }
}

#[test]
fn agents_spawned_on_one_spot_come_apart_without_crossing_a_wall() {
    for (row, count) in [(7, 60), (7, 45), (0, 60), (1, 30), (3, 50), (13, 20), (10, 70)] {
        let rooms = Rooms { width: 14, height: 14, wall: 1, door: 0..0 };
        let (mut stage, spot) = (Stage::new(rooms.cells()), rooms.facing(0, row)[0]);
        for index in 0..count {
            let id = stage.spawn(spot, walker());
            if index % 3 == 0 {
                stage.navigator.send(id, Cell::new(index % 4, index / 5)).unwrap();
            }
        }
        stage.pass(0.05, 10.0);
        stage.overlap = 0.0;
        stage.run(0.05, 30.0);
        stage.tick(0.05);
        assert!(stage.overlap <= 0.25, "overlap of {} radii", stage.overlap);
        assert!(stage.positions().iter().all(|at| at.x < 14.0));
    }
}

#[test]
fn a_step_of_no_time_moves_nobody() {
    let mut stage = Stage::new(ROOMS.cells());
    stage.send_all(&swap(&ROOMS), &walker());
    stage.pass(0.1, 3.0);
    let before = stage.positions();
    stage.tick(0.0);
    assert_eq!(stage.positions(), before);
    stage.tick(1e-12);
    stage.run(0.1, 40.0);
}

#[test]
fn long_steps_and_high_speeds_go_through_no_wall_and_no_body() {
    for (dt, speed) in [(0.25, SPEED), (1.0, SPEED), (5.0, SPEED), (0.1, 40.0), (2.0, 1000.0)] {
        let mut stage = Stage::new(ROOMS.cells());
        stage.send_all(&swap(&ROOMS), &AgentOptions::with_speed(speed));
        stage.run(dt, 60.0);
        assert!(stage.overlap <= 0.25, "{} radii at {speed} for {dt} s", stage.overlap);
    }
}

#[test]
fn bodies_of_all_sizes_and_speeds_get_past_each_other() {
    let mut stage = Stage::new(ROOMS.cells());
    for (index, [from, to]) in swap(&ROOMS).into_iter().enumerate() {
        let (radius, speed) = ([0.1, 0.4, 1.2, 0.7, 0.25][index % 5], [1.5, 3.0, 6.0][index % 3]);
        stage.send(from, to, with(|it| (it.radius, it.speed) = (radius, speed)));
    }
    stage.run(0.05, 70.0);
    assert!(stage.overlap <= 0.25, "overlap of {} radii", stage.overlap);
}

#[test]
fn one_that_cant_move_is_walked_round() {
    let mut stage = open(12, 7);
    stage.spawn(Cell::new(6, 3), with(|it| (it.speed, it.radius) = (0.0, 1.5)));
    stage.send(Cell::new(1, 3), Cell::new(11, 3), walker());
    stage.run(0.05, 8.0);
    assert!(stage.overlap <= 0.25);
}

#[test]
fn a_crowd_moves_alike_at_the_end_of_the_coordinate_range() {
    let run = |origin: Cell| {
        let mut stage = Stage::new(ground(Rect::sized(origin, 16, 16), |_| true));
        let at = |x: i32, y: i32| origin.offset(x, y);
        let rows = (4..12).flat_map(|y| [[at(0, y), at(15, 15 - y)], [at(15, y), at(0, 15 - y)]]);
        stage.send_all(&Vec::from_iter(rows), &walker());
        stage.run(0.05, 30.0);
        assert!(stage.overlap <= 0.25);
    };
    [Cell::new(0, 0), Cell::new(2_146_999_000, -2_146_999_000)].into_iter().for_each(run);
}

/// A hall. A ramp along its first rows rises over x = 4..14 to a deck, which lies
/// over the hall from there on, as layer 1.
fn hall_with_deck() -> Patch {
    let mut cells = Patch::new(Rect::new(0, 0, 29, 7));
    for cell in cells.rect().cells() {
        let mut surface = Surface::of(Terrain::GROUND);
        let on_ramp = cell.y < 3 && (4..14).contains(&cell.x);
        surface.height = Some(if on_ramp { 0.3 * (cell.x - 3) as f32 } else { 0.0 });
        cells.set(cell, surface);
        if cell.y < 3 && cell.x >= 14 {
            surface.height = Some(3.0);
            cells.set(cell.on(1), surface);
        }
    }
    cells
}

#[test]
fn agents_on_different_floors_ignore_each_other() {
    let mut stage = Stage::new(hall_with_deck());
    let [west, east] = [Cell::new(16, 1), Cell::new(28, 1)];
    stage.send_all(&[[west, east], [east.on(1), west.on(1)]], &walker());
    for _ in 0..84 {
        stage.tick(0.05);
        assert!(stage.positions().iter().all(|at| at.y == 1.5));
    }
    assert!(stage.actors.iter().all(|actor| actor.arrival.is_some()));
}

#[test]
fn agents_avoid_each_other_where_a_ramp_changes_layer() {
    let mut stage = Stage::new(hall_with_deck());
    for y in 0..3 {
        let [foot, deck] = [Cell::new(1, y), Cell::new(26, y).on(1)];
        stage.send_all(&[[foot, deck], [deck, foot]], &walker());
    }
    while stage.actors.iter().any(|actor| actor.arrival.is_none()) {
        stage.tick(0.05);
        let at = stage.positions();
        assert!((0..6).all(|a| (0..a).all(|b| at[a].distance(at[b]) >= 0.7)), "{at:?}");
        assert!(stage.time < 40.0);
    }
    assert_eq!(Vec::from_iter(stage.actors.iter().map(|actor| actor.layer)), [1, 0, 1, 0, 1, 0]);
}

#[test]
fn everybody_climbs_hills_that_are_too_steep_to_climb_straight() {
    let area = Rect::new(0, 0, 15, 15);
    for (seed, dt) in (0..24).zip(TICKS.into_iter().cycle()) {
        let (mut rng, mut cells) = (fastrand::Rng::with_seed(seed), Patch::new(area));
        for cell in area.cells() {
            let mut surface = Surface::of(Terrain::GROUND);
            surface.height = Some(1.1 * cell.x as f32 + 0.25 * rng.f32());
            cells.set(cell, surface);
        }
        let (mut stage, mut places) = (Stage::new(cells), Vec::from_iter(area.cells()));
        rng.shuffle(&mut places);
        stage.send_all(&places.as_chunks().0[..8], &AgentOptions::with_speed(SPEED));
        stage.run(dt, 40.0);
    }
}

#[test]
fn fast_bodies_keep_their_radius_from_walls() {
    let rooms = Rooms { width: 12, height: 13, wall: 1, door: 5..8 };
    for speed in [8.0, 20.0, 70.0] {
        let mut stage = Stage::new(rooms.cells());
        let trips = Vec::from_iter((0..13).map(|y| rooms.facing(9, y)));
        stage.send_all(&trips, &AgentOptions::with_speed(speed));
        for _ in 0..100 {
            stage.tick(0.1);
            for at in stage.positions() {
                let nearest = |y: f64| Point::new(at.x.clamp(12.0, 13.0), y);
                let jambs = [at.y.min(5.0), at.y.max(8.0)].map(|y| at.distance(nearest(y)));
                let edges = [at.x, at.y, 25.0 - at.x, 13.0 - at.y];
                assert!(jambs.iter().chain(&edges).all(|&gap| gap > 0.399), "{at:?} at {speed}");
            }
        }
        stage.run(0.1, 20.0);
    }
}
