//! Takes meshes off the cells that they were baked into, so that they can be stood there again
//! together with others.

use super::face::Face;
use super::scene::Scene;
use super::{Bodies, TriangleMesh};
use nav_core::{Cell, Patch, Surface, Terrain};

/// Two heights within this many metres are one floor's, as it was measured and as it was stored.
pub(crate) const SAME_FLOOR: f32 = 0.04;

/// The floors of meshes that a mask or a volume has painted, each with its face's own terrain.
#[derive(Debug, Default)]
pub(crate) struct Paint(Vec<(Cell, Surface, Terrain)>);

impl Paint {
    /// Paints those of the floors that `patch` has again.
    pub(crate) fn restore(&self, patch: &mut Patch) {
        for &(column, painted, own) in &self.0 {
            for cell in (0..patch.layers()).map(|layer| column.on(layer)) {
                let mut surface = patch.get(cell);
                let gap = surface.height.zip(painted.height).map(|(a, b)| (a - b).abs());
                if surface.terrain == own && gap.is_some_and(|gap| gap <= SAME_FLOOR) {
                    (surface.terrain, surface.surcharge) = (painted.terrain, painted.surcharge);
                    patch.set(cell, surface);
                }
            }
        }
    }
}

/// Leaves only the floors of `patch` that are no faces of `mesh`, and puts back the ground that
/// it has `covered`.
pub(crate) fn strip(
    patch: &mut Patch,
    mesh: &TriangleMesh,
    covered: &[(Cell, Terrain, f32)],
    bodies: &Bodies,
) -> Paint {
    let (mut paint, mut kept) = (Paint::default(), Vec::new());
    let Some(scene) = Scene::gather(patch, &[mesh], bodies) else { return paint };
    for &column in scene.zone.iter().filter(|&&column| !scene.faces_at(column).is_empty()) {
        for cell in (0..patch.layers()).map(|layer| column.on(layer)) {
            let mut surface = patch.get(cell);
            match terrain_of_face(&scene, cell, surface) {
                Some(own) if (own, 0) == (surface.terrain, surface.surcharge) => {}
                Some(own) => paint.0.push((column, surface, own)),
                None if surface == Surface::default() => {}
                None => {
                    let fits = Vec::from_iter((0..patch.profiles()).map(|it| patch.fit(it, cell)));
                    surface.headroom =
                        surface.headroom.filter(|_| !patch.fit(0, cell).is_measured());
                    kept.push((surface, patch.gradient(cell), fits));
                }
            }
            patch.set(cell, Surface::default());
            patch.unmeasure(cell);
        }
        for (layer, (surface, gradient, fits)) in (0..).zip(kept.drain(..)) {
            let cell = column.on(layer);
            patch.set(cell, surface);
            patch.set_gradient(cell, gradient);
            fits.into_iter().enumerate().for_each(|(it, fit)| patch.refit(it, cell, |_| fit));
        }
    }
    for &(column, terrain, height) in covered {
        if patch.get(column) == Surface::default() {
            patch.paint(column, terrain, Some(height));
        }
    }
    paint
}

/// That of the face which `surface` was made of, if any.
fn terrain_of_face(scene: &Scene, cell: Cell, surface: Surface) -> Option<Terrain> {
    // Every floor of a mesh has headroom, unless it is blocked.
    let may_be_face = surface.headroom.is_some() || surface.terrain == Terrain::BLOCKED;
    let (height, centre) = (surface.height.filter(|_| may_be_face)?, cell.centre());
    let is_it = |face: &&Face| {
        !face.is_upright()
            && face.depth(centre).0 > -2.0 * scene.overhang
            && (face.height(centre) as f32 - height).abs() <= SAME_FLOOR
    };
    let faces = scene.faces_at(cell).iter().map(|&number| &scene.faces[number as usize]);
    faces.filter(is_it).filter_map(|face| face.terrain).max_by_key(|&it| it == surface.terrain)
}
