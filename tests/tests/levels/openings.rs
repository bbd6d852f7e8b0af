//! Clearance is measured to the geometry, at any rotation and offset.

use crate::stage::{Set, between, seeds};
use fastrand::Rng;
use nav_stream::{Change, Obstacle, Shape};
use std::f64::consts::SQRT_2;
use worldnav_tests::judge::{Judge, Walker};

/// A cell size, and a body of up to three cells' radius.
fn sizes(rng: &mut Rng) -> (f64, Walker) {
    let cell_size = [0.1, 0.25, 0.25, 0.5, 1.0][rng.usize(..5)];
    let radius = between(rng, 0.0..f64::min(3.0 * cell_size, 1.0));
    (cell_size, Walker { radius, ..Walker::PERSON })
}

/// The narrowest opening that is sure to be open.
fn least_width(cell_size: f64, walker: Walker) -> f64 {
    (2.0 * walker.radius).max(cell_size) + SQRT_2 * cell_size + 1e-3
}

/// Level ground, of terrain or of a mesh, that a wall of 40 m cuts in two.
fn yard(rng: &mut Rng) -> Set {
    let mut set = Set::anywhere(rng);
    if rng.bool() {
        set.land(1.0, |_, _| 0.0);
    } else {
        set.block(-8.0..8.0, -1.0..0.0, -8.0..8.0);
    }
    set
}

#[test]
fn an_opening_of_the_stated_width_is_open() {
    for mut rng in seeds(60) {
        let ((cell_size, walker), mut set) = (sizes(&mut rng), yard(&mut rng));
        let half = least_width(cell_size, walker) / 2.0;
        let depth = [0.01, 0.2, 2.5][rng.usize(..3)];
        set.block(-20.0..-half, 0.0..3.0, 0.0..depth);
        set.block(half..20.0, 0.0..3.0, 0.0..depth);
        set.block(-half..half, 2.0..3.0, 0.0..depth);
        let [from, to] = [-3.0, 5.0].map(|v| set.spot([between(&mut rng, -4.0..4.0), 0.0, v]));
        println!("cells of {cell_size}, {walker:?}, {depth} deep");
        set.bake(cell_size, walker, "").walk(from, to);
    }
}

#[test]
fn an_opening_between_obstacles_is_open_and_they_are_kept_clear_of() {
    for mut rng in seeds(40) {
        let ((cell_size, walker), mut set) = (sizes(&mut rng), yard(&mut rng));
        let (mut stage, half) =
            (set.bake(cell_size, walker, ""), least_width(cell_size, walker) / 2.0);
        let (transform, depth) = (stage.world.spec().transform(), between(&mut rng, 0.02..2.0));
        for side in [-20.0 - half, half] {
            set.block(side..side + 20.0, 0.0..3.0, 0.0..depth);
            let centre = transform.to_point(set.spot([side + 10.0, 0.0, depth / 2.0]));
            let size = [20.0, depth].map(|side| side / cell_size);
            let wall = Obstacle::new(Shape::Box { centre, size, angle: set.radians });
            stage.world.apply(Change::AddObstacle(wall)).unwrap();
        }
        stage.world.commit().unwrap();
        stage.judge = Judge::new(set.terrain.clone(), set.triangles.clone());
        let [from, to] = [-3.0, 5.0].map(|v| set.spot([between(&mut rng, -4.0..4.0), 0.0, v]));
        println!("cells of {cell_size}, {walker:?}, {depth} deep");
        stage.walk(from, to);
    }
}

#[test]
fn an_opening_that_is_narrower_or_lower_than_the_body_is_shut() {
    for mut rng in seeds(40) {
        let ((cell_size, walker), mut set) = (sizes(&mut rng), yard(&mut rng));
        let (half, lintel) = if rng.bool() { (walker.radius - 0.1, 2.5) } else { (2.0, 1.6) };
        set.block(-20.0..-half, 0.0..3.0, 0.0..0.1);
        set.block(half..20.0, 0.0..3.0, 0.0..0.1);
        set.block(-3.0..3.0, lintel..3.0, 0.0..0.1);
        let [from, to] = [-3.0, 3.0].map(|v| set.spot([0.0, 0.0, v]));
        println!("cells of {cell_size}, {walker:?}, under {lintel}");
        assert_eq!(set.bake(cell_size, walker, "").path(from, to), None);
    }
}

#[test]
fn a_wall_of_no_thickness_is_tight_for_those_who_stand_by_it() {
    for mut rng in seeds(40) {
        let ((cell_size, mut walker), mut set) = (sizes(&mut rng), yard(&mut rng));
        walker.radius *= f64::from(rng.u8(..2));
        set.quad([[-20.0, 0.0, 0.0], [20.0, 0.0, 0.0], [20.0, 1.0, 0.0], [-20.0, 1.0, 0.0]]);
        let (mut stage, near) =
            (set.bake(cell_size, walker, ""), walker.radius.max(cell_size / SQRT_2) + 0.01);
        println!("cells of {cell_size}, {walker:?}");
        for _ in 0..10 {
            let u = between(&mut rng, -4.0..4.0);
            assert_eq!(stage.path(set.spot([u, 0.0, -near]), set.spot([u, 0.0, near])), None);
            assert!(stage.path(set.spot([u, 0.0, near]), set.spot([0.0, 0.0, 4.0])).is_some());
        }
    }
}

#[test]
fn whoever_leans_on_a_thin_obstacle_stays_on_their_side() {
    for mut rng in seeds(10) {
        let set = yard(&mut rng);
        let mut stage = set.bake(0.25, Walker { radius: 0.6, ..Walker::PERSON }, "");
        let (centre, depth) = (
            stage.world.spec().transform().to_point(set.spot([0.0; 3])),
            between(&mut rng, 0.01..0.3),
        );
        let fence = Shape::Box { centre, size: [200.0, depth / 0.25], angle: set.radians };
        stage.world.apply(Change::AddObstacle(Obstacle::new(fence))).unwrap();
        stage.world.commit().unwrap();
        for _ in 0..40 {
            let leaning = set.spot([between(&mut rng, -4.0..4.0), 0.0, depth / 2.0 + 0.18]);
            assert_eq!(stage.path(leaning, set.spot([0.0, 0.0, -4.0])), None);
            assert!(stage.path(leaning, set.spot([0.0, 0.0, 4.0])).is_some());
        }
    }
}

#[test]
fn posts_thinner_than_a_cell_are_walked_round() {
    for mut rng in seeds(20) {
        let ((cell_size, walker), mut set) = (sizes(&mut rng), yard(&mut rng));
        for _ in 0..8 {
            let [u, v] = [(); 2].map(|()| between(&mut rng, -2.5..2.5));
            set.block(u..u + 0.05, 0.0..2.0, v..v + 0.05);
        }
        println!("cells of {cell_size}, {walker:?}");
        let mut stage = set.bake(cell_size, walker, "");
        for _ in 0..20 {
            let [from, to] = [-5.0, 5.0].map(|v| set.spot([between(&mut rng, -3.0..3.0), 0.0, v]));
            stage.walk(from, to);
        }
    }
}
