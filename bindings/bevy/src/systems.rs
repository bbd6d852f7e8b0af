//! One frame: tell the navigator about the entities, update it, and move them.

use crate::{
    NavAgent, NavAnchor, NavEvent, NavFailure, NavObstacle, NavStatus, NavTarget, NavWorldEvent,
    Navigation,
};
use bevy_ecs::entity::EntityIndexMap;
use bevy_ecs::prelude::*;
use bevy_math::DVec3;
use bevy_time::Time;
use bevy_transform::prelude::{Transform, TransformHelper};
use nav_agent::{Event, Motion};
use worldnav_scene::{Scene, Slot};

/// Removes what stands for the entities that are gone, or have lost their component.
fn prune(scene: &mut Scene, slots: &mut EntityIndexMap<impl Slot>, stays: impl Fn(Entity) -> bool) {
    slots.retain(|&entity, slot| {
        let stays = stays(entity);
        if !stays {
            scene.remove(slot);
        }
        stays
    });
}

pub(crate) fn sync_anchors(
    navigation: ResMut<Navigation>,
    query: Query<(Entity, &NavAnchor)>,
    transforms: TransformHelper,
    mut failures: MessageWriter<NavFailure>,
) {
    let Navigation { scene, anchors, .. } = navigation.into_inner();
    prune(scene.get(), anchors, |entity| query.contains(entity));
    for (entity, anchor) in &query {
        let Ok(transform) = transforms.compute_global_transform(entity) else { continue };
        let position = transform.translation().as_dvec3().into();
        let slot = anchors.entry(entity).or_default();
        if let Err(error) = slot.sync(scene.get(), position, anchor.radius.into()) {
            failures.write(NavFailure { entity, error });
        }
    }
}

pub(crate) fn sync_obstacles(
    navigation: ResMut<Navigation>,
    query: Query<(Entity, &NavObstacle)>,
    transforms: TransformHelper,
    mut failures: MessageWriter<NavFailure>,
) {
    let Navigation { scene, obstacles, .. } = navigation.into_inner();
    prune(scene.get(), obstacles, |entity| query.contains(entity));
    for (entity, obstacle) in &query {
        // An entity's `GlobalTransform` is a frame old here, and at the origin if it is new.
        let Ok(transform) = transforms.compute_global_transform(entity) else { continue };
        let slot = obstacles.entry(entity).or_default();
        if let Err(error) = slot.sync(scene.get(), obstacle.solid(&transform)) {
            failures.write(NavFailure { entity, error });
        }
    }
}

pub(crate) fn sync_agents(
    navigation: ResMut<Navigation>,
    query: Query<(Entity, &NavAgent, &Transform, Option<&NavTarget>)>,
    mut failures: MessageWriter<NavFailure>,
) {
    let Navigation { scene, agents, entities, .. } = navigation.into_inner();
    prune(scene.get(), agents, |entity| query.contains(entity));
    entities.retain(|_, entity| query.contains(*entity));
    for (entity, agent, transform, target) in &query {
        let position = transform.translation.as_dvec3().into();
        let target = target.map(|target| target.0.as_dvec3().into());
        let slot = agents.entry(entity).or_default();
        if let Err(error) = slot.sync(scene.get(), position, &agent.0, target) {
            failures.write(NavFailure { entity, error });
        }
        entities.extend(slot.id().map(|id| (id, entity)));
    }
}

pub(crate) fn update(
    navigation: ResMut<Navigation>,
    time: Res<Time>,
    mut agent_events: MessageWriter<NavEvent>,
    mut world_events: MessageWriter<NavWorldEvent>,
) -> Result {
    let Navigation { scene, budget, entities, .. } = navigation.into_inner();
    for event in scene.get().update(time.delta_secs_f64(), *budget)? {
        if let Event::Agent(event) = event
            && let Some(&entity) = entities.get(&event.agent)
        {
            agent_events.write(NavEvent { entity, kind: event.kind });
        } else {
            world_events.write(NavWorldEvent(event.clone()));
        }
    }
    Ok(())
}

pub(crate) fn move_agents(
    navigation: ResMut<Navigation>,
    mut query: Query<(&NavAgent, &mut Transform, &mut NavStatus)>,
) {
    let Navigation { scene, agents, .. } = navigation.into_inner();
    for (&entity, slot) in agents.iter_mut() {
        let Ok((agent, mut transform, mut status)) = query.get_mut(entity) else { continue };
        let Some(pose) = slot.pose(scene.get()) else { continue };
        let velocity = DVec3::from(pose.velocity).as_vec3();
        status.set_if_neq(NavStatus { id: slot.id(), state: pose.state, velocity });
        if agent.0.motion != Motion::External {
            let moved = transform.with_translation(DVec3::from(pose.position).as_vec3());
            transform.set_if_neq(moved);
        }
    }
}
