//! A world's files, through Godot.

use godot::classes::FileAccess;
use godot::classes::file_access::ModeFlags;
use std::io;
use std::path::PathBuf;
use worldnav::nav_stream::{Blob, Storage, StreamConfig, World};
use worldnav::{Config, Error, Navigation, Threads};

pub(crate) fn open(folder: &str, memory_mb: u32, workers: u32) -> Result<Navigation, Error> {
    let memory = StreamConfig::with_memory((memory_mb as usize).saturating_mul(1 << 20));
    let world = World::open_with(GodotFolder(folder.into()), memory)?;
    Navigation::new(world, Config::with_threads(Threads::pool(workers as usize)))
}

pub(crate) fn has_world(folder: &str) -> bool {
    FileAccess::file_exists(&GodotFolder(folder.into()).file("manifest.bin"))
}

/// A folder that `FileAccess` can read: also `res://` inside an exported pack.
struct GodotFolder(String);

impl GodotFolder {
    fn file(&self, name: &str) -> String {
        let separator = if self.0.ends_with('/') { "" } else { "/" };
        format!("{}{separator}{name}", self.0)
    }
}

impl Storage for GodotFolder {
    fn read(&self, name: &str, limit: u64) -> io::Result<Blob> {
        let Some(mut file) = FileAccess::open(self.file(name).as_str(), ModeFlags::READ) else {
            return Err(io::Error::other(format!("{:?}", FileAccess::get_open_error())));
        };
        let length = file.get_length().min(limit).try_into().map_err(io::Error::other)?;
        Ok(Blob::copy_of(file.get_buffer(length).as_slice()))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.file(name).into()
    }
}
