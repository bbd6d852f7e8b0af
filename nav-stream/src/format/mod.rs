//! The files of a world, as `docs/file-format.md` describes them.

mod cells;
mod cells_writer;
pub(crate) mod codec;
mod index;
mod lattice;
mod manifest;
mod page;
mod record;

pub(crate) use cells::Cells;
pub(crate) use cells_writer::values_of;
pub(crate) use index::{Entry, FileId, FileRef};
pub(crate) use manifest::Manifest;
pub(crate) use page::{Page, PageWriter, Place};
pub(crate) use record::{
    LeafRecord, Parts, RecordBuilder, View, blocked_parts, graph_of, is_measured,
};

#[cfg(target_endian = "big")]
compile_error!("worldnav reads little-endian words in place");
