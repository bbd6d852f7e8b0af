//! Debug drawing.

use crate::{Navigation, triple, vec3};
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::{GizmoConfigStore, Gizmos};
use bevy_math::Vec3;
use bevy_transform::prelude::{GlobalTransform, Transform};
use worldnav::Layer;
use worldnav::nav_agent::debug::Style;
use worldnav::nav_core::Up;

/// Metres by which lines float over the floor.
const LIFT: f64 = 0.05;

/// Draws the world round an entity, such as the player, with Bevy's gizmos. Land that isn't in
/// memory is loaded for it.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[non_exhaustive]
pub struct NavGizmos {
    /// How far it draws.
    pub radius: f32,
    /// What it draws. Default: cells, obstacles, links, routes and agents.
    pub layers: Vec<Layer>,
}

impl NavGizmos {
    /// The default layers.
    pub fn within(radius: f32) -> Self {
        let layers =
            vec![Layer::Cells, Layer::Obstacles, Layer::Links, Layer::Routes, Layer::Agents];
        Self { radius, layers }
    }
}

/// A server has no gizmos.
pub(crate) fn are_on(
    store: Option<Res<GizmoConfigStore>>,
    any: Query<(), With<NavGizmos>>,
) -> bool {
    store.is_some() && !any.is_empty()
}

pub(crate) fn draw(
    navigation: ResMut<Navigation>,
    query: Query<(&NavGizmos, &GlobalTransform)>,
    mut gizmos: Gizmos,
) -> Result {
    let scene = &mut navigation.into_inner().scene;
    let space = scene.baked_space();
    let up = if space.up == Up::Y { Vec3::Y } else { Vec3::Z };
    let (outward, lift) = (scene.outward, (LIFT * space.units_per_metre) as f32 * up);
    let point = |at| vec3(outward.point(at)) + vec3(outward.vector(triple(lift)));
    for (wanted, transform) in &query {
        let around = scene.inward.point(triple(transform.translation()));
        let radius = scene.inward.length(wanted.radius.into());
        scene.nav.preload(around, radius)?;
        let drawing = scene.nav.draw(around, radius, wanted.layers.iter().copied())?;
        // Gizmos fill nothing, so a quad is its outline. Impassable cells include the void.
        for quad in drawing.quads.iter().filter(|it| it.color != Style::Impassable.color()) {
            let ([r, g, b, a], corners) = (quad.color, quad.corners.map(point));
            gizmos.linestrip(corners.into_iter().chain([corners[0]]), Color::srgba_u8(r, g, b, a));
        }
        for line in drawing.lines {
            let [r, g, b, a] = line.color;
            gizmos.line(point(line.from), point(line.to), Color::srgba_u8(r, g, b, a));
        }
    }
    Ok(())
}
