//! Crowds of hundreds: at passages, round one goal, and on several threads.

use crate::stage::{Rooms, SPEED, Stage, ground};
use nav_agent::{AgentOptions, AgentState, Anchor, FrameBudget, Threads};
use nav_core::{Cell, Patch, Rect, Surface, Terrain};

fn rooms(door: i32, wall: i32) -> Rooms {
    Rooms { width: 30, height: 40, wall, door: 19..19 + door }
}

/// `count` in ranks of ten, each bound for the place opposite.
fn army(rooms: &Rooms, count: i32) -> Vec<[Cell; 2]> {
    Vec::from_iter((0..count).map(|index| rooms.facing(4 + index / 10, 15 + index % 10)))
}

/// The seconds until all have arrived, with no two pressed into each other.
fn march(cells: Patch, trips: &[[Cell; 2]]) -> f64 {
    let mut stage = Stage::new(cells);
    stage.send_all(trips, &AgentOptions::with_speed(SPEED));
    stage.run(0.05, 300.0);
    assert!(stage.overlap <= 0.25, "overlap of {} radii", stage.overlap);
    stage.time
}

fn take_turns(cells: impl Fn() -> Patch, one: &[[Cell; 2]]) {
    let both = Vec::from_iter(one.iter().flat_map(|&[from, to]| [[from, to], [to, from]]));
    let [alone, opposed] = [one, &both].map(|trips| march(cells(), trips));
    assert!(opposed <= 2.5 * alone, "{opposed:.0} s, and {alone:.0} s alone");
}

#[test]
fn each_lane_of_a_door_passes_a_body_a_second() {
    for (lanes, wall) in [(1, 1), (2, 1), (1, 8), (3, 4)] {
        let rooms = rooms(lanes, wall);
        let (time, walk) = (march(rooms.cells(), &army(&rooms, 120)), 40.0 / SPEED);
        assert!(time <= 120.0 / f64::from(lanes) + walk, "{time:.0} s for {lanes} lanes");
    }
}

#[test]
fn opposed_armies_take_turns_at_a_passage() {
    for (lanes, wall) in [(3, 41), (1, 1), (2, 10)] {
        let rooms = rooms(lanes, wall);
        take_turns(|| rooms.cells(), &army(&rooms, 80));
    }
}

#[test]
fn opposed_armies_take_turns_on_a_bridge_over_a_road() {
    let rooms = rooms(3, 20);
    let cells = || {
        let mut cells = Patch::new(rooms.cells().rect());
        for cell in cells.rect().cells() {
            let (mut surface, is_road) = (Surface::of(Terrain::GROUND), (30..50).contains(&cell.x));
            surface.height = Some(if is_road { 0.0 } else { 5.0 });
            cells.set(cell, surface);
            if is_road && rooms.door.contains(&cell.y) {
                surface.height = Some(5.0);
                cells.set(cell.on(1), surface);
            }
        }
        cells
    };
    take_turns(cells, &army(&rooms, 80));
}

#[test]
fn a_crowd_fills_the_ground_round_its_goal() {
    // At one body a cell, 600 fill a disc of radius 14, or half of one of radius 20.
    for (last_column, allowed) in [(109, 21.0), (80, 29.0)] {
        let mut stage = Stage::new(ground(Rect::new(0, 0, last_column, 69), |_| true));
        let goal = Cell::new(80, 35);
        let trips = Vec::from_iter(Rect::new(0, 25, 29, 44).cells().map(|from| [from, goal]));
        stage.send_all(&trips, &AgentOptions::with_speed(SPEED));
        stage.run(0.1, 70.0);
        let ways = stage.positions().into_iter().map(|at| at.distance(goal.centre()));
        let farthest = ways.fold(0.0, f64::max);
        assert!(farthest <= allowed, "one has stopped {farthest:.0} cells away");
        assert!(stage.overlap <= 0.25, "overlap of {} radii", stage.overlap);
    }
}

#[test]
fn a_crowd_moves_alike_on_any_number_of_threads() {
    let run = |threads: Threads| {
        // Four blocks meet in the middle, where all cross.
        let area = Rect::new(-30, -30, 29, 29);
        let mut stage = Stage::with_threads(ground(area, |_| true), threads);
        let (mut rng, mut places) = (fastrand::Rng::with_seed(1), Vec::from_iter(area.cells()));
        rng.shuffle(&mut places);
        for (index, &[from, to]) in places.as_chunks().0[..1000].iter().enumerate() {
            let id = stage.spawn(from, AgentOptions::with_speed([2.0, SPEED, 9.0][index % 3]));
            if index % 5 != 0 {
                stage.navigator.send(id, to).unwrap();
            }
        }
        let (helper, is_done) = (stage.navigator.helper(), std::sync::OnceLock::new());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while threads == Threads::Engine && is_done.get().is_none() {
                    helper.search();
                    std::thread::yield_now();
                }
            });
            let passed =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| stage.pass(0.1, 6.0)));
            is_done.get_or_init(|| ());
            passed.unwrap();
        });
        assert!(stage.overlap <= 0.25, "overlap of {} radii", stage.overlap);
        stage.positions()
    };
    let alone = run(Threads::None);
    for threads in [Threads::pool(1), Threads::pool(3), Threads::Engine] {
        assert!(run(threads) == alone, "{threads:?}");
    }
}

#[test]
fn opposed_armies_take_turns_where_a_passage_forks_or_slants() {
    let rooms = rooms(2, 24);
    let carved = |is_passage: fn(i32, i32) -> bool| {
        let is_open = |it: Cell| !(30..54).contains(&it.x) || is_passage(it.x - 30, it.y - 19);
        ground(rooms.cells().rect(), is_open)
    };
    let forked = |x, y| {
        (0..2).contains(&y) || y < 0 && (11..13).contains(&x) || y < -8 && (2..22).contains(&x)
    };
    take_turns(|| carved(forked), &army(&rooms, 60));
    take_turns(|| carved(|x, y| (0..3).contains(&(y + 12 - x))), &army(&rooms, 60));
}

#[test]
fn on_a_short_budget_far_agents_move_less_often_and_lose_no_time() {
    let run = |threads, budget| {
        let mut stage = Stage::with_threads(ground(Rect::new(0, 0, 511, 63), |_| true), threads);
        stage.navigator.add_anchor(Anchor::new(Cell::new(10, 30).centre(), 600.0)).unwrap();
        for from in Rect::new(0, 0, 479, 63).cells().filter(|it| it.x % 12 == 0 && it.y % 2 == 0) {
            stage.send(from, from.offset(30, 0), AgentOptions::with_speed(SPEED));
        }
        stage.navigator.update(0.0, FrameBudget::Work(u64::MAX)).unwrap();
        let watched = [0, 39].map(|index| stage.actors[index].id);
        let (mut moves, mut last) = ([0; 2], watched.map(|id| stage.status(id).position));
        for _ in 0..360 {
            stage.navigator.update(1.0 / 60.0, FrameBudget::Work(budget)).unwrap();
            let now = watched.map(|id| stage.status(id).position);
            (0..2).for_each(|it| moves[it] += u32::from(now[it] != last[it]));
            last = now;
        }
        let statuses = Vec::from_iter(stage.actors.iter().map(|it| stage.status(it.id)));
        for (status, actor) in statuses.iter().zip(&stage.actors) {
            assert!((status.position.x - actor.at.x - 6.0 * SPEED).abs() < 0.7, "{status:?}");
            assert!((status.velocity.x - SPEED).abs() < 0.1, "{status:?}");
        }
        (moves, statuses)
    };
    assert_eq!(run(Threads::None, 1_000_000).0, [360, 360]);
    let short = run(Threads::None, 10_000);
    assert!(short.0[0] == 360 && (60..120).contains(&short.0[1]), "{:?}", short.0);
    assert!(run(Threads::pool(2), 10_000) == short);
}

#[test]
fn thousands_of_distant_agents_take_a_kilobyte_each() {
    let mut stage = Stage::new(ground(Rect::new(0, 0, 1023, 63), |_| true));
    stage.navigator.add_anchor(Anchor::new(Cell::new(0, 900).centre(), 1.0)).unwrap();
    for from in Rect::new(0, 0, 127, 63).cells() {
        stage.send(from, Cell::new(1000, 5), AgentOptions::with_speed(SPEED));
    }
    (0..8).for_each(|_| _ = stage.navigator.update(0.25, FrameBudget::Work(u64::MAX)).unwrap());
    let agents = stage.navigator.agents();
    assert!(agents.iter().all(|(_, status)| status.coarse && status.state == AgentState::Moving));
    assert!(agents.heap_bytes() <= 1024 * agents.len(), "{}", agents.heap_bytes() / agents.len());
}
