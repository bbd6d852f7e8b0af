//! Joins one profile's floors, and closes those that are too near a wall or a ledge.

use super::face::Face;
use super::scene::Scene;
use super::walk::{Stop, Walker};
use super::{Body, TOUCHING};
use nav_core::{Cell, Dir, Fit, Obstruction, Patch, Point, Rect};

/// How far a walk may end from a floor's height, beyond a step, and still be on it. In metres.
const LANDING: f64 = 0.02;
/// How often a body tries to walk up to a face that recedes from it, as the side of a ramp does.
const APPROACHES: usize = 8;

struct Survey<'a> {
    scene: &'a Scene<'a>,
    patch: &'a mut Patch,
    profile: usize,
    body: Body,
    walker: Walker<'a>,
    /// Each floor from which a walk to a neighbour failed.
    stops: Vec<(Cell, Stop)>,
    /// For each column, whether its ground has lost the edge that the heightfield gave it.
    is_bridged: Vec<bool>,
    /// For each cell, the last flood that reached it.
    reached: Vec<u32>,
}

pub(super) fn measure(scene: &Scene, profile: usize, patch: &mut Patch) {
    let columns = scene.area.area() as usize;
    let mut survey = Survey {
        scene,
        profile,
        body: scene.bodies.each[profile],
        walker: Walker::new(scene, profile),
        stops: Vec::new(),
        is_bridged: vec![false; columns],
        reached: vec![0; columns * usize::from(patch.layers())],
        patch,
    };
    scene.zone.iter().for_each(|&cell| survey.bridge(cell));
    let mut walks = Vec::new();
    for &column in &scene.zone {
        let is_own = survey.needs_walk(column);
        let dirs =
            Dir::STRAIGHT.into_iter().filter(|&it| is_own || survey.needs_walk(column.step(it)));
        walks.extend(dirs.map(|dir| (column, dir)));
    }
    for is_forward in [true, false] {
        for &(column, dir) in walks.iter().filter(|(_, dir)| (*dir < Dir::West) == is_forward) {
            (0..survey.patch.layers()).for_each(|layer| survey.join(column.on(layer), dir));
        }
    }
    let mut stack = Vec::new();
    for (flood, (cell, stop)) in (1..).zip(std::mem::take(&mut survey.stops)) {
        survey.keep_from(cell, stop, flood, &mut stack);
    }
    for face in
        scene.faces.iter().filter(|face| face.steepness > scene.bodies.each[profile].gradient)
    {
        survey.keep_from_wall(face);
    }
}

impl Survey<'_> {
    /// The height of a floor on which the body could stand, were it of no width.
    #[inline]
    fn floor(&self, cell: Cell) -> Option<f64> {
        let fit = self.patch.fit(self.profile, cell);
        let stands = fit.is_measured() && fit.obstruction() <= Some(Obstruction::Wall);
        stands.then(|| self.patch.get(cell).height)?.map(f64::from)
    }

    fn is_ground(&self, cell: Cell, height: f64) -> bool {
        self.scene.soil(cell).is_some_and(|soil| f64::from(soil.height) == height)
    }

    /// Opens ground by a cliff if a mesh may lead on from it. The walks close it again if none does.
    fn bridge(&mut self, cell: Cell) {
        let Some(height) = self.floor(cell).filter(|&height| self.is_ground(cell, height)) else {
            return;
        };
        if self.patch.fit(self.profile, cell).is_clear() {
            return;
        }
        let reach = self.body.radius.ceil() + 1.0;
        let rise =
            self.body.step + self.body.gradient.min(1.0) * reach * self.scene.bodies.cell_size;
        let mut near = Rect::from(cell).grown(reach as i32).cells();
        let is_bridged = near.any(|column| {
            let mut floors =
                (0..self.patch.layers()).filter_map(|layer| self.floor(column.on(layer)));
            !self.scene.faces_at(column).is_empty()
                && floors
                    .any(|other| (other - height).abs() <= rise && !self.is_ground(column, other))
        });
        if let Some(index) = self.scene.index(cell).filter(|_| is_bridged) {
            self.is_bridged[index] = true;
            self.patch.refit(self.profile, cell, Fit::cleared);
        }
    }

    /// Elsewhere the ground goes on as the heightfield has it.
    #[inline]
    fn needs_walk(&self, column: Cell) -> bool {
        !self.scene.faces_at(column).is_empty()
            || !self.scene.soil_fit(self.profile, column).is_clear()
    }

    /// Walks to the next column, and notes the floor that it reaches or the place where it stops.
    /// West and north, only a side that nobody has come in by needs the walk.
    fn join(&mut self, cell: Cell, dir: Dir) {
        let (is_forward, next) = (dir < Dir::West, cell.step(dir));
        let Some(height) = self.floor(cell) else {
            if is_forward && self.patch.get(cell).height.is_some() {
                self.patch.refit(self.profile, cell, |fit| cut(fit, dir));
            }
            return;
        };
        if !is_forward && self.beside(cell, dir).is_some() {
            return;
        }
        let glided = self.walker.glide(cell, height, next).filter(|_| is_forward);
        let landing = match glided.and_then(|end| self.layer_at(next, end)) {
            Some(layer) => Ok(layer),
            None => self.walker.walk(cell.centre(), height, next.centre()).and_then(|arrival| {
                self.layer_at(next, arrival.height).filter(|_| is_forward).ok_or(arrival.otherwise)
            }),
        };
        if is_forward {
            self.patch.refit(self.profile, cell, |fit| fit.leading(dir, landing.ok()));
        }
        self.stops.extend(landing.err().map(|stop| (cell, stop)));
    }

    /// That of the floor in `column` on which a walk has ended at `height`.
    fn layer_at(&self, column: Cell, height: f64) -> Option<u8> {
        let miss = |layer| Some(((self.floor(column.on(layer))? - height).abs(), layer));
        let nearest = (0..self.patch.layers()).filter_map(miss).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.filter(|(miss, _)| *miss <= self.body.step + LANDING).map(|(_, layer)| layer)
    }

    fn beside(&self, cell: Cell, dir: Dir) -> Option<Cell> {
        let (next, fit) = (cell.step(dir), |cell| self.patch.fit(self.profile, cell));
        if dir < Dir::West {
            return fit(cell).onward(dir).map(|layer| next.on(layer));
        }
        let mut others = (0..self.patch.layers()).map(|layer| next.on(layer));
        others.find(|&other| {
            fit(other).onward(dir.reversed()) == Some(cell.layer) && self.floor(other).is_some()
        })
    }

    /// Closes the floor round the place where a walk from `start` stopped.
    fn keep_from(&mut self, start: Cell, stop: Stop, flood: u32, stack: &mut Vec<Cell>) {
        let radius = self.body.clearance(stop.gradient, self.scene.bodies.cell_size);
        stack.push(start);
        while let Some(cell) = stack.pop() {
            let overlap = radius - cell.centre().distance(stop.at);
            let Some(column) = self.scene.index(cell).filter(|_| overlap > 0.0) else { continue };
            let index = usize::from(cell.layer) * self.is_bridged.len() + column;
            let is_new = std::mem::replace(&mut self.reached[index], flood) != flood;
            let Some(height) = self.floor(cell).filter(|_| is_new) else { continue };
            // The heightfield has kept bare ground from its own slopes, and more exactly.
            if !stop.is_hillside || self.is_bridged[column] || !self.is_ground(cell, height) {
                let overlap = if stop.by == Obstruction::Wall { overlap } else { 0.0 };
                self.patch.refit(self.profile, cell, |fit| fit.obstructed(stop.by, overlap));
            }
            stack.extend(Dir::STRAIGHT.into_iter().filter_map(|dir| self.beside(cell, dir)));
        }
    }

    /// Closes the floors from which the body would reach into a steep face. The walks between
    /// centres have found most of those, but they miss corners and thin posts.
    fn keep_from_wall(&mut self, face: &Face) {
        let Body { radius, step, height: stature, .. } = self.body;
        let margin = radius + if radius < Fit::NARROW { 0.25 } else { -0.5 };
        for column in self.scene.rows_near(face, margin).flat_map(Rect::cells) {
            for cell in (0..self.patch.layers()).map(|layer| column.on(layer)) {
                let is_level = |&it: &f64| face.high[2] > it + step && face.low[2] < it + stature;
                let Some(height) = self.floor(cell).filter(is_level) else { continue };
                let (centre, fit) = (cell.centre(), self.patch.fit(self.profile, cell));
                let at = |dx: f64, dy: f64| Point::new(centre.x + dx, centre.y + dy);
                let slice = face.slice(height + step, height + stature - TOUCHING);
                // Most faces change nothing, and need no walk.
                if fit.clear_of(radius, |dx, dy| slice.distance(at(dx, dy))) != fit {
                    let feet = self.approach(face, centre, height);
                    let slice = face.slice(feet + step, feet + stature - TOUCHING);
                    let fit = fit.clear_of(radius, |dx, dy| slice.distance(at(dx, dy)));
                    self.patch.refit(self.profile, cell, |_| fit);
                }
            }
        }
    }

    /// The height of the body's feet once it has walked up to `face`. On stairs and ramps it
    /// rises on the way, so that what stood in front of it proves to be a step.
    fn approach(&mut self, face: &Face, from: Point, start: f64) -> f64 {
        let (mut feet, Body { radius, step, height, .. }) = (start, self.body);
        for _ in 0..APPROACHES {
            let nearest = face.slice(feet + step, feet + height - TOUCHING).nearest(from);
            let target = nearest.filter(|at| (1e-3..radius + 1.0).contains(&at.distance(from)));
            // It stops just short, since a wall would end the walk wherever the feet are.
            let short = |at: Point| from.towards(at, 1.0 - 5e-4 / at.distance(from));
            match target.map(|at| self.walker.walk(from, start, short(at))) {
                Some(Ok(arrival)) if arrival.height > feet + TOUCHING => feet = arrival.height,
                _ => break,
            }
        }
        feet
    }
}

fn cut(fit: Fit, dir: Dir) -> Fit {
    if fit.is_measured() { fit.leading(dir, None) } else { fit }
}
