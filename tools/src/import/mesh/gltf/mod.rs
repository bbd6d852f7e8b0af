//! glTF 2.0, as `.gltf` or `.glb`: the meshes and the static colliders of its default scene.

mod accessor;
mod collider;
mod document;
mod matrix;
mod physics;
mod primitive;

use super::{Builder, MAX_TRIANGLES, dot, minus, mirror, normal, too_many_triangles};
use crate::import::config::Geometry;
use crate::import::error::{Result, ensure};
use crate::import::job::Job;
use crate::import::names::IGNORE;
use accessor::Buffers;
use collider::Collider;
use document::{Node, Root, item};
use matrix::Matrix;
use primitive::Triangles;
use std::collections::BTreeSet;
use std::collections::btree_map::{BTreeMap, Entry};
use std::rc::Rc;

const HIDDEN: &str = "left out the meshes of hidden nodes, unless `parts` names them";
const COLLIDERS: &str =
    "baked static colliders too; `geometry` takes only \"meshes\" or \"colliders\"";
const MOVING: &str = "left out the colliders of bodies that aren't static";
const SKINNED: &str =
    "warning: skinned meshes are baked in their bind pose; \"ignore\" characters in `parts`";
const HULL: &str = "warning: convex colliders are baked as their meshes, which aren't convex";

/// A node in the scene, with what its ancestors hand down to it.
#[derive(Clone)]
struct Visit<'a> {
    index: usize,
    matrix: Matrix,
    /// Those of its own and its ancestors' names that `parts` or `removable` knows.
    names: Vec<&'a str>,
    is_hidden: bool,
    is_static: bool,
}

struct Reader<'a, 'b, 'c> {
    root: &'a Root,
    buffers: Buffers<'a>,
    builder: &'b mut Builder<'c>,
    /// By mesh and primitive, since a level places the same ones many times.
    decoded: BTreeMap<[usize; 2], Rc<Triangles>>,
    /// Each placed mesh and each collider is an object.
    objects: usize,
    /// Notes for the user, each with the nodes that it is about.
    remarks: BTreeMap<String, BTreeSet<usize>>,
}

pub(super) fn read(job: &mut Job, bytes: &[u8], builder: &mut Builder) -> Result<()> {
    let (root, blob) = Root::parse(bytes)?;
    root.check_extensions(&mut job.notes)?;
    let buffers = Buffers::new(&root, blob, job.path);
    let (decoded, remarks) = Default::default();
    let mut reader = Reader { root: &root, buffers, builder, decoded, objects: 0, remarks };
    let space = mirror::axis(job, true).map_or(Matrix::IDENTITY, Matrix::mirror);
    let visits = reader.visit_all(top_nodes(&root, &mut job.notes)?, space)?;
    let matrices = visits.iter().map(|visit| (visit.index, visit.matrix)).collect();
    let geometry = job.config.geometry;
    for visit in &visits {
        let node = &root.nodes[visit.index];
        if geometry != Some(Geometry::Colliders) {
            reader.add_visible(node, visit, &matrices)?;
        }
        if geometry != Some(Geometry::Meshes)
            && reader.builder.parts.terrain(&visit.names) != Some(IGNORE)
        {
            reader.add_collider(node, visit)?;
        }
    }
    reader.remarks.retain(|remark, _| geometry.is_none() || remark != COLLIDERS);
    for (remark, nodes) in reader.remarks {
        let first = nodes.first().map_or_else(String::new, |&index| label(&root, index));
        let others =
            if nodes.len() > 1 { format!(" and {} more", nodes.len() - 1) } else { String::new() };
        job.notes.push(format!("{remark} ({first}{others})"));
    }
    Ok(())
}

fn label(root: &Root, index: usize) -> String {
    match &root.nodes[index].name {
        Some(name) => format!("node {index} {name:?}"),
        None => format!("node {index}"),
    }
}

fn top_nodes(root: &Root, notes: &mut Vec<String>) -> Result<Vec<usize>> {
    if root.scenes.is_empty() {
        let children: BTreeSet<_> =
            root.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
        return Ok((0..root.nodes.len()).filter(|node| !children.contains(node)).collect());
    }
    let is_filled =
        |&index: &usize| root.scenes[index].nodes.as_ref().is_some_and(|nodes| !nodes.is_empty());
    let filled: Vec<_> = (0..root.scenes.len()).filter(is_filled).collect();
    let chosen = root.scene.or(filled.first().copied()).unwrap_or(0);
    if filled.iter().any(|&index| index != chosen) {
        notes.push(format!(
            "read only scene {chosen} of its {} scenes, the default one",
            root.scenes.len()
        ));
    }
    Ok(item(&root.scenes, chosen, "scene")?.nodes.clone().unwrap_or_default())
}

impl<'a> Reader<'a, '_, '_> {
    fn visit_all(&mut self, tops: Vec<usize>, space: Matrix) -> Result<Vec<Visit<'a>>> {
        let top = |index| Visit {
            index,
            matrix: space,
            names: Vec::new(),
            is_hidden: false,
            is_static: true,
        };
        let mut stack: Vec<_> = tops.into_iter().rev().map(top).collect();
        let (mut visits, mut visited) = (Vec::new(), vec![false; self.root.nodes.len()]);
        while let Some(mut visit) = stack.pop() {
            let index = visit.index;
            let node = item(&self.root.nodes, index, "node")?;
            let seen = std::mem::replace(&mut visited[index], true);
            ensure!(!seen, "node {index} has two parents or is its own; export the file again");
            visit.matrix = visit.matrix.after(Matrix::of_node(node));
            visit.names.extend(node.name.as_deref().filter(|name| self.builder.is_wanted(name)));
            visit.is_hidden |=
                node.extensions.visibility.as_ref().is_some_and(|it| it.visible == Some(false));
            visit.is_static = collider::is_static(node).unwrap_or(visit.is_static);
            stack.extend(
                node.children.iter().flatten().rev().map(|&index| Visit { index, ..visit.clone() }),
            );
            visits.push(visit);
        }
        Ok(visits)
    }

    fn remark(&mut self, remark: &str, visit: &Visit) {
        self.remarks.entry(remark.into()).or_default().insert(visit.index);
    }

    /// `matrices` are those of all nodes in the scene.
    fn add_visible(
        &mut self,
        node: &Node,
        visit: &Visit<'a>,
        matrices: &BTreeMap<usize, Matrix>,
    ) -> Result<()> {
        let Some(mesh) = node.mesh else { return Ok(()) };
        let parts = self.parts_of(mesh, node.weights.as_deref(), visit, visit.is_hidden)?;
        if parts.is_empty() {
            return Ok(());
        }
        let mut matrix = visit.matrix;
        if let Some(skin) = node.skin {
            // A skinned mesh is placed by its joints alone. In the bind pose they all agree.
            self.remark(SKINNED, visit);
            let skin = item(&self.root.skins, skin, "skin")?;
            let inverses =
                skin.inverse_bind_matrices.map(|index| self.buffers.read(index)).transpose()?;
            let inverse = inverses
                .and_then(|all| all.first().copied())
                .map_or(Matrix::IDENTITY, Matrix::of_columns);
            let joint = skin.joints.first().and_then(|joint| matrices.get(joint));
            matrix = joint.map_or(matrix, |joint| joint.after(inverse));
        }
        let instances = self.instances(node)?;
        let each: usize = parts.iter().map(|(_, triangles)| triangles.corners.len()).sum();
        if each.saturating_mul(instances.len()) > MAX_TRIANGLES {
            return Err(too_many_triangles());
        }
        instances
            .into_iter()
            .try_for_each(|instance| self.place(&parts, matrix.after(instance), visit))
    }

    fn instances(&self, node: &Node) -> Result<Vec<Matrix>> {
        let Some(instancing) = &node.extensions.instancing else {
            return Ok(vec![Matrix::IDENTITY]);
        };
        let attributes = &instancing.attributes;
        let [translations, scales] = [attributes.translation, attributes.scale]
            .map(|index| index.map_or(Ok(Vec::new()), |index| self.buffers.read(index)));
        let rotations =
            attributes.rotation.map_or(Ok(Vec::new()), |index| self.buffers.read(index))?;
        let (translations, scales) = (translations?, scales?);
        let counts = [translations.len(), rotations.len(), scales.len()];
        let count = counts.into_iter().fold(1, usize::max);
        ensure!(
            counts.iter().all(|&other| other == 0 || other == count),
            "the instances of a node have attributes of different lengths; export the file again"
        );
        let instance = |at| {
            Matrix::of_parts(
                translations.get(at).copied(),
                rotations.get(at).copied(),
                scales.get(at).copied(),
            )
        };
        Ok((0..count).map(instance).collect())
    }

    fn add_collider(&mut self, node: &Node, visit: &Visit<'a>) -> Result<()> {
        let Some(collider) = collider::of_node(self.root, node)? else { return Ok(()) };
        let parts = match collider {
            _ if !visit.is_static => {
                self.remark(MOVING, visit);
                return Ok(());
            }
            Collider::Unread(kind) => {
                self.remark(&format!("warning: left out colliders of the kind {kind:?}"), visit);
                return Ok(());
            }
            Collider::Solid(solid) => vec![(visit.names.clone(), Rc::new(solid))],
            Collider::Mesh(mesh, false) => self.parts_of(mesh, None, visit, false)?,
            Collider::Mesh(mesh, true) => {
                let mut parts = self.parts_of(mesh, None, visit, false)?;
                for (_, triangles) in &mut parts {
                    if !face_outward(Rc::make_mut(triangles)) {
                        self.remark(HULL, visit);
                    }
                }
                parts
            }
        };
        self.remark(COLLIDERS, visit);
        self.place(&parts, visit.matrix, visit)
    }

    /// The primitives of a mesh that are to be baked, each with its names. No other is decoded.
    fn parts_of(
        &mut self,
        index: usize,
        weights: Option<&[f64]>,
        visit: &Visit<'a>,
        is_hidden: bool,
    ) -> Result<Vec<Part<'a>>> {
        let (root, mut parts) = (self.root, Vec::new());
        let mesh = item(&root.meshes, index, "mesh")?;
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let material = primitive
                .material
                .as_u64()
                .and_then(|index| root.materials[index as usize]["name"].as_str());
            let names: Vec<_> =
                visit.names.iter().copied().chain(mesh.name.as_deref()).chain(material).collect();
            match self.builder.parts.terrain(&names) {
                Some(IGNORE) => continue,
                None if is_hidden => {
                    self.remark(HIDDEN, visit);
                    continue;
                }
                _ => {}
            }
            let decode = || {
                let weights = weights.or(mesh.weights.as_deref()).unwrap_or_default();
                primitive::read(root, &self.buffers, primitive, weights).map(Rc::new)
            };
            let triangles = match self.decoded.entry([index, number]) {
                _ if weights.is_some() => decode()?,
                Entry::Occupied(known) => Rc::clone(known.get()),
                Entry::Vacant(new) => Rc::clone(new.insert(decode()?)),
            };
            parts.push((names, triangles));
        }
        Ok(parts)
    }

    fn place(&mut self, parts: &[Part], matrix: Matrix, visit: &Visit) -> Result<()> {
        self.objects += 1;
        for (names, triangles) in parts {
            let vertices: Vec<_> =
                triangles.vertices.iter().map(|&vertex| matrix.apply(vertex)).collect();
            ensure!(
                vertices.as_flattened().iter().all(|value| value.is_finite()),
                "{} has a vertex that is NaN or infinite; repair or delete it",
                label(self.root, visit.index)
            );
            let mut corners = triangles.corners.clone();
            if matrix.is_mirrored() {
                corners.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
            self.builder.add(self.objects, names, &vertices, &corners)?;
        }
        Ok(())
    }
}

type Part<'a> = (Vec<&'a str>, Rc<Triangles>);

/// Turns each face of a hull away from its middle, since physics doesn't care how they are wound.
/// Returns whether they all ran the same way, as those of a convex mesh do.
fn face_outward(Triangles { vertices, corners }: &mut Triangles) -> bool {
    let middle = [0, 1, 2].map(|axis| {
        vertices.iter().map(|vertex| vertex[axis]).sum::<f64>() / vertices.len() as f64
    });
    let (mut outward, mut inward) = (false, false);
    for triangle in corners {
        let points = triangle.map(|corner| vertices[corner as usize]);
        let side = dot(normal(points), minus(points[0], middle));
        (outward, inward) = (outward || side > 1e-9, inward || side < -1e-9);
        if side < 0.0 {
            triangle.swap(1, 2);
        }
    }
    !(outward && inward)
}
