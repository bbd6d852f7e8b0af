//! The places where crowds jam. Set `CROWD_SEEDS` to try more layouts.

use crate::stage::{Rooms, SPEED, Stage, TICKS, ground};
use nav_agent::{AgentOptions, AgentState};
use nav_core::{Cell, Patch, Rect};

fn seeds(default: u64) -> impl Iterator<Item = (fastrand::Rng, f64)> {
    let count = std::env::var("CROWD_SEEDS").map_or(default, |count| count.parse().unwrap());
    (0..count).map(|seed| {
        println!("seed {seed}");
        (fastrand::Rng::with_seed(seed), TICKS[seed as usize % TICKS.len()])
    })
}

/// Everyone arrives within three times the walk alone plus 30 s, and no two overlap by more than
/// a quarter of a radius. The straight line stands in for the walk, and is never longer.
fn clears(cells: Patch, trips: &[[Cell; 2]], dt: f64) {
    let mut stage = Stage::new(cells);
    stage.send_all(trips, &AgentOptions::with_speed(SPEED));
    stage.run(dt, 120.0);
    let used = stage.actors.iter().zip(trips).map(|(actor, [from, to])| {
        actor.arrival.unwrap() / (3.0 * from.centre().distance(to.centre()) / SPEED + 30.0)
    });
    let used = used.fold(0.0, f64::max);
    println!("{:.1} s, {used:.2} of the time allowed", stage.time);
    assert!(used <= 1.0);

    stage.pass(0.1, 20.0);
    assert!(stage.overlap <= 0.25, "overlap of {} radii", stage.overlap);
    for (actor, [_, to]) in stage.actors.iter().zip(trips) {
        assert_eq!(stage.status(actor.id).state, AgentState::Arrived);
        assert!(actor.at.distance(to.centre()) < 1.0, "{:?} is not at {to}", actor.at);
    }
}

#[test]
fn a_hundred_cross_a_circle() {
    for (mut rng, dt) in seeds(4) {
        let radius = rng.i32(23..36);
        let mut trips = Vec::from_iter((0..100).map(|index| {
            let (y, x) = (f64::from(index) * std::f64::consts::TAU / 100.0).sin_cos();
            let [x, y] = [x, y].map(|part| (part * f64::from(radius)).round() as i32);
            [Cell::new(x, y), Cell::new(-x, -y)]
        }));
        if rng.bool() {
            rng.shuffle(&mut trips);
        }
        clears(ground(Rect::new(0, 0, 0, 0).grown(radius + rng.i32(0..5)), |_| true), &trips, dt);
    }
}

#[test]
fn two_groups_of_fifty_pass_a_door_from_opposite_sides() {
    for (mut rng, dt) in seeds(8) {
        let (columns, rows) = if rng.bool() { (5, 10) } else { (10, 5) };
        let (spacing, distance) = (rng.i32(1..3), rng.i32(1..10));
        let width = distance + columns * spacing + rng.i32(0..4);
        let height = (rows * spacing + rng.i32(0..12)).max(160 / width + 1);
        let door = if rng.bool() { (height - 3) / 2 } else { rng.i32(0..=height - 3) };
        let rooms = Rooms { width, height, wall: 1 << rng.u32(0..3), door: door..door + 3 };
        let top = (height - rows * spacing) / 2;
        let place = |x: i32, y: i32| rooms.facing(distance + x * spacing, top + y * spacing);
        let (keeps_order, crosses_over) = (rng.bool(), rng.bool());
        let mut trips = Vec::new();
        for side in [0, 1] {
            for Cell { x, y, .. } in Rect::new(0, 0, columns - 1, rows - 1).cells() {
                let column = if keeps_order { columns - 1 - x } else { x };
                let row = if crosses_over { rows - 1 - y } else { y };
                trips.push([place(x, y)[side], place(column, row)[1 - side]]);
            }
        }
        if rng.bool() {
            rng.shuffle(&mut trips);
        }
        clears(rooms.cells(), &trips, dt);
    }
}

#[test]
fn streams_that_follow_a_wall_to_its_door_are_told_apart() {
    let rooms = Rooms { width: 14, height: 30, wall: 1, door: 13..16 };
    let place = |x: i32, y: i32| rooms.facing(2 + 2 * x, 5 + 2 * y);
    let trips = [0, 1].map(|side| {
        let trip = move |Cell { x, y, .. }| [place(x, y)[side], place(x, 9 - y)[1 - side]];
        Rect::new(0, 0, 4, 9).cells().map(trip)
    });
    let trips: Vec<_> = trips.into_iter().flatten().collect();
    TICKS.into_iter().for_each(|dt| clears(rooms.cells(), &trips, dt));
}

#[test]
fn two_pass_head_on_in_a_corridor_two_cells_wide() {
    for (mut rng, dt) in seeds(16) {
        let length = rng.i32(4..40);
        let [a, b, c, d] = [0, length, length, 0].map(|x| Cell::new(x, rng.i32(0..2)));
        let trips = if rng.bool() { [[a, b], [b, a]] } else { [[a, b], [c, d]] };
        clears(ground(Rect::new(0, 0, length, 1), |_| true), &trips, dt);
    }
}

#[test]
fn one_backs_out_of_a_corridor_too_narrow_for_two() {
    for (mut rng, dt) in seeds(4) {
        let rooms = Rooms { width: 5, height: 7, wall: rng.i32(1..20), door: 3..4 };
        let [left, right] = rooms.facing(3, 3);
        clears(rooms.cells(), &[[left, right], [right, left]], dt);
    }
}

#[test]
fn one_is_let_out_of_a_dead_end() {
    let cells = || ground(Rect::new(0, 0, 15, 6), |cell| cell.x < 8 || cell.y == 3);
    let [outside, inside] = [Cell::new(3, 3), Cell::new(15, 3)];
    clears(cells(), &[[outside, inside], [inside, outside]], 0.05);
    clears(cells(), &[[inside, outside], [outside, inside]], 0.05);
}

#[test]
fn opposed_agents_swap_without_overlap_the_same_way_each_time() {
    let run = |dt: f64| {
        let mut stage = Stage::new(ground(Rect::new(0, 0, 11, 4), |_| true));
        let [a, b] = [Cell::new(1, 2), Cell::new(10, 2)];
        stage.send_all(&[[a, b], [b, a]], &AgentOptions::with_speed(1.0));
        stage.pass(dt, 4.5);
        let midway = stage.positions();
        stage.run(dt, 20.0);
        assert!(stage.overlap < 1e-4, "overlap of {} radii", stage.overlap);
        midway
    };
    TICKS.into_iter().for_each(|dt| assert_eq!(run(dt), run(dt)));
}

#[test]
fn queues_at_a_door_of_one_cell_do_not_squeeze_through_each_other() {
    let rooms = Rooms { width: 15, height: 15, wall: 1, door: 7..8 };
    let mut stage = Stage::new(rooms.cells());
    for place in 0..20 {
        let [left, right] = rooms.facing(9 + place / 10 * 2, 2 + place % 10);
        stage.send_all(&[[left, right], [right, left]], &AgentOptions::with_speed(SPEED));
    }
    stage.run(0.1, 150.0);
    assert!(stage.overlap <= 0.25, "{}", stage.overlap);
}

#[test]
fn files_in_a_dead_end_do_not_drive_each_other_to_and_fro_for_ever() {
    for (mut rng, dt) in seeds(24) {
        let mut stage = Stage::new(ground(Rect::new(0, 0, 29, 6), |at| at.x < 6 || at.y == 3));
        let [starts, goals] = [(); 2].map(|()| {
            let mut places = Vec::from_iter(Rect::new(0, 3, 29, 3).cells());
            rng.shuffle(&mut places);
            places
        });
        for (from, to) in starts.into_iter().zip(goals).take(6) {
            stage.send(from, to, AgentOptions::with_speed(SPEED));
        }
        stage.run(dt, 200.0);
    }
}
