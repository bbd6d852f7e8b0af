//! Flow fields: those that crowds share by themselves, and those that a game samples.

use crate::stage::{SPEED, Stage, ground};
use nav_agent::{
    AgentEventKind, AgentOptions, AgentState, Anchor, Applied, Command, Error, Event, FieldId,
};
use nav_core::{Cell, Patch, Rect, Surface, Terrain};
use nav_hpa::{Mode, Route};
use nav_stream::{Change, Link, Obstacle, ProfileId};

fn point(cell: Cell) -> [f64; 3] {
    [cell.centre().x, 0.0, cell.centre().y]
}

fn add_field(stage: &mut Stage, to: Cell) -> FieldId {
    match stage.navigator.apply(Command::AddField(point(to), ProfileId::DEFAULT)).unwrap() {
        Applied::Field(field) => field,
        other => panic!("{other:?}"),
    }
}

fn send_all(stage: &mut Stage, area: Rect, to: impl Fn(Cell) -> Cell) {
    let trips = Vec::from_iter(area.cells().map(|from| [from, to(from)]));
    stage.send_all(&trips, &AgentOptions::with_speed(SPEED));
}

/// A field of 300 × 90 with a wall across, which has a gate at each end.
fn gates() -> Patch {
    ground(Rect::new(0, 0, 299, 89), |cell| cell.x != 200 || !(10..80).contains(&cell.y))
}

#[test]
fn a_mended_field_equals_a_fresh_one_and_nearly_the_best_routes() {
    for seed in 0..4 {
        let (mut rng, area) = (fastrand::Rng::with_seed(seed), Rect::new(-40, -40, 119, 87));
        let mut draw = |most: u32| {
            let corner = Cell::new(rng.i32(area.x0..area.x1), rng.i32(area.y0..area.y1));
            Rect::sized(corner, rng.u32(1..most), rng.u32(1..most))
        };
        let (mut cells, goal) = (ground(area, |_| true), Cell::new(5, 5));
        for cell in (0..10 * seed).flat_map(|_| draw(20).cells()).filter(|&it| area.contains(it)) {
            let mut mud = Surface::of(Terrain::GROUND);
            mud.surcharge = 2000;
            cells.set(cell, mud);
        }
        let (mut stage, mut walls) = (Stage::new(cells), Vec::new());
        let field = add_field(&mut stage, goal);
        for round in 0..24 {
            let (wall, [from, to]) = (draw(50), [draw(2), draw(2)].map(|it| it.nearest(goal)));
            match round % 6 {
                4 if !walls.is_empty() => {
                    stage.navigator.apply(Change::RemoveObstacle(walls.remove(0))).unwrap();
                }
                5 => _ = stage.navigator.add_link(Link::new(from, to, 3.0)).unwrap(),
                _ if wall.grown(2).contains(goal) => {}
                _ => walls.push(stage.navigator.add_obstacle(Obstacle::new(wall)).unwrap()),
            }
            stage.navigator.commit().unwrap();
            let (fresh, mut searcher) =
                (add_field(&mut stage, goal), stage.navigator.world().searcher());
            for from in [(); 8].map(|()| draw(2).nearest(goal)) {
                let mut route = Route::default();
                let status = searcher.route(from, goal, Mode::Exact, &mut route).unwrap();
                let [mended, fresh] = [field, fresh]
                    .map(|it| stage.navigator.flow(it, point(from)).unwrap().map(|flow| flow.cost));
                let case =
                    format!("seed {seed}, round {round}, from {from}: {mended:?}, {fresh:?}");
                match mended.zip(fresh) {
                    _ if status == nav_hpa::Status::StartBlocked => {}
                    None => assert!(mended == fresh && !status.has_route(), "{case}"),
                    Some((mended, fresh)) => {
                        assert!((mended - fresh).abs() < 0.1 + 0.002 * fresh, "{case}");
                        let best = route.cost();
                        assert!(
                            (0.99 * best..1.2 * best + 12.0).contains(&fresh),
                            "{case}, {best}"
                        );
                    }
                }
            }
            stage.navigator.apply(Command::RemoveField(fresh)).unwrap();
        }
    }
}

#[test]
fn a_fields_directions_lead_to_its_goal() {
    let (mut stage, goal) = (Stage::new(gates()), Cell::new(280, 45));
    let field = add_field(&mut stage, goal);
    let mut at = point(Cell::new(3, 40));
    let cost = stage.navigator.flow(field, at).unwrap().unwrap().cost;
    for _ in 0..(cost / 0.25) as usize {
        let flow = stage.navigator.flow(field, at).unwrap().unwrap();
        at = std::array::from_fn(|axis| at[axis] + 0.25 * flow.direction[axis]);
        assert!(at[0].floor() != 200.0 || !(10.0..80.0).contains(&at[2]), "in the wall at {at:?}");
    }
    assert!((at[0] - 280.5).hypot(at[2] - 45.5) < 0.3, "{at:?}");
    stage.navigator.apply(Command::RemoveField(field)).unwrap();
    assert!(matches!(stage.navigator.flow(field, at), Err(Error::StaleField(_))));
}

#[test]
fn a_crowd_shares_one_search_and_spreads_over_a_street_round_a_corner() {
    let is_street = |cell: Cell| cell.y < 24 || cell.x >= 126;
    let mut stage = Stage::new(ground(Rect::new(0, 0, 149, 199), is_street));
    send_all(&mut stage, Rect::new(0, 9, 49, 14), |_| Cell::new(138, 190));
    stage.pass(1.0 / 60.0, 0.25);
    assert!(stage.actors.iter().all(|it| stage.status(it.id).state == AgentState::Moving));
    let mut thirds = [0; 3];
    while stage.actors.iter().any(|actor| actor.arrival.is_none()) {
        assert!(stage.time < 130.0);
        stage.tick(0.1);
        let beyond = stage.actors.iter().filter(|actor| (60.0..64.0).contains(&actor.at.y));
        beyond.for_each(|actor| thirds[(actor.at.x as usize - 126) / 8] += 1);
    }
    assert!(thirds.iter().all(|third| 6 * third > thirds.iter().sum()), "{thirds:?}");
    assert!(stage.navigator.counters().routes.answered < 10);
}

#[test]
fn those_with_goals_near_each_other_share_most_of_the_way() {
    let mut stage = Stage::new(ground(Rect::new(0, 0, 599, 19), |_| true));
    let goal = |from: Cell| Cell::new(570 + 2 * from.x, 2 * from.y);
    send_all(&mut stage, Rect::new(0, 1, 7, 8), goal);
    stage.pass(0.1, 100.0);
    assert_eq!(stage.navigator.counters().routes.answered, 0);
    stage.run(0.1, 230.0);
    stage.pass(0.1, 20.0);
    for (at, from) in stage.positions().into_iter().zip(Rect::new(0, 1, 7, 8).cells()) {
        assert!(at.distance(goal(from).centre()) < 0.5, "{at:?} from {from}");
    }
}

#[test]
fn a_crowd_hears_of_gates_that_shut_far_ahead() {
    let mut stage = Stage::new(gates());
    send_all(&mut stage, Rect::new(0, 2, 7, 9), |_| Cell::new(230, 5));
    stage.pass(0.1, 2.0);
    stage.navigator.add_obstacle(Obstacle::new(Rect::new(200, 0, 200, 9))).unwrap();
    let mut rerouted = 0;
    for _ in 0..10 {
        stage.tick(0.1);
        let is_news = |event: &&Event| matches!(event, Event::Agent(it) if matches!(it.kind, AgentEventKind::Rerouted { .. }));
        rerouted += stage.navigator.events().iter().filter(is_news).count();
    }
    assert_eq!(rerouted, 64);

    let last = stage.navigator.add_obstacle(Obstacle::new(Rect::new(200, 80, 200, 89))).unwrap();
    stage.pass(0.1, 2.0);
    assert!(stage.actors.iter().all(|it| stage.status(it.id).state == AgentState::Unreachable));
    stage.navigator.apply(Change::RemoveObstacle(last)).unwrap();
    stage.run(0.1, 130.0);
}

#[test]
fn a_distant_crowd_is_led_to_its_goal() {
    let mut stage =
        Stage::new(ground(Rect::new(0, 0, 1499, 39), |cell| cell.x != 700 || cell.y > 30));
    stage.navigator.add_anchor(Anchor::new(Cell::new(0, 900).centre(), 1.0)).unwrap();
    send_all(&mut stage, Rect::new(0, 0, 7, 7), |_| Cell::new(1490, 3));
    let mut seconds = 0.0;
    while stage.actors.iter().any(|it| stage.status(it.id).state != AgentState::Arrived) {
        stage.navigator.update(0.5, Default::default()).unwrap();
        seconds += 0.5;
        assert!(seconds < 1.05 * 1500.0 / SPEED);
    }
    assert!(seconds > 1480.0 / SPEED);
    assert_eq!(stage.navigator.counters().routes.answered, 0);
}
