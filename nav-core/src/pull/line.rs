//! Whether a straight line stays between the centres of passable cells, and what it costs.
//!
//! A centre is as near to the walls as the body may go, so the room to move in is made of the
//! squares between four centres. The line passes from square to square, and holds on to the cell at
//! the trailing corner of each. The square is free if that cell has the diagonal move across it.

use crate::{Budget, Cell, CellCost, Dir, Grid, Leaf, Pause, Point, Ray, Tile};

/// Positions are rounded to this many parts of a cell, so that a line through a centre is exact.
const PARTS: i64 = 256;

/// How a line ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Passage {
    /// It reached its target, on this cell.
    Clear(Cell, Land),
    /// It was stopped in the square ahead of this cell, which lies in the directions of the signs.
    Blocked(Cell, [i32; 2]),
}

/// What the tiles along a line have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Land {
    min_cost: CellCost,
    max_cost: CellCost,
    has_one_layer: bool,
}

impl Land {
    #[inline]
    fn add(&mut self, tile: Tile) {
        self.min_cost = self.min_cost.min(tile.min_cost());
        self.max_cost = self.max_cost.max(tile.max_cost());
        self.has_one_layer &= tile.layers() <= 1;
    }

    /// The cost of every cell, if they all have the same.
    pub(super) fn rate(self) -> Option<CellCost> {
        (self.min_cost == self.max_cost).then_some(self.min_cost)
    }
}

/// One coordinate, mirrored so that the line never runs backwards.
#[derive(Clone, Copy)]
struct Axis {
    /// 1 or -1; 0 if the line runs along a row or a column of centres.
    step: i32,
    /// The trailing corner's column or row, at the start.
    first: i32,
    /// How far the line goes, and how far it is to the first centres ahead, in parts.
    span: i64,
    border: i64,
    /// The columns or rows of centres that are still to be crossed.
    left: i64,
}

impl Axis {
    #[inline]
    fn new(from: f64, to: f64) -> Self {
        let [from, to] = [from, to].map(|at| {
            let parts = (at - 0.5) * PARTS as f64;
            (parts + 0.5f64.copysign(parts)) as i64
        });
        let sign = if to < from { -1 } else { 1 };
        let (span, inside) = ((to - from) * sign, (from * sign).rem_euclid(PARTS));
        Self {
            step: if span == 0 && inside == 0 { 0 } else { sign as i32 },
            first: ((from * sign).div_euclid(PARTS) * sign) as i32,
            span,
            border: PARTS - inside,
            left: (span + inside - 1).max(0) / PARTS,
        }
    }

    /// The crossings that it takes to leave the leaf from `place`.
    #[inline]
    fn to_edge(self, place: i32) -> i64 {
        (if self.step < 0 { (place & 31) + 1 } else { 32 - (place & 31) }).into()
    }
}

struct Line {
    axes: [Axis; 2],
    corner: Cell,
    /// Below 0 the next crossing is a column's, above 0 a row's, and at 0 both at once.
    lead: i64,
}

/// Follows the line from `from`, which lies in `cell`, to `to`.
pub(super) fn pass(
    grid: &mut (impl Grid + ?Sized),
    (from, cell): (Point, Cell),
    to: Point,
    budget: &mut Budget,
) -> Result<Passage, Pause> {
    let axes @ [x, y] = [Axis::new(from.x, to.x), Axis::new(from.y, to.y)];
    let mut land = Land { min_cost: CellCost::MAX, max_cost: CellCost::MIN, has_one_layer: true };
    let Some(corner) = step_to(grid, cell, Cell::new(x.first, y.first), &mut land)? else {
        return Ok(Passage::Blocked(cell, [x.first - cell.x, y.first - cell.y]));
    };
    let mut line = Line { axes, corner, lead: x.border * y.span - y.border * x.span };
    loop {
        let leaf = line.corner.leaf();
        let tile = grid.tile(leaf)?;
        land.add(tile);
        budget.spend(if tile.is_open_ground() { 1 } else { 3 });
        let has_left =
            if tile.is_open_ground() { Some(line.skip_leaf()) } else { line.cross_leaf(tile) };
        let Some(has_left) = has_left else {
            return Ok(Passage::Blocked(line.corner, [x.step, y.step]));
        };
        // Along a leaf's edge the line may lie over the cells beyond it.
        let (ahead, now) = (line.corner.offset(x.step, y.step).leaf(), line.corner.leaf());
        if now.x == leaf.x && ahead.x != leaf.x {
            land.add(grid.tile(Leaf { x: ahead.x, ..leaf })?);
        }
        if now.y == leaf.y && ahead.y != leaf.y {
            land.add(grid.tile(Leaf { y: ahead.y, ..leaf })?);
        }
        if !has_left {
            let end = step_to(grid, line.corner, to.cell(), &mut land)?;
            return Ok(end.map_or(Passage::Blocked(line.corner, [x.step, y.step]), |end| {
                Passage::Clear(end, land)
            }));
        }
    }
}

/// The cell in the column of `target` that is `cell` itself, or one move from it.
#[inline]
fn step_to(
    grid: &mut (impl Grid + ?Sized),
    cell: Cell,
    target: Cell,
    land: &mut Land,
) -> Result<Option<Cell>, Pause> {
    let Some(dir) = Dir::towards(target.x - cell.x, target.y - cell.y) else {
        return Ok(Some(cell));
    };
    let tile = grid.tile(cell.leaf())?;
    land.add(tile);
    Ok(tile.moves(cell).step(cell, dir).filter(|next| next.on(0) == target))
}

impl Line {
    /// Goes to the end, or to the first corner outside a leaf where nothing is in the way. Tells
    /// whether it was the latter.
    #[inline]
    fn skip_leaf(&mut self) -> bool {
        let [x, y] = self.axes;
        let (across, down) = (x.to_edge(self.corner.x), y.to_edge(self.corner.y));
        let by_column = self.lead + (across - 1) * PARTS * y.span;
        let by_row = (down - 1) * PARTS * x.span - self.lead;
        let before = |lead: i64, span: i64| if lead < 0 { 0 } else { lead / (PARTS * span) + 1 };
        let leaves = [across <= x.left, down <= y.left];
        let steps = match leaves {
            [false, false] => [x.left, y.left],
            [true, is_close] if !is_close || by_column - (down - 1) * PARTS * x.span <= 0 => {
                [across, before(by_column, x.span).min(y.left)]
            }
            _ => [before(by_row, y.span).min(x.left), down],
        };
        self.advance(steps);
        leaves[0] | leaves[1]
    }

    /// The same square by square; none if one isn't free.
    #[inline]
    fn cross_leaf(&mut self, tile: Tile) -> Option<bool> {
        let (leaf, [x, y]) = (self.corner.leaf(), self.axes);
        loop {
            self.glide(tile);
            let moves = tile.moves(self.corner);
            Dir::towards(x.step, y.step).map_or(Some(0), |dir| moves.layer(dir))?;
            if self.axes[0].left | self.axes[1].left == 0 {
                return Some(false);
            }
            let crosses = [self.lead <= 0, self.lead >= 0].map(i32::from);
            let onward = moves.layer(Dir::towards(x.step * crosses[0], y.step * crosses[1])?)?;
            self.advance(crosses.map(i64::from));
            self.corner.layer = onward;
            if self.corner.leaf() != leaf {
                return Some(true);
            }
        }
    }

    /// Passes the free squares that lie inside the leaf and on one layer, by their bits alone.
    #[inline]
    fn glide(&mut self, tile: Tile) {
        let (open, regular) = (tile.rows(self.corner.layer), tile.regular(self.corner.layer));
        let ([x, y], first) = (self.axes, [self.corner.x & 31, self.corner.y & 31]);
        let (right, left) = (u32::from(x.step > 0), u32::from(x.step < 0));
        let ([mut column, mut row], mut lead, mut crossings) = (first, self.lead, x.left + y.left);
        while crossings > 0
            && let Some(ahead) = open.get((row + y.step) as usize)
        {
            let both = open[row as usize % 32] & ahead;
            if (regular[row as usize % 32] & both & (both >> right << left)) >> column & 1 == 0 {
                break;
            }
            // All ones for a crossing. Which one comes next is too hard for a branch to guess.
            let (across, down) = ((lead - 1) >> 63, !lead >> 63);
            (column, row) = (column + (x.step & across as i32), row + (y.step & down as i32));
            lead += (across & (PARTS * y.span)) - (down & (PARTS * x.span));
            crossings += across + down;
        }
        self.advance([column.abs_diff(first[0]).into(), row.abs_diff(first[1]).into()]);
    }

    #[inline(always)]
    fn advance(&mut self, [across, down]: [i64; 2]) {
        let [x, y] = &mut self.axes;
        self.corner = self.corner.offset(x.step * across as i32, y.step * down as i32);
        (x.left, y.left) = (x.left - across, y.left - down);
        self.lead += PARTS * (across * y.span - down * x.span);
    }
}

/// The cost of a line that is clear: each cell's cost times the length inside it.
pub(super) fn cost(
    grid: &mut (impl Grid + ?Sized),
    (from, cell): (Point, Cell),
    to: Point,
    land: Land,
    budget: &mut Budget,
) -> Result<Option<f64>, Pause> {
    if let Some(rate) = land.rate() {
        return Ok(Some(from.distance(to) * rate.to_f64()));
    }
    let mut work = Budget::unlimited();
    let cost = if land.has_one_layer {
        Some(flat_cost(grid, from, to, &mut work)?)
    } else {
        let sight = Ray::new(from, cell.layer, to, 0.0).cast(grid, &mut work)?;
        sight.clear.then_some(sight.cost)
    };
    budget.spend(work.spent());
    Ok(cost)
}

/// On tiles of one layer the line goes from one block of equal costs to the next.
fn flat_cost(
    grid: &mut (impl Grid + ?Sized),
    from: Point,
    to: Point,
    work: &mut Budget,
) -> Result<f64, Pause> {
    let (start, span) = ([from.x, from.y], [to.x - from.x, to.y - from.y]);
    let (mut at, mut entered, mut paid) = ([from.cell().x, from.cell().y], 0.0, 0.0);
    let per_cell = span.map(|span| 1.0 / span);
    while entered < 1.0 {
        let leaf = Cell::new(at[0], at[1]).leaf();
        let tile = grid.tile(leaf)?;
        let costs = tile.costs(0);
        let starts = costs.map_or([1; 2], |costs| costs.runs());
        // The first column or row beyond the block, and the share of the line that lies before it.
        let exit = |axis: usize, at: i32| {
            let (place, starts) = (at & 31, u64::from(starts[axis]) | 1 << 32);
            let (border, next) = if span[axis] < 0.0 {
                let border = at - (starts << (63 - place)).leading_zeros() as i32;
                (border, border - 1)
            } else {
                let border = at + 1 + (starts >> (place + 1)).trailing_zeros() as i32;
                (border, border)
            };
            (
                next,
                if span[axis] == 0.0 {
                    f64::INFINITY
                } else {
                    (f64::from(border) - start[axis]) * per_cell[axis]
                },
            )
        };
        let mut exits = [exit(0, at[0]), exit(1, at[1])];
        loop {
            let rate = costs.map_or(tile.min_cost().thousandths(), |it| {
                it.get(Cell::new(at[0], at[1]).index())
            });
            let axis = usize::from(exits[1].1 < exits[0].1);
            let until = exits[axis].1.clamp(entered, 1.0);
            (paid, entered) = (paid + (until - entered) * f64::from(rate), until);
            at[axis] = exits[axis].0;
            if entered >= 1.0 || Cell::new(at[0], at[1]).leaf() != leaf {
                // The other coordinate is known only to its block, and the next leaf has other blocks.
                let other = (start[1 - axis] + span[1 - axis] * entered).floor() as i32;
                at[1 - axis] = other.clamp(at[1 - axis] & !31, at[1 - axis] | 31);
                break;
            }
            exits[axis] = exit(axis, at[axis]);
        }
        work.spend(4);
    }
    Ok(paid * from.distance(to) / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Fit, FlatGrid, Patch, Rect, Rules, Surface, Terrain};

    /// Measured ground, whose leaves are of every kind: open, cluttered, and of several costs.
    fn field(rng: &mut fastrand::Rng) -> FlatGrid {
        let mut patch = Patch::new(Rect::new(-40, -40, 119, 119));
        patch.begin_measuring(1);
        for cell in patch.rect().cells() {
            let mut surface = Surface::of(Terrain::GROUND);
            surface.surcharge = if cell.x > 63 {
                (cell.x / 5 * 7 + cell.y / 3).rem_euclid(4) as u16 * 50
            } else {
                0
            };
            patch.set(cell, surface);
            let is_tree = cell.y > 50 && rng.u32(..150) == 0;
            patch.refit(0, cell, |_| if is_tree { Fit::VOID } else { Fit::CLEAR });
        }
        FlatGrid::new(patch, Rules::default())
    }

    #[test]
    fn a_line_is_clear_exactly_if_a_square_body_touches_no_closed_cell() {
        let rng = &mut fastrand::Rng::with_seed(4);
        let (mut grid, mut clear) = (field(rng), 0);
        for round in 0..3000 {
            let mut point = || {
                let mut along = || {
                    f64::from(rng.i32(-38..118))
                        + if round % 2 == 0 { 0.5 } else { f64::from(rng.u8(..8)) / 8.0 }
                };
                Point::new(along(), along())
            };
            let (from, mut to) = (point(), point());
            to.y = if round % 7 == 0 { from.y } else { to.y };
            let touches = |cell: Cell| {
                let shares = |from: f64, to: f64, centre: f64| {
                    let [a, b] = [-1.0, 1.0]
                        .map(|side: f64| (centre + side * 0.999_999 - from) / (to - from));
                    [a.min(b), a.max(b)]
                };
                let ([a, b], [c, d]) =
                    (shares(from.x, to.x, cell.centre().x), shares(from.y, to.y, cell.centre().y));
                a.max(c).max(0.0) < b.min(d).min(1.0)
            };
            let mut near = Rect::spanning(from.cell(), to.cell()).grown(1).cells();
            let is_free = !near.any(|cell| !grid.patch().fit(0, cell).is_clear() && touches(cell));
            let budget = &mut Budget::unlimited();
            match pass(&mut grid, (from, from.cell()), to, budget).unwrap() {
                Passage::Clear(end, land) => {
                    assert!(is_free && end == to.cell(), "{from:?} {to:?}");
                    let sight = Ray::new(from, 0, to, 0.0).cast(&mut grid, budget).unwrap();
                    let cost =
                        cost(&mut grid, (from, from.cell()), to, land, budget).unwrap().unwrap();
                    assert!((cost - sight.cost).abs() < 1e-6, "{from:?} {to:?}: {cost} {sight:?}");
                    clear += 1;
                }
                Passage::Blocked(..) => assert!(!is_free, "{from:?} {to:?}"),
            }
        }
        assert!((1000..2900).contains(&clear), "{clear}");
    }
}
