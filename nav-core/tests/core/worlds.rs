//! Seeded worlds, each both as a grid and as a model.

use crate::reference::Model;
use fastrand::Rng;
use nav_core::{
    Body, Cell, CellCost, Cost, FlatGrid, Grid, Leaf, Patch, Pause, Rect, Rules, Shortcut, Surface,
    Terrain, Tile,
};
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Plain,
    Terrain,
    Links,
    Hills,
    Floors,
    Wide,
}

pub(crate) const KINDS: [Kind; 6] =
    [Kind::Plain, Kind::Terrain, Kind::Links, Kind::Hills, Kind::Floors, Kind::Wide];

pub(crate) struct World {
    pub(crate) grid: FlatGrid,
    pub(crate) model: Model,
    pub(crate) rng: Rng,
    pub(crate) radius: f64,
    open: Vec<Cell>,
}

/// `rounds` worlds of every kind.
pub(crate) fn worlds(rounds: u64) -> impl Iterator<Item = World> {
    (0..rounds).flat_map(|seed| KINDS.map(|kind| World::new(kind, seed)))
}

impl World {
    pub(crate) fn new(kind: Kind, seed: u64) -> Self {
        println!("{kind:?} world {seed}");
        let mut rng = Rng::with_seed(seed * 8 + kind as u64);
        let shift = [0, 0, 2_146_999_000, -2_146_999_000][rng.usize(..4)];
        let corner = Cell::new(shift + rng.i32(-70..40), rng.i32(-70..40) - shift);
        let side = if kind == Kind::Floors { 60 } else { 110 };
        let area = Rect::sized(corner, rng.u32(12..side), rng.u32(12..side));
        let radius = if kind == Kind::Wide { [0.5, 0.8, 1.5, 2.3][rng.usize(..4)] } else { 0.0 };
        let mut body = Body::default();
        body.radius = radius;
        let mut rules = Rules::new(&body, 1.0);
        let ground = [1.0, 1.0, 2.5][rng.usize(..3)];
        let dear = [1.2, 4.0, 9.0, 10_000.0][rng.usize(..4)];
        let costs = [ground, dear, [0.001, 0.5, 3.0, 3.0][rng.usize(..4)]];
        for (id, cost) in (1..).zip(costs) {
            rules.set_cost(Terrain(id), CellCost::new(cost));
        }
        let mut patch = Patch::new(area);
        shape(&mut patch, kind, &mut rng);
        let layers = patch.layers();
        let mut model = Model { area, layers, solid: kind == Kind::Floors, ..Model::default() };
        for cell in (0..layers).flat_map(|layer| area.cells().map(move |cell| cell.on(layer))) {
            let surface = patch.get(cell);
            if let Some(id) = usize::from(surface.terrain.0).checked_sub(1) {
                model.floor.insert(cell, (costs[id], surface.height.unwrap_or(0.0).into()));
            }
        }
        model.fit(radius);
        let mut open: Vec<_> = model.passable.keys().copied().collect();
        open.sort();
        let mut world = Self { grid: FlatGrid::new(patch, rules), model, rng, radius, open };
        for _ in 0..if kind == Kind::Links { world.rng.usize(1..14) } else { 0 } {
            world.add_link();
        }
        world
    }

    /// Mostly a passable cell.
    pub(crate) fn cell(&mut self) -> Cell {
        match self.rng.choice(&self.open) {
            Some(&cell) if self.rng.u8(..16) > 0 => cell,
            _ => spot(self.model.area.grown(2), &mut self.rng).on(self.rng.u8(..4) / 3),
        }
    }

    fn add_link(&mut self) {
        let (from, to, two_way) = (self.cell(), self.cell(), self.rng.bool());
        let cost = [0.0, 1.0, 20.0, 300.0, 1e9][self.rng.usize(..5)];
        self.grid.link(from, to, Cost::from_f64(cost), two_way);
        self.model.links.push((from, to, cost));
        self.model.links.extend(two_way.then_some((to, from, cost)));
    }
}

pub(crate) fn spot(area: Rect, rng: &mut Rng) -> Cell {
    Cell::new(rng.i32(area.x0..=area.x1), rng.i32(area.y0..=area.y1))
}

fn shape(patch: &mut Patch, kind: Kind, rng: &mut Rng) {
    let area = patch.rect();
    let (period, noise) = (rng.i32(5..20), [0, 0, 3, 6][rng.usize(..4)]);
    for cell in area.cells() {
        let (x, y) = (cell.x - area.x0, cell.y - area.y0);
        let mut surface = Surface::of(Terrain::GROUND);
        if kind == Kind::Hills {
            let ridge = |at: i32| (at % (2 * period) - period).abs();
            surface.height = Some((ridge(x) * 3 + ridge(y) + rng.i32(0..=noise)) as f32 / 4.0);
        } else if kind == Kind::Floors {
            // Decks 5 m up with ramps at both ends, which run into the ground floor.
            let rise = (x % 30).min(29 - x % 30).min(10) as f32 / 2.0;
            (surface.height, surface.headroom) = (Some(rise), Some(4.0));
            if y % period < 3 {
                patch.set(cell.on(u8::from(rise >= 3.0)), surface);
                if rise < 3.0 {
                    continue;
                }
            }
            surface.height = Some(0.0);
        }
        patch.set(cell, surface);
    }
    let mut paint = |rng: &mut Rng, terrain: Terrain, count: u64, side: u32| {
        for _ in 0..count {
            let blot = Rect::sized(spot(area, rng), rng.u32(1..=side), rng.u32(1..=side));
            let layer = rng.u8(..patch.layers());
            for cell in blot.cells().map(|cell| cell.on(layer)) {
                let mut surface = patch.get(cell);
                if surface.terrain != Terrain::BLOCKED {
                    surface.terrain = terrain;
                    patch.set(cell, surface);
                }
            }
        }
    };
    if kind == Kind::Terrain || kind != Kind::Plain && rng.bool() {
        let count = rng.u64(1..12);
        paint(rng, Terrain::SWAMP, count, 30);
        paint(rng, Terrain::WATER, count / 2, 20);
    }
    let specks = if kind == Kind::Wide { 0 } else { [0, 1, 8, 30][rng.usize(..4)] };
    paint(rng, Terrain::BLOCKED, area.area() * specks / 100, 1);
    let walls = rng.u64(0..=area.area() / 150);
    paint(rng, Terrain::BLOCKED, walls, 11);
}

/// A grid that keeps only nine leaves, and pauses each time that it lacks one.
pub(crate) struct Forgetful<'a> {
    grid: &'a mut FlatGrid,
    resident: VecDeque<Leaf>,
    pub(crate) loads: u64,
}

impl<'a> Forgetful<'a> {
    pub(crate) fn new(grid: &'a mut FlatGrid) -> Self {
        Self { grid, resident: VecDeque::new(), loads: 0 }
    }
}

impl Grid for Forgetful<'_> {
    fn tile(&mut self, leaf: Leaf) -> Result<Tile<'_>, Pause> {
        let was_resident = self.resident.contains(&leaf);
        self.resident.retain(|&other| other != leaf);
        self.resident.push_front(leaf);
        self.resident.truncate(9);
        self.loads += u64::from(!was_resident);
        assert!(self.loads < 1_000_000, "the search makes no progress");
        if was_resident { self.grid.tile(leaf) } else { Err(Pause::NotResident) }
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

/// Calls `step` with one unit of work at a time. Returns its answer and all that it spent.
pub(crate) fn sliced<T>(
    mut step: impl FnMut(&mut nav_core::Budget) -> Result<T, Pause>,
) -> (T, u64) {
    let mut spent = 0;
    loop {
        let mut budget = nav_core::Budget::new(1);
        let answer = step(&mut budget);
        spent += budget.spent();
        if let Ok(answer) = answer {
            return (answer, spent);
        }
    }
}
