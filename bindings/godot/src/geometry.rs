//! `WorldNavGeometry3D`.

use crate::collect::{self, Collect};
use crate::dimension::Dimension;
use crate::hub::Hub;
use crate::member::{Frame, Part, part_node};
use crate::world::WorldNav3D;
use godot::prelude::*;
use worldnav::{Error, Fixture, Geometry, nav_stream};

/// Makes the shapes under it part of the world in play: a bridge that is built, a house that falls.
///
/// The world is rebuilt under it in the background whenever it is moved, so use a WorldNavObstacle3D for what keeps moving. A bake leaves it out.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
struct WorldNavGeometry3D {
    /// Its world. With none, the first in the tree.
    #[export]
    world: Option<Gd<WorldNav3D>>,
    /// Whether it is there.
    #[export]
    #[init(val = true)]
    enabled: bool,
    /// Which of the shapes under it count.
    #[export]
    collect: Collect,
    /// What its floors are made of.
    #[export]
    #[init(val = "ground".into())]
    terrain: GString,
    /// What was last read from the nodes under it, and how.
    shapes: Option<(Collect, Geometry)>,
    /// It rises with each `refresh`.
    version: u64,
    part: Part<(Collect, GString, u64)>,
    base: Base<Node3D>,
}

#[godot_api]
impl WorldNavGeometry3D {
    /// Has it read the shapes under it again, after they have changed.
    #[func]
    fn refresh(&mut self) {
        (self.shapes, self.version) = (None, self.version + 1);
    }
}

impl WorldNavGeometry3D {
    fn is_active(&self) -> bool {
        self.enabled
    }

    fn sync(&mut self, node: &Gd<Node>, hub: &mut Hub) {
        let placed = self.to_gd().upcast();
        let frame =
            Frame::new(hub, Vector3::position(&placed).triple(), Vector3::ONE.edges(&placed));
        let (settings, shapes) =
            ((self.collect, self.terrain.clone(), self.version), &mut self.shapes);
        self.part.sync(node, hub, (frame, settings), |&(collect, ref terrain, _)| {
            let known = shapes.take().filter(|it| it.0 == collect);
            let (_, geometry) = shapes.insert(known.map_or_else(|| read(node, collect), Ok)?);
            Ok(Fixture::Source(frame.source(geometry.clone()).of(terrain.to_string())))
        });
    }
}

fn read(root: &Gd<Node>, collect: Collect) -> Result<(Collect, Geometry), Error> {
    let nodes = Vec::from_iter(collect::scenery(root).into_values().flatten());
    let none =
        || nav_stream::Error::Invalid("no shape under it is of the kind in `collect`".into());
    Ok((collect, collect::geometry(root, &nodes, collect, u32::MAX)?.ok_or_else(none)?))
}

part_node!(WorldNavGeometry3D, INode3D, Node3DNotification);
