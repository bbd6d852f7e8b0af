//! `WorldNavAnchor3D` and `WorldNavAnchor2D`.

use crate::dimension::Dimension;
use crate::hub::Hub;
use crate::member::{Frame, Part, part_node};
use crate::world::{WorldNav2D, WorldNav3D};
use godot::prelude::*;
use worldnav::Fixture;

macro_rules! anchor_node {
    ($Class:ident, $World:ident, $Vector:ident, $Base:ident, radius: $radius:literal) => {
        /// Keeps the world round it in memory.
        ///
        /// Put one under the player or the camera. Agents far from every anchor move coarsely.
        #[derive(GodotClass)]
        #[class(init, tool, base = $Base)]
        struct $Class {
            /// Its world. With none, the first in the tree.
            #[export]
            world: Option<Gd<$World>>,
            /// Its reach.
            #[export]
            #[init(val = $radius)]
            radius: f64,
            part: Part<f64>,
            base: Base<$Base>,
        }

        impl $Class {
            fn is_active(&self) -> bool {
                true
            }

            fn sync(&mut self, node: &Gd<Node>, hub: &mut Hub) {
                let at = $Vector::position(&self.to_gd().upcast()).triple();
                let (frame, radius) =
                    (Frame::new(hub, at, [[0.0; 3]; 3]), hub.inward.length(self.radius));
                let anchor = Fixture::Anchor(frame.origin, radius);
                self.part.sync(node, hub, (frame, radius), |_| Ok(anchor));
            }
        }
    };
}

anchor_node!(WorldNavAnchor3D, WorldNav3D, Vector3, Node3D, radius: 100.0);
anchor_node!(WorldNavAnchor2D, WorldNav2D, Vector2, Node2D, radius: 2000.0);
part_node!(WorldNavAnchor3D, INode3D, Node3DNotification);
part_node!(WorldNavAnchor2D, INode2D, CanvasItemNotification);
