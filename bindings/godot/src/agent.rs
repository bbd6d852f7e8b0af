//! `WorldNavAgent3D` and `WorldNavAgent2D`, with the names that Godot's `NavigationAgent3D` uses.

use crate::dimension::{Dimension, Triple};
use crate::engine::{self, report};
use crate::hub::{Hub, SharedHub};
use crate::member::Member;
use crate::queries::{WorldNavQueries2D, WorldNavQueries3D};
use crate::walker::{Errand, Walker, Wishes};
use crate::waypoints::Waypoints;
use crate::world::{WorldNav2D, WorldNav3D};
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use worldnav::{Agent, AgentId, AgentState, Error, Event, Handle, Target};

macro_rules! agent_node {
    ($Class:ident, $World:ident, $Queries:ident, $Vector:ident,
     speed: $speed:literal, radius: $radius:literal) => {
        /// Leads its parent to `target_position`.
        ///
        /// It moves the parent along the floor by itself. To leave that to physics, turn `move_parent` off and apply `velocity_computed`.
        #[derive(GodotClass)]
        #[class(init, tool, base = Node)]
        pub(crate) struct $Class {
            /// Its world. With none, the first in the tree.
            #[export]
            world: Option<Gd<$World>>,
            /// Whether it moves its parent. If not, a script does, by `velocity_computed`.
            #[export]
            #[init(val = true)]
            move_parent: bool,
            /// Whether it turns its parent to `get_facing`.
            #[export]
            turn_parent: bool,

            #[export_group(name = "Target")]
            /// Setting this sends it there: exactly, if it fits. It may be set in every frame.
            #[var(set, usage_flags = [EDITOR])]
            target_position: $Vector,
            /// Whether it has an order. Turning this off stops it.
            #[var(get, set, usage_flags = [EDITOR])]
            has_target: PhantomVar<bool>,
            /// Setting this has it follow another agent.
            #[export]
            #[var(get, set)]
            chase_target: PhantomVar<Option<Gd<$Class>>>,
            /// The direction that it turns to on arrival, unless this is zero.
            #[export]
            target_facing: $Vector,
            /// It has arrived with this much of its way left.
            #[export]
            target_desired_distance: f64,
            /// Whether it walks as near as it can to a target that is out of reach, or else stands.
            #[export]
            partial_path: bool,
            /// Its order, as a saved scene keeps it.
            #[var(get, set, usage_flags = [STORAGE])]
            saved_order: PhantomVar<GString>,

            #[export_group(name = "Body")]
            /// The baked profile that decides where it can walk.
            #[export]
            #[init(val = "default".into())]
            profile: GString,
            /// The room that it keeps from other agents.
            #[export]
            #[init(val = $radius)]
            radius: f64,
            /// How much higher it holds its parent. The bottom of a collider or a primitive mesh is put on the floor without this.
            #[export]
            height_offset: f64,
            /// The tags of the areas and links that it keeps out of.
            #[export]
            closed_tags: PackedStringArray,
            /// By tag, the factors on the costs of areas and links.
            #[export]
            tag_costs: VarDictionary,

            #[export_group(name = "Motion")]
            /// Its top speed.
            #[export]
            #[init(val = $speed)]
            max_speed: f64,
            /// How fast it gains and loses speed; with 0, at once. It then rounds corners.
            #[export]
            acceleration: f64,
            /// How fast it turns, in degrees a second; with 0, at once.
            #[export]
            turn_rate: f64,
            /// By terrain, the factors on its speed.
            #[export]
            terrain_speeds: VarDictionary,
            /// Whether it takes part in local avoidance.
            #[export]
            #[init(val = true)]
            avoidance_enabled: bool,
            /// Of two agents that meet, the one with the lower priority gives way.
            #[export]
            avoidance_priority: u8,
            /// Whether it stops at each link until `finish_link` is called.
            #[export]
            wait_at_links: bool,

            member: Member,
            pub(crate) walker: Walker,
            waypoints: Waypoints,
            /// How far its parent's origin lies above its feet, once that is measured.
            depth: Option<f64>,
            /// The events that it has yet to turn into signals.
            pub(crate) mail: Vec<Event>,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::READY => {
                        // The editor would save it with the scene.
                        if !engine::is_editor() {
                            self.base_mut().set_physics_process_priority(crate::priority::AGENTS);
                        }
                        self.base_mut().set_physics_process_internal(true);
                    }
                    NodeNotification::INTERNAL_PHYSICS_PROCESS => {
                        self.sync(false);
                        // One that the world doesn't know has a script that waits for signals too.
                        if let Some(hub) = self.member.hub().filter(|_| !engine::is_editor())
                            && hub.borrow().agent(self.id()).is_none()
                        {
                            self.after_update(&hub);
                        }
                    }
                    NodeNotification::PAUSED => {
                        if let Some(hub) = self.member.hub() {
                            let held = self.walker.hold(&mut hub.borrow_mut(), self.id());
                            report(&self.base(), held);
                        }
                    }
                    NodeNotification::EXIT_TREE => {
                        self.member.leave(self.id());
                        (self.depth, self.mail) = (None, Vec::new());
                    }
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                self.member.warnings()
            }
        }

        #[godot_api]
        impl $Class {
            /// It has set off, or a change of the world has put it on another way.
            #[signal]
            fn path_changed();

            /// It has arrived: at its target, a point of its patrol, or whom it chases.
            #[signal]
            fn target_reached();

            /// It has arrived, or has found that no way leads to its target.
            #[signal]
            fn navigation_finished();

            /// It has reached the corner of its way that is at `position`.
            #[signal]
            fn waypoint_reached(details: VarDictionary);

            /// It stands at a link, between `link_entry_position` and `link_exit_position`. The `owner` is the link's node, if it has one.
            #[signal]
            fn link_reached(details: VarDictionary);

            /// It has come out at the far end of a link.
            #[signal]
            fn link_crossed();

            /// How a script should move the parent in this frame, if `move_parent` is off.
            #[signal]
            fn velocity_computed(safe_velocity: $Vector);

            /// It has made no progress for a while, and looks for a way round.
            #[signal]
            fn stuck();

            /// The agent that it chased has left the world.
            #[signal]
            fn target_lost();

            #[func]
            fn set_target_position(&mut self, position: $Vector) {
                self.target_position = position;
                self.walker.order(Errand::Go(Target::Point(position.triple())));
                // The same target again: its parent may have been moved since it arrived.
                if self.is_target_reached()
                    && self.member.hub().is_some()
                    && self.base().can_process()
                {
                    self.sync(false);
                }
            }

            #[func]
            fn get_has_target(&self) -> bool {
                *self.walker.errand() != Errand::Stand
            }

            #[func]
            fn set_has_target(&mut self, has_target: bool) {
                if !has_target {
                    self.stop();
                } else if !self.get_has_target() {
                    self.set_target_position(self.target_position);
                }
            }

            #[func]
            fn get_chase_target(&self) -> Option<Gd<$Class>> {
                let Errand::Chase(node) = *self.walker.errand() else { return None };
                Gd::try_from_instance_id(InstanceId::try_from_i64(node)?).ok()
            }

            #[func]
            fn set_chase_target(&mut self, target: Option<Gd<$Class>>) {
                match target {
                    Some(target) => self.walker.order(Errand::Chase(target.instance_id().to_i64())),
                    None if matches!(self.walker.errand(), Errand::Chase(_)) => self.stop(),
                    None => {}
                }
            }

            #[func]
            fn get_saved_order(&self) -> GString {
                let Errand::Go(target) = self.walker.errand() else { return GString::new() };
                serde_json::to_string(target).unwrap_or_default().as_str().into()
            }

            #[func]
            fn set_saved_order(&mut self, order: GString) {
                if !order.is_empty() {
                    match report(
                        &self.to_gd().upcast::<Node>(),
                        serde_json::from_str(&order.to_string()),
                    ) {
                        Some(Target::Point(at)) => self.set_target_position($Vector::of(at)),
                        Some(target) => self.walker.order(Errand::Go(target)),
                        None => {}
                    }
                }
            }

            /// Sends it to whichever of `points` is the cheapest to walk to.
            #[func]
            fn go_to_nearest(&mut self, points: PackedArray<$Vector>) {
                self.walker.order(Errand::Go(Target::Nearest(triples(&points))));
            }

            /// Has it walk round `points` for ever, and stand for `pause` seconds at each.
            #[func]
            fn patrol(&mut self, points: PackedArray<$Vector>, #[opt(default = 0.0)] pause: f64) {
                self.walker.order(Errand::Go(Target::Patrol { points: triples(&points), pause }));
            }

            /// Sends it to a place at `distance` from a threat. Repeat it when that has moved.
            #[func]
            fn flee(&mut self, from: $Vector, distance: f64) {
                self.walker.order(Errand::Go(Target::Away { from: from.triple(), distance }));
            }

            /// Has it stand where it is.
            #[func]
            fn stop(&mut self) {
                self.walker.order(Errand::Stand);
            }

            /// Shoves it along the floor, as far as the walls allow.
            #[func]
            fn push(&mut self, by: $Vector) {
                self.with(|hub, id| hub.nav.push(id, hub.inward.vector(by.triple())));
            }

            /// Puts it on the far end of the link that it waits at.
            #[func]
            fn finish_link(&mut self) {
                self.with(|hub, id| hub.nav.finish_link(id));
            }

            /// Whether it has no target, has arrived, or has found no way.
            #[func]
            fn is_navigation_finished(&self) -> bool {
                !self.get_has_target() || self.is_target_reached() || !self.is_target_reachable()
            }

            /// Whether it has arrived at its target.
            #[func]
            fn is_target_reached(&self) -> bool {
                self.walker.state() == Some(AgentState::Arrived)
            }

            /// False once it has found that no way leads to its target.
            #[func]
            fn is_target_reachable(&self) -> bool {
                self.walker.state() != Some(AgentState::Unreachable)
            }

            /// How it wants to move, avoidance included.
            #[func]
            fn get_velocity(&self) -> $Vector {
                let pose = self.walker.pose.filter(|_| !self.walker.is_refused());
                let velocity = pose.map(|pose| pose.desired_velocity).unwrap_or_default();
                self.with(|hub, _| Ok($Vector::of(hub.outward.vector(velocity))))
                    .unwrap_or_default()
            }

            /// The level direction that it looks in.
            #[func]
            fn get_facing(&self) -> $Vector {
                self.with(|hub, id| Ok(hub.direction(hub.nav.pose(id)?.facing))).unwrap_or_default()
            }

            /// About what the rest of its way costs, which on plain ground is its length.
            #[func]
            fn get_remaining_cost(&self) -> f64 {
                self.with(|hub, id| Ok(hub.outward.length(hub.nav.remaining(id)?.unwrap_or(0.0))))
                    .unwrap_or_default()
            }

            /// The next corner of its way, or else where its parent is.
            #[func]
            fn get_next_path_position(&self) -> $Vector {
                let here = || self.body().map(|body| $Vector::position(&body));
                self.get_current_navigation_path().get(0).or_else(here).unwrap_or_default()
            }

            /// The corners of the next stretch of its way.
            #[func]
            fn get_current_navigation_path(&self) -> PackedArray<$Vector> {
                let path = |hub: &mut Hub, id| {
                    Ok(hub.nav.corners(id)?.iter().map(|it| hub.point::<$Vector>(it.at)).collect())
                };
                self.with(path).unwrap_or_default()
            }

            /// Queries with its profile and tags, or null while it has no world.
            #[func]
            fn queries(&mut self) -> Option<Gd<$Queries>> {
                let node = Some(self.to_gd().upcast::<Node>()).filter(|it| it.is_inside_tree())?;
                let hub = self.member.join(&node, self.world.as_ref())?;
                let tags = (self.closed_tags.clone(), self.tag_costs.duplicate_shallow());
                Some($Queries::new(&hub, self.profile.clone(), tags))
            }
        }

        impl $Class {
            fn id(&self) -> InstanceId {
                self.base().instance_id()
            }

            fn body(&self) -> Option<Gd<<$Vector as Dimension>::Node>> {
                self.base().get_parent()?.try_cast().ok()
            }

            /// Calls `act` if it is in a world, and reports its error.
            fn with<T>(
                &self,
                act: impl FnOnce(&mut Hub, AgentId) -> Result<T, Error>,
            ) -> Option<T> {
                let hub = self.member.hub()?;
                let id = hub.borrow().agent(self.id())?;
                let result = act(&mut hub.borrow_mut(), id);
                report(&self.base(), result)
            }

            /// From its feet to its parent's origin.
            fn lift(&mut self, hub: &Hub, body: &Gd<<$Vector as Dimension>::Node>) -> $Vector {
                let depth = *self.depth.get_or_insert_with(|| $Vector::depth_of_feet(body));
                let up = std::array::from_fn(|axis| f64::from(axis == hub.up_axis()));
                hub.direction::<$Vector>(up) * (depth + self.height_offset) as real
            }

            fn wishes(&mut self, hub: &Hub, body: &Gd<<$Vector as Dimension>::Node>) -> Wishes {
                let length = |length| hub.inward.length(length);
                let mut it = Agent::new(length(self.max_speed));
                (it.profile, it.radius) =
                    (Some(self.profile.to_string()), Some(length(self.radius)));
                (it.external, it.wait_at_links) = (!self.move_parent, self.wait_at_links);
                it.filter = engine::filter(&self.closed_tags, &self.tag_costs);
                it.acceleration = (self.acceleration != 0.0).then(|| length(self.acceleration));
                it.turn_rate = (self.turn_rate != 0.0).then_some(self.turn_rate);
                it.terrain_speeds = engine::numbers(&self.terrain_speeds);
                it.arrival_radius = length(self.target_desired_distance);
                (it.avoid, it.priority) = (self.avoidance_enabled, self.avoidance_priority);
                let facing = Some(self.target_facing).filter(|&it| it != $Vector::ZERO);
                Wishes {
                    feet: ($Vector::position(body) - self.lift(hub, body)).triple(),
                    looking: $Vector::facing(body).triple(),
                    body: it,
                    manner: (facing.map($Vector::triple), self.partial_path),
                    is_urgent: false,
                }
            }

            /// Tells the world what has changed. The editor only looks for faults.
            pub(crate) fn sync(&mut self, is_urgent: bool) {
                let node = &self.to_gd().upcast();
                let Some(body) = self.body() else {
                    let kind = <$Vector as Dimension>::Node::class_id();
                    return self.member.complain(node, Some(format!("Its parent is no {kind}.")));
                };
                let Some(hub) = self.member.join(node, self.world.as_ref()) else { return };
                let wishes = Wishes { is_urgent, ..self.wishes(&hub.borrow(), &body) };
                let outcome = match engine::is_editor() {
                    true => hub.borrow().nav.agent_in_cells(wishes.body).map(drop),
                    false => self.walker.sync(&mut hub.borrow_mut(), node.instance_id(), wishes),
                };
                self.member.complain(node, outcome.err().map(|error| error.to_string()));
            }

            /// Moves the parent, and emits the signals of the frame that the world has just run.
            pub(crate) fn after_update(&mut self, hub: &SharedHub) {
                if !self.base().is_inside_tree() || !self.base().can_process() {
                    return;
                }
                let (id, mail) = (hub.borrow().agent(self.id()), std::mem::take(&mut self.mail));
                self.walker.pose = id.and_then(|id| hub.borrow().nav.pose(id).ok());
                if self.walker.feet.is_some() {
                    self.follow_pose(hub);
                }
                if !self.move_parent {
                    let velocity = self.get_velocity();
                    self.signals().velocity_computed().emit(velocity);
                }
                if self.walker.is_refused() && self.walker.has_begun(AgentState::Unreachable) {
                    self.signals().navigation_finished().emit();
                }
                let is_rerouted = mail.iter().any(|it| matches!(it, Event::Rerouted(_)));
                if self.walker.has_begun(AgentState::Moving) || is_rerouted {
                    self.signals().path_changed().emit();
                }
                let corners = id.map(|id| self.waypoints.advance(&hub.borrow().nav, id));
                for corner in corners.unwrap_or_default() {
                    self.announce_waypoint(hub, corner);
                }
                for event in mail {
                    self.announce(hub, event);
                }
            }

            /// Puts its parent where its pose says.
            pub(crate) fn follow_pose(&mut self, hub: &SharedHub) {
                let Some((pose, mut body)) = self.walker.pose.zip(self.body()) else { return };
                let lift = self.lift(&hub.borrow(), &body);
                let at = hub.borrow().point::<$Vector>(pose.at) + lift;
                let facing = hub.borrow().direction::<$Vector>(pose.facing);
                let (moves, turns) = (self.move_parent, self.turn_parent);
                // Moving the parent may run scripts that call this node.
                let reentry = self.base_mut();
                if moves && at != $Vector::position(&body) {
                    at.place(&mut body);
                }
                if turns {
                    facing.face(&mut body);
                }
                drop(reentry);
                self.walker.feet = Some(($Vector::position(&body) - lift).triple());
            }

            /// Becomes the agent that a save has brought back.
            pub(crate) fn restore(&mut self, hub: &SharedHub, id: AgentId, errand: Errand) {
                self.member.join(&self.to_gd().upcast(), self.world.as_ref());
                if let Errand::Go(Target::Point(at)) = errand {
                    self.target_position = $Vector::of(at);
                }
                self.walker.adopt(errand);
                (self.walker.pose, self.mail) = (hub.borrow().nav.pose(id).ok(), Vec::new());
                let moves = std::mem::replace(&mut self.move_parent, true);
                self.follow_pose(hub);
                self.move_parent = moves;
            }

            fn announce_waypoint(&mut self, hub: &SharedHub, at: Triple) {
                let details = vdict! { "position" => hub.borrow().point::<$Vector>(at) };
                self.signals().waypoint_reached().emit(&details);
            }

            fn announce(&mut self, hub: &SharedHub, event: Event) {
                let Some(pose) = self.walker.pose else { return };
                match event {
                    // This is news of a target that a script has since replaced.
                    Event::Arrived(_) | Event::Unreachable(_) if self.walker.state().is_none() => {}
                    Event::Arrived(_) => {
                        // Physics stops a little short.
                        let end = self.waypoints.end.take().filter(|_| !self.move_parent);
                        self.announce_waypoint(hub, end.unwrap_or(pose.at));
                        self.signals().target_reached().emit();
                        self.signals().navigation_finished().emit();
                    }
                    Event::Unreachable(_) => self.signals().navigation_finished().emit(),
                    Event::Stuck(_) => self.signals().stuck().emit(),
                    Event::TargetLost(_) => {
                        self.set_chase_target(None);
                        self.signals().target_lost().emit();
                    }
                    Event::LinkReached(_, link) => {
                        let ends = pose.link.map_or([pose.at; 2], |it| [it.from, it.to]);
                        let [entry, exit] = ends.map(|end| hub.borrow().point::<$Vector>(end));
                        let owner = hub.borrow().node_of(Handle::Link(link));
                        self.signals().link_reached().emit(&vdict! {
                            "position" => entry,
                            "link_entry_position" => entry,
                            "link_exit_position" => exit,
                            "owner" => &owner.to_variant(),
                        });
                    }
                    Event::LinkCrossed(..) => self.signals().link_crossed().emit(),
                    _ => {}
                }
            }
        }
    };
}

agent_node!(WorldNavAgent3D, WorldNav3D, WorldNavQueries3D, Vector3, speed: 3.0, radius: 0.4);
agent_node!(WorldNavAgent2D, WorldNav2D, WorldNavQueries2D, Vector2, speed: 100.0, radius: 6.0);

fn triples<V: Dimension>(points: &PackedArray<V>) -> Vec<Triple> {
    points.as_slice().iter().map(|point| point.triple()).collect()
}
