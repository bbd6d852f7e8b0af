//! `WorldNav3D` and `WorldNav2D`: the nodes that own a world and run its frames.

use crate::dimension::Dimension;
use crate::hub::{Hub, SharedHub};
use crate::member::{WorldNode, report};
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use nav_agent::Event;
use nav_core::{Space, Up};
use nav_stream::WorldSpec;

/// Before the nodes in the world, which read what the frame has done.
const PRIORITY: i32 = -2;

macro_rules! world_node {
    ($Class:ident, $Vector:ident, $group:literal, { $($placement:tt)* }) => {
        /// Opens a baked world, and updates it in every physics frame.
        #[derive(GodotClass)]
        #[class(init, base = Node)]
        pub(crate) struct $Class {
            /// The folder that is opened when the node enters the tree.
            #[export(dir)]
            folder: GString,
            /// The memory budget. It is read when a world is opened.
            #[export]
            #[init(val = 256)]
            memory_mb: u32,
            /// The threads that search. It is read when a world is opened.
            #[export]
            #[init(val = 1)]
            workers: u32,
            /// What one frame's navigation may take.
            #[export]
            #[init(val = 1.0)]
            budget_ms: f64,
            $($placement)*
            hub: Option<SharedHub>,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::ENTER_TREE => {
                        self.base_mut().add_to_group(Self::GROUP);
                        self.base_mut().set_physics_process_priority(PRIORITY);
                        self.base_mut().set_physics_process_internal(true);
                        if self.hub.is_none() && !self.folder.is_empty() {
                            self.open(self.folder.clone());
                        }
                    }
                    NodeNotification::INTERNAL_PHYSICS_PROCESS => self.update(),
                    // Its threads call Godot, so they must end while Godot is still whole.
                    NodeNotification::EXIT_TREE => self.hub = None,
                    _ => {}
                }
            }
        }

        #[godot_api]
        impl $Class {
            /// Obstacles have changed the world.
            #[signal]
            fn map_changed();

            /// A file can't be read. What needs it waits, and tries again.
            #[signal]
            fn load_failed(message: GString);

            /// Opens another world, which the nodes then move over to. Says whether it could.
            #[func]
            fn open(&mut self, folder: GString) -> bool {
                let place = |spec: &WorldSpec| self.space(spec);
                let opened = Hub::open(folder.to_string(), self.memory_mb, self.workers, place);
                let Some(hub) = report(&self.to_gd().upcast(), opened) else { return false };
                (self.folder, self.hub) = (folder, Some(hub));
                true
            }

            /// Whether a world is open.
            #[func]
            fn is_open(&self) -> bool {
                self.hub.is_some()
            }

            /// Searches now, outside the budget. Gives `cost` and `points`, or nothing if there
            /// is no way.
            #[func]
            fn find_route(
                &self,
                from: $Vector,
                to: $Vector,
                #[opt(default = "default")] profile: GString,
            ) -> VarDictionary {
                let Some(hub) = &self.hub else { return VarDictionary::new() };
                let (from, to, profile) = (from.to_scene(), to.to_scene(), profile.to_string());
                let found = hub.borrow_mut().scene.route(from, to, Some(&profile));
                let Some(Some(way)) = report(&self.to_gd().upcast(), found) else {
                    return VarDictionary::new();
                };
                let points = way.points.into_iter().map($Vector::from_scene);
                vdict! { "cost" => way.cost, "points" => &PackedArray::from_iter(points).to_variant() }
            }
        }

        impl $Class {
            fn update(&mut self) {
                let Some(hub) = &self.hub else { return };
                let dt = self.base().get_physics_process_delta_time();
                let events = hub.borrow_mut().update(dt, self.budget_ms);
                for event in report(&self.to_gd().upcast(), events).unwrap_or_default() {
                    match event {
                        Event::Committed { .. } => self.signals().map_changed().emit(),
                        Event::LoadFailed { message } => {
                            godot_error!("{message}");
                            self.signals().load_failed().emit(message.as_str());
                        }
                        _ => {}
                    }
                }
            }
        }

        impl WorldNode for $Class {
            const GROUP: &str = $group;

            fn hub(world: &Gd<Self>) -> Option<SharedHub> {
                world.bind().hub.clone()
            }
        }
    };
}

world_node!(WorldNav3D, Vector3, "worldnav_3d", {});
world_node!(WorldNav2D, Vector2, "worldnav_2d", {
    /// Where the top left corner of cell (0, 0) lies. It is read when a world is opened.
    #[export]
    origin: Vector2,
    /// The side of a cell. It is read when a world is opened.
    #[export(range = (1.0, 128.0, or_greater))]
    #[init(val = 16.0)]
    cell_pixels: f64,
});

impl WorldNav3D {
    fn space(&self, spec: &WorldSpec) -> Space {
        if spec.space.up != Up::Y {
            godot_warn!("the world {:?} was baked with Z up, but Godot has Y up", spec.name);
        }
        spec.space
    }
}

impl WorldNav2D {
    fn space(&self, spec: &WorldSpec) -> Space {
        let mut space = Space::default();
        (space.up, space.origin) = (Up::Z, self.origin.to_scene());
        space.units_per_metre = self.cell_pixels / spec.cell_size;
        space
    }
}
