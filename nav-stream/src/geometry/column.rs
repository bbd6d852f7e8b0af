//! From the faces over the centre of each cell to the floors that lie between them.

use super::face::Face;
use super::scene::Scene;
use super::walk::Walker;
use super::{TOUCHING, stored_gradient};
use nav_core::{Cell, Fit, MAX_LAYERS, Obstruction, Patch, Point, Rect, Surface, Terrain};

/// Where a cell is probed: near its centre, off any line that the edges of a modelled level would
/// run along.
const PROBE: [f64; 2] = [0.000_141_421_356, 0.000_314_159_265];

/// More floors lie above one another at this cell than there are layers.
#[derive(Clone, Copy, Debug)]
pub struct TooManyFloors(pub Cell);

/// Something that the upright line through a cell's centre meets.
#[derive(Clone, Copy)]
struct Hit<'a> {
    height: f64,
    what: What<'a>,
}

#[derive(Clone, Copy)]
enum What<'a> {
    Ground(Surface),
    /// A surface that a map has put on a higher layer.
    Storey(Surface),
    /// With its number. Of two floors in one plane the later counts.
    Face(&'a Face, u32),
    /// The line passes between this face and another, too close together to fall through.
    Crack(&'a Face),
}

impl Hit<'_> {
    fn surface(&self) -> Option<Surface> {
        match self.what {
            What::Ground(surface) | What::Storey(surface) => Some(surface),
            What::Face(face, _) | What::Crack(face) => {
                let mut surface = Surface::of(face.terrain?);
                surface.headroom = Some(f32::INFINITY);
                Some(surface)
            }
        }
    }
}

/// Scratch for one cell at a time.
struct Column<'a> {
    scene: &'a Scene<'a>,
    walkers: Vec<Walker<'a>>,
    hits: Vec<Hit<'a>>,
    /// Floors that just miss the centre, each with its depth and the way into it.
    near_misses: Vec<(f64, [f64; 2], &'a Face)>,
    floors: Vec<(Surface, Hit<'a>)>,
    fits: Vec<Fit>,
}

/// Writes the floors of each cell that a face bears on, with their slopes and headroom judged.
pub(super) fn build_all(scene: &Scene, patch: &mut Patch) -> Result<(), TooManyFloors> {
    let profiles = scene.bodies.count();
    patch.begin_measuring(profiles);
    let walkers = (0..profiles).map(|profile| Walker::new(scene, profile)).collect();
    let (hits, near_misses, floors, fits) = Default::default();
    let mut column = Column { scene, walkers, hits, near_misses, floors, fits };
    for &cell in &scene.zone {
        if !scene.faces_at(cell).is_empty() {
            column.build(cell, patch)?;
        } else if let Some(soil) = scene.soil(cell) {
            patch.row_mut(cell).height[0] = soil.height;
            (0..profiles).for_each(|it| patch.refit(it, cell, |_| scene.soil_fit(it, cell)));
        }
    }
    // Walks find the ledges and walls of meshes, so the nothing beyond them must close no cell.
    let has_faces = |cell| !scene.faces_at(cell).is_empty();
    for &cell in &scene.zone {
        let is_on_mesh = |other| has_faces(other) && patch.get(other).headroom.is_some();
        if patch.get(cell) == Surface::default()
            && (has_faces(cell) || Rect::from(cell).grown(1).cells().any(is_on_mesh))
        {
            (0..profiles).for_each(|profile| patch.refit(profile, cell, |_| Fit::VOID));
        }
    }
    Ok(())
}

impl<'a> Column<'a> {
    fn build(&mut self, cell: Cell, patch: &mut Patch) -> Result<(), TooManyFloors> {
        self.probe(cell, patch);
        self.find_floors();
        patch
            .covered
            .extend(self.covered_ground().map(|(terrain, height)| (cell, terrain, height)));
        // Floors under the ground come last, so that a cellar doesn't renumber the land above it.
        let ground =
            self.scene.soil(cell).map_or(f64::MIN, |soil| f64::from(soil.height) - TOUCHING);
        let buried = self.floors.partition_point(|(_, hit)| hit.height < ground);
        self.floors.rotate_left(buried);
        let mut layer = 0;
        for index in 0..self.floors.len() {
            let (surface, hit) = self.floors[index];
            self.judge(cell, surface, hit);
            let is_steep = |fit: &Fit| fit.obstruction() == Some(Obstruction::Steep);
            let gradient = match hit.what {
                What::Face(..) | What::Crack(_) if self.fits.iter().all(is_steep) => continue,
                What::Face(face, _) | What::Crack(face) => stored_gradient(face.gradient),
                What::Ground(_) => self.scene.soil(cell).map_or(0, |soil| soil.gradient),
                What::Storey(_) => 0,
            };
            if layer == MAX_LAYERS {
                return Err(TooManyFloors(cell));
            }
            patch.set(cell.on(layer), surface);
            patch.set_gradient(cell.on(layer), gradient);
            for (profile, &fit) in self.fits.iter().enumerate() {
                patch.refit(profile, cell.on(layer), |_| fit);
            }
            layer += 1;
        }
        for cell in (layer..patch.layers()).map(|layer| cell.on(layer)) {
            patch.set(cell, Surface::default());
            patch.unmeasure(cell);
        }
        Ok(())
    }

    /// Lists what lies over the cell's centre, from the lowest.
    fn probe(&mut self, cell: Cell, patch: &Patch) {
        let (scene, centre) = (self.scene, cell.centre());
        self.hits.clear();
        self.near_misses.clear();
        let ground =
            |height: f32| Hit { height: height.into(), what: What::Ground(patch.get(cell)) };
        self.hits.extend(scene.soil(cell).map(|soil| ground(soil.height)));
        for surface in (1..patch.layers()).map(|layer| patch.get(cell.on(layer))) {
            let storey =
                Hit { height: surface.height.unwrap_or(0.0).into(), what: What::Storey(surface) };
            self.hits.extend((surface.terrain != Terrain::BLOCKED).then_some(storey));
        }
        let faces =
            scene.faces_at(cell).iter().map(|&number| (&scene.faces[number as usize], number));
        for (face, number) in faces.filter(|(face, _)| !face.is_upright()) {
            let (depth, inward) = face.depth(Point::new(centre.x + PROBE[0], centre.y + PROBE[1]));
            if depth > 0.0 {
                self.hits.push(Hit { height: face.height(centre), what: What::Face(face, number) });
            } else if depth > -2.0 * scene.overhang
                && face.terrain.is_some()
                && face.gradient <= 1.0
            {
                self.near_misses.push((depth, inward, face));
            }
        }
        let step = scene.bodies.most(|body| body.step) + TOUCHING;
        for &(depth, inward, face) in &self.near_misses {
            let height = face.height(centre);
            let closes = |&(other_depth, other_way, other): &(f64, [f64; 2], &Face)| {
                inward[0] * other_way[0] + inward[1] * other_way[1] < -0.9
                    && depth + other_depth > -2.0 * scene.overhang
                    && (other.height(centre) - height).abs() <= step
            };
            let is_near = |at: f64, axis: usize| {
                (face.low[axis] - 2.0 * scene.overhang..face.high[axis] + 2.0 * scene.overhang)
                    .contains(&at)
            };
            if self.hits.iter().all(|hit| (hit.height - height).abs() > step)
                && is_near(centre.x, 0)
                && is_near(centre.y, 1)
                && self.near_misses.iter().any(closes)
            {
                self.hits.push(Hit { height, what: What::Crack(face) });
            }
        }
        self.hits.sort_by(|a, b| a.height.total_cmp(&b.height));
    }

    /// Keeps the hits that are outside all solids and have room for the shortest body.
    fn find_floors(&mut self) {
        let least_headroom = -self.scene.bodies.most(|body| -body.height) as f32;
        let mut levels = self.hits.chunk_by(|a, b| b.height - a.height <= TOUCHING).peekable();
        let mut depth = 0;
        self.floors.clear();
        while let Some(level) = levels.next() {
            let entry = |hit: &Hit| if let What::Face(face, _) = hit.what { face.entry } else { 0 };
            depth += level.iter().map(entry).sum::<i32>();
            let order =
                |hit: &&Hit| if let What::Face(_, number) = hit.what { Some(number) } else { None };
            let floor = level.iter().filter(|hit| hit.surface().is_some()).max_by_key(order);
            let Some((mut surface, &hit)) = floor.and_then(|hit| Some((hit.surface()?, hit)))
            else {
                continue;
            };
            surface.height = Some(hit.height as f32);
            if let Some(above) = levels.peek() {
                // Whole millimetres, so that a door of exactly a body's height lets it through.
                let headroom = (((above[0].height - hit.height) * 1e3).round() / 1e3) as f32;
                surface.headroom = Some(headroom.min(surface.headroom.unwrap_or(f32::INFINITY)));
            }
            if depth <= 0
                && surface.terrain != Terrain::BLOCKED
                && surface.headroom.is_none_or(|headroom| headroom >= least_headroom)
            {
                self.floors.push((surface, hit));
            }
        }
    }

    /// The ground, if it is no floor and yet may bear on one. Deep inside a solid it doesn't.
    fn covered_ground(&self) -> Option<(Terrain, f32)> {
        let is_ground = |hit: &Hit| matches!(hit.what, What::Ground(_));
        let (index, ground) = self.hits.iter().enumerate().find(|(_, hit)| is_ground(hit))?;
        let is_deep = self.hits.get(index + 1).is_some_and(|above| {
            matches!(above.what, What::Face(face, _) if face.entry < 0)
                && above.height - ground.height > 2.0 * self.scene.bodies.most(|body| body.step)
        });
        let is_floor = self.floors.iter().any(|(_, hit)| is_ground(hit));
        (!is_deep && !is_floor).then_some((ground.surface()?.terrain, ground.height as f32))
    }

    /// Finds each profile's fit on a floor, as far as its own slope and headroom decide it.
    fn judge(&mut self, cell: Cell, surface: Surface, hit: Hit) {
        self.fits.clear();
        for (profile, (body, walker)) in
            self.scene.bodies.each.iter().zip(&mut self.walkers).enumerate()
        {
            let mut fit = match hit.what {
                What::Storey(_) => Fit::UNKNOWN,
                What::Ground(_) => {
                    // Ground that just covers a floor, as at the end of a bridge, is a step on it.
                    let is_underlaid = self.hits.iter().any(|other| {
                        matches!(other.what, What::Face(face, _) if face.terrain.is_some() && face.steepness <= body.gradient)
                            && (0.0..=body.step).contains(&(hit.height - other.height))
                    });
                    let fit = self.scene.soil_fit(profile, cell);
                    if is_underlaid { fit.cleared() } else { fit }
                }
                What::Face(face, _) | What::Crack(face) => {
                    let stands = face.steepness <= body.gradient
                        || face.gradient > 0.0
                            && walker.is_step(cell.centre(), hit.height, face.rise);
                    if stands { Fit::CLEAR } else { Fit::CLEAR.obstructed(Obstruction::Steep, 0.0) }
                }
            };
            if fit.is_measured() && surface.headroom.is_some_and(|room| room < body.height as f32) {
                fit = fit.obstructed(Obstruction::Low, 0.0);
            }
            self.fits.push(fit);
        }
    }
}
