//! Geometry in play.

use crate::game::with_world;
use crate::geometry::GEOMETRIES;
use crate::memory::{Growing, growing, optional_text, required, text};
use crate::status::{Outcome, call_anywhere};
use crate::{GeometryId, SourceId, Status, Vec3, WorldId};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use worldnav::Source;

/// A geometry in its place. Heightfields and tiles are the ground, and all else stands on that.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SourceOptions {
    /// The size of this struct.
    pub size: u32,
    /// What it is.
    pub geometry: GeometryId,
    /// Where the geometry's origin lies.
    pub position: Vec3,
    /// What a unit along its X becomes, turned and scaled. Default: the same.
    pub x_axis: Vec3,
    /// And along its Y.
    pub y_axis: Vec3,
    /// And along its Z.
    pub z_axis: Vec3,
    /// A heightfield is water below this value of the vertical axis. Default: minus infinity.
    pub water_level: f64,
    /// What its floors are made of. It is copied. Default null: `ground`.
    pub terrain: *const c_char,
}

growing!(SourceOptions);

impl Default for SourceOptions {
    fn default() -> Self {
        Self {
            size: Self::SIZE,
            x_axis: [1.0, 0.0, 0.0].into(),
            y_axis: [0.0, 1.0, 0.0].into(),
            z_axis: [0.0, 0.0, 1.0].into(),
            water_level: f64::NEG_INFINITY,
            ..Self::ZERO
        }
    }
}

impl SourceOptions {
    pub(crate) unsafe fn mapped(options: *const Self) -> Outcome<Source> {
        // SAFETY: the crate's contract.
        let given = required(unsafe { Self::read(options) }?, "options")?;
        let mut source = Source::new(GEOMETRIES.slot(given.geometry.into())?.shared.clone());
        let columns = [given.x_axis, given.y_axis, given.z_axis, given.position];
        source.transform = [0, 1, 2].map(|row| columns.map(|it| <[f64; 3]>::from(it)[row]));
        source.water_level = Some(given.water_level).filter(|&it| it != f64::NEG_INFINITY);
        // SAFETY: the crate's contract.
        Ok(match unsafe { optional_text(given.terrain, "terrain") }? {
            Some(terrain) => source.of(terrain),
            None => source,
        })
    }
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_source_options_init(
    out: *mut SourceOptions,
    size: usize,
) -> Status {
    // SAFETY: the crate's contract.
    call_anywhere(|| unsafe { SourceOptions::default().write(out, size) })
}

/// Adds geometry. The loaders build it, and it takes effect in a later update or at the next commit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_source_add(
    world: WorldId,
    options: *const SourceOptions,
    out: Option<&mut MaybeUninit<SourceId>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let (out, source) = (required(out, "out")?, unsafe { SourceOptions::mapped(options) }?);
        out.write(game.nav.add_source(source)?.into());
        Ok(())
    })
}

/// Moves or otherwise replaces a source, which keeps its handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_source_set(
    world: WorldId,
    id: SourceId,
    options: *const SourceOptions,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let source = unsafe { SourceOptions::mapped(options) }?;
        Ok(game.nav.set_source(id.into(), source)?)
    })
}

/// Removes a source.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_source_remove(world: WorldId, id: SourceId) -> Status {
    with_world(world, |game| Ok(game.nav.remove_source(id.into())?))
}

/// Takes away a baked part that was marked `removable`, or brings it back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_part_switch(
    world: WorldId,
    name: *const c_char,
    present: bool,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let name = unsafe { text(name, "name") }?;
        Ok(game.nav.switch_part(name, present)?)
    })
}

/// Tells whether any source or part has yet to take effect.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_is_building(
    world: WorldId,
    out: Option<&mut MaybeUninit<bool>>,
) -> Status {
    with_world(world, |game| {
        required(out, "out")?.write(game.world().is_building());
        Ok(())
    })
}
