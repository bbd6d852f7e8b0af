//! glTF 2.0, as `.gltf` or `.glb`. Only the default scene's triangles are read.

use super::accessor::{Buffers, item};
use super::{Builder, Vertex, cross, dot};
use crate::import::error::{ImportError, Result, ensure, fault};
use crate::import::load::Job;
use crate::import::text;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Index, Node, Root};

/// Prefixes of the extensions that change nothing about where triangles lie, or that are read.
const HARMLESS_EXTENSIONS: [&str; 7] = [
    "KHR_mesh_quantization",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// The images of the three axes and of the origin.
type Matrix = [Vertex; 4];

pub(super) fn read(job: &mut Job, bytes: Vec<u8>, builder: &mut Builder) -> Result<()> {
    let (root, blob) = parse(bytes)?;
    check_extensions(&root)?;
    let buffers = Buffers::new(&root, blob, job.path);
    let identity = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]];
    let mut stack: Vec<_> =
        top_nodes(&root)?.into_iter().rev().map(|node| (node, identity, Vec::new())).collect();
    let mut visited = vec![false; root.nodes.len()];
    while let Some((index, parent, mut names)) = stack.pop() {
        let node = item(&root.nodes, index, "node")?;
        let seen = std::mem::replace(&mut visited[index.value()], true);
        ensure!(!seen, "node {index} has two parents or is its own; export the file again");
        let matrix = combine(parent, node);
        if let Some(name) =
            node.name.as_deref().filter(|name| builder.parts.terrain(&[name]).is_some())
        {
            names.push(name);
        }
        if let Some(mesh) = node.mesh {
            let mesh = item(&root.meshes, mesh, "mesh")?;
            for primitive in &mesh.primitives {
                let (vertices, triangles) = read_primitive(primitive, &buffers, matrix)?;
                let label = node.name.as_deref().or(mesh.name.as_deref()).unwrap_or_default();
                ensure!(
                    vertices.as_flattened().iter().all(|value| value.is_finite()),
                    "node {index} {label:?} has a vertex that is NaN or infinite; repair or delete it"
                );
                let material =
                    primitive.material.and_then(|index| root.materials.get(index.value()));
                let own =
                    [mesh.name.as_deref(), material.and_then(|material| material.name.as_deref())];
                let names: Vec<_> =
                    names.iter().copied().chain(own.into_iter().flatten()).collect();
                builder.add(index.value(), &names, &vertices, &triangles)?;
            }
        }
        stack.extend(
            node.children.iter().flatten().rev().map(|&child| (child, matrix, names.clone())),
        );
    }
    Ok(())
}

/// The crate's own checks are left out: they refuse files for faults in their textures.
fn parse(bytes: Vec<u8>) -> Result<(Root, Option<Vec<u8>>)> {
    let bytes = match bytes.as_chunks().0 {
        [[b'g', b'l', b'T', b'F'], _, len, ..] => {
            let (len, found) = (u32::from_le_bytes(*len) as usize, bytes.len());
            ensure!(
                (20..=found).contains(&len),
                "the GLB has {found} bytes and claims {len}; export it again"
            );
            bytes
        }
        _ => text::decode(bytes).into_bytes(),
    };
    let file = gltf::Gltf::from_slice_without_validation(&bytes);
    let file =
        file.map_err(|error| fault!("this is no valid glTF 2.0 ({error}); export it again"))?;
    Ok((file.document.into_json(), file.blob))
}

fn check_extensions(root: &Root) -> Result<(), ImportError> {
    let is_harmless =
        |name: &str| HARMLESS_EXTENSIONS.iter().any(|prefix| name.starts_with(prefix));
    let required = root.extensions_required.iter().find(|name| !is_harmless(name));
    // Even where instancing is optional, ignoring it would lose all instances but one.
    match required.or(root.extensions_used.iter().find(|name| *name == INSTANCING)) {
        Some(name) => Err(fault!(
            "the file requires the extension {name}, which isn't supported; export it without that \
             extension, with mesh compression and instancing turned off"
        )),
        None => Ok(()),
    }
}

fn top_nodes(root: &Root) -> Result<Vec<Index<Node>>> {
    if !root.scenes.is_empty() {
        return Ok(item(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone());
    }
    let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
    let children: std::collections::BTreeSet<_> = children.map(Index::value).collect();
    let tops = (0..root.nodes.len()).filter(|node| !children.contains(node));
    Ok(tops.map(|node| Index::new(node as u32)).collect())
}

/// The transform of `node`, followed by `parent`.
fn combine(parent: Matrix, node: &Node) -> Matrix {
    let columns = match node.matrix {
        Some(matrix) => std::array::from_fn(|column| matrix.as_chunks::<4>().0[column]),
        None => gltf::scene::Transform::Decomposed {
            translation: node.translation.unwrap_or([0.0; 3]),
            rotation: node.rotation.unwrap_or_default().0,
            scale: node.scale.unwrap_or([1.0; 3]),
        }
        .matrix(),
    };
    columns.map(|[x, y, z, w]| apply(parent, [x, y, z].map(f64::from), w.into()))
}

fn apply([x, y, z, origin]: Matrix, vertex: Vertex, w: f64) -> Vertex {
    std::array::from_fn(|axis| dot([x[axis], y[axis], z[axis]], vertex) + origin[axis] * w)
}

fn read_primitive(
    primitive: &Primitive,
    buffers: &Buffers,
    matrix: Matrix,
) -> Result<(Vec<Vertex>, Vec<[u32; 3]>)> {
    let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions));
    let (
        Some(&positions),
        Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)),
    ) = (positions, primitive.mode)
    else {
        return Ok(Default::default());
    };
    let vertices: Vec<_> =
        buffers.read(positions)?.into_iter().map(|vertex| apply(matrix, vertex, 1.0)).collect();
    let indices: Vec<_> = match primitive.indices {
        Some(indices) => buffers.read(indices)?.into_iter().map(|[index]| index as u32).collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
        return Err(fault!(
            "a triangle uses vertex {index} of {}; export the file again",
            vertices.len()
        ));
    }
    let triples = indices.array_windows();
    let mut triangles: Vec<_> = match mode {
        Mode::TriangleStrip => triples
            .enumerate()
            .map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [b, a, c] })
            .collect(),
        Mode::TriangleFan => triples.map(|&[_, b, c]| [indices[0], b, c]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    };
    if dot(cross(matrix[0], matrix[1]), matrix[2]) < 0.0 {
        // A mirrored node's triangles run the other way round.
        triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    Ok((vertices, triangles))
}
