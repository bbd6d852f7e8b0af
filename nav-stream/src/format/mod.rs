//! The files of a world, as `docs/file-format.md` describes them.

mod cells;
pub(crate) mod codec;
mod index;
mod manifest;
mod page;
mod record;

pub(crate) use cells::values_of;
pub(crate) use index::{Entry, FileId, FileRef};
pub(crate) use manifest::Manifest;
pub(crate) use page::{Page, PageWriter, Place};
pub(crate) use record::{LeafRecord, RecordBuilder};

#[cfg(target_endian = "big")]
compile_error!("worldnav reads little-endian words in place");
