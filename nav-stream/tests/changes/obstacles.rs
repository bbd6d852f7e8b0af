//! Shapes, effects, floors and wide bodies, on worlds with known answers.

use crate::model;
use crate::support::{Baked, at, block, ground, paint};
use nav_core::{Point, Rect, Surface, Terrain};
use nav_stream::{Change, Effect, Floors, Link, Profile, ProfileId, Shape, WorldSpec};
use std::collections::BTreeSet;

fn covered(shape: &Shape) -> BTreeSet<nav_core::Cell> {
    shape.validate().unwrap();
    let mut cells = BTreeSet::new();
    shape.spans(shape.bounds().grown(9), |span| cells.extend(span.cells()));
    cells
}

#[test]
fn a_shape_covers_the_cells_that_it_overlaps() {
    let rng = &mut fastrand::Rng::with_seed(7);
    for _ in 0..1000 {
        let shape = model::shape(rng, Rect::new(-40, -40, 40, 40));
        let overlapped = shape.bounds().grown(2).cells().filter(|&it| model::covers(&shape, it));
        assert_eq!(covered(&shape), overlapped.collect(), "{shape:?}");
    }
}

#[test]
fn touching_an_edge_covers_nothing_even_far_from_zero() {
    for x in [4.0, -2e9] {
        let (centre, angle) = (Point::new(x, 4.0), std::f64::consts::FRAC_PI_2);
        assert_eq!(covered(&Shape::Box { centre, size: [4.0, 2.0], angle }).len(), 8);
        assert_eq!(covered(&Shape::Circle { centre, radius: 1.0 }).len(), 4);
        let corners = [(0.0, 0.0), (3.0, 0.0), (0.0, 3.0), (0.0, 0.0)];
        let closed_triangle = corners.map(|(dx, y)| Point::new(x + dx, y));
        assert_eq!(covered(&Shape::Polygon(closed_triangle.into())).len(), 6);
    }
}

#[test]
fn overlapping_obstacles_leave_in_any_order() {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let world = Baked::meadow(64, 8);
        let fire = block(30, 0, 33, 7).with_effect(Effect::Cost { factor: 3.0 });
        let ids = [block(31, 0, 32, 7), fire.clone(), fire].map(|it| world.add(it));
        for gone in 1..=3 {
            world.apply(Change::RemoveObstacle(ids[order[gone - 1]])).unwrap();
            world.commit().unwrap();
            let expected = [1.0, 3.0, 5.0][3 - gone];
            assert_eq!(world.cell_cost(at(32, 3)), order[..gone].contains(&0).then_some(expected));
        }
    }
}

#[test]
fn a_drawbridge_spans_a_moat_while_it_is_down() {
    let mut cells = ground(Rect::new(0, 0, 63, 9));
    paint(&mut cells, Rect::new(28, 0, 35, 9), Terrain::WATER);
    let world = Baked::new(&cells, &WorldSpec::default());
    let planks = Effect::Ground { terrain: Terrain::GROUND, layer: 0, height: None };
    let id = world.add(block(28, 4, 35, 5).with_effect(planks));
    assert_eq!(world.cost(at(0, 4), at(63, 4)), Some(63.0));
    world.apply(Change::MoveObstacle { id, shape: Rect::new(28, 4, 34, 5).into() }).unwrap();
    assert_eq!(world.cost(at(0, 4), at(63, 4)), None);
}

#[test]
fn an_obstacle_blocks_only_its_floors() {
    let mut cells = ground(Rect::new(0, 0, 63, 9));
    for cell in cells.rect().cells() {
        let mut surface = Surface::of(Terrain::GROUND);
        surface.height = Some(if (20..44).contains(&cell.x) { -5.0 } else { 2.0 });
        cells.set(cell, surface);
    }
    let world = Baked::new(&cells, &WorldSpec::default());
    let deck = Effect::Ground { terrain: Terrain::GROUND, layer: 1, height: Some(2.25) };
    world.add(block(20, 4, 43, 5).with_effect(deck));
    let over_and_under = || [world.cost(at(0, 4), at(63, 4)), world.cost(at(32, 0), at(32, 9))];
    assert_eq!(over_and_under(), [Some(63.0), Some(9.0)]);
    for (floors, expected) in [
        (Floors::All, [None, None]),
        (Floors::Layer(1), [None, Some(9.0)]),
        (Floors::Heights { min: -5.0, max: 2.0 }, [Some(63.0), None]),
    ] {
        let id = world.add(block(20, 4, 43, 5).on(floors));
        assert_eq!(over_and_under(), expected, "{floors:?}");
        world.apply(Change::RemoveObstacle(id)).unwrap();
    }
}

#[test]
fn a_broken_wall_opens_at_the_height_of_its_hill() {
    let mut cells = ground(Rect::new(0, 0, 95, 0));
    for cell in cells.rect().cells() {
        let mut surface = Surface::of(Terrain((cell.x / 32 != 1).into()));
        surface.height = Some(if cell.x < 50 { 200.0 } else { 190.0 });
        cells.set(cell, surface);
    }
    let world = Baked::new(&cells, &WorldSpec::default());
    world.fill(Rect::new(32, 0, 63, 0), Terrain::GROUND);
    assert_eq!(world.cost(at(0, 0), at(49, 0)), Some(49.0));
    assert_eq!(world.cost(at(0, 0), at(50, 0)), None, "the cliff under the wall is still there");
    assert_eq!(world.searcher().surface(at(40, 0)).unwrap().height, Some(200.0));
}

#[test]
fn a_gap_narrows_for_a_cart_across_a_border_and_it_takes_no_ladder() {
    let (mut spec, mut cart) = (WorldSpec::default(), Profile::new("cart"));
    (cart.body.radius, cart.link_kinds) = (1.5, Some(vec!["ferry".into()]));
    spec.profiles.push(cart);
    let world = Baked::new(&ground(Rect::new(0, 0, 63, 63)), &spec);
    let costs = || [0, 1].map(|profile| world.cost_for(ProfileId(profile), at(31, 5), at(31, 58)));
    world.add(block(0, 32, 29, 32));
    world.add(block(33, 32, 63, 32));
    assert_eq!(costs(), [Some(53.0), Some(53.0)]);
    world.add(block(32, 32, 32, 32));
    assert_eq!(costs(), [Some(53.0), None]);

    let mut link = Link::new(at(31, 20), at(31, 40), 2.0);
    link.kind = Some("ladder".into());
    let id = world.add_link(link.clone());
    assert_eq!(costs(), [Some(35.0), None]);
    link.kind = Some("ferry".into());
    world.apply(Change::SetLink { id, link }).unwrap();
    assert_eq!(costs(), [Some(35.0), Some(35.0)]);
}
