//! Bakes the chunks, a strip of them at a time.

use super::{Level, Run};
use crate::base::Base;
use crate::format::{Entry, PageWriter, RecordBuilder, codec, is_measured, values_of};
use crate::geometry::{TriangleMesh, find_leaps};
use crate::{CellSource, Error, PageKey};
use nav_core::{Cell, LEAF_SIDE, Patch, Rect};
use twox_hash::XxHash3_128;

/// The width that sources are read in, unless one chunk is wider.
const STRIP_CELLS: u32 = 1024;

/// Scratch for computing the words of chunks.
#[derive(Debug, Default)]
pub(crate) struct ChunkBuilder {
    pub(crate) patch: Patch,
    records: RecordBuilder,
    pub(crate) page: PageWriter,
}

/// The cells that bear on a chunk.
pub(crate) fn chunk_reach(base: &Base, key: PageKey) -> Rect {
    let reach = base.paging.rect(key).grown(base.recipe.halo + base.recipe.leap_halo);
    reach.intersection(base.paging.bounds).unwrap_or(reach)
}

impl ChunkBuilder {
    /// Computes a chunk whose [`chunk_reach`] the patch holds, and tells whether it has measured
    /// surfaces. `meshes` are those that stand in the patch.
    pub(crate) fn build(&mut self, base: &Base, key: PageKey, meshes: &[&TriangleMesh]) -> bool {
        let (recipe, mut any_measured) = (&base.recipe, false);
        let origins = Vec::from_iter(base.paging.rect(key).grown(LEAF_SIDE).leaves());
        let leaps = find_leaps(&self.patch, meshes, &origins, base.spec(), recipe);
        self.page.start(base.paging.slots(0));
        // Searches read no cells, so those go behind all else.
        let (mut cells, mut ends) = (Vec::new(), vec![0]);
        for (number, leaf) in base.paging.rect(key).leaves().enumerate() {
            let links = [recipe.baked_ends(leaf), &leaps].concat();
            let parts = self.records.build(&self.patch, leaf, recipe, &links, None);
            any_measured |= is_measured(parts);
            for (part, words) in parts.iter().enumerate().skip(1) {
                self.page.put(part * base.paging.leaves() as usize + number, words);
            }
            cells.extend_from_slice(&parts[0]);
            ends.push(cells.len());
        }
        for (number, &[start, end]) in ends.array_windows().enumerate() {
            self.page.put(number, &cells[start..end]);
        }
        any_measured
    }
}

impl Run<'_> {
    /// `chunks` must be sorted.
    pub(super) fn bake_chunks(
        &self,
        source: &dyn CellSource,
        chunks: &[PageKey],
    ) -> Result<Level, Error> {
        let per_strip = (STRIP_CELLS / self.base.paging.chunk_size()).max(1);
        let strip_of = |key: &PageKey| (key.y, key.x / per_strip);
        let strips: Vec<_> = chunks.chunk_by(|a, b| strip_of(a) == strip_of(b)).collect();
        self.bake_level(&strips, chunks.len(), ChunkBuilder::default, |builder, strip| {
            self.bake_strip(source, strip, builder)
        })
    }

    fn bake_strip(
        &self,
        source: &dyn CellSource,
        strip: &[PageKey],
        builder: &mut ChunkBuilder,
    ) -> Result<Vec<(PageKey, Entry)>, Error> {
        let _span = tracing::debug_span!("bake_strip", x = strip[0].x, y = strip[0].y).entered();
        let reach = |key: PageKey| chunk_reach(self.base, key);
        let whole = reach(strip[0]).union(reach(strip[strip.len() - 1]));
        let mut is_read = false;
        let mut read_once = |patch: &mut Patch| {
            if std::mem::replace(&mut is_read, true) {
                return Ok(());
            }
            patch.reset(whole);
            source.read(patch).map_err(|error| Error::Source(error.into()))
        };
        let bake = |&key: &PageKey| {
            let cells = match source.fingerprint(reach(key)) {
                Some(fingerprint) => fingerprint,
                None => read_once(&mut builder.patch)
                    .map(|()| hash_cells(&builder.patch, reach(key)))?,
            };
            let inputs = self.chunk_inputs(key, cells);
            if let Some(entry) =
                self.reuse(key, inputs).filter(|_| self.reuse_triangles(key, inputs))
            {
                return Ok((key, entry));
            }
            read_once(&mut builder.patch)?;
            let measured =
                if builder.build(self.base, key, &source.meshes()) { Entry::MEASURED } else { 0 };
            self.store_triangles(source, key, &builder.patch)?;
            let place = builder.page.place(key, &self.base.paging, &self.base.recipe.blocked);
            let inputs = inputs & !Entry::MEASURED | measured;
            Ok((key, self.store(key, place, builder.page.words(), inputs)?))
        };
        strip.iter().map(bake).collect()
    }

    /// A hash of all that a chunk is computed from, given one of its `cells`.
    fn chunk_inputs(&self, key: PageKey, cells: u128) -> u128 {
        let (base, rect) = (self.base, self.base.paging.rect(key));
        let ends = rect.leaves().flat_map(|leaf| base.recipe.baked_ends(leaf));
        let links: Vec<_> =
            ends.map(|baked| (baked.end.id, &base.spec().links[baked.end.id.0 as usize])).collect();
        codec::fingerprint(&(self.settings, rect, chunk_reach(base, key), cells, links))
    }
}

/// Stands in for the fingerprint of a source that gives none. Empty rows are left out, so that
/// the layers which the patch happens to have make no difference.
fn hash_cells(patch: &Patch, area: Rect) -> u128 {
    let (first, width) = ((area.x0 - patch.rect().x0) as usize, area.width() as usize);
    let (mut hasher, mut bytes) = (XxHash3_128::new(), Vec::new());
    for layer in 0..patch.layers() {
        for y in area.y0..=area.y1 {
            let row = patch.terrain_row(y, layer).get(first..first + width).unwrap_or_default();
            let has_height = |x| patch.get(Cell { x, y, layer }).height.is_some();
            let first = Cell { x: area.x0, y, layer };
            let fits = |profile| patch.fit_row(profile, first).iter().take(width);
            let has_heights = || {
                patch.has_heights() && (area.x0..=area.x1).any(has_height)
                    || fits(0).any(|fit| fit.is_measured())
            };
            if row.iter().all(|terrain| terrain.0 == 0) && !has_heights() {
                continue;
            }
            bytes.clear();
            bytes.extend(y.to_le_bytes().into_iter().chain([layer]));
            if patch.has_details() {
                for x in area.x0..=area.x1 {
                    let values = values_of(patch.get(Cell { x, y, layer }));
                    bytes.extend_from_slice(bytemuck::cast_slice(&values));
                }
            } else {
                bytes.extend(row.iter().map(|terrain| terrain.0));
            }
            bytes.extend((0..patch.profiles()).flat_map(fits).flat_map(|fit| fit.0.to_le_bytes()));
            bytes.extend(patch.detail_rows(first).3.iter().take(width));
            hasher.write(&bytes);
        }
    }
    hasher.finish_128()
}
