//! Random points within a walking distance.
//!
//! Points are drawn from a disc, and kept if the path to them is short enough. That is even, and
//! takes about as long for any radius. Where too few are kept, as in a small locked room, the cells
//! in reach are listed and drawn from.

use super::path::{End, PathSearch};
use super::reach::Reach;
use super::{PathOptions, WorldPath, cell_length, position};
use crate::{Reader, Stand};
use nav_core::{Budget, Cell, Grid, Pause, Point};
use nav_hpa::Status;
use twox_hash::XxHash3_128;

/// So many draws in a row may fail before the cells are listed.
const PATIENCE: u32 = 64;

#[derive(Debug, Default)]
pub(super) struct Scatter {
    count: usize,
    seed: u64,
    draws: u64,
    failures: u32,
    start: Option<End>,
    /// The floor over the point drawn last that is tried next.
    layer: u8,
    /// The point to which a path is being searched.
    candidate: Option<[f64; 3]>,
    path: WorldPath,
    reach: Reach,
    points: Vec<[f64; 3]>,
}

impl Scatter {
    pub(super) fn start(&mut self, count: usize, seed: u64) {
        *self = Self {
            count,
            seed,
            reach: Reach::for_sampling(),
            path: std::mem::take(&mut self.path),
            ..Self::default()
        };
    }

    pub(super) fn step(
        &mut self,
        reader: &mut Reader,
        search: &mut PathSearch,
        (around, radius): ([f64; 3], f64),
        budget: &mut Budget,
    ) -> Result<Vec<[f64; 3]>, Pause> {
        let start = match self.start {
            Some(start) => start,
            None => *self.start.insert(End::new(reader, around)?),
        };
        let Some(stand) = start.stand else { return Ok(Vec::new()) };
        while self.points.len() < self.count && self.failures < PATIENCE {
            budget.check()?;
            if let Some(point) = self.candidate {
                search.step(reader, std::iter::empty(), budget, &mut self.path)?;
                if self.path.status() == Status::Found && self.path.length() <= radius {
                    self.points.push(point);
                    self.failures = 0;
                }
                self.candidate = None;
            } else if let Some((cell, at)) =
                self.next_floor(reader, stand.at, radius / cell_length(reader))?
            {
                let (position, height) =
                    (position(reader, cell, at, around)?, reader.height_at(cell, at)?);
                search.start(
                    &[start, End { position, stand: Some(Stand { cell, at, height }) }],
                    PathOptions::default(),
                );
                (self.candidate, self.layer) = (Some(position), cell.layer + 1);
            } else {
                (self.draws, self.failures, self.layer) = (self.draws + 1, self.failures + 1, 0);
            }
            budget.spend(1);
        }
        if self.points.len() < self.count {
            let reached = self.reach.step(reader, around, radius, budget)?;
            let here = position(reader, stand.cell, stand.at, around)?;
            while self.points.len() < self.count {
                self.draws += 1;
                let drawn = reached.get((self.draw()[0] * reached.len() as f64) as usize);
                self.points.push(drawn.map_or(here, |it| it.point));
            }
        }
        Ok(std::mem::take(&mut self.points))
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.reach.heap_bytes() + self.points.capacity() * size_of::<[f64; 3]>()
    }

    /// The next floor over the current draw where a body surely fits.
    fn next_floor(
        &self,
        reader: &mut Reader,
        centre: Point,
        radius: f64,
    ) -> Result<Option<(Cell, Point)>, Pause> {
        let (bounds, [across, down]) = (reader.bounds(), self.draw());
        let along = |centre: f64, low: i32, high: i32, share: f64| {
            let (low, high) =
                ((centre - radius).max(low.into()), (centre + radius).min(f64::from(high) + 1.0));
            low + (high - low) * share
        };
        let at = Point::new(
            along(centre.x, bounds.x0, bounds.x1, across),
            along(centre.y, bounds.y0, bounds.y1, down),
        );
        if at.distance(centre) > radius {
            return Ok(None);
        }
        let tile = reader.tile(at.cell().leaf())?;
        let floor = (self.layer..tile.layers())
            .map(|layer| at.cell().on(layer))
            .find(|&cell| tile.is_open(cell));
        // Beside a wall only the centre is known to have room.
        Ok(floor.map(|cell| {
            (cell, if tile.moves(cell).steps(cell).count() == 8 { at } else { cell.centre() })
        }))
    }

    /// Two numbers from 0 up to 1, which depend on the seed and the count of draws alone.
    fn draw(&self) -> [f64; 2] {
        let bits = XxHash3_128::oneshot_with_seed(self.seed, &self.draws.to_le_bytes());
        [bits as u32, (bits >> 64) as u32].map(|bits| f64::from(bits) / (f64::from(u32::MAX) + 1.0))
    }
}
