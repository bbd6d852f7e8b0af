//! Stores the triangles of each chunk, for geometry that is added or removed in play.

use super::Run;
use crate::format::codec::{self, Kind};
use crate::format::{FileRef, GeometryFile};
use crate::geometry::Bodies;
use crate::{CellSource, Error, PageKey};
use nav_core::{Patch, Rect};
use std::collections::BTreeSet;
use std::sync::PoisonError;

impl Run<'_> {
    /// Keeps the old world's file for a chunk that had the same `inputs`. False if it is damaged.
    pub(super) fn reuse_triangles(&self, key: PageKey, inputs: u128) -> bool {
        let Some((old, old_key, _)) = self.unchanged(key, inputs) else { return false };
        let Some(&file) = old.manifest.geometry.get(&(old_key.y, old_key.x)) else { return true };
        self.output.keep(Kind::Geometry, file).then(|| self.note_triangles(key, file)).is_some()
    }

    /// `patch` must be as `source` has written it.
    pub(super) fn store_triangles(
        &self,
        source: &dyn CellSource,
        key: PageKey,
        patch: &Patch,
    ) -> Result<(), Error> {
        let (spec, rect, meshes) = (self.base.spec(), self.base.paging.rect(key), source.meshes());
        let (influence, mut bared) = (Bodies::of(spec).influence(), BTreeSet::new());
        for mesh in meshes.iter().filter(|_| !self.base.manifest.parts.is_empty()) {
            let removable = mesh.near(rect.grown(influence)).filter(|it| it.part > 0);
            let areas =
                removable.filter_map(|it| mesh.bounds(it).grown(influence).intersection(rect));
            bared.extend(areas.flat_map(Rect::leaves));
        }
        // A part in the next chunk may bear on this one, whose file then holds it too.
        let reach = if bared.is_empty() { rect } else { rect.grown(influence) };
        let covered =
            Vec::from_iter(patch.covered.iter().copied().filter(|it| rect.contains(it.0)));
        let Some(mut file) = GeometryFile::of(&meshes, &covered, reach, spec) else {
            return Ok(());
        };
        let around = bared.iter().map(|leaf| leaf.rect()).reduce(Rect::union);
        if let Some(area) = around.and_then(|area| area.intersection(self.base.paging.bounds)) {
            let mut ground = Patch::new(area);
            source.read_ground(&mut ground).map_err(|error| Error::Source(error.into()))?;
            bared.into_iter().for_each(|leaf| file.keep_ground(&ground, leaf, &self.base.recipe));
        }
        let file = self.put(Kind::Geometry, &codec::encode(Kind::Geometry, &file))?;
        self.note_triangles(key, file);
        Ok(())
    }

    fn note_triangles(&self, key: PageKey, file: FileRef) {
        self.geometry.lock().unwrap_or_else(PoisonError::into_inner).insert((key.y, key.x), file);
    }
}
