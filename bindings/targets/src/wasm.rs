//! The calls into the host, which is `run.js`.

use crate::Outcome;
use nav_stream::{StreamConfig, World};
use std::io;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Gives the length of the file, or -1, and copies it if `capacity` is enough.
    fn read_file(name: *const u8, name_length: usize, bytes: *mut u8, capacity: usize) -> isize;
    fn print_text(text: *const u8, length: usize);
}

pub(crate) fn open() -> Outcome<World> {
    Ok(World::open_with(read, StreamConfig::default())?)
}

fn read(name: &str) -> io::Result<Vec<u8>> {
    let copy = |bytes: &mut [u8]| {
        // SAFETY: the host stays inside both slices, and keeps neither.
        unsafe { read_file(name.as_ptr(), name.len(), bytes.as_mut_ptr(), bytes.len()) }
    };
    let length = usize::try_from(copy(&mut [])).map_err(|_| io::ErrorKind::NotFound)?;
    let mut bytes = vec![0; length];
    copy(&mut bytes);
    Ok(bytes)
}

pub(crate) fn print(text: &str) {
    // SAFETY: the host reads the text during the call only.
    unsafe { print_text(text.as_ptr(), text.len()) }
}
