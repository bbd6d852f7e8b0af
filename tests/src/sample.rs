//! One small level and one set of changes that use every part of the file formats.
//!
//! The files in `tests/pinned` are made from them, so changing either means making those again.

use crate::Level;
use nav_core::{Cell, LinkId, Point, Rect, Surface, Terrain};
use nav_stream::{Change, Effect, Floors, Link, Marker, Obstacle, Profile, Shape};

/// The cells of the [`level`].
pub const AREA: Rect = Rect::new(-30, -6, 109, 25);
/// The chunk size that it is meant for, at which its graph has two levels.
pub const CHUNK_SIZE: u32 = 32;

/// A valley with a river, a ford, a road, a swamp, a walled yard and a footbridge over the road.
pub fn level() -> Level {
    let mut level = Level::meadow(AREA);
    level.spec.name = "valley".into();
    let road = level.spec.add_terrain("road").expect("there is room for one more terrain");
    level.paint(Rect::new(20, -6, 23, 25), Terrain::WATER);
    level.paint(Rect::new(-30, 8, 109, 11), road);
    level.paint(Rect::new(-20, 14, -5, 22), Terrain::SWAMP);
    level.paint(Rect::new(90, 14, 104, 24), Terrain::BLOCKED);
    level.paint(Rect::new(91, 15, 103, 23), Terrain::GROUND);
    for cell in Rect::new(2, 16, 9, 19).cells() {
        level.alter(cell, |surface| surface.surcharge = 25 * cell.x as u16);
    }
    add_footbridge(&mut level);

    let mut cart = Profile::new("cart");
    (cart.body.radius, cart.link_kinds) = (1.5, Some(vec!["ferry".into()]));
    cart.costs.extend([("road".into(), 0.5), ("swamp".into(), 4.0)]);
    level.spec.profiles.push(cart);

    let mut ladder = Link::new(Cell::new(88, 20), Cell::new(92, 20), 6.0);
    (ladder.kind, ladder.name) = (Some("ladder".into()), Some("yard wall".into()));
    let mut ferry = Link::new(Cell::new(16, 21), Cell::new(27, 21), 4.0);
    (ferry.kind, ferry.two_way) = (Some("ferry".into()), true);
    level.spec.links = vec![ladder, ferry];

    let mut yard = Marker::new("yard", Cell::new(97, 19));
    yard.reachable_from.push("camp".into());
    level.spec.markers = vec![Marker::new("camp", Cell::new(-25, 0)), yard];
    level
}

/// Steps rise from both sides to a deck on layer 1.
fn add_footbridge(level: &mut Level) {
    for cell in Rect::new(50, 3, 53, 16).cells() {
        let mut top = Surface::of(Terrain::GROUND);
        top.height = Some(0.75 * (cell.y - 3).min(16 - cell.y).min(4) as f32);
        top.headroom = Some(f32::INFINITY);
        let spans_road = (8..=11).contains(&cell.y);
        if spans_road {
            level.alter(cell, |below| (below.height, below.headroom) = (Some(0.0), Some(2.75)));
        }
        level.cells.set(cell.on(spans_road.into()), top);
    }
    for cell in Rect::new(49, 2, 54, 17).cells() {
        level.alter(cell, |surface| surface.height = surface.height.or(Some(0.0)));
    }
}

/// Changes of every kind that a save holds. They cut the ford, stop the ferry and build a new way
/// across the river.
pub fn changes() -> Vec<Change> {
    let fence = Change::from_map_rows(Cell::new(30, -4), &["@@@@", "@S.@", "@@@@"]);
    let fire = Shape::Circle { centre: Point::new(70.5, 9.0), radius: 3.5 };
    let wreck = Shape::Box { centre: Point::new(52.0, 10.0), size: [3.0, 1.0], angle: 0.5 };
    let rocks = [(-8.0, -2.0), (0.5, 1.0), (-6.0, 5.5)].map(|(x, y)| Point::new(x, y));
    let planks = Effect::Ground { terrain: Terrain::GROUND, layer: 0, height: None };
    vec![
        fence.expect("the rows are map characters"),
        Change::Fill { rect: Rect::new(20, 8, 23, 11), layer: 0, terrain: Terrain::WATER },
        Change::AddObstacle(Obstacle::new(Rect::new(20, -2, 23, -2)).with_effect(planks)),
        Change::AddObstacle(Obstacle::new(fire).with_effect(Effect::Cost { factor: 8.0 })),
        Change::AddObstacle(Obstacle::new(wreck).on(Floors::Layer(0))),
        Change::AddObstacle(Obstacle::new(Shape::Polygon(rocks.into()))),
        Change::SwitchLink { id: LinkId(1), enabled: false },
        Change::AddLink(Link::new(Cell::new(100, 20), Cell::new(-25, 2), 10.0)),
    ]
}
