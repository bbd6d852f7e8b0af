//! Anchors, tight memory, and many threads at once.

use crate::town::*;
use nav_agent::{
    Anchor, Command, Event, FrameBudget, Navigator, NavigatorConfig, Request, RequestState, Threads,
};
use nav_core::{Cell, Rect};
use nav_hpa::{Mode, Status};
use nav_stream::Change;
use std::sync::atomic::{AtomicBool, Ordering};

fn is_resident(navigator: &Navigator, cell: Cell) -> bool {
    navigator.world().try_pin(navigator.world().chunk_at(cell).unwrap()).is_some()
}

#[test]
fn an_anchor_keeps_its_chunks_through_a_storm_and_lets_go_when_it_leaves() {
    for config in configs() {
        let mut navigator = Navigator::new(Disk::default().open(1 << 20), config).unwrap();
        let (home, mut rng) = (Cell::new(300, 300), rng(9));
        let id = navigator.add_anchor(Anchor::new(home.centre(), 100.0)).unwrap();
        let mut storm = |navigator: &mut Navigator| {
            for _ in 0..40 {
                navigator.request(Request::new(crossing(&mut rng), crossing(&mut rng))).unwrap();
            }
            run_until(navigator, FrameBudget::default(), |navigator| {
                let counters = navigator.counters();
                counters.routes.pending + counters.anchor_pages_missing == 0
            });
        };
        storm(&mut navigator);
        assert!(navigator.world().stats().evictions > 0);
        assert!(
            Rect::from(home).grown(100).leaves().all(|it| is_resident(&navigator, it.origin()))
        );

        navigator.move_anchor(id, Anchor::new(EAST.centre(), 10.0)).unwrap();
        storm(&mut navigator);
        assert!(is_resident(&navigator, EAST));
        navigator.apply(Command::RemoveAnchor(id)).unwrap();
        navigator.update(DT, FrameBudget::default()).unwrap();
        assert_eq!(navigator.counters().anchor_pages, 0);
    }
}

#[test]
fn a_budget_too_small_shows_in_the_counters_and_stops_nothing() {
    for config in configs() {
        let mut navigator = Navigator::new(Disk::default().open(1000), config).unwrap();
        navigator.add_anchor(Anchor::new(WEST.centre(), 300.0)).unwrap();
        block(&mut navigator, GATES[0]);
        run_until(&mut navigator, FrameBudget::default(), |it| it.counters().commits == 1);
        let request = Request::new(WEST, EAST);
        let route = ask(&mut navigator, request).unwrap();
        assert!(walk(navigator.world(), &route, request) > 2500.0);

        let (counters, stats) = (navigator.counters(), navigator.world().stats());
        assert!(counters.frames_over_memory > 0 && counters.anchor_pages_missing > 0);
        assert!(stats.search_bytes > 0 && stats.edit_bytes > 0);
        // With nothing to do, only the one page that the anchor can't do without stays.
        run_until(&mut navigator, FrameBudget::default(), |it| {
            it.world().stats().resident_chunks <= 1
        });
    }
}

#[test]
fn commits_queries_and_evictions_race_without_harm() {
    let world = Disk::default().open(600_000);
    let config = NavigatorConfig::with_threads(Threads::pool(3));
    let (mut navigator, is_over) =
        (Navigator::new(world.clone(), config).unwrap(), AtomicBool::new(false));
    let query = |seed| {
        let mut rng = rng(seed);
        while !is_over.load(Ordering::Relaxed) {
            let request = request(crossing(&mut rng), crossing(&mut rng), Mode::FirstLeg);
            assert_eq!(plan(&world, request).0.status(), Status::Found);
            world.trim();
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    };
    let mut game = || {
        let (mut rng, mut asked, mut answered) = (rng(10), std::collections::HashMap::new(), 0);
        let gate = block(&mut navigator, GATES[0]);
        run_until(&mut navigator, FrameBudget::default(), |navigator| {
            for event in navigator.events().to_vec() {
                let Event::Answered(id) = event else { continue };
                let Ok(RequestState::Ready(route)) = navigator.poll(id) else { panic!("{id:?}") };
                walk(&world, route, asked.remove(&id).unwrap());
                navigator.release(id).unwrap();
                answered += 1;
            }
            if rng.u8(..16) == 0 {
                let shape = GATES[rng.usize(..2)].into();
                navigator.apply(Change::MoveObstacle { id: gate, shape }).unwrap();
            }
            while asked.len() < 20 {
                let mode = [Mode::Full, Mode::FirstLeg][rng.usize(..2)];
                let request = request(crossing(&mut rng), crossing(&mut rng), mode);
                asked.insert(navigator.request(request).unwrap(), request);
            }
            answered > 200 && navigator.counters().commits > 10
        });
    };
    std::thread::scope(|scope| {
        (0..2).for_each(|seed| _ = scope.spawn(move || query(seed)));
        let played = scope.spawn(&mut game).join();
        is_over.store(true, Ordering::Relaxed);
        played.unwrap();
    });
    assert!(world.stats().evictions > 1000);
    assert!(navigator.counters().routes.retried > 0);
}
