//! The numbers in a glTF file's buffers. Every index and length is checked, which the readers of
//! the `gltf` crate leave to the caller, and quantised positions are understood.

use super::{MAX_TRIANGLES, too_many_triangles};
use crate::import::error::{Result, ensure, fault};
use crate::import::text;
use base64::Engine;
use gltf::json::accessor::{Accessor, ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::buffer::{Buffer, View};
use gltf::json::validation::{Checked, USize64};
use gltf::json::{Index, Root};
use std::cell::OnceCell;
use std::path::Path;

pub(super) fn item<'a, T>(items: &'a [T], index: Index<T>, name: &str) -> Result<&'a T> {
    items
        .get(index.value())
        .ok_or_else(|| fault!("there is no {name} {index}; export the file again"))
}

/// A buffer is read when geometry first needs it.
pub(super) struct Buffers<'a> {
    root: &'a Root,
    path: &'a Path,
    contents: Vec<OnceCell<Result<Vec<u8>>>>,
}

/// Where a run of elements lies, and how their components are stored.
struct Run {
    view: Index<View>,
    offset: u64,
    count: usize,
    component: ComponentType,
}

impl<'a> Buffers<'a> {
    /// `blob` is the binary part of a GLB.
    pub(super) fn new(root: &'a Root, mut blob: Option<Vec<u8>>, path: &'a Path) -> Self {
        let embedded = |buffer: &Buffer| {
            let own = blob.take_if(|_| buffer.uri.is_none());
            own.map_or_else(OnceCell::new, |bytes| Ok(bytes).into())
        };
        Self { root, path, contents: root.buffers.iter().map(embedded).collect() }
    }

    /// The elements of an accessor with `N` components.
    pub(super) fn read<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f64; N]>> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let invalid =
            || fault!("accessor {index} has the wrong type or length; export the file again");
        let (Checked::Valid(GenericComponentType(component)), Checked::Valid(shape)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(invalid());
        };
        let counted = |USize64(count)| {
            let fits = count <= 3 * MAX_TRIANGLES as u64;
            fits.then_some(count as usize).ok_or_else(too_many_triangles)
        };
        let count = counted(accessor.count)?;
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let mut elements = match accessor.buffer_view {
            _ if shape.multiplicity() != N => return Err(invalid()),
            Some(view) => self.read_run(Run { view, offset, count, component })?,
            None if accessor.sparse.is_some() => vec![[0.0; N]; count],
            None => return Err(invalid()),
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, values, count) = (&sparse.indices, &sparse.values, counted(sparse.count)?);
            let Checked::Valid(IndexComponentType(narrow)) = places.component_type else {
                return Err(invalid());
            };
            let places = Run {
                view: places.buffer_view,
                offset: places.byte_offset.0,
                count,
                component: narrow,
            };
            let values =
                Run { view: values.buffer_view, offset: values.byte_offset.0, count, component };
            for ([place], value) in self.read_run(places)?.into_iter().zip(self.read_run(values)?) {
                *elements.get_mut(place as usize).ok_or_else(invalid)? = value;
            }
        }
        if accessor.normalized {
            elements
                .as_flattened_mut()
                .iter_mut()
                .for_each(|value| *value = normalized(*value, component));
        }
        Ok(elements)
    }

    fn read_run<const N: usize>(
        &self,
        Run { view: index, offset, count, component }: Run,
    ) -> Result<Vec<[f64; N]>> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = self.buffer(view.buffer)?;
        let (start, size) = (view.byte_offset.map_or(0, |offset| offset.0), component.size());
        let bytes =
            buffer.get(start as usize..).and_then(|rest| rest.get(..view.byte_length.0 as usize));
        let bytes = bytes.and_then(|bytes| bytes.get(offset as usize..)).unwrap_or_default();
        let stride = view.byte_stride.map_or(0, |stride| stride.0).max(N * size);
        let whole = bytes.chunks(stride).take(count).filter(|element| element.len() >= N * size);
        let element =
            |bytes: &[u8]| std::array::from_fn(|at| number(&bytes[at * size..], component));
        let elements: Vec<_> = whole.map(element).collect();
        ensure!(elements.len() == count, "buffer view {index} is cut short; export the file again");
        Ok(elements)
    }

    fn buffer(&self, index: Index<Buffer>) -> Result<&[u8]> {
        let uri = item(&self.root.buffers, index, "buffer")?.uri.as_deref();
        let load = || {
            self.load(
                uri.ok_or_else(|| fault!("buffer {index} has no data; export the file again"))?,
            )
        };
        self.contents[index.value()].get_or_init(load).as_deref().map_err(Clone::clone)
    }

    fn load(&self, uri: &str) -> Result<Vec<u8>> {
        if uri.starts_with("data:") {
            let data = uri.split_once(',').map_or("", |(_, data)| data);
            let bytes = base64::engine::general_purpose::STANDARD.decode(data);
            return bytes.map_err(|error| {
                fault!("an embedded buffer is damaged ({error}); export the file again")
            });
        }
        ensure!(
            !uri.contains("://"),
            "the buffer {uri:?} is no file beside the mesh; export it as a GLB"
        );
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        text::read_bytes(&text::resolve(self.path, &name)).map_err(|error| {
            fault!("its buffer can't be read ({error}); put that file back, or export a GLB")
        })
    }
}

fn number(bytes: &[u8], component: ComponentType) -> f64 {
    let two = || [bytes[0], bytes[1]];
    let four = || [bytes[0], bytes[1], bytes[2], bytes[3]];
    match component {
        ComponentType::I8 => bytes[0].cast_signed().into(),
        ComponentType::U8 => bytes[0].into(),
        ComponentType::I16 => i16::from_le_bytes(two()).into(),
        ComponentType::U16 => u16::from_le_bytes(two()).into(),
        ComponentType::U32 => u32::from_le_bytes(four()).into(),
        ComponentType::F32 => f32::from_le_bytes(four()).into(),
    }
}

fn normalized(value: f64, component: ComponentType) -> f64 {
    match component {
        ComponentType::I8 => (value / 127.0).max(-1.0),
        ComponentType::U8 => value / 255.0,
        ComponentType::I16 => (value / 32767.0).max(-1.0),
        ComponentType::U16 => value / 65535.0,
        ComponentType::U32 | ComponentType::F32 => value,
    }
}
