//! Cuts faces with many corners into triangles.

use super::{Vertex, dot, normal};

/// Appends triangles that face the way the polygon does.
pub(super) fn triangulate(vertices: &[Vertex], corners: &[u32], triangles: &mut Vec<[u32; 3]>) {
    let normal_of = |triangle: [u32; 3]| normal(triangle.map(|corner| vertices[corner as usize]));
    let fan = corners[1..].array_windows().map(|&[b, c]| [corners[0], b, c]);
    let sum = |a: Vertex, b: Vertex| [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
    let facing = fan.clone().map(normal_of).fold([0.0; 3], sum);
    let is_reversed = |triangle| dot(normal_of(triangle), facing) < 0.0;
    if !fan.clone().any(is_reversed) {
        return triangles.extend(fan);
    }
    // A fan would cover the notches of this polygon. Look at it along the axis that it faces most.
    let across = (0..3).max_by(|&a, &b| facing[a].abs().total_cmp(&facing[b].abs())).unwrap_or(0);
    let flat = corners
        .iter()
        .map(|&corner| [1, 2].map(|axis| vertices[corner as usize][(across + axis) % 3]));
    let mut ears: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut ears);
    triangles.extend(ears.as_chunks::<3>().0.iter().map(|ear| {
        let [a, b, c] = ear.map(|index| corners[index as usize]);
        if is_reversed([a, b, c]) { [a, c, b] } else { [a, b, c] }
    }));
}
