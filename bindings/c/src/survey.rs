//! What a world was baked with: its extent, and the things that have names.

use crate::game::{with_shared, with_world};
use crate::memory::{Growing, growing, required, text};
use crate::space::Units;
use crate::status::Failure;
use crate::{Area, Cell, LinkId, Status, Vec3, WorldId};
use nav_stream::World;
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// How a world lies in the engine.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct WorldInfo {
    /// The size of this struct.
    pub size: u32,
    /// The side of a chunk, in cells.
    pub chunk_size: u32,
    /// All outside is blocked.
    pub bounds: Area,
    /// The corner of cell 0, 0 at height 0.
    pub origin: Vec3,
    /// The side of a cell, in engine units.
    pub cell_size: f64,
    /// Whether Z is up, or else Y.
    pub z_up: bool,
    /// Whether rows run against their axis.
    pub flip_rows: bool,
}

growing!(WorldInfo, z_up <= true, flip_rows <= true);

/// Describes the world. `size` is `sizeof *out`. Needs no turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_info(
    world: WorldId,
    out: *mut WorldInfo,
    size: usize,
) -> Status {
    with_shared(world, |shared| {
        let (world, units) = (&shared.world, Units::of(shared.world.spec()));
        let info = WorldInfo {
            size: WorldInfo::SIZE,
            chunk_size: world.chunk_size(),
            bounds: world.bounds().into(),
            origin: world.spec().space.origin.into(),
            cell_size: units.cell,
            z_up: units.is_z_up(),
            flip_rows: world.spec().space.flip_rows,
        };
        // SAFETY: the crate's contract.
        unsafe { info.write(out, size) }
    })
}

/// The cell on layer 0 that lies under or over a position, passable or not. Unlike
/// `worldnav_snap` it reads no file. Needs no turn.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_cell_at(
    world: WorldId,
    position: Vec3,
    out: Option<&mut MaybeUninit<Cell>>,
) -> Status {
    with_shared(world, |shared| {
        let point = Units::of(shared.world.spec()).point(position)?;
        required(out, "out")?.write(point.cell().into());
        Ok(())
    })
}

fn unknown(kind: &str, name: &str) -> Failure {
    Status::NotFound.because(format_args!("the world has no {kind} named {name:?}"))
}

unsafe fn find<T>(
    world: WorldId,
    kind: &str,
    name: *const c_char,
    out: Option<&mut MaybeUninit<T>>,
    look_up: impl FnOnce(&World, &str) -> Option<T>,
) -> Status {
    with_shared(world, |shared| {
        // SAFETY: the crate's contract.
        let (name, out) = (unsafe { text(name, "name") }?, required(out, "out")?);
        out.write(look_up(&shared.world, name).ok_or_else(|| unknown(kind, name))?);
        Ok(())
    })
}

/// The number of a profile; `default` is 0. Needs no turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_find_profile(
    world: WorldId,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u8>>,
) -> Status {
    // SAFETY: the crate's contract.
    unsafe { find(world, "profile", name, out, |world, name| Some(world.profile(name)?.0)) }
}

/// The number of a terrain; `blocked`, `ground`, `swamp` and `water` are 0 to 3. Needs no turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_find_terrain(
    world: WorldId,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u8>>,
) -> Status {
    // SAFETY: the crate's contract.
    unsafe { find(world, "terrain", name, out, |world, name| Some(world.spec().terrain(name)?.0)) }
}

/// The cell of a marker. Needs no turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_find_marker(
    world: WorldId,
    name: *const c_char,
    out: Option<&mut MaybeUninit<Cell>>,
) -> Status {
    let look_up = |world: &World, name: &str| Some(world.spec().marker(name)?.at.into());
    // SAFETY: the crate's contract.
    unsafe { find(world, "marker", name, out, look_up) }
}

/// Where a marker is, on its floor. It reads the chunk there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_marker_position(
    world: WorldId,
    name: *const c_char,
    out: Option<&mut MaybeUninit<Vec3>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let (name, out) = (unsafe { text(name, "name") }?, required(out, "out")?);
        out.write(game.nav.marker(name)?.ok_or_else(|| unknown("marker", name))?.into());
        Ok(())
    })
}

/// The handle of a link that has a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_find_link(
    world: WorldId,
    name: *const c_char,
    out: Option<&mut MaybeUninit<LinkId>>,
) -> Status {
    // SAFETY: the crate's contract.
    unsafe { find(world, "link", name, out, |world, name| Some(world.link_named(name)?.into())) }
}
