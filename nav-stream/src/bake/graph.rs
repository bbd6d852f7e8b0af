//! Bakes one level of the graph from the level below.

use super::{Level, Run};
use crate::format::{PageWriter, codec};
use crate::paging::Paging;
use crate::{Error, PageKey, ProfileId, Reader, Snapshot};
use nav_core::{Budget, LEAF_SIDE};
use nav_hpa::{Cluster, ParentBuilder};
use std::collections::BTreeSet;

/// Scratch for computing the words of graph pages.
#[derive(Debug)]
pub(crate) struct GraphBuilder {
    reader: Reader,
    parents: ParentBuilder,
    page: PageWriter,
}

impl GraphBuilder {
    /// Reads the level below each page from `snapshot`.
    pub(crate) fn new(snapshot: &Snapshot) -> Self {
        let reader = snapshot.reader(ProfileId::DEFAULT);
        Self { reader, parents: ParentBuilder::default(), page: PageWriter::default() }
    }

    pub(crate) fn build(&mut self, key: PageKey) -> Result<&PageWriter, Error> {
        let snapshot = self.reader.snapshot().clone();
        let paging = &snapshot.base().paging;
        self.page.start(paging.slots(key.level));
        for profile in snapshot.spec().profile_ids() {
            self.reader.rebind(&snapshot, profile);
            for id in Paging::clusters(key) {
                self.page.push(|out| {
                    if !paging.layout.holds(id) {
                        out.extend_from_slice(Cluster::EMPTY.words());
                        return Ok(());
                    }
                    self.parents.start(id);
                    self.reader
                        .wait_for(|reader| self.parents.step(reader, &mut Budget::unlimited(), out))
                })?;
            }
        }
        self.reader.release();
        Ok(&self.page)
    }
}

/// The pages one level above `pages`, sorted.
pub(crate) fn pages_above(paging: &Paging, pages: impl Iterator<Item = PageKey>) -> Vec<PageKey> {
    let above = pages.flat_map(|key| paging.pages_in(key.level + 1, paging.rect(key)));
    above.collect::<BTreeSet<_>>().into_iter().collect()
}

impl Run<'_> {
    /// `snapshot` must hold the level `below`.
    pub(super) fn bake_level_above(
        &self,
        below: &Level,
        snapshot: &Snapshot,
    ) -> Result<Level, Error> {
        let paging = &self.base.paging;
        let stored = below.iter().filter(|(_, entry)| entry.file.is_some());
        let pages = pages_above(paging, stored.map(|(&key, _)| key));
        let bake = |builder: &mut GraphBuilder, &key: &PageKey| {
            let inputs = self.graph_inputs(key, below);
            if let Some(entry) = self.reuse(key, inputs) {
                return Ok(vec![(key, entry)]);
            }
            let _span = tracing::debug_span!("bake_graph", page = %key).entered();
            let page = builder.build(key)?;
            let place = page.place(key, paging, &[Cluster::EMPTY.words()]);
            Ok(vec![(key, self.store(key, place, page.words(), inputs)?)])
        };
        self.bake_level(&pages, pages.len(), || GraphBuilder::new(snapshot), bake)
    }

    /// A hash of the files under a page and along its border.
    fn graph_inputs(&self, key: PageKey, below: &Level) -> u128 {
        let paging = &self.base.paging;
        let child_side = LEAF_SIDE << (2 * (key.level - 1));
        let read = paging.pages_in(key.level - 1, paging.rect(key).grown(child_side));
        let files: Vec<_> = read.map(|key| below.get(&key).and_then(|entry| entry.file)).collect();
        let place = (paging.bounds, paging.chunk_size(), key.level, key.x, key.y);
        codec::fingerprint(&(self.settings, place, files))
    }
}
