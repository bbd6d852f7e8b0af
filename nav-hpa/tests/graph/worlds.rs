//! Seeded worlds, and the reference search.

use fastrand::Rng;
use nav_core::{Body, Cell, CellCost, Cost, Grid, Patch, Rect, Rules, Surface, Terrain};
use nav_hpa::MemoryGraph;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

const ROAD: Terrain = Terrain(4);

pub(crate) fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("WORLDNAV_SEEDS").map_or(15, |count| count.parse().unwrap())
}

pub(crate) fn rules(seed: u64) -> Rules {
    let mut body = Body::default();
    body.radius = if seed % 7 == 6 { 1.2 } else { 0.0 };
    let mut rules = Rules::new(&body, 1.0);
    if seed % 5 == 1 {
        rules.set_cost(ROAD, CellCost::new(0.4));
        rules.set_cost(Terrain::SWAMP, CellCost::new(3.0));
        rules.set_cost(Terrain::WATER, CellCost::new(900.0));
    }
    rules
}

pub(crate) fn random_cell(rng: &mut Rng, area: Rect) -> Cell {
    Cell::new(rng.i32(area.x0..=area.x1), rng.i32(area.y0..=area.y1))
}

/// A block, or a long thin wall.
pub(crate) fn random_area(rng: &mut Rng, within: Rect) -> Rect {
    let (long, short) = if rng.bool() {
        (rng.u32(1..24), rng.u32(1..24))
    } else {
        (rng.u32(20..200), rng.u32(1..4))
    };
    let (width, height) = if rng.bool() { (long, short) } else { (short, long) };
    Rect::sized(random_cell(rng, within), width, height)
}

/// By `seed % 5`: walls, terrain, noise, steep hills, or two floors.
pub(crate) fn patch(rng: &mut Rng, seed: u64, largest: u32) -> Patch {
    let corner = Cell::new(rng.i32(-300..50), rng.i32(-300..50));
    let area = Rect::sized(corner, rng.u32(20..largest), rng.u32(20..largest));
    let (mut patch, noise) = (Patch::new(area), if seed % 5 == 2 { rng.f32() * 0.4 } else { 0.0 });
    let wave = |at: i32, period: i32| (at.rem_euclid(2 * period) - period).abs() as f32;
    for cell in area.cells().filter(|_| rng.f32() >= noise) {
        let mut surface = Surface::of(Terrain::GROUND);
        let hills = wave(cell.x, 23) * 1.2 * f32::from(cell.y & 64 == 0)
            + wave(cell.x + 2 * cell.y, 41) * 0.3;
        surface.height = [None, None, None, Some(hills), Some(0.0)][seed as usize % 5];
        patch.set(cell, surface);
        if seed % 5 == 4 && cell.y.rem_euclid(40) < 12 && wave(cell.x, 45) > 3.0 {
            surface.height = Some((wave(cell.x, 45) * 0.2).min(5.0));
            patch.set(cell.on(1), surface);
        }
    }
    for _ in 0..area.area() / rng.u64(500..3000) {
        let terrains = [Terrain::BLOCKED, Terrain::BLOCKED, ROAD, Terrain::SWAMP, Terrain::WATER];
        let terrain = terrains[rng.usize(..terrains.len())];
        for cell in random_area(rng, area).cells() {
            let mut surface = patch.get(cell);
            surface.terrain = terrain;
            patch.set(cell, surface);
        }
    }
    patch
}

pub(crate) type Link = (Cell, Cell, Cost, bool);

/// Links in one world of three: long and short, cheap and dear, some of them one-way. Half
/// of those worlds have enough to crowd their clusters.
pub(crate) fn links(rng: &mut Rng, seed: u64, area: Rect) -> Vec<Link> {
    let count = match seed % 12 {
        0 | 9 => rng.u32(200..500),
        3 | 6 => rng.u32(1..24),
        _ => 0,
    };
    let link = |_| {
        let from = random_cell(rng, area);
        let reach = Rect::from(from).grown(if rng.bool() { 30 } else { 3000 });
        let to = random_cell(rng, reach.intersection(area).unwrap());
        (from, to, Cost::from_f64(rng.f64() * 80.0), rng.bool())
    };
    (0..count).map(link).collect()
}

pub(crate) fn graph(patch: Patch, seed: u64, links: &[Link]) -> MemoryGraph {
    let mut graph = MemoryGraph::new(patch, rules(seed));
    for &(from, to, cost, two_way) in links {
        graph.link(from, to, cost, two_way);
    }
    graph
}

/// The cost of the best path from `from` to every cell that it reaches.
pub(crate) fn dijkstra(grid: &mut impl Grid, from: Cell) -> HashMap<Cell, Cost> {
    let (mut settled, mut queue) =
        (HashMap::new(), BinaryHeap::from([Reverse((Cost::ZERO, from))]));
    while let Some(Reverse((cost, cell))) = queue.pop() {
        let Some(here) = grid.cost(cell).unwrap().filter(|_| !settled.contains_key(&cell)) else {
            continue;
        };
        settled.insert(cell, cost);
        let tile = grid.tile(cell.leaf()).unwrap();
        let links = tile.links().filter(|end| end.here == cell && end.leaves);
        queue.extend(links.map(|end| Reverse((cost + end.cost, end.there))));
        for (dir, next) in
            tile.moves(cell).steps(cell).filter(|(_, next)| !settled.contains_key(next))
        {
            queue.push(Reverse((
                cost + Cost::step(dir, here, grid.cost(next).unwrap().unwrap()),
                next,
            )));
        }
    }
    settled
}
