//! The triangles of one primitive, plain or compressed with Draco.

use super::accessor::{Buffers, Component};
use super::document::{Accessor, Draco, Primitive, Root, item};
use crate::import::error::{Result, ensure, fault};
use crate::import::mesh::{MAX_TRIANGLES, Vertex};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// Faces that run anticlockwise as seen from outside.
#[derive(Clone, Default)]
pub(super) struct Triangles {
    pub(super) vertices: Vec<Vertex>,
    pub(super) corners: Vec<[u32; 3]>,
}

/// `weights` are those of its morph targets. Points and lines give no triangles.
pub(super) fn read(
    root: &Root,
    buffers: &Buffers,
    primitive: &Primitive,
    weights: &[f64],
) -> Result<Triangles> {
    let (Some(positions), mode @ (TRIANGLES | STRIP | FAN)) =
        (primitive.attributes.position, primitive.mode.unwrap_or(TRIANGLES))
    else {
        return Ok(Triangles::default());
    };
    let accessor = item(&root.accessors, positions, "accessor")?;
    let Triangles { mut vertices, corners } = match &primitive.extensions.draco {
        Some(draco) if draco.attributes.position.is_some() => {
            unpack_draco(draco, accessor, buffers)?
        }
        _ => {
            let has_data = accessor.buffer_view.is_some() || accessor.sparse.is_some();
            ensure!(has_data, "accessor {positions} has no data; export the file again");
            let vertices = buffers.read(positions)?;
            let indices = match primitive.indices {
                Some(indices) => {
                    buffers.read(indices)?.into_iter().map(|[index]| index as u32).collect()
                }
                None => Vec::from_iter(0..vertices.len() as u32),
            };
            Triangles { vertices, corners: assemble(&indices, mode) }
        }
    };
    if let Some(index) =
        corners.as_flattened().iter().find(|&&index| index as usize >= vertices.len())
    {
        return Err(fault!(
            "a triangle uses vertex {index} of {}; export the file again",
            vertices.len()
        ));
    }
    for (target, &weight) in primitive.targets.iter().flatten().zip(weights) {
        let Some(shifts) = target.position.filter(|_| weight != 0.0) else { continue };
        for (vertex, shift) in vertices.iter_mut().zip(buffers.read::<3>(shifts)?) {
            *vertex = [0, 1, 2].map(|axis| vertex[axis] + weight * shift[axis]);
        }
    }
    Ok(Triangles { vertices, corners }.without_unused_vertices())
}

impl Triangles {
    /// Primitives may share one long list of vertices, of which each uses a few.
    fn without_unused_vertices(mut self) -> Self {
        let (mut vertices, mut renamed) = (Vec::new(), vec![u32::MAX; self.vertices.len()]);
        for corner in self.corners.as_flattened_mut() {
            let old = *corner as usize;
            if renamed[old] == u32::MAX {
                renamed[old] = vertices.len() as u32;
                vertices.push(self.vertices[old]);
            }
            *corner = renamed[old];
        }
        Self { vertices, ..self }
    }
}

fn assemble(indices: &[u32], mode: u32) -> Vec<[u32; 3]> {
    let triples = indices.array_windows();
    match mode {
        STRIP => triples
            .enumerate()
            .map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [b, a, c] })
            .collect(),
        FAN => triples.map(|&[_, b, c]| [indices[0], b, c]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}

/// `accessor` describes the positions once they are unpacked.
fn unpack_draco(draco: &Draco, accessor: &Accessor, buffers: &Buffers) -> Result<Triangles> {
    let damaged = |cause: &dyn std::fmt::Display| {
        fault!(
            "the Draco data of buffer view {} can't be read ({cause}); export the file again",
            draco.buffer_view
        )
    };
    let limits = DecodeLimits::default().with_max_faces(MAX_TRIANGLES as u64);
    let mut bytes = DecoderBuffer::new(buffers.view(draco.buffer_view)?).with_limits(limits);
    let mut mesh = draco_core::Mesh::new();
    MeshDecoder::new().decode(&mut bytes, &mut mesh).map_err(|error| damaged(&error))?;
    let positions = draco.attributes.position.and_then(|id| mesh.attribute_by_unique_id(id as u32));
    let values =
        positions.ok_or_else(|| damaged(&"it has no positions"))?.read_f32s(mesh.num_points(), 3);
    let mut vertices: Vec<Vertex> =
        values.as_chunks().0.iter().map(|vertex| vertex.map(f64::from)).collect();
    if let Some(component) = Component::of(accessor.component_type).filter(|_| accessor.normalized)
    {
        component.normalise(vertices.as_flattened_mut());
    }
    Ok(Triangles {
        vertices,
        corners: mesh.faces().iter().map(|face| face.map(|corner| corner.0)).collect(),
    })
}
