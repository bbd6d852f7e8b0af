//! Floors above and below one another are never confused.

use crate::stage::{Set, between, seeds};
use worldnav_tests::judge::Walker;

#[test]
fn whoever_stands_by_a_wall_is_on_the_floor_and_not_on_the_roof() {
    for mut rng in seeds(15) {
        let mut set = Set::anywhere(&mut rng);
        set.land(1.0, |_, _| 0.0);
        set.block(0.0..0.2, 0.0..2.2, -4.0..4.0);
        set.block(-3.0..3.0, 2.2..2.4, -4.0..4.0);
        let mut stage = set.bake([0.25, 0.5][rng.usize(..2)], Walker::PERSON, "");
        for _ in 0..10 {
            let v = between(&mut rng, -3.0..3.0);
            let (below, above) = (set.spot([-0.31, 0.0, v]), set.spot([-0.31, 2.4, v]));
            assert!(stage.path(below, set.spot([-6.0, 0.0, v])).is_some());
            stage.walk(above, set.spot([2.0, 2.4, 0.0]));
            assert_eq!(stage.path(below, above), None);
        }
    }
}

#[test]
fn a_cellar_under_the_terrain_is_entered_through_a_hole() {
    for mut rng in seeds(10) {
        let mut set = Set { origin: [10.0; 2], ..Set::default() };
        let cell_size = [0.1, 0.25, 0.4][rng.usize(..3)];
        let depth = between(&mut rng, 2.5..3.0);
        set.land(0.5, |_, _| 5.0);
        // A ramp leads down from u = -5 to a floor that reaches on under the terrain.
        let floor = 5.0 - depth;
        set.quad([[-5.0, 5.0, -1.0], [-5.0, 5.0, 1.0], [0.0, floor, 1.0], [0.0, floor, -1.0]]);
        set.block(0.0..8.0, floor - 0.2..floor, -3.0..3.0);
        let hole = "[[volume]]\nrect = { engine = [5, 9, 10, 11] }\nhole = true";
        let (street, cellar) = (set.spot([6.0, 5.0, 2.0]), set.spot([6.0, floor, 2.0]));
        println!("cells of {cell_size}, {depth} deep");

        let mut sealed = set.bake(cell_size, Walker::PERSON, "");
        assert_eq!(sealed.path(street, cellar), None);
        sealed.walk(cellar, set.spot([1.0, floor, -2.0]));

        let mut stage = set.bake(cell_size, Walker::PERSON, hole);
        let mut terrain = set.terrain.clone().unwrap();
        for (i, j) in (11..20).flat_map(|i| (19..22).map(move |j| (i, j))) {
            terrain.heights[j * terrain.width + i] = f64::NAN;
        }
        stage.judge = worldnav_tests::judge::Judge::new(Some(terrain), set.triangles.clone());
        assert!(stage.walk(street, cellar) > 20.0);
        stage.walk(cellar, street);
    }
}
