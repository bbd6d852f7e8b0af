//! Handles, priorities and budgets.

use crate::town::*;
use nav_agent::{
    Anchor, Command, Error, Event, FrameBudget, Navigator, NavigatorConfig, Priority, Request,
    RequestId, Threads,
};
use nav_core::{Cell, Point, Rect};
use nav_hpa::{Mode, Status};
use nav_stream::ProfileId;
use std::sync::atomic::{AtomicBool, Ordering};

fn submit(navigator: &mut Navigator, rng: &mut fastrand::Rng, priority: Priority) -> RequestId {
    let mut request = Request::new(crossing(rng), crossing(rng));
    request.priority = priority;
    navigator.request(request).unwrap()
}

#[test]
fn every_way_to_run_gives_the_planners_own_answers() {
    let world = Disk::default().open(256 << 20);
    for config in configs() {
        let (mut navigator, mut rng) = (Disk::default().navigator(config), rng(2));
        let modes = [Mode::Full, Mode::FirstLeg, Mode::Exact].into_iter().cycle().take(30);
        let mut requests: Vec<_> =
            modes.map(|mode| request(crossing(&mut rng), crossing(&mut rng), mode)).collect();
        requests.extend([Cell::new(-5, 0), Cell::new(WALL_X, 0)].map(|to| Request::new(WEST, to)));
        let ids: Vec<_> = requests.iter().map(|&it| navigator.request(it).unwrap()).collect();
        for (request, id) in requests.into_iter().zip(ids) {
            let (route, (expected, _)) =
                (finish(&mut navigator, id).unwrap(), plan(&world, request));
            assert_eq!((route.status(), route.path()), (expected.status(), expected.path()));
        }
        assert_eq!(navigator.counters().routes.pending, 0);
    }
}

#[test]
fn an_engines_jobs_do_all_searching_and_loading() {
    let mut navigator = Disk::default().navigator(NavigatorConfig::with_threads(Threads::Engine));
    let id = navigator.request(Request::new(WEST, EAST)).unwrap();
    (0..20).for_each(|_| _ = navigator.update(DT, FrameBudget::default()));
    assert!(is_pending(&navigator, id));
    assert_eq!(navigator.world().stats().loads, 0);

    let (helper, is_over) = (navigator.helper(), AtomicBool::new(false));
    let route = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                while helper.search() || helper.load() {}
                std::thread::yield_now();
            }
        });
        let route = finish(&mut navigator, id);
        is_over.store(true, Ordering::Relaxed);
        route
    });
    assert_eq!(route.unwrap().status(), Status::Found);
    drop(navigator);
    assert!(!helper.search() && !helper.load());
}

#[test]
fn a_storm_stays_within_the_counted_budget() {
    let (mut navigator, mut rng) = (lockstep(), rng(3));
    (0..300).for_each(|_| _ = submit(&mut navigator, &mut rng, Priority::Normal));
    navigator.update(DT, FrameBudget::Work(0)).unwrap();
    assert_eq!(navigator.counters().work, 0);
    let mut before = 0;
    run_until(&mut navigator, FrameBudget::Work(40_000), |navigator| {
        let counters = navigator.counters();
        assert!(counters.work - before < 50_000, "a frame did {}", counters.work - before);
        before = counters.work;
        counters.routes.answered == 300
    });
    assert!(navigator.counters().frames > 3);
}

#[test]
fn the_smallest_budget_still_gets_there() {
    let mut navigator = lockstep();
    let id = navigator.request(Request::new(WEST, EAST)).unwrap();
    let events = run_until(&mut navigator, FrameBudget::Work(1), |it| !is_pending(it, id));
    assert_eq!(events, [Event::Answered(id)]);
}

#[test]
fn a_high_priority_passes_the_queue() {
    let (mut navigator, mut rng) = (lockstep(), rng(4));
    (0..300).for_each(|_| _ = submit(&mut navigator, &mut rng, Priority::Normal));
    navigator.update(DT, FrameBudget::default()).unwrap();
    let (id, before) = (submit(&mut navigator, &mut rng, Priority::High), navigator.counters());
    finish(&mut navigator, id).unwrap();
    assert!(navigator.counters().frames - before.frames <= 2);
    assert!(navigator.counters().routes.pending > 200);
}

#[test]
fn a_low_priority_is_served_under_a_flood_of_high_ones() {
    let (mut navigator, mut rng) = (lockstep(), rng(5));
    let id = submit(&mut navigator, &mut rng, Priority::Low);
    run_until(&mut navigator, FrameBudget::default(), |navigator| {
        while navigator.counters().routes.pending < 100 {
            submit(navigator, &mut rng, Priority::High);
        }
        !is_pending(navigator, id)
    });
    assert!(navigator.counters().frames < 100);
}

#[test]
fn a_released_request_is_never_answered() {
    for config in configs() {
        let (mut navigator, mut rng) = (Disk::default().navigator(config), rng(6));
        let ids: Vec<_> =
            (0..60).map(|_| submit(&mut navigator, &mut rng, Priority::Normal)).collect();
        navigator.update(DT, FrameBudget::Work(2000)).unwrap();
        ids.iter().for_each(|&id| navigator.release(id).unwrap());
        let last = navigator.request(Request::new(WEST, EAST)).unwrap();
        let events = run_until(&mut navigator, FrameBudget::default(), |it| !is_pending(it, last));
        assert_eq!(events, [Event::Answered(last)]);
        assert!(matches!(navigator.poll(ids[0]), Err(Error::StaleRequest(_))));
        assert!(matches!(navigator.release(ids[0]), Err(Error::StaleRequest(_))));
    }
}

#[test]
fn a_full_queue_says_so() {
    let mut config = NavigatorConfig::lockstep(Threads::None);
    config.max_requests = 2;
    let (mut navigator, request) = (Disk::default().navigator(config), Request::new(WEST, EAST));
    let [first, _] = [(); 2].map(|()| navigator.request(request).unwrap());
    assert!(matches!(navigator.request(request), Err(Error::QueueFull(2))));
    navigator.release(first).unwrap();
    navigator.request(request).unwrap();
}

#[test]
fn a_large_commit_is_spread_over_frames_and_shown_at_once() {
    let mut navigator = lockstep();
    block(&mut navigator, Rect::new(200, 200, 700, 700));
    let events = run_until(&mut navigator, FrameBudget::Work(4000), |navigator| {
        assert!(navigator.counters().work <= 8000 * navigator.counters().frames);
        navigator.world().snapshot().revision() > 0
    });
    assert_eq!(events, [Event::Committed { revision: 1 }]);
    assert!(navigator.counters().frames > 5);
}

#[test]
fn bad_numbers_are_refused() {
    let mut navigator = lockstep();
    for bad in [f64::NAN, f64::INFINITY, -1.0] {
        assert!(navigator.update(bad, FrameBudget::default()).is_err());
        assert!(navigator.add_anchor(Anchor::new(Point::new(1.0, 1.0), bad)).is_err());
    }
    assert!(navigator.add_anchor(Anchor::new(Point::new(1.0, f64::NAN), 1.0)).is_err());
    let far = navigator.add_anchor(Anchor::new(Point::new(-1e10, 1e10), 1e10)).unwrap();
    navigator.update(0.0, FrameBudget::Work(u64::MAX)).unwrap();
    navigator.update(DT, FrameBudget::Time(std::time::Duration::MAX)).unwrap();
    navigator.apply(Command::RemoveAnchor(far)).unwrap();
    assert!(matches!(navigator.apply(Command::RemoveAnchor(far)), Err(Error::StaleAnchor(_))));

    let mut request = Request::new(Cell::new(i32::MIN, i32::MAX), Cell::new(i32::MAX, i32::MIN));
    assert_eq!(ask(&mut navigator, request).unwrap().status(), Status::OutOfBounds);
    request.profile = ProfileId(9);
    assert!(matches!(navigator.request(request), Err(Error::UnknownProfile(_))));
    let too_many = NavigatorConfig::with_threads(Threads::pool(100_000));
    assert!(Navigator::new(navigator.world().clone(), too_many).is_err());
}
