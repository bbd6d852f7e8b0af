//! What a chunk's meshes were, kept so that geometry which is added in play is measured together
//! with them. No search reads it.

use super::codec::{self, Fault};
use super::{Cells, CellsWriter};
use crate::WorldSpec;
use crate::geometry::{Triangle, TriangleMesh, Vertex};
use crate::recipe::Recipe;
use hashbrown::{HashMap, HashSet};
use nav_core::{Cell, Leaf, Patch, Rect, Terrain};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::hash::Hash;

/// No stored coordinate is farther from zero, in its units.
const FARTHEST: u64 = 1 << 52;
/// The units in a metre of covered ground.
const COVERED_SCALE: f32 = 200.0;

/// The content of one file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct GeometryFile {
    /// [`Streams`], compressed.
    triangles: Vec<u8>,
    /// The cells of the leaves near removable parts, before any mesh stood on them.
    ground: Vec<(Leaf, Vec<u32>)>,
}

/// Like is stored with like, and whatever repeats is stored as how far back it was new. So the
/// boxes and props of a level deflate to little more than their positions.
#[derive(Default, Serialize, Deserialize)]
struct Streams {
    /// For each triangle: its terrain, whether it is solid and a wall, and its part.
    kinds: Vec<(Option<Terrain>, bool, bool, u32)>,
    /// The vertex of each corner, then the column and the height of each vertex.
    recalls: [Vec<u32>; 3],
    /// The x and the y of each column, and each height, as differences from the one before.
    differences: [Vec<i64>; 3],
    /// The same for the column, the row and the height of the ground that they cover.
    covered: [Vec<i64>; 3],
    covered_terrains: Vec<Terrain>,
}

/// Numbers values in the order of their first use.
struct Recaller<T>(HashMap<T, u32>);

impl<T: Hash + Eq> Recaller<T> {
    /// Adds 0 to `recalls` for a new value, and says so.
    fn is_new(&mut self, value: T, recalls: &mut Vec<u32>) -> bool {
        let count = self.0.len() as u32;
        let number = *self.0.entry(value).or_insert(count);
        recalls.push(count - number);
        number == count
    }
}

/// The values that `recalls` stand for. Each 0 takes the next of the `new` ones.
fn recall<T: Copy>(recalls: &[u32], new: &[T]) -> Option<Vec<T>> {
    let mut count = 0usize;
    let value = |&back: &u32| {
        let value = new.get(count.checked_sub(back as usize)?).copied();
        count += usize::from(back == 0);
        value
    };
    recalls.iter().map(value).collect()
}

/// Stored units in a cell, twice, and in a metre. A unit is a millimetre, or less on tiny cells.
fn scales(spec: &WorldSpec) -> Vertex {
    let per_metre = (200.0 / spec.cell_size).max(1e3);
    [spec.cell_size * per_metre, spec.cell_size * per_metre, per_metre]
}

impl GeometryFile {
    /// The triangles of `meshes` that reach into `area`, and the ground that they have `covered`;
    /// none if there are no triangles.
    pub(crate) fn of(
        meshes: &[&TriangleMesh],
        covered: &[(Cell, Terrain, f32)],
        area: Rect,
        spec: &WorldSpec,
    ) -> Option<Self> {
        let (mut streams, mut last, scales) = (Streams::default(), [0; 3], scales(spec));
        let Streams { kinds, recalls: [corners, columns, heights], differences, .. } = &mut streams;
        let (mut vertices, mut places, mut levels) =
            (Recaller(HashMap::new()), Recaller(HashMap::new()), Recaller(HashMap::new()));
        for (mesh, it) in meshes.iter().flat_map(|mesh| mesh.near(area).map(move |it| (mesh, it))) {
            kinds.push((it.terrain, it.is_solid, it.is_wall, it.part));
            for corner in mesh.corners(it) {
                let at @ [x, y, height] =
                    [0, 1, 2].map(|it| (corner[it] * scales[it]).round() as i64);
                if vertices.is_new(at, corners) {
                    let (is_apart, is_level) =
                        (places.is_new([x, y], columns), levels.is_new(height, heights));
                    for axis in (0..3).filter(|&axis| if axis < 2 { is_apart } else { is_level }) {
                        differences[axis]
                            .push(at[axis] - std::mem::replace(&mut last[axis], at[axis]));
                    }
                }
            }
        }
        let ground = covered.iter();
        let ground: BTreeMap<_, _> =
            ground.map(|&(at, terrain, height)| ([at.y, at.x], (terrain, height))).collect();
        last = [0; 3];
        for ([y, x], (terrain, height)) in ground {
            let at = [x.into(), y.into(), (height * COVERED_SCALE).round() as i64];
            let before = std::mem::replace(&mut last, at);
            (0..3).for_each(|axis| streams.covered[axis].push(at[axis] - before[axis]));
            streams.covered_terrains.push(terrain);
        }
        let is_needed = !streams.kinds.is_empty();
        is_needed.then(|| Self { triangles: codec::compress(&streams), ground: Vec::new() })
    }

    /// Keeps the cells that `patch` has in `leaf`.
    pub(crate) fn keep_ground(&mut self, patch: &Patch, leaf: Leaf, recipe: &Recipe) {
        self.ground.push((leaf, CellsWriter::default().words(patch, leaf, recipe)));
    }
}

/// What the files round an area hold.
#[derive(Debug, Default)]
pub(crate) struct Gathered {
    pub(crate) mesh: TriangleMesh,
    pub(crate) ground: HashMap<Leaf, Vec<u32>>,
    pub(crate) covered: Vec<(Cell, Terrain, f32)>,
    /// The triangles of earlier files. One that crosses a chunk's border is in several.
    known: HashSet<[[i64; 3]; 3]>,
}

impl Gathered {
    /// Checks a file, and takes from it what reaches into `area`.
    pub(crate) fn add(
        &mut self,
        file: GeometryFile,
        area: Rect,
        spec: &WorldSpec,
    ) -> Result<(), Fault> {
        for (leaf, words) in file.ground {
            Cells::new(&words).check(spec.profiles.len())?;
            self.ground.insert(leaf, words);
        }
        let streams: Streams = codec::expand(&file.triangles)?;
        let corners = streams.corners().filter(|corners| corners.len() == 3 * streams.kinds.len());
        let corners = corners.ok_or(Fault::damaged("a triangle's corner is out of range"))?;
        let [xs, ys, heights] = streams.covered.each_ref().map(|it| sums(it));
        for (((x, y), height), &terrain) in
            xs.into_iter().zip(ys).zip(heights).zip(&streams.covered_terrains)
        {
            self.covered.push((
                Cell::new(x as i32, y as i32),
                terrain,
                height as f32 / COVERED_SCALE,
            ));
        }
        let (scales, mut taken) = (scales(spec), Vec::new());
        for (stored, (terrain, is_solid, is_wall, part)) in
            corners.as_chunks().0.iter().zip(streams.kinds)
        {
            let points = stored.map(|at| [0, 1, 2].map(|axis| at[axis] as f64 / scales[axis]));
            let [low, high] = crate::geometry::extent(&points);
            let is_near =
                crate::geometry::cells_under([low, high]).grown(1).intersection(area).is_some();
            if !is_near || self.known.contains(stored) {
                continue;
            } else if (high[0] - low[0]).max(high[1] - low[1]) > crate::sources::LONGEST_SIDE + 1.0
                || terrain.is_some_and(|it| usize::from(it.0) >= spec.terrains.len())
            {
                return Err(Fault::damaged("a triangle's size or terrain is out of range"));
            }
            let first = self.mesh.vertices.len() as u32;
            self.mesh.vertices.extend(points);
            let corners = [first, first + 1, first + 2];
            self.mesh.push(Triangle { corners, terrain, is_solid, is_wall, part });
            taken.push(*stored);
        }
        self.known.extend(taken);
        Ok(())
    }
}

impl Streams {
    fn corners(&self) -> Option<Vec<[i64; 3]>> {
        let [xs, ys, heights] = self.differences.each_ref().map(|it| sums(it));
        let columns = recall(&self.recalls[1], &Vec::from_iter(xs.into_iter().zip(ys)))?;
        let vertices = columns.into_iter().zip(recall(&self.recalls[2], &heights)?);
        recall(&self.recalls[0], &Vec::from_iter(vertices.map(|((x, y), height)| [x, y, height])))
    }
}

/// The values that have these differences, up to the first that is out of range.
fn sums(differences: &[i64]) -> Vec<i64> {
    let sums = differences.iter().scan(0i64, |sum, &difference| {
        *sum = sum.checked_add(difference).filter(|sum| sum.unsigned_abs() <= FARTHEST)?;
        Some(*sum)
    });
    sums.collect()
}
