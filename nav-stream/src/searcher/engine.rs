//! Queries in the engine's 3D coordinates.

use super::Searcher;
use crate::{Error, Reader};
use nav_core::{
    Budget, Cell, Corner, Grid, NearestPassable, Path, Pause, Point, Ray, Rect, Transform,
};

/// A floor overhead counts as this many times farther than one as far below, since a position is
/// more often a body's middle or eyes than something under the ground.
const OVERHEAD_WEIGHT: f64 = 4.0;
/// Rises that differ by less, in metres, are one slope.
const SAME_RISE: f64 = 1e-4;

impl Searcher {
    /// The passable cell that a body at `position`, in engine coordinates, stands on.
    ///
    /// That is the highest floor under it, or at most a step above it. If there is none or it is
    /// impassable, it is the nearest passable cell in 3D, within `max_distance` cells as seen from
    /// above. With 0, the answer stays in the position's column.
    pub fn snap(&mut self, position: [f64; 3], max_distance: u32) -> Result<Option<Cell>, Error> {
        if !position.iter().all(|axis| axis.is_finite()) {
            return Ok(None);
        }
        let spec = self.world.spec();
        let transform = spec.transform();
        let mut target = Target {
            point: transform.to_point(position),
            height: transform.to_height(position),
            step: spec.profiles[self.reader.profile().index()].body.max_step,
            cell_size: spec.cell_size,
        };
        self.read(|reader| {
            if let Some((floor, height)) = target.floor(reader)? {
                if reader.cost(floor)?.is_some() {
                    return Ok(Some(floor));
                }
                target.height = height;
            }
            target.nearest(reader, max_distance)
        })
    }

    /// The engine's coordinates of the centre of `cell`, on its surface.
    pub fn position(&mut self, cell: Cell) -> Result<[f64; 3], Error> {
        let height = self.surface(cell)?.height.unwrap_or(0.0);
        Ok(self.world.spec().transform().to_engine(cell.centre(), height.into()))
    }

    /// Replaces `positions` with `path` in engine coordinates: its waypoints, and between them a
    /// point wherever the slope changes. Cells that have no height keep the one before, or 0.
    pub fn path_to_engine(
        &mut self,
        path: &Path,
        positions: &mut Vec<[f64; 3]>,
    ) -> Result<(), Error> {
        let mut line = Line::new(self.world.spec().transform(), positions);
        let mut turns = path.waypoints().iter().peekable();
        self.read(|reader| {
            path.cells().try_for_each(|cell| {
                let is_turn = turns.next_if(|turn| turn.cell == cell).is_some();
                line.reach(reader, cell.centre(), cell, is_turn)
            })
        })
    }

    /// Does for a smoothed path what [`path_to_engine`](Self::path_to_engine) does for one of cells.
    pub fn corners_to_engine(
        &mut self,
        corners: &[Corner],
        positions: &mut Vec<[f64; 3]>,
    ) -> Result<(), Error> {
        let mut line = Line::new(self.world.spec().transform(), positions);
        self.read(|reader| {
            let mut behind = None;
            for corner in corners {
                if let Some(from) = behind.replace(corner).filter(|_| corner.link.is_none()) {
                    line.cross(reader, from, corner.at)?;
                }
                line.reach(reader, corner.at, corner.cell, true)?;
            }
            Ok(())
        })
    }
}

/// A position to snap, in cells and metres.
struct Target {
    point: Point,
    height: f64,
    step: f64,
    cell_size: f64,
}

impl Target {
    /// The highest surface of the column that is underfoot, and its height. Terrain has no room
    /// below it, so it is underfoot at any height unless something else is.
    fn floor(&self, reader: &mut Reader) -> Result<Option<(Cell, f64)>, Pause> {
        let column = self.point.cell();
        let record = reader.record(column.leaf())?;
        let (mut below, mut terrain) = (None, None);
        for cell in (0..record.layers()).map(|layer| column.on(layer)) {
            let surface = record.surface(cell);
            let height = surface.height.map_or(self.height, f64::from);
            if surface.terrain == nav_core::Terrain::BLOCKED {
                continue;
            } else if height <= self.height + self.step {
                below = below.filter(|&(_, highest)| highest >= height).or(Some((cell, height)));
            } else if surface.headroom.is_none() {
                terrain = terrain.or(Some((cell, height)));
            }
        }
        Ok(below.or(terrain))
    }

    fn nearest(&self, reader: &mut Reader, max_distance: u32) -> Result<Option<Cell>, Pause> {
        let column = self.point.cell();
        let from_above =
            NearestPassable::new(column, max_distance).step(reader, &mut Budget::unlimited());
        let Some(first) = from_above? else { return Ok(None) };
        let mut best = (self.distance(first, reader.surface(first)?.height), first);
        // Nothing farther off as seen from above can be nearer in 3D.
        let range = (best.0 / self.cell_size + 1.0).min(max_distance.into());
        let area = Rect::from(column).grown(range as i32).intersection(reader.bounds());
        let profile = reader.profile();
        for leaf in area.into_iter().flat_map(Rect::leaves) {
            let record = reader.record(leaf)?;
            let tile = record.tile(profile);
            let in_range = |cell: &Cell| cell.centre().distance(column.centre()) <= range;
            for layer in 0..tile.layers() {
                let cells = leaf.rect().cells().map(|cell| cell.on(layer));
                for cell in cells.filter(|&cell| tile.is_open(cell)).filter(in_range) {
                    let distance = self.distance(cell, record.surface(cell).height);
                    if distance < best.0 {
                        best = (distance, cell);
                    }
                }
            }
        }
        Ok(Some(best.1))
    }

    /// In metres.
    fn distance(&self, cell: Cell, height: Option<f32>) -> f64 {
        let across = cell.centre().distance(self.point) * self.cell_size;
        let rise = height.map_or(0.0, |height| f64::from(height) - self.height);
        let up = rise.abs() + (rise - self.step).max(0.0) * (OVERHEAD_WEIGHT - 1.0);
        (across * across + up * up).sqrt()
    }
}

/// A polyline over the ground that leaves out points on an even slope.
struct Line<'a> {
    transform: Transform,
    positions: &'a mut Vec<[f64; 3]>,
    height: f64,
    /// The rise from point to point of the last stretch, unless it ends at a turn.
    rise: Option<f64>,
}

impl<'a> Line<'a> {
    fn new(transform: Transform, positions: &'a mut Vec<[f64; 3]>) -> Self {
        positions.clear();
        Self { transform, positions, height: 0.0, rise: None }
    }

    /// Goes on to `at`, which lies over `cell`. Points between two turns must be evenly spaced.
    fn reach(
        &mut self,
        reader: &mut Reader,
        at: Point,
        cell: Cell,
        is_turn: bool,
    ) -> Result<(), Pause> {
        let height = reader.surface(cell)?.height.map_or(self.height, f64::from);
        let rise = height - self.height;
        let goes_on = self.rise.filter(|before| (before - rise).abs() < SAME_RISE);
        if goes_on.is_some() {
            self.positions.pop();
        }
        self.positions.push(self.transform.to_engine(at, height));
        (self.height, self.rise) = (height, (!is_turn).then_some(goes_on.unwrap_or(rise)));
        Ok(())
    }

    /// Reaches the points between `from` and `to`, about a cell apart, following ramps.
    fn cross(&mut self, reader: &mut Reader, from: &Corner, to: Point) -> Result<(), Pause> {
        let pieces = from.at.distance(to).ceil() as u32;
        let (mut behind, mut layer) = (from.at, from.cell.layer);
        for piece in 1..pieces {
            let at = from.at.towards(to, f64::from(piece) / f64::from(pieces));
            let sight = Ray::new(behind, layer, at, 0.0).cast(reader, &mut Budget::unlimited())?;
            if !sight.clear {
                break;
            }
            self.reach(reader, at, sight.cell, false)?;
            (behind, layer) = (at, sight.cell.layer);
        }
        Ok(())
    }
}
