use super::*;
use crate::{Body, FlatGrid, Patch, Rules, Shortcut, Surface, Terrain, Tile};
use fastrand::Rng;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// Fails on a read outside the window, and withholds a tile now and then.
struct Fenced<'a> {
    grid: &'a mut FlatGrid,
    window: &'a [Leaf],
    flaky: Rng,
}

impl Grid for Fenced<'_> {
    fn tile(&mut self, leaf: Leaf) -> Result<Tile<'_>, Pause> {
        assert!(self.window.contains(&leaf), "{leaf:?} lies outside the window");
        if self.flaky.u8(..) == 0 { Err(Pause::NotResident) } else { self.grid.tile(leaf) }
    }

    fn bounds(&self) -> Rect {
        self.grid.bounds()
    }

    fn min_cost(&self) -> CellCost {
        self.grid.min_cost()
    }

    fn shortcuts(&self) -> &[Shortcut] {
        self.grid.shortcuts()
    }
}

fn dijkstra(grid: &mut FlatGrid, window: &[Leaf], from: Cell, exits: &[Exit]) -> Option<Cost> {
    let (mut open, mut done) = (BinaryHeap::from([Reverse((Cost::ZERO, from))]), BTreeSet::new());
    let mut best = Cost::INFINITE;
    while let Some(Reverse((cost, cell))) = open.pop().filter(|next| next.0.0 < best) {
        let Some(rate) = grid.cost(cell).unwrap() else { continue };
        if !window.contains(&cell.leaf()) || !done.insert(cell) {
            continue;
        }
        let here = exits.iter().filter(|exit| exit.cell == cell);
        best = here.map(|exit| cost + exit.cost).fold(best, Cost::min);
        let tile = grid.tile(cell.leaf()).unwrap();
        let links = tile.links().filter(|end| end.here == cell && end.leaves);
        open.extend(links.map(|end| Reverse((cost + end.cost, end.there))));
        for (dir, next) in tile.moves(cell).steps(cell) {
            let step = Cost::step(dir, rate, grid.cost(next).unwrap().unwrap());
            open.push(Reverse((cost + step, next)));
        }
    }
    (best < Cost::INFINITE).then_some(best)
}

const WORLD: Rect = Rect::new(-40, -20, 39, 19);

fn random_cell(rng: &mut Rng, floors: u8) -> Cell {
    Cell::new(rng.i32(WORLD.x0..=WORLD.x1), rng.i32(WORLD.y0..=WORLD.y1)).on(rng.u8(..floors))
}

fn random_surface(rng: &mut Rng, cell: Cell, floors: u8) -> Surface {
    let terrains = [Terrain::BLOCKED, Terrain::BLOCKED, Terrain::GROUND, Terrain::GROUND];
    let rare = [Terrain::SWAMP, Terrain::WATER];
    let terrain =
        *rng.choice(if rng.clone().u8(..4) == 0 { &rare[..] } else { &terrains }).unwrap();
    let height = (floors > 1).then(|| f32::from(cell.layer) * 1.5 + rng.f32() * 1.2);
    Surface { height, ..Surface::of(terrain) }
}

fn random_grid(rng: &mut Rng, floors: u8) -> FlatGrid {
    let mut patch = Patch::new(WORLD);
    for cell in (0..floors).flat_map(|layer| WORLD.cells().map(move |cell| cell.on(layer))) {
        let mut surface = random_surface(rng, cell, floors);
        if surface.terrain == Terrain::WATER || rng.u8(..3) > 0 {
            surface.terrain = Terrain::GROUND;
        }
        patch.set(cell, surface);
    }
    let mut rules = Rules::new(&Body::default(), 1.0);
    rules.set_cost(Terrain::SWAMP, CellCost::new(3.7));
    rules.set_cost(Terrain::WATER, CellCost::new(0.3));
    FlatGrid::new(patch, rules)
}

#[test]
fn equals_dijkstra_after_each_change_and_move_and_stays_in_its_window() {
    let (mut search, mut pool, mut path) = (DStar::default(), PagePool::default(), Path::default());
    let mut found = 0;
    for seed in 0..24 {
        let (mut rng, floors) = (Rng::with_seed(seed), 1 + u8::from(seed % 4 == 0));
        let mut grid = random_grid(&mut rng, floors);
        let window: Vec<_> = WORLD.leaves().filter(|_| rng.u8(..8) > 0).collect();
        let random_exit = |rng: &mut Rng| Exit {
            cell: random_cell(rng, floors),
            cost: Cost::from_f64(rng.f64() * 30.0),
        };
        let mut exits: Vec<_> = (0..rng.u8(1..4)).map(|_| random_exit(&mut rng)).collect();
        let mut at = random_cell(&mut rng, floors);
        search.start(window.iter().copied(), at, &exits, &mut pool);
        path.restart(at);
        for round in 0..40 {
            let on_path = path.cells().nth(rng.usize(..=path.steps() as usize)).unwrap();
            let spot = if rng.bool() { on_path } else { random_cell(&mut rng, floors) };
            match rng.u8(..12) {
                0 => at = random_cell(&mut rng, floors),
                1 | 2 => at = path.cells().take(4).last().unwrap(),
                3 => exits[0] = random_exit(&mut rng),
                4 => {
                    let to = random_cell(&mut rng, floors);
                    grid.link(spot, to, Cost::from_f64(0.5 + rng.f64() * 40.0), rng.bool());
                    search.changed(spot.into());
                    search.changed(to.into());
                }
                _ => {
                    let area = Rect::sized(spot, rng.u32(1..6), rng.u32(1..6));
                    grid.fill(area, spot.layer, random_surface(&mut rng, spot, floors));
                    search.changed(area);
                }
            }
            search.move_to(at);
            search.set_exits(&exits);

            let mut fenced = Fenced { grid: &mut grid, window: &window, flaky: rng.fork() };
            let mut slice = || search.step(&mut fenced, &mut pool, &mut Budget::new(17));
            if rng.u8(..5) == 0 {
                // The next change meets a search that is half done.
                let _ = slice();
                continue;
            }
            let cost = std::iter::repeat_with(slice).find_map(Result::ok).unwrap();
            let exit = std::iter::repeat_with(|| search.path(&mut fenced, &mut path))
                .find_map(Result::ok)
                .unwrap();
            assert_eq!(cost, dijkstra(&mut grid, &window, at, &exits), "seed {seed}, {round}");
            let walked = exit.map(|exit| path.cost(&mut grid).unwrap().unwrap() + exit.cost);
            assert_eq!(walked, cost, "seed {seed}, round {round}");
            found += u32::from(cost.is_some());
        }
    }
    assert!(found > 300, "only {found} rounds had a way");
}

/// A search over the whole of an open grid.
struct Scene {
    grid: FlatGrid,
    search: DStar,
    pool: PagePool,
}

impl Scene {
    fn new(width: usize, height: usize, from: Cell, to: Cell) -> Self {
        let grid = FlatGrid::from_rows(&vec![&*".".repeat(width); height]);
        let mut scene = Self { grid, search: DStar::default(), pool: PagePool::default() };
        let goal = Exit { cell: to, cost: Cost::ZERO };
        scene.search.start(scene.grid.bounds().leaves(), from, &[goal], &mut scene.pool);
        scene
    }

    fn fill(&mut self, area: Rect, terrain: Terrain) {
        self.grid.fill(area, 0, Surface::of(terrain));
        self.search.changed(area);
    }

    fn cost(&mut self) -> Option<f64> {
        let cost = self.search.step(&mut self.grid, &mut self.pool, &mut Budget::new(50_000));
        cost.unwrap().map(|cost| (cost.to_f64() * 1000.0).round() / 1000.0)
    }
}

#[test]
fn tied_keys_survive_changes() {
    let mut scene = Scene::new(32, 16, Cell::new(1, 1), Cell::new(30, 14));
    assert_eq!(scene.cost(), Some(34.385));
    scene.fill(Cell::new(15, 8).into(), Terrain::BLOCKED);
    assert_eq!(scene.cost(), Some(34.385));
    scene.fill(Rect::new(15, 0, 15, 14), Terrain::BLOCKED);
    assert_eq!(scene.cost(), Some(35.799));
}

#[test]
fn repairs_after_the_start_walks_and_jumps() {
    let mut scene = Scene::new(16, 8, Cell::new(1, 2), Cell::new(14, 2));
    assert_eq!(scene.cost(), Some(13.0));
    scene.search.move_to(Cell::new(7, 2));
    scene.fill(Rect::new(8, 0, 8, 6), Terrain::BLOCKED);
    assert_eq!(scene.cost(), Some(14.071));
    scene.search.move_to(Cell::new(0, 0));
    assert_eq!(scene.cost(), Some(18.971));
}

#[test]
fn a_shut_door_ends_the_search_and_an_open_one_revives_it() {
    let mut scene = Scene::new(16, 16, Cell::new(4, 11), Cell::new(11, 11));
    assert_eq!(scene.cost(), Some(7.0));
    scene.fill(Rect::new(9, 9, 13, 13), Terrain::BLOCKED);
    scene.fill(Rect::new(10, 10, 12, 12), Terrain::GROUND);
    assert_eq!(scene.cost(), None);
    scene.fill(Cell::new(9, 11).into(), Terrain::GROUND);
    assert_eq!(scene.cost(), Some(7.0));
}

/// The first search knows one path alone, so the repair has to find the one beside it.
#[test]
fn a_repair_near_the_start_keeps_beside_the_old_path() {
    let mut scene = Scene::new(96, 64, Cell::new(2, 20), Cell::new(90, 50));
    let (before, fresh) = (scene.cost(), scene.search.expanded());
    assert!(fresh < 100, "{fresh} expansions on open ground");
    let mut path = Path::default();
    scene.search.path(&mut scene.grid, &mut path).unwrap();
    scene.fill(Rect::sized(path.cells().nth(4).unwrap(), 1, 1), Terrain::BLOCKED);
    assert_eq!(scene.cost(), before);
    let (again, repaired) = (scene.search.expanded() - fresh, scene.search.repaired().unwrap());
    assert!(again < fresh && repaired.height() <= 2, "{again} after {fresh}, in {repaired:?}");
}

#[test]
fn a_toll_is_walked_round_or_paid() {
    let mut scene = Scene::new(9, 3, Cell::new(0, 1), Cell::new(8, 1));
    for (area, cost) in [(Rect::new(4, 1, 4, 1), 8.828), (Rect::new(4, 0, 4, 2), 9.0)] {
        scene.search.set_toll(Some((area, Cost::ONE)));
        assert_eq!(scene.cost(), Some(cost));
    }
    scene.search.set_toll(None);
    assert_eq!(scene.cost(), Some(8.0));
}

#[test]
fn pages_go_back_to_the_pool_and_come_out_clean() {
    let mut scene = Scene::new(64, 8, Cell::new(0, 0), Cell::new(63, 0));
    assert_eq!(scene.cost(), Some(63.0));
    scene.search.release(&mut scene.pool);
    assert_eq!(scene.pool.heap_bytes(), 2 * 8192);
    let goal = Exit { cell: Cell::new(0, 0), cost: Cost::ONE };
    scene.search.start(scene.grid.bounds().leaves(), Cell::new(40, 0), &[goal], &mut scene.pool);
    assert_eq!((scene.cost(), scene.pool.heap_bytes()), (Some(41.0), 0));
}
