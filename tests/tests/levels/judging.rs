//! The judge itself finds each kind of fault.

use crate::stage::Set;
use worldnav_tests::judge::{Judge, Spot, Verdict, Walker};

#[test]
fn the_judge_measures_what_a_body_meets() {
    let mut set = Set { radians: 0.6, origin: [12.0; 2], ..Set::default() };
    set.land(0.5, |u, _| (u - 5.0).max(0.0));
    set.block(0.0..0.1, 0.0..2.0, -1.0..1.0);
    set.block(-4.0..-3.0, 0.0..0.35, -1.0..1.0);
    set.block(-4.0..-3.0, 0.0..0.9, 1.0..3.0);
    let judge = Judge::new(set.terrain.clone(), set.triangles.clone());
    let walk = |ends: [Spot; 2]| {
        let mut verdict = Verdict::default();
        judge.walk(Walker::PERSON, &ends.map(|end| set.spot(end)), &mut verdict);
        verdict
    };
    let is = |found: f64, expected: f64| assert!((found - expected).abs() < 0.04, "{found}");

    let over_the_step = walk([[-5.0, 0.0, 0.0], [-2.0, 0.0, 0.0]]);
    assert_eq!(over_the_step.fault(Walker::PERSON), None);
    is(over_the_step.length, 3.0);
    is(over_the_step.stray.metres, 0.35);
    is(walk([[-1.0, 0.0, 1.1], [1.0, 0.0, 1.1]]).overlap.metres, 0.2);
    is(walk([[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]).overlap.metres, 0.3);
    is(walk([[-3.5, 0.9, 2.0], [-2.0, 0.0, 2.0]]).fall.metres, 0.9);
    is(walk([[2.0, 0.0, 0.0], [3.0, 0.5, 0.0]]).off_floor.metres, 0.5);
    is(walk([[7.0, 2.0, -1.0], [7.0, 2.0, 1.0]]).steep, 2.0);
    assert_eq!(walk([[0.0, 0.0, 5.0], [0.0, 0.0, 30.0]]).fall.metres, f64::INFINITY);
}
