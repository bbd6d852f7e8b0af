//! Where a body of no width can stand, and which surfaces meet.

use super::measured::Lie;
use crate::{Cell, CellCost, Dir, Fit, Leaf, Moves, Patch, Rect, Rules};

/// A square of surfaces in dense arrays, layer by layer and row by row.
#[derive(Debug, Default)]
pub(super) struct Ground {
    pub(super) area: Rect,
    pub(super) side: usize,
    pub(super) layers: u8,
    /// Thousandths, or 0 where the profile can't stand.
    pub(super) costs: Vec<u32>,
    /// NaN stands for none. This and the next may be empty unless the ground is rough.
    pub(super) heights: Vec<f32>,
    pub(super) headrooms: Vec<f32>,
    /// The surfaces that each one meets, whatever lies beside a diagonal. Empty unless the
    /// ground is rough.
    pub(super) joins: Vec<Moves>,
    /// Whether rough ground is one layer with no solid geometry, as a heightmap is.
    pub(super) is_terrain: bool,
    /// This and the next two are empty unless some surface was measured.
    pub(super) fits: Vec<Fit>,
    pub(super) lies: Vec<Lie>,
    /// The costs before clearance has closed any cell.
    pub(super) bare_costs: Vec<u32>,
}

impl Ground {
    pub(super) fn load(&mut self, patch: &Patch, leaf: Leaf, rules: &Rules) {
        self.fits.clear();
        let area = leaf.rect().grown(rules.halo_for(patch.is_measured()));
        (self.area, self.side) = (area, area.width() as usize);
        if patch.is_measured() && self.load_measured(patch, rules) {
            return;
        }
        self.layers = patch.layers().max(1);
        let len = self.side * self.side * usize::from(self.layers);
        let rough = self.layers > 1 || !patch.height.is_empty() || !patch.headroom.is_empty();
        self.costs.clear();
        self.costs.resize(len, 0);
        for values in [&mut self.heights, &mut self.headrooms] {
            values.clear();
            values.resize(if rough { len } else { 0 }, f32::NAN);
        }
        if let Some(shared) = area.intersection(patch.rect()) {
            for layer in 0..patch.layers() {
                for y in shared.y0..=shared.y1 {
                    let first = Cell { x: shared.x0, y, layer };
                    self.load_row(patch, first, shared.width() as usize, rules);
                }
            }
        }
        self.joins.clear();
        if !rough {
            return;
        }
        let plane = self.side * self.side;
        let used = self.costs.iter().rposition(|&cost| cost > 0).map_or(1, |last| last / plane + 1);
        self.layers = used as u8;
        self.costs.truncate(used * plane);
        self.is_terrain =
            used == 1 && self.headrooms[..plane].iter().fold(true, |all, h| all & h.is_nan());
        self.joins.resize(self.costs.len(), Moves::NONE);
        if !self.is_terrain {
            self.join(rules);
        } else if self.join_terrain(rules) && rules.rise_cost <= 0.0 {
            self.joins.clear();
        }
    }

    #[inline]
    pub(super) fn is_rough(&self) -> bool {
        !self.joins.is_empty()
    }

    #[inline]
    pub(super) fn index(&self, cell: Cell) -> usize {
        let row = usize::from(cell.layer) * self.side + (cell.y - self.area.y0) as usize;
        row * self.side + (cell.x - self.area.x0) as usize
    }

    /// The surface that a step from `cell` meets, on rough ground.
    #[inline]
    pub(super) fn joined(&self, cell: Cell, dir: Dir) -> Option<Cell> {
        self.joins[self.index(cell)].step(cell, dir)
    }

    /// The surface that counts as lying next to `cell`, for clearance and for cutting corners.
    /// On terrain that is the neighbour even up a cliff; in solid geometry a cliff is a wall.
    #[inline(always)]
    pub(super) fn beside(&self, cell: Cell, dir: Dir) -> Option<Cell> {
        let next = cell.step(dir);
        if !self.is_rough() {
            return Some(next);
        }
        let is_terrain = |cell| {
            let index = self.index(cell);
            self.headrooms[index].is_nan() && !self.fit(index).is_measured()
        };
        self.joined(cell, dir).or_else(|| (is_terrain(cell) && is_terrain(next)).then_some(next))
    }

    pub(super) fn charge_slopes(&mut self, rules: &Rules) {
        if rules.rise_cost <= 0.0 || !self.is_rough() {
            return;
        }
        for layer in 0..self.layers {
            for cell in self.area.cells().map(|cell| cell.on(layer)) {
                let here = self.index(cell);
                if self.fit(here).is_measured() {
                    continue;
                }
                let neighbours = Dir::STRAIGHT.into_iter().filter_map(|dir| self.joined(cell, dir));
                let rises = neighbours.map(|to| self.heights[self.index(to)] - self.heights[here]);
                let steepest = rises.map(f32::abs).fold(0.0, f32::max);
                let sixteenths = (steepest * rules.rise_cost * 16.0).round() as u32;
                self.costs[here] = raised(self.costs[here], sixteenths, 16);
            }
        }
    }

    #[inline]
    pub(super) fn load_row(&mut self, patch: &Patch, first: Cell, width: usize, rules: &Rules) {
        let Some(from) = patch.index(first) else { return };
        let (source, to) = (from..from + width, self.index(first));
        let costs = &mut self.costs[to..to + width];
        for (cost, terrain) in costs.iter_mut().zip(&patch.terrain[source.clone()]) {
            *cost = rules.costs[usize::from(terrain.0)];
        }
        if let Some(surcharges) = patch.surcharge.get(source.clone()) {
            for (cost, &percent) in costs.iter_mut().zip(surcharges) {
                *cost = raised(*cost, percent.into(), 100);
            }
        }
        for (cost, &factor) in
            costs.iter_mut().zip(patch.factor.get(source.clone()).unwrap_or_default())
        {
            let scaled = (f64::from(*cost) * f64::from(factor) + 0.5) as u32;
            *cost = scaled.clamp((*cost).min(1), CellCost::MAX.0);
        }
        if let Some(heights) = patch.height.get(source.clone()) {
            self.heights[to..to + width].copy_from_slice(heights);
        }
        if let Some(headrooms) = patch.headroom.get(source) {
            let own = &mut self.headrooms[to..to + width];
            own.copy_from_slice(headrooms);
            // A fit has allowed for the headroom already.
            for (headroom, fit) in own.iter_mut().zip(self.fits.get(to..).unwrap_or_default()) {
                *headroom = if fit.is_measured() { f32::NAN } else { *headroom };
            }
            for (cost, _) in costs.iter_mut().zip(own).filter(|(_, h)| **h < rules.height) {
                *cost = 0;
            }
        }
    }

    /// What [`join`](Self::join) finds on terrain, in loops that vectorise. Tells whether heights
    /// forbid no move, in which case the ground is as good as flat.
    fn join_terrain(&mut self, rules: &Rules) -> bool {
        let (side, mut forbidden) = (self.side as i32, false);
        for dir in Dir::ALL {
            let (dx, dy, join) = (dir.dx(), dir.dy(), Moves::NONE.with(dir, 0).0);
            let width = (side - dx.abs()) as usize;
            for y in (-dy).max(0)..side - dy.max(0) {
                let here = (y * side + (-dx).max(0)) as usize;
                let [from, to] =
                    [here, here.wrapping_add_signed((dy * side + dx) as isize)].map(|first| {
                        self.costs[first..][..width].iter().zip(&self.heights[first..][..width])
                    });
                for ((moves, (&a, &low)), (&b, &high)) in
                    self.joins[here..].iter_mut().zip(from).zip(to)
                {
                    let (stands, climbs) = ((a > 0) & (b > 0), rules.climbs(dir, low, high));
                    moves.0 |= if stands & climbs { join } else { 0 };
                    forbidden |= stands & !climbs;
                }
            }
        }
        !forbidden
    }

    /// Two surfaces meet if each is the other's best match, so that moves are symmetric.
    pub(super) fn join(&mut self, rules: &Rules) {
        let area = self.area;
        for layer in 0..self.layers {
            for from in self.area.cells().map(|cell| cell.on(layer)) {
                let here = self.index(from);
                if self.costs[here] == 0 {
                    continue;
                }
                for &dir in Dir::ALL[..4].iter().filter(|&&dir| area.contains(from.step(dir))) {
                    let Some(to) = self.best_match(from, dir, rules) else { continue };
                    if self.layers == 1 || self.best_match(to, dir.reversed(), rules) == Some(from)
                    {
                        self.add_join(from, dir, to);
                    }
                }
            }
        }
    }

    #[inline]
    pub(super) fn add_join(&mut self, from: Cell, dir: Dir, to: Cell) {
        let (here, there) = (self.index(from), self.index(to));
        self.joins[here] = self.joins[here].with(dir, to.layer);
        self.joins[there] = self.joins[there].with(dir.reversed(), from.layer);
    }

    /// The surface nearest in height that a body can step to. Ties go to the same layer, then to
    /// the lowest.
    #[inline]
    fn best_match(&self, from: Cell, dir: Dir, rules: &Rules) -> Option<Cell> {
        let here = self.index(from);
        let (mut best, mut least_rise) = (None, f32::INFINITY);
        for to in (0..self.layers).map(|layer| from.step(dir).on(layer)) {
            let there = self.index(to);
            if self.costs[there] == 0 {
                continue;
            }
            let (a, b) = (self.heights[here], self.heights[there]);
            let (fits, rise) = if self.fit(here).is_measured() || self.fit(there).is_measured() {
                self.measured_match(from, dir, to, rules)
            } else if a.is_nan() || b.is_nan() {
                (to.layer == from.layer, 0.0)
            } else {
                // `min` skips a missing headroom, and the comparison fails if both are missing.
                let ceiling = (self.headrooms[here] + (a - a.max(b)))
                    .min(self.headrooms[there] + (b - a.max(b)));
                let too_low = ceiling < rules.height;
                (rules.climbs(dir, a, b) && !too_low, (a - b).abs())
            };
            let better = rise < least_rise || rise == least_rise && to.layer == from.layer;
            if fits && better {
                (best, least_rise) = (Some(to), rise);
            }
        }
        best
    }
}

/// `cost` raised by `parts` of `whole`.
#[inline]
pub(super) fn raised(cost: u32, parts: u32, whole: u64) -> u32 {
    let raised = (u64::from(cost) * (whole + u64::from(parts)) + whole / 2) / whole;
    raised.min(CellCost::MAX.0.into()) as u32
}
