//! A file's bytes, aligned so that they can be read as words in place.

use super::mapping::page_size;
use memmap2::Mmap;
use std::{fmt, io};

/// The content of a file, as a [`Storage`](crate::Storage) hands it out.
pub struct Blob(Memory);

enum Memory {
    Mapped(Mmap),
    Owned { words: Box<[u32]>, length: usize },
}

impl Blob {
    /// A copy of `bytes`.
    pub fn copy_of(bytes: &[u8]) -> Self {
        let mut words = zeroed(bytes.len());
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Self(Memory::Owned { words, length: bytes.len() })
    }

    /// `length` bytes that `fill` writes, which saves a copy.
    ///
    /// # Errors
    /// Whatever `fill` returns.
    pub fn filled(
        length: usize,
        fill: impl FnOnce(&mut [u8]) -> io::Result<()>,
    ) -> io::Result<Self> {
        let mut words = zeroed(length);
        fill(&mut bytemuck::cast_slice_mut(&mut words)[..length])?;
        Ok(Self(Memory::Owned { words, length }))
    }

    pub(super) fn mapped(mapping: Mmap) -> Self {
        Self(Memory::Mapped(mapping))
    }

    /// The content.
    pub fn bytes(&self) -> &[u8] {
        match &self.0 {
            Memory::Mapped(mapping) => mapping,
            Memory::Owned { words, length } => &bytemuck::cast_slice(words)[..*length],
        }
    }

    /// The content, whose length must be a multiple of 4.
    #[inline]
    pub(crate) fn words(&self) -> &[u32] {
        match &self.0 {
            Memory::Mapped(mapping) => bytemuck::cast_slice(mapping),
            Memory::Owned { words, .. } => words,
        }
    }

    pub(crate) fn is_mapped(&self) -> bool {
        matches!(self.0, Memory::Mapped(_))
    }

    /// The memory that it takes.
    pub(crate) fn footprint(&self) -> usize {
        let grain = if self.is_mapped() { page_size() } else { size_of::<u32>() };
        self.bytes().len().next_multiple_of(grain)
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (length, mapped) = (self.bytes().len(), self.is_mapped());
        f.debug_struct("Blob").field("length", &length).field("mapped", &mapped).finish()
    }
}

fn zeroed(bytes: usize) -> Box<[u32]> {
    vec![0; bytes.div_ceil(size_of::<u32>())].into()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use crate::{Folder, Storage};

    #[test]
    fn a_mapped_file_counts_with_the_systems_whole_pages() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("word"), [0; 4]).unwrap();
        let blob = Folder::mapped(folder.path()).read("word", 4).unwrap();
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let start = blob.bytes().as_ptr().addr();
        let end = maps.lines().find_map(|line| line.strip_prefix(&format!("{start:08x}-")));
        let end = usize::from_str_radix(end.unwrap().split(' ').next().unwrap(), 16).unwrap();
        assert_eq!(blob.footprint(), end - start);
    }
}
