//! Obstacles that follow an engine's object.

use crate::scene::same;
use crate::{Scene, Slot, Vector};
use nav_agent::{Command, Error};
use nav_core::{Point, Transform};
use nav_stream::{Change, Effect, Floors, Obstacle, ObstacleId, Shape};

/// A box or an upright cylinder in the engine's coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Solid {
    /// Its middle.
    pub centre: Vector,
    /// Its three edges, turned and scaled. A solid without height stands on every floor.
    pub edges: [Vector; 3],
    /// Whether it is a cylinder, as wide as its longest edge is when seen from above.
    pub round: bool,
    /// The factor by which it makes the ground dearer. With none, it blocks.
    pub cost: Option<f64>,
}

impl Solid {
    fn numbers(&self) -> [Vector; 5] {
        let ([x, y, z], cost) = (self.edges, self.cost.unwrap_or(f64::INFINITY));
        [self.centre, x, y, z, [u8::from(self.round).into(), cost, 0.0]]
    }

    /// It acts on the floors from its top to `headroom` metres below its bottom. A tilted box
    /// covers the rectangle round its shadow.
    fn obstacle(&self, transform: Transform, headroom: f64) -> Obstacle {
        let (centre, height) = (transform.to_point(self.centre), transform.to_height(self.centre));
        let tips = self.edges.map(|edge| std::array::from_fn(|i| self.centre[i] + edge[i]));
        let shadows = tips.map(|tip| transform.to_point(tip));
        let shadows = shadows.map(|tip| Point::new(tip.x - centre.x, tip.y - centre.y));

        let length = |edge: Point| edge.distance(Point::default());
        let longest = shadows.into_iter().max_by(|&a, &b| length(a).total_cmp(&length(b)));
        let longest = longest.unwrap_or_default();
        let shape = if self.round {
            Shape::Circle { centre, radius: length(longest) / 2.0 }
        } else {
            let angle = libm::atan2(longest.y, longest.x);
            let (sin, cos) = libm::sincos(angle);
            let extent = |x: f64, y: f64| shadows.iter().map(|e| (e.x * x + e.y * y).abs()).sum();
            Shape::Box { centre, size: [extent(cos, sin), extent(-sin, cos)], angle }
        };

        let rises = tips.map(|tip| (transform.to_height(tip) - height).abs());
        let reach = rises.iter().sum::<f64>() / 2.0;
        let (min, max) = ((height - reach - headroom) as f32, (height + reach) as f32);
        let floors = if reach > 0.0 { Floors::Heights { min, max } } else { Floors::All };
        let effect = self.cost.map_or(Effect::Block, |factor| Effect::Cost { factor });
        Obstacle::new(shape).on(floors).with_effect(effect)
    }
}

/// Stands for a crate, a door or a fire.
#[derive(Debug, Default)]
pub struct ObstacleSlot {
    id: Option<ObstacleId>,
    told: Option<[Vector; 5]>,
}

impl ObstacleSlot {
    /// Lays `solid` over the world, as of the next update.
    ///
    /// # Errors
    /// For a solid that has no area or is too large, or a cost that is out of range.
    pub fn sync(&mut self, scene: &mut Scene, solid: Solid) -> Result<(), Error> {
        let numbers = solid.numbers();
        let told = self.told.replace(numbers);
        if told.is_some_and(|told| same(told.as_flattened(), numbers.as_flattened())) {
            return Ok(());
        }
        let profiles = &scene.navigator.world().spec().profiles;
        let tallest = profiles.iter().map(|profile| profile.body.height).fold(0.0, f64::max);
        let obstacle = solid.obstacle(scene.transform, tallest);
        match self.id {
            Some(id) => scene.navigator.apply(Change::SetObstacle { id, obstacle }).map(drop),
            None => scene.navigator.add_obstacle(obstacle).map(|id| self.id = Some(id)),
        }
    }
}

impl Slot for ObstacleSlot {
    fn removal(&self) -> Option<Command> {
        self.id.map(|id| Change::RemoveObstacle(id).into())
    }
}
