//! Queries of points, in and round a house of two storeys whose walls are known.

use crate::stage::{Set, Stage, between, seeds};
use fastrand::Rng;
use nav_core::{Budget, Pause};
use nav_stream::{Answer, PathOptions, ProfileId, Query, QuerySolver};
use worldnav_tests::judge::{Spot, Walker};

/// A room from -3 to 3 with a door towards +u, and a flat roof at 2.6 that nothing leads to.
fn house(rng: &mut Rng) -> (Set, Stage) {
    let mut set = Set::anywhere(rng);
    set.land(1.0, |_, _| 0.0);
    set.block(-3.2..-3.0, 0.0..2.4, -3.2..3.2);
    set.block(-3.0..3.0, 0.0..2.4, -3.2..-3.0);
    set.block(-3.0..3.0, 0.0..2.4, 3.0..3.2);
    set.block(3.0..3.2, 0.0..2.4, -3.2..1.5);
    set.block(-3.2..3.2, 2.4..2.6, -3.2..3.2);
    let stage = set.bake(0.25, Walker::PERSON, "");
    (set, stage)
}

/// Asks at once, and again in the thinnest slices, which must agree.
fn ask(stage: &mut Stage, query: Query) -> Answer {
    let (mut solver, mut reader) =
        (QuerySolver::default(), stage.world.snapshot().reader(ProfileId::DEFAULT));
    solver.start(query.clone(), stage.world.spec()).unwrap();
    let sliced = std::iter::repeat_with(|| solver.step(&mut reader, &mut Budget::new(1)))
        .take(1 << 20)
        .find(|it| *it != Err(Pause::Budget));
    let answer = stage.searcher.ask(query).unwrap();
    assert_eq!(sliced, Some(Ok(answer.clone())));
    answer
}

fn apart(a: Spot, b: Spot) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}

#[test]
fn the_nearest_wall_is_on_ones_own_floor() {
    for mut rng in seeds(8) {
        let (set, mut stage) = house(&mut rng);
        for _ in 0..10 {
            let (u, v) = (between(&mut rng, -2.6..-1.0), between(&mut rng, -0.5..0.5));
            for (height, wall) in [(0.0, -3.0), (2.6, -3.2)] {
                let answer = ask(&mut stage, Query::WallDistance { at: set.spot([u, height, v]) });
                let Answer::Wall(Some(found)) = answer else { panic!("{answer:?}") };
                assert!(
                    (found.distance - (u - wall)).abs() < 0.13,
                    "{found:?} from {u} at {height}"
                );
                assert!(apart(found.point, set.spot([wall, height, v])) < 0.8, "{found:?}");
            }
        }
    }
}

#[test]
fn rays_heights_and_snaps_keep_to_their_floor() {
    for mut rng in seeds(8) {
        let (set, mut stage) = house(&mut rng);
        let mut cast = |to| match ask(
            &mut stage,
            Query::Raycast { from: set.spot([0.0; 3]), to: set.spot(to) },
        ) {
            Answer::Ray(hit) => hit,
            other => panic!("{other:?}"),
        };
        assert!(cast([2.0, 0.0, 2.0]).clear && !cast([2.0, 2.6, 2.0]).clear);
        let hit = cast([-9.0, 0.0, 0.0]);
        assert!(!hit.clear && apart(hit.point, set.spot([-2.7, 0.0, 0.0])) < 0.25, "{hit:?}");
        for (asked, floor) in [(1.7, 0.0), (4.0, 2.6)] {
            let answer = ask(&mut stage, Query::GroundHeight { at: set.spot([1.0, asked, 1.0]) });
            assert!(
                matches!(answer, Answer::Height(Some(it)) if (it - floor).abs() < 0.04),
                "{answer:?}"
            );
        }
        let at = set.spot([-2.95, 0.0, 0.0]);
        assert_eq!(ask(&mut stage, Query::Snap { at, within: Some(0.1) }), Answer::Point(None));
        let answer = ask(&mut stage, Query::Snap { at, within: None });
        assert!(
            matches!(answer, Answer::Point(Some(it)) if apart(it, set.spot([-2.6, 0.0, 0.0])) < 0.3),
            "{answer:?}"
        );
    }
}

#[test]
fn walking_distances_go_round_walls() {
    for mut rng in seeds(4) {
        let (set, mut stage) = house(&mut rng);
        let around = set.spot([-2.0, 0.0, 0.0]);
        let (behind_the_wall, by_the_door) =
            (set.spot([-4.0, 0.0, 0.0]), set.spot([5.0, 0.0, 2.3]));
        let goals = vec![behind_the_wall, set.spot([-2.0, 2.6, 0.0]), by_the_door];
        let answer = ask(
            &mut stage,
            Query::PathToAny { from: around, goals, options: PathOptions::default() },
        );
        assert!(
            matches!(&answer, Answer::Path(it) if it.goal() == 2 && it.points().ends_with(&[by_the_door])),
            "{answer:?}"
        );

        let Answer::Reach(reached) = ask(&mut stage, Query::Within { around, radius: 8.0 }) else {
            panic!()
        };
        assert!(reached.is_sorted_by_key(|it| it.distance));
        let reaches = |spot| reached.iter().any(|it| apart(it.point, spot) < 0.2);
        assert!(reaches(set.spot([4.0, 0.0, 2.3])) && !reaches(behind_the_wall));
        for place in reached.iter().step_by(37) {
            let length = stage.walk(around, place.point);
            assert!(
                (length - 0.05..length * 1.09 + 0.3).contains(&place.distance),
                "{place:?}, {length}"
            );
        }
    }
}

#[test]
fn random_points_are_even_and_in_reach() {
    for mut rng in seeds(3) {
        let (set, mut stage) = house(&mut rng);
        // The roof is so small a part of the second disc that its cells are listed.
        for (height, radius) in [(0.0, 4.5), (2.6, 1e6)] {
            let (around, seed) = (set.spot([0.0, height, 0.0]), rng.u64(..));
            let Answer::Points(points) =
                ask(&mut stage, Query::RandomPoints { around, radius, count: 400, seed })
            else {
                panic!()
            };
            assert!(
                points.len() == 400
                    && points.iter().all(|&point| stage.walk(around, point) <= radius)
            );
            for corner in [[-1.3, -1.3], [-1.3, 1.3], [1.3, -1.3]] {
                let near = points
                    .iter()
                    .filter(|&&it| apart(it, set.spot([corner[0], height, corner[1]])) < 1.2)
                    .count();
                assert!((30..85).contains(&near), "{near} points at {corner:?}, {height}");
            }
        }
    }
}

#[test]
fn bad_queries_name_their_cause() {
    let (_, mut stage) = house(&mut Rng::with_seed(0));
    let around = [12.0, 0.0, 12.0];
    for (query, cause) in [
        (Query::WallDistance { at: [0.0, f64::NAN, 0.0] }, "NaN"),
        (Query::Within { around, radius: 1e9 }, "512 cells"),
        (Query::RandomPoints { around, radius: -1.0, count: 1, seed: 0 }, "radius"),
        (Query::RandomPoints { around, radius: 1.0, count: u32::MAX, seed: 0 }, "count"),
        (
            Query::PathToAny { from: around, goals: vec![], options: PathOptions::default() },
            "0 goals",
        ),
    ] {
        let message = stage.searcher.ask(query).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let far = [1e300, 0.0, -1e300];
    assert_eq!(ask(&mut stage, Query::WallDistance { at: far }), Answer::Wall(None));
    assert_eq!(ask(&mut stage, Query::GroundHeight { at: far }), Answer::Height(None));
    assert!(
        matches!(ask(&mut stage, Query::Raycast { from: around, to: far }), Answer::Ray(hit) if !hit.clear)
    );
}
