//! A bake of geometry from memory.

use super::{Placed, Source, paint};
use crate::format::codec::fingerprint;
use crate::geometry::{Bins, Bodies, TriangleMesh};
use crate::{BakeOptions, BakeReport, CellSource, Error, SourceError, WorldSpec, bake};
use hashbrown::HashMap;
use nav_core::{Patch, Rect};
use std::path::Path;
use std::sync::Arc;

/// What an editor bakes, with no level file.
///
/// ```
/// use nav_stream::{Geometry, Level, Source, World, WorldSpec};
///
/// let mut level = Level::new(WorldSpec::new("yard"));
/// level.sources.push(Source::new(Geometry::cuboid([40.0, 1.0, 20.0])?).at([20.0, -0.5, 10.0]));
/// # let folder = tempfile::tempdir()?;
/// level.bake(&folder)?;
/// assert!(World::open(&folder)?.verify(1).is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Level {
    /// Its name, scale and profiles. The sources' terrains are added to it.
    pub spec: WorldSpec,
    /// Its geometry.
    pub sources: Vec<Source>,
    /// Room for geometry that is added in play: two corners on the engine's level axes. Default
    /// none: the world ends with its sources.
    pub extent: Option<[[f64; 2]; 2]>,
}

impl Level {
    /// A level with no sources.
    pub fn new(spec: WorldSpec) -> Self {
        Self { spec, ..Self::default() }
    }

    /// Bakes it into `folder`, on all cores.
    ///
    /// # Errors
    /// As for [`bake()`], and for a source that breaks a rule, which is named by its index.
    pub fn bake(&self, folder: impl AsRef<Path>) -> Result<BakeReport, Error> {
        self.bake_with(folder, &BakeOptions::default())
    }

    /// [`bake`](Self::bake) with options.
    ///
    /// # Errors
    /// The same.
    pub fn bake_with(
        &self,
        folder: impl AsRef<Path>,
        options: &BakeOptions,
    ) -> Result<BakeReport, Error> {
        let mut spec = self.spec.clone();
        for source in &self.sources {
            let names = source.geometry.0.terrains.iter().chain([&source.terrain]);
            names
                .filter(|name| !name.is_empty())
                .try_for_each(|name| spec.add_terrain(name).map(drop))?;
        }
        spec.validate()?;
        let extent = self.extent.map(|corners| spec.cells_between(corners)).transpose()?;
        let mut cells = Cells {
            sources: Vec::new(),
            digests: Vec::new(),
            index: Bins::default(),
            bodies: Bodies::of(&spec),
            extent,
        };
        let mut models = HashMap::new();
        for (number, source) in (0..).zip(&self.sources) {
            let placed = Placed::new(source.clone(), &spec);
            let placed = placed.map_err(|why| Error::Invalid(format!("source {number}: {why}")))?;
            let Source { geometry, transform, terrain, water_level } = source;
            let model = *models.entry(geometry.identity()).or_insert_with(|| fingerprint(geometry));
            cells.digests.push(fingerprint(&(model, transform, terrain, water_level, spec.space)));
            cells.index.insert(placed.area, number);
            cells.sources.push(Arc::new(placed));
        }
        bake(&cells, &spec, folder.as_ref(), options)
    }
}

struct Cells {
    sources: Vec<Arc<Placed>>,
    /// A hash of each source, and of the space that it is placed in.
    digests: Vec<u128>,
    index: Bins<9>,
    bodies: Bodies,
    extent: Option<Rect>,
}

impl CellSource for Cells {
    /// A mesh marks the void one cell round it.
    fn areas(&self) -> Vec<Rect> {
        self.sources
            .iter()
            .map(|source| source.area.grown(source.mesh().map_or(0, |_| 2)))
            .collect()
    }

    fn read(&self, patch: &mut Patch) -> Result<(), SourceError> {
        let (wanted, border) = (patch.rect(), self.bodies.border());
        let near = self.index.items_in(wanted.grown(2 * border));
        let near = Vec::from_iter(near.into_iter().map(|it| self.sources[it as usize].clone()));
        patch.reset(wanted.grown(border));
        paint(patch, None, &near, &self.bodies)?;
        patch.crop(wanted);
        Ok(())
    }

    /// Any change of a source bakes again all that lies near it.
    fn fingerprint(&self, area: Rect) -> Option<u128> {
        let near = self.index.items_in(area.grown(2 * self.bodies.border()));
        Some(fingerprint(&Vec::from_iter(near.into_iter().map(|it| self.digests[it as usize]))))
    }

    fn extent(&self) -> Option<Rect> {
        self.extent
    }

    fn meshes(&self) -> Vec<&TriangleMesh> {
        self.sources.iter().filter_map(|source| source.mesh()).collect()
    }
}
