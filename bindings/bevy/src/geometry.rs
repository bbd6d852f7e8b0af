//! Meshes as geometry in play.

use crate::fixtures::Place;
use crate::{NavFailure, Navigation};
use bevy_asset::{AssetEvent, AssetId, Assets};
use bevy_ecs::entity::EntityIndexMap;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_transform::prelude::{Transform, TransformHelper};
use std::collections::HashMap;
use worldnav::nav_stream::Error::Invalid;
use worldnav::{Error, Fixture, Geometry, Source};

/// Makes the `Mesh3d` of this entity, and of all under it, part of the world: floors, walls, a whole
/// glTF scene. The world is rebuilt under each in the background whenever it is moved or changed,
/// so use a [`NavObstacle`](crate::NavObstacle) for what keeps moving.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct NavGeometry {
    /// What its floors are made of. Default `ground`.
    pub terrain: String,
}

impl NavGeometry {
    /// Geometry of one of the world's terrains.
    pub fn of(terrain: impl Into<String>) -> Self {
        Self { terrain: terrain.into() }
    }
}

impl Default for NavGeometry {
    fn default() -> Self {
        Self::of("ground")
    }
}

/// The meshes in use, each converted once however often it is placed.
#[derive(Default)]
pub(crate) struct Models {
    each: HashMap<AssetId<Mesh>, (u64, Result<Geometry, Error>)>,
    /// How many have been converted, which tells a mesh's versions apart.
    count: u64,
}

pub(crate) fn sync(
    navigation: ResMut<Navigation>,
    (roots, children): (Query<(Entity, &NavGeometry)>, Query<&Children>),
    (handles, meshes): (Query<&Mesh3d>, Res<Assets<Mesh>>),
    mut changes: MessageReader<AssetEvent<Mesh>>,
    mut models: Local<Models>,
    transforms: TransformHelper,
    mut failures: MessageWriter<NavFailure>,
) {
    let Models { each, count } = &mut *models;
    for change in changes.read() {
        if let AssetEvent::Modified { id } | AssetEvent::Unused { id } = change {
            each.remove(id);
        }
    }
    let (mut marked, mut open) = (EntityIndexMap::new(), Vec::from_iter(roots));
    while let Some((entity, marker)) = open.pop() {
        marked.extend(handles.get(entity).map(|mesh| (entity, (mesh.id(), marker))));
        let below = children.get(entity).into_iter().flatten();
        open.extend(below.filter(|&&it| !roots.contains(it)).map(|&it| (it, marker)));
    }

    let Navigation { scene, ledgers, to_level, .. } = navigation.into_inner();
    let (inward, up) = (scene.inward, scene.baked_space().up);
    ledgers.sources.retain(&mut scene.nav, |entity| marked.contains_key(&entity));
    for (entity, (id, marker)) in marked {
        if let Some(mesh) = meshes.get(id).filter(|_| !each.contains_key(&id)) {
            *count += 1;
            each.insert(id, (*count, geometry(mesh)));
        }
        // It may be loading still.
        let Some((version, model)) = each.get(&id) else { continue };
        let Ok(transform) = transforms.compute_global_transform(entity) else { continue };
        let place = Place { global: transform.affine(), inward, up };
        let state = (*to_level * place.global, &(*version, marker.terrain.clone()));
        failures.write_batch(ledgers.sources.sync(&mut scene.nav, entity, state, || {
            let (mut source, [x, y, z]) = (Source::new(model.clone()?), place.edges(Vec3::ONE));
            let columns = [x, y, z, place.point(Vec3::ZERO)];
            source.transform = std::array::from_fn(|row| columns.map(|column| column[row]));
            Ok(Fixture::Source(source.of(&marker.terrain)))
        }));
    }
}

fn geometry(mesh: &Mesh) -> Result<Geometry, Error> {
    let unreadable = |cause| Invalid(format!("the mesh can't be read: {cause}"));
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_err(unreadable)?;
    let positions = positions.as_float3().ok_or(Invalid("the mesh has no 3D positions".into()))?;
    let corners: Vec<u32> = match mesh.try_indices_option().map_err(unreadable)? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let triangles: Vec<_> = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => corners.as_chunks().0.into(),
        PrimitiveTopology::TriangleStrip => (corners.array_windows().enumerate())
            .map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] })
            .collect(),
        other => return Err(Invalid(format!("the mesh is a {other:?}, not triangles")).into()),
    };
    Ok(Geometry::mesh(positions, &triangles)?)
}
