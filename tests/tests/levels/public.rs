//! Meshes and heightmaps that other people made.

use crate::stage::{Stage, heightmap};
use fastrand::Rng;
use std::path::Path;
use worldnav_tests::judge::{Heightfield, Judge, Spot, Walker, read_obj};
use worldnav_tests::{Baked, is_thorough, shared_data};

/// Walks between random spots, of which at least `share` must have a path.
fn roam(
    sources: &str,
    cell_size: f64,
    judge: Judge,
    share: f64,
    spot: impl Fn(&Judge, &mut Rng) -> Spot,
) {
    let mut stage = Stage::of_sources(Baked::default(), cell_size, sources, judge, Walker::PERSON);
    let (mut rng, count) = (Rng::with_seed(1), if is_thorough() { 2000 } else { 100 });
    let has_path = |index: &u32| {
        let [from, to] = [(); 2].map(|()| spot(&stage.judge, &mut rng));
        stage.options.follow_ground = index.is_multiple_of(2);
        stage.path(from, to).is_some()
    };
    let found = (0..count).filter(has_path).count();
    println!("{found} of {count}: {:.3?}", stage.verdict);
    assert!(found as f64 >= share * f64::from(count));
}

fn mesh(name: &str, read: fn(&Path) -> Vec<[Spot; 3]>, share: f64) {
    let Some(path) = shared_data(name) else { return };
    let (source, judge) =
        (format!("[[source]]\npath = '{}'", path.display()), Judge::new(None, read(&path)));
    roam(&source, 0.25, judge, share, |judge, rng| judge.on_mesh(rng, Walker::PERSON));
}

#[test]
fn overlapping_floors() {
    mesh("geometry/recastnavigation/nav_test.obj", read_obj, 0.3);
}

#[test]
fn undulating_ground() {
    mesh("geometry/recastnavigation/undulating.obj", read_obj, 0.3);
}

#[test]
fn bridges() {
    mesh("geometry/navcat/bridges.glb", read_glb, 0.1);
}

fn read_glb(path: &Path) -> Vec<[Spot; 3]> {
    fn triangles(node: gltf::Node, blob: &[u8]) -> Vec<[Spot; 3]> {
        let mut found: Vec<_> = node.children().flat_map(|child| triangles(child, blob)).collect();
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let reader = primitive.reader(|_| Some(blob));
            let vertices: Vec<_> =
                reader.read_positions().unwrap().map(|it| it.map(f64::from)).collect();
            let corners = reader.read_indices().unwrap().into_u32().map(|it| vertices[it as usize]);
            found.extend(corners.collect::<Vec<_>>().as_chunks().0);
        }
        let [a, b, c, d] = node.transform().matrix().map(|column| column.map(f64::from));
        for corner in found.as_flattened_mut() {
            let [x, y, z] = *corner;
            *corner = [0, 1, 2].map(|row| a[row] * x + b[row] * y + c[row] * z + d[row]);
        }
        found
    }
    let file = gltf::Gltf::open(path).unwrap();
    let roots = file.default_scene().unwrap().nodes();
    roots.flat_map(|node| triangles(node, file.blob.as_ref().unwrap())).collect()
}

fn terrain(path: &Path, samples: &[u16], [spacing, relief, cell_size]: [f64; 3]) {
    let field = Heightfield::of_samples(samples, spacing, relief);
    let half = (field.width - 1) as f64 * spacing / 2.0;
    let spot =
        |judge: &Judge, rng: &mut Rng| judge.outdoors(rng, [half, 0.0, half], half - cell_size);
    roam(&heightmap(path, spacing, relief), cell_size, Judge::new(Some(field), []), 0.3, spot);
}

#[test]
fn cliffs_and_plateaus() {
    let Some(path) = shared_data("heightmap/StrideTerrain/Heightmap.png") else { return };
    let file = std::io::Cursor::new(std::fs::read(&path).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let pixel = 2 * reader.next_frame(&mut bytes).unwrap().color_type.samples();
    let samples: Vec<_> =
        bytes.chunks(pixel).map(|it| u16::from_be_bytes([it[0], it[1]])).collect();
    terrain(&path, &samples, [1.0, 60.0, 0.5]);
}

#[test]
fn mountains_with_a_sample_a_cell() {
    let Some(path) = shared_data("heightmap/Terrain-Topology-Algorithms/Heights.raw") else {
        return;
    };
    let bytes = std::fs::read(&path).unwrap();
    let samples: Vec<_> = bytes.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it)).collect();
    terrain(&path, &samples, [1.0, 200.0, 1.0]);
}
