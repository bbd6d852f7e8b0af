//! Telling the world about agents' entities before an update, and moving them after it.

use crate::{
    NavAgent, NavBody, NavEvent, NavFailure, NavOrder, NavSaveId, NavStatus, NavTarget, Navigation,
    Scene, is_same, triple, vec3,
};
use bevy_ecs::entity::EntityIndexMap;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::{Affine3A, Quat, Vec3};
use bevy_transform::prelude::{Transform, TransformHelper};
use std::collections::{BTreeMap, HashMap};
use worldnav::nav_agent::{
    AgentCommand, AgentEventKind, AgentId, AgentOptions, AgentState, Applied, Error, Motion,
};
use worldnav::nav_core::Up;

#[derive(Default)]
pub(crate) struct Walkers {
    pub(crate) each: EntityIndexMap<Walker>,
    pub(crate) entities: HashMap<AgentId, Entity>,
    /// The agents that a save has brought back, until the next frame gives them their entities.
    pub(crate) restored: BTreeMap<NavSaveId, AgentId>,
}

impl Walkers {
    pub(crate) fn agent_of(&self, entity: Entity) -> Option<AgentId> {
        self.each.get(&entity)?.id
    }

    /// The end of a journey is no news to an entity that has since got another order or place.
    pub(crate) fn is_news(&self, entity: Entity, kind: AgentEventKind) -> bool {
        !matches!(kind, AgentEventKind::Arrived | AgentEventKind::Unreachable)
            || self.each.get(&entity).is_some_and(|it| it.feet.is_some() && !it.is_pending)
    }
}

#[derive(Default)]
pub(crate) struct Walker {
    pub(crate) id: Option<AgentId>,
    pub(crate) save_id: Option<NavSaveId>,
    options: Option<AgentOptions>,
    order: Option<NavOrder>,
    /// Whether the world has yet to be told of `order`.
    is_pending: bool,
    is_refused: bool,
    /// Whether even an entity that physics moves is to be put where its agent is.
    is_restored: bool,
    /// Where the entity's feet were last seen or put, if the agent is there too.
    feet: Option<Vec3>,
    parent: Affine3A,
}

#[derive(QueryData)]
pub(crate) struct Wishes {
    entity: Entity,
    agent: &'static NavAgent,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    body: Option<&'static NavBody>,
    target: Option<Ref<'static, NavTarget>>,
    order: Option<Ref<'static, NavOrder>>,
    save_id: Option<&'static NavSaveId>,
}

impl WishesItem<'_, '_> {
    fn order(&self) -> Option<NavOrder> {
        self.order.as_deref().cloned().or(self.target.as_deref().map(|&target| target.into()))
    }

    /// Setting the same order counts, as the entity may have been moved since it arrived.
    fn has_set_order(&self) -> bool {
        let has_set_target = || self.target.as_ref().is_some_and(Ref::is_changed);
        self.order.as_ref().map_or_else(has_set_target, Ref::is_changed)
    }
}

/// The world's up in Bevy, and the way that an unturned entity looks.
fn axes(scene: &Scene) -> (Vec3, Vec3) {
    let up = if scene.baked_space().up == Up::Y { Vec3::Y } else { Vec3::Z };
    let forward = if scene.space.up == Up::Y { Vec3::NEG_Z } else { Vec3::X };
    (vec3(scene.outward.vector(triple(up))).normalize(), forward)
}

impl Walker {
    /// Adds, changes or moves its agent. What waits for a chunk is done by a later call.
    fn sync_body(&mut self, scene: &mut Scene, now: &WishesItem, feet: Vec3) -> Result<(), Error> {
        let (at, known) = (scene.inward.point(triple(feet)), self.feet.take());
        let in_cells = |scene: &Scene| {
            let mut options = now.agent.0.clone();
            options.scale(scene.inward.length(1.0) / scene.nav.cell_size());
            options
        };
        let Some(agent) = self.id else {
            let Some(at) = scene.nav.try_ground(at)? else { return Ok(()) };
            let add = AgentCommand::Add { at, options: in_cells(scene) };
            if let Applied::Agent(id) = scene.navigator().apply(add)? {
                let looking = self.parent.transform_vector3(now.transform.rotation * axes(scene).1);
                // An entity that looks straight up or down has no facing to start from.
                _ = scene.nav.face(id, scene.inward.vector(triple(looking)));
                (self.id, self.feet, self.options) =
                    (Some(id), Some(feet), Some(now.agent.0.clone()));
            }
            return Ok(());
        };
        if self.options.as_ref() != Some(&now.agent.0) {
            let configure = AgentCommand::Configure { agent, options: in_cells(scene) };
            scene.navigator().apply(configure)?;
            self.options = Some(now.agent.0.clone());
        }
        let is_unmoved = known == Some(feet) && now.agent.0.motion != Motion::External;
        if is_unmoved || self.is_restored || scene.nav.try_track(agent, at)? {
            self.feet = Some(feet);
        }
        Ok(())
    }
}

impl Walkers {
    /// Gives an agent the order that it has yet to hear of.
    fn send(&mut self, scene: &mut Scene, entity: Entity) -> Result<(), Error> {
        let walker = &self.each[&entity];
        let Some(id) = walker.id.filter(|_| walker.is_pending && walker.feet.is_some()) else {
            return Ok(());
        };
        let order = walker.order.as_ref().and_then(|it| it.order(|other| self.agent_of(other)));
        let is_done = match order {
            Some(order) => {
                let sent = scene.nav.try_go(id, scene.inward.order(order));
                sent.or_else(|error| scene.nav.stop(id).and(Err(error)))?
            }
            None => scene.nav.stop(id).map(|()| walker.order.is_none())?,
        };
        self.each[&entity].is_pending = !is_done;
        Ok(())
    }
}

pub(crate) fn sync(
    navigation: ResMut<Navigation>,
    query: Query<Wishes>,
    transforms: TransformHelper,
    mut failures: MessageWriter<NavFailure>,
    mut events: MessageWriter<NavEvent>,
) {
    let Navigation { scene, walkers, .. } = navigation.into_inner();
    walkers.entities.retain(|_, entity| query.contains(*entity));
    walkers.each.retain(|&entity, walker| {
        // It fails only if the game has removed it by its handle.
        _ = walker.id.filter(|_| !query.contains(entity)).map(|id| scene.nav.remove_agent(id));
        query.contains(entity)
    });
    let (up, _) = axes(scene);
    for now in &query {
        let (entity, order) = (now.entity, now.order());
        let walker = walkers.each.entry(entity).or_insert_with(|| {
            let id = now.save_id.and_then(|it| walkers.restored.remove(it));
            Walker { id, is_restored: id.is_some(), ..Walker::default() }
        });
        let is_new_order = !is_same(&walker.order, &order);
        walker.is_pending |= is_new_order || now.has_set_order();
        (walker.order, walker.save_id) = (order, now.save_id.copied());
        let parent =
            now.parent.and_then(|it| transforms.compute_global_transform(it.parent()).ok());
        walker.parent = parent.unwrap_or_default().affine();

        let lift = up * now.body.map_or(0.0, |body| body.height);
        let feet = walker.parent.transform_point3(now.transform.translation) - lift;
        let placed = walker.sync_body(scene, &now, feet);
        walkers.entities.extend(walker.id.map(|id| (id, entity)));
        let outcome = placed.and_then(|()| walkers.send(scene, entity));
        let walker = &mut walkers.each[&entity];
        let was_refused = std::mem::replace(&mut walker.is_refused, outcome.is_err());
        if walker.is_refused && walker.order.is_some() && (is_new_order || !was_refused) {
            events.write(NavEvent { entity, kind: AgentEventKind::Unreachable });
        }
        let error = outcome.err().filter(|_| !was_refused);
        failures.write_batch(error.map(|error| NavFailure { entity, error }));
    }
    for id in std::mem::take(&mut walkers.restored).into_values() {
        _ = scene.nav.remove_agent(id);
    }
}

pub(crate) fn apply_poses(
    navigation: ResMut<Navigation>,
    mut query: Query<(&NavAgent, Option<&NavBody>, &mut Transform, &mut NavStatus)>,
) {
    let Navigation { scene, walkers, .. } = navigation.into_inner();
    let (up, forward) = axes(scene);
    for (&entity, walker) in walkers.each.iter_mut() {
        let Ok((agent, body, mut transform, mut status)) = query.get_mut(entity) else { continue };
        let pose = walker.feet.and(walker.id).and_then(|id| scene.nav.pose(id).ok());
        let state = match pose {
            _ if walker.is_refused => AgentState::Unreachable,
            Some(pose) if !walker.is_pending => pose.state,
            _ => AgentState::Waiting,
        };
        let Some(pose) = pose else {
            status.set_if_neq(NavStatus { id: walker.id, state, ..NavStatus::default() });
            continue;
        };
        let (point, vector) =
            (|it| vec3(scene.outward.point(it)), |it| vec3(scene.outward.vector(it)));
        let (velocity, facing) = (vector(pose.desired_velocity), vector(pose.facing).normalize());
        let link = pose.link.map(|link| [link.from, link.to].map(point));
        status.set_if_neq(NavStatus { id: walker.id, state, velocity, facing, link });

        let (body, to_local, mut moved) =
            (body.copied().unwrap_or_default(), walker.parent.inverse(), *transform);
        if std::mem::take(&mut walker.is_restored) || agent.0.motion != Motion::External {
            moved.translation = to_local.transform_point3(point(pose.at) + up * body.height);
            walker.feet =
                Some(walker.parent.transform_point3(moved.translation) - up * body.height);
        }
        if body.turns {
            let (up, facing) =
                (to_local.transform_vector3(up).normalize(), to_local.transform_vector3(facing));
            let angle = forward.cross(facing).dot(up).atan2(forward.dot(facing));
            moved.rotation = Quat::from_axis_angle(up, angle);
        }
        transform.set_if_neq(moved);
    }
}
