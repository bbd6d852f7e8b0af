use crate::level::{DT, Level, PLATFORM, UPSTAIRS, assert_at, gap, until};
use worldnav::{Agent, Answer, Event, Filter, FrameBudget, Link, Order, Query, Status, Volume};

#[test]
fn one_who_is_buried_steps_out_on_its_own_floor() {
    // In the same commit, and under an obstacle that was there before it was put there.
    for was_there in [false, true] {
        let level = Level::new(0.25, &[]);
        let (mut nav, edge) = (level.open(), [25.0, 3.0, 25.5]);
        let crates = Volume::cuboid([25.0, 3.5, 25.0], [3.0, 1.0, 3.0]);
        let [upper, lower] =
            [edge, [25.0, 0.0, 25.5]].map(|at| nav.add_agent(at, Agent::new(1.0)).unwrap());
        nav.add_obstacle(crates).unwrap();
        nav.update(DT).unwrap();
        if was_there {
            nav.place(upper, [24.0, 3.0, 25.5]).unwrap();
        }
        nav.update(DT).unwrap();
        let at = nav.pose(upper).unwrap().at;
        assert!((at[1] - 3.0).abs() < 0.02 && (1.7..2.3).contains(&gap(at, edge)), "{at:?}");
        assert_at(&nav, lower, [25.0, 0.0, 25.5], 0.02);
    }
}

#[test]
fn the_ground_under_an_obstacle_keeps_the_walls_of_the_mesh() {
    use nav_core::{Cell, Grid};
    let level = Level::new(0.25, &[]);
    let mut nav = level.open();
    nav.add_obstacle(Volume::cuboid([34.5, 0.5, 5.0], [3.0, 1.0, 3.0])).unwrap();
    nav.commit().unwrap();
    let world = nav.navigator().world();
    let cell = |x| world.spec().transform().to_point([x, 0.0, 5.1]).cell();
    let mut reader = world.snapshot().reader(Default::default());
    assert_eq!(reader.cost(cell(34.1)).unwrap(), None);
    let mut bare = world.uncovered(cell(34.1), 16, &mut reader).unwrap();
    let mut is_open = |cell: Cell| bare.cost(cell).unwrap().is_some();
    assert_eq!([33.1, 34.1, 34.9, 35.9].map(|x| is_open(cell(x))), [true, true, false, true]);
}

#[test]
fn a_request_gets_the_answer_of_the_blocking_query_over_many_frames() {
    let level = Level::new(0.25, &[]);
    let mut nav = level.open();
    let query = Query::Within { around: UPSTAIRS, radius: 20.0 };
    let (at_once, request) =
        (nav.queries().ask(query.clone()).unwrap(), nav.queries().request(query).unwrap());
    nav.set_budget(FrameBudget::Work(2000));
    let frames = (0..5000).position(|_| nav.update(DT).unwrap() == [Event::Answered(request)]);
    assert!(frames > Some(2) && matches!(&at_once, Answer::Reach(cells) if cells.len() > 1000));
    assert_eq!(nav.answer(request).unwrap(), Some(&at_once));
    nav.release(request).unwrap();
    assert!(nav.answer(request).is_err());
}

#[test]
fn a_save_fits_a_bake_with_other_cells_and_a_new_floor() {
    let level = Level::new(0.25, &[]);
    let (mut nav, locked) = (level.open(), Filter::default().closing("door"));
    nav.add_area(Volume::cuboid([35.1, 1.0, 11.0], [0.5, 2.0, 3.0]), "door").unwrap();
    nav.add_obstacle(Volume::cylinder([23.0, 3.5, 23.0], 1.0, 1.0)).unwrap();
    let rope = nav.add_link(Link::new([28.0, 3.0, 24.0], PLATFORM)).unwrap();
    let gone = nav.add_agent([2.0, 0.0, 2.0], Agent::new(1.0)).unwrap();
    nav.remove_agent(gone).unwrap();
    let climber = nav.add_agent([4.0, 0.0, 23.0], Agent::new(4.0)).unwrap();
    let thief =
        nav.add_agent([4.0, 0.0, 4.0], Agent::new(1.0).with_filter(locked.clone())).unwrap();
    nav.go(climber, Order::to([6.3, 1.5, 33.1]).facing([0.0, 0.0, 1.0])).unwrap();
    nav.go(thief, [38.0, 0.0, 4.0]).unwrap();
    (0..50).for_each(|_| _ = nav.update(DT).unwrap());
    let (save, before) = (nav.save_to_bytes(b"one\ntwo").unwrap(), nav.pose(climber).unwrap());

    let cellar = [[0.0, -5.0, 0.0], [40.0, -4.0, 40.0]];
    for later in [Level::new(0.25, &[]), Level::new(0.5, &[cellar])] {
        let mut nav = later.open();
        nav.add_agent([9.0, 0.0, 9.0], Agent::new(1.0)).unwrap();
        let loaded = nav.load_from_bytes(&save).unwrap();
        assert_eq!((&loaded.extra[..], &loaded.misfits[..]), (&b"one\ntwo"[..], &[][..]));
        assert!(nav.pose(gone).is_err() && nav.poses().count() == 2);
        assert_at(&nav, climber, before.at, 0.03);
        assert!(gap(nav.pose(climber).unwrap().facing, before.facing) < 1e-9);
        assert_eq!(nav.agent(climber).unwrap().speed, Some(4.0));
        let snapped =
            |nav: &mut worldnav::Navigation, y| nav.queries().snap([23.0, y, 23.0], Some(0.5));
        assert_eq!([0.0, 3.0].map(|y| snapped(&mut nav, y).unwrap().is_some()), [true, false]);
        let path = nav.queries_for(None, &locked).unwrap().path([4.0, 0.0, 4.0], [38.0, 0.0, 4.0]);
        assert_eq!(path.unwrap().status(), Status::Unreachable);
        let poses = until(&mut nav, climber, Event::Arrived);
        assert!(
            poses.iter().filter_map(|it| it.link).any(|it| it.link == rope && it.from[1] > 2.9)
        );
        assert_at(&nav, climber, [6.3, 1.5, 33.1], 0.02);
        until(&mut nav, thief, Event::Unreachable);
    }
}

#[test]
fn a_goal_inside_a_closed_area_is_blocked_and_one_against_it_is_not() {
    let level = Level::new(0.25, &[]);
    let mut nav = level.open();
    nav.add_area(Volume::cuboid([20.0, 1.1, 8.0], [1.6, 1.2, 1.6]), "vault").unwrap();
    nav.commit().unwrap();
    let mut thief = nav.queries_for(None, &worldnav::Filter::default().closing("vault")).unwrap();
    let mut status = |x| thief.path([3.0, 0.0, 8.0], [x, 0.0, 8.0]).unwrap().status();
    assert_eq!(
        [20.0, 19.1].map(&mut status),
        [worldnav::Status::GoalBlocked, worldnav::Status::Found]
    );
}
