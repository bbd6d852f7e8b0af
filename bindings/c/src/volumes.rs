//! Upright solids that find their floors by themselves.

use crate::game::with_world;
use crate::memory::{Growing, growing, required, text};
use crate::space::points;
use crate::status::{Outcome, call};
use crate::{ObstacleId, Status, Vec3, WorldId};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use worldnav::{Role, Volume};

/// A volume's form.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VolumeShape {
    /// By `centre`, `extent` and `degrees`.
    Box,
    /// By `centre`, `radius` and `height`.
    Cylinder,
    /// By the `points` of its base, and its `height` above the highest of them.
    Prism,
}

/// What a volume does.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VolumeRole {
    /// It blocks the floors on which a body would meet it: a crate, a cart.
    Obstacle,
    /// It makes the floors in it dearer by `cost_factor`: a fire.
    Cost,
    /// It gives the floors in it the tag `name`, which affects only the filters that have it.
    Area,
    /// Its top is a floor of the terrain `name`: a drawbridge. This reads the chunks under it.
    Ground,
}

/// An upright solid. The fields that its shape and role don't name are not read.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VolumeOptions {
    /// The size of this struct.
    pub size: u32,
    /// Default: a box.
    pub shape: VolumeShape,
    /// Default: an obstacle.
    pub role: VolumeRole,
    /// Its middle.
    pub centre: Vec3,
    /// A box's whole length along each axis, before it is turned.
    pub extent: Vec3,
    /// A box's turn: from +Z towards +X if Y is up, and from +X towards +Y if Z is.
    pub degrees: f64,
    /// A cylinder's radius.
    pub radius: f64,
    /// The whole height of a cylinder or prism.
    pub height: f64,
    /// From 1 to 650. Default 1.
    pub cost_factor: f64,
    /// A tag or a terrain. It is copied.
    pub name: *const c_char,
    /// The corners of a prism's base, in order. They are copied.
    pub points: *const Vec3,
    /// Their number, up to 1,024.
    pub point_count: usize,
}

growing!(VolumeOptions, shape <= VolumeShape::Prism, role <= VolumeRole::Ground);

impl Default for VolumeOptions {
    fn default() -> Self {
        Self { size: Self::SIZE, cost_factor: 1.0, ..Self::ZERO }
    }
}

impl VolumeOptions {
    unsafe fn mapped(options: *const Self) -> Outcome<(Volume, Role)> {
        // SAFETY: the crate's contract.
        let given = required(unsafe { Self::read(options) }?, "options")?;
        let (centre, Self { degrees, radius, height, .. }) = (given.centre.into(), given);
        let volume = match given.shape {
            VolumeShape::Box => Volume::Cuboid { centre, size: given.extent.into(), degrees },
            VolumeShape::Cylinder => Volume::Cylinder { centre, radius, height },
            VolumeShape::Prism => {
                // SAFETY: the crate's contract.
                let base = unsafe { points(given.points, given.point_count, "points") }?;
                Volume::Prism { base, height }
            }
        };
        // SAFETY: the crate's contract.
        let name = || unsafe { text(given.name, "name") }.map(String::from);
        let role = match given.role {
            VolumeRole::Obstacle => Role::Obstacle,
            VolumeRole::Cost => Role::Cost(given.cost_factor),
            VolumeRole::Area => Role::Area(name()?),
            VolumeRole::Ground => Role::Ground(name()?),
        };
        Ok((volume, role))
    }
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_volume_options_init(
    out: *mut VolumeOptions,
    size: usize,
) -> Status {
    // SAFETY: the crate's contract.
    call(|| unsafe { VolumeOptions::default().write(out, size) })
}

/// Adds a volume, as of the next update or commit. `worldnav_obstacle_remove` takes it away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_volume_add(
    world: WorldId,
    options: *const VolumeOptions,
    out: Option<&mut MaybeUninit<ObstacleId>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let (volume, role) = unsafe { VolumeOptions::mapped(options) }?;
        required(out, "out")?.write(game.nav.add_volume(volume, role)?.into());
        Ok(())
    })
}

/// Moves or otherwise replaces a volume, which keeps its handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_volume_set(
    world: WorldId,
    id: ObstacleId,
    options: *const VolumeOptions,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let (volume, role) = unsafe { VolumeOptions::mapped(options) }?;
        Ok(game.nav.set_volume(id.into(), volume, role)?)
    })
}
