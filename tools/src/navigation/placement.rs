//! Worlds that lie elsewhere than they were baked to.

use nav_agent::{Order, Target};
use nav_core::{Point, Space, Transform};
use std::array::from_fn;

/// A change of coordinates that moves, turns and evenly scales: for a level that the game has moved,
/// or one that it shows in pixels. Convert what goes into a [`Navigation`](super::Navigation) with
/// one, and what comes out with its [`inverse`](Self::inverse).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    axes: [[f64; 3]; 3],
    origin: [f64; 3],
    /// Kept apart, so that the rounding of a turn changes no length.
    scale: f64,
}

impl Placement {
    /// The one that changes nothing.
    pub const IDENTITY: Self =
        Self::new([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], [0.0; 3]);

    /// The one that takes zero to `origin`, and X, Y and Z to `axes`. Those must be of length 1,
    /// and at right angles.
    pub const fn new(axes: [[f64; 3]; 3], origin: [f64; 3]) -> Self {
        Self { axes, origin, scale: 1.0 }
    }

    /// The one that takes each place of a world that lies in `from` to where it would be in `to`.
    pub fn between(from: Space, to: Space) -> Self {
        let from_metres = |mut space: Space| {
            let origin = std::mem::take(&mut space.origin);
            let axis = |x, y, up| Transform::new(space, 1.0).to_engine(Point::new(x, y), up);
            let axes = [axis(1.0, 0.0, 0.0), axis(0.0, 1.0, 0.0), axis(0.0, 0.0, 1.0)];
            Self { axes, origin, scale: space.units_per_metre }
        };
        if from == to { Self::IDENTITY } else { from_metres(from).inverse().then(from_metres(to)) }
    }

    /// This one, and then `next`.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let axes = self.axes.map(|axis| next.vector(axis));
        Self { axes, origin: next.point(self.origin), scale: self.scale * next.scale }
    }

    /// The way back.
    #[must_use]
    pub fn inverse(self) -> Self {
        let squares = self.axes.map(|axis| axis.iter().map(|it| it * it).sum::<f64>());
        let turn = Self::new(from_fn(|i| from_fn(|j| self.axes[j][i] / squares[j])), [0.0; 3]);
        Self { origin: turn.vector(self.origin.map(|it| -it)), scale: self.scale.recip(), ..turn }
    }

    /// Converts a point.
    pub fn point(&self, point: [f64; 3]) -> [f64; 3] {
        let vector = self.vector(point);
        from_fn(|i| vector[i] + self.origin[i])
    }

    /// Converts a velocity, an edge or a direction.
    pub fn vector(&self, vector: [f64; 3]) -> [f64; 3] {
        from_fn(|i| (0..3).map(|j| self.axes[j][i] * vector[j]).sum())
    }

    /// Converts a length, a speed or a cost.
    pub fn length(&self, length: f64) -> f64 {
        length * self.scale
    }

    /// Converts everything in an order.
    pub fn order(&self, mut order: Order) -> Order {
        order.facing = order.facing.map(|facing| self.vector(facing));
        points_of(&mut order).iter_mut().for_each(|point| *point = self.point(*point));
        if let Target::Away { distance, .. } = &mut order.target {
            *distance = self.length(*distance);
        }
        order
    }
}

pub(super) fn points_of(order: &mut Order) -> &mut [[f64; 3]] {
    match &mut order.target {
        Target::Point(point) | Target::Away { from: point, .. } => std::slice::from_mut(point),
        Target::Nearest(points) | Target::Patrol { points, .. } => points,
        _ => &mut [],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use nav_core::Up;

    #[test]
    fn a_world_in_metres_is_shown_in_pixels_and_back() {
        let (mut baked, mut screen) = (Space::default(), Space::default());
        baked.origin = [100.0, 0.0, -20.0];
        (screen.up, screen.flip_rows, screen.units_per_metre) = (Up::Z, true, 32.0);
        screen.origin = [-8.0, 4.0, 0.0];
        let placement = Placement::between(baked, screen);
        let [here, there] =
            [baked, screen].map(|it| Transform::new(it, 0.5).to_engine(Point::new(3.5, 7.0), 2.0));
        assert_eq!((placement.point(here), placement.inverse().point(there)), (there, here));
        let fleeing = |from, distance| Order::to(Target::Away { from, distance });
        assert_eq!(
            placement.order(fleeing(here, 2.0).facing([0.0, 0.0, 1.0])),
            fleeing(there, 64.0).facing([0.0, -32.0, 0.0])
        );
    }
}
