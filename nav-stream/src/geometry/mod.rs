//! From heightfields and triangles to surfaces, measured for each profile. It knows no file format.
//!
//! Geometry is sampled exactly, and not by the cells that it touches. A surface is the floor under
//! a cell's centre. Two are joined if a body can walk the line between their centres, and one is
//! closed if the body's cylinder, standing there, reaches a wall or a ledge. The results go into
//! the patch as a [`Fit`](nav_core::Fit) for each profile.
//!
//! Positions are columns and rows in cells, and heights in metres.

mod arc;
mod bins;
mod clearance;
mod column;
mod face;
mod heightfield;
mod heightmap;
mod leaps;
mod mesh;
mod scene;
mod solid;
mod strip;
mod walk;

pub use bins::Bins;
pub use column::TooManyFloors;
pub use face::{extent, normal};
pub use heightmap::{Heightmap, Lattice};
pub use leaps::MAX_JUMP;
pub use mesh::{Triangle, TriangleMesh, cells_under};
pub use solid::{Facet, mark_solids};

pub(crate) use face::nearest_of;
pub(crate) use leaps::find_leaps;
pub(crate) use strip::{SAME_FLOOR, strip};

use crate::WorldSpec;
use nav_core::Patch;
use scene::Scene;

/// A column, a row and a height.
pub type Vertex = [f64; 3];

/// Faces nearer than this many metres above one another are one.
const TOUCHING: f64 = 1e-3;
/// How far the search for the ends of a steep piece goes, in cells.
const STEP_SEARCH: f64 = 8.0;

/// One profile's body, as geometry is measured against it.
#[derive(Clone, Copy, Debug)]
struct Body {
    /// In cells.
    radius: f64,
    height: f64,
    step: f64,
    /// The steepest rise over run.
    gradient: f64,
    /// A gradient that is too steep beyond doubt.
    cliff: f64,
}

impl Body {
    /// The distance in cells that it keeps from a face of `gradient`. Its rim may hang over one
    /// that rises no more than a step within that reach.
    fn clearance(&self, gradient: f64, cell_size: f64) -> f64 {
        (self.radius - self.step / gradient / cell_size).max(self.radius.min(0.5))
    }
}

/// The bodies of a world's profiles.
#[derive(Clone, Debug)]
pub struct Bodies {
    each: Vec<Body>,
    cell_size: f64,
}

impl Bodies {
    /// Those of `spec`.
    pub fn of(spec: &WorldSpec) -> Self {
        // The allowance covers the rounding of vertices and samples in files.
        let gradient = |degrees: f64| libm::tan((degrees + 0.01).min(89.9).to_radians());
        let each = spec.profiles.iter().map(|profile| Body {
            radius: spec.rules(profile).clearance(),
            height: profile.body.height,
            step: profile.body.max_step + 1e-4,
            gradient: gradient(profile.body.max_slope),
            cliff: gradient(profile.body.max_slope + 15.0),
        });
        Self { each: each.collect(), cell_size: spec.cell_size }
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.each.len()
    }

    /// The cells along a patch's edge whose fits depend on what lies beyond it. Measure a patch
    /// that is larger by this much, and crop it.
    pub fn margin(&self) -> i32 {
        self.reach() + STEP_SEARCH as i32 + 4
    }

    /// The farthest from a triangle that a cell is changed.
    pub fn influence(&self) -> i32 {
        2 * self.reach() + 2
    }

    /// How much larger a patch is painted than it is wanted.
    pub fn border(&self) -> i32 {
        self.margin().max(self.influence())
    }

    /// The widest radius, in whole cells.
    fn reach(&self) -> i32 {
        self.most(|body| body.radius).ceil() as i32
    }

    fn most(&self, measure: impl Fn(&Body) -> f64) -> f64 {
        self.each.iter().map(measure).fold(f64::NEG_INFINITY, f64::max)
    }
}

/// Stands `meshes` on the ground that `patch` has on layer 0, and measures all that is near them.
///
/// # Errors
/// If a cell has more floors than there are layers.
pub fn voxelise(
    patch: &mut Patch,
    meshes: &[&TriangleMesh],
    bodies: &Bodies,
) -> Result<(), TooManyFloors> {
    let Some(scene) = Scene::gather(patch, meshes, bodies) else { return Ok(()) };
    column::build_all(&scene, patch)?;
    (0..bodies.count()).for_each(|profile| clearance::measure(&scene, profile, patch));
    Ok(())
}

/// A gradient as a patch keeps it.
fn stored_gradient(gradient: f64) -> u8 {
    (gradient * f64::from(Patch::GRADIENT_STEPS) + 0.5) as u8
}
