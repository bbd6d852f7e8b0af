//! Each bad change is an error that names its cause and leaves the world as it was.

use crate::support::{Baked, at, block, ground};
use nav_core::{LinkId, Point, Rect, Terrain};
use nav_stream::{Change, Effect, Error, Floors, Link, Obstacle, ObstacleId, Shape, WorldSpec};

#[track_caller]
fn assert_refused(world: &Baked, change: Change, cause: &str) {
    world.commit().unwrap();
    let before = world.changes_to_bytes(&[]).unwrap();
    let error = world.apply(change.clone()).expect_err(cause).to_string();
    assert!(error.contains(cause), "{change:?}: {error}");
    assert!(!world.has_uncommitted() && world.changes_to_bytes(&[]).unwrap() == before);
}

#[test]
fn bad_shapes() {
    let world = Baked::meadow(40, 40);
    let (id, centre) = (world.add(block(1, 1, 2, 2)), Point::new(5.0, 5.0));
    let polygon = |corners: &[(f64, f64)]| {
        Shape::Polygon(corners.iter().map(|&(x, y)| Point::new(x, y)).collect())
    };
    for (shape, cause) in [
        (Rect::new(5, 5, 4, 9).into(), "is empty"),
        (Rect::new(i32::MIN, i32::MIN, i32::MAX, i32::MAX).into(), "the change spans"),
        (Shape::Circle { centre, radius: f64::NAN }, "radius is NaN"),
        (Shape::Circle { centre, radius: 0.0 }, "above 0"),
        (Shape::Circle { centre, radius: 1e300 }, "radius is 1e300"),
        (Shape::Circle { centre, radius: 1e5 }, "the change spans"),
        (Shape::Circle { centre: Point::new(f64::INFINITY, 0.0), radius: 1.0 }, "no position"),
        (Shape::Box { centre, size: [2.0, -1.0], angle: 0.0 }, "height is -1"),
        (Shape::Box { centre, size: [2.0, 1.0], angle: f64::NAN }, "angle is NaN"),
        (polygon(&[(0.0, 0.0), (4.0, 4.0)]), "2 corners"),
        (polygon(&[(1.0, 1.0); 2000]), "2000 corners"),
        (polygon(&[(1.0, 1.0); 3]), "no area"),
        (polygon(&[(0.1, 0.2), (0.2, 0.4), (3.3, 6.6)]), "no area"),
        (polygon(&[(0.0, 0.0), (4.0, 0.0), (0.0, 4.0), (9.0, 4.0)]), "cross"),
        (polygon(&[(0.0, 0.0), (4.0, 0.0), (f64::NAN, 4.0)]), "no position"),
        (polygon(&[(0.0, 0.0), (1e9, 0.0), (0.0, 1e9)]), "the change spans"),
    ] {
        assert_refused(&world, Change::AddObstacle(Obstacle::new(shape.clone())), cause);
        assert_refused(&world, Change::MoveObstacle { id, shape }, cause);
    }
}

#[test]
fn bad_effects_and_floors() {
    let (world, crate_) = (Baked::meadow(40, 40), || block(1, 1, 2, 2));
    let ground = |terrain, layer, height| {
        crate_().with_effect(Effect::Ground { terrain: Terrain(terrain), layer, height })
    };
    for (obstacle, cause) in [
        (crate_().with_effect(Effect::Cost { factor: 0.5 }), "factor is 0.5"),
        (crate_().with_effect(Effect::Cost { factor: f64::NAN }), "factor is NaN"),
        (ground(0, 0, None), "other than blocked"),
        (ground(9, 0, None), "no terrain 9"),
        (ground(1, 15, None), "no layer 15"),
        (ground(1, 0, Some(f32::NAN)), "height is NaN"),
        (crate_().on(Floors::Layer(200)), "no layer 200"),
        (crate_().on(Floors::Heights { min: 2.0, max: f32::NAN }), "no range"),
    ] {
        assert_refused(&world, Change::AddObstacle(obstacle), cause);
    }
}

#[test]
fn bad_edits() {
    let world = Baked::meadow(40, 40);
    let rows = |at, rows: &[&str]| Change::from_map_rows(at, rows);
    for (change, cause) in [
        (rows(at(38, 0), &["@", "@@@"]).unwrap(), "outside the world"),
        (rows(at(0, -1), &["@", "@"]).unwrap(), "outside the world"),
        (rows(at(i32::MAX, i32::MIN), &["@@", "@@"]).unwrap(), "outside the world"),
        (rows(at(i32::MIN, i32::MIN), &["@"]).unwrap(), "outside the world"),
        (rows(at(0, 0), &[""]).unwrap(), "no cells"),
        (rows(at(0, 0).on(15), &["@"]).unwrap(), "no layer 15"),
        (Change::Fill { rect: world.bounds(), layer: 0, terrain: Terrain(4) }, "no terrain 4"),
        (Change::Edit { at: at(0, 0), rows: vec![vec![Terrain(0), Terrain(77)]] }, "no terrain 77"),
    ] {
        assert_refused(&world, change, cause);
    }
    let error = rows(at(0, 0), &["..", ".é"]).unwrap_err().to_string();
    assert!(error.starts_with("row 1, column 1: 'é'"), "{error}");
}

#[test]
fn bad_links() {
    let mut spec = WorldSpec::default();
    spec.links.push(Link::new(at(0, 0), at(39, 39), 1.0));
    let world = Baked::new(&ground(Rect::new(0, 0, 39, 39)), &spec);
    let id = world.add_link(Link::new(at(39, 0), at(39, 1), 1.0));
    (1..256).for_each(|n| {
        _ = world.add_link(Link::new(at(n % 32, n / 32), at(n % 32, 32 + n / 32), 1.0))
    });
    for (link, cause) in [
        (Link::new(at(1, 1), at(2, 2), f64::NAN), "costs NaN"),
        (Link::new(at(1, 1), at(2, 2), -1.0), "costs -1"),
        (Link::new(at(1, 1), at(1, 1), 1.0), "ends where it begins"),
        (Link::new(at(1, 1), at(40, 1), 1.0), "outside the world"),
        (Link::new(at(39, 1), at(1, 1), 1.0), "256 links end in"),
    ] {
        assert_refused(&world, Change::AddLink(link.clone()), cause);
        assert_refused(&world, Change::SetLink { id, link }, cause);
    }
    assert_refused(&world, Change::RemoveLink(LinkId(0)), "is baked");
}

#[test]
fn handles_stay_stale_when_their_slots_are_used_again() {
    let world = Baked::meadow(40, 40);
    let add = || (world.add(block(1, 1, 2, 2)), world.add_link(Link::new(at(5, 5), at(9, 9), 1.0)));
    let (reset, reset_link) = add();
    world.apply(Change::Reset).unwrap();
    let (removed, removed_link) = add();
    world.apply(Change::RemoveObstacle(removed)).unwrap();
    world.apply(Change::RemoveLink(removed_link)).unwrap();
    let (live, _) = add();
    assert_eq!(world.obstacle(ObstacleId::from_bits(live.to_bits())), Some(block(1, 1, 2, 2)));
    for id in [reset, removed, ObstacleId::default(), ObstacleId::from_bits(0)] {
        assert_refused(&world, Change::RemoveObstacle(id), "stale");
        assert_refused(&world, Change::SetObstacle { id, obstacle: block(0, 0, 1, 1) }, "stale");
    }
    for id in [reset_link, removed_link, LinkId(1), LinkId(u64::MAX)] {
        assert_refused(&world, Change::SwitchLink { id, enabled: false }, "stale");
        assert!(matches!(world.apply(Change::RemoveLink(id)), Err(Error::StaleHandle { .. })));
    }
}
