//! `WorldNavObstacle3D` and `WorldNavObstacle2D`.

use crate::dimension::Dimension;
use crate::member::{Member, report};
use crate::world::{WorldNav2D, WorldNav3D};
use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::prelude::*;
use worldnav_scene::{ObstacleSlot, Solid};

macro_rules! obstacle_node {
    ($Class:ident, $World:ident, $Vector:ident, $Base:ident, $IBase:ident, $Notification:ident,
     side: $side:literal) => {
        /// Blocks the ground under it, wherever it is moved, turned or scaled to.
        #[derive(GodotClass)]
        #[class(init, base = $Base)]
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
            /// With 0 it blocks. From 1 on, it makes the ground dearer by this factor.
            #[export(range = (0.0, 650.0))]
            travel_cost: f64,
            member: Member<ObstacleSlot>,
            base: Base<$Base>,
        }

        #[godot_api]
        impl $IBase for $Class {
            fn on_notification(&mut self, what: $Notification) {
                match what {
                    $Notification::READY => self.base_mut().set_physics_process_internal(true),
                    $Notification::INTERNAL_PHYSICS_PROCESS if self.enabled => self.sync(),
                    $Notification::INTERNAL_PHYSICS_PROCESS | $Notification::EXIT_TREE => {
                        self.member.leave();
                    }
                    _ => {}
                }
            }
        }

        impl $Class {
            fn sync(&mut self) {
                let (node, placed) = (self.to_gd().upcast(), self.to_gd().upcast());
                let Some(hub) = self.member.join(&node, self.world.as_ref()) else { return };
                let solid = Solid {
                    centre: $Vector::position(&placed).to_scene(),
                    edges: self.size.edges(&placed),
                    round: self.round,
                    cost: (self.travel_cost != 0.0).then_some(self.travel_cost),
                };
                report(&node, self.member.slot.sync(&mut hub.borrow_mut().scene, solid));
            }
        }
    };
}

obstacle_node!(WorldNavObstacle3D, WorldNav3D, Vector3, Node3D, INode3D, Node3DNotification,
    side: 1.0);
obstacle_node!(WorldNavObstacle2D, WorldNav2D, Vector2, Node2D, INode2D, CanvasItemNotification,
    side: 16.0);
