use crate::level::{DT, Level, PLATFORM, UPSTAIRS, assert_at, gap, until};
use worldnav::{Agent, AgentState, Event, Filter, Link, Order, Role, Volume};

#[test]
fn an_agent_starts_and_ends_exactly_and_never_jumps_at_any_cell_size() {
    for cell_size in [0.25, 0.5, 1.0] {
        let level = Level::new(cell_size, &[]);
        let (mut nav, start) = (level.open(), [34.65, 0.0, 3.37]);
        let agent = nav.add_agent(start, Agent::new(3.0)).unwrap();
        nav.update(DT).unwrap();
        assert_at(&nav, agent, start, 0.02);
        for goal in [UPSTAIRS, [26.3, 0.0, 22.6], [26.35, 0.0, 22.65], [34.65, 0.0, 30.1], start] {
            nav.go(agent, Order::to(goal).facing([0.0, 0.0, -2.0])).unwrap();
            assert_ne!(nav.pose(agent).unwrap().state, AgentState::Arrived);
            for [a, b] in until(&mut nav, agent, Event::Arrived).array_windows() {
                let (level, rise) = (gap(a.at, [b.at[0], a.at[1], b.at[2]]), b.at[1] - a.at[1]);
                assert!(level < 3.001 * DT && rise.abs() < 0.25, "{cell_size}: {a:?} {b:?}");
            }
            assert_at(&nav, agent, goal, 0.02);
            let pose = nav.pose(agent).unwrap();
            assert_eq!((pose.state, pose.facing), (AgentState::Arrived, [0.0, 0.0, -1.0]));
        }
    }
}

#[test]
fn agents_that_cross_or_are_distant_arrive_exactly_too() {
    for is_watched in [true, false] {
        let level = Level::new(1.0, &[]);
        let mut nav = level.open();
        nav.add_anchor([if is_watched { 20.0 } else { 900.0 }, 0.0, 10.0], 40.0).unwrap();
        let seat = |number: u8, x| [x, 0.0, 4.13 + 0.9 * f64::from(number)];
        let agents =
            [0, 1, 2, 3, 4].map(|it| nav.add_agent(seat(it, 4.2), Agent::new(2.0)).unwrap());
        (0..).zip(agents).for_each(|(it, agent)| nav.go(agent, seat(4 - it, 20.8)).unwrap());
        (0..600).for_each(|_| _ = nav.update(DT).unwrap());
        (0..).zip(agents).for_each(|(it, agent)| assert_at(&nav, agent, seat(4 - it, 20.8), 0.02));
    }
}

#[test]
fn its_facing_turns_no_faster_than_its_rate() {
    let level = Level::new(0.5, &[]);
    let mut nav = level.open();
    let agent = nav.add_agent([9.0, 0.0, 5.0], Agent::new(2.0).with_turn_rate(90.0)).unwrap();
    nav.go(agent, Order::to([3.0, 0.0, 5.0]).facing([0.0, 0.0, 1.0])).unwrap();
    let poses = until(&mut nav, agent, Event::Arrived);
    assert!(
        poses.array_windows().all(|[a, b]| gap(a.facing, b.facing) <= (90.0 * DT).to_radians())
    );
    assert!(poses.iter().any(|pose| pose.facing[0] < -0.99));
    assert_eq!(poses.last().unwrap().facing, [0.0, 0.0, 1.0]);
}

#[test]
fn with_an_acceleration_it_slows_down_for_a_hairpin() {
    let level = Level::new(0.25, &[]);
    let mut nav = level.open();
    let agent = nav.add_agent([34.0, 0.0, 35.0], Agent::new(6.0).with_acceleration(4.0)).unwrap();
    nav.go(agent, [36.2, 0.0, 35.0]).unwrap();
    let poses = until(&mut nav, agent, Event::Arrived);
    let speed = |pose: &worldnav::AgentPose| gap(pose.velocity, [0.0; 3]);
    assert!(poses.iter().any(|pose| speed(pose) > 5.9));
    assert!(poses.iter().filter(|pose| pose.at[2] < 12.0).all(|pose| speed(pose) < 3.5));
}

#[test]
fn it_waits_at_a_locked_door_and_goes_on_when_that_opens() {
    let level = Level::new(0.25, &[]);
    let mut nav = level.open();
    let door = nav.add_area(Volume::cuboid([35.1, 1.0, 11.0], [0.5, 2.0, 3.0]), "door").unwrap();
    let locked_out = Agent::new(4.0).with_filter(Filter::default().closing("door"));
    let [thief, idler] =
        [5.0, 7.0].map(|z| nav.add_agent([20.0, 0.0, z], locked_out.clone()).unwrap());
    let keeper = nav.add_agent([20.0, 0.0, 9.0], Agent::new(4.0)).unwrap();
    nav.go(thief, [37.0, 0.0, 3.0]).unwrap();
    nav.go(idler, Order::to([37.0, 0.0, 7.0]).or_stay()).unwrap();
    nav.go(keeper, [38.0, 0.0, 20.0]).unwrap();
    let poses = until(&mut nav, thief, Event::Unreachable);
    assert!(poses[..poses.len() - 1].iter().all(|pose| pose.state != AgentState::Unreachable));
    assert_at(&nav, thief, [34.6, 0.0, 3.0], 0.3);
    assert_at(&nav, idler, [20.0, 0.0, 7.0], 0.02);
    until(&mut nav, keeper, Event::Arrived);
    assert_eq!(nav.pose(thief).unwrap().state, AgentState::Unreachable);
    nav.remove_volume(door).unwrap();
    until(&mut nav, thief, Event::Arrived);
    assert_at(&nav, thief, [37.0, 0.0, 3.0], 0.02);
}

#[test]
fn it_walks_towards_a_point_that_has_no_floor() {
    let level = Level::new(0.5, &[]);
    let mut nav = level.open();
    let agent = nav.add_agent([20.0, 0.0, 10.0], Agent::new(4.0)).unwrap();
    nav.go(agent, [20.0, 0.0, -50.0]).unwrap();
    until(&mut nav, agent, Event::Unreachable);
    assert_at(&nav, agent, [20.0, 0.0, 0.5], 0.6);
}

#[test]
fn it_walks_on_when_a_point_out_of_reach_moves_in_every_frame() {
    let level = Level::new(0.25, &[]);
    let mut nav = level.open();
    let agent = nav.add_agent([30.0, 0.0, 32.0], Agent::new(4.0)).unwrap();
    for frame in 0..110 {
        nav.go(agent, [10.0, 1.5, 31.0 + f64::from(frame) / 100.0]).unwrap();
        nav.update(DT).unwrap();
    }
    assert_at(&nav, agent, [11.4, 0.0, 32.1], 0.4);
}

#[test]
fn it_makes_do_while_its_goal_is_covered() {
    let level = Level::new(0.25, &[]);
    let (mut nav, goal) = (level.open(), [25.1, 0.0, 10.0]);
    let agent = nav.add_agent([5.0, 0.0, 10.0], Agent::new(4.0)).unwrap();
    nav.go(agent, goal).unwrap();
    nav.update(1.0).unwrap();
    let tent = nav.add_obstacle(Volume::cylinder(goal, 4.0, 2.0)).unwrap();
    until(&mut nav, agent, Event::Unreachable);
    assert_at(&nav, agent, goal, 4.7);
    nav.move_volume(tent, Volume::cylinder(goal, 2.0, 2.0)).unwrap();
    until(&mut nav, agent, Event::Unreachable);
    assert_at(&nav, agent, goal, 2.7);
    nav.remove_volume(tent).unwrap();
    until(&mut nav, agent, Event::Arrived);
    assert_at(&nav, agent, goal, 0.02);
}

#[test]
fn a_chaser_comes_to_the_foot_of_a_platform_and_follows_upstairs() {
    let level = Level::new(0.25, &[]);
    let mut nav = level.open();
    let player = nav.add_agent([10.0, 1.5, 32.0], Agent::external()).unwrap();
    let guard = nav.add_agent([25.0, 0.0, 35.0], Agent::new(4.0)).unwrap();
    nav.chase(guard, player).unwrap();
    until(&mut nav, guard, Event::Unreachable);
    assert_at(&nav, guard, [11.4, 0.0, 32.0], 0.3);
    assert_eq!(nav.pose(guard).unwrap().state, AgentState::Unreachable);
    nav.place(player, [PLATFORM[0], 1.5, 30.0]).unwrap();
    until(&mut nav, guard, Event::Unreachable);
    assert_at(&nav, guard, [8.0, 0.0, 28.6], 0.3);
    nav.place(player, UPSTAIRS).unwrap();
    until(&mut nav, guard, Event::Arrived);
    assert_at(&nav, guard, UPSTAIRS, 0.9);
    assert_at(&nav, player, UPSTAIRS, 1e-9);
}

#[test]
fn it_patrols_flees_and_picks_the_nearest_on_foot() {
    let level = Level::new(0.5, &[]);
    let mut nav = level.open();
    let agent = nav.add_agent([34.0, 0.0, 30.0], Agent::new(5.0)).unwrap();
    nav.go_to_nearest(agent, &[[36.0, 0.0, 30.0], PLATFORM, [24.1, 0.0, 33.3]]).unwrap();
    until(&mut nav, agent, Event::Arrived);
    assert_at(&nav, agent, [24.1, 0.0, 33.3], 0.02);

    let round = [[20.0, 0.0, 10.0], UPSTAIRS];
    for leg in 0..4 {
        nav.patrol(agent, &round, 0.5).unwrap();
        let poses = until(&mut nav, agent, Event::Arrived);
        assert_at(&nav, agent, round[leg % 2], 0.02);
        assert!(leg == 0 || poses[9].at == poses[0].at);
    }

    nav.place(agent, [20.0, 0.0, 10.0]).unwrap();
    nav.flee(agent, [21.0, 0.0, 10.0], 12.0).unwrap();
    until(&mut nav, agent, Event::Arrived);
    assert_at(&nav, agent, [9.0, 0.0, 10.0], 1.0);
}

#[test]
fn its_pose_moves_along_a_link() {
    let level = Level::new(0.5, &[]);
    let mut nav = level.open();
    nav.add_link(Link::new([12.0, 0.0, 32.0], [10.0, 1.5, 32.0])).unwrap();
    let agent = nav.add_agent([15.0, 0.0, 32.0], Agent::new(2.0)).unwrap();
    nav.go(agent, PLATFORM).unwrap();
    let poses = until(&mut nav, agent, Event::Arrived);
    let climb = Vec::from_iter(poses.iter().filter_map(|it| Some((it.link?.progress, it.at[1]))));
    assert!((23..=27).contains(&climb.len()) && climb.is_sorted(), "{climb:?}");
    assert!(climb.iter().all(|(progress, height)| (height - 1.5 * progress).abs() < 0.03));
    assert_at(&nav, agent, PLATFORM, 0.02);
}

#[test]
fn terrain_slows_it_down() {
    let level = Level::new(0.5, &[]);
    let (mut nav, mut wader) = (level.open(), Agent::new(2.0));
    let bog = Volume::cuboid([15.0, 0.0, 5.0], [10.0, 0.2, 10.0]);
    nav.add_volume(bog, Role::Ground("swamp".into())).unwrap();
    nav.commit().unwrap();
    wader.terrain_speeds.insert("swamp".into(), 0.5);
    let agent = nav.add_agent([5.0, 0.0, 5.0], wader).unwrap();
    nav.go(agent, [25.0, 0.0, 5.0]).unwrap();
    let time = until(&mut nav, agent, Event::Arrived).len() as f64 * DT;
    assert!((time - 15.0).abs() < 0.5, "{time}");
}

#[test]
fn bad_input_names_its_cause_and_changes_nothing() {
    let level = Level::new(0.5, &[]);
    let (mut nav, here, walker) = (level.open(), [5.0, 0.0, 5.0], Agent::new(1.0));
    let [agent, gone] = [(); 2].map(|()| nav.add_agent(here, walker.clone()).unwrap());
    nav.remove_agent(gone).unwrap();
    let keyed = walker.clone().with_filter(Filter::default().closing("vault"));
    let faults = [
        (nav.add_agent([5.0, 50.0, 5.0], walker.clone()).map(drop), "no floor"),
        (nav.add_agent(here, keyed).map(drop), "\"vault\""),
        (nav.add_agent(here, Agent::new(-2.0)).map(drop), "speed is -2"),
        (nav.add_agent(here, walker.with_profile("cart")).map(drop), "\"cart\""),
        (nav.place(agent, [90.0, 0.0, 5.0]), "no floor"),
        (nav.go(agent, [f64::NAN, 0.0, 0.0]), "NaN"),
        (nav.go(agent, Order::to(UPSTAIRS).facing([0.0, 1.0, 0.0])), "facing"),
        (nav.patrol(agent, &[], 0.0), "number of points"),
        (nav.chase(agent, gone), "no such agent"),
        (nav.add_obstacle(Volume::cylinder(here, -1.0, 1.0)).map(drop), "radius"),
    ];
    for (result, cause) in faults {
        assert!(result.as_ref().is_err_and(|it| it.to_string().contains(cause)), "{result:?}");
    }
    assert_eq!((nav.update(1.0).unwrap(), nav.poses().count()), (vec![], 1));
    assert_at(&nav, agent, here, 0.02);
}
