//! The obstacle and area nodes, which differ only in their role.

use crate::dimension::Dimension;
use crate::hub::Hub;
use crate::member::{Frame, Part, part_node};
use crate::world::{WorldNav2D, WorldNav3D};
use godot::prelude::*;
use worldnav::{Fixture, Role, Volume};

macro_rules! volume_node {
    ($(#[$doc:meta])* $Class:ident, $World:ident, $Vector:ident, $Base:ident, side: $side:literal,
     { $($field:tt)* }, $role:expr) => {
        $(#[$doc])*
        #[derive(GodotClass)]
        #[class(init, tool, base = $Base)]
        struct $Class {
            /// Its world. With none, the first in the tree.
            #[export]
            world: Option<Gd<$World>>,
            /// Whether it acts. A door turns this off when it opens.
            #[export]
            #[init(val = true)]
            enabled: bool,
            /// Its whole extent, round its origin.
            #[export]
            #[init(val = $Vector::splat($side))]
            size: $Vector,
            /// Whether it is round as seen from above, or else a box.
            #[export]
            round: bool,
            $($field)*
            part: Part<(bool, Role)>,
            base: Base<$Base>,
        }

        impl $Class {
            fn is_active(&self) -> bool {
                self.enabled
            }

            fn sync(&mut self, node: &Gd<Node>, hub: &mut Hub) {
                let (placed, role): (_, fn(&Self) -> Role) = (self.to_gd().upcast(), $role);
                let centre = $Vector::position(&placed).triple();
                let (frame, up) = (Frame::new(hub, centre, self.size.edges(&placed)), hub.up());
                let state = (frame, (self.round, role(self)));
                self.part.sync(node, hub, state, |(round, role)| {
                    let volume = Volume::around(frame.origin, frame.edges, *round, up);
                    Ok(Fixture::Volume(volume, role.clone()))
                });
            }
        }
    };
}

macro_rules! volume_nodes {
    ($Obstacle:ident, $Area:ident, $World:ident, $Vector:ident, $Base:ident,
     side: $side:literal) => {
        volume_node!(
            /// Blocks the ground under it, wherever it is moved, turned or scaled to.
            ///
            /// It acts on the floors where a body would meet it; in 2D on all.
            $Obstacle, $World, $Vector, $Base, side: $side,
            {
                /// With 0 it blocks. From 1 on, it makes the ground dearer by this factor.
                #[export(range = (0.0, 650.0))]
                travel_cost: f64,
            },
            |it| if it.travel_cost == 0.0 { Role::Obstacle } else { Role::Cost(it.travel_cost) }
        );
        volume_node!(
            /// Gives the floors in it a tag: a locked door, private land.
            ///
            /// It affects only the agents and queries that name the tag in `closed_tags` or `tag_costs`.
            $Area, $World, $Vector, $Base, side: $side,
            {
                /// What agents and queries know it by. Many areas may share one.
                #[export]
                tag: GString,
            },
            |it| Role::Area(it.tag.to_string())
        );
    };
}

volume_nodes!(WorldNavObstacle3D, WorldNavArea3D, WorldNav3D, Vector3, Node3D, side: 1.0);
volume_nodes!(WorldNavObstacle2D, WorldNavArea2D, WorldNav2D, Vector2, Node2D, side: 16.0);
part_node!(WorldNavObstacle3D, INode3D, Node3DNotification);
part_node!(WorldNavArea3D, INode3D, Node3DNotification);
part_node!(WorldNavObstacle2D, INode2D, CanvasItemNotification);
part_node!(WorldNavArea2D, INode2D, CanvasItemNotification);
