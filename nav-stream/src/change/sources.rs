//! The account of sources and removable parts, and of the building that their changes call for.
//!
//! A change marks cells. A round then takes all that are marked, any threads build its pieces, and
//! one commit shows them together.

use crate::base::Base;
use crate::error::require;
use crate::geometry::Bodies;
use crate::sources::{Placed, Rebuild, RebuiltLeaf};
use crate::{Error, MAX_SOURCE_SIDE, Source, SourceId};
use hashbrown::HashMap;
use nav_core::{Cell, Leaf, Rect};
use slotmap::{SecondaryMap, SlotMap};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// Sources are filed, and large ones built, in squares of 2 to this power cells.
const BLOCK_SHIFT: u32 = 8;

/// A source, and its rank in the order of painting.
pub(crate) type Entry = (u64, Arc<Placed>);

#[derive(Debug, Default)]
pub(crate) struct Sources {
    pub(crate) handles: SlotMap<SourceId, ()>,
    pub(crate) all: SecondaryMap<SourceId, Entry>,
    /// The numbers of the parts that are gone, counted from 1.
    pub(crate) missing: BTreeSet<u32>,
    next_rank: u64,
    index: HashMap<Cell, Vec<SourceId>>,
    /// The cells that are to be built again, by the block of their corner.
    marked: BTreeMap<Cell, Rect>,
    /// What each source was before it was added or set, since the last round began.
    earlier: BTreeMap<SourceId, Option<Entry>>,
    /// Whether all were replaced since then.
    pub(super) is_replaced: bool,
    pub(super) round: Option<Arc<Round>>,
}

/// Each leaf of a piece, with none if it is as it was baked.
pub(super) type Piece = Vec<(Leaf, Option<RebuiltLeaf>)>;

#[derive(Debug)]
pub(super) struct Round {
    pub(super) pieces: Vec<(Rebuild, OnceLock<Result<Piece, Error>>)>,
    /// Whether it builds what has been loaded.
    pub(super) is_replaced: bool,
    begun: AtomicUsize,
    earlier: BTreeMap<SourceId, Option<Entry>>,
}

impl Round {
    /// Builds a piece that no thread has begun. False if there is none.
    pub(super) fn help(&self, base: &Arc<Base>) -> bool {
        let piece = self.pieces.get(self.begun.fetch_add(1, Ordering::Relaxed));
        piece.map(|(work, result)| result.get_or_init(|| work.run(base))).is_some()
    }

    /// Builds what is left, and waits for the pieces of other threads.
    pub(super) fn finish(&self, base: &Arc<Base>) {
        while self.help(base) {}
        self.pieces.iter().for_each(|(work, result)| _ = result.get_or_init(|| work.run(base)));
    }

    pub(super) fn needs_help(&self) -> bool {
        self.begun.load(Ordering::Relaxed) < self.pieces.len()
    }
}

impl Sources {
    pub(super) fn add(&mut self, source: Source, base: &Base) -> Result<SourceId, Error> {
        let (placed, id) = (admit(source, base)?, self.handles.insert(()));
        self.all.insert(id, (self.next_rank, placed));
        self.next_rank = self.next_rank.saturating_add(1);
        self.earlier.insert(id, None);
        self.file(id, base);
        Ok(id)
    }

    pub(super) fn set(&mut self, id: SourceId, source: Source, base: &Base) -> Result<(), Error> {
        let old = self.get(id)?.clone();
        if old.1.source != source {
            self.put(id, Some((old.0, admit(source, base)?)), base);
            self.earlier.entry(id).or_insert(Some(old));
        }
        Ok(())
    }

    pub(super) fn remove(&mut self, id: SourceId, base: &Base) -> Result<(), Error> {
        self.get(id)?;
        self.put(id, None, base);
        Ok(())
    }

    pub(crate) fn switch_part(
        &mut self,
        name: &str,
        is_present: bool,
        base: &Base,
    ) -> Result<(), Error> {
        let parts = &base.manifest.parts;
        let index = parts.iter().position(|(own, _)| own == name).ok_or_else(|| {
            let known = Vec::from_iter(parts.iter().map(|(name, _)| name).take(20));
            Error::Invalid(format!("the world has no removable part {name:?}, only {known:?}"))
        })?;
        let part = index as u32 + 1;
        if if is_present { self.missing.remove(&part) } else { self.missing.insert(part) } {
            self.mark(parts[index].1, base);
        }
        Ok(())
    }

    /// Takes over the sources and missing parts of `other`, whose handles it keeps.
    pub(super) fn replace(&mut self, other: Self, base: &Base) {
        let Self { handles, all, missing, .. } = other;
        let parts = self.missing.union(&missing).map(|&it| base.manifest.parts[it as usize - 1].1);
        let areas: Vec<_> = self.all.values().map(|(_, placed)| placed.area).chain(parts).collect();
        areas.into_iter().for_each(|area| self.mark(area, base));
        self.next_rank = all.values().map(|(rank, _)| rank.saturating_add(1)).max().unwrap_or(0);
        (self.handles, self.all, self.missing, self.index) =
            (handles, all, missing, HashMap::new());
        self.is_replaced =
            !(self.all.is_empty() && self.missing.is_empty() && self.marked.is_empty());
        self.earlier = self.all.keys().map(|id| (id, None)).collect();
        Vec::from_iter(self.all.keys()).into_iter().for_each(|id| self.file(id, base));
    }

    /// Removes all sources and brings back all parts, but lets no handle come back.
    pub(super) fn clear(&mut self, base: &Base) {
        self.handles.clear();
        let handles = std::mem::take(&mut self.handles);
        self.replace(Self { handles, ..Self::default() }, base);
    }

    pub(super) fn has_waiting(&self) -> bool {
        self.round.is_some() || !self.marked.is_empty()
    }

    /// Begins a round with all that is marked, unless one is under way.
    pub(super) fn begin_round(&mut self, base: &Base) {
        if self.round.is_some() || self.marked.is_empty() {
            return;
        }
        let (bodies, marked) = (Bodies::of(base.spec()), std::mem::take(&mut self.marked));
        let piece = |changed| {
            let reach =
                Rebuild::areas(changed, base)[1].grown(bodies.border() + bodies.influence());
            let is_near = |area: Rect| area.intersection(reach).is_some();
            let ids = blocks(reach).filter_map(|block| self.index.get(&block)).flatten();
            let near: BTreeMap<_, _> =
                ids.map(|&id| ((self.all[id].0, id), &self.all[id].1)).collect();
            let sources = near.into_values().filter(|it| is_near(it.area)).cloned().collect();
            let missing =
                self.missing.iter().filter(|&&it| is_near(base.manifest.parts[it as usize - 1].1));
            (Rebuild { changed, sources, missing: missing.copied().collect() }, OnceLock::new())
        };
        let pieces = marked.into_values().map(piece).collect();
        let (earlier, is_replaced) =
            (std::mem::take(&mut self.earlier), std::mem::take(&mut self.is_replaced));
        self.round =
            Some(Arc::new(Round { pieces, is_replaced, begun: AtomicUsize::new(0), earlier }));
    }

    /// Ends the round if all its pieces are built.
    ///
    /// After an error its cells are marked again. If the geometry itself is at fault, the sources
    /// that were added or set in that piece are taken back first.
    pub(super) fn end_round(&mut self, base: &Base) -> Result<Option<Arc<Round>>, Error> {
        let is_built =
            |round: &mut Arc<Round>| round.pieces.iter().all(|(_, it)| it.get().is_some());
        let Some(round) = self.round.take_if(is_built) else { return Ok(None) };
        let mut failures =
            round.pieces.iter().filter_map(|(work, it)| Some((work, it.get()?.as_ref().err()?)));
        let Some((work, error)) = failures.next() else { return Ok(Some(round)) };
        round.pieces.iter().for_each(|(work, _)| self.mark_exactly(work.changed));
        self.earlier.extend(round.earlier.clone());
        self.is_replaced |= round.is_replaced;
        let Error::Invalid(cause) = error else { return Err(error.clone()) };
        let is_here = |&id: &SourceId| {
            self.all
                .get(id)
                .is_some_and(|(_, own)| work.sources.iter().any(|it| Arc::ptr_eq(it, own)))
        };
        let mut culprits: Vec<_> = round.earlier.keys().copied().filter(is_here).collect();
        // A part that has come back has none, and the latest source makes room for it.
        let latest = self.all.keys().filter(is_here).max_by_key(|&id| self.all[id].0);
        culprits.extend(latest.filter(|_| round.earlier.is_empty()));
        for id in culprits {
            let earlier = self.earlier.remove(&id).flatten();
            self.put(id, earlier, base);
        }
        Err(Error::Invalid(format!(
            "{cause}; the sources that were added or moved there are taken back"
        )))
    }

    fn get(&self, id: SourceId) -> Result<&Entry, Error> {
        self.all.get(id).ok_or(Error::StaleHandle { kind: "source", handle: id.to_bits() })
    }

    /// Replaces or removes a source that is there.
    fn put(&mut self, id: SourceId, entry: Option<Entry>, base: &Base) {
        let area = self.all[id].1.area;
        self.mark(area, base);
        for block in blocks(area) {
            let ids = self.index.entry(block).or_default();
            ids.retain(|&other| other != id);
            if ids.is_empty() {
                self.index.remove(&block);
            }
        }
        let Some(entry) = entry else {
            self.handles.remove(id);
            return drop(self.all.remove(id));
        };
        self.all[id] = entry;
        self.file(id, base);
    }

    fn file(&mut self, id: SourceId, base: &Base) {
        let area = self.all[id].1.area;
        blocks(area).for_each(|block| self.index.entry(block).or_default().push(id));
        self.mark(area, base);
    }

    /// Marks the cells that geometry in `area` bears on.
    fn mark(&mut self, area: Rect, base: &Base) {
        let area = area.grown(Bodies::of(base.spec()).influence()).intersection(base.paging.bounds);
        area.into_iter().for_each(|area| self.mark_exactly(area));
    }

    /// A small area stays in one piece, so that its margins are measured only once.
    fn mark_exactly(&mut self, area: Rect) {
        let (side, is_small) =
            (1 << BLOCK_SHIFT, area.width().max(area.height()) >> BLOCK_SHIFT == 0);
        for block in blocks(area).take(if is_small { 1 } else { usize::MAX }) {
            let square =
                Rect::sized(Cell::new(block.x << BLOCK_SHIFT, block.y << BLOCK_SHIFT), side, side);
            let part = square.intersection(area).filter(|_| !is_small).unwrap_or(area);
            self.marked.entry(block).and_modify(|known| *known = known.union(part)).or_insert(part);
        }
    }
}

fn blocks(Rect { x0, y0, x1, y1 }: Rect) -> impl Iterator<Item = Cell> {
    let [x0, y0, x1, y1] = [x0, y0, x1, y1].map(|at| at >> BLOCK_SHIFT);
    Rect::new(x0, y0, x1, y1).cells()
}

/// Checks a source against the limits of play.
pub(crate) fn admit(source: Source, base: &Base) -> Result<Arc<Placed>, Error> {
    let (placed, transform) = (Placed::new(source, base.spec())?, base.spec().transform());
    let (area, bounds) = (placed.area, base.paging.bounds);
    let span = |Rect { x0, y0, x1, y1 }| {
        let corner =
            |x: i32, y: i32| transform.to_engine(nav_core::Point::new(x.into(), y.into()), 0.0);
        format!("{:.1?} to {:.1?}", corner(x0, y0), corner(x1 + 1, y1 + 1))
    };
    require!(
        area.width().max(area.height()) <= MAX_SOURCE_SIDE,
        "the source spans {} × {} cells; the most in play is {MAX_SOURCE_SIDE} on a side",
        area.width(),
        area.height()
    );
    // A heightfield ends on its last sample, which may lie in the next cell.
    require!(
        area.union(bounds.grown(1)) == bounds.grown(1),
        "the source spans {}, which reaches outside the world's {}; give the world a larger `extent`",
        span(area),
        span(bounds)
    );
    Ok(Arc::new(placed))
}
