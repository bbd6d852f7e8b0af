//! Finds the closed solids of a mesh, so that the floor inside a crate or a pillar isn't walkable.

use super::Vertex;
use super::face::normal;
use hashbrown::HashMap;
use std::hash::Hash;
use twox_hash::XxHash3_128;

/// A vertex this near to an edge, as a share of the edge's length, lies on it.
const ON_EDGE: f64 = 1e-3;

/// A triangle of a model, anticlockwise as seen from outside.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facet {
    /// Indices of the model's vertices.
    pub corners: [u32; 3],
    /// Which object of the model it belongs to.
    pub object: u32,
    /// The removable part that it belongs to, counted from 1. No solid spans two.
    pub part: u32,
    /// The model's own number for its terrain.
    pub terrain: u16,
    /// Whether it bounds a closed solid.
    pub solid: bool,
}

/// Sets [`Facet::solid`] on every connected surface that has no holes and faces outward.
///
/// Exporters split vertices along seams and materials, so surfaces may close only once vertices
/// at one position count as one. But that can also tie a solid to an open surface that touches
/// it. So vertices are merged in steps: not at all, within objects, and throughout the file.
///
/// A closed surface that faces inward is left alone if there are `rooms`. If not, it is a solid that
/// was exported inside out, and is turned round.
pub fn mark_solids(vertices: &[Vertex], faces: &mut [Facet], rooms: bool) {
    // Adding zero makes -0 and 0 the same.
    let position =
        |corner: u32| vertices[corner as usize].map(|value| (value as f32 + 0.0).to_bits());
    mark_closed(vertices, faces, &(0..vertices.len() as u32).collect::<Vec<_>>(), rooms);
    let by_object =
        merge(vertices.len(), faces, |face, corner| (face.part, face.object, position(corner)));
    mark_closed(vertices, faces, &by_object, rooms);
    if faces.iter().any(|face| face.object != faces[0].object) {
        let by_position =
            merge(vertices.len(), faces, |face, corner| (face.part, position(corner)));
        mark_closed(vertices, faces, &by_position, rooms);
    }
}

/// For each vertex of the faces that aren't solid yet, the first one that has its key.
fn merge<K: Hash + Eq>(count: usize, faces: &[Facet], key: impl Fn(&Facet, u32) -> K) -> Vec<u32> {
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

fn mark_closed(vertices: &[Vertex], faces: &mut [Facet], merged: &[u32], rooms: bool) {
    let corners = |face: &Facet| face.corners.map(|corner| merged[corner as usize]);
    let mut surfaces = Sets((0..vertices.len() as u32).collect());
    for [a, b, c] in faces.iter().filter(|face| !face.solid).map(corners) {
        surfaces.join(a, b);
        surfaces.join(a, c);
    }
    // A closed surface runs along each edge as often one way as the other, so its hashes cancel.
    let mut sums = vec![Sums::default(); vertices.len()];
    for face in faces.iter().filter(|face| !face.solid) {
        let [a, b, c] = corners(face);
        let root = surfaces.root(a) as usize;
        let sums = &mut sums[root];
        sums.edges = [[a, b], [b, c], [c, a]]
            .into_iter()
            .map(signed_hash)
            .fold(sums.edges, u64::wrapping_add);
        let points = face.corners.map(|corner| vertices[corner as usize]);
        let normal = normal(points);
        sums.volume += dot(normal, minus(points[0], vertices[root]));
        sums.area += dot(normal, normal).sqrt();
        sums.normal = [0, 1, 2].map(|axis| sums.normal[axis] + normal[axis]);
    }
    // Where the hashes don't cancel but the normals do, long edges may lie along shorter ones.
    let mut edges = Vec::new();
    for [a, b, c] in faces.iter().filter(|face| !face.solid).map(corners) {
        let root = surfaces.root(a);
        let Sums { edges: hashes, normal, area, .. } = sums[root as usize];
        if hashes != 0 && dot(normal, normal).sqrt() <= ON_EDGE * area {
            edges.extend([[a, b], [b, c], [c, a]].map(|edge| (root, edge)));
        }
    }
    edges.sort_unstable();
    for surface in edges.chunk_by(|a, b| a.0 == b.0) {
        sums[surface[0].0 as usize].edges = hash_split_edges(vertices, surface);
    }
    for face in faces.iter_mut().filter(|face| !face.solid) {
        let Sums { edges, volume, .. } = sums[surfaces.root(corners(face)[0]) as usize];
        face.solid = edges == 0 && (volume > 0.0 || volume < 0.0 && !rooms);
        if face.solid && volume < 0.0 {
            face.corners.swap(1, 2);
        }
    }
}

/// What the faces of one connected surface add up to.
#[derive(Clone, Copy, Default)]
struct Sums {
    edges: u64,
    volume: f64,
    area: f64,
    normal: Vertex,
}

/// The sum of the hashes of a surface's sorted `edges`, once those without a twin are split at
/// every T-junction.
fn hash_split_edges(vertices: &[Vertex], edges: &[(u32, [u32; 2])]) -> u64 {
    let count =
        |edge| edges.partition_point(|it| it.1 <= edge) - edges.partition_point(|it| it.1 < edge);
    let loose: Vec<_> =
        edges.iter().map(|it| it.1).filter(|&[a, b]| count([a, b]) != count([b, a])).collect();
    // Along a direction that no model favours, few vertices lie between the ends of an edge.
    let rank = |corner: u32| dot(vertices[corner as usize], [0.48, 0.6, 0.64]);
    let mut ends = loose.as_flattened().to_vec();
    ends.sort_unstable_by(|&a, &b| rank(a).total_cmp(&rank(b)).then(a.cmp(&b)));
    ends.dedup();
    let (mut sum, mut stops) = (0u64, Vec::new());
    for [from, to] in loose {
        let along = minus(vertices[to as usize], vertices[from as usize]);
        let square = dot(along, along);
        let slack = ON_EDGE * square.sqrt();
        let first = ends.partition_point(|&end| rank(end) < rank(from).min(rank(to)) - slack);
        let near =
            ends[first..].iter().take_while(|&&end| rank(end) <= rank(from).max(rank(to)) + slack);
        stops.clear();
        stops.extend(near.filter_map(|&end| {
            let offset = minus(vertices[end as usize], vertices[from as usize]);
            let (share, aside) = (dot(offset, along) / square, cross(offset, along));
            let is_on =
                dot(aside, aside).sqrt() <= ON_EDGE * square && (0.0..=1.0).contains(&share);
            is_on.then_some((share, end))
        }));
        stops.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        sum = stops
            .array_windows()
            .map(|[a, b]| signed_hash([a.1, b.1]))
            .fold(sum, u64::wrapping_add);
    }
    sum
}

/// A hash that the same edge the other way round cancels.
fn signed_hash([from, to]: [u32; 2]) -> u64 {
    let hash =
        |edge: [u32; 2]| XxHash3_128::oneshot(edge.map(u32::to_le_bytes).as_flattened()) as u64;
    hash([from, to]).wrapping_sub(hash([to, from]))
}

fn minus(a: Vertex, b: Vertex) -> Vertex {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn dot(a: Vertex, b: Vertex) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vertex, b: Vertex) -> Vertex {
    normal([[0.0; 3], a, b])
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
