//! Builds the leaves under changed geometry, on any thread.
//!
//! The baked meshes are taken off the baked cells, and all that stands there now is measured
//! together. Only the cells that a source or a missing part bears on are taken from the result.

use super::{Placed, paint};
use crate::base::Base;
use crate::format::{Cells, Gathered, Parts, RecordBuilder};
use crate::geometry::{Bodies, SAME_FLOOR, TriangleMesh, find_leaps, strip};
use crate::recipe::ProfileEnd;
use crate::{Error, ProfileId, Reader, Snapshot};
use nav_core::{Cell, Dir, LEAF_SIDE, Leaf, Patch, Rect, Surface};
use std::sync::Arc;

/// What a leaf has in place of its baked cells, jumps and drops.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Built {
    pub(crate) cells: Vec<u32>,
    pub(crate) leaps: Vec<ProfileEnd>,
}

/// A leaf that differs from the bake, and its parts if nothing else is changed there.
pub(crate) type RebuiltLeaf = (Arc<Built>, Parts);

/// One piece of work, with all that it needs to know of the ledger.
#[derive(Debug)]
pub(crate) struct Rebuild {
    /// The cells that may have changed.
    pub(crate) changed: Rect,
    /// Those near it, in order.
    pub(crate) sources: Vec<Arc<Placed>>,
    /// The removable parts near it that are gone, by their numbers.
    pub(crate) missing: Vec<u32>,
}

impl Rebuild {
    /// How far from changed cells a leaf may change.
    pub(crate) fn context(base: &Base) -> i32 {
        base.recipe.measured_halo + base.recipe.leap_halo
    }

    /// The leaves to build for `changed` cells, and the cells that bear on them.
    pub(crate) fn areas(changed: Rect, base: &Base) -> [Rect; 2] {
        let inside = |area: Rect| area.intersection(base.paging.bounds).unwrap_or(area);
        let Rect { x0, y0, x1, y1 } = inside(changed.grown(Self::context(base)));
        let whole = Cell::new(x0, y0).leaf().rect().union(Cell::new(x1, y1).leaf().rect());
        [whole, inside(whole.grown(Self::context(base)))]
    }

    /// Each leaf, with none if it is as it was baked.
    pub(crate) fn run(&self, base: &Arc<Base>) -> Result<Vec<(Leaf, Option<RebuiltLeaf>)>, Error> {
        let _span = tracing::debug_span!("rebuild", sources = self.sources.len()).entered();
        let (bodies, [leaves, wanted]) = (Bodies::of(base.spec()), Self::areas(self.changed, base));
        let parts = self.missing.iter().map(|&part| base.manifest.parts[part as usize - 1].1);
        let zones = self.sources.iter().map(|source| source.area).chain(parts);
        let zones: Vec<_> =
            zones.filter_map(|it| it.grown(bodies.influence()).intersection(wanted)).collect();
        let Some(around) = zones.iter().copied().reduce(Rect::union) else {
            return Ok(leaves.leaves().map(|leaf| (leaf, None)).collect());
        };
        let mut reader = Snapshot::baked(base.clone()).reader(ProfileId::DEFAULT);
        let (sources, standing, mut patch);
        let meshes = if let Some(generator) = base.generator.get() {
            sources = [generator.sources_near(wanted, base)?, self.sources.clone()].concat();
            patch = Patch::new(wanted.grown(bodies.border()));
            paint(&mut patch, None, &sources, &bodies)?
        } else {
            let mut gathered = Gathered::default();
            let reach = if base.recipe.leap_halo > 0 { wanted } else { around };
            base.gather_geometry(
                reach.grown(bodies.border() + bodies.influence() + 1),
                &mut gathered,
            )?;
            let mut measured = read_cells(around.grown(bodies.border()), &mut reader)?;
            let painted = strip(&mut measured, &gathered.mesh, &gathered.covered, &bodies);
            lay_bare(&gathered, &mut measured);
            standing = self.without_missing(gathered.mesh);
            paint(&mut measured, Some(&standing), &self.sources, &bodies)?;
            painted.restore(&mut measured);
            patch = read_cells(wanted, &mut reader)?;
            merge(&measured, &zones, &mut patch);
            [&standing].into_iter().chain(self.sources.iter().filter_map(|it| it.mesh())).collect()
        };
        patch.crop(wanted);
        let site =
            Site { base, patch: &patch, zones: &zones, meshes: &meshes, sources: &self.sources };
        site.build(leaves, &mut reader)
    }

    fn without_missing(&self, all: TriangleMesh) -> TriangleMesh {
        if self.missing.is_empty() {
            return all;
        }
        let mut mesh = TriangleMesh::default();
        mesh.vertices.clone_from(&all.vertices);
        let standing = all.triangles().iter().filter(|it| !self.missing.contains(&it.part));
        standing.for_each(|&triangle| mesh.push(triangle));
        mesh
    }
}

/// Cells that have been measured anew within some zones.
struct Site<'a> {
    base: &'a Base,
    patch: &'a Patch,
    zones: &'a [Rect],
    meshes: &'a [&'a TriangleMesh],
    sources: &'a [Arc<Placed>],
}

impl Site<'_> {
    fn build(
        &self,
        leaves: Rect,
        reader: &mut Reader,
    ) -> Result<Vec<(Leaf, Option<RebuiltLeaf>)>, Error> {
        let (recipe, is_generated) = (&self.base.recipe, self.base.generator.get().is_some());
        // The leaps from other leaves stay as they were baked, so that both ends agree.
        let has_new_leaps =
            |leaf: Leaf| is_generated || self.is_near(leaf, LEAF_SIDE + recipe.measured_halo);
        let origins =
            Vec::from_iter(leaves.grown(LEAF_SIDE).leaves().filter(|&it| has_new_leaps(it)));
        let found = find_leaps(self.patch, self.meshes, &origins, self.base.spec(), recipe);
        let (mut builder, mut built) = (RecordBuilder::default(), Vec::new());
        reader.wait_for(|reader| {
            for leaf in leaves.leaves() {
                if !self.is_near(leaf, Rebuild::context(self.base)) {
                    built.push((leaf, None));
                    continue;
                }
                let baked = reader.baked_record(leaf)?;
                let origin =
                    |it: &ProfileEnd| if it.end.leaves { it.end.here } else { it.end.there };
                let kept = recipe.leaps_in(baked).filter(|it| !has_new_leaps(origin(it).leaf()));
                let new = found.iter().copied().filter(|it| it.end.here.leaf() == leaf);
                let leaps: Vec<_> = kept.chain(new).collect();
                // Heights are rounded once, so only new ground gets a lattice of its own.
                let is_new = |it: &Arc<Placed>| {
                    it.mesh().is_none() && it.area.intersection(leaf.rect()).is_some()
                };
                let cells = Some(baked.cells())
                    .filter(|it| it.layers() > 0 && !self.sources.iter().any(is_new));
                let ends = [recipe.baked_ends(leaf), &leaps].concat();
                let parts = builder.build(self.patch, leaf, recipe, &ends, cells).clone();
                built.push((
                    leaf,
                    Some((Arc::new(Built { cells: parts[0].clone(), leaps }), parts)),
                ));
            }
            Ok(())
        })?;
        Ok(built)
    }

    fn is_near(&self, leaf: Leaf, margin: i32) -> bool {
        self.zones.iter().any(|zone| zone.intersection(leaf.rect().grown(margin)).is_some())
    }
}

fn read_cells(area: Rect, reader: &mut Reader) -> Result<Patch, Error> {
    let mut patch = Patch::new(area);
    reader.wait_for(|reader| {
        area.leaves().try_for_each(|leaf| {
            reader.baked_record(leaf).map(|it| it.cells().copy_into(leaf, &mut patch))
        })
    })?;
    Ok(patch)
}

/// Puts back the ground that the bake has kept under removable parts.
fn lay_bare(gathered: &Gathered, patch: &mut Patch) {
    for (leaf, part) in crate::change::split(patch.rect()) {
        let Some(words) = gathered.ground.get(&leaf) else { continue };
        for cell in (0..patch.layers()).flat_map(|layer| part.cells().map(move |it| it.on(layer))) {
            patch.set(cell, Surface::default());
            patch.unmeasure(cell);
        }
        Cells::new(words).copy_into(leaf, patch);
    }
}

/// Copies the `zones` of `new` over `old`. A column may have its floors on other layers in the two,
/// so a step across a zone's edge finds its floor again by height.
fn merge(new: &Patch, zones: &[Rect], old: &mut Patch) {
    let is_new = |column: Cell| zones.iter().any(|zone| zone.contains(column));
    let layers = old.layers().max(new.layers());
    let mut seams = Vec::new();
    for (zone, dir) in zones.iter().flat_map(|zone| [(zone, Dir::East), (zone, Dir::South)]) {
        let Rect { x0, y0, x1, y1 } = *zone;
        let edges = match dir {
            Dir::East => [x0 - 1, x1].map(|x| Rect::new(x, y0, x, y1)),
            _ => [y0 - 1, y1].map(|y| Rect::new(x0, y, x1, y)),
        };
        for column in
            edges.into_iter().flat_map(Rect::cells).filter(|&it| is_new(it) != is_new(it.step(dir)))
        {
            let [own, other] = if is_new(column) { [new, &*old] } else { [&*old, new] };
            let height = |patch: &Patch, layer| patch.get(column.step(dir).on(layer)).height;
            for (profile, layer) in
                (0..own.profiles()).flat_map(|it| (0..layers).map(move |layer| (it, layer)))
            {
                let fit = own.fit(profile, column.on(layer));
                let onward = fit.onward(dir).filter(|_| fit.is_measured());
                let Some(floor) = onward.and_then(|layer| height(own, layer)) else { continue };
                // A flat map has no heights, and lies at zero.
                let is_it = |&layer: &u8| {
                    height(other, layer)
                        .map_or(layer == 0 && floor == 0.0, |it| (it - floor).abs() <= SAME_FLOOR)
                };
                seams.push((
                    profile,
                    column.on(layer),
                    fit.leading(dir, (0..layers).find(is_it)),
                    dir,
                ));
            }
        }
    }
    if new.is_measured() {
        old.begin_measuring(new.profiles());
    }
    for cell in zones
        .iter()
        .flat_map(|zone| (0..layers).flat_map(|layer| zone.cells().map(move |it| it.on(layer))))
    {
        old.set(cell, new.get(cell));
        old.set_gradient(cell, new.gradient(cell));
        (0..old.profiles())
            .for_each(|profile| old.refit(profile, cell, |_| new.fit(profile, cell)));
    }
    for (profile, cell, fit, dir) in seams {
        old.refit(profile, cell, |own| own.leading(dir, fit.onward(dir)));
    }
}
