//! Opening and closing a world.

use crate::game::{Game, Shared, WORLDS};
use crate::memory::{Growing, growing, required, text};
use crate::reader::HostStorage;
use crate::status::{Outcome, call};
use crate::{Reader, Status, WorldId};
use nav_agent::{NavigatorConfig, Threads};
use nav_stream::{Folder, Pack, Storage, StreamConfig, World};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::time::Duration;
use worldnav::Navigation;

/// How a world is opened.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct WorldOptions {
    /// The size of this struct.
    pub size: u32,
    /// Threads that search, up to 256. With none, updates search. Default 1.
    pub workers: u32,
    /// Threads that read files, up to 256. With none, updates read. Default 4.
    pub loaders: u32,
    /// The most requests that may be held, answered or not. Default 4,096.
    pub max_requests: u32,
    /// The most routes in the cache, up to 4,096. Default 256.
    pub cached_routes: u32,
    /// What needs a file fails after waiting this long. Default 10,000.
    pub load_timeout_ms: u32,
    /// The memory budget. Answers never depend on it. Default 256 MiB.
    pub memory_bytes: u64,
    /// Starts no threads: the engine's jobs call `worldnav_help_search` and `worldnav_help_load`.
    pub engine_jobs: bool,
    /// The same calls give the same results, whatever the threads and the disk. Updates then wait
    /// for the files that they need.
    pub lockstep: bool,
    /// Reads a folder's files instead of mapping them, for files that may change while it is open.
    pub plain_reads: bool,
}

growing!(WorldOptions, engine_jobs <= true, lockstep <= true, plain_reads <= true);

impl Default for WorldOptions {
    fn default() -> Self {
        let config = NavigatorConfig::default();
        let (workers, loaders) = match config.threads {
            Threads::Pool { workers, loaders } => (workers as u32, loaders as u32),
            _ => (0, 0),
        };
        Self {
            size: Self::SIZE,
            workers,
            loaders,
            max_requests: config.max_requests as u32,
            cached_routes: config.cache_routes as u32,
            load_timeout_ms: config.load_timeout.as_millis() as u32,
            memory_bytes: StreamConfig::default().memory_bytes as u64,
            engine_jobs: false,
            lockstep: false,
            plain_reads: false,
        }
    }
}

impl WorldOptions {
    fn config(&self) -> NavigatorConfig {
        let mut config = NavigatorConfig::with_threads(match (self.workers, self.loaders) {
            _ if self.engine_jobs => Threads::Engine,
            (0, 0) => Threads::None,
            (workers, loaders) => Threads::Pool { workers: workers as _, loaders: loaders as _ },
        });
        config.lockstep = self.lockstep;
        config.max_requests = self.max_requests as usize;
        config.cache_routes = self.cached_routes as usize;
        config.load_timeout = Duration::from_millis(self.load_timeout_ms.into());
        config
    }

    pub(crate) fn stream_config(&self) -> StreamConfig {
        StreamConfig::with_memory(self.memory_bytes.try_into().unwrap_or(usize::MAX))
    }

    fn open(&self, storage: impl Storage) -> Outcome<WorldId> {
        self.run(World::open_with(storage, self.stream_config())?)
    }

    pub(crate) fn run(&self, world: World) -> Outcome<WorldId> {
        let nav = Navigation::new(world.clone(), self.config())?;
        let helper = nav.navigator().helper();
        Ok(WORLDS.insert(Game::new(nav), Shared { world, helper }).into())
    }
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_world_options_init(
    out: *mut WorldOptions,
    size: usize,
) -> Status {
    // SAFETY: the crate's contract.
    call(|| unsafe { WorldOptions::default().write(out, size) })
}

/// Opens the baked world in a folder or a pack, and reads only its manifest. Either may lie
/// uncompressed in a zip archive: `base.apk!/assets/world.zip`. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_open(
    folder: *const c_char,
    options: *const WorldOptions,
    out: Option<&mut MaybeUninit<WorldId>>,
) -> Status {
    call(|| {
        let out = required(out, "out")?.write(WorldId::default());
        // SAFETY: the crate's contract.
        let (folder, options) = unsafe { (text(folder, "folder")?, WorldOptions::read(options)?) };
        let options = options.unwrap_or_default();
        let storage = if options.plain_reads { Folder::plain } else { Folder::mapped };
        *out = match Pack::is_at(folder) {
            true => options.open(Pack::open(folder)?)?,
            false => options.open(storage(folder))?,
        };
        Ok(())
    })
}

/// Opens a baked world through the host's reader, which is copied. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_open_reader(
    reader: Option<&Reader>,
    options: *const WorldOptions,
    out: Option<&mut MaybeUninit<WorldId>>,
) -> Status {
    // Taken first, so that every failure releases it.
    let storage = reader.map(|&reader| HostStorage::new(reader));
    call(|| {
        let out = required(out, "out")?.write(WorldId::default());
        // SAFETY: the crate's contract.
        let options = unsafe { WorldOptions::read(options) }?.unwrap_or_default();
        *out = options.open(required(storage, "reader")??)?;
        Ok(())
    })
}

/// Ends the world's threads and frees it. It waits for the reads that are under way, however long
/// they take. Its searchers go on working until they are destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_destroy(world: WorldId) -> Status {
    call(|| WORLDS.destroy(world.into()))
}
