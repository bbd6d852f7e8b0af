//! The numbers in a glTF file's buffers, which may be quantised, sparse or compressed with meshopt.

use super::document::{Accessor, Root, View, item};
use crate::import::error::{Result, ensure, fault};
use crate::import::mesh::{MAX_TRIANGLES, too_many_triangles};
use crate::import::text;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use meshoptimizer_rs::codec::{self, Filter, Mode};
use meshoptimizer_rs::{Limits, Workspace};
use std::cell::OnceCell;
use std::path::Path;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

type Lazy = OnceCell<Result<Vec<u8>>>;

/// A buffer is read, and a view is unpacked, when geometry first needs it.
pub(super) struct Buffers<'a> {
    root: &'a Root,
    path: &'a Path,
    blob: Option<&'a [u8]>,
    buffers: Vec<Lazy>,
    views: Vec<Lazy>,
}

/// How one number is stored.
#[derive(Clone, Copy)]
pub(super) struct Component {
    size: usize,
    read: fn(&[u8]) -> f64,
    /// What stands for 1 in a normalised accessor.
    one: f64,
}

impl Component {
    pub(super) fn of(code: u32) -> Option<Self> {
        let (size, read, one): (_, fn(&[u8]) -> f64, _) = match code {
            5120 => (1, |b| b[0].cast_signed().into(), 127.0),
            5121 => (1, |b| b[0].into(), 255.0),
            5122 => (2, |b| i16::from_le_bytes([b[0], b[1]]).into(), 32767.0),
            5123 => (2, |b| u16::from_le_bytes([b[0], b[1]]).into(), 65535.0),
            5125 => (4, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), 1.0),
            5126 => (4, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), 1.0),
            _ => return None,
        };
        Some(Self { size, read, one })
    }

    pub(super) fn normalise(self, values: &mut [f64]) {
        if self.one > 1.0 {
            values.iter_mut().for_each(|value| *value = (*value / self.one).max(-1.0));
        }
    }
}

impl<'a> Buffers<'a> {
    /// `blob` is the binary part of a GLB.
    pub(super) fn new(root: &'a Root, blob: Option<&'a [u8]>, path: &'a Path) -> Self {
        let [buffers, views] =
            [root.buffers.len(), root.buffer_views.len()].map(|count| vec![Lazy::new(); count]);
        Self { root, path, blob, buffers, views }
    }

    /// The elements of an accessor with `N` components.
    pub(super) fn read<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>> {
        Ok(self.read_flat(index, N)?.as_chunks().0.to_vec())
    }

    fn read_flat(&self, index: usize, width: usize) -> Result<Vec<f64>> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let invalid =
            || fault!("accessor {index} has the wrong type or length; export the file again");
        let component = Component::of(accessor.component_type).ok_or_else(invalid)?;
        let counted = |count: u64| {
            (count <= 3 * MAX_TRIANGLES as u64)
                .then_some(count as usize)
                .ok_or_else(too_many_triangles)
        };
        let count = counted(accessor.count)?;
        let mut values = match (accessor.shape.as_str(), width) {
            ("SCALAR", 1) | ("VEC3", 3) | ("VEC4", 4) | ("MAT4", 16) => {
                match accessor.buffer_view {
                    Some(_) => self.read_run(accessor, component, count, width)?,
                    // It is all zeros, and no data vouches for its length.
                    None if count * width <= MAX_TRIANGLES => vec![0.0; count * width],
                    None => return Err(invalid()),
                }
            }
            _ => return Err(invalid()),
        };
        if let Some(sparse) = &accessor.sparse {
            let narrow = Component::of(sparse.indices.component_type).ok_or_else(invalid)?;
            let places = self.read_run(&sparse.indices, narrow, counted(sparse.count)?, 1)?;
            let changed = self.read_run(&sparse.values, component, places.len(), width)?;
            for (place, element) in places.into_iter().zip(changed.chunks(width)) {
                values
                    .chunks_mut(width)
                    .nth(place as usize)
                    .ok_or_else(invalid)?
                    .copy_from_slice(element);
            }
        }
        if accessor.normalized {
            component.normalise(&mut values);
        }
        Ok(values)
    }

    fn read_run(
        &self,
        run: &Accessor,
        component: Component,
        count: usize,
        width: usize,
    ) -> Result<Vec<f64>> {
        let index = run
            .buffer_view
            .ok_or_else(|| fault!("an accessor has no data; export the file again"))?;
        let bytes = self.view(index)?.get(run.byte_offset..).unwrap_or_default();
        let size = width * component.size;
        let stride = self.root.buffer_views[index].byte_stride.unwrap_or(0).max(size);
        let elements = bytes.chunks(stride).take(count).filter_map(|element| element.get(..size));
        let values: Vec<_> = elements
            .flat_map(|element| element.chunks(component.size))
            .map(component.read)
            .collect();
        ensure!(
            values.len() == count * width,
            "buffer view {index} is cut short; export the file again"
        );
        Ok(values)
    }

    pub(super) fn view(&self, index: usize) -> Result<&[u8]> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let Some(packed) = &view.extensions.meshopt else { return self.stored(view, index) };
        let unpack = || {
            unpack_meshopt(packed, self.stored(packed, index)?).map_err(|error| {
                fault!("the meshopt data of buffer view {index} can't be read ({error}); export the file again")
            })
        };
        self.views[index].get_or_init(unpack).as_deref().map_err(Clone::clone)
    }

    fn stored(&self, view: &View, index: usize) -> Result<&[u8]> {
        let buffer = match (&item(&self.root.buffers, view.buffer, "buffer")?.uri, self.blob) {
            (Some(uri), _) => self.buffers[view.buffer]
                .get_or_init(|| self.load(uri))
                .as_deref()
                .map_err(Clone::clone)?,
            (None, Some(blob)) if view.buffer == 0 => blob,
            _ => return Err(fault!("buffer {} has no data; export the file again", view.buffer)),
        };
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        bytes.ok_or_else(|| fault!("buffer view {index} is cut short; export the file again"))
    }

    fn load(&self, uri: &str) -> Result<Vec<u8>> {
        if uri.starts_with("data:") {
            let bytes = BASE64.decode(uri.split_once(',').map_or("", |(_, data)| data));
            return bytes.map_err(|error| {
                fault!("an embedded buffer is damaged ({error}); export the file again")
            });
        }
        ensure!(
            !uri.contains("://"),
            "the buffer {uri:?} is no file beside the mesh; export it as a GLB"
        );
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        // Not every exporter escapes a `%` in a name.
        let paths = [&*name, uri].map(|name| text::resolve(self.path, name));
        text::read_bytes(paths.iter().find(|path| path.exists()).unwrap_or(&paths[0])).map_err(
            |error| {
                fault!("its buffer can't be read ({error}); put that file back, or export a GLB")
            },
        )
    }
}

fn unpack_meshopt(view: &View, packed: &[u8]) -> Result<Vec<u8>, meshoptimizer_rs::Error> {
    let (count, stride) = (view.count, view.byte_stride.unwrap_or(0));
    let scratch = &mut Workspace::new(Limits::default());
    let mut bytes = match Mode::parse(&view.mode)? {
        Mode::Attributes => codec::decode_vertex_buffer(count, stride, packed, scratch)?,
        Mode::Triangles => codec::decode_index_buffer(count, stride, packed, scratch)?,
        Mode::Indices => codec::decode_index_sequence(count, stride, packed, scratch)?,
    };
    match Filter::parse(view.filter.as_deref().unwrap_or("NONE"))? {
        Filter::None => {}
        Filter::Octahedral => codec::decode_filter_oct(&mut bytes, count, stride, scratch)?,
        Filter::Quaternion => codec::decode_filter_quat(&mut bytes, count, stride, scratch)?,
        Filter::Exponential => codec::decode_filter_exp(&mut bytes, count, stride, scratch)?,
    }
    Ok(bytes)
}
