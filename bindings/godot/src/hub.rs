//! What a world node shares with the nodes in its world.
//!
//! It lies outside every Godot object, and is never borrowed while a signal is emitted, so a
//! signal's handler may call any node.

use crate::dimension::{Dimension, Triple};
use crate::queries::WorldNavRequest;
use godot::prelude::*;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::{Rc, Weak};
use worldnav::nav_core::Up;
use worldnav::{AgentId, Error, Handle, Navigation, Placement, QueryId};

pub(crate) type SharedHub = Rc<RefCell<Hub>>;

pub(crate) struct Hub {
    pub(crate) nav: Navigation,
    /// From Godot's global coordinates to the world's own, and back.
    pub(crate) inward: Placement,
    pub(crate) outward: Placement,
    /// Gives `outward` for where the level is now.
    locate: Box<dyn Fn() -> Placement>,
    pub(crate) members: BTreeMap<InstanceId, Handle>,
    pub(crate) requests: HashMap<QueryId, Gd<WorldNavRequest>>,
}

impl Hub {
    /// `placement` lays the world into the coordinates of `level` if it `is_local`, and else into
    /// the global ones. Either way it goes along when the level is moved.
    pub(crate) fn new<V: Dimension>(
        nav: Navigation,
        placement: Placement,
        level: Option<Gd<V::Node>>,
        is_local: bool,
    ) -> SharedHub {
        let now = move || {
            let is_there =
                |it: &&Gd<V::Node>| it.is_instance_valid() && it.upcast_ref().is_inside_tree();
            level.as_ref().filter(is_there).map_or(Placement::IDENTITY, V::placement)
        };
        let home = if is_local { Placement::IDENTITY } else { now() };
        let locate = Box::new(move || match now() {
            now if now == home => placement,
            now => placement.then(home.inverse()).then(now),
        });
        let (outward, members, requests) = (locate(), BTreeMap::new(), HashMap::new());
        let inward = outward.inverse();
        Rc::new(RefCell::new(Self { nav, inward, outward, locate, members, requests }))
    }

    /// For an object that may outlive its world. An error is reported, and gives an empty answer.
    pub(crate) fn ask<T: Default>(
        hub: &Weak<RefCell<Self>>,
        ask: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> T {
        let Some(hub) = hub.upgrade() else {
            godot_error!("the world that was asked has been closed");
            return T::default();
        };
        hub.borrow_mut().follow_level();
        let answer = ask(&mut hub.borrow_mut());
        answer.inspect_err(|error| godot_error!("{error}")).unwrap_or_default()
    }

    pub(crate) fn follow_level(&mut self) {
        let outward = (self.locate)();
        if outward != self.outward {
            (self.inward, self.outward) = (outward.inverse(), outward);
        }
    }

    /// A point of the world, in Godot.
    pub(crate) fn point<V: Dimension>(&self, point: Triple) -> V {
        V::of(self.outward.point(point))
    }

    pub(crate) fn points<V: Dimension>(&self, points: &[Triple]) -> PackedArray<V> {
        points.iter().map(|&point| self.point::<V>(point)).collect()
    }

    /// A direction of the world, in Godot and of length 1 if it had that.
    pub(crate) fn direction<V: Dimension>(&self, direction: Triple) -> V {
        V::of(self.outward.vector(direction).map(|axis| self.inward.length(axis)))
    }

    pub(crate) fn up(&self) -> Up {
        self.nav.navigator().world().spec().space.up
    }

    pub(crate) fn up_axis(&self) -> usize {
        if self.up() == Up::Y { 1 } else { 2 }
    }

    pub(crate) fn node_of(&self, handle: Handle) -> Option<Gd<Node>> {
        let (&node, _) = self.members.iter().find(|it| *it.1 == handle)?;
        Gd::try_from_instance_id(node).ok()
    }

    pub(crate) fn agent(&self, node: InstanceId) -> Option<AgentId> {
        match self.members.get(&node)? {
            Handle::Agent(id) => Some(*id),
            _ => None,
        }
    }
}
