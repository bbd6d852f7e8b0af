//! `WorldNavQueries3D` and `WorldNavQueries2D`: the world as one kind of walker sees it.

use crate::crowds::{HeldField, WorldNavField2D, WorldNavField3D};
use crate::dimension::{Dimension, Triple};
use crate::engine;
use crate::hub::{Hub, SharedHub};
use godot::prelude::*;
use std::cell::RefCell;
use std::rc::{Rc, Weak};
use worldnav::{Answer, Error, PathOptions, Queries, Query, WorldPath};

/// A path that later frames search for.
///
/// Wait for it with `await queries.request_path(from, to).answered`.
#[derive(GodotClass)]
#[class(no_init)]
pub(crate) struct WorldNavRequest {
    base: Base<RefCounted>,
}

#[godot_api]
impl WorldNavRequest {
    /// The path, as `find_path` gives it. It is empty if the search failed, or the world has closed.
    #[signal]
    pub(crate) fn answered(path: VarDictionary);
}

pub(crate) fn path_details<V: Dimension>(hub: &Hub, path: &WorldPath) -> VarDictionary {
    let status = serde_json::to_value(path.status()).unwrap_or_default();
    let links = PackedInt32Array::from_iter(path.links().iter().map(|link| link.0 as i32));
    vdict! {
        "status" => status.as_str().unwrap_or_default(),
        "points" => &hub.points::<V>(path.points()).to_variant(),
        "length" => hub.outward.length(path.length()),
        "cost" => hub.outward.length(path.cost()),
        "links" => &links.to_variant(),
        "goal" => path.goal() as i64,
    }
}

fn ground(hub: &mut Hub, point: impl Dimension) -> Result<Triple, Error> {
    hub.nav.ground_at(hub.inward.point(point.triple()))
}

macro_rules! queries_class {
    ($Class:ident, $Field:ident, $Vector:ident) => {
        /// Questions about a world, for one profile and set of tags.
        ///
        /// Get one from `queries` of a world or an agent. All but `request_path` answer at once, outside the frame's budget, and read the chunks that they lack.
        #[derive(GodotClass)]
        #[class(no_init)]
        pub(crate) struct $Class {
            /// The baked profile that decides where one can walk.
            #[var]
            profile: GString,
            /// The tags of the areas and links to keep out of.
            #[var]
            closed_tags: PackedStringArray,
            /// By tag, the factors on the costs of areas and links.
            #[var]
            tag_costs: VarDictionary,
            /// Whether a path to a goal that is out of reach leads as near as it can.
            #[var]
            partial_path: bool,
            /// Whether a path has enough points to keep to the floor, or else only its corners.
            #[var]
            follow_ground: bool,
            hub: Weak<RefCell<Hub>>,
        }

        #[godot_api]
        impl $Class {
            /// The path between two points: its `status`, such as "found", its `points`, `length` and `cost`, and in `links` the numbers of the points at which a link begins.
            #[func]
            fn find_path(&self, from: $Vector, to: $Vector) -> VarDictionary {
                self.find_nearest(from, PackedArray::from([to]))
            }

            /// The path to the cheapest of `goals`, as from `find_path`. Its `goal` tells which that is.
            #[func]
            fn find_nearest(&self, from: $Vector, goals: PackedArray<$Vector>) -> VarDictionary {
                Hub::ask(&self.hub, |hub| {
                    let query = self.path_query(hub, from, goals.as_slice(), ground)?;
                    Ok(match self.of(hub)?.ask(query)? {
                        Answer::Path(path) => path_details::<$Vector>(hub, &path),
                        _ => VarDictionary::new(),
                    })
                })
            }

            /// Has later frames search for a path, within their budgets. Null if that is refused.
            #[func]
            fn request_path(&self, from: $Vector, to: $Vector) -> Option<Gd<WorldNavRequest>> {
                Hub::ask(&self.hub, |hub| {
                    let query = self.path_query(hub, from, &[to], |hub, point| {
                        let point = hub.inward.point(point.triple());
                        Ok(hub.nav.try_ground(point)?.unwrap_or(point))
                    })?;
                    let id = self.of(hub)?.request(query)?;
                    let request = Gd::from_init_fn(|base| WorldNavRequest { base });
                    hub.requests.insert(id, request.clone());
                    Ok(Some(request))
                })
            }

            /// A flow field that leads to a point. Null if that is refused.
            #[func]
            fn create_field(&self, to: $Vector) -> Option<Gd<$Field>> {
                Hub::ask(&self.hub, |hub| {
                    let (to, filter) =
                        (ground(hub, to)?, engine::filter(&self.closed_tags, &self.tag_costs));
                    let id = hub.nav.add_field(to, Some(&self.profile.to_string()), &filter)?;
                    Ok(Some(Gd::from_object($Field { field: HeldField(self.hub.clone(), id) })))
                })
            }

            /// The nearest place to stand, or null. With 0, `within` is a metre more than the profile's radius.
            #[func]
            fn get_closest_point(&self, to: $Vector, #[opt(default = 0.0)] within: f64) -> Variant {
                Hub::ask(&self.hub, |hub| {
                    let (at, within) =
                        (ground(hub, to)?, (within != 0.0).then(|| hub.inward.length(within)));
                    let point = self.of(hub)?.snap(at, within)?;
                    Ok(point.map(|it| hub.point::<$Vector>(it).to_variant()).unwrap_or_default())
                })
            }

            /// The point of the floor under `at`, passable or not; null if there is none.
            #[func]
            fn get_ground_point(&self, at: $Vector) -> Variant {
                Hub::ask(&self.hub, |hub| {
                    let mut at = ground(hub, at)?;
                    let Some(height) = self.of(hub)?.ground_height(at)? else {
                        return Ok(Variant::nil());
                    };
                    at[hub.up_axis()] = height;
                    Ok(hub.point::<$Vector>(at).to_variant())
                })
            }

            /// How far a body gets in a straight line: whether the way is `clear`, the `position` where it stops, and the `normal` of what stopped it.
            #[func]
            fn raycast(&self, from: $Vector, to: $Vector) -> VarDictionary {
                Hub::ask(&self.hub, |hub| {
                    let (from, to) = (ground(hub, from)?, ground(hub, to)?);
                    let hit = self.of(hub)?.raycast(from, to)?;
                    Ok(vdict! {
                        "clear" => hit.clear,
                        "position" => hub.point::<$Vector>(hit.point),
                        "normal" => hub.direction::<$Vector>(hit.normal),
                    })
                })
            }

            /// The nearest wall or ledge: its `distance`, `position` and `normal`. Empty if there is none.
            #[func]
            fn get_closest_wall(&self, to: $Vector) -> VarDictionary {
                Hub::ask(&self.hub, |hub| {
                    let at = ground(hub, to)?;
                    let Some(wall) = self.of(hub)?.wall_distance(at)? else { return Ok(vdict! {}) };
                    Ok(vdict! {
                        "distance" => hub.outward.length(wall.distance),
                        "position" => hub.point::<$Vector>(wall.point),
                        "normal" => hub.direction::<$Vector>(wall.normal),
                    })
                })
            }

            /// Points spread evenly over what a walk of at most `radius` reaches. The same seed gives the same points.
            #[func]
            fn get_random_points(
                &self,
                around: $Vector,
                radius: f64,
                count: u32,
                seed: i64,
            ) -> PackedArray<$Vector> {
                Hub::ask(&self.hub, |hub| {
                    let (at, radius) = (ground(hub, around)?, hub.inward.length(radius));
                    let points = self.of(hub)?.random_points(at, radius, count, seed as u64)?;
                    Ok(hub.points(&points))
                })
            }

            /// The middle of every cell that a walk of at most `radius` reaches, the nearest first.
            #[func]
            fn get_points_within(&self, around: $Vector, radius: f64) -> PackedArray<$Vector> {
                Hub::ask(&self.hub, |hub| {
                    let (at, radius) = (ground(hub, around)?, hub.inward.length(radius));
                    let cells = self.of(hub)?.within(at, radius)?;
                    Ok(cells.iter().map(|it| hub.point::<$Vector>(it.point)).collect())
                })
            }
        }

        impl $Class {
            pub(crate) fn new(
                hub: &SharedHub,
                profile: GString,
                (closed_tags, tag_costs): (PackedStringArray, VarDictionary),
            ) -> Gd<Self> {
                let (hub, partial_path, follow_ground) = (Rc::downgrade(hub), false, false);
                Gd::from_object(Self {
                    profile,
                    closed_tags,
                    tag_costs,
                    partial_path,
                    follow_ground,
                    hub,
                })
            }

            fn of<'a>(&self, hub: &'a mut Hub) -> Result<Queries<'a>, Error> {
                let filter = engine::filter(&self.closed_tags, &self.tag_costs);
                hub.nav.queries_for(Some(&self.profile.to_string()), &filter)
            }

            fn path_query(
                &self,
                hub: &mut Hub,
                from: $Vector,
                goals: &[$Vector],
                ground: fn(&mut Hub, $Vector) -> Result<Triple, Error>,
            ) -> Result<Query, Error> {
                let (from, mut options) = (ground(hub, from)?, PathOptions::default());
                (options.partial, options.follow_ground) = (self.partial_path, self.follow_ground);
                let goals: Vec<_> =
                    goals.iter().map(|&it| ground(hub, it)).collect::<Result<_, _>>()?;
                Ok(match goals[..] {
                    [to] => Query::Path { from, to, options },
                    _ => Query::PathToAny { from, goals, options },
                })
            }
        }
    };
}

queries_class!(WorldNavQueries3D, WorldNavField3D, Vector3);
queries_class!(WorldNavQueries2D, WorldNavField2D, Vector2);
