//! The movement rules: from surfaces to passability, costs and moves.
//!
//! The bake and the repair both derive a leaf here, from the same cells round it. That is why a
//! repaired world equals a fresh bake, and why both sides of a border agree.

mod clearance;
mod ground;
mod measured;

use crate::{Cell, CellCost, Dir, LEAF_SIDE, Leaf, Moves, Patch, Rules};
use clearance::Clearance;
use ground::Ground;

pub(crate) const MARGIN: i32 = 2;
const SIDE: usize = (LEAF_SIDE + 2 * MARGIN) as usize;

/// A leaf and a margin of two cells round it, as one profile sees them. Reuse one for many leaves.
#[derive(Debug, Default)]
pub struct Field {
    leaf: Leaf,
    ground: Ground,
    clearance: Clearance,
    rows: Vec<[u64; SIDE]>,
    /// Indexed like the ground; empty where passability alone decides the moves.
    moves: Vec<Moves>,
    is_measured: bool,
}

impl Field {
    /// The width of the margin, in cells.
    pub const MARGIN: i32 = MARGIN;

    /// Derives `leaf`. `patch` should cover it and [`Rules::halo`] cells round it; whatever the
    /// patch doesn't cover is blocked.
    pub fn derive(&mut self, patch: &Patch, leaf: Leaf, rules: &Rules) {
        self.leaf = leaf;
        self.ground.load(patch, leaf, rules);
        self.is_measured = self.ground.is_measured_in(leaf.rect());
        if self.ground.is_measured() {
            self.ground.close_measured(&mut self.clearance, rules);
        } else {
            self.clearance.erode(&mut self.ground, rules);
            self.ground.charge_slopes(rules);
        }
        self.rows.clear();
        let corner = leaf.origin().offset(-MARGIN, -MARGIN);
        for layer in 0..self.ground.layers {
            self.rows.push(std::array::from_fn(|y| {
                let first = self.ground.index(corner.offset(0, y as i32).on(layer));
                passable_bits(&self.ground.costs[first..][..SIDE])
            }));
        }
        self.moves.clear();
        if self.ground.is_rough() {
            self.moves.resize(self.ground.costs.len(), Moves::NONE);
            if self.ground.is_terrain { self.derive_terrain_moves() } else { self.derive_moves() }
        }
    }

    /// The leaf in the middle.
    #[inline]
    pub fn leaf(&self) -> Leaf {
        self.leaf
    }

    /// One more than the highest layer with a passable cell in the leaf itself.
    pub fn layers(&self) -> u8 {
        let used = |layer| (0..LEAF_SIDE).any(|y| (self.row(y, layer) >> MARGIN) as u32 != 0);
        (0..self.ground.layers).rfind(|&layer| used(layer)).map_or(0, |layer| layer + 1)
    }

    /// One more than the highest layer that the margin may have a passable cell on.
    pub fn depth(&self) -> u8 {
        self.ground.layers
    }

    /// Whether the moves may differ from what the passability of layer 0 implies. If not, they
    /// don't, anywhere in the field.
    pub fn may_be_rough(&self) -> bool {
        !self.moves.is_empty()
    }

    /// Passability of the leaf's row `y`, from -2 to 33: column -2 is bit 0.
    #[inline]
    pub fn row(&self, y: i32, layer: u8) -> u64 {
        self.rows.get(usize::from(layer)).map_or(0, |rows| rows[(y + MARGIN) as usize])
    }

    /// Passability of the leaf's column `x` on layer 0, from -2 to 33: row 0 is bit 0.
    #[inline]
    pub fn column(&self, x: i32) -> u32 {
        let rows = &self.rows[0][MARGIN as usize..][..LEAF_SIDE as usize];
        (0..32).fold(0, |bits, y| bits | (rows[y] >> (x + MARGIN) & 1) << y) as u32
    }

    /// The cost of a cell in the leaf or next to it; none if it is impassable.
    #[inline]
    pub fn cost(&self, cell: Cell) -> Option<CellCost> {
        let cost = self.ground.costs.get(self.ground.index(cell))?;
        (*cost > 0).then_some(CellCost(*cost))
    }

    /// The steps that a cell of the field allows to others in it.
    #[inline]
    pub fn moves(&self, cell: Cell) -> Moves {
        match self.moves.get(self.ground.index(cell)) {
            Some(&moves) => moves,
            None if cell.layer == 0 => self.flat_moves(cell),
            None => Moves::NONE,
        }
    }

    /// Whether any surface of the leaf itself was measured.
    pub(crate) fn is_measured(&self) -> bool {
        self.is_measured
    }

    /// What a cell of a measured field would cost if the body fitted there.
    #[inline]
    pub(crate) fn bare_cost(&self, cell: Cell) -> Option<CellCost> {
        let cost = self.ground.bare_costs[self.ground.index(cell)];
        (cost > 0).then_some(CellCost(cost))
    }

    /// The rows of [`Tile::regular`](crate::Tile::regular).
    pub(crate) fn regular(&self, layer: u8) -> [u32; 32] {
        let is_regular = |cell: Cell| {
            let as_flat = self.flat_moves(cell).0 * (u32::from(layer) + 1);
            self.cost(cell).is_some() && self.moves(cell).0 == as_flat
        };
        let bit = |index| u32::from(is_regular(self.leaf.cell(index, layer))) << (index % 32);
        std::array::from_fn(|y| (32 * y..32 * y + 32).fold(0, |row, index| row | bit(index)))
    }

    pub(crate) fn is_level(&self) -> bool {
        let as_flat = |cell| self.moves(cell) == self.flat_moves(cell);
        !self.may_be_rough() || self.layers() <= 1 && self.leaf.rect().cells().all(as_flat)
    }

    /// The cheapest and the dearest passable cell in the leaf, which must have one.
    pub(crate) fn cost_range(&self) -> [CellCost; 2] {
        let (mut below_min, mut max) = (i32::MAX, 0);
        for layer in 0..self.ground.layers {
            for y in 0..LEAF_SIDE {
                let first = self.ground.index(self.leaf.origin().offset(0, y).on(layer));
                for &cost in &self.ground.costs[first..][..LEAF_SIDE as usize] {
                    // An impassable cell's 0 wraps round to the largest value.
                    below_min = below_min.min((cost as i32 - 1) & i32::MAX);
                    max = max.max(cost as i32);
                }
            }
        }
        [CellCost(below_min as u32 + 1), CellCost(max as u32)]
    }

    #[inline]
    fn flat_moves(&self, cell: Cell) -> Moves {
        let origin = self.leaf.origin();
        let (x, y) = (cell.x - origin.x + MARGIN, cell.y - origin.y + MARGIN);
        let rows = &self.rows[usize::from(cell.layer)];
        let row = |y: i32| rows.get(y as usize).map_or(0, |row| row << 1 >> x);
        Moves::flat(row(y - 1), row(y), row(y + 1))
    }

    /// On terrain, heights only take moves away from those of flat ground.
    fn derive_terrain_moves(&mut self) {
        let corner = self.leaf.origin().offset(-MARGIN, -MARGIN);
        for y in 0..SIDE {
            let first = self.ground.index(corner.offset(0, y as i32));
            let [above, row, below] = [y.wrapping_sub(1), y, y + 1]
                .map(|y| self.rows[0].get(y).map_or(0, |row| row << 1));
            let cells = self.moves[first..][..SIDE].iter_mut().zip(&self.ground.joins[first..]);
            for (x, (moves, joins)) in cells.enumerate() {
                moves.0 = Moves::flat(above >> x, row >> x, below >> x).0 & joins.0;
            }
        }
    }

    fn derive_moves(&mut self) {
        let (ground, area) = (&self.ground, self.leaf.rect().grown(MARGIN));
        let open = |cell: Cell| ground.costs[ground.index(cell)] > 0;
        let passes = |from: Cell, to: Cell, dir: Dir, turn: i32| {
            let beside = ground.beside(from, dir.turned(turn));
            beside.is_some_and(open) && beside == ground.beside(to, dir.reversed().turned(-turn))
        };
        for layer in 0..ground.layers {
            for from in area.cells().map(|cell| cell.on(layer)).filter(|&cell| open(cell)) {
                for &dir in &Dir::ALL[..4] {
                    let to = ground.joined(from, dir).filter(|&to| area.contains(to) && open(to));
                    let Some(to) = to else { continue };
                    if !dir.is_diagonal() || passes(from, to, dir, 1) && passes(from, to, dir, -1) {
                        let (here, there) = (ground.index(from), ground.index(to));
                        self.moves[here] = self.moves[here].with(dir, to.layer);
                        self.moves[there] = self.moves[there].with(dir.reversed(), layer);
                    }
                }
            }
        }
    }
}

#[inline]
fn passable_bits(costs: &[u32]) -> u64 {
    let bits = |costs: &[u32]| {
        costs.iter().enumerate().fold(0u32, |bits, (x, &cost)| bits | u32::from(cost > 0) << x)
    };
    u64::from(bits(&costs[..32])) | u64::from(bits(&costs[32..SIDE])) << 32
}
