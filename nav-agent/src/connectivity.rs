//! Whether a commit has joined cells that no way led between.
//!
//! A cart that rolls on opens cells in every frame, but joins nothing: the cells round it could
//! reach each other before. Whoever waits for a way to open can sleep through such commits.

use nav_core::{Cell, Grid, Pause, Rect};
use nav_stream::{Commit, ProfileId, Reader, Snapshot};

/// How far from a change the old way round it may lead, in cells.
const DETOUR: i32 = 6;
/// The cells looked at for one commit, some 0.2 ms. A larger commit counts as joining something.
const MAX_CELLS: u64 = 8192;

#[derive(Debug)]
pub(crate) struct Connectivity {
    before: Reader,
    after: Reader,
    old: Flood,
    new: Flood,
    areas: Vec<Rect>,
    cells_left: u64,
}

impl Connectivity {
    pub(crate) fn new(snapshot: &Snapshot, lockstep: bool) -> Self {
        let [before, after] = [(); 2].map(|()| {
            let mut reader = snapshot.reader(ProfileId::DEFAULT);
            reader.set_blocking(lockstep);
            reader
        });
        let (old, new, areas) = Default::default();
        Self { before, after, old, new, areas, cells_left: 0 }
    }

    /// A bit for each profile for which `commit` may have joined something.
    pub(crate) fn connects(&mut self, commit: &Commit, before: &Snapshot, after: &Snapshot) -> u64 {
        let mut bits = 0;
        self.cells_left = MAX_CELLS;
        let profiles = (0..=u8::MAX).map(ProfileId).take_while(|&id| after.profile(id).is_some());
        for profile in profiles.filter(|&profile| commit.opened(profile)) {
            let joins_nothing = before.profile(profile).is_some() && {
                self.before.rebind(before, profile);
                self.after.rebind(after, profile);
                self.joins_nothing(commit.areas(profile)) == Ok(true)
            };
            bits |= u64::from(!joins_nothing) << (profile.index() % 64);
        }
        for reader in [&mut self.before, &mut self.after] {
            _ = (reader.take_missing(), reader.take_error());
            reader.rebind(after, ProfileId::DEFAULT);
            reader.release();
        }
        bits
    }

    fn joins_nothing(&mut self, changed: &[Rect]) -> Result<bool, Pause> {
        self.areas.clear();
        for area in changed {
            // A new way may lead through several areas that touch, so those count as one.
            let mut area = area.grown(1);
            while let Some(at) = self.areas.iter().position(|it| it.intersection(area).is_some()) {
                area = area.union(self.areas.swap_remove(at));
            }
            self.areas.push(area);
            if self.areas.iter().map(|area| area.area()).sum::<u64>() > self.cells_left {
                return Ok(false);
            }
        }
        while let Some(area) = self.areas.pop() {
            if !self.was_as_connected(area)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether `area` has no new link, and all its old cells that a walk inside it joins now were
    /// joined by a short one before.
    fn was_as_connected(&mut self, area: Rect) -> Result<bool, Pause> {
        let mut layers = 0;
        for leaf in area.leaves() {
            let (old, new) = (self.before.tile(leaf)?, self.after.tile(leaf)?);
            if new.links().any(|end| old.links().all(|known| known != end)) {
                return Ok(false);
            }
            layers = layers.max(new.layers());
        }
        self.new.start(area);
        for seed in (0..layers).flat_map(|layer| area.cells().map(move |cell| cell.on(layer))) {
            let is_seed = !self.new.has(seed)
                && self.before.cost(seed)?.is_some()
                && self.after.cost(seed)?.is_some();
            if is_seed && !self.was_one_region(seed, area)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn was_one_region(&mut self, seed: Cell, area: Rect) -> Result<bool, Pause> {
        self.new.add(seed);
        self.old.start(area.grown(DETOUR));
        self.old.add(seed);
        while let Some(cell) = self.new.next(&mut self.after)? {
            self.cells_left = self.cells_left.saturating_sub(1);
            let was_open = self.before.cost(cell)?.is_some();
            while was_open && !self.old.has(cell) {
                if self.cells_left == 0 || self.old.next(&mut self.before)?.is_none() {
                    return Ok(false);
                }
                self.cells_left -= 1;
            }
        }
        Ok(true)
    }
}

/// A breadth-first flood that follows moves, so it keeps to its floor. It takes no links.
#[derive(Debug, Default)]
struct Flood {
    area: Rect,
    /// For each column of the area, a bit for each layer that has been reached.
    reached: Vec<u16>,
    cells: Vec<Cell>,
    visited: usize,
}

impl Flood {
    fn start(&mut self, area: Rect) {
        (self.area, self.visited) = (area, 0);
        self.cells.clear();
        self.reached.clear();
        self.reached.resize(area.area() as usize, 0);
    }

    /// Floods on from `cell` too. False if it is outside the area, or reached already.
    fn add(&mut self, cell: Cell) -> bool {
        let is_new = self.area.contains(cell) && !self.has(cell);
        if is_new {
            let column = self.column(cell);
            self.reached[column] |= 1 << cell.layer;
            self.cells.push(cell);
        }
        is_new
    }

    fn has(&self, cell: Cell) -> bool {
        self.area.contains(cell) && self.reached[self.column(cell)] >> cell.layer & 1 != 0
    }

    /// The next cell, in order of steps.
    fn next(&mut self, grid: &mut impl Grid) -> Result<Option<Cell>, Pause> {
        let Some(&cell) = self.cells.get(self.visited) else { return Ok(None) };
        for (_, neighbour) in grid.tile(cell.leaf())?.moves(cell).steps(cell) {
            self.add(neighbour);
        }
        self.visited += 1;
        Ok(Some(cell))
    }

    fn column(&self, cell: Cell) -> usize {
        let (x, y) = (cell.x.abs_diff(self.area.x0), cell.y.abs_diff(self.area.y0));
        (y * self.area.width() + x) as usize
    }
}
