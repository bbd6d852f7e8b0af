//! A node's place in a world.

use crate::dimension::Triple;
use crate::engine;
use crate::hub::{Hub, SharedHub};
use godot::prelude::*;
use std::cell::RefCell;
use std::rc::{Rc, Weak};
use worldnav::{Error, Fixture, Geometry, Source};

/// A node that owns a [`Hub`].
pub(crate) trait WorldNode: Inherits<Node> {
    /// The group that every such node is in.
    const GROUP: &str;

    fn hub(world: &Gd<Self>) -> Option<SharedHub>;
}

/// Which world a node is in, and what that has against it.
#[derive(Default)]
pub(crate) struct Member {
    hub: Weak<RefCell<Hub>>,
    pub(crate) complaint: Option<String>,
}

impl Member {
    pub(crate) fn hub(&self) -> Option<SharedHub> {
        self.hub.upgrade()
    }

    /// The hub that it is in. If it is in none, it joins `chosen`, or else the tree's first world.
    pub(crate) fn join<W: WorldNode>(
        &mut self,
        node: &Gd<Node>,
        chosen: Option<&Gd<W>>,
    ) -> Option<SharedHub> {
        let hub = self.hub().or_else(|| {
            let first = || node.get_tree().get_first_node_in_group(W::GROUP)?.try_cast().ok();
            let world = chosen.filter(|world| world.is_instance_valid()).cloned().or_else(first);
            if world.is_none() && engine::is_editor() {
                self.complain(node, Some(format!("The scene has no {}.", W::class_id())));
            }
            // What another world had against it is void.
            W::hub(&world?).inspect(|_| self.complain(node, None))
        })?;
        self.hub = Rc::downgrade(&hub);
        hub.borrow_mut().follow_level();
        Some(hub)
    }

    pub(crate) fn leave(&mut self, node: InstanceId) {
        if let Some(hub) = std::mem::take(self).hub() {
            let hub = &mut *hub.borrow_mut();
            _ = hub.members.remove(&node).map(|handle| hub.nav.remove(handle));
        }
    }

    /// The editor shows a complaint beside the node. A game shows it once, until it is mended.
    pub(crate) fn complain(&mut self, node: &Gd<Node>, complaint: Option<String>) {
        if engine::is_editor() && complaint != self.complaint {
            node.clone().call_deferred("update_configuration_warnings", &[]);
        } else if let (None, Some(text)) = (&self.complaint, &complaint) {
            godot_error!("{}: {text}", node.get_name());
        }
        self.complaint = complaint;
    }

    pub(crate) fn warnings(&self) -> PackedStringArray {
        self.complaint.iter().map(GString::from).collect()
    }
}

/// A point and three edges, in the world's coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) origin: Triple,
    pub(crate) edges: [Triple; 3],
}

impl Frame {
    pub(crate) const UNMOVED: Self =
        Self { origin: [0.0; 3], edges: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] };

    pub(crate) fn new(hub: &Hub, origin: Triple, edges: [Triple; 3]) -> Self {
        Self { origin: hub.inward.point(origin), edges: edges.map(|it| hub.inward.vector(it)) }
    }

    /// `geometry` with its axes along the edges.
    pub(crate) fn source(&self, geometry: Geometry) -> Source {
        let (mut source, [x, y, z]) = (Source::new(geometry), self.edges);
        source.transform = std::array::from_fn(|row| [x, y, z, self.origin].map(|it| it[row]));
        source
    }

    /// What rides along on a moving level differs by the rounding of Godot's floats.
    fn is_near(&self, other: &Self) -> bool {
        let size = self.edges.as_flattened().iter().fold(1.0, |size, it| it.abs().max(size));
        let within = |a: &[f64], b: &[f64], gap| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= gap);
        within(&self.origin, &other.origin, 1e-3)
            && within(self.edges.as_flattened(), other.edges.as_flattened(), size * 1e-5)
    }
}

/// A member that stands still unless its node is changed. `S` is all about it but its place.
pub(crate) struct Part<S> {
    pub(crate) member: Member,
    /// What the world was last told, and at which revision.
    told: Option<(Frame, S, u64)>,
}

impl<S> Default for Part<S> {
    fn default() -> Self {
        Self { member: Member::default(), told: None }
    }
}

impl<S: PartialEq> Part<S> {
    /// Puts the `fixture` into the world if there is news. What was refused is tried again when the
    /// world has changed.
    pub(crate) fn sync(
        &mut self,
        node: &Gd<Node>,
        hub: &mut Hub,
        (frame, settings): (Frame, S),
        fixture: impl FnOnce(&S) -> Result<Fixture, Error>,
    ) {
        let handle = hub.members.get(&node.instance_id()).copied();
        if let Some((old, old_settings, revision)) = &self.told
            && (old.is_near(&frame) && *old_settings == settings)
            && self
                .member
                .complaint
                .as_ref()
                .map_or(handle.is_some(), |_| *revision == hub.nav.revision())
        {
            return;
        }
        let outcome = fixture(&settings).and_then(|fixture| hub.nav.try_put(handle, fixture));
        let Some(outcome) = outcome.transpose() else { return };
        hub.members.extend(outcome.as_ref().map(|&handle| (node.instance_id(), handle)));
        self.member.complain(node, outcome.err().map(|error| error.to_string()));
        self.told = Some((frame, settings, hub.nav.revision()));
    }
}

/// Has a node with a `world` and a `part` call its `sync` in every frame in which it `is_active`.
macro_rules! part_node {
    ($Class:ident, $IBase:ident, $Notification:ident) => {
        #[godot_api]
        impl $IBase for $Class {
            fn on_notification(&mut self, what: godot::classes::notify::$Notification) {
                use godot::classes::notify::$Notification as Notification;
                match what {
                    Notification::READY => {
                        let mut node = self.base_mut();
                        // The editor would save it with the scene.
                        if node.get_physics_process_priority() == 0 && !$crate::engine::is_editor()
                        {
                            node.set_physics_process_priority($crate::priority::PARTS);
                        }
                        node.set_physics_process_internal(true);
                    }
                    Notification::INTERNAL_PHYSICS_PROCESS if self.is_active() => {
                        let node = self.to_gd().upcast();
                        if let Some(hub) = self.part.member.join(&node, self.world.as_ref()) {
                            self.sync(&node, &mut hub.borrow_mut());
                        }
                    }
                    Notification::INTERNAL_PHYSICS_PROCESS | Notification::EXIT_TREE => {
                        self.part.member.leave(self.to_gd().instance_id());
                    }
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                self.part.member.warnings()
            }
        }
    };
}
pub(crate) use part_node;
