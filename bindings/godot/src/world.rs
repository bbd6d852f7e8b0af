//! `WorldNav3D` and `WorldNav2D`: the nodes that own a world and run its frames.

use crate::agent::{WorldNavAgent2D, WorldNavAgent3D};
use crate::bake::{self, WorldNavProfile};
use crate::collect::Collect;
use crate::debug::{View, Visibility};
use crate::dimension::Dimension;
use crate::engine::{self, report};
use crate::hub::{Hub, SharedHub};
use crate::member::WorldNode;
use crate::queries::{WorldNavQueries2D, WorldNavQueries3D, path_details};
use crate::walker::Errand;
use crate::{crowds, saves, storage};
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use std::collections::HashMap;
use std::time::Duration;
use worldnav::nav_core::{Space, Up};
use worldnav::nav_stream::WorldSpec;
use worldnav::{Answer, Event, FrameBudget, Handle, Placement};

macro_rules! world_node {
    ($(#[$doc:meta])* $Class:ident, $Agent:ident, $Queries:ident, $Vector:ident, $group:literal,
     debug_radius: $debug_radius:literal, { $($field:tt)* }, { $($method:tt)* }) => {
        $(#[$doc])*
        #[derive(GodotClass)]
        #[class(init, tool, base = Node)]
        pub(crate) struct $Class {
            /// The baked folder that is opened when the node enters the tree. If this is empty, the one beside the scene's file, if there is one.
            #[export(dir)]
            folder: GString,
            /// Whether a world from the command line lies in the parent's coordinates, as one does that this node has baked. Any world goes along when the parent is moved or turned.
            #[export]
            local_coordinates: bool,
            $($field)*

            #[export_group(name = "Performance")]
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

            #[export_group(name = "Debug", prefix = "debug_")]
            /// When it draws the world. "In editor" includes a game with Debug > Visible Navigation.
            #[export]
            debug_draw: Visibility,
            /// What it draws.
            #[export(flags = (Cells = 1, Islands = 2, Chunks = 4, Edges = 8, Portals = 16,
                Obstacles = 32, Links = 64, Repair = 256, Routes = 512, Agents = 1024))]
            #[init(val = 1 | 32 | 64 | 512 | 1024)]
            debug_layers: u32,
            /// How far round the camera's view it draws.
            #[export]
            #[init(val = $debug_radius)]
            debug_radius: f64,

            hub: Option<SharedHub>,
            /// The revision that `map_changed` has told of.
            revision: u64,
            view: Option<View>,
            /// What the editor has last opened, and why that failed.
            previewed: Option<(String, bool, Space)>,
            warning: Option<String>,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::ENTER_TREE => {
                        self.base_mut().add_to_group(Self::GROUP);
                        self.base_mut().set_physics_process_internal(true);
                        if !engine::is_editor() {
                            self.base_mut().set_physics_process_priority(crate::priority::WORLD);
                            let folder = self.baked_folder();
                            if self.hub.is_none() && !folder.is_empty() {
                                self.open(folder.as_str().into());
                            }
                        }
                    }
                    NodeNotification::INTERNAL_PHYSICS_PROCESS => {
                        if engine::is_editor() {
                            self.preview();
                        }
                        self.update();
                        self.draw();
                    }
                    // Its threads call Godot, so they must end while Godot is still whole.
                    NodeNotification::EXIT_TREE => {
                        self.replace_hub(None);
                        self.previewed = None;
                    }
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                self.warning.iter().map(GString::from).collect()
            }
        }

        #[godot_api]
        impl $Class {
            /// Obstacles, links or geometry have changed the world.
            #[signal]
            fn map_changed();

            /// A file can't be read. What needs it waits, and tries again.
            #[signal]
            fn load_failed(message: GString);

            /// Opens another world, which the nodes then move over to. Says whether it could.
            #[func]
            fn open(&mut self, folder: GString) -> bool {
                let opened = self.try_open(&folder.to_string());
                report(&self.base(), opened).map(|()| self.folder = folder).is_some()
            }

            /// Whether a world is open.
            #[func]
            fn is_open(&self) -> bool {
                self.hub.is_some()
            }

            /// Paths, rays and other questions for a profile; null while no world is open.
            #[func]
            fn queries(
                &self,
                #[opt(default = "default")] profile: GString,
            ) -> Option<Gd<$Queries>> {
                Some($Queries::new(self.hub.as_ref()?, profile, Default::default()))
            }

            /// The route between two cells' centres: its `cost` and `points`, or nothing if there is no way. `queries` has paths between exact points.
            #[func]
            fn find_route(
                &self,
                from: $Vector,
                to: $Vector,
                #[opt(default = "default")] profile: GString,
            ) -> VarDictionary {
                let (ends, profile) = ([from.triple(), to.triple()], profile.to_string());
                let way = self.with(|hub| Ok(hub.nav.way(ends, &profile, hub.outward)?));
                let Some(way) = way.flatten() else { return VarDictionary::new() };
                let points = PackedArray::from_iter(way.points.into_iter().map($Vector::of));
                vdict! { "cost" => way.cost, "points" => &points.to_variant() }
            }

            /// Sends agents to places of their own round a point. The `formation` is "loose", "line", "column" or "wedge". Give it once, since each call deals the places anew. Says whether it could.
            #[func]
            fn send_group(
                &mut self,
                agents: VarArray,
                to: $Vector,
                #[opt(default = "loose")] formation: GString,
                #[opt(default = 0.0)] spacing: f64,
                #[opt(default = $Vector::ZERO)] facing: $Vector,
            ) -> bool {
                let nodes = agents.iter_shared().map(|it| it.try_to::<Gd<$Agent>>());
                let nodes: Result<Vec<_>, _> = nodes.collect();
                let Some(mut nodes) = report(&self.base(), nodes) else { return false };
                // They may have been added or moved in this frame.
                let reentry = self.base_mut();
                for node in nodes.iter_mut().filter(|it| it.is_inside_tree() && it.can_process()) {
                    node.bind_mut().sync(true);
                }
                drop(reentry);
                let sent = self.with(|hub| {
                    let id = |node: &Gd<$Agent>| {
                        let absent = || format!("{} is not in this world", node.get_name());
                        hub.agent(node.instance_id()).ok_or_else(absent)
                    };
                    let ids = nodes.iter().map(id).collect::<Result<Vec<_>, _>>()?;
                    let formation = formation.to_string();
                    let order = crowds::group_order(hub, to, &formation, spacing, facing)?;
                    Ok(hub.nav.go_together(&ids, order)?)
                });
                if sent.is_some() {
                    nodes.iter_mut().for_each(|it| it.bind_mut().walker.adopt(Errand::Led));
                }
                sent.is_some()
            }

            /// Where the marker called `name` was baked, or null.
            #[func]
            fn get_marker(&self, name: GString) -> Variant {
                let marker = self.with(|hub| {
                    Ok(hub.nav.marker(&name.to_string())?.map(|at| hub.point::<$Vector>(at)))
                });
                marker.flatten().map(|at| at.to_variant()).unwrap_or_default()
            }

            /// Switches the baked link called `name` on or off.
            #[func]
            fn set_link_enabled(&self, name: GString, enabled: bool) {
                self.with(|hub| {
                    let link = hub.nav.link_named(&name.to_string());
                    let link = link.ok_or_else(|| format!("no link was baked as \"{name}\""))?;
                    Ok(hub.nav.switch_link(link, enabled)?)
                });
            }

            /// Takes away a part that the command line has baked as removable, or brings it back.
            #[func]
            fn set_part_present(&self, name: GString, present: bool) {
                self.with(|hub| Ok(hub.nav.switch_part(&name.to_string(), present)?));
            }

            /// Every agent's place and order, and the switches of baked links and parts. It is empty if that fails.
            #[func]
            fn save_state(&self) -> PackedByteArray {
                let errand = |node: Gd<Node>| {
                    Some(node.try_cast::<$Agent>().ok()?.bind().walker.errand().clone())
                };
                self.with(|hub| saves::save(hub, &self.base(), errand)).unwrap_or_default().into()
            }

            /// Brings back what `save_state` gave, for the agents that are at the same paths in the tree. Says whether it could.
            #[func]
            fn load_state(&mut self, state: PackedByteArray) -> bool {
                let agents =
                    self.with(|hub| saves::load::<$Agent>(hub, &self.base(), state.as_slice()));
                let Some((agents, hub)) = agents.zip(self.hub.clone()) else { return false };
                let _reentry = self.base_mut();
                for (mut node, id, errand) in agents {
                    node.bind_mut().restore(&hub, id, errand);
                }
                true
            }

            $($method)*
        }

        impl $Class {
            /// Calls `act` if a world is open, and reports its error.
            fn with<T>(
                &self,
                act: impl FnOnce(&mut Hub) -> Result<T, Box<dyn std::error::Error>>,
            ) -> Option<T> {
                let hub = self.hub.as_ref()?;
                hub.borrow_mut().follow_level();
                let result = act(&mut hub.borrow_mut());
                report(&self.base(), result)
            }

            /// Empty if it has none.
            fn baked_folder(&self) -> String {
                if !self.folder.is_empty() {
                    return self.folder.to_string();
                }
                let beside = bake::folder_beside(&self.base());
                beside.filter(|it| storage::has_world(it)).unwrap_or_default()
            }

            fn try_open(&mut self, folder: &str) -> Result<(), worldnav::Error> {
                let nav = storage::open(folder, self.memory_mb, self.workers)?;
                let spec = nav.navigator().world().spec();
                let placement = Placement::between(spec.space, self.space(spec));
                let is_local = self.local_coordinates || bake::is_of_scene(spec);
                let level = self.base().get_parent().and_then(|it| it.try_cast().ok());
                // What the editor moves is where the game will start from.
                let level = level.filter(|_| is_local || !engine::is_editor());
                self.replace_hub(Some(Hub::new::<$Vector>(nav, placement, level, is_local)));
                Ok(())
            }

            fn replace_hub(&mut self, hub: Option<SharedHub>) {
                if let Some(old) = std::mem::replace(&mut self.hub, hub) {
                    for (_, mut request) in std::mem::take(&mut old.borrow_mut().requests) {
                        // The callable keeps the request alive until it has answered.
                        let answer = move |_: &[&Variant]| {
                            request.emit_signal("answered", vslice![VarDictionary::new()]);
                        };
                        Callable::from_fn("answer", answer).call_deferred(&[]);
                    }
                }
                self.view.iter_mut().for_each(View::forget);
                self.revision = 0;
            }

            /// Keeps the editor's world open as the properties say.
            fn preview(&mut self) {
                let (folder, space) = (self.baked_folder(), self.space(&WorldSpec::default()));
                let wanted = Some((folder.clone(), self.local_coordinates, space));
                if std::mem::replace(&mut self.previewed, wanted.clone()) != wanted {
                    self.replace_hub(None);
                    self.warning = match folder.is_empty() {
                        true => Some(Self::UNBAKED.into()),
                        false => self.try_open(&folder).err().map(|error| error.to_string()),
                    };
                    self.base_mut().update_configuration_warnings();
                }
            }

            fn update(&mut self) {
                let Some(hub) = self.hub.clone() else { return };
                let time = Duration::try_from_secs_f64(self.budget_ms / 1000.0).unwrap_or_default();
                let dt = self.base().get_physics_process_delta_time();
                let events = self.with(|hub| {
                    hub.nav.set_budget(FrameBudget::Time(time));
                    Ok(hub.nav.update(dt)?)
                });
                let mut mail = HashMap::<_, Vec<_>>::new();
                for event in events.unwrap_or_default() {
                    match event.agent() {
                        Some(agent) => mail.entry(agent).or_default().push(event),
                        None => self.announce(&hub, event),
                    }
                }
                let revision = hub.borrow().nav.revision();
                if std::mem::replace(&mut self.revision, revision) != revision {
                    self.signals().map_changed().emit();
                }
                // A handler of an agent's signal may call this node, or free another agent.
                let members = Vec::from_iter(hub.borrow().members.clone());
                let _reentry = self.base_mut();
                for (node, handle) in members {
                    if let Handle::Agent(id) = handle
                        && let Ok(mut agent) = Gd::<$Agent>::try_from_instance_id(node)
                    {
                        let mut agent = agent.bind_mut();
                        agent.mail.extend(mail.remove(&id).unwrap_or_default());
                        agent.after_update(&hub);
                    }
                }
            }

            fn announce(&mut self, hub: &SharedHub, event: Event) {
                match event {
                    Event::LoadFailed(message) => {
                        godot_error!("{message}");
                        self.signals().load_failed().emit(message.as_str());
                    }
                    Event::Answered(id) => {
                        let Some(request) = hub.borrow_mut().requests.remove(&id) else { return };
                        let path = self.with(|hub| {
                            let path = hub.nav.answer(id).map(|answer| match answer {
                                Some(Answer::Path(path)) => path_details::<$Vector>(hub, path),
                                _ => VarDictionary::new(),
                            });
                            Ok(hub.nav.release(id).and(path)?)
                        });
                        let _reentry = self.base_mut();
                        request.signals().answered().emit(&path.unwrap_or_default());
                    }
                    _ => {}
                }
            }

            fn draw(&mut self) {
                let mut node = self.to_gd().upcast::<Node>();
                let Some(hub) = self.hub.clone().filter(|_| self.debug_draw.is_on(&node)) else {
                    return self.view.take().into_iter().for_each(View::remove);
                };
                let mut view = self.view.take().unwrap_or_else(|| {
                    let _reentry = self.base_mut();
                    View::new::<$Vector>(&mut node)
                });
                let radius = self.debug_radius.max(0.0);
                let focus = $Vector::focus(&node, radius / 2.0).unwrap_or_default();
                let drawn = view.draw(&mut hub.borrow_mut(), focus, radius, self.debug_layers);
                report(&node, drawn);
                self.view = Some(view);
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

world_node!(
    /// Bakes the scene round it, and runs its navigation.
    ///
    /// Add one under the level's root, and press Bake. Agents, obstacles, links and areas find it by themselves.
    WorldNav3D, WorldNavAgent3D, WorldNavQueries3D, Vector3, "worldnav_3d", debug_radius: 32.0,
    {
        #[export_tool_button(fn = Self::bake_in_editor, name = "Bake", icon = "Bake")]
        bake_button: PhantomVar<Callable>,

        #[export_group(name = "Baking")]
        /// What is baked, of the parent and all under it. Bodies that move are left out, as are obstacles and geometry nodes with all under them.
        #[export]
        collect: Collect,
        /// The layers of the colliders that are baked.
        #[export(flags_3d_physics)]
        #[init(val = u32::MAX)]
        collision_mask: u32,
        /// The side of a cell. A door is sure to be open if it is wider than a body by 1.5 cells.
        #[export(range = (0.05, 2.0, 0.01, or_greater))]
        #[init(val = 0.25)]
        cell_size: f64,
        /// The bodies to bake for. Unless one is called "default", that is a CharacterBody3D with Godot's capsule.
        #[export]
        profiles: Array<Option<Gd<WorldNavProfile>>>,
        /// Room for geometry that is added in play, beyond what is baked.
        #[export]
        extent: Aabb,
    },
    {
        /// Bakes the parent and all under it into `folder`, and opens that. It takes as long as it needs, and says whether it could.
        #[func]
        fn bake(&mut self) -> bool {
            let settings = bake::Settings {
                collect: self.collect,
                collision_mask: self.collision_mask,
                cell_size: self.cell_size,
                profiles: self.profiles.iter_shared().flatten().collect(),
                extent: self.extent,
            };
            let baked = bake::bake(&self.base(), &self.folder.to_string(), &settings);
            self.previewed = None;
            let folder = report(&self.base(), baked);
            folder.is_some_and(|folder| self.open(folder.as_str().into()))
        }
    }
);

world_node!(
    /// Opens a baked world, and runs its navigation.
    ///
    /// Agents, obstacles, links and areas find it by themselves.
    WorldNav2D, WorldNavAgent2D, WorldNavQueries2D, Vector2, "worldnav_2d", debug_radius: 1000.0,
    {
        /// Where the top left corner of cell (0, 0) lies. It is read when a world is opened.
        #[export]
        origin: Vector2,
        /// The side of a cell. It is read when a world is opened.
        #[export(range = (1.0, 128.0, or_greater))]
        #[init(val = 16.0)]
        cell_pixels: f64,
    },
    {}
);

impl WorldNav3D {
    const UNBAKED: &str = "No world is baked. Press Bake, or choose a baked folder.";

    fn space(&self, spec: &WorldSpec) -> Space {
        if spec.space.up != Up::Y {
            godot_warn!("the world {:?} was baked with Z up, but Godot has Y up", spec.name);
        }
        spec.space
    }

    fn bake_in_editor(&mut self) {
        let before = self.folder.clone();
        if self.bake() && self.folder != before {
            engine::call("EditorInterface", "mark_scene_as_unsaved", &[]);
        }
    }
}

impl WorldNav2D {
    const UNBAKED: &str = "Choose the folder of a world that the command line has baked.";

    fn space(&self, spec: &WorldSpec) -> Space {
        let mut space = Space::default();
        (space.up, space.origin) = (Up::Z, self.origin.triple());
        space.units_per_metre = self.cell_pixels / spec.cell_size;
        space
    }
}
