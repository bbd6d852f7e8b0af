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
