//! Stores the triangles of each chunk, for geometry that is added or removed in play.

use super::{Level, Run, run_jobs};
use crate::format::codec::{self, Kind};
use crate::format::{FileRef, GeometryFile};
use crate::geometry::{Bodies, TriangleMesh};
use crate::{CellSource, Error, PageKey};
use nav_core::{Patch, Rect};
use std::collections::{BTreeMap, BTreeSet};

impl Run<'_> {
    /// The files of those of the baked `chunks` that have meshes, by row and column.
    pub(super) fn keep_triangles(
        &self,
        source: &dyn CellSource,
        chunks: &Level,
    ) -> Result<BTreeMap<(u32, u32), FileRef>, Error> {
        let (meshes, has_parts) = (source.meshes(), !source.parts().is_empty());
        let jobs: Vec<_> = chunks.iter().filter(|_| !meshes.is_empty()).collect();
        let files =
            run_jobs(&jobs, self.options.threads, Patch::default, |patch, &(&key, entry)| {
                // A source without fingerprints has a hash of its cells for inputs, which misses walls.
                let old = self
                    .unchanged(key, entry.inputs)
                    .filter(|_| source.fingerprint(Rect::default()).is_some());
                let old =
                    old.map(|(old, key, _)| old.manifest.geometry.get(&(key.y, key.x)).copied());
                let file = match old
                    .filter(|it| it.is_none_or(|it| self.output.keep(Kind::Geometry, it)))
                {
                    Some(kept) => kept,
                    None => self.store_triangles(source, &meshes, has_parts, key, patch)?,
                };
                Ok(file.map(|file| ((key.y, key.x), file)))
            })?;
        Ok(files.into_iter().flatten().collect())
    }

    fn store_triangles(
        &self,
        source: &dyn CellSource,
        meshes: &[&TriangleMesh],
        has_parts: bool,
        key: PageKey,
        patch: &mut Patch,
    ) -> Result<Option<FileRef>, Error> {
        let (spec, rect) = (self.base.spec(), self.base.paging.rect(key));
        let (influence, mut bared) = (Bodies::of(spec).influence(), BTreeSet::new());
        for mesh in meshes.iter().filter(|_| has_parts) {
            let removable = mesh.near(rect.grown(influence)).filter(|it| it.part > 0);
            let areas =
                removable.filter_map(|it| mesh.bounds(it).grown(influence).intersection(rect));
            bared.extend(areas.flat_map(Rect::leaves));
        }
        // A part in the next chunk may bear on this one, whose file then holds it too.
        let reach = if bared.is_empty() { rect } else { rect.grown(influence) };
        let Some(mut file) = GeometryFile::of(meshes, reach, spec) else { return Ok(None) };
        let around = bared.iter().map(|leaf| leaf.rect()).reduce(Rect::union);
        if let Some(area) = around.and_then(|area| area.intersection(self.base.paging.bounds)) {
            patch.reset(area);
            source.read_ground(patch).map_err(|error| Error::Source(error.into()))?;
            bared.into_iter().for_each(|leaf| file.keep_ground(patch, leaf, &self.base.recipe));
        }
        self.put(Kind::Geometry, &codec::encode(Kind::Geometry, &file)).map(Some)
    }
}
