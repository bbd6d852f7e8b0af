//! Collision shapes, from the physics extensions of OMI, which Godot writes, and of Khronos.

use super::document::{Node, Root, item};
use super::physics::{Body, Shape};
use super::primitive::Triangles;
use crate::import::error::{Result, fault};
use std::f64::consts::{FRAC_PI_2, TAU};

/// The sides of a round shape, and the rings in each half of a sphere.
const SIDES: u32 = 32;
const RINGS: u32 = 8;

pub(super) enum Collider {
    Solid(Triangles),
    /// A mesh of the file, and whether the collider is the convex hull round it.
    Mesh(usize, bool),
    /// A kind that has no triangles, such as an endless plane.
    Unread(String),
}

/// Whether the colliders at and below `node` stand still, if it is a body.
pub(super) fn is_static(node: &Node) -> Option<bool> {
    let extensions = &node.extensions;
    if extensions.khr_body.as_ref().is_some_and(|body| body.motion.is_some()) {
        return Some(false);
    }
    let body = extensions.omi_body.as_ref()?;
    body.motion.as_deref().unwrap_or(body).kind.as_deref().map(|kind| kind == "static")
}

/// What `node` collides with. A trigger stops nobody.
pub(super) fn of_node(root: &Root, node: &Node) -> Result<Option<Collider>> {
    fn collider(body: &Option<Body>) -> Option<&Shape> {
        body.as_ref()?.collider.as_ref()
    }
    let (own, lists) = (&node.extensions, &root.extensions);
    let (given, list) =
        match (collider(&own.khr_body), collider(&own.omi_body).or(own.omi_shape.as_ref())) {
            (Some(given), _) => {
                (given.geometry.as_deref().unwrap_or(given), lists.khr_shapes.as_ref())
            }
            (_, Some(given)) => {
                (given, lists.omi_shapes.as_ref().or(lists.old_omi_shapes.as_ref()))
            }
            _ => return Ok(None),
        };
    let shape = match given.shape.and_then(|index| usize::try_from(index).ok()) {
        Some(index) => item(list.map_or(&[], |list| &list.shapes), index, "collision shape")?,
        None => given,
    };
    let measures = shape.measures.as_deref().unwrap_or(shape);
    if shape.is_trigger.or(measures.is_trigger) == Some(true) {
        return Ok(None);
    }
    let kind = shape.kind.as_deref();
    let mesh = match measures.node {
        Some(node) => item(&root.nodes, node, "node")?.mesh,
        None => measures.mesh.and_then(|mesh| mesh.try_into().ok()),
    };
    let radius = measures.radius.unwrap_or(0.5);
    let [bottom, top] =
        [measures.radius_bottom, measures.radius_top].map(|end| end.unwrap_or(radius));
    let half = measures.height.unwrap_or(2.0) / 2.0;
    Ok(Some(match (kind, mesh) {
        (_, Some(mesh)) => Collider::Mesh(
            mesh,
            matches!(kind, Some("convex" | "hull")) || given.convex_hull == Some(true),
        ),
        (Some("box"), _) => Collider::Solid(cuboid(measures.size.unwrap_or([1.0; 3]))),
        (Some("sphere"), _) => Collider::Solid(capsule(0.0, [radius; 2])),
        (Some("cylinder"), _) => {
            Collider::Solid(lathe(&[[0.0, -half], [bottom, -half], [top, half], [0.0, half]]))
        }
        // With one `radius`, as Godot writes it, the height includes the caps.
        (Some("capsule"), _) if measures.radius_top.or(measures.radius_bottom).is_none() => {
            Collider::Solid(capsule((half - radius).max(0.0), [radius; 2]))
        }
        (Some("capsule"), _) => Collider::Solid(capsule(half, [bottom, top])),
        (Some("convex" | "hull" | "trimesh"), _) => {
            return Err(fault!("a collision shape has no mesh; export the file again"));
        }
        (Some(other), _) => Collider::Unread(other.into()),
        (None, _) if measures.node.is_some() => Collider::Unread("group of nodes".into()),
        // A compound collider only gathers those below it.
        (None, _) => return Ok(None),
    }))
}

fn cuboid(size: [f64; 3]) -> Triangles {
    let corner =
        |bits: u32| [0, 1, 2].map(|axis| size[axis].abs() * (f64::from(bits >> axis & 1) - 0.5));
    let sides =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corners = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    Triangles { vertices: (0..8).map(corner).collect(), corners: corners.collect() }
}

/// Half spheres at `-half` and `half` on the Y axis, and the tube between them.
fn capsule(half: f64, [bottom, top]: [f64; 2]) -> Triangles {
    let arc = (0..=RINGS).map(|ring| libm::sincos(f64::from(ring) * FRAC_PI_2 / f64::from(RINGS)));
    let lower = arc.clone().map(|(sin, cos)| [bottom * sin, -half - bottom * cos]);
    let upper = arc.rev().map(|(sin, cos)| [top * sin, half + top * cos]);
    lathe(&lower.chain(upper).collect::<Vec<_>>())
}

/// Turns an outline round the Y axis. Its points are radii and heights, from the bottom up.
fn lathe(outline: &[[f64; 2]]) -> Triangles {
    let mut solid = Triangles::default();
    for (ring, &[radius, y]) in (0..).zip(outline) {
        for side in 0..SIDES {
            let (sin, cos) = libm::sincos(f64::from(side) * TAU / f64::from(SIDES));
            solid.vertices.push([radius * sin, y, radius * cos]);
            if ring > 0 {
                let [a, b] = [side, (side + 1) % SIDES].map(|side| ring * SIDES + side);
                solid.corners.extend([[a - SIDES, b - SIDES, b], [a - SIDES, b, a]]);
            }
        }
    }
    solid
}
