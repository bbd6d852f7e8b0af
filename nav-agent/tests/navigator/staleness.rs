//! Commits that overtake searches and answers.

use crate::town::*;
use nav_agent::{Event, FrameBudget, NavigatorConfig, Request, RequestState, Threads};
use nav_core::{Cell, Rect};
use nav_hpa::{Mode, Status};
use nav_stream::{Change, Obstacle};
use std::time::Duration;

#[test]
fn a_commit_at_any_point_of_a_search_is_heeded() {
    for (mode, opens) in [(Mode::Full, false), (Mode::FirstLeg, false), (Mode::Full, true)] {
        for frames in [0, 1, 2, 3, 5, 8, 13] {
            let (mut navigator, request) = (lockstep(), request(WEST, EAST, mode));
            let shut = opens.then(|| block(&mut navigator, GATES[0]));
            navigator.commit().unwrap();
            let id = navigator.request(request).unwrap();
            (0..frames).for_each(|_| _ = navigator.update(DT, FrameBudget::Work(1)));
            assert!(is_pending(&navigator, id));
            let change = shut.map(Change::RemoveObstacle);
            navigator
                .apply(change.unwrap_or(Change::AddObstacle(Obstacle::new(GATES[0]))))
                .unwrap();
            navigator.commit().unwrap();
            let route = finish(&mut navigator, id).unwrap();
            assert_eq!(walk(navigator.world(), &route, request) < 1400.0, opens);
        }
    }
}

#[test]
fn a_held_answer_is_kept_true() {
    let (mut navigator, request) = (lockstep(), Request::new(WEST, EAST));
    let id = navigator.request(request).unwrap();
    let mut answer_after = |change: Change| {
        navigator.apply(change).unwrap();
        navigator.commit().unwrap();
        let events = run_until(&mut navigator, FrameBudget::default(), |it| !is_pending(it, id));
        let Ok(RequestState::Ready(route)) = navigator.poll(id) else { panic!("it has failed") };
        (events.contains(&Event::Answered(id)), route.status(), route.cost() < 1400.0)
    };
    let shut = |area| Change::AddObstacle(Obstacle::new(area));
    assert_eq!(answer_after(shut(Rect::new(5, 900, 9, 909))), (true, Status::Found, true));
    assert_eq!(answer_after(shut(Rect::new(5, 800, 9, 809))), (false, Status::Found, true));
    assert_eq!(answer_after(shut(GATES[0])), (true, Status::Found, false));
    assert_eq!(answer_after(shut(GATES[1])).1, Status::Unreachable);
    assert_eq!(answer_after(shut(Rect::from(EAST))).1, Status::GoalBlocked);
    assert_eq!(answer_after(shut(Rect::from(WEST))).1, Status::StartBlocked);
    assert_eq!(answer_after(Change::Reset), (true, Status::Found, true));
}

/// Every commit opens something that might matter, and each search spans many of them.
#[test]
fn a_commit_in_every_frame_starves_nothing() {
    let walled_in = Cell::new(1393, 1393);
    let mut partial = Request::new(WEST, walled_in);
    partial.options.partial = true;
    let cases = [
        (request(WEST, Cell::new(1393, 481), Mode::Exact), Status::Found),
        (request(WEST, Cell::new(1393, 481), Mode::FirstLeg), Status::Found),
        (Request::new(WEST, walled_in), Status::GoalBlocked),
        (partial, Status::Partial),
    ];
    for config in configs() {
        let mut navigator = Disk::slow(Duration::from_micros(200)).navigator(config);
        block(&mut navigator, Rect::from(walled_in).grown(2));
        let cart = block(&mut navigator, Rect::new(0, 0, 0, 0));
        for (request, status) in cases {
            let (id, before) = (navigator.request(request).unwrap(), navigator.counters());
            run_until(&mut navigator, FrameBudget::Work(2000), |navigator| {
                if !is_pending(navigator, id) {
                    return true;
                }
                let x = 480 + navigator.counters().frames as i32 % 4;
                let shape = Rect::new(x, 290, x, 290).into();
                navigator.apply(Change::MoveObstacle { id: cart, shape }).unwrap();
                navigator.commit().unwrap();
                false
            });
            let route = finish(&mut navigator, id).unwrap();
            assert_eq!(route.status(), status);
            if status == Status::Found {
                walk(navigator.world(), &route, request);
            }
            let after = navigator.counters();
            assert_eq!(after.commits - before.commits, after.frames - before.frames);
        }
    }
}

/// The cart crosses the gate many times during each search.
#[test]
fn a_cart_that_keeps_crossing_the_way_starves_nothing() {
    let request = request(WEST, Cell::new(1393, 481), Mode::Exact);
    for config in configs() {
        let mut navigator = Disk::default().navigator(config);
        let cart = block(&mut navigator, Rect::new(0, 0, 0, 0));
        let (id, mut rng) = (navigator.request(request).unwrap(), rng(2));
        run_until(&mut navigator, FrameBudget::Work(200), |navigator| {
            if !is_pending(navigator, id) {
                return true;
            }
            let counters = navigator.counters();
            assert!(counters.routes.retried < 30 || !config.lockstep, "{:?}", counters.routes);
            let shape = Rect::from(Cell::new(WALL_X, rng.i32(96..100))).into();
            navigator.apply(Change::MoveObstacle { id: cart, shape }).unwrap();
            navigator.commit().unwrap();
            false
        });
        let route = finish(&mut navigator, id).unwrap();
        let best = plan(navigator.world(), request).0.cost();
        assert!(walk(navigator.world(), &route, request) < best + 2.0);
    }
}

#[test]
fn while_no_time_passes_a_long_commit_comes_before_requests() {
    let (mut navigator, request) = (lockstep(), request(WEST, WEST.offset(48, 0), Mode::Exact));
    block(&mut navigator, Rect::new(200, 200, 700, 700));
    let id = navigator.request(request).unwrap();
    let mut events = Vec::new();
    while is_pending(&navigator, id) {
        events.extend_from_slice(navigator.update(0.0, FrameBudget::Work(4000)).unwrap());
    }
    assert_eq!(events, [Event::Committed { revision: 1 }, Event::Answered(id)]);
}

#[test]
fn a_commit_behind_the_navigators_back_is_noticed() {
    let (mut navigator, request) = (lockstep(), Request::new(WEST, EAST));
    assert!(ask(&mut navigator, request).unwrap().cost() < 1400.0);
    navigator.world().apply(Change::AddObstacle(Obstacle::new(GATES[0]))).unwrap();
    navigator.world().commit().unwrap();
    let route = ask(&mut navigator, request).unwrap();
    assert!(walk(navigator.world(), &route, request) > 2500.0);
}

#[test]
fn a_long_history_is_freed_without_recursion() {
    let mut navigator = lockstep();
    let id = navigator.request(Request::new(WEST, EAST)).unwrap();
    run_until(&mut navigator, FrameBudget::default(), |it| !is_pending(it, id));
    let cart = block(&mut navigator, Rect::new(0, 0, 0, 0));
    for step in 0..3000 {
        let shape = Rect::new(10 + step % 2, 1010, 10 + step % 2, 1010).into();
        navigator.apply(Change::MoveObstacle { id: cart, shape }).unwrap();
        navigator.commit().unwrap();
    }
    assert!(!is_pending(&navigator, id));
    let small_stack = std::thread::Builder::new().stack_size(64 << 10);
    small_stack.spawn(move || drop(navigator)).unwrap().join().unwrap();
}

/// Every frame is late, whatever the machine.
#[test]
fn commits_that_overrun_a_timed_budget_starve_nothing() {
    for dt in [0.0, DT] {
        let mut navigator = Disk::default().navigator(NavigatorConfig::with_threads(Threads::None));
        let cart = block(&mut navigator, Rect::new(0, 0, 0, 0));
        let id = navigator.request(Request::new(WEST, WEST.offset(8, 0))).unwrap();
        let is_answered = (0..10_000).any(|frame| {
            let shape = Rect::from(Cell::new(10 + frame % 7, 1010)).into();
            navigator.apply(Change::MoveObstacle { id: cart, shape }).unwrap();
            navigator.update(dt, FrameBudget::Time(Duration::from_nanos(25))).unwrap();
            !is_pending(&navigator, id)
        });
        assert!(is_answered, "at steps of {dt} s: {:?}", navigator.counters());
    }
}
