//! The resource that owns the world, and the systems that run it.

use crate::agents::Walkers;
use crate::ledger::Ledgers;
use crate::{NavEvent, NavLevel, NavWorldEvent, Scene, triple};
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Vec3};
use bevy_time::Time;
use bevy_transform::prelude::TransformHelper;
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::time::Duration;
use worldnav::Placement;
use worldnav::nav_agent::{AgentId, Error, Event, FrameBudget, Navigator};
use worldnav::nav_core::Space;

/// The world that entities navigate. Insert another to change levels: they all move over to it.
///
/// It dereferences to [`worldnav::Navigation`], for queries, groups and whatever else has no
/// component. That counts in the world's own coordinates: see [`placement`](Self::placement).
#[derive(Resource)]
pub struct Navigation {
    /// What one frame's navigation may take. Default 1 ms.
    pub budget: FrameBudget,
    pub(crate) scene: Scene,
    /// From Bevy's coordinates to the level's.
    pub(crate) to_level: Affine3A,
    pub(crate) ledgers: Ledgers,
    pub(crate) walkers: Walkers,
}

impl Navigation {
    /// Opens the baked world in the folder `path`, with the default memory budget and threads.
    ///
    /// # Errors
    /// If its manifest can't be read, or a thread can't be started.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        worldnav::Navigation::open(path).map(Self::from)
    }

    /// Takes a navigator that the game has set up. Its world lies in `space`, or else where it
    /// was baked to lie.
    pub fn new(navigator: Navigator, space: Option<Space>) -> Self {
        Self::of(Scene::new(navigator, space))
    }

    fn of(scene: Scene) -> Self {
        Self {
            budget: FrameBudget::Time(Duration::from_millis(1)),
            scene,
            to_level: Affine3A::IDENTITY,
            ledgers: Ledgers::default(),
            walkers: Walkers::default(),
        }
    }

    /// From the world's own coordinates to Bevy's. They differ only with a [`NavLevel`], or a space
    /// that was given to [`new`](Self::new).
    pub fn placement(&self) -> Placement {
        self.scene.outward
    }

    /// The handle of an entity's agent, once it has one.
    pub fn agent_of(&self, entity: Entity) -> Option<AgentId> {
        self.walkers.agent_of(entity)
    }

    /// For games that work with cells.
    pub fn scene(&mut self) -> &mut Scene {
        &mut self.scene
    }
}

impl From<worldnav::Navigation> for Navigation {
    fn from(nav: worldnav::Navigation) -> Self {
        Self::of(Scene::of(nav, None))
    }
}

impl Deref for Navigation {
    type Target = worldnav::Navigation;

    fn deref(&self) -> &Self::Target {
        &self.scene.nav
    }
}

impl DerefMut for Navigation {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.scene.nav
    }
}

pub(crate) fn follow_level(
    mut navigation: ResMut<Navigation>,
    level: Option<Single<Entity, With<NavLevel>>>,
    transforms: TransformHelper,
) {
    let transform = level.and_then(|level| transforms.compute_global_transform(*level).ok());
    let (_, rotation, origin) = transform.unwrap_or_default().to_scale_rotation_translation();
    navigation.to_level = Affine3A::from_rotation_translation(rotation, origin).inverse();
    let axes = Vec3::AXES.map(|axis| triple(rotation * axis));
    navigation.scene.place(Placement::new(axes, triple(origin)));
}

pub(crate) fn update(
    navigation: ResMut<Navigation>,
    time: Res<Time>,
    mut agent_events: MessageWriter<NavEvent>,
    mut world_events: MessageWriter<NavWorldEvent>,
) -> Result {
    let Navigation { scene, budget, walkers, .. } = navigation.into_inner();
    for event in scene.update(time.delta_secs_f64(), *budget)? {
        if let Event::Agent(event) = event
            && let Some(&entity) = walkers.entities.get(&event.agent)
        {
            if walkers.is_news(entity, event.kind) {
                agent_events.write(NavEvent { entity, kind: event.kind });
            }
        } else {
            world_events.write(NavWorldEvent(event.clone()));
        }
    }
    Ok(())
}
