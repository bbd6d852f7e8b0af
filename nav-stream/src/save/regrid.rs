//! Moving a save's shapes and links onto other cells, so that they stay where they were in the
//! engine's coordinates.

use crate::{Effect, Floors, Link, MAX_LINK_COST, Obstacle, Shape};
use nav_core::{Point, Rect, Space, Transform};

pub(super) struct Regrid {
    from: Transform,
    to: Transform,
    /// New cells in an old one's side.
    scale: f64,
    is_mirrored: bool,
}

impl Regrid {
    /// Each grid is a space, and the side of a cell in metres.
    pub(super) fn new(from: (Space, f64), to: (Space, f64)) -> Self {
        Self {
            from: Transform::new(from.0, from.1),
            to: Transform::new(to.0, to.1),
            scale: from.1 * from.0.units_per_metre / (to.1 * to.0.units_per_metre),
            is_mirrored: from.0.flip_rows != to.0.flip_rows,
        }
    }

    pub(super) fn obstacle(&self, obstacle: &mut Obstacle) {
        obstacle.shape = self.shape(&obstacle.shape);
        if let Floors::Heights { min, max } = &mut obstacle.floors {
            [*min, *max] = [*min, *max].map(|height| self.height(height));
        }
        if let Effect::Ground { height: Some(height), .. } = &mut obstacle.effect {
            *height = self.height(*height);
        }
    }

    /// Its ends keep their layers, which only the floors' heights can put right.
    pub(super) fn link(&self, link: &mut Link) {
        for end in [&mut link.from, &mut link.to] {
            *end = self.point(end.centre()).cell().on(end.layer);
        }
        link.cost = (link.cost * self.scale).min(MAX_LINK_COST);
    }

    pub(super) fn bounds(&self, rect: Rect) -> Rect {
        self.shape(&Shape::Rect(rect)).bounds()
    }

    fn shape(&self, shape: &Shape) -> Shape {
        match *shape {
            Shape::Box { centre, size, angle } => Shape::Box {
                centre: self.point(centre),
                size: size.map(|side| side * self.scale),
                angle: if self.is_mirrored { -angle } else { angle },
            },
            Shape::Circle { centre, radius } => {
                Shape::Circle { centre: self.point(centre), radius: radius * self.scale }
            }
            _ => Shape::Polygon(shape.outline().into_iter().map(|it| self.point(it)).collect()),
        }
    }

    fn point(&self, point: Point) -> Point {
        self.to.to_point(self.from.to_engine(point, 0.0))
    }

    fn height(&self, height: f32) -> f32 {
        self.to.to_height(self.from.to_engine(Point::default(), height.into())) as f32
    }
}
