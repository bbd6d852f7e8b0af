//! Squads: never two in a cell, and no swap.

use crate::stage::{Rooms, SPEED, Stage, TICKS, ground};
use nav_agent::{AgentCommand, AgentOptions, AgentState};
use nav_core::{Cell, Patch, Point, Rect, Terrain};
use nav_stream::{Change, Link, WorldSpec};
use std::collections::BTreeMap;
use std::path::Path;

fn member() -> AgentOptions {
    let mut options = AgentOptions::with_speed(SPEED);
    options.squad = Some(7);
    options
}

/// Runs until all stand on their goals, and checks each tick for conflicts.
fn marches(cells: Patch, trips: &[[Cell; 2]], dt: f64, limit: f64) {
    let mut stage = Stage::new(cells);
    stage.send_all(trips, &member());
    let mut before: Vec<Cell> = trips.iter().map(|&[from, _]| from).collect();
    while stage.actors.iter().any(|actor| actor.arrival.is_none()) {
        stage.tick(dt);
        assert!(stage.time < limit, "not there after {limit} s");
        let now = Vec::from_iter(stage.positions().into_iter().map(Point::cell));
        let owners = BTreeMap::from_iter(now.iter().copied().zip(0..));
        assert_eq!(owners.len(), now.len(), "two in one cell at {} s", stage.time);
        for (index, (old, new)) in before.iter().zip(&now).enumerate() {
            let follower = owners.get(old).filter(|&&other| other != index);
            assert!(follower.is_none_or(|&other| before[other] != *new), "a swap at {old}");
        }
        before = now;
    }
    println!("{:.1} s", stage.time);
    assert!(stage.overlap <= 0.25);
    stage.pass(0.1, 5.0);
    for (actor, [_, to]) in stage.actors.iter().zip(trips) {
        assert!(actor.at.distance(to.centre()) < 2.0, "{:?} is not at {to}", actor.at);
    }
}

#[test]
fn members_that_have_moved_each_other_aside_end_on_their_own_goals() {
    let mut rng = fastrand::Rng::with_seed(4);
    for side in [2, 3, 4, 5].repeat(3) {
        let starts = Vec::from_iter(Rect::sized(Cell::new(1, 1), side, side).cells());
        let mut goals = Vec::from_iter(starts.iter().map(|start| start.offset(9, 0)));
        rng.shuffle(&mut goals);
        let mut stage = Stage::new(ground(Rect::new(0, 0, 15, 7), |_| true));
        starts.iter().zip(&goals).for_each(|(&from, &to)| _ = stage.send(from, to, member()));
        stage.pass(0.1, 60.0);
        assert_eq!(stage.positions(), Vec::from_iter(goals.iter().map(|goal| goal.centre())));
    }
}

#[test]
fn a_hundred_cross_the_warehouse_without_a_conflict() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/movingai");
    if !folder.exists() {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", folder.display());
        return eprintln!("skipped: {} is missing", folder.display());
    }
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let map = read("warehouse-20-40-10-2-2.map");
    let rows = Vec::from_iter(map.lines().skip(4).map(str::as_bytes));
    let area = Rect::sized(Cell::new(0, 0), rows[0].len() as u32, rows.len() as u32);
    let scenario = read("warehouse-20-40-10-2-2-random-1.scen");
    let trips = Vec::from_iter(scenario.lines().skip(1).take(100).map(|line| {
        let field = |index: usize| line.split('\t').nth(index).unwrap().parse().unwrap();
        [Cell::new(field(4), field(5)), Cell::new(field(6), field(7))]
    }));
    // At 1/6 s, every other tick ends with members on the very edges of their cells.
    for dt in [0.1, 1.0 / 6.0] {
        marches(ground(area, |at| rows[at.y as usize][at.x as usize] == b'.'), &trips, dt, 140.0);
    }
}

#[test]
fn two_halves_of_a_squad_pass_a_narrow_door() {
    for (index, dt) in TICKS.into_iter().enumerate() {
        let (door, wall) = [(1, 1), (1, 6), (2, 3), (3, 1)][index];
        let rooms = Rooms { width: 14, height: 13, wall, door: 6..6 + door };
        let pairs =
            Rect::new(0, 0, 3, 4).cells().map(|at| rooms.facing(4 + 2 * at.x, 2 + 2 * at.y));
        let trips = Vec::from_iter(pairs.flat_map(|[left, right]| [[left, right], [right, left]]));
        marches(rooms.cells(), &trips, dt, 90.0);
    }
}

#[test]
fn a_member_that_has_arrived_in_a_corridor_lets_another_through() {
    let rooms = Rooms { width: 4, height: 5, wall: 9, door: 2..3 };
    let trips = [[Cell::new(3, 2), Cell::new(11, 2)], [Cell::new(0, 0), Cell::new(16, 4)]];
    marches(rooms.cells(), &trips, 0.05, 12.0);
}

#[test]
fn a_member_is_let_out_of_a_dead_end() {
    let cells = ground(Rect::new(0, 0, 15, 6), |cell| cell.x < 8 || cell.y == 3);
    let [outside, inside] = [Cell::new(3, 3), Cell::new(15, 3)];
    marches(cells, &[[outside, inside], [inside, outside]], 0.05, 25.0);
}

#[test]
fn a_squad_goes_round_a_wall_that_appears() {
    let mut stage = Stage::new(ground(Rect::new(0, 0, 39, 19), |_| true));
    stage.send_all(&Vec::from_iter((4..10).map(|y| [1, 38].map(|x| Cell::new(x, y)))), &member());
    stage.pass(0.05, 3.1);
    let wall = Rect::new(12, 0, 12, 16);
    stage
        .navigator
        .apply(Change::Fill { rect: wall, layer: 0, terrain: Terrain::BLOCKED })
        .unwrap();
    while stage.actors.iter().any(|actor| actor.arrival.is_none()) {
        stage.tick(0.05);
        assert!(stage.positions().iter().all(|at| !wall.contains(at.cell())));
        assert!(stage.time < 30.0);
    }
    assert!(stage.overlap <= 0.25);
}

#[test]
fn members_take_links_and_survive_pushes_and_removals() {
    let rooms = Rooms { width: 10, height: 7, wall: 4, door: 0..0 };
    let mut spec = WorldSpec::new("ferry");
    let [near, far] = rooms.facing(0, 3);
    spec.links.push(Link::new(near, far, 3.0));
    let mut stage = Stage::with_spec(rooms.cells(), &spec);
    let trips = Vec::from_iter((0..7).map(|y| rooms.facing(8, y)));
    stage.send_all(&trips, &member());
    stage.pass(0.05, 1.0);
    let ids = Vec::from_iter(stage.actors.drain(..).map(|actor| actor.id));
    stage.navigator.apply(AgentCommand::Remove(ids[0])).unwrap();
    stage.navigator.apply(AgentCommand::Push { agent: ids[1], by: Point::new(-1.3, 0.2) }).unwrap();
    stage.navigator.apply(AgentCommand::Teleport { agent: ids[2], to: Cell::new(0, 0) }).unwrap();
    let options = AgentOptions::with_speed(SPEED);
    stage.navigator.apply(AgentCommand::Configure { agent: ids[3], options }).unwrap();
    stage.pass(0.05, 25.0);
    for (&id, [_, to]) in ids.iter().zip(trips).skip(1) {
        let status = stage.status(id);
        assert_eq!((status.state, status.position.cell()), (AgentState::Arrived, to));
    }
}

#[test]
fn members_spawned_on_one_cell_set_off_one_by_one() {
    let mut stage = Stage::new(ground(Rect::new(0, 0, 19, 9), |_| true));
    let squad = Vec::from_iter((0..8).map(|_| stage.spawn(Cell::new(2, 5), member())));
    stage.navigator.send_group(&squad, Cell::new(15, 5)).unwrap();
    stage.run(0.05, 20.0);
}

#[test]
fn others_make_way_for_a_squad() {
    let mut stage = Stage::new(ground(Rect::new(0, 0, 19, 6), |_| true));
    stage.spawn(Cell::new(6, 3), AgentOptions::with_speed(SPEED));
    stage.send(Cell::new(18, 3), Cell::new(0, 1), AgentOptions::with_speed(SPEED));
    stage.send(Cell::new(1, 3), Cell::new(19, 3), member());
    stage.run(0.05, 12.0);
    assert!(stage.overlap <= 0.5, "overlap of {} radii", stage.overlap);
}
