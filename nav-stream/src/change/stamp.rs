//! What an obstacle does to the cells of one leaf.
//!
//! On maps and masks it takes the cells that it overlaps. On measured surfaces a body keeps its
//! radius from the shape itself, as it does from baked walls.

use super::raster::Mask;
use super::{Effect, Floors, ObstacleId, Shape};
use crate::base::Base;
use nav_core::{Cell, Dir, Fit, Obstruction, Patch, Point, Rect, Surface, Terrain};
use std::sync::Arc;

/// A floor that is no more than this many metres above laid ground counts as lying beneath it.
const FLUSH: f32 = 0.03;

/// A line that comes this near to a shape, in cells, meets it.
const TOUCHING: f64 = 0.02;

/// The part of an obstacle that bears on one leaf.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Stamp {
    pub(super) effect: Effect,
    pub(super) floors: Floors,
    pub(super) mask: Mask,
    /// In a measured world: the shape, and the cells from which a body may touch it.
    pub(super) outline: Option<(Arc<Shape>, Rect)>,
}

/// Sorts stamps into the order in which they are painted.
pub(super) type StampKey = (u8, Option<i32>, Terrain, ObstacleId);

pub(super) fn key(id: ObstacleId, effect: Effect) -> StampKey {
    // The bits of a float sort as it does, once those of a negative one are turned round.
    let sortable = |height: f32| {
        let bits = (height + 0.0).to_bits() as i32;
        bits ^ (bits >> 31 & i32::MAX)
    };
    match effect {
        Effect::Ground { terrain, height, .. } => (0, height.map(sortable), terrain, id),
        Effect::Cost { .. } => (1, None, Terrain::BLOCKED, id),
        Effect::Block => (2, None, Terrain::BLOCKED, id),
        Effect::Area { .. } => (3, None, Terrain::BLOCKED, id),
    }
}

impl Stamp {
    /// A number that most different stamps differ in.
    pub(super) fn digest(&self) -> u64 {
        let place = self
            .outline
            .as_ref()
            .map_or(0, |(shape, _)| shape.distance(Point::default()).to_bits());
        self.mask.0.iter().fold(place, |hash, &row| {
            (hash.rotate_left(7) ^ u64::from(row)).wrapping_mul(0x9E37_79B9)
        })
    }

    /// Paints `area`, which lies in the stamp's leaf.
    pub(super) fn paint(&self, area: Rect, patch: &mut Patch, base: &Base) {
        match self.effect {
            Effect::Ground { terrain, layer, height } => {
                let mut ground = Surface::of(terrain);
                ground.height = height;
                if let Some(height) = height.filter(|_| self.outline.is_some()) {
                    return self.lay_slab(area, (ground, height), layer, patch, base);
                }
                self.mask.visit(area, |cell| {
                    patch.set(cell.on(layer), ground);
                    patch.unmeasure(cell.on(layer));
                });
            }
            Effect::Cost { factor } => {
                let percent = ((factor - 1.0) * 100.0).round() as u16;
                self.alter(area, patch, true, |it| {
                    it.surcharge = it.surcharge.saturating_add(percent)
                });
            }
            Effect::Block => self.block(area, patch, base),
            Effect::Area { .. } => {}
        }
    }

    /// Closes the shape, whatever its own effect is.
    pub(super) fn block(&self, area: Rect, patch: &mut Patch, base: &Base) {
        self.alter(area, patch, false, |it| it.terrain = Terrain::BLOCKED);
        self.keep_clear(area, patch, base, |cell, surface, _| {
            self.floors.hold(cell.layer, surface)
        });
    }

    /// Alters the surfaces that the obstacle covers and stands on.
    fn alter(
        &self,
        area: Rect,
        patch: &mut Patch,
        measured_too: bool,
        alter: impl Fn(&mut Surface),
    ) {
        for layer in 0..patch.layers() {
            self.mask.visit(area, |cell| {
                let (cell, mut surface) = (cell.on(layer), patch.get(cell.on(layer)));
                let is_inside = || {
                    self.outline
                        .as_ref()
                        .is_none_or(|(shape, _)| shape.distance(cell.centre()) == 0.0)
                };
                if surface.terrain != Terrain::BLOCKED
                    && self.floors.hold(layer, surface)
                    && (measured_too || !patch.fit(0, cell).is_measured() || is_inside())
                {
                    alter(&mut surface);
                    patch.set(cell, surface);
                }
            });
        }
    }

    /// Keeps each profile's radius from the shape, on the measured surfaces where `is_wall`.
    fn keep_clear(
        &self,
        area: Rect,
        patch: &mut Patch,
        base: &Base,
        is_wall: impl Fn(Cell, Surface, usize) -> bool,
    ) {
        let Some((shape, near)) = &self.outline else { return };
        for column in near.intersection(area).into_iter().flat_map(Rect::cells) {
            let (centre, own) = (column.centre(), shape.distance(column.centre()));
            let distance = |dx: f64, dy: f64| {
                if dx + dy == 0.0 {
                    own
                } else {
                    shape.distance(Point::new(centre.x + dx, centre.y + dy))
                }
            };
            let is_parted =
                |dir: Dir| passes_between(shape, centre, own, column.step(dir).centre());
            let parted = [Dir::East, Dir::South].map(|dir| is_parted(dir).then_some(dir));
            let part =
                |fit: Fit| parted.iter().flatten().fold(fit, |fit, &dir| fit.leading(dir, None));
            for cell in (0..patch.layers()).map(|layer| column.on(layer)) {
                let surface = patch.get(cell);
                for (profile, rules) in base.recipe.rules.iter().enumerate() {
                    if surface.height.is_some()
                        && patch.fit(profile, cell).is_measured()
                        && is_wall(cell, surface, profile)
                    {
                        patch.refit(profile, cell, |fit| {
                            part(fit.clear_of(rules.clearance(), distance))
                        });
                    }
                }
            }
        }
    }

    /// Ground that is laid over a wall opens it. So the floor beside the ground no longer keeps from
    /// a wall that may lie under it, and finds what is left of that by cells, as it does a ledge.
    fn breach(&self, area: Rect, height: f32, patch: &mut Patch, base: &Base) {
        let Some((shape, near)) = &self.outline else { return };
        for column in near.intersection(area).into_iter().flat_map(Rect::cells) {
            let distance = shape.distance(column.centre());
            for cell in (0..patch.layers()).map(|layer| column.on(layer)) {
                let Some(floor) = patch.get(cell).height else { continue };
                for (profile, rules) in base.recipe.rules.iter().enumerate() {
                    let is_level = f64::from((floor - height).abs())
                        <= base.spec().profiles[profile].body.max_step;
                    patch.refit(profile, cell, |fit| {
                        let is_over_wall = fit.obstruction() == Some(Obstruction::Wall)
                            && distance <= rules.clearance() - fit.overlap();
                        if is_level && is_over_wall {
                            fit.cleared().obstructed(Obstruction::Edge, 0.0)
                        } else {
                            fit
                        }
                    });
                }
            }
        }
    }

    /// Lays ground that shares the room of each column with the floors over and under it.
    fn lay_slab(
        &self,
        area: Rect,
        (mut ground, height): (Surface, f32),
        layer: u8,
        patch: &mut Patch,
        base: &Base,
    ) {
        let body = |profile: usize| base.spec().profiles[profile].body;
        self.breach(area, height, patch, base);
        self.keep_clear(area, patch, base, |_, surface, profile| {
            let rise = f64::from(height - surface.height.unwrap_or(height));
            rise > body(profile).max_step + 1e-4 && rise < body(profile).height
        });
        self.mask.visit(area, |column| {
            let mut ceiling = f32::INFINITY;
            for cell in (0..patch.layers()).map(|other| column.on(other)) {
                let mut surface = patch.get(cell);
                let Some(floor) = surface.height else { continue };
                let (room, gap) = (surface.headroom.unwrap_or(f32::INFINITY), height - floor);
                if gap < -FLUSH {
                    ceiling = if cell.layer == layer { ceiling } else { ceiling.min(floor) };
                } else if gap < room {
                    ceiling = ceiling.min(floor + room);
                    surface.headroom = Some(gap.max(0.0));
                    patch.set(cell, surface);
                    for profile in (0..patch.profiles()).filter(|&it| gap < body(it).height as f32)
                    {
                        patch.refit(profile, cell, |fit| {
                            if fit.is_measured() {
                                fit.obstructed(Obstruction::Low, 0.0)
                            } else {
                                fit
                            }
                        });
                    }
                }
            }
            ground.headroom = Some(ceiling - height);
            patch.set(column.on(layer), ground);
            patch.unmeasure(column.on(layer));
        });
    }
}

/// Whether `shape` lies across the line between two neighbouring centres, and covers neither. The
/// floor ends there, as it does at a baked wall. `clear` is its distance from the first.
fn passes_between(shape: &Shape, from: Point, clear: f64, to: Point) -> bool {
    if clear == 0.0 || clear >= 1.0 || shape.distance(to) == 0.0 {
        return false;
    }
    // Nothing is nearer than the distance at a point, so the next point may lie that far on.
    let mut along = clear;
    while along < 1.0 {
        match shape.distance(from.towards(to, along)) {
            ..TOUCHING => return true,
            clear => along += clear,
        }
    }
    false
}
