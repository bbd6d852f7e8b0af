//! `WorldNavLink3D` and `WorldNavLink2D`, with the names that Godot's `NavigationLink3D` uses.

use crate::dimension::Dimension;
use crate::hub::Hub;
use crate::member::{Frame, Part, part_node};
use crate::world::{WorldNav2D, WorldNav3D};
use godot::prelude::*;
use worldnav::{Fixture, Link};

macro_rules! link_node {
    ($Class:ident, $World:ident, $Vector:ident, $Base:ident) => {
        /// A way between two points that is no walk: a ladder, a jump, a teleporter.
        ///
        /// Each end moves to the nearest place to stand.
        #[derive(GodotClass)]
        #[class(init, tool, base = $Base)]
        struct $Class {
            /// Its world. With none, the first in the tree.
            #[export]
            world: Option<Gd<$World>>,
            /// Whether it can be taken.
            #[export]
            #[init(val = true)]
            enabled: bool,
            /// Where it begins, relative to this node.
            #[export]
            start_position: $Vector,
            /// Where it ends, relative to this node.
            #[export]
            end_position: $Vector,
            /// Whether it also leads back.
            #[export]
            #[init(val = true)]
            bidirectional: bool,
            /// The length of a walk that takes as long. If negative, the distance between its ends.
            #[export]
            #[init(val = -1.0)]
            cost: f64,
            /// What agents and queries know it by, in `closed_tags` and `tag_costs`.
            #[export]
            tag: GString,
            part: Part<(bool, f64, GString)>,
            base: Base<$Base>,
        }

        impl $Class {
            fn is_active(&self) -> bool {
                self.enabled
            }

            fn sync(&mut self, node: &Gd<Node>, hub: &mut Hub) {
                let transform = self.base().get_global_transform();
                let [from, to] = [self.start_position, self.end_position].map(|it| transform * it);
                let frame = Frame::new(hub, from.triple(), [(to - from).triple(); 3]);
                let settings = (self.bidirectional, hub.inward.length(self.cost), self.tag.clone());
                let mut link = Link::new(frame.origin, hub.inward.point(to.triple()));
                self.part.sync(node, hub, (frame, settings), |(two_way, cost, tag)| {
                    (link.two_way, link.cost) = (*two_way, (*cost >= 0.0).then_some(*cost));
                    link.tag = (!tag.is_empty()).then(|| tag.to_string());
                    Ok(Fixture::Link(link))
                });
            }
        }
    };
}

link_node!(WorldNavLink3D, WorldNav3D, Vector3, Node3D);
link_node!(WorldNavLink2D, WorldNav2D, Vector2, Node2D);
part_node!(WorldNavLink3D, INode3D, Node3DNotification);
part_node!(WorldNavLink2D, INode2D, CanvasItemNotification);
