//! Where a bake gets its cells.

use crate::SourceError;
use crate::geometry::TriangleMesh;
use nav_core::{Cell, Patch, Rect};

/// The cells of a level, read piece by piece so that no bake needs them all in memory.
///
/// A [`Patch`] is the simplest source. A game can implement this on its own terrain. Its heights
/// are those of cells and not of faces, so a profile's slope and step limit the moves between them.
///
/// ```
/// use nav_core::{Patch, Rect, Surface, Terrain};
/// use nav_stream::{BakeOptions, CellSource, ProfileId, SourceError, World, WorldSpec, bake};
///
/// struct Stripes;
///
/// impl CellSource for Stripes {
///     fn areas(&self) -> Vec<Rect> {
///         vec![Rect::new(0, 0, 99, 9)]
///     }
///
///     fn read(&self, patch: &mut Patch) -> Result<(), SourceError> {
///         for cell in patch.rect().cells().filter(|cell| cell.x % 50 != 49) {
///             patch.set(cell, Surface::of(Terrain::GROUND));
///         }
///         Ok(())
///     }
/// }
///
/// # let folder = tempfile::tempdir()?;
/// bake(&Stripes, &WorldSpec::new("stripes"), folder.path(), &BakeOptions::default())?;
/// let world = World::open(&folder)?;
/// assert!(world.verify(1).is_ok());
/// assert_eq!(world.survey(ProfileId::DEFAULT)?.islands, [490, 490]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait CellSource: Sync {
    /// Rectangles that together hold every cell the source has. They may overlap. The world's
    /// bounds are the smallest rectangle round them, and whatever lies outside them is blocked.
    fn areas(&self) -> Vec<Rect>;

    /// Writes the cells that lie in [`Patch::rect`] to `patch`, which is blocked at first.
    ///
    /// Patches are about 1,024 cells wide, overlap by a few cells, and are asked for from top to
    /// bottom, on several threads at once. A cell must be the same in every patch that holds it.
    ///
    /// # Errors
    /// Any error ends the bake, which hands it on as [`Error::Source`](crate::Error::Source).
    fn read(&self, patch: &mut Patch) -> Result<(), SourceError>;

    /// A value that changes whenever a cell in `area` does, such as a hash of the files and
    /// settings behind it. A rebake reads nothing where the value is as before.
    ///
    /// With none, the default, a rebake computes the area again.
    fn fingerprint(&self, _area: Rect) -> Option<u128> {
        None
    }

    /// Room for geometry that is added in play, which the world's bounds will hold. With it, a
    /// source needs no areas. Default none.
    fn extent(&self) -> Option<Rect> {
        None
    }

    /// The triangles that [`read`](Self::read) stands on the ground.
    #[doc(hidden)]
    fn meshes(&self) -> Vec<&TriangleMesh> {
        Vec::new()
    }

    /// The name of each removable part of those, and the cells that it covers.
    #[doc(hidden)]
    fn parts(&self) -> Vec<(String, Rect)> {
        Vec::new()
    }

    /// Like [`read`](Self::read), without the meshes.
    #[doc(hidden)]
    fn read_ground(&self, patch: &mut Patch) -> Result<(), SourceError> {
        self.read(patch)
    }
}

impl CellSource for Patch {
    fn areas(&self) -> Vec<Rect> {
        vec![self.rect()]
    }

    fn read(&self, patch: &mut Patch) -> Result<(), SourceError> {
        let Some(shared) = self.rect().intersection(patch.rect()) else { return Ok(()) };
        let columns = |of: Rect| (shared.x0 - of.x0) as usize..=(shared.x1 - of.x0) as usize;
        let (from, to) = (columns(self.rect()), columns(patch.rect()));
        if self.is_measured() {
            patch.begin_measuring(self.profiles());
        }
        for layer in 0..self.layers() {
            for y in shared.y0..=shared.y1 {
                if self.has_details() {
                    for cell in (shared.x0..=shared.x1).map(|x| Cell { x, y, layer }) {
                        patch.set(cell, self.get(cell));
                        patch.set_gradient(cell, self.gradient(cell));
                        for profile in 0..self.profiles() {
                            patch.refit(profile, cell, |_| self.fit(profile, cell));
                        }
                    }
                } else {
                    let row = &self.terrain_row(y, layer)[from.clone()];
                    patch.terrain_row_mut(y, layer)[to.clone()].copy_from_slice(row);
                }
            }
        }
        Ok(())
    }
}
