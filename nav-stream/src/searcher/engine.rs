//! Queries in the engine's 3D coordinates.

use super::Searcher;
use crate::{Error, Reader};
use nav_core::{Budget, Cell, Corner, Path, Pause, Point, Ray, Transform};

/// Rises that differ by less, in metres, are one slope.
const SAME_RISE: f64 = 1e-4;

impl Searcher {
    /// The passable cell that a body at `position`, in engine coordinates, stands on.
    ///
    /// That is the floor under it, or at most a step above it. If there is none or it is
    /// impassable, it is the nearest passable cell of the same storey, within `max_distance` cells
    /// as seen from above. With 0, the answer stays in the position's column.
    pub fn snap(&mut self, position: [f64; 3], max_distance: u32) -> Result<Option<Cell>, Error> {
        if !position.iter().all(|axis| axis.is_finite()) {
            return Ok(None);
        }
        let transform = self.world.spec().transform();
        let (at, height) = (transform.to_point(position), transform.to_height(position));
        self.read(|reader| reader.snap(at, height, max_distance.into()))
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
