//! Geometry from memory: added in play, made by a generator, or baked without files.
//!
//! All three paint a patch through [`paint`], which calls what a bake of files calls.

mod generator;
mod geometry;
mod level;
mod placed;
mod rebuild;

pub use generator::Plot;
pub use geometry::{Geometry, MAX_SOURCE_SIZE};
pub use level::Level;

pub(crate) use generator::Generator;
pub(crate) use placed::{Placed, paint};
pub(crate) use rebuild::{Built, Rebuild, RebuiltLeaf};

use serde::{Deserialize, Serialize};
use slotmap::{Key, KeyData};

/// The longest side of a source that is added in play, in cells.
pub const MAX_SOURCE_SIDE: u32 = 8192;
/// The same for one that is baked.
pub(crate) const LONGEST_SIDE: f64 = 65_536.0;

slotmap::new_key_type! {
    /// The handle of a source. It goes stale when the source is removed, and survives saves.
    pub struct SourceId;
}

impl SourceId {
    /// The handle as a number, which is never 0.
    pub fn to_bits(self) -> u64 {
        self.data().as_ffi()
    }

    /// The handle that [`to_bits`](Self::to_bits) gave `bits` for.
    pub fn from_bits(bits: u64) -> Self {
        KeyData::from_ffi(bits).into()
    }
}

/// [`Geometry`] in its place.
///
/// Heightfields and tiles are the ground, on which a later one replaces an earlier one. Meshes and
/// solids stand on that ground, whenever they were added. Tiles paint the floors of earlier meshes too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// What it is.
    pub geometry: Geometry,
    /// From the geometry's coordinates to the engine's: the upper three rows of the matrix, with the
    /// translation in the last column. Default: none.
    pub transform: [[f64; 4]; 3],
    /// What its floors are made of. Default `ground`.
    pub terrain: String,
    /// A heightfield is water below this coordinate along the up axis. Default none.
    pub water_level: Option<f64>,
}

impl Source {
    /// `geometry` where it was modelled.
    pub fn new(geometry: Geometry) -> Self {
        let transform = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
        Self { geometry, transform, terrain: "ground".into(), water_level: None }
    }

    /// The same, with the geometry's origin at `position`.
    #[must_use]
    pub fn at(mut self, position: [f64; 3]) -> Self {
        self.transform.iter_mut().zip(position).for_each(|(row, along)| row[3] = along);
        self
    }

    /// The same, turned round its origin and the `axis` (0 to 2 for X to Z), by the right-hand rule.
    #[must_use]
    pub fn turned(mut self, axis: usize, degrees: f64) -> Self {
        let ((sin, cos), [a, b]) =
            (libm::sincos(degrees.to_radians()), [1, 2].map(|it| (axis + it) % 3));
        for column in 0..3 {
            let [u, v] = [a, b].map(|row| self.transform[row][column]);
            (self.transform[a][column], self.transform[b][column]) =
                (u * cos - v * sin, u * sin + v * cos);
        }
        self
    }

    /// The same, made of another terrain.
    #[must_use]
    pub fn of(self, terrain: impl Into<String>) -> Self {
        Self { terrain: terrain.into(), ..self }
    }
}

impl From<Geometry> for Source {
    fn from(geometry: Geometry) -> Self {
        Self::new(geometry)
    }
}
