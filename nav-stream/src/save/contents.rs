//! What a save holds, and the way from a ledger to it and back.

use super::Misfit;
use super::regrid::Regrid;
use crate::base::Base;
use crate::change::{Ledger, LinkKey, Run};
use crate::error::require;
use crate::{Effect, Error, Link, Obstacle, ObstacleId};
use hashbrown::HashMap;
use nav_core::{Cell, Leaf, LinkId, Rect, Space, Terrain};
use serde::{Deserialize, Serialize};
use slotmap::SlotMap;
use std::collections::BTreeMap;

/// The changes themselves, never the graph that came of them, so that they fit a later bake.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Contents {
    pub(super) world: String,
    /// The checksum of the bake that it was saved from.
    pub(super) bake: u128,
    bounds: Rect,
    cell_size: f64,
    space: Space,
    /// The names of the terrains, whose numbers a later bake may change.
    terrains: Vec<String>,
    /// Sorted by leaf.
    edits: Vec<(Leaf, Vec<Run>)>,
    obstacles: SlotMap<ObstacleId, Obstacle>,
    links: SlotMap<LinkKey, Link>,
    /// The baked links that were switched, as they were left.
    switched: Vec<(LinkId, Link)>,
    pub(super) extra: Vec<u8>,
}

impl Contents {
    pub(super) fn of(ledger: &Ledger, base: &Base, extra: &[u8]) -> Self {
        let edited = ledger.leaves.edits().filter(|(_, runs)| !runs.is_empty());
        let mut edits: Vec<_> = edited.map(|(leaf, runs)| (leaf, runs.to_vec())).collect();
        edits.sort_unstable_by_key(|(leaf, _)| *leaf);
        let spec = base.spec();
        let switched = ledger.links.switched.iter().map(|(&index, &enabled)| {
            (LinkId(index as u64), Link { enabled, ..spec.links[index].clone() })
        });
        Self {
            world: spec.name.clone(),
            bake: base.checksum,
            bounds: base.paging.bounds,
            cell_size: spec.cell_size,
            space: spec.space,
            terrains: spec.terrains.clone(),
            edits,
            obstacles: ledger.obstacles.clone(),
            links: ledger.links.added.clone(),
            switched: switched.collect(),
            extra: extra.to_vec(),
        }
    }

    /// Moves its obstacles and links onto the cells of `base`. False if there is no call to: with
    /// the same bounds in cells, the level itself has been moved or scaled, and they go with it.
    pub(super) fn regrid(&mut self, base: &Base) -> bool {
        let spec = base.spec();
        let (from, to) = ((self.space, self.cell_size), (spec.space, spec.cell_size));
        let is_comparable = self.world == spec.name && self.space.up == spec.space.up;
        if !is_comparable || from == to || self.bounds == base.paging.bounds {
            return false;
        }
        let regrid = Regrid::new(from, to);
        self.obstacles.values_mut().for_each(|obstacle| regrid.obstacle(obstacle));
        self.links.values_mut().for_each(|link| regrid.link(link));
        self.bounds = regrid.bounds(self.bounds);
        // Edits stay on their cells, which loading has to tell.
        if self.edits.is_empty() {
            (self.space, self.cell_size) = to;
        }
        true
    }

    /// A ledger of all that fits `base`. An error means that no world could have written this.
    pub(super) fn restore(&self, base: &Base) -> Result<(Ledger, Vec<Misfit>), Error> {
        let mut restorer =
            Restorer { saved: self, base, ledger: Ledger::default(), misfits: vec![] };
        let (saved, baked) = (self.cell_size, base.spec().cell_size);
        restorer.misfits.extend((saved != baked).then_some(Misfit::CellSize { saved, baked }));
        let (saved, baked) = (self.space, base.spec().space);
        restorer.misfits.extend((saved != baked).then_some(Misfit::Space { saved, baked }));
        restorer.edits()?;
        restorer.obstacles()?;
        restorer.links()?;
        restorer.switches()?;
        Ok((restorer.ledger, restorer.misfits))
    }

    fn terrain_name(&self, Terrain(id): Terrain) -> Result<&String, Error> {
        let name = self.terrains.get(usize::from(id));
        name.ok_or_else(|| Error::Invalid(format!("terrain {id} has no name")))
    }
}

struct Restorer<'a> {
    saved: &'a Contents,
    base: &'a Base,
    ledger: Ledger,
    misfits: Vec<Misfit>,
}

impl Restorer<'_> {
    fn edits(&mut self) -> Result<(), Error> {
        let (spec, bounds) = (self.base.spec(), self.base.paging.bounds);
        let terrains: Vec<_> = self.saved.terrains.iter().map(|name| spec.terrain(name)).collect();
        let (mut outside, mut lost) = (None, BTreeMap::new());
        require!(self.saved.edits.is_sorted_by(|a, b| a.0 < b.0), "its edits are out of order");
        for &(leaf, ref runs) in &self.saved.edits {
            let mut fitting = Vec::with_capacity(runs.len());
            for &run in runs {
                require!(run.lies_in(leaf), "an edit lies outside its leaf");
                let name = self.saved.terrain_name(run.terrain)?;
                let Some(terrain) = terrains[usize::from(run.terrain.0)] else {
                    *lost.entry(name).or_insert(0) += u64::from(run.len);
                    continue;
                };
                for cell in run.cells(leaf).filter(|&cell| !bounds.contains(cell)) {
                    let (cells, area) = outside.unwrap_or((0, Rect::from(cell)));
                    outside = Some((cells + 1, area.union(cell.into())));
                }
                let inside = run.rect(leaf).intersection(bounds);
                fitting.extend(inside.map(|area| (area, run.layer, terrain)));
            }
            self.ledger.leaves.alter(leaf, leaf.rect(), |changes| {
                for (area, layer, terrain) in fitting {
                    changes.runs.fill(area, layer, Some(terrain));
                }
            });
        }
        self.misfits.extend(outside.map(|(cells, area)| Misfit::EditsOutside { cells, area }));
        for (name, cells) in lost {
            self.misfits.push(Misfit::EditsOfLostTerrain { cells, terrain: name.clone() });
        }
        Ok(())
    }

    fn obstacles(&mut self) -> Result<(), Error> {
        let (spec, bounds) = (self.base.spec(), self.base.paging.bounds);
        self.ledger.obstacles = self.saved.obstacles.clone();
        for id in self.saved.obstacles.keys() {
            let obstacle = &mut self.ledger.obstacles[id];
            if let Effect::Ground { terrain, .. } = &mut obstacle.effect {
                let name = self.saved.terrain_name(*terrain)?;
                let Some(renumbered) = spec.terrain(name) else {
                    self.misfits.push(Misfit::GroundOfLostTerrain { id, terrain: name.clone() });
                    self.ledger.obstacles.remove(id);
                    continue;
                };
                *terrain = renumbered;
            }
            obstacle.validate(spec)?;
            let meets = |bounds| obstacle.shape.bounds().intersection(bounds).is_some();
            if meets(self.saved.bounds) && !meets(bounds) {
                self.misfits.push(Misfit::ObstacleOutside(id));
            }
            self.ledger.stamp(id, self.base);
        }
        Ok(())
    }

    fn links(&mut self) -> Result<(), Error> {
        let Ledger { links, leaves, .. } = &mut self.ledger;
        links.added = self.saved.links.clone();
        for (key, link) in &self.saved.links {
            link.validate(self.saved.bounds)?;
            if let Err(why) = links.set(key.id(), link.clone(), leaves, self.base) {
                links.discard(key);
                self.misfits.push(Misfit::LinkRemoved { id: key.id(), reason: why.to_string() });
            }
        }
        Ok(())
    }

    fn switches(&mut self) -> Result<(), Error> {
        let (baked, Ledger { links, leaves, .. }) = (&self.base.spec().links, &mut self.ledger);
        let by_identity: HashMap<_, _> =
            baked.iter().map(identity).zip((0..).map(LinkId)).collect();
        for (old_id, link) in &self.saved.switched {
            // Unnamed links can be alike in all that identifies them, so the old place goes first.
            let in_place = usize::try_from(old_id.0).ok().and_then(|index| baked.get(index));
            let in_place = in_place.filter(|baked| identity(baked) == identity(link));
            match in_place.map(|_| old_id).or_else(|| by_identity.get(&identity(link))) {
                Some(&id) => links.switch(id, link.enabled, leaves, self.base)?,
                None => self.misfits.push(Misfit::BakedLinkGone(link.clone())),
            }
        }
        Ok(())
    }
}

/// What a baked link is known by in another bake.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Name(&'a str),
    Place(Cell, Cell, Option<&'a str>),
}

fn identity(link: &Link) -> Identity<'_> {
    let place = Identity::Place(link.from, link.to, link.kind.as_deref());
    link.name.as_deref().map_or(place, Identity::Name)
}
