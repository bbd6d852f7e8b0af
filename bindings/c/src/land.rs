//! Worlds that begin with no land, and generators that make it.

use crate::game::with_world;
use crate::handles::Table;
use crate::memory::{Growing, growing, optional_text, required};
use crate::status::{Outcome, call, call_anywhere, call_back};
use crate::{LandId, SourceOptions, Status, Vec3, WorldId, WorldOptions};
use nav_core::Up;
use nav_stream::World;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use worldnav::{Source, SourceError, WorldSpec};

/// The sources that each call of a generator has given so far.
static LANDS: Table<Vec<Source>> = Table::new("land");

/// A world without files, which has one profile. The body and the cells are in metres, as in
/// world.toml.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct EmptyWorld {
    /// The size of this struct.
    pub size: u32,
    /// Whether Z is up, or else Y.
    pub z_up: bool,
    /// One corner of the room for land, in engine units. Its height doesn't count.
    pub from: Vec3,
    /// The opposite one.
    pub to: Vec3,
    /// Default 1; 100 for Unreal.
    pub units_per_metre: f64,
    /// The side of a cell. Default 1.
    pub cell_size: f64,
    /// The room that the body keeps from walls. Default 0.
    pub radius: f64,
    /// The headroom that it needs. Default 1.8.
    pub height: f64,
    /// The steepest face that it stands on, in degrees. Default 45.
    pub max_slope: f64,
    /// The highest edge that it climbs. Default 0.4.
    pub max_step: f64,
    /// The highest ledge that it jumps down. Default 0: none.
    pub max_drop: f64,
    /// The widest gap that it jumps across. Default 0: none.
    pub max_jump: f64,
    /// The world's identity, which saves carry. It is copied. Default null: `world`.
    pub name: *const c_char,
}

growing!(EmptyWorld, z_up <= true);

impl Default for EmptyWorld {
    fn default() -> Self {
        let spec = WorldSpec::default();
        let nav_core::Body { radius, height, max_slope, max_step, .. } = spec.profiles[0].body;
        let (units_per_metre, cell_size) = (spec.space.units_per_metre, spec.cell_size);
        let size = Self::SIZE;
        Self { size, units_per_metre, cell_size, radius, height, max_slope, max_step, ..Self::ZERO }
    }
}

impl EmptyWorld {
    /// The description, and the extent.
    unsafe fn mapped(given: *const Self) -> Outcome<(WorldSpec, [[f64; 2]; 2])> {
        // SAFETY: the crate's contract.
        let given = required(unsafe { Self::read(given) }?, "empty")?;
        // SAFETY: the crate's contract.
        let name = unsafe { optional_text(given.name, "name") }?;
        let mut spec = name.map(WorldSpec::new).unwrap_or_default();
        (spec.cell_size, spec.space.units_per_metre) = (given.cell_size, given.units_per_metre);
        spec.space.up = if given.z_up { Up::Z } else { Up::Y };
        let body = &mut spec.profiles[0].body;
        (body.radius, body.height) = (given.radius, given.height);
        (body.max_slope, body.max_step) = (given.max_slope, given.max_step);
        (body.max_drop, body.max_jump) = (given.max_drop, given.max_jump);
        let level = |at: Vec3| [at.x, if given.z_up { at.y } else { at.z }];
        Ok((spec, [given.from, given.to].map(level)))
    }
}

/// The square of land that a generator is asked for: one chunk.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Plot {
    /// Takes its sources, during the call.
    pub land: LandId,
    /// Its column among all plots, for a seed.
    pub column: i32,
    /// And its row.
    pub row: i32,
    /// Its least coordinates on the level axes, with zero on the vertical one.
    pub corner: Vec3,
    /// Its side, in engine units.
    pub side: f64,
}

/// Makes the land of an empty world. Any thread may call it, and many at once.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Generator {
    /// Handed to each function.
    pub user: *mut c_void,
    /// Gives a plot its sources with `worldnav_land_add`: always the same, as it is asked again for
    /// land that was evicted. They may reach half a plot beyond their own. It may call the functions
    /// for geometry, and `worldnav_source_options_init`. After false it is asked again later.
    pub generate: Option<unsafe extern "C" fn(user: *mut c_void, plot: *const Plot) -> bool>,
    /// Called exactly once, after the last plot or when it is refused. It may be null.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

/// Owns a [`Generator`], and releases it when dropped.
struct HostGenerator(Generator);

// SAFETY: the host promises that any thread may call the generator.
unsafe impl Send for HostGenerator {}
// SAFETY: and that many may do so at once.
unsafe impl Sync for HostGenerator {}

impl HostGenerator {
    fn generate(&self, plot: worldnav::Plot, is_z_up: bool) -> Result<Vec<Source>, SourceError> {
        let worldnav::Plot { index: [column, row], corner: [x, along], side, .. } = plot;
        let corner = if is_z_up { [x, along, 0.0] } else { [x, 0.0, along] }.into();
        let (land, Generator { user, generate, .. }) = (LANDS.insert(Vec::new(), ()), self.0);
        let plot = Plot { land: land.into(), column, row, corner, side };
        // SAFETY: the host's function gets its own pointer, and a plot that outlives the call.
        let is_made =
            generate.is_some_and(|generate| call_back(|| unsafe { generate(user, &plot) }));
        let sources = LANDS.take(land).ok().flatten();
        sources.filter(|_| is_made).ok_or_else(|| "the host's generator has failed".into())
    }
}

impl Drop for HostGenerator {
    fn drop(&mut self) {
        if let Some(release) = self.0.release {
            // SAFETY: the host's function gets its own pointer, once.
            call_back(|| unsafe { release(self.0.user) });
        }
    }
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_empty_world_init(out: *mut EmptyWorld, size: usize) -> Status {
    // SAFETY: the crate's contract.
    call(|| unsafe { EmptyWorld::default().write(out, size) })
}

/// Opens a world with no land, for sources or a generator to fill. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_open_empty(
    empty: *const EmptyWorld,
    options: *const WorldOptions,
    out: Option<&mut MaybeUninit<WorldId>>,
) -> Status {
    call(|| {
        let out = required(out, "out")?.write(WorldId::default());
        // SAFETY: the crate's contract.
        let ((spec, extent), options) = unsafe {
            (EmptyWorld::mapped(empty)?, WorldOptions::read(options)?.unwrap_or_default())
        };
        *out = options.run(World::empty(spec, extent, options.stream_config())?)?;
        Ok(())
    })
}

/// Has a generator, which is copied, make an empty world's land round anchors and ahead of agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_set_generator(
    world: WorldId,
    generator: Option<&Generator>,
) -> Status {
    // Taken first, so that every failure releases it.
    let host = generator.map(|&generator| HostGenerator(generator));
    with_world(world, |game| {
        let (host, is_z_up) = (required(host, "generator")?, game.units.is_z_up());
        required(host.0.generate, "generator->generate")?;
        Ok(game.nav.set_generator(move |plot| host.generate(plot, is_z_up))?)
    })
}

/// In a generator: adds a source to the plot that it was asked for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_land_add(land: LandId, options: *const SourceOptions) -> Status {
    call_anywhere(|| {
        // SAFETY: the crate's contract.
        let source = unsafe { SourceOptions::mapped(options) }?;
        LANDS.with(land.into(), |sources| {
            sources.push(source);
            Ok(())
        })
    })
}

/// Generates the land within `radius` of a position and commits, as a loading screen would.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_generate(world: WorldId, position: Vec3, radius: f64) -> Status {
    with_world(world, |game| Ok(game.nav.generate(position.into(), radius)?))
}
