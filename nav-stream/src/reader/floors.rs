//! Which floor a point is on.
//!
//! Layers count the surfaces of each cell by itself, so their numbers say nothing about floors. A
//! point is on the surface whose free space it lies in, and a floor goes on wherever it is joined.

use super::Reader;
use super::slant::Slant;
use crate::format::Cells;
use hashbrown::HashSet;
use nav_core::{
    Body, Budget, Cell, Dir, Fit, Grid, NearestPassable, Obstruction, Pause, Point, Rect, Rules,
    Surface, Terrain,
};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A floor overhead counts as this many times farther than one as far below, since a position is
/// more often a body's middle or eyes than something under the ground.
const OVERHEAD_WEIGHT: f64 = 4.0;
/// A point that has sunk this many metres into a floor may still be meant for it.
const SUNKEN: f64 = 1.0;
/// Where a body fits in a corner, the nearest open centre may be this many cells away.
const CORNER_REACH: f64 = 2.2;

/// Scratch for following a floor.
#[derive(Debug, Default)]
pub(super) struct Flood {
    /// By the bits of their distances.
    open: BinaryHeap<Reverse<(u64, Cell)>>,
    seen: HashSet<Cell>,
}

/// Where a body stands for a point that it was given.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stand {
    /// The passable cell that it is on, or next to.
    pub cell: Cell,
    /// The point itself if the body fits there, and else the cell's centre.
    pub at: Point,
    /// The floor's height there, in metres; none in a world of flat maps.
    pub height: Option<f64>,
}

/// Why a surface is closed, given that it is.
pub(crate) fn obstruction(surface: Surface, fit: Fit, rules: &Rules, body: &Body) -> Obstruction {
    let is_low =
        !fit.is_measured() && surface.headroom.is_some_and(|room| room < body.height as f32);
    match fit.obstruction() {
        _ if rules.cost(surface.terrain).is_none() => Obstruction::Terrain,
        _ if is_low => Obstruction::Low,
        other => other.unwrap_or(Obstruction::Edge),
    }
}

impl Reader {
    /// Why the reader's profile can't stand on `cell`; none if it can.
    pub fn obstruction(&mut self, cell: Cell) -> Result<Option<Obstruction>, Pause> {
        if self.cost(cell)?.is_some() {
            return Ok(None);
        }
        let (surface, fit) = (self.surface(cell)?, self.fit(cell)?);
        Ok(Some(obstruction(surface, fit, self.rules(), self.body())))
    }

    /// The surface that a point at `height` metres stands on or is above, passable or not. None
    /// inside a wall or a floor slab, under the ground, and over nothing.
    pub fn floor_under(&mut self, at: Point, height: f64) -> Result<Option<Cell>, Pause> {
        let (column, body) = (at.cell(), *self.body());
        // On a slope the centre of a large cell may be well above the point's own ground.
        let slope = at.distance(column.centre()) * self.snapshot.spec().cell_size * 2.0;
        let mut best: Option<(Cell, f64, f64)> = None;
        for cell in (0..self.cells(column)?.layers()).map(|layer| column.on(layer)) {
            let surface = self.surface(cell)?;
            let Some(mut floor) = floor_height(surface, height) else { continue };
            let ceiling = floor + surface.headroom.map_or(f64::INFINITY, f64::from);
            if (0.0..=slope).contains(&(floor - height - body.max_step)) {
                floor = self.height_at(cell, at)?.unwrap_or(floor);
            }
            if floor <= height + body.max_step && best.is_none_or(|(_, highest, _)| floor > highest)
            {
                best = Some((cell, floor, ceiling));
            }
        }
        // Within a step of the ceiling, the point may as well be standing on the floor above.
        Ok(best
            .filter(|&(_, floor, ceiling)| height <= floor.max(ceiling - body.max_step))
            .map(|(cell, ..)| cell))
    }

    /// The passable cell nearest to a point at `height` metres, on the floor that the point is on.
    /// It lies within `reach` cells of the point's own, as seen from above.
    pub fn snap(&mut self, at: Point, height: f64, reach: f64) -> Result<Option<Cell>, Pause> {
        let floor = self.own_floor(at, height)?;
        self.snap_from(floor, at, height, reach)
    }

    /// Like [`snap`](Self::snap), but the point stays where it is if the body fits there.
    pub fn stand(&mut self, at: Point, height: f64, reach: f64) -> Result<Option<Stand>, Pause> {
        let floor = self.own_floor(at, height)?;
        let Some(cell) = self.snap_from(floor, at, height, reach)? else { return Ok(None) };
        Ok(Some(match floor {
            Some(floor) if self.fits(floor, at, cell)? => {
                Stand { cell, at, height: self.height_at(floor, at)? }
            }
            _ => Stand { cell, at: cell.centre(), height: self.height_at(cell, cell.centre())? },
        }))
    }

    /// The passable cell nearest to `at` on the same floor as `cell`, within `reach` cells of that.
    /// It is never beyond a wall, if there is any on this side.
    pub fn nearest_on_floor(
        &mut self,
        cell: Cell,
        at: Point,
        reach: f64,
    ) -> Result<Option<Cell>, Pause> {
        if self.cost(cell)?.is_some() {
            return Ok(Some(cell));
        } else if let Some(joined) = self.follow_floor(cell, at, reach)? {
            return Ok(Some(joined));
        }
        let surface = self.surface(cell)?;
        let Some(height) = surface.height.map(f64::from) else {
            return NearestPassable::new(cell, reach as u32).step(self, &mut Budget::unlimited());
        };
        let Some(nearest) = self.nearest_by_height(at, height, reach, 0)? else { return Ok(None) };
        // From a table the floor is near enough. From a bridge the road is another storey.
        let storey = self.body().height.max(2.0 * self.snapshot.spec().cell_size);
        let is_downstairs = surface.headroom.is_some()
            && self.fit(cell)?.is_measured()
            && self.height(nearest)?.is_some_and(|floor| height - floor >= storey);
        Ok((!is_downstairs).then_some(nearest))
    }

    /// The height in metres of the floor of `cell` at a position in or next to it, blended from the
    /// cells that it is joined to. None in a world of flat maps.
    pub fn height_at(&mut self, cell: Cell, at: Point) -> Result<Option<f64>, Pause> {
        Ok(self.slant(cell, at)?.height(at))
    }

    /// What [`height_at`](Self::height_at) blends, for all positions in that quarter of the cell.
    pub fn slant(&mut self, cell: Cell, at: Point) -> Result<Slant, Pause> {
        let mut slant = Slant::level(cell, at, self.height(cell)?);
        let (Some(own), [dx, dy]) = (slant.height, slant.side) else { return Ok(slant) };
        let mut rises = [None; 2];
        for (rise, dir) in rises.iter_mut().zip([Dir::towards(dx, 0), Dir::towards(0, dy)]) {
            let Some(dir) = dir else { continue };
            *rise = self.height_beside(cell, dir)?.map(|height| height - own);
        }
        slant.rises = rises.map(|rise| rise.unwrap_or(0.0));
        if let ([Some(first), Some(second)], Some(dir)) = (rises, Dir::towards(dx, dy))
            && let Some(far) = self.height_beside(cell, dir)?
        {
            slant.twist = far - own - first - second;
        }
        Ok(slant)
    }

    /// [`floor_under`](Self::floor_under), or else the land that the point has sunk into. A thin
    /// wall may run between a point and its cell's centre, and then the floor is the next cell's.
    pub(crate) fn own_floor(&mut self, at: Point, height: f64) -> Result<Option<Cell>, Pause> {
        let Some(floor) = self.floor_under(at, height)? else {
            let land = self.land_over(at.cell())?;
            return Ok(land.filter(|land| land.1 - height <= SUNKEN).map(|land| land.0));
        };
        if self.cost(floor)?.is_some() {
            return Ok(Some(floor));
        }
        let fit = self.fit(floor)?;
        let offset = |dir: Dir| {
            let centre = floor.centre();
            (at.x - centre.x) * f64::from(dir.dx()) + (at.y - centre.y) * f64::from(dir.dy())
        };
        // The sides on which the floor ends show which way the wall lies.
        let (mut towards, mut past, mut nearest) = (Point::default(), 0.0, None);
        for dir in
            Dir::STRAIGHT.into_iter().filter(|_| fit.obstruction() == Some(Obstruction::Wall))
        {
            if self.joined(floor, dir)?.is_none() {
                towards =
                    Point::new(towards.x + f64::from(dir.dx()), towards.y + f64::from(dir.dy()));
                past += offset(dir);
                nearest = nearest.filter(|&known| offset(known) >= offset(dir)).or(Some(dir));
            }
        }
        let to_wall =
            (self.rules().clearance() - fit.overlap()) * towards.distance(Point::default());
        match nearest.filter(|_| past > to_wall && to_wall > 0.0) {
            Some(dir) => Ok(self.floor_under(floor.step(dir).centre(), height)?.or(Some(floor))),
            None => Ok(Some(floor)),
        }
    }

    fn snap_from(
        &mut self,
        floor: Option<Cell>,
        at: Point,
        height: f64,
        reach: f64,
    ) -> Result<Option<Cell>, Pause> {
        if let Some(floor) = floor {
            return self.nearest_on_floor(floor, at, reach);
        }
        // Under open land there may be a cellar near, or else the point is meant for the land.
        let land = self.land_over(at.cell())?;
        match (self.nearest_by_height(at, height, reach, land.is_some().into())?, land) {
            (None, Some((land, _))) => self.nearest_on_floor(land, at, reach),
            (nearest, _) => Ok(nearest),
        }
    }

    /// The surface of a heightmap in a column, if it lies under the open sky.
    fn land_over(&mut self, column: Cell) -> Result<Option<(Cell, f64)>, Pause> {
        let surface = self.surface(column)?;
        Ok(surface
            .height
            .filter(|_| surface.headroom.is_none())
            .map(|height| (column, height.into())))
    }

    /// Whether the body fits at a point of `floor`, whose nearest passable cell is `open`.
    fn fits(&mut self, floor: Cell, at: Point, open: Cell) -> Result<bool, Pause> {
        let sign = |offset: f64| if offset < 0.0 { -1 } else { 1 };
        let diagonal = Dir::towards(sign(at.x - floor.centre().x), sign(at.y - floor.centre().y));
        let moves = self.tile(floor.leaf())?.moves(floor);
        if diagonal.and_then(|dir| moves.layer(dir)).is_some() {
            return Ok(true);
        }
        let is_near_wall =
            matches!(self.fit(floor)?.obstruction(), Some(Obstruction::Edge | Obstruction::Wall));
        if open != floor && !(is_near_wall && open.centre().distance(at) <= CORNER_REACH)
            || self.shows_wall(floor, at)?
        {
            return Ok(false);
        }
        for dir in Dir::STRAIGHT {
            let Some(side) = self.joined(floor, dir)? else { continue };
            for cell in [Some(side), self.joined(side, dir.turned(2))?].into_iter().flatten() {
                if self.shows_wall(cell, at)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether `cell` proves that a body at `at` is in a wall. It knows how deep one at its centre
    /// would be, and on which sides the wall comes before the next centre.
    fn shows_wall(&mut self, cell: Cell, at: Point) -> Result<bool, Pause> {
        let (fit, distance) = (self.fit(cell)?, cell.centre().distance(at));
        if fit.obstruction() != Some(Obstruction::Wall) {
            return Ok(false);
        }
        for dir in Dir::STRAIGHT {
            let farthest = distance.max(cell.step(dir).centre().distance(at));
            if farthest < self.rules().clearance() && self.joined(cell, dir)?.is_none() {
                return Ok(true);
            }
        }
        Ok(fit.overlap() > distance)
    }

    /// Spreads over a measured floor from a closed cell, nearest first, until it meets an open one.
    fn follow_floor(&mut self, start: Cell, at: Point, reach: f64) -> Result<Option<Cell>, Pause> {
        let mut flood = std::mem::take(&mut self.flood);
        flood.open.clear();
        flood.seen.clear();
        flood.open.push(Reverse((0, start)));
        let mut search = || {
            while let Some(Reverse((_, cell))) = flood.open.pop() {
                if self.cost(cell)?.is_some() {
                    return Ok(Some(cell));
                }
                for dir in Dir::STRAIGHT {
                    let next = self
                        .joined(cell, dir)?
                        .filter(|next| next.centre().distance(start.centre()) <= reach);
                    let Some(next) = next else { continue };
                    // The floor goes on under an obstacle, but only for a point that is inside it.
                    let is_entering = self.surface(next)?.terrain == Terrain::BLOCKED
                        && self.surface(cell)?.terrain != Terrain::BLOCKED;
                    if !is_entering && flood.seen.insert(next) {
                        flood.open.push(Reverse((next.centre().distance(at).to_bits(), next)));
                    }
                }
            }
            Ok(None)
        };
        let found = search();
        self.flood = flood;
        found
    }

    /// The passable cell nearest in 3D, from `lowest_layer` up. Those whose free space the point is
    /// level with come before all others.
    fn nearest_by_height(
        &mut self,
        at: Point,
        height: f64,
        reach: f64,
        lowest_layer: u8,
    ) -> Result<Option<Cell>, Pause> {
        let (column, view, step) = (at.cell(), self.view, self.body().max_step);
        let from_above =
            NearestPassable::new(column, reach as u32).step(self, &mut Budget::unlimited());
        let Some(first) = from_above? else { return Ok(None) };
        let cell_size = self.snapshot.spec().cell_size;
        let rank = |cells: Cells, cell: Cell| {
            let surface = cells.surface(cell);
            let rise = surface.height.map_or(0.0, |floor| f64::from(floor) - height);
            let is_covered = surface.headroom.is_some_and(|room| rise + f64::from(room) < 0.0);
            let is_apart = is_covered || rise > SUNKEN && cells.fit(0, cell).is_measured();
            let (across, up) = (
                cell.centre().distance(at) * cell_size,
                rise.abs() + (rise - step).max(0.0) * (OVERHEAD_WEIGHT - 1.0),
            );
            (!is_apart && cell.layer >= lowest_layer)
                .then(|| ((rise > step, (across * across + up * up).sqrt()), cell))
        };
        let mut best = rank(self.cells(first)?, first);
        // Nothing farther off as seen from above can be nearer in 3D.
        let range = |best: Option<((bool, f64), Cell)>| match best {
            Some(((false, metres), _)) => reach.min(metres / cell_size + 1.0),
            Some(((true, metres), _)) => reach.min((metres + SUNKEN) / cell_size + 1.0),
            None => reach,
        };
        let area = Rect::from(column).grown(range(best) as i32).intersection(self.bounds());
        for (leaf, area) in area.into_iter().flat_map(crate::change::split) {
            let record = self.record(leaf)?;
            let (tile, cells) = (record.tile(view), record.cells());
            for cell in (lowest_layer..tile.layers())
                .flat_map(|layer| area.cells().map(move |it| it.on(layer)))
            {
                if tile.is_open(cell) && cell.centre().distance(column.centre()) <= range(best) {
                    best = rank(cells, cell)
                        .filter(|new| best.is_none_or(|best| new.0 < best.0))
                        .or(best);
                }
            }
        }
        Ok(best.map(|(_, cell)| cell))
    }

    /// The neighbour that the bake has found on the same floor, passable or not.
    pub(crate) fn joined(&mut self, cell: Cell, dir: Dir) -> Result<Option<Cell>, Pause> {
        let (fit, next, profile) = (self.fit(cell)?, cell.step(dir), self.view.baked.index());
        let cells = self.cells(next)?;
        let leads_here = |(layer, other): (u8, Fit)| {
            let is_joined = match dir {
                Dir::East | Dir::South => fit.onward(dir) == Some(layer),
                _ => other.onward(dir.reversed()) == Some(cell.layer),
            };
            (is_joined && fit.is_measured() && other.is_measured()).then_some(next.on(layer))
        };
        let floors = (0..).zip(cells.each_layer()).filter(|(_, layer)| layer.has_height(next));
        Ok(floors.map(|(number, layer)| (number, layer.fit(profile, next))).find_map(leads_here))
    }

    /// The height of the floor's next cell, by a move or else by a join.
    fn height_beside(&mut self, cell: Cell, dir: Dir) -> Result<Option<f64>, Pause> {
        let next = match self.tile(cell.leaf())?.moves(cell).step(cell, dir) {
            None if !dir.is_diagonal() => self.joined(cell, dir)?,
            next => next,
        };
        next.map_or(Ok(None), |next| self.height(next))
    }

    #[inline]
    fn height(&mut self, cell: Cell) -> Result<Option<f64>, Pause> {
        let height = self.cells(cell)?.layer(cell.layer).and_then(|layer| layer.height(cell));
        // Beside geometry, a flat map lies at zero.
        let is_at_zero = height.is_none()
            && self.snapshot.is_measured()
            && self.surface(cell)?.terrain != Terrain::BLOCKED;
        Ok(height.map(f64::from).or(is_at_zero.then_some(0.0)))
    }

    /// What the bake measured of `cell` for the reader's profile.
    #[doc(hidden)]
    pub fn fit(&mut self, cell: Cell) -> Result<Fit, Pause> {
        let profile = self.view.baked.index();
        Ok(self.cells(cell)?.fit(profile, cell))
    }

    #[inline]
    fn cells(&mut self, cell: Cell) -> Result<Cells<'_>, Pause> {
        Ok(self.record(cell.leaf())?.cells())
    }

    pub(crate) fn body(&self) -> &Body {
        &self.snapshot.spec().profiles[self.view.baked.index()].body
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.snapshot.base().recipe.rules[self.view.baked.index()]
    }
}

/// None where there is no surface. One without a height is level with any point.
fn floor_height(surface: Surface, point: f64) -> Option<f64> {
    surface.height.map(f64::from).or((surface.terrain != Terrain::BLOCKED).then_some(point))
}
