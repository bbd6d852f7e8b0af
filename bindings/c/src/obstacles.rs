//! Shapes that block cells, make them dearer, or lay ground over them.

use crate::game::with_world;
use crate::memory::{Buffer, Growing, array, growing, required};
use crate::space::{Units, checked_layer};
use crate::status::{Outcome, call};
use crate::{Area, ObstacleId, Status, Vec3, WorldId};
use nav_core::Terrain;
use nav_stream::{Change, Effect, Floors, Obstacle, Shape};
use std::mem::MaybeUninit;

/// An obstacle's outline, as seen from above. It covers each cell that it overlaps.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObstacleShape {
    /// By `centre`, `direction`, `length` and `width`.
    Box,
    /// By `centre` and `radius`.
    Circle,
    /// By `points`.
    Polygon,
}

/// What an obstacle does to its cells.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObstacleEffect {
    /// Makes them impassable.
    Block,
    /// Makes them dearer by `cost_factor`.
    Cost,
    /// Lays `terrain` on `layer` at the height `top`, or without a height if that is infinite.
    Ground,
}

/// An obstacle that is told its floors. A volume finds them by itself.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ObstacleOptions {
    /// The size of this struct.
    pub size: u32,
    /// Default: a box.
    pub shape: ObstacleShape,
    /// Default: it blocks.
    pub effect: ObstacleEffect,
    /// What laid ground is made of. Default 1: ground.
    pub terrain: u8,
    /// The one layer that it is on. Default -1: those between `bottom` and `top`, or 0 for ground.
    pub layer: i32,
    /// The middle of a box or circle. Its height doesn't count.
    pub centre: Vec3,
    /// Which way a box's length points. Default: along X.
    pub direction: Vec3,
    /// A box's whole extent along `direction`.
    pub length: f64,
    /// A box's whole extent across it.
    pub width: f64,
    /// A circle's radius.
    pub radius: f64,
    /// It is on no floor below this value of the vertical axis. Default: minus infinity.
    pub bottom: f64,
    /// Nor on one above this. Default: infinity.
    pub top: f64,
    /// From 1 to 650. Default 1.
    pub cost_factor: f64,
    /// A polygon's corners, in order. They are copied.
    pub points: *const Vec3,
    /// Their number, up to 1,024.
    pub point_count: usize,
}

growing!(ObstacleOptions, shape <= ObstacleShape::Polygon, effect <= ObstacleEffect::Ground);

impl Default for ObstacleOptions {
    fn default() -> Self {
        Self {
            size: Self::SIZE,
            shape: ObstacleShape::Box,
            effect: ObstacleEffect::Block,
            terrain: Terrain::GROUND.0,
            layer: -1,
            centre: Vec3::default(),
            direction: [1.0, 0.0, 0.0].into(),
            length: 0.0,
            width: 0.0,
            radius: 0.0,
            bottom: f64::NEG_INFINITY,
            top: f64::INFINITY,
            cost_factor: 1.0,
            points: std::ptr::null(),
            point_count: 0,
        }
    }
}

impl ObstacleOptions {
    unsafe fn obstacle(options: *const Self, units: &Units) -> Outcome<Obstacle> {
        // SAFETY: the crate's contract.
        let options = required(unsafe { Self::read(options) }?, "options")?;
        let shape = match options.shape {
            ObstacleShape::Box => {
                let direction = units.offset(options.direction)?;
                Shape::Box {
                    centre: units.point(options.centre)?,
                    size: [options.length / units.cell, options.width / units.cell],
                    angle: libm::atan2(direction.y, direction.x),
                }
            }
            ObstacleShape::Circle => Shape::Circle {
                centre: units.point(options.centre)?,
                radius: options.radius / units.cell,
            },
            ObstacleShape::Polygon => {
                // SAFETY: the crate's contract.
                let points = unsafe { array(options.points, options.point_count, "points") }?;
                Shape::Polygon(
                    points.iter().map(|&point| units.point(point)).collect::<Outcome<_>>()?,
                )
            }
        };
        let (effect, floors) = options.effect_and_floors(units)?;
        Ok(Obstacle::new(shape).with_effect(effect).on(floors))
    }

    fn effect_and_floors(&self, units: &Units) -> Outcome<(Effect, Floors)> {
        let layer = (self.layer != -1).then(|| checked_layer(self.layer)).transpose()?;
        // A recording has no way to write infinity.
        let metres = |up| (units.height(up) as f32).clamp(f32::MIN, f32::MAX);
        let floors = match layer {
            Some(layer) => Floors::Layer(layer),
            None if (self.bottom, self.top) == (f64::NEG_INFINITY, f64::INFINITY) => Floors::All,
            None => Floors::Heights { min: metres(self.bottom), max: metres(self.top) },
        };
        Ok(match self.effect {
            ObstacleEffect::Block => (Effect::Block, floors),
            ObstacleEffect::Cost => (Effect::Cost { factor: self.cost_factor }, floors),
            ObstacleEffect::Ground => {
                let (terrain, layer) = (Terrain(self.terrain), layer.unwrap_or(0));
                let height = (!self.top.is_infinite()).then(|| metres(self.top));
                (Effect::Ground { terrain, layer, height }, Floors::All)
            }
        })
    }
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_obstacle_options_init(
    out: *mut ObstacleOptions,
    size: usize,
) -> Status {
    // SAFETY: the crate's contract.
    call(|| unsafe { ObstacleOptions::default().write(out, size) })
}

/// Adds an obstacle. Like every change, it counts from the next update or commit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_obstacle_add(
    world: WorldId,
    options: *const ObstacleOptions,
    out: Option<&mut MaybeUninit<ObstacleId>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let obstacle = unsafe { ObstacleOptions::obstacle(options, &game.units) }?;
        required(out, "out")?.write(game.cells().add_obstacle(obstacle)?.into());
        Ok(())
    })
}

/// Moves or otherwise replaces an obstacle, which keeps its handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_obstacle_set(
    world: WorldId,
    obstacle: ObstacleId,
    options: *const ObstacleOptions,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let replacement = unsafe { ObstacleOptions::obstacle(options, &game.units) }?;
        game.order(Change::SetObstacle { id: obstacle.into(), obstacle: replacement })
    })
}

/// Removes an obstacle or a volume.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_obstacle_remove(world: WorldId, obstacle: ObstacleId) -> Status {
    with_world(world, |game| Ok(game.nav.remove_volume(obstacle.into())?))
}

/// An obstacle that a world has.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ObstacleInfo {
    /// Its handle.
    pub id: ObstacleId,
    /// The rectangle round its cells.
    pub bounds: Area,
}

/// Lists every obstacle, committed or not, such as those that a load has brought back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_obstacles(
    world: WorldId,
    buffer: *mut ObstacleInfo,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    let describe = |(id, obstacle): (nav_stream::ObstacleId, Obstacle)| ObstacleInfo {
        id: id.into(),
        bounds: obstacle.shape.bounds().into(),
    };
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        buffer.finish(game.world().obstacles().into_iter().map(describe))
    })
}
