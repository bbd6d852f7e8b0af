//! Tries out a chain of straight segments.

use crate::{Budget, Cell, Grid, Pause, Point, Ray};

/// The end of one segment of a chain that was found free.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    pub(super) at: Point,
    pub(super) cell: Cell,
    /// Of this segment alone.
    pub(super) cost: f64,
}

#[derive(Debug, Default)]
pub(super) struct Probe {
    pub(super) radius: f64,
    /// The segments that have passed so far.
    pub(super) stops: Vec<Stop>,
    ray: Option<Ray>,
}

impl Probe {
    /// Forgets a chain that was paused.
    pub(super) fn abandon(&mut self) {
        self.ray = None;
    }

    /// The cost of going from `from` by `points`, if the way is free, ends in `last` and costs at
    /// most `limit`. After a pause, ask for the same chain again.
    pub(super) fn follow(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
        (from, layer): (Point, u8),
        (points, last): (&[Point], Cell),
        limit: f64,
    ) -> Result<Option<f64>, Pause> {
        let mut ray = self.ray.take().unwrap_or_else(|| {
            self.stops.clear();
            Ray::new(from, layer, points[0], self.radius)
        });
        loop {
            let sight = ray.cast(grid, budget).inspect_err(|_| self.ray = Some(ray))?;
            self.stops.push(Stop { at: sight.end, cell: sight.cell, cost: sight.cost });
            let cost: f64 = self.stops.iter().map(|stop| stop.cost).sum();
            // A point on a border can belong to a cell that no move leads to.
            let arrived = sight.clear && sight.cell.on(0) == sight.end.cell();
            if !arrived || cost > limit {
                return Ok(None);
            }
            match points.get(self.stops.len()) {
                Some(&next) => ray = Ray::new(sight.end, sight.cell.layer, next, self.radius),
                None => return Ok((sight.cell == last).then_some(cost)),
            }
        }
    }
}
