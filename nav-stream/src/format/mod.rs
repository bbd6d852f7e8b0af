//! The files of a world, as `docs/file-format.md` describes them.

mod cells;
mod cells_writer;
pub(crate) mod codec;
mod index;
mod lattice;
mod manifest;
mod page;
mod record;
mod triangles;
mod version_1;

pub(crate) use cells::{Cells, Layer};
pub(crate) use cells_writer::{CellsWriter, values_of};
pub(crate) use index::{Entry, FileId, FileRef};
pub(crate) use manifest::Manifest;
pub(crate) use page::{Page, PageWriter, Place};
pub(crate) use record::{
    LeafRecord, Parts, RecordBuilder, View, blocked_parts, graph_of, is_measured,
};

pub(crate) use triangles::{Gathered, GeometryFile};

#[cfg(target_endian = "big")]
compile_error!("worldnav reads little-endian words in place");
