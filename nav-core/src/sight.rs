//! Rays along the ground: raycasts and lines of sight.

use crate::{Budget, Cell, CellCost, Dir, Grid, Moves, Pause, Point, Tile};

/// The radius of a thin ray, so that touching a wall or a corner counts as hitting it.
const HAIR: f64 = 1e-6;
/// A body that only grazes a wall, to within rounding, passes it.
const GRAZE: f64 = 1e-9;
/// The cells of open ground that one work unit skips. Any other cell takes a unit of its own.
const CELLS_PER_UNIT: u32 = 6;

/// A straight move over the ground from one position towards another.
///
/// The ray goes from cell to cell by the grid's own moves, so it follows ramps and stairs onto
/// other layers, and stops at cliffs as it does at walls. It never touches an impassable cell,
/// not even at a corner.
///
/// ```
/// use nav_core::{Budget, FlatGrid, Point, Ray};
///
/// let mut grid = FlatGrid::from_rows(&["...@."]);
/// let mut ray = Ray::new(Point::new(0.5, 0.5), 0, Point::new(4.5, 0.5), 0.25);
/// let sight = ray.cast(&mut grid, &mut Budget::unlimited())?;
/// assert!(!sight.clear && (sight.end.x - 2.75).abs() < 1e-6);
/// # Ok::<(), nav_core::Pause>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    from: Point,
    to: Point,
    radius: f64,
    length: f64,
    /// Along x and along y.
    axes: [Axis; 2],
    cell: Cell,
    /// The share of the ray that lies before `cell`.
    entered: f64,
    /// The sum of cell costs so far, each times its share of the ray.
    paid: f64,
    /// Whether the body starts nearer to a wall than its radius.
    cramped: bool,
}

/// How far a [`Ray`] got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sight {
    /// Whether it reached its target.
    pub clear: bool,
    /// The target, or the last position before the hit.
    pub end: Point,
    /// The cell under `end`, on the layer that the ray ended on.
    pub cell: Cell,
    /// The cost of the way to `end`: each cell's cost times the length inside it.
    pub cost: f64,
    /// The unit vector away from what was hit. Zero if nothing was, or if the start is impassable.
    pub normal: Point,
}

/// One coordinate, mirrored so that the ray never runs backwards.
#[derive(Clone, Copy, Debug)]
struct Axis {
    /// The change of column or row in a step: 1 or -1.
    step: i32,
    /// How far the ray goes.
    span: f64,
    /// From the ray's start to the far side of the cell that it is in.
    border: f64,
}

impl Axis {
    fn new(from: f64, to: f64) -> Self {
        let inside = from - from.floor();
        let (step, border) = if to < from { (-1, inside) } else { (1, 1.0 - inside) };
        Self { step, span: (to - from).abs(), border }
    }

    /// The share of the ray at which it comes within `gap` of the border.
    #[inline]
    fn nears(&self, gap: f64) -> f64 {
        if self.span > 0.0 { (self.border - gap) / self.span } else { f64::INFINITY }
    }
}

impl Ray {
    /// The widest body, as a radius in cells. A profile with a larger radius has closed the cells
    /// near walls already, and keeps all its clearance with this one.
    pub const MAX_RADIUS: f64 = 0.5;

    /// A ray that keeps `radius` away from walls; 0 for a thin one. A larger radius than
    /// [`MAX_RADIUS`](Self::MAX_RADIUS) counts as that. A body that starts too near a wall may
    /// move along it or away. With an end that is not finite, the ray is blocked at its start.
    pub fn new(from: Point, layer: u8, to: Point, radius: f64) -> Self {
        Self {
            from,
            to,
            radius: if radius > 2.0 * HAIR { radius.min(Self::MAX_RADIUS) - GRAZE } else { HAIR },
            length: from.distance(to),
            axes: [Axis::new(from.x, to.x), Axis::new(from.y, to.y)],
            cell: from.cell().on(layer),
            entered: 0.0,
            paid: 0.0,
            cramped: false,
        }
    }

    /// Follows the ray to its target or to the first thing in its way.
    ///
    /// # Errors
    /// A [`Pause`], after which the next call goes on from the leaf that it had reached.
    pub fn cast(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
    ) -> Result<Sight, Pause> {
        if !self.length.is_finite() {
            return Ok(self.stop(0.0, CellCost::GROUND, Some(Point::default())));
        }
        loop {
            budget.check()?;
            if let Some(sight) = self.cross_leaf(grid.tile(self.cell.leaf())?, budget) {
                return Ok(sight);
            }
        }
    }

    /// Goes on until the ray ends or leaves the tile.
    fn cross_leaf(&mut self, tile: Tile<'_>, budget: &mut Budget) -> Option<Sight> {
        let leaf = self.cell.leaf();
        while self.cell.leaf() == leaf {
            let first = self.cell;
            if tile.is_plain() && first.layer == 0 {
                self.cross_open_ground(tile);
            }
            budget.spend((1 + first.steps_to(self.cell) / CELLS_PER_UNIT).into());
            let Some(rate) = tile.cost(self.cell) else {
                return Some(self.stop(self.entered, CellCost::GROUND, Some(Point::default())));
            };
            let (moves, crosses) = (tile.moves(self.cell), self.crosses());
            if self.entered == 0.0 {
                self.cramped = self.starts_cramped(moves);
            }
            let [x, y] = self.axes;
            let exit = if crosses[0] { x.nears(0.0) } else { y.nears(0.0) };
            let way_out = self.dir(crosses[0].into(), crosses[1].into());
            let next = moves.step(self.cell, way_out);
            let through_corner = next.is_some() && way_out.is_diagonal();
            if let Some((share, normal)) = self.hit(moves, exit.min(1.0), through_corner) {
                return Some(self.stop(share, rate, Some(normal)));
            } else if exit >= 1.0 {
                // A target on a border belongs to the cell after it.
                let over = self.to.cell().on(self.cell.layer);
                let dir = Dir::towards(over.x - self.cell.x, over.y - self.cell.y);
                let cell = dir.and_then(|dir| moves.step(self.cell, dir)).unwrap_or(self.cell);
                return Some(Sight { cell, ..self.stop(1.0, rate, None) });
            }
            let Some(next) = next else {
                return Some(self.stop(self.entered, rate, Some(Point::default())));
            };
            self.pay(exit, rate);
            self.cell = next;
            for (axis, crosses) in self.axes.iter_mut().zip(crosses) {
                axis.border += f64::from(u8::from(crosses));
            }
        }
        None
    }

    /// Skips the cells of a plain tile that have eight passable neighbours, a row at a time.
    #[inline]
    fn cross_open_ground(&mut self, tile: Tile<'_>) {
        let [x, y] = self.axes;
        let (column, row) = (self.cell.x & 31, self.cell.y & 31);
        let room = |place: i32, axis: Axis| if axis.step > 0 { 31 - place } else { place };
        // The cell where the ray ends is left to the caller.
        let ahead = |axis: Axis| ((axis.span - axis.border + 1.0 - HAIR) as i32).max(0);
        let (max_across, max_down) = (ahead(x).min(room(column, x)), ahead(y).min(room(row, y)));
        let slope = if y.span > 0.0 { x.span / y.span } else { f64::INFINITY };
        let (mut across, mut down) = (0, 0);
        let (mut behind, mut here) = (tile.wide_row(row - y.step), tile.wide_row(row));
        let mut reached = None;
        loop {
            let before = tile.wide_row(row + (down + 1) * y.step);
            // The columns crossed by the time that the ray leaves this row.
            let last = (((y.border + f64::from(down)) * slope - x.border + 1.0) as i32).max(across);
            let end = last.min(max_across);
            let left = if x.step > 0 { column + across } else { column - end };
            let needed = ((8 << (end - across)) - 1) << left;
            if behind & here & before & needed != needed {
                break;
            } else if last > max_across || down == max_down {
                if end > across {
                    reached = Some((end, down, (x.border + f64::from(end - 1)), x.span));
                }
                break;
            }
            reached = Some((last, down + 1, y.border + f64::from(down), y.span));
            (across, down, behind, here) = (last, down + 1, here, before);
        }
        if let Some((across, down, border, span)) = reached {
            self.pay(border / span, tile.min_cost());
            self.cell = self.cell.offset(across * x.step, down * y.step);
            self.axes[0].border += f64::from(across);
            self.axes[1].border += f64::from(down);
        }
    }

    /// Whether the ray leaves its cell across a column's border, and across a row's. Between cell
    /// centres the products are exact, so a ray through a corner crosses both.
    #[inline]
    fn crosses(&self) -> [bool; 2] {
        let [x, y] = self.axes;
        let (column, row) = (x.border * y.span, y.border * x.span);
        [column <= row && x.span > 0.0, row <= column && y.span > 0.0 || x.span == 0.0]
    }

    /// The direction of a step of `dx`, `dy` along the mirrored axes.
    #[inline]
    fn dir(&self, dx: i32, dy: i32) -> Dir {
        Dir::towards(dx * self.axes[0].step, dy * self.axes[1].step).unwrap_or(Dir::East)
    }

    fn starts_cramped(&self, moves: Moves) -> bool {
        let [x, y] = self.axes.map(|axis| axis.border);
        let gaps = [(1, 0, x), (-1, 0, 1.0 - x), (0, 1, y), (0, -1, 1.0 - y)];
        gaps.iter()
            .any(|&(dx, dy, gap)| gap < self.radius && moves.layer(self.dir(dx, dy)).is_none())
    }

    /// The first thing that the body runs into inside its cell, before the share `until`.
    ///
    /// A missing straight move is a wall along that side, and a missing diagonal one a post on
    /// that corner. No body is wide enough to touch anything farther off.
    #[inline]
    fn hit(&self, moves: Moves, until: f64, through_corner: bool) -> Option<(f64, Point)> {
        let [x, y] = self.axes;
        if moves == Moves::flat(7, 7, 7) {
            return None;
        }
        let allows = |dx, dy| moves.layer(self.dir(dx, dy)).is_some();
        let (mut first, mut normal) = (until, None);
        for (axis, dx, dy) in [(x, 1, 0), (y, 0, 1)] {
            if !allows(dx, dy) && !through_corner && axis.nears(self.radius) < first {
                (first, normal) = (axis.nears(self.radius), Some([-f64::from(dx), -f64::from(dy)]));
            }
        }
        for (dx, dy) in [(1, 1), (1, -1), (-1, 1)] {
            // A body that slides along a wall must not catch on the posts inside it.
            if allows(dx, dy) || self.cramped && !(allows(dx, 0) && allows(0, dy)) {
                continue;
            }
            let post = [x.border + f64::from(dx.min(0)), y.border + f64::from(dy.min(0))];
            let along = (post[0] * x.span + post[1] * y.span) / self.length;
            let aside = (post[0] * y.span - post[1] * x.span) / self.length;
            // NaN, which fails both tests, if the body passes the post or doesn't move.
            let share = (along - (self.radius * self.radius - aside * aside).sqrt()) / self.length;
            if share < first && along > self.entered * self.length {
                first = share;
                let away = [x.span * share - post[0], y.span * share - post[1]];
                normal = Some(away.map(|part| part / self.radius));
            }
        }
        let unmirrored =
            |[a, b]: [f64; 2]| Point::new(a * f64::from(x.step), b * f64::from(y.step));
        normal.map(|normal| (first.max(self.entered), unmirrored(normal)))
    }

    #[inline]
    fn pay(&mut self, until: f64, rate: CellCost) {
        self.paid += (until - self.entered) * f64::from(rate.thousandths());
        self.entered = until;
    }

    /// The answer, if the ray ends at `share`, in a cell that costs `rate`.
    fn stop(mut self, share: f64, rate: CellCost, hit: Option<Point>) -> Sight {
        self.pay(share, rate);
        let (end, cost) = match hit {
            None => (self.to, self.paid * self.length),
            Some(_) if share == 0.0 => (self.from, 0.0),
            Some(_) => (self.from.towards(self.to, share), self.paid * self.length),
        };
        let normal = hit.unwrap_or_default();
        Sight { clear: hit.is_none(), end, cell: self.cell, cost: cost / 1000.0, normal }
    }
}

/// Whether a body of `radius` can go straight from the centre of one cell to that of another, and
/// end on its layer. Cast a [`Ray`] for other positions, for details, or under a budget.
///
/// ```
/// use nav_core::{Cell, FlatGrid, line_of_sight};
///
/// let mut grid = FlatGrid::from_rows(&["......", "..@..."]);
/// assert_eq!(line_of_sight(&mut grid, Cell::new(0, 0), Cell::new(5, 0), 0.5), Ok(true));
/// assert_eq!(line_of_sight(&mut grid, Cell::new(0, 0), Cell::new(4, 1), 0.0), Ok(false));
/// ```
///
/// # Errors
/// [`Pause::NotResident`] if a tile on the way is.
pub fn line_of_sight(
    grid: &mut (impl Grid + ?Sized),
    from: Cell,
    to: Cell,
    radius: f64,
) -> Result<bool, Pause> {
    let mut ray = Ray::new(from.centre(), from.layer, to.centre(), radius);
    let sight = ray.cast(grid, &mut Budget::unlimited())?;
    Ok(sight.clear && sight.cell == to)
}
