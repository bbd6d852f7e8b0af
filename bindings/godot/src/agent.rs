//! `WorldNavAgent3D` and `WorldNavAgent2D`, with the names that Godot's `NavigationAgent3D` uses.

use crate::dimension::Dimension;
use crate::hub::SharedHub;
use crate::member::{Member, report};
use crate::waypoints::Waypoints;
use crate::world::{WorldNav2D, WorldNav3D};
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use nav_agent::{AgentCommand, AgentEventKind, AgentOptions, AgentState, Motion};
use nav_core::Cell;
use worldnav_scene::{AgentSlot, Pose, Vector};

/// After the world, and before the scripts that read where the agent wants to go.
const PRIORITY: i32 = -1;

macro_rules! agent_node {
    ($Class:ident, $World:ident, $Vector:ident, speed: $speed:literal, radius: $radius:literal) => {
        /// Leads its parent to `target_position`.
        #[derive(GodotClass)]
        #[class(init, base = Node)]
        struct $Class {
            /// Its world. With none, the first in the tree.
            #[export]
            world: Option<Gd<$World>>,
            /// The baked profile that decides where it can walk.
            #[export]
            #[var(set)]
            #[init(val = "default".into())]
            profile: GString,
            /// Its top speed.
            #[export]
            #[init(val = $speed)]
            max_speed: f64,
            /// The room that it keeps from walls and other agents.
            #[export]
            #[init(val = $radius)]
            radius: f64,
            /// It has arrived with this much of its way left.
            #[export]
            target_desired_distance: f64,
            /// Whether it takes part in local avoidance.
            #[export]
            #[init(val = true)]
            avoidance_enabled: bool,
            /// Whether it moves its parent. If not, a script does, by `velocity_computed`.
            #[export]
            #[init(val = true)]
            move_parent: bool,
            /// Whether it stops at each link until `finish_link` is called.
            #[export]
            wait_at_links: bool,
            /// Setting this sends it there.
            #[var(set)]
            target_position: $Vector,
            target: Option<Vector>,
            /// Whether the last order has yet to give a `path_changed`.
            awaits_path: bool,
            options: AgentOptions,
            pose: Option<Pose>,
            waypoints: Waypoints,
            member: Member<AgentSlot>,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::READY => {
                        self.base_mut().set_physics_process_priority(PRIORITY);
                        self.base_mut().set_physics_process_internal(true);
                    }
                    NodeNotification::INTERNAL_PHYSICS_PROCESS => self.step(),
                    NodeNotification::EXIT_TREE => self.member.leave(),
                    _ => {}
                }
            }
        }

        #[godot_api]
        impl $Class {
            /// It has set off, or a change of the world has put it on another way.
            #[signal]
            fn path_changed();

            /// It has arrived.
            #[signal]
            fn target_reached();

            /// It has arrived, or has found that no way leads to its target.
            #[signal]
            fn navigation_finished();

            /// It has reached the corner of its way that is at `position`.
            #[signal]
            fn waypoint_reached(details: VarDictionary);

            /// It stands at a link, between `link_entry_position` and `link_exit_position`.
            #[signal]
            fn link_reached(details: VarDictionary);

            /// How a script should move the parent in this frame, if `move_parent` is off.
            #[signal]
            fn velocity_computed(safe_velocity: $Vector);

            /// It has made no progress for a while, and looks for a way round.
            #[signal]
            fn stuck();

            #[func]
            fn set_profile(&mut self, profile: GString) {
                (self.options.profile, self.profile) = (Some(profile.to_string()), profile);
            }

            #[func]
            fn set_target_position(&mut self, position: $Vector) {
                let target = Some(position.to_scene());
                self.awaits_path |= self.target != target;
                (self.target_position, self.target) = (position, target);
            }

            /// Has it stand where it is.
            #[func]
            fn stop(&mut self) {
                self.target = None;
            }

            /// Puts it on the far end of the link that it waits at.
            #[func]
            fn finish_link(&mut self) {
                if let Some((hub, id)) = self.member.hub().zip(self.member.slot.id()) {
                    let done =
                        hub.borrow_mut().scene.navigator().apply(AgentCommand::FinishLink(id));
                    report(&self.to_gd().upcast(), done);
                }
            }

            /// Whether it has no target, has arrived, or has found no way.
            #[func]
            fn is_navigation_finished(&self) -> bool {
                self.target.is_none() || self.is_target_reached() || !self.is_target_reachable()
            }

            /// Whether it has arrived at its target.
            #[func]
            fn is_target_reached(&self) -> bool {
                self.state() == Some(AgentState::Arrived)
            }

            /// False once it has found that no way leads to its target.
            #[func]
            fn is_target_reachable(&self) -> bool {
                self.state() != Some(AgentState::Unreachable)
            }

            /// How it wants to move, avoidance included.
            #[func]
            fn get_velocity(&self) -> $Vector {
                $Vector::from_scene(self.pose.map(|pose| pose.velocity).unwrap_or_default())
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
                let agent = self.member.hub().zip(self.member.slot.id()).zip(self.pose);
                let Some(((hub, id), pose)) = agent else { return PackedArray::new() };
                let corners = hub.borrow_mut().scene.corners(id, pose.position);
                corners.into_iter().map($Vector::from_scene).collect()
            }
        }

        impl $Class {
            fn body(&self) -> Option<Gd<<$Vector as Dimension>::Node>> {
                self.base().get_parent()?.try_cast().ok()
            }

            /// What it has made of its present target; none until the world has looked at it.
            fn state(&self) -> Option<AgentState> {
                let is_told = self.target.is_some() && self.member.slot.target() == self.target;
                self.pose.filter(|_| is_told).map(|pose| pose.state)
            }

            /// Acts on the frame that the world has just run, then prepares the next.
            fn step(&mut self) {
                let node = self.to_gd().upcast();
                let hub = self.member.join(&node, self.world.as_ref());
                let Some((hub, mut body)) = hub.zip(self.body()) else { return };

                let position = $Vector::position(&body).to_scene();
                if !self.member.slot.has_jumped(&hub.borrow().scene, position) {
                    self.pose = self.member.slot.pose(&mut hub.borrow_mut().scene);
                    self.follow_pose(&mut body);
                }
                let mail = self.member.slot.id().and_then(|id| hub.borrow_mut().mail.remove(&id));
                let mail = mail.unwrap_or_default();
                self.announce_waypoints(&hub, mail.contains(&AgentEventKind::Arrived));
                for event in mail {
                    self.announce(event, &hub);
                }
                // A signal's handler may have taken the node out of the tree.
                if self.member.hub().is_some() {
                    report(&node, self.sync(&hub, $Vector::position(&body).to_scene()));
                }
            }

            fn follow_pose(&mut self, body: &mut Gd<<$Vector as Dimension>::Node>) {
                let Some(pose) = self.pose else { return };
                if self.move_parent {
                    // Moving the parent may run scripts that call this node.
                    let _reentry = self.base_mut();
                    $Vector::from_scene(pose.position).place(body);
                } else {
                    self.signals().velocity_computed().emit($Vector::from_scene(pose.velocity));
                }
                if self.state() == Some(AgentState::Moving) && std::mem::take(&mut self.awaits_path)
                {
                    self.signals().path_changed().emit();
                }
            }

            fn announce_waypoints(&mut self, hub: &SharedHub, has_arrived: bool) {
                let Some((id, pose)) = self.member.slot.id().zip(self.pose) else { return };
                let reached =
                    self.waypoints.advance(hub.borrow_mut().scene.navigator(), id, has_arrived);
                for corner in reached {
                    let at =
                        hub.borrow_mut().scene.on_ground(corner.at, corner.layer, pose.position);
                    let details = vdict! { "position" => $Vector::from_scene(at) };
                    self.signals().waypoint_reached().emit(&details);
                }
            }

            fn announce(&mut self, event: AgentEventKind, hub: &SharedHub) {
                match event {
                    // This is news of a target that a script has since replaced.
                    AgentEventKind::Arrived | AgentEventKind::Unreachable
                        if self.member.slot.target() != self.target => {}
                    AgentEventKind::Arrived => {
                        self.signals().target_reached().emit();
                        self.signals().navigation_finished().emit();
                    }
                    AgentEventKind::Unreachable => self.signals().navigation_finished().emit(),
                    AgentEventKind::Rerouted { .. } => self.signals().path_changed().emit(),
                    AgentEventKind::Stuck { .. } => self.signals().stuck().emit(),
                    AgentEventKind::LinkReached { from, to, .. } => {
                        let level = self.pose.map(|pose| pose.position).unwrap_or_default();
                        let [entry, exit] = [from, to].map(|end: Cell| {
                            let at =
                                hub.borrow_mut().scene.on_ground(end.centre(), end.layer, level);
                            $Vector::from_scene(at)
                        });
                        self.signals().link_reached().emit(&vdict! {
                            "position" => entry,
                            "link_entry_position" => entry,
                            "link_exit_position" => exit,
                        });
                    }
                    _ => {}
                }
            }

            fn sync(&mut self, hub: &SharedHub, position: Vector) -> Result<(), nav_agent::Error> {
                let options = &mut self.options;
                (options.speed, options.radius) = (self.max_speed, self.radius);
                options.arrival_radius = self.target_desired_distance;
                (options.avoid, options.wait_at_links) =
                    (self.avoidance_enabled, self.wait_at_links);
                options.motion =
                    if self.move_parent { Motion::Simulated } else { Motion::External };
                if self.member.slot.target() != self.target {
                    // The pose tells of the old target until the world has run another frame.
                    self.pose.iter_mut().for_each(|pose| pose.state = AgentState::Waiting);
                }
                self.member.slot.sync(&mut hub.borrow_mut().scene, position, options, self.target)
            }
        }
    };
}

agent_node!(WorldNavAgent3D, WorldNav3D, Vector3, speed: 3.0, radius: 0.4);
agent_node!(WorldNavAgent2D, WorldNav2D, Vector2, speed: 100.0, radius: 6.0);
