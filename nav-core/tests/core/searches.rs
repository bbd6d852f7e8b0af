//! Every search against the reference Dijkstra.

use crate::reference::assert_close;
use crate::worlds::{Forgetful, Kind, World, sliced, spot, worlds};
use nav_core::{
    AStar, BoxSearch, Budget, Cell, Cost, Dir, ExactOptions, ExactSearch, FlatGrid, Grid, Outcome,
    Path, Pause, Rect, Tile, straight_walk,
};

pub(crate) fn exact(grid: &mut FlatGrid, from: Cell, to: Cell) -> Option<(f64, Path)> {
    let (mut search, mut path) = (ExactSearch::default(), Path::default());
    search.start(from, &[to], ExactOptions::default());
    match search.step(grid, &mut Budget::unlimited(), &mut path).unwrap() {
        Outcome::Found(cost) => Some((cost.to_f64(), path)),
        _ => None,
    }
}

#[test]
fn tiles_follow_the_movement_rules() {
    for World { mut grid, model, .. } in worlds(8) {
        let cells = |layer| model.area.grown(1).cells().map(move |cell| cell.on(layer));
        for cell in (0..model.layers).flat_map(cells) {
            let tile = grid.tile(cell.leaf()).unwrap();
            assert!(cell.index() > 0 || Tile::check(tile.words()).is_ok());
            assert_eq!(tile.cost(cell).map(|c| c.to_f64()), model.passable.get(&cell).copied());
            for dir in Dir::ALL {
                let expected = model.step(cell, dir.dx(), dir.dy()).map(|step| step.0);
                assert_eq!(tile.moves(cell).step(cell, dir), expected, "{cell} {dir:?}");
            }
        }
    }
}

#[test]
fn exact_searches_match_dijkstra() {
    let (mut exact, mut astar) = (ExactSearch::default(), AStar::default());
    let mut paths = [Path::default(), Path::default()];
    for mut world in worlds(16).chain((16..60).map(|seed| World::new(Kind::Plain, seed))) {
        let from = world.cell();
        let costs = world.model.dijkstra(from, None);
        for count in [0, 1, 1, 1, 1, 1, 1, 2, 3, 20] {
            let goals: Vec<_> = (0..count).map(|_| world.cell()).collect();
            let best = goals.iter().filter_map(|goal| costs.get(goal).copied()).reduce(f64::min);
            let mut options = ExactOptions::default();
            match world.rng.u8(..4) {
                0 => options.weight = 1.5,
                1 => options.max_cost = Cost::from_f64(best.unwrap_or(50.0) * 1.00001 + 0.001),
                _ => {}
            }
            exact.start(from, &goals, options);
            astar.start(from, &goals, options);
            let outcomes = [
                exact.step(&mut world.grid, &mut Budget::unlimited(), &mut paths[0]),
                astar.step(&mut world.grid, &mut Budget::unlimited(), &mut paths[1]),
            ];
            for (outcome, path) in outcomes.into_iter().zip(&paths) {
                let (Ok(Outcome::Found(cost)), Some(best)) = (outcome, best) else {
                    assert_eq!((outcome, best), (Ok(Outcome::Unreachable), None));
                    continue;
                };
                assert!(path.start() == Some(from) && goals.contains(&path.end().unwrap()));
                assert_eq!(path.cost(&mut world.grid), Ok(Some(cost)));
                assert_close(world.model.walk(path), cost.to_f64());
                assert_close(cost.to_f64(), cost.to_f64().clamp(best, best * options.weight));
            }
            if let (Ok(Outcome::Found(cost)), 1.0) = (outcomes[0], options.weight) {
                options.max_cost = cost;
                exact.start(from, &goals, options);
                let outcome = exact.step(&mut world.grid, &mut Budget::unlimited(), &mut paths[0]);
                assert_eq!(outcome, Ok(Outcome::Unreachable));
            }
        }
    }
}

#[test]
fn pauses_change_neither_the_answer_nor_the_work() {
    let mut search = ExactSearch::default();
    for mut world in worlds(12) {
        let (from, goals) = (world.cell(), [world.cell()]);
        let (mut whole, mut pieced, mut budget) =
            (Path::default(), Path::default(), Budget::unlimited());
        search.start(from, &goals, ExactOptions::default());
        let outcome = search.step(&mut world.grid, &mut budget, &mut whole).unwrap();
        let expanded = search.expanded();
        search.start(from, &goals, ExactOptions::default());
        let mut grid = Forgetful::new(&mut world.grid);
        let answer = sliced(|budget| search.step(&mut grid, budget, &mut pieced));
        assert_eq!(
            (answer, pieced, search.expanded()),
            ((outcome, budget.spent()), whole, expanded)
        );
    }
}

#[test]
fn box_search_matches_dijkstra_inside_its_box() {
    let (mut search, mut path) = (BoxSearch::default(), Path::default());
    for mut world in worlds(20).chain((20..80).map(|seed| World::new(Kind::Plain, seed))) {
        let (from, rng) = (world.cell(), &mut world.rng);
        let [width, height] = [(); 2].map(|()| rng.i32(1..130).min(64));
        let corner = from.offset(-rng.i32(0..width), -rng.i32(0..height));
        let area = Rect::sized(corner, width as u32, height as u32);
        let costs = world.model.dijkstra(from, Some(area));
        let mut grid = Forgetful::new(&mut world.grid);
        for _ in 0..40 {
            let to = spot(area, rng).on(rng.u8(..world.model.layers));
            let (found, _) =
                sliced(|work| search.solve(&mut grid, area, from, to, &mut path, work));
            assert_eq!(found, costs.contains_key(&to), "{from} to {to} in {area:?}");
            if found {
                assert_eq!((path.start(), path.end()), (Some(from), Some(to)));
                assert!(path.cells().all(|cell| area.contains(cell)));
                assert!(world.model.walk(&path) <= costs[&to] * 1.00002);
            }
        }
    }
}

#[test]
fn straight_walks_are_found_exactly_where_they_are_free() {
    let mut path = Path::default();
    for mut world in (0..40).map(|seed| World::new(Kind::Plain, seed)) {
        for _ in 0..200 {
            let from = world.cell().on(0);
            let (dx, dy) = (world.rng.i32(-30..=30), world.rng.i32(-30..=30));
            let (to, diagonals) = (from.offset(dx, dy), dx.abs().min(dy.abs()));
            let (ex, ey) = (dx.signum() * diagonals, dy.signum() * diagonals);
            let is_free = |turn: Cell| {
                let mut at = from;
                for target in [turn, to] {
                    while at != target {
                        let (dx, dy) = ((target.x - at.x).signum(), (target.y - at.y).signum());
                        at = world.model.step(at, dx, dy)?.0;
                    }
                }
                world.model.passable.get(&at)
            };
            let expected = is_free(from.offset(ex, ey)).or(is_free(to.offset(-ex, -ey))).is_some();
            assert_eq!(straight_walk(&mut world.grid, from, to, &mut path), Ok(expected));
            if expected {
                world.model.walk(&path);
                assert_eq!((path.end(), path.steps()), (Some(to), from.steps_to(to).into()));
            }
        }
    }
}

#[test]
fn a_budget_runs_out_at_the_same_place_whatever_is_resident() {
    let (mut search, mut path) = (ExactSearch::default(), Path::default());
    for mut world in worlds(12) {
        let (from, goals, limit) = (world.cell(), [world.cell()], world.rng.u64(1..150));
        let mut run = |grid: &mut dyn Grid| {
            let mut budget = Budget::new(limit);
            search.start(from, &goals, ExactOptions::default());
            while search.step(grid, &mut budget, &mut path) == Err(Pause::NotResident) {}
            (budget.spent(), search.expanded())
        };
        assert_eq!(run(&mut world.grid), run(&mut Forgetful::new(&mut world.grid)));
    }
}

#[test]
fn an_exact_search_shows_only_cells_that_it_could_reach() {
    let (mut search, mut methods) = (ExactSearch::default(), std::collections::BTreeSet::new());
    for mut world in worlds(8) {
        let (from, to) = (world.cell(), world.cell());
        search.start(from, &[to], ExactOptions::default());
        let outcome = search.step(&mut world.grid, &mut Budget::unlimited(), &mut Path::default());
        let (Ok(Outcome::Found(cost)), 1..) = (outcome, search.expanded()) else { continue };
        let visits: Vec<_> = search.visits().collect();
        let cost_at = |cell| visits.iter().filter(|it| it.cell == cell).map(|it| it.cost).min();
        assert_eq!([cost_at(from), cost_at(to)], [Some(Cost::ZERO), Some(cost)]);
        for visit in visits.iter().filter(|visit| visit.closed) {
            assert!(world.model.passable.contains_key(&visit.cell), "{visit:?}");
            methods.insert(visit.is_jump_point);
        }
    }
    assert_eq!(methods.len(), 2);
}
