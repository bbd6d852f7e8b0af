//! A repair by D* Lite against a fresh A* in the same window, as an agent meets them: for one
//! change, and over a whole walk among moving obstacles.

use fastrand::Rng;
use nav_core::{
    AStar, Budget, Cell, CellCost, Cost, DStar, ExactOptions, Exit, FlatGrid, Grid, Leaf, Outcome,
    PagePool, Path, Pause, Rect, Shortcut, Surface, Tile,
};
use std::time::Instant;

/// An agent's leg, and the margin of its window.
const LEG_STEPS: usize = 64;
const MARGIN: i32 = 8;
/// The side of a change, and how far from the agent it may begin.
const CHANGE_SIDE: u32 = 2;
const NEAR: i32 = 8;

/// Where the change is put.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// On any passable cell near the agent.
    Nearby,
    /// On the agent's path, which is the hard case.
    OnPath,
}

/// Medians of one kind of search.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Expanded cells.
    pub expanded: f64,
    /// Microseconds, with the tracing of the path.
    pub micros: f64,
}

/// What [`measure`] found.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// D* Lite's first search of a window.
    pub build: Effort,
    /// Its repair after two steps and a change.
    pub repair: Effort,
    /// A fresh A* after the same.
    pub fresh: Effort,
    /// The mean size of D* Lite's state.
    pub mean_bytes: usize,
}

/// Blocks 2×2 cells near an agent on each of `trials` random legs, and restores them.
///
/// # Panics
/// If the two searches disagree, or if `grid` has hardly any long paths.
pub fn measure(grid: &mut FlatGrid, placement: Placement, trials: usize, seed: u64) -> Comparison {
    let (mut dstar, mut astar, mut pool) =
        (DStar::default(), AStar::default(), PagePool::default());
    let (mut rng, mut path) = (Rng::with_seed(seed), Path::default());
    let (mut samples, mut bytes) = ([const { Vec::new() }; 3], 0);
    for _ in 0..trials {
        let leg = random_leg(grid, &mut astar, &mut rng);
        let around = |&cell: &Cell| Rect::from(cell).grown(MARGIN).leaves();
        let exit = Exit { cell: leg[LEG_STEPS], cost: Cost::ZERO };
        dstar.start(leg.iter().flat_map(around), leg[0], &[exit], &mut pool);
        let mut update = |dstar: &mut DStar, grid: &mut FlatGrid, path: &mut Path, kind: usize| {
            let (before, clock) = (dstar.expanded(), Instant::now());
            let cost = dstar.step(grid, &mut pool, &mut Budget::unlimited()).unwrap();
            dstar.path(grid, path).unwrap();
            samples[kind].push(sample(dstar.expanded() - before, clock));
            cost
        };
        update(&mut dstar, grid, &mut path, 0);

        let walk: Vec<_> = path.cells().collect();
        let (agent, change) = (walk[2], place(grid, &walk[2..], placement, &mut rng));
        let old: Vec<_> = change.cells().map(|cell| (cell, grid.patch().get(cell))).collect();
        grid.fill(change, 0, Surface::default());
        dstar.move_to(agent);
        dstar.changed(change.grown(grid.rules().halo() - nav_core::Field::MARGIN));
        let repaired = update(&mut dstar, grid, &mut path, 1);
        bytes += dstar.heap_bytes();

        let (mut window, clock) = (Window { grid, leaves: dstar.window() }, Instant::now());
        let fresh = search(&mut window, &mut astar, [agent, exit.cell], Cost::INFINITE, &mut path);
        samples[2].push(sample(astar.expanded(), clock));
        assert_eq!(repaired, fresh, "from {agent} to {}", exit.cell);
        old.into_iter().for_each(|(cell, surface)| grid.fill(cell.into(), 0, surface));
    }
    let [build, repair, fresh] = samples.map(|efforts| Effort {
        expanded: median(&efforts, |effort| effort.expanded),
        micros: median(&efforts, |effort| effort.micros),
    });
    Comparison { build, repair, fresh, mean_bytes: bytes / trials }
}

/// Microseconds of searching in whole walks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Walks {
    /// With D* Lite, kept until the end of each leg.
    pub kept: f64,
    /// With a fresh A* each time.
    pub fresh: f64,
    /// How often the way was searched.
    pub searches: usize,
}

/// Walks `trials` random legs, a step in each frame, while `carts` of 2×2 cells cross the way
/// ahead. Like an agent it searches only when a cart has cut its path, or has left the way beside
/// it after making it longer.
///
/// # Panics
/// As [`measure`].
pub fn walk(grid: &mut FlatGrid, carts: usize, trials: usize, seed: u64) -> Walks {
    let (mut dstar, mut astar, mut pool) =
        (DStar::default(), AStar::default(), PagePool::default());
    let (mut rng, mut path, mut walks) = (Rng::with_seed(seed), Path::default(), Walks::default());
    for _ in 0..trials {
        let leg = random_leg(grid, &mut astar, &mut rng);
        let around = |&cell: &Cell| Rect::from(cell).grown(MARGIN).leaves();
        let exit = Exit { cell: leg[LEG_STEPS], cost: Cost::ZERO };
        dstar.start(leg.iter().flat_map(around), leg[0], &[exit], &mut pool);
        let mut carts = Vec::from_iter((0..carts).map(|_| Cart::on(&leg, &mut rng)));
        let (mut ahead, mut is_detour) = (leg, false);
        for frame in 0..4 * LEG_STEPS {
            let changes = Cart::roll(&mut carts, frame, grid, [ahead[0], exit.cell]);
            let clock = Instant::now();
            changes.iter().for_each(|&area| dstar.changed(area));
            walks.kept += clock.elapsed().as_secs_f64() * 1e6;
            let is_near = |area: &Rect| ahead.iter().any(|&cell| area.grown(1).contains(cell));
            let is_cut = ahead.iter().any(|&cell| grid.cost(cell).unwrap().is_none());
            if is_cut || is_detour && changes.iter().any(is_near) {
                let (mut window, clock) = (Window { grid, leaves: dstar.window() }, Instant::now());
                let fresh = search(
                    &mut window,
                    &mut astar,
                    [ahead[0], exit.cell],
                    Cost::INFINITE,
                    &mut path,
                );
                walks.fresh += clock.elapsed().as_secs_f64() * 1e6;
                let clock = Instant::now();
                dstar.move_to(ahead[0]);
                let kept = dstar.step(grid, &mut pool, &mut Budget::unlimited()).unwrap();
                dstar.path(grid, &mut path).unwrap();
                walks.kept += clock.elapsed().as_secs_f64() * 1e6;
                walks.searches += 1;
                assert_eq!(kept, fresh, "from {} to {}", ahead[0], exit.cell);
                if kept.is_none() {
                    continue;
                }
                is_detour = path.steps() as usize >= ahead.len();
                ahead = path.cells().collect();
            }
            ahead.remove(0);
            if ahead.len() < 2 {
                break;
            }
        }
        carts.iter_mut().rev().for_each(|cart| cart.lift(grid));
    }
    walks
}

/// It shuttles across a leg, a cell in every second frame.
struct Cart {
    middle: Cell,
    across: [i32; 2],
    phase: usize,
    covered: Vec<(Cell, Surface)>,
}

impl Cart {
    fn on(leg: &[Cell], rng: &mut Rng) -> Self {
        let across = if rng.bool() { [1, 0] } else { [0, 1] };
        Self {
            middle: leg[rng.usize(4..LEG_STEPS - 4)],
            across,
            phase: rng.usize(..32),
            covered: Vec::new(),
        }
    }

    fn area(&self, frame: usize) -> Rect {
        let swing = (((frame + self.phase) / 2 % 16) as i32 - 8).abs() - 4;
        let corner = self.middle.offset(self.across[0] * swing, self.across[1] * swing);
        Rect::sized(corner, CHANGE_SIDE, CHANGE_SIDE)
    }

    fn lift(&mut self, grid: &mut FlatGrid) {
        self.covered.drain(..).for_each(|(cell, surface)| grid.fill(cell.into(), 0, surface));
    }

    /// Moves the carts whose turn it is, unless they would cover another or one of `spared`.
    fn roll(carts: &mut [Self], frame: usize, grid: &mut FlatGrid, spared: [Cell; 2]) -> Vec<Rect> {
        let mut changes = Vec::new();
        for index in (0..carts.len()).filter(|index| (frame + index).is_multiple_of(2)) {
            let area = carts[index].area(frame);
            let others = carts.iter().enumerate().filter(|&(other, _)| other != index);
            let taken = others.flat_map(|(_, cart)| &cart.covered).map(|&(cell, _)| cell);
            if taken.chain(spared).any(|cell| area.contains(cell)) {
                continue;
            }
            let cart = &mut carts[index];
            changes.push(cart.covered.iter().fold(area, |all, &(cell, _)| all.union(cell.into())));
            cart.lift(grid);
            cart.covered.extend(area.cells().map(|cell| (cell, grid.patch().get(cell))));
            grid.fill(area, 0, Surface::default());
        }
        changes
    }
}

fn sample(expanded: u64, clock: Instant) -> Effort {
    Effort { expanded: expanded as f64, micros: clock.elapsed().as_secs_f64() * 1e6 }
}

fn median(efforts: &[Effort], part: impl Fn(&Effort) -> f64) -> f64 {
    let mut values: Vec<_> = efforts.iter().map(part).collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn search(
    grid: &mut impl Grid,
    astar: &mut AStar,
    [from, to]: [Cell; 2],
    max_cost: Cost,
    path: &mut Path,
) -> Option<Cost> {
    let mut options = ExactOptions::default();
    options.max_cost = max_cost;
    astar.start(from, &[to], options);
    match astar.step(grid, &mut Budget::unlimited(), path).unwrap() {
        Outcome::Found(cost) => Some(cost),
        _ => None,
    }
}

/// The first cells of an optimal path.
fn random_leg(grid: &mut FlatGrid, astar: &mut AStar, rng: &mut Rng) -> Vec<Cell> {
    let (bounds, mut path) = (grid.bounds(), Path::default());
    for _ in 0..10_000 {
        let from = Cell::new(rng.i32(bounds.x0..=bounds.x1), rng.i32(bounds.y0..=bounds.y1));
        let to = from.offset(rng.i32(-96..=96), rng.i32(-96..=96));
        if grid.cost(to).unwrap().is_some()
            && search(grid, astar, [from, to], Cost::ONE.times(250), &mut path).is_some()
            && path.steps() >= LEG_STEPS as u64
        {
            return path.cells().take(LEG_STEPS + 1).collect();
        }
    }
    panic!("the grid has no room for a leg");
}

/// A change that spares the agent, who stands at the start of `walk`.
fn place(grid: &mut FlatGrid, walk: &[Cell], placement: Placement, rng: &mut Rng) -> Rect {
    loop {
        let corner = match placement {
            Placement::Nearby => walk[0].offset(rng.i32(-NEAR..=NEAR), rng.i32(-NEAR..=NEAR)),
            Placement::OnPath => walk[rng.usize(2..=NEAR as usize)],
        };
        let change = Rect::sized(corner, CHANGE_SIDE, CHANGE_SIDE);
        if grid.cost(corner).unwrap().is_some() && !change.contains(walk[0]) {
            return change;
        }
    }
}

/// A grid with nothing outside some leaves.
struct Window<'a> {
    grid: &'a mut FlatGrid,
    leaves: &'a [Leaf],
}

impl Grid for Window<'_> {
    fn tile(&mut self, leaf: Leaf) -> Result<Tile<'_>, Pause> {
        if self.leaves.contains(&leaf) { self.grid.tile(leaf) } else { Ok(Tile::EMPTY) }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_search_is_about_a_fresh_one_and_a_repair_is_less() {
        let (mut grid, mut rng) =
            (FlatGrid::from_rows(&[&*".".repeat(256); 256]), Rng::with_seed(1));
        for _ in 0..150 {
            let corner = Cell::new(rng.i32(0..256), rng.i32(0..256));
            grid.fill(Rect::sized(corner, rng.u32(2..20), rng.u32(2..20)), 0, Surface::default());
        }
        for (placement, share) in [(Placement::Nearby, 0.2), (Placement::OnPath, 1.0)] {
            let found = measure(&mut grid, placement, 100, 1);
            println!("{placement:?}: {found:?}");
            assert!(found.repair.expanded <= share * found.fresh.expanded, "{found:?}");
            assert!(found.mean_bytes < 64 << 10, "{found:?}");
            assert!(found.build.expanded <= 2.0 * found.fresh.expanded, "{found:?}");
        }
        assert!(walk(&mut grid, 6, 5, 1).searches > 20);
    }
}
