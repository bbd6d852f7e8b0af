//! Memory mapping: the crate's only `unsafe`.

use memmap2::{Mmap, MmapOptions};
use std::fs::File;
use std::io;

/// Maps the first `length` bytes of `file`, and asks for them all to be read now.
#[expect(unsafe_code, reason = "mapping a file can't be made safe")]
pub(super) fn map(file: &File, length: usize) -> io::Result<Mmap> {
    // SAFETY: The bytes must not change while they are mapped. A bake writes each file once and
    // replaces a file only by unlinking it, and `Folder::mapped` asks the same of everyone else.
    unsafe { MmapOptions::new().len(length).populate().map(file) }
}

/// The unit that mappings take memory in: 16 KiB on Apple's chips and on newer Android devices.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library doesn't tell")]
pub(super) fn page_size() -> usize {
    // SAFETY: The call takes no pointer, and only reads a setting.
    let size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) };
    usize::try_from(size).unwrap_or(1).max(1)
}

/// Windows has pages of 4 KiB on every processor that it runs on.
#[cfg(not(unix))]
pub(super) fn page_size() -> usize {
    4096
}
