//! Slope limits faces, and a step limits upright edges, at any cell size.

use crate::stage::{Set, between, seeds};
use fastrand::Rng;
use worldnav_tests::judge::Walker;

fn cell_size(rng: &mut Rng) -> f64 {
    [0.1, 0.25, 0.5, 1.0][rng.usize(..4)]
}

#[test]
fn an_upright_edge_is_climbed_up_to_the_step_and_no_higher() {
    for mut rng in seeds(40) {
        let (cell_size, step) = (cell_size(&mut rng), between(&mut rng, 0.1..0.6));
        let walker = Walker { step, slope: between(&mut rng, 20.0..60.0), ..Walker::PERSON };
        let mut ground = Set::anywhere(&mut rng);
        if rng.bool() {
            ground.land(1.0, |_, _| 0.0);
        } else {
            ground.block(-8.0..8.0, -1.0..0.0, -8.0..8.0);
        }
        for edge in [step - 0.02, step + 0.02] {
            let mut set = ground.clone();
            set.block(0.0..6.0, -0.5..edge, -3.0..3.0);
            let (low, high) = (set.spot([-4.0, 0.0, 1.0]), set.spot([3.0, edge, 0.0]));
            println!("cells of {cell_size}, {walker:?}, an edge of {edge}");
            let mut stage = set.bake(cell_size, walker, "");
            assert_eq!(stage.path(low, high).is_some(), edge < step);
            assert_eq!(stage.path(high, low).is_some(), edge < step);
        }
    }
}

/// Two levels, and between them a bank of `degrees` that rises by `rise`.
fn bank(rng: &mut Rng, degrees: f64, rise: f64, is_mesh: bool) -> (Set, [[f64; 3]; 2]) {
    let (mut set, run) = (Set::anywhere(rng), rise / degrees.to_radians().tan());
    if is_mesh {
        let sections = [(-9.0, 0.0), (-run / 2.0, 0.0), (run / 2.0, rise), (9.0, rise)];
        for &[(u0, y0), (u1, y1)] in sections.array_windows() {
            set.quad([[u0, y0, -9.0], [u0, y0, 9.0], [u1, y1, 9.0], [u1, y1, -9.0]]);
        }
    } else {
        set.land(0.5, |u, _| rise * (u / run + 0.5).clamp(0.0, 1.0));
    }
    let ends = [set.spot([-7.0, 0.0, -3.0]), set.spot([7.0, rise, 3.0])];
    (set, ends)
}

#[test]
fn a_steep_bank_cannot_be_crossed_at_any_slant_and_a_gentle_one_can() {
    for mut rng in seeds(30) {
        let (cell_size, is_mesh) = (cell_size(&mut rng), rng.bool());
        let walker = Walker { slope: between(&mut rng, 25.0..50.0), ..Walker::PERSON };
        for excess in [-4.0, 2.0] {
            let (set, [from, to]) = bank(&mut rng, walker.slope + excess, 3.0, is_mesh);
            println!("cells of {cell_size}, {walker:?}, {excess}° over, mesh: {is_mesh}");
            assert_eq!(set.bake(cell_size, walker, "").path(from, to).is_some(), excess < 0.0);
        }
    }
}

#[test]
fn a_steep_piece_is_a_step_if_it_rises_no_more_than_one() {
    for mut rng in seeds(30) {
        let (cell_size, degrees) = (cell_size(&mut rng), between(&mut rng, 45.0..85.0));
        for rise in [0.35, 0.5] {
            let (set, [from, to]) = bank(&mut rng, degrees, rise, true);
            println!("cells of {cell_size}, {degrees}°, {rise} high");
            let path = set.bake(cell_size, Walker::PERSON, "").path(from, to);
            assert_eq!(path.is_some(), rise < Walker::PERSON.step);
        }
    }
}

#[test]
fn each_profile_has_its_own_slope() {
    for mut rng in seeds(10) {
        let (cell_size, is_mesh) = (cell_size(&mut rng), rng.bool());
        let (set, [from, to]) = bank(&mut rng, 33.0, 3.0, is_mesh);
        let mut stage = set.bake(cell_size, Walker::PERSON, "[profile.cart]\nmax_slope = 25");
        stage.walk(from, to);
        stage.searcher.set_profile(stage.world.spec().profile("cart").unwrap()).unwrap();
        assert_eq!(stage.path(from, to), None);
    }
}

#[test]
fn stairs_need_no_markup_and_are_followed() {
    for mut rng in seeds(30) {
        let (mut set, cell_size) = (Set::anywhere(&mut rng), [0.1, 0.25, 0.5][rng.usize(..3)]);
        let (riser, tread) = (between(&mut rng, 0.15..0.2), between(&mut rng, 0.25..0.32));
        set.land(1.0, |_, _| 0.0);
        for step in (0..12).map(f64::from) {
            set.block(step * tread..7.0, step * riser..(step + 1.0) * riser, -1.0..1.0);
        }
        println!("cells of {cell_size}, steps of {riser} by {tread}");
        let mut stage = set.bake(cell_size, Walker::PERSON, "");
        stage.options.follow_ground = true;
        let (foot, head) = (set.spot([2.0, 0.0, -4.0]), set.spot([6.0, 12.0 * riser, 0.0]));
        stage.walk(foot, head);
        stage.walk(head, foot);
        assert!(stage.verdict.stray.metres <= 0.25, "{:?}", stage.verdict.stray);
    }
}
