//! A node's place in a world.

use crate::hub::{Hub, SharedHub};
use godot::prelude::*;
use nav_agent::Error;
use std::cell::RefCell;
use std::rc::{Rc, Weak};
use worldnav_scene::Slot;

/// A node that owns a [`Hub`].
pub(crate) trait WorldNode: Inherits<Node> {
    /// The group that every such node is in.
    const GROUP: &str;

    fn hub(world: &Gd<Self>) -> Option<SharedHub>;
}

#[derive(Default)]
pub(crate) struct Member<S> {
    hub: Weak<RefCell<Hub>>,
    pub(crate) slot: S,
}

impl<S: Slot> Member<S> {
    pub(crate) fn hub(&self) -> Option<SharedHub> {
        self.hub.upgrade()
    }

    /// The hub that it is in. If it is in none, it joins `chosen`, or else the tree's first world.
    pub(crate) fn join<W: WorldNode>(
        &mut self,
        node: &Gd<Node>,
        chosen: Option<&Gd<W>>,
    ) -> Option<SharedHub> {
        self.hub().or_else(|| {
            let first = || node.get_tree().get_first_node_in_group(W::GROUP)?.try_cast().ok();
            let world = chosen.filter(|world| world.is_instance_valid()).cloned().or_else(first)?;
            let hub = W::hub(&world)?;
            *self = Self { hub: Rc::downgrade(&hub), slot: S::default() };
            Some(hub)
        })
    }

    pub(crate) fn leave(&mut self) {
        if let Some(hub) = self.hub() {
            hub.borrow_mut().scene.remove(&self.slot);
        }
        *self = Self { hub: Weak::new(), slot: S::default() };
    }
}

/// Shows an error in Godot's debugger, with the node that it concerns.
pub(crate) fn report<T>(node: &Gd<Node>, result: Result<T, Error>) -> Option<T> {
    result.inspect_err(|error| godot_error!("{}: {error}", node.get_name())).ok()
}
