//! The size of a change, and of a save.

use super::{ORIGIN, YARD, limit};
use crate::process::isolated;
use nav_core::{Point, Rect, Terrain};
use nav_stream::{Change, Effect, Obstacle, Shape};
use worldnav_tests::Level;

#[test]
fn changes_and_saves() {
    isolated(|| {
        let baked = Level::meadow(YARD).bake(32);
        let world = baked.open();
        let add =
            |obstacle| world.apply(Change::AddObstacle(obstacle)).and_then(|_| world.commit());
        let block = |width, height| add(Obstacle::new(Rect::sized(ORIGIN, width, height)));
        limit([8192, 8193], "8193", |width| block(width, 8192));
        limit([262_144, 262_145], "262145", |width| block(width, 1));
        limit([1024, 1025], "1024", |corners| {
            let parabola = (0..corners).map(|x| Point::new(x.into(), f64::from(x * x) / 1024.0));
            add(Obstacle::new(Shape::Polygon(parabola.collect())))
        });
        for factors in [[1.0, 0.99], [650.0, 650.1]] {
            limit(factors, "1 to 650", |factor| {
                add(Obstacle::new(YARD).with_effect(Effect::Cost { factor }))
            });
        }
        limit([14, 15], "15", |layer| {
            world.apply(Change::Fill { rect: YARD, layer, terrain: Terrain::GROUND })?;
            world.commit()
        });

        let room = (128 << 20) - world.changes_to_bytes(&[]).unwrap().len();
        limit([room, room + 1], "134217728", |extra| {
            let loaded = world.changes_from_bytes(&world.changes_to_bytes(&vec![7; extra])?);
            loaded.map(|loaded| assert_eq!(loaded.extra.len(), extra))
        });
    });
}
