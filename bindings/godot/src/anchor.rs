//! `WorldNavAnchor3D` and `WorldNavAnchor2D`.

use crate::dimension::Dimension;
use crate::member::{Member, report};
use crate::world::{WorldNav2D, WorldNav3D};
use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::prelude::*;
use worldnav_scene::AnchorSlot;

macro_rules! anchor_node {
    ($Class:ident, $World:ident, $Vector:ident, $Base:ident, $IBase:ident, $Notification:ident,
     radius: $radius:literal) => {
        /// Keeps the world round it in memory. Agents far from every anchor move coarsely.
        #[derive(GodotClass)]
        #[class(init, base = $Base)]
        struct $Class {
            /// Its world. With none, the first in the tree.
            #[export]
            world: Option<Gd<$World>>,
            /// Its reach.
            #[export]
            #[init(val = $radius)]
            radius: f64,
            member: Member<AnchorSlot>,
            base: Base<$Base>,
        }

        #[godot_api]
        impl $IBase for $Class {
            fn on_notification(&mut self, what: $Notification) {
                match what {
                    $Notification::READY => self.base_mut().set_physics_process_internal(true),
                    $Notification::INTERNAL_PHYSICS_PROCESS => self.sync(),
                    $Notification::EXIT_TREE => self.member.leave(),
                    _ => {}
                }
            }
        }

        impl $Class {
            fn sync(&mut self) {
                let node = self.to_gd().upcast();
                let Some(hub) = self.member.join(&node, self.world.as_ref()) else { return };
                let position = $Vector::position(&self.to_gd().upcast()).to_scene();
                let scene = &mut hub.borrow_mut().scene;
                report(&node, self.member.slot.sync(scene, position, self.radius));
            }
        }
    };
}

anchor_node!(WorldNavAnchor3D, WorldNav3D, Vector3, Node3D, INode3D, Node3DNotification,
    radius: 100.0);
anchor_node!(WorldNavAnchor2D, WorldNav2D, Vector2, Node2D, INode2D, CanvasItemNotification,
    radius: 2000.0);
