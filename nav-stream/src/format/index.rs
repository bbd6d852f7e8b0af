//! How one file refers to another: by its checksum, which is also its name.

use super::codec::Kind;
use serde::{Deserialize, Serialize};

/// Names a file by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId {
    pub(crate) kind: Kind,
    pub(crate) checksum: u128,
}

impl FileId {
    /// The folders in a world.
    pub(crate) const FOLDERS: [&str; 3] = ["chunks", "graph", "index"];

    /// What the cache knows a generated chunk by.
    pub(crate) fn generated(key: crate::PageKey) -> Self {
        Self { kind: Kind::Chunk, checksum: key.packed().into() }
    }

    /// The file's path within the world.
    pub(crate) fn name(self) -> String {
        let [chunks, graph, index] = Self::FOLDERS;
        let folder = match self.kind {
            Kind::Chunk | Kind::Geometry => chunks,
            Kind::Graph => graph,
            _ => index,
        };
        format!("{folder}/{:032x}.bin", self.checksum)
    }
}

/// What a file must be like to be the one that was baked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileRef {
    pub(crate) checksum: u128,
    pub(crate) length: u32,
}

impl FileRef {
    pub(crate) fn id(self, kind: Kind) -> FileId {
        FileId { kind, checksum: self.checksum }
    }
}

/// What an index page says of one chunk or graph page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Entry {
    /// None if nothing is there.
    pub(crate) file: Option<FileRef>,
    /// A hash of all that the page was computed from; 0 where no source reaches. The lowest bit is
    /// no part of it, and is [`MEASURED`](Self::MEASURED) instead.
    pub(crate) inputs: u128,
}

impl Entry {
    pub(crate) const WORDS: usize = 9;
    /// The chunk has measured surfaces.
    pub(crate) const MEASURED: u128 = 1;

    pub(crate) fn from_words(words: &[u32; Self::WORDS]) -> Self {
        let wide =
            |at: usize| bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[at..at + 4]));
        let file = FileRef { length: words[0], checksum: wide(1) };
        Self { file: (file.length > 0).then_some(file), inputs: wide(5) }
    }

    pub(crate) fn write(self, out: &mut Vec<u32>) {
        let file = self.file.unwrap_or(FileRef { checksum: 0, length: 0 });
        out.push(file.length);
        out.extend_from_slice(bytemuck::cast_slice(&[file.checksum, self.inputs]));
    }
}
