//! Reads that fail, stall or panic.

use crate::town::*;
use nav_agent::{Anchor, Error, Event, FrameBudget, NavigatorConfig, Request, Threads};
use nav_core::{Cell, Rect};
use nav_hpa::Status;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// From the west, with no need of the east.
const ELSEWHERE: Cell = Cell::new(481, 961);

/// A disk on which `fault` strikes the chunk of [`EAST`].
fn faulty(fault: impl Fn() -> io::Result<()> + Send + Sync + 'static) -> Disk {
    let (disk, bad) = (Disk::default(), chunk_file(EAST));
    disk.before_read(move |name| if name == bad { fault() } else { Ok(()) });
    disk
}

#[test]
fn a_read_that_fails_or_panics_fails_only_its_requests_until_it_works() {
    let faults: [fn() -> io::Result<()>; 2] =
        [|| Err(io::Error::other("scratched disc")), || panic!("scratched disc")];
    for (config, fault) in configs().into_iter().flat_map(|config| faults.map(|it| (config, it))) {
        let disk = faulty(fault);
        let mut navigator = disk.navigator(config);
        let ids =
            [EAST, EAST, ELSEWHERE].map(|to| navigator.request(Request::new(WEST, to)).unwrap());
        let events = run_until(&mut navigator, FrameBudget::default(), |it| {
            it.counters().routes.pending == 0
        });
        for id in [ids[0], ids[1]] {
            assert!(events.contains(&Event::Failed(id)));
            assert!(finish(&mut navigator, id).unwrap_err().to_string().contains("scratched disc"));
        }
        assert_eq!(finish(&mut navigator, ids[2]).unwrap().status(), Status::Found);

        disk.before_read(|_| Ok(()));
        assert_eq!(ask(&mut navigator, Request::new(WEST, EAST)).unwrap().status(), Status::Found);
    }
}

#[test]
fn a_commit_that_cannot_read_says_so_and_tries_again() {
    for config in configs() {
        let disk = faulty(|| Err(io::Error::other("scratched disc")));
        let mut navigator = disk.navigator(config);
        block(&mut navigator, Rect::from(EAST));
        let events =
            run_until(&mut navigator, FrameBudget::default(), |it| !it.events().is_empty());
        assert!(
            matches!(&events[..], [Event::LoadFailed { message }] if message.contains("scratched"))
        );
        disk.before_read(|_| Ok(()));
        run_until(&mut navigator, FrameBudget::default(), |it| it.counters().commits == 1);
        let route = ask(&mut navigator, Request::new(WEST, EAST)).unwrap();
        assert_eq!(route.status(), Status::GoalBlocked);
    }
}

#[test]
fn an_anchor_that_cannot_read_says_so_each_time_that_it_tries() {
    for config in configs() {
        let mut navigator = faulty(|| Err(io::Error::other("scratched disc"))).navigator(config);
        navigator.add_anchor(Anchor::new(EAST.centre(), 4.0)).unwrap();
        for _ in 0..2 {
            let since = navigator.counters().frames;
            let events = run_until(&mut navigator, FrameBudget::default(), |it| {
                it.counters().frames > since && !it.events().is_empty()
            });
            assert!(matches!(&events[..], [Event::LoadFailed { .. }]), "{events:?}");
        }
    }
}

/// A disk whose read of the east lasts while the mutex is held.
fn stalling() -> (Disk, Arc<Mutex<()>>) {
    let stall = Arc::new(Mutex::new(()));
    let shared = stall.clone();
    (faulty(move || shared.lock().map(drop).map_err(|_| io::ErrorKind::Other.into())), stall)
}

#[test]
fn a_stalled_read_holds_up_only_its_requests() {
    let ((disk, stall), mut config) = (stalling(), NavigatorConfig::with_threads(Threads::pool(1)));
    config.load_timeout = Duration::from_secs(2);
    let (mut navigator, stalled, mut rng) = (disk.navigator(config), stall.lock(), rng(11));
    // More than can be under way at once.
    let doomed =
        [(); 40].map(|()| navigator.request(Request::new(EAST, crossing(&mut rng))).unwrap());
    assert_eq!(ask(&mut navigator, Request::new(WEST, ELSEWHERE)).unwrap().status(), Status::Found);
    for id in doomed {
        assert!(matches!(finish(&mut navigator, id), Err(Error::Stalled { .. })));
    }
    drop(stalled);
    run_until(&mut navigator, FrameBudget::default(), |it| it.counters().loads_pending == 0);
    assert_eq!(ask(&mut navigator, Request::new(EAST, WEST)).unwrap().status(), Status::Found);
}

#[test]
fn dropping_ends_the_threads_with_work_in_flight() {
    for config in configs() {
        let (disk, alive) = (Disk::default(), Arc::new(()));
        let held = alive.clone();
        disk.before_read(move |_| {
            let _held = &held;
            std::thread::sleep(Duration::from_micros(200));
            Ok(())
        });
        let (mut navigator, mut rng) = (disk.navigator(config), rng(12));
        for _ in 0..100 {
            navigator.request(Request::new(crossing(&mut rng), crossing(&mut rng))).unwrap();
        }
        block(&mut navigator, Rect::new(200, 200, 700, 700));
        run_until(&mut navigator, FrameBudget::Work(3000), |it| it.counters().frames == 5);
        drop((navigator, disk));
        assert_eq!(Arc::strong_count(&alive), 1, "a thread or a page still holds the storage");
    }
}

#[test]
fn abandoning_does_not_hang_on_a_stalled_read() {
    let (disk, stall) = stalling();
    let (mut navigator, _stalled) = (disk.navigator(NavigatorConfig::default()), stall.lock());
    let doomed = navigator.request(Request::new(EAST, WEST)).unwrap();
    ask(&mut navigator, Request::new(WEST, ELSEWHERE)).unwrap();
    assert!(is_pending(&navigator, doomed));
    navigator.abandon();
}

#[test]
fn the_storage_is_let_go_before_a_drop_returns_however_long_a_read_takes() {
    let (begin, begun) = std::sync::mpsc::channel();
    let alive = Arc::new(begin);
    let held = alive.clone();
    let disk = faulty(move || {
        held.send(()).unwrap();
        std::thread::sleep(Duration::from_millis(1300));
        Ok(())
    });
    let mut navigator = disk.navigator(NavigatorConfig::default());
    navigator.request(Request::new(EAST, WEST)).unwrap();
    while begun.try_recv().is_err() {
        navigator.update(DT, FrameBudget::default()).unwrap();
    }
    drop((navigator, disk));
    assert_eq!(Arc::strong_count(&alive), 1, "a loader has outlived the navigator");
}
