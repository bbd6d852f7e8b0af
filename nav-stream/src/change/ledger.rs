//! The account of all changes, committed or not. Keeping it reads no chunk.

use super::leaves::Leaves;
use super::links::Links;
use super::raster::{Mask, Raster};
use super::runs::Runs;
use super::shape::validate_rect;
use super::sources::Sources;
use super::stamp::{self, Stamp};
use super::{
    Applied, Change, Effect, Obstacle, ObstacleId, split, validate_layer, validate_terrain,
};
use crate::base::Base;
use crate::error::require;
use crate::{Error, PageKey, Tag};
use hashbrown::HashSet;
use nav_core::{Cell, Leaf, Rect, Terrain};
use slotmap::SlotMap;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The most chunks that one change may generate.
const MAX_NEW_CHUNKS: u64 = 4096;

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    pub(crate) obstacles: SlotMap<ObstacleId, Obstacle>,
    pub(crate) links: Links,
    pub(crate) leaves: Leaves,
    pub(crate) sources: Sources,
    /// The chunks that are to be generated, which no commit has begun on.
    pub(crate) new_land: BTreeSet<PageKey>,
    /// Those of all areas that there are or have been.
    pub(super) tags: HashSet<Tag>,
    raster: Raster,
}

impl Ledger {
    /// Checks a change in full before it touches anything.
    pub(super) fn apply(&mut self, change: Change, base: &Base) -> Result<Applied, Error> {
        match change {
            Change::Edit { at, rows } => self.edit(at, &rows, base)?,
            Change::Fill { rect, layer, terrain } => {
                validate_edit(rect, layer, base.paging.bounds)?;
                validate_terrain(terrain, base.spec())?;
                self.rewrite(rect, |runs, area| runs.fill(area, layer, Some(terrain)));
            }
            Change::Revert { rect } => {
                validate_rect(rect)?;
                if let Some(rect) = rect.intersection(base.paging.bounds) {
                    self.rewrite(rect, |runs, area| {
                        (0..runs.layers()).for_each(|layer| runs.fill(area, layer, None));
                    });
                }
            }
            Change::AddObstacle(obstacle) => {
                obstacle.validate(base.spec())?;
                let id = self.obstacles.insert(obstacle);
                self.stamp(id, base);
                return Ok(Applied::Obstacle(id));
            }
            Change::MoveObstacle { id, shape } => {
                let Obstacle { effect, floors, .. } = *self.obstacle(id)?;
                self.set_obstacle(id, Obstacle { shape, effect, floors }, base)?;
            }
            Change::SetObstacle { id, obstacle } => self.set_obstacle(id, obstacle, base)?,
            Change::RemoveObstacle(id) => {
                self.unstamp(id, base)?;
                self.obstacles.remove(id);
            }
            Change::AddLink(link) => {
                return self.links.add(link, &mut self.leaves, base).map(Applied::Link);
            }
            Change::SetLink { id, link } => self.links.set(id, link, &mut self.leaves, base)?,
            Change::SwitchLink { id, enabled } => {
                self.links.switch(id, enabled, &mut self.leaves, base)?;
            }
            Change::RemoveLink(id) => self.links.remove(id, &mut self.leaves, base)?,
            Change::Reset => {
                self.obstacles.clear();
                self.links.clear();
                self.sources.clear(base);
                self.leaves.replace(Leaves::default());
            }
            Change::AddSource(source) => {
                return self.sources.add(source, base).map(Applied::Source);
            }
            Change::SetSource { id, source } => self.sources.set(id, source, base)?,
            Change::RemoveSource(id) => self.sources.remove(id, base)?,
            Change::SwitchPart { name, present } => {
                self.sources.switch_part(&name, present, base)?
            }
            Change::Generate { rect } => {
                let count = base.paging.count_in(0, rect);
                require!(base.generator.get().is_some(), "the world has no generator");
                require!(
                    count <= MAX_NEW_CHUNKS,
                    "that would generate {count} chunks; the most at once is {MAX_NEW_CHUNKS}"
                );
                self.new_land.extend(base.paging.pages_in(0, rect));
            }
        }
        Ok(Applied::Done)
    }

    /// Takes over the changes of `other` in place of its own.
    pub(crate) fn replace(&mut self, other: Self, base: &Base) {
        self.sources.replace(other.sources, base);
        self.new_land.extend(other.new_land);
        (self.obstacles, self.links) = (other.obstacles, other.links);
        self.tags.extend(other.tags);
        self.leaves.replace(other.leaves);
    }

    fn obstacle(&self, id: ObstacleId) -> Result<&Obstacle, Error> {
        self.obstacles.get(id).ok_or(Error::StaleHandle { kind: "obstacle", handle: id.to_bits() })
    }

    /// Files an obstacle under the leaves that it bears on.
    pub(crate) fn stamp(&mut self, id: ObstacleId, base: &Base) {
        let Obstacle { ref shape, effect, floors } = self.obstacles[id];
        if let Effect::Area { tag } = effect {
            self.tags.insert(tag);
        }
        let exact = (reach(effect, base) > 0).then(|| Arc::new(shape.clone()));
        for (leaf, (area, mask)) in self.footprint(id, base) {
            let stamp =
                Stamp { effect, floors, mask, outline: exact.clone().map(|shape| (shape, area)) };
            self.leaves.alter(leaf, area, |changes| {
                changes.set_stamp(stamp::key(id, effect), Some(stamp))
            });
        }
    }

    fn unstamp(&mut self, id: ObstacleId, base: &Base) -> Result<(), Error> {
        let key = stamp::key(id, self.obstacle(id)?.effect);
        for (leaf, (area, _)) in self.footprint(id, base) {
            self.leaves.alter(leaf, area, |changes| changes.set_stamp(key, None));
        }
        Ok(())
    }

    /// For each leaf, the cells that an obstacle bears on and those that it covers.
    fn footprint(&mut self, id: ObstacleId, base: &Base) -> BTreeMap<Leaf, (Rect, Mask)> {
        let (obstacle, bounds, mut leaves) =
            (&self.obstacles[id], base.paging.bounds, BTreeMap::new());
        let reach = reach(obstacle.effect, base);
        self.raster.cover(&obstacle.shape, bounds, |covered, area, mask| {
            for (leaf, near) in area.grown(reach).intersection(bounds).into_iter().flat_map(split) {
                let known = leaves.entry(leaf).or_insert((near, Mask::default()));
                *known = (known.0.union(near), if leaf == covered { mask } else { known.1 });
            }
        });
        leaves
    }

    pub(super) fn set_obstacle(
        &mut self,
        id: ObstacleId,
        new: Obstacle,
        base: &Base,
    ) -> Result<(), Error> {
        new.validate(base.spec())?;
        self.unstamp(id, base)?;
        self.obstacles[id] = new;
        self.stamp(id, base);
        Ok(())
    }

    fn edit(&mut self, at: Cell, rows: &[Vec<Terrain>], base: &Base) -> Result<(), Error> {
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        require!(width > 0, "the edit at {at} has no cells");
        let [width, height] = [width, rows.len()].map(|side| side.try_into().unwrap_or(u32::MAX));
        let rect = Rect::sized(at, width, height);
        validate_edit(rect, at.layer, base.paging.bounds)?;
        let highest = rows.iter().flatten().copied().max().unwrap_or_default();
        validate_terrain(highest, base.spec())?;
        self.rewrite(rect, |runs, area| {
            for y in area.y0..=area.y1 {
                let row = rows[(y - at.y) as usize].iter().skip((area.x0 - at.x) as usize);
                runs.rewrite(Cell { x: area.x0, y, ..at }, |cells| {
                    cells.iter_mut().zip(row).for_each(|(cell, &terrain)| *cell = Some(terrain));
                });
            }
        });
        Ok(())
    }

    /// Hands the edits of each leaf in `rect` to `rewrite`, with the part of `rect` in that leaf.
    fn rewrite(&mut self, rect: Rect, rewrite: impl Fn(&mut Runs, Rect)) {
        for (leaf, area) in split(rect) {
            self.leaves.alter(leaf, area, |changes| rewrite(&mut changes.runs, area));
        }
    }
}

/// The cells beyond those that it covers from which a body may touch an obstacle's exact shape.
fn reach(effect: Effect, base: &Base) -> i32 {
    let is_exact = base.recipe.is_measured && !matches!(effect, Effect::Cost { .. });
    let radii = base.recipe.rules.iter().filter(|_| is_exact).map(|rules| rules.clearance());
    radii.map(|radius| (radius + 0.5) as i32 + i32::from(radius < 0.5)).max().unwrap_or(0)
}

fn validate_edit(rect: Rect, layer: u8, bounds: Rect) -> Result<(), Error> {
    validate_rect(rect)?;
    let corners = |Rect { x0, y0, x1, y1 }| format!("[{x0}, {y0}] to [{x1}, {y1}]");
    require!(
        rect.union(bounds) == bounds,
        "the edit of {} reaches outside the world, which is {}",
        corners(rect),
        corners(bounds)
    );
    validate_layer(layer)
}
