//! A world's files, through Godot.

use godot::classes::FileAccess;
use godot::classes::file_access::ModeFlags;
use nav_stream::{Blob, Storage};
use std::io;
use std::path::PathBuf;

/// A folder that `FileAccess` can read: also `res://` inside an exported pack.
pub(crate) struct GodotFolder(pub(crate) String);

impl GodotFolder {
    fn file(&self, name: &str) -> String {
        let separator = if self.0.ends_with('/') { "" } else { "/" };
        format!("{}{separator}{name}", self.0)
    }
}

impl Storage for GodotFolder {
    fn read(&self, name: &str, limit: u64) -> io::Result<Blob> {
        let Some(mut file) = FileAccess::open(self.file(name).as_str(), ModeFlags::READ) else {
            return Err(io::Error::other(format!(
                "{:?} (an export holds a world only if its filters include *.bin)",
                FileAccess::get_open_error()
            )));
        };
        let length = file.get_length().min(limit).try_into().map_err(io::Error::other)?;
        Ok(Blob::copy_of(file.get_buffer(length).as_slice()))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.file(name).into()
    }
}
