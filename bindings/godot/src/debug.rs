//! Debug drawing, as meshes under the world node that no scene saves.

use crate::dimension::{Dimension, Triple};
use crate::engine;
use crate::hub::Hub;
use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::node::InternalMode;
use godot::prelude::*;
use worldnav::nav_agent::debug::{Layers, Style};
use worldnav::nav_core::Cell;
use worldnav::{Drawing, Error, Layer, Placement};

/// The layers that are drawn anew in every frame. The others wait for a change.
const LIVELY: [Layer; 4] = [Layer::Search, Layer::Repair, Layer::Routes, Layer::Agents];
/// Metres by which quads and lines float over the floor.
const LIFT: [f64; 2] = [0.04, 0.08];

/// When a world draws itself.
#[derive(GodotConvert, Var, Export, Clone, Copy, Default, PartialEq)]
#[godot(via = i64)]
pub(crate) enum Visibility {
    /// In a game too, if it runs with Debug > Visible Navigation.
    #[default]
    InEditor,
    Always,
    Never,
}

impl Visibility {
    pub(crate) fn is_on(self, node: &Node) -> bool {
        let is_wanted = || engine::is_editor() || node.get_tree().is_debugging_navigation_hint();
        self == Self::Always || self == Self::InEditor && is_wanted()
    }
}

pub(crate) struct View {
    /// For the still layers and the lively ones.
    nodes: [Gd<Node>; 2],
    meshes: [Gd<ArrayMesh>; 2],
    /// All that the still layers depend on.
    drawn: Option<(Triple, f64, u32, Placement, u64, usize)>,
}

impl View {
    pub(crate) fn new<V: Dimension>(parent: &mut Gd<Node>) -> Self {
        let material = engine::create::<Resource>(
            "StandardMaterial3D",
            &[
                ("shading_mode", 0.to_variant()), // unshaded
                ("transparency", 1.to_variant()), // by alpha
                ("cull_mode", 2.to_variant()),    // both faces
                ("vertex_color_use_as_albedo", true.to_variant()),
                ("vertex_color_is_srgb", true.to_variant()),
            ],
        );
        let meshes = [(); 2].map(|()| ArrayMesh::new_gd());
        let nodes = meshes.each_ref().map(|mesh| {
            // A node passes over the properties of the other dimension.
            let properties = [
                ("mesh", mesh.to_variant()),
                ("top_level", true.to_variant()),
                ("material_override", material.to_variant()),
                ("cast_shadow", 0.to_variant()),
            ];
            let node = engine::create::<Node>(V::MESH_NODE, &properties);
            parent.add_child_ex(&node).internal(InternalMode::BACK).done();
            node
        });
        Self { nodes, meshes, drawn: None }
    }

    /// Has the next call draw everything, as for another world.
    pub(crate) fn forget(&mut self) {
        self.drawn = None;
    }

    pub(crate) fn remove(self) {
        self.nodes.into_iter().for_each(|mut node| node.queue_free());
    }

    pub(crate) fn draw<V: Dimension>(
        &mut self,
        hub: &mut Hub,
        focus: V,
        radius: f64,
        bits: u32,
    ) -> Result<(), Error> {
        let radius = hub.inward.length(radius);
        let centre = centre(hub, hub.inward.point(focus.triple()), radius);
        hub.nav.preload(centre, radius)?;
        let layers =
            |lively| Layers::from_bits(bits).iter().filter(move |it| LIVELY.contains(it) == lively);
        let chunks = hub.nav.navigator().world().stats().resident_chunks;
        let state = Some((centre, radius, bits, hub.outward, hub.nav.revision(), chunks));
        if std::mem::replace(&mut self.drawn, state) != state {
            fill::<V>(&mut self.meshes[0], hub, &hub.nav.draw(centre, radius, layers(false))?);
        }
        fill::<V>(&mut self.meshes[1], hub, &hub.nav.draw(centre, radius, layers(true))?);
        Ok(())
    }
}

/// The nearest point to `focus` round which the world fills a drawing. It moves in steps, so that a
/// camera's every move doesn't draw anew.
fn centre(hub: &Hub, focus: Triple, radius: f64) -> Triple {
    let world = hub.nav.navigator().world();
    let (transform, bounds) = (world.spec().transform(), world.bounds());
    let (at, reach) = (transform.to_point(focus).cell(), (radius / hub.nav.cell_size()) as i32);
    let within = |at: i32, low: i32, high: i32| {
        let (room, step) = (reach.clamp(0, (high - low) / 2), (reach / 4).max(1));
        (at / step * step).clamp(low + room, high - room)
    };
    let cell = Cell::new(within(at.x, bounds.x0, bounds.x1), within(at.y, bounds.y0, bounds.y1));
    transform.to_engine(cell.centre(), 0.0)
}

fn fill<V: Dimension>(mesh: &mut Gd<ArrayMesh>, hub: &Hub, drawing: &Drawing) {
    // Impassable cells include the void, whose tint would hide whatever lies below height zero.
    let quads = drawing.quads.iter().filter(|it| it.color != Style::Impassable.color());
    let quads = quads.flat_map(|it| [0, 1, 2, 0, 2, 3].map(|n| (it.corners[n], it.color)));
    let lines = drawing.lines.iter().flat_map(|it| [(it.from, it.color), (it.to, it.color)]);
    let surfaces = [
        (PrimitiveType::TRIANGLES, Vec::from_iter(quads)),
        (PrimitiveType::LINES, lines.collect()),
    ];
    if mesh.get_surface_count() > 0 {
        mesh.clear_surfaces();
    }
    for ((kind, vertices), lift) in surfaces.into_iter().zip(LIFT).filter(|it| !it.0.1.is_empty()) {
        let points = PackedArray::<V>::from_iter(vertices.iter().map(|&(mut at, _)| {
            at[hub.up_axis()] += lift;
            hub.point(at)
        }));
        let colors = vertices.iter().map(|&(_, [r, g, b, a])| Color::from_rgba8(r, g, b, a));
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        arrays.set(ArrayType::VERTEX.ord() as usize, &points.to_variant());
        arrays.set(
            ArrayType::COLOR.ord() as usize,
            &PackedColorArray::from_iter(colors).to_variant(),
        );
        mesh.add_surface_from_arrays(kind, &arrays);
    }
}
