//! A commit never calls a route unaffected that it has cut, made dearer or beaten.

use crate::model::{self, Model};
use crate::support::{Baked, DEFAULT, at, block};
use fastrand::Rng;
use nav_core::{Budget, Rect, Terrain};
use nav_hpa::{Mode, Planner, Route, Status};
use nav_stream::{Change, Impact, Link, ProfileId};

fn finish(world: &Baked, profile: ProfileId, mut route: Route) -> Route {
    let (mut planner, mut reader) = (Planner::default(), world.snapshot().reader(profile));
    planner.start_extending(u64::MAX);
    planner.step(&mut reader, &mut Budget::unlimited(), &mut route).unwrap();
    route
}

#[test]
fn no_harm_and_no_shortcut_is_missed() {
    let mut seen = [0; 3];
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        let floors = seed % 4 == 0;
        let mut model = Model::random(rng, if floors { [100, 50] } else { [330, 70] }, floors);
        let world = Baked::new(&model.baked, &model.spec);
        for round in 0..40 {
            let queries = [(); 6].map(|()| {
                let [from, to] = [(); 2].map(|()| model::cell(rng, world.bounds()));
                let (profile, to) = (ProfileId(rng.u8(..2)), to.on(u8::from(floors && rng.bool())));
                let held =
                    [Mode::Exact, Mode::FirstLeg].map(|it| world.plan(profile, from, to, it));
                (profile, from, to, held)
            });
            (0..1 + round % 5).for_each(|_| model.change(&world, rng));
            let commit = world.commit().unwrap();
            for (profile, from, to, [exact, leg]) in queries {
                let context = format!("seed {seed}, round {round}, {from} to {to}");
                let impact = commit.impact(profile, &exact);
                seen[impact as usize] += 1;
                if impact != Impact::Harmed && exact.status() == Status::Found {
                    let cost = exact.path().cost(&mut world.snapshot().reader(profile)).unwrap();
                    assert!(cost.is_some_and(|it| it.to_f64() <= exact.cost()), "{context}");
                    let best = world.plan(profile, from, to, Mode::Exact);
                    assert!(impact != Impact::None || best.cost() == exact.cost(), "{context}");
                } else if impact == Impact::None {
                    let status = world.plan(profile, from, to, Mode::Exact).status();
                    assert!(!status.has_route(), "{context}");
                }
                if leg.status() == Status::Found && commit.impact(profile, &leg) != Impact::Harmed {
                    let whole = finish(&world, profile, leg);
                    let cost = whole.path().cost(&mut world.snapshot().reader(profile)).unwrap();
                    assert!(whole.status() == Status::Found && cost.is_some(), "{context}");
                }
            }
        }
    }
    assert!(seen.iter().all(|&count| count > 30) && seen[0] > 2 * seen[2], "{seen:?}");
}

#[test]
fn only_what_touches_a_path_harms_it() {
    let world = Baked::meadow(64, 64);
    let route = world.plan(DEFAULT, at(2, 2), at(60, 60), Mode::Full);
    let impact = |change| {
        world.apply(change).unwrap();
        world.commit().unwrap().impact(DEFAULT, &route)
    };
    assert_eq!(impact(Change::AddObstacle(block(33, 31, 40, 31))), Impact::None);
    assert_eq!(impact(Change::Reset), Impact::None);
    assert_eq!(impact(Change::AddLink(Link::new(at(0, 0), at(63, 63), 1.0))), Impact::MaybeShorter);
    // The step from [31, 31] to [32, 32] would cut this corner.
    assert_eq!(impact(Change::AddObstacle(block(32, 31, 32, 31))), Impact::Harmed);
}

#[test]
fn a_fence_round_a_far_goal_harms_the_coarse_route() {
    let world = Baked::meadow(700, 32);
    world.add(block(100, 0, 100, 29));
    world.commit().unwrap();
    let route = world.plan(DEFAULT, at(2, 2), at(688, 8), Mode::FirstLeg);
    assert!(!route.is_complete());
    world.fill(Rect::new(687, 7, 689, 9), Terrain::BLOCKED);
    world.fill(at(688, 8), Terrain::GROUND);
    assert_eq!(world.commit().unwrap().impact(DEFAULT, &route), Impact::Harmed);
}
