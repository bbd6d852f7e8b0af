//! Finds the closed solids of a mesh, so that the floor inside a crate or a pillar isn't walkable.

use super::{Face, Vertex, dot, minus, normal};
use std::collections::HashMap;
use std::hash::Hash;
use twox_hash::XxHash3_128;

/// Sets [`Face::solid`] on every connected surface that has no holes and faces outward.
///
/// Exporters split vertices along seams and materials, so surfaces may close only once vertices
/// at one position count as one. But that can also tie a solid to an open surface that touches
/// it. So vertices are merged in steps: not at all, within objects, and throughout the file.
///
/// A closed surface that faces inward is left alone if there are `rooms`. If not, it is a solid that
/// was exported inside out, and is turned round.
pub(super) fn mark(vertices: &[Vertex], faces: &mut [Face], rooms: bool) {
    // Adding zero makes -0 and 0 the same.
    let position =
        |corner: u32| vertices[corner as usize].map(|value| (value as f32 + 0.0).to_bits());
    mark_closed(vertices, faces, &(0..vertices.len() as u32).collect::<Vec<_>>(), rooms);
    let by_object = merge(vertices.len(), faces, |face, corner| (face.object, position(corner)));
    mark_closed(vertices, faces, &by_object, rooms);
    if faces.iter().any(|face| face.object != faces[0].object) {
        let by_position = merge(vertices.len(), faces, |_, corner| position(corner));
        mark_closed(vertices, faces, &by_position, rooms);
    }
}

/// For each vertex of the faces that aren't solid yet, the first one that has its key.
fn merge<K: Hash + Eq>(count: usize, faces: &[Face], key: impl Fn(&Face, u32) -> K) -> Vec<u32> {
    let (mut merged, mut firsts) = (vec![u32::MAX; count], HashMap::new());
    for face in faces.iter().filter(|face| !face.solid) {
        for corner in face.corners {
            if merged[corner as usize] == u32::MAX {
                merged[corner as usize] = *firsts.entry(key(face, corner)).or_insert(corner);
            }
        }
    }
    merged
}

fn mark_closed(vertices: &[Vertex], faces: &mut [Face], merged: &[u32], rooms: bool) {
    let corners = |face: &Face| face.corners.map(|corner| merged[corner as usize]);
    let mut surfaces = Sets((0..vertices.len() as u32).collect());
    for [a, b, c] in faces.iter().filter(|face| !face.solid).map(corners) {
        surfaces.join(a, b);
        surfaces.join(a, c);
    }
    // A closed surface runs along each edge as often one way as the other, so its hashes cancel.
    let mut sums = vec![(0u64, 0.0); vertices.len()];
    for face in faces.iter().filter(|face| !face.solid) {
        let [a, b, c] = corners(face);
        let root = surfaces.root(a) as usize;
        let (edges, volume) = &mut sums[root];
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *edges = edges.wrapping_add(edge_hash(from, to)).wrapping_sub(edge_hash(to, from));
        }
        let points = face.corners.map(|corner| vertices[corner as usize]);
        *volume += dot(normal(points), minus(points[0], vertices[root]));
    }
    for face in faces.iter_mut().filter(|face| !face.solid) {
        let (edges, volume) = sums[surfaces.root(corners(face)[0]) as usize];
        face.solid = edges == 0 && (volume > 0.0 || volume < 0.0 && !rooms);
        if face.solid && volume < 0.0 {
            face.corners.swap(1, 2);
        }
    }
}

fn edge_hash(from: u32, to: u32) -> u64 {
    XxHash3_128::oneshot([from, to].map(u32::to_le_bytes).as_flattened()) as u64
}

/// Disjoint sets: each number's parent.
struct Sets(Vec<u32>);

impl Sets {
    fn root(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            let grandparent = self.0[self.0[item as usize] as usize];
            self.0[item as usize] = grandparent;
            item = grandparent;
        }
        item
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
