//! The rules for surfaces that the bake has measured against heightmaps and meshes.
//!
//! Their fits say where a body stands and where each floor goes on, so nothing here depends on
//! their heights, which are stored only to a few centimetres. What was not geometry still works by
//! cells: impassable terrain, and surfaces of maps or of ground laid in play.

use super::clearance::Clearance;
use super::ground::{Ground, raised};
use crate::{Cell, Dir, Fit, Moves, Obstruction, Patch, Rect, Rules, Terrain};

/// How a surface bears on clearance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Lie {
    /// Its fit has the last word.
    #[default]
    Settled,
    /// It is impassable land, which a body keeps its radius from cell by cell.
    Barred,
    /// It is a floor without a fit, or lies near one. That may have bridged the ledges that were
    /// measured, so they are found again by cells.
    Unsettled,
    /// Clearance by cells has closed it.
    Eroded,
}

impl Ground {
    #[inline]
    pub(super) fn is_measured(&self) -> bool {
        !self.fits.is_empty()
    }

    #[inline]
    pub(super) fn fit(&self, index: usize) -> Fit {
        self.fits.get(index).copied().unwrap_or_default()
    }

    pub(super) fn is_measured_in(&self, area: Rect) -> bool {
        let row = |y, layer| {
            let fits = &self.fits[self.index(Cell { x: area.x0, y, layer })..];
            fits[..area.width() as usize].iter().any(|fit| fit.is_measured())
        };
        self.is_measured()
            && (0..self.layers).any(|layer| (area.y0..=area.y1).any(|y| row(y, layer)))
    }

    /// Takes a cell out of the floor. On measured ground that waits until all erosion is done.
    #[inline]
    pub(super) fn close(&mut self, index: usize) {
        match self.lies.get_mut(index).filter(|_| !self.fits.is_empty()) {
            Some(lie) => *lie = Lie::Eroded,
            None => self.costs[index] = 0,
        }
    }

    /// Loads the area, unless none of it was measured.
    pub(super) fn load_measured(&mut self, patch: &Patch, rules: &Rules) -> bool {
        let Some(shared) = self.area.intersection(patch.rect()) else { return false };
        let width = shared.width() as usize;
        let rows = |layer| (shared.y0..=shared.y1).map(move |y| Cell { x: shared.x0, y, layer });
        let has_fits = |first| {
            let fits = patch.fit_row(rules.profile, first);
            fits.iter().take(width).fold(0, |any, fit| any | fit.0) != 0
        };
        let has_terrain = |first| {
            let terrains = patch.index(first).map_or(&[][..], |at| &patch.terrain[at..][..width]);
            terrains.iter().fold(0, |any, terrain| any | terrain.0) != 0
        };
        if !(0..patch.layers()).flat_map(rows).any(has_fits) {
            return false;
        }
        let is_used = |&layer: &u8| rows(layer).any(|first| has_fits(first) || has_terrain(first));
        self.layers = (0..patch.layers()).rfind(is_used).map_or(1, |layer| layer + 1);
        let plane = self.side * self.side;
        let len = plane * usize::from(self.layers);
        refill(&mut self.costs, len, 0);
        refill(&mut self.heights, len, f32::NAN);
        refill(&mut self.headrooms, len, f32::NAN);
        refill(&mut self.fits, len, Fit::UNKNOWN);
        refill(&mut self.lies, len, Lie::Settled);
        self.lies[..plane].fill(Lie::Barred);
        for first in (0..self.layers).flat_map(rows) {
            self.load_measured_row(patch, first, width, rules);
        }
        self.joins.clear();
        self.is_terrain = false;
        true
    }

    fn load_measured_row(&mut self, patch: &Patch, first: Cell, width: usize, rules: &Rules) {
        let Some(from) = patch.index(first) else { return };
        let (source, to) = (from..from + width, self.index(first));
        let (fits, terrains) = (&patch.fits(rules.profile)[source.clone()], &patch.terrain[from..]);
        self.fits[to..to + width].copy_from_slice(fits);
        self.load_row(patch, first, width, rules);
        let cells =
            self.costs[to..].iter_mut().zip(&mut self.lies[to..]).zip(fits.iter().zip(terrains));
        for ((cost, lie), (fit, &terrain)) in cells {
            *lie = match (*cost > 0, fit.is_measured()) {
                (true, true) => Lie::Settled,
                (true, false) => Lie::Unsettled,
                (false, false) if first.layer == 0 => Lie::Barred,
                (false, false) => Lie::Settled,
                (false, true) => {
                    let is_wall =
                        terrain == Terrain::BLOCKED && fit.obstruction() >= Some(Obstruction::Wall);
                    if is_wall { Lie::Settled } else { Lie::Barred }
                }
            };
        }
        if rules.slope_cost > 0.0 {
            let sixteenths = rules.slope_cost * 16.0 / Patch::GRADIENT_STEPS;
            for (cost, &gradient) in self.costs[to..].iter_mut().zip(&patch.gradient[source]) {
                *cost = raised(*cost, (f32::from(gradient) * sixteenths + 0.5) as u32, 16);
            }
        }
    }

    /// Finds the joins, and closes the cells where the body doesn't fit.
    pub(super) fn close_measured(&mut self, clearance: &mut Clearance, rules: &Rules) {
        if !self.is_as_good_as_flat(rules) {
            self.join_measured(rules);
            clearance.erode_where(self, rules, Self::is_barred, |_, _| true);
            if self.lies.contains(&Lie::Unsettled) {
                // A clear fit has been measured to the walls, and more exactly than cells could be.
                let is_ledge = |ground: &Self, cell, _| {
                    ground.fits[ground.index(cell)].obstruction() < Some(Obstruction::Wall)
                };
                let is_unsettled = |ground: &Self, index| ground.lies[index] == Lie::Unsettled;
                let is_unknown = |ground: &Self, it: usize| {
                    is_unsettled(ground, it) && !ground.fits[it].is_clear()
                };
                clearance.erode_where(self, rules, is_ledge, is_unsettled);
                clearance.erode_where(
                    self,
                    rules,
                    |ground, cell, dir| !is_ledge(ground, cell, dir),
                    is_unknown,
                );
                self.charge_slopes(rules);
            }
        }
        self.bare_costs.clone_from(&self.costs);
        for ((cost, fit), &lie) in self.costs.iter_mut().zip(&self.fits).zip(&self.lies) {
            let is_lifted = lie == Lie::Unsettled && fit.obstruction() < Some(Obstruction::Wall);
            *cost = if lie != Lie::Eroded && (fit.is_clear() || is_lifted) { *cost } else { 0 };
        }
    }

    /// Whether there is one layer, on which the fits close all that is closed and any two open
    /// neighbours meet. Most of a hillside is like that, trees and cliffs included.
    fn is_as_good_as_flat(&self, rules: &Rules) -> bool {
        let harmless = if rules.reach() == 0 { Lie::Barred } else { Lie::Settled };
        let is_settled = |all, &lie| all & ((lie == Lie::Settled) | (lie == harmless));
        let parted = |step: usize, dir| {
            let pairs = self.fits.iter().zip(&self.fits[step..]);
            pairs.fold(false, |any, (here, there)| {
                let is_cut = here.onward(dir) != Some(0) || here.has_post();
                any | (here.is_clear() & there.is_clear() & is_cut)
            })
        };
        self.layers == 1
            && self.lies.iter().fold(true, is_settled)
            && !parted(1, Dir::East)
            && !parted(self.side, Dir::South)
    }

    fn join_measured(&mut self, rules: &Rules) {
        self.unsettle(rules.ledge_reach());
        for (cost, fit) in self.costs.iter_mut().zip(&self.fits) {
            *cost = if fit.obstruction() > Some(Obstruction::Wall) { 0 } else { *cost };
        }
        self.joins.resize(self.costs.len(), Moves::NONE);
        if self.lies.contains(&Lie::Unsettled) {
            self.join(rules);
        } else {
            self.join_by_fits();
        }
        for layer in 0..self.layers {
            for y in self.area.y0..=self.area.y1 {
                (self.area.x0..=self.area.x1)
                    .for_each(|x| _ = self.join_square(Cell { x, y, layer }));
            }
        }
    }

    /// What [`join`](Self::join) finds where every floor is measured. Of two floors that lead to one,
    /// that on its own layer is joined, or else the lower.
    fn join_by_fits(&mut self) {
        let (side, plane) = (self.side, self.side * self.side);
        for (row, first) in (0..self.costs.len()).step_by(side).enumerate() {
            let (layer, is_last) = ((row / side) as u8, row % side == side - 1);
            for (dir, step, width) in
                [(Dir::East, 1, side - 1), (Dir::South, side, if is_last { 0 } else { side })]
            {
                for here in (first..first + width).filter(|&here| self.costs[here] > 0) {
                    let Some(onward) = self.fits[here].onward(dir).filter(|&it| it < self.layers)
                    else {
                        continue;
                    };
                    let level = here + usize::from(onward) * plane - usize::from(layer) * plane;
                    let is_taken = onward != layer
                        && (self.joins[level + step].layer(dir.reversed()).is_some()
                            || self.costs[level] > 0
                                && self.fits[level].onward(dir) == Some(onward));
                    if self.costs[level + step] > 0 && !is_taken {
                        self.joins[here] = self.joins[here].with(dir, onward);
                        self.joins[level + step] =
                            self.joins[level + step].with(dir.reversed(), layer);
                    }
                }
            }
        }
    }

    /// Marks the floors within `reach` of one that has no fit, on any layer.
    fn unsettle(&mut self, reach: i32) {
        if !self.lies.contains(&Lie::Unsettled) {
            return;
        }
        let (side, plane) = (self.side, self.side * self.side);
        let mut rows = [0u128; 128];
        for index in (0..self.lies.len()).filter(|&index| self.lies[index] == Lie::Unsettled) {
            rows[index % plane / side] |= 1 << (index % side);
        }
        for _ in 0..reach {
            let wide = rows.map(|row| row | row << 1 | row >> 1);
            rows = std::array::from_fn(|y| wide[y.max(1) - 1] | wide[y] | wide[(y + 1).min(127)]);
        }
        for (index, lie) in self.lies.iter_mut().enumerate() {
            if self.costs[index] > 0 && rows[index % plane / side] >> (index % side) & 1 == 1 {
                *lie = Lie::Unsettled;
            }
        }
    }

    /// Whether a straight step joins two surfaces of which at least one is measured, and the rise
    /// that ranks it among others.
    pub(super) fn measured_match(
        &self,
        from: Cell,
        dir: Dir,
        to: Cell,
        rules: &Rules,
    ) -> (bool, f32) {
        let (here, there) = (self.index(from), self.index(to));
        let (a, b) = (self.heights[here], self.heights[there]);
        if dir.is_diagonal() {
            (false, 0.0)
        } else if self.fits[here].is_measured() && self.fits[there].is_measured() {
            let is_bridged =
                |index: usize| self.lies[index] == Lie::Unsettled && !self.fits[index].is_clear();
            let holds = !(is_bridged(here) || is_bridged(there)) || rules.climbs(dir, a, b);
            (self.goes_on(from, dir, to) && holds, f32::MAX)
        } else if a.is_nan() || b.is_nan() {
            (from.layer == to.layer, 0.0)
        } else {
            // A surface with headroom is a slab, whose side is upright.
            let is_slab = !(self.headrooms[here].is_nan() && self.headrooms[there].is_nan());
            (if is_slab { rules.steps_up(a, b) } else { rules.climbs(dir, a, b) }, (a - b).abs())
        }
    }

    /// Whether the bake has found that the floor goes on from one measured cell to its neighbour.
    #[inline]
    fn goes_on(&self, from: Cell, dir: Dir, to: Cell) -> bool {
        match dir {
            Dir::East | Dir::South => self.fits[self.index(from)].onward(dir) == Some(to.layer),
            _ => self.fits[self.index(to)].onward(dir.reversed()) == Some(from.layer),
        }
    }

    /// Adds the measured diagonals of the square whose north-west cell is `corner`, if its four
    /// sides are joined.
    #[inline]
    fn join_square(&mut self, corner: Cell) -> Option<()> {
        let (east, south) = (self.joined(corner, Dir::East)?, self.joined(corner, Dir::South)?);
        let far = self
            .joined(east, Dir::South)
            .filter(|&far| self.joined(south, Dir::East) == Some(far))?;
        for (from, dir, to) in [(corner, Dir::SouthEast, far), (east, Dir::SouthWest, south)] {
            let is_measured = |cell| self.fits[self.index(cell)].is_measured();
            if (is_measured(from) || is_measured(to)) && !self.fits[self.index(corner)].has_post() {
                self.add_join(from, dir, to);
            }
        }
        Some(())
    }

    /// Whether the floor ends at a side of `cell` because of land that no fit has measured to.
    fn is_barred(&self, cell: Cell, dir: Dir) -> bool {
        let is_measured = self.fits[self.index(cell)].is_measured();
        (0..self.layers).map(|layer| cell.step(dir).on(layer)).any(|next| {
            let there = self.index(next);
            self.lies[there] == Lie::Barred
                && !(is_measured
                    && self.fits[there].is_measured()
                    && !self.goes_on(cell, dir, next))
        })
    }
}

fn refill<T: Copy>(values: &mut Vec<T>, len: usize, value: T) {
    values.clear();
    values.resize(len, value);
}
