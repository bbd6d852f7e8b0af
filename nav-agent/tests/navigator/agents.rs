//! What the navigator does for agents: their routes, their pages, and quiet frames.

use crate::town::*;
use nav_agent::{
    AgentId, AgentOptions, AgentState, Anchor, Event, FrameBudget, Navigator, NavigatorConfig,
    Request, Threads,
};
use nav_core::{Cell, Rect};
use nav_hpa::Mode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{io, thread};

fn set_off(navigator: &mut Navigator, from: Cell, to: Cell, speed: f64) -> AgentId {
    let agent = navigator.spawn(from, AgentOptions::with_speed(speed)).unwrap();
    navigator.send(agent, to).unwrap();
    agent
}

fn has_arrived(navigator: &Navigator, agent: AgentId, at: Cell) -> bool {
    let status = navigator.agents().status(agent).unwrap();
    status.state == AgentState::Arrived && status.position.cell() == at
}

#[test]
fn the_games_thread_makes_no_storage_call() {
    for workers in [0, 2] {
        let (disk, game) = (Disk::default(), thread::current().id());
        let config = NavigatorConfig::with_threads(Threads::pool(workers));
        let mut navigator = Navigator::new(disk.open(700_000), config).unwrap();
        let own_reads = Arc::new(AtomicUsize::new(0));
        let counted = own_reads.clone();
        disk.before_read(move |_| {
            counted.fetch_add(usize::from(thread::current().id() == game), Ordering::Relaxed);
            Ok(())
        });

        let mut rng = rng(13);
        let anchor = navigator.add_anchor(Anchor::new(WEST.centre(), 150.0)).unwrap();
        let walker = set_off(&mut navigator, WEST, EAST, 120.0);
        for _ in 0..50 {
            set_off(&mut navigator, crossing(&mut rng), crossing(&mut rng), 60.0);
            navigator.request(Request::new(crossing(&mut rng), crossing(&mut rng))).unwrap();
        }
        run_until(&mut navigator, FrameBudget::Time(Duration::from_millis(1)), |navigator| {
            let counters = navigator.counters();
            if counters.frames % 64 == 0 {
                block(navigator, Rect::from(crossing(&mut rng).offset(20, 20)).grown(2));
                let at = crossing(&mut rng).centre();
                navigator.move_anchor(anchor, Anchor::new(at, 150.0)).unwrap();
            }
            has_arrived(navigator, walker, EAST) && counters.routes.answered > 100
        });
        assert!(navigator.world().stats().evictions > 100 && navigator.counters().commits > 0);
        assert_eq!(own_reads.load(Ordering::Relaxed), 0);
        assert_eq!(navigator.counters().waited, Duration::ZERO);
    }
}

#[test]
fn an_agent_arrives_whatever_the_threads_and_with_no_memory_to_spare() {
    for config in configs() {
        let mut navigator = Navigator::new(Disk::default().open(1000), config).unwrap();
        let agent = set_off(&mut navigator, WEST, EAST, 300.0);
        run_until(&mut navigator, FrameBudget::default(), |it| has_arrived(it, agent, EAST));
    }
}

#[test]
fn the_chunks_ahead_of_an_agent_arrive_before_it_needs_them() {
    let mut navigator = Disk::default().navigator(NavigatorConfig::with_threads(Threads::pool(0)));
    let agent = set_off(&mut navigator, WEST, EAST, 0.0);
    run_until(&mut navigator, FrameBudget::default(), |navigator| {
        let (world, mut cost) = (navigator.world(), 0.0);
        let Some((_, route)) = navigator.agents().route(agent) else { return false };
        let far = route.hops().iter().find(|hop| {
            cost += hop.cost;
            cost > 130.0
        });
        world.try_pin(world.chunk_at(far.unwrap().next).unwrap()).is_some()
    });
    assert_eq!(navigator.agents().status(agent).unwrap().position, WEST.centre());
}

#[test]
fn a_new_order_replaces_the_search_for_the_old() {
    let mut navigator = lockstep();
    let (agent, mut rng) = (set_off(&mut navigator, WEST, EAST, 300.0), rng(14));
    for _ in 0..50 {
        navigator.send(agent, crossing(&mut rng)).unwrap();
        navigator.update(DT, FrameBudget::Work(64)).unwrap();
        assert!(navigator.counters().routes.pending <= 1);
    }
    navigator.send(agent, EAST).unwrap();
    run_until(&mut navigator, FrameBudget::default(), |it| has_arrived(it, agent, EAST));
}

#[test]
fn an_agent_whose_route_cannot_be_read_sets_off_once_it_can() {
    for config in configs() {
        let (disk, bad) = (Disk::default(), chunk_file(EAST));
        disk.before_read(move |name| {
            (name != bad).then_some(()).ok_or(io::Error::other("scratched"))
        });
        let mut navigator = disk.navigator(config);
        let agent = set_off(&mut navigator, WEST, EAST, 300.0);
        let is_reported = |it: &Event| matches!(it, Event::LoadFailed { message } if message.contains("scratched"));
        run_until(&mut navigator, FrameBudget::default(), |it| it.events().iter().any(is_reported));
        assert_eq!(navigator.agents().status(agent).unwrap().state, AgentState::Waiting);
        disk.before_read(|_| Ok(()));
        run_until(&mut navigator, FrameBudget::default(), |it| has_arrived(it, agent, EAST));
    }
}

/// Buffers keep their memory, so allocation ends once each has met its largest load. Here guards
/// patrol, near an anchor and far from it, and a route is asked for again and again.
#[test]
fn steady_frames_allocate_nothing() {
    let (lockstep, free) = (NavigatorConfig::lockstep, NavigatorConfig::with_threads);
    // When a worker's routes arrive is up to the system, so with one there is no last largest load.
    for (config, guards) in
        [(lockstep(Threads::None), 12), (free(Threads::pool(0)), 12), (free(Threads::pool(1)), 0)]
    {
        let mut navigator = Disk::default().navigator(config);
        let world = navigator.world().clone();
        world.pages_in(world.bounds()).for_each(|key| _ = world.load(key).unwrap());
        let anchor = navigator.add_anchor(Anchor::new(WEST.centre(), 700.0)).unwrap();
        let patrols = (0..guards).map(|index| {
            let post = Cell::new(49 + index / 6 * 960, 49 + index % 6 * 96);
            let ends = [post, post.offset(288, 48)];
            (set_off(&mut navigator, ends[0], ends[1], 120.0), ends)
        });
        let patrols: Vec<_> = patrols.collect();
        let (mut question, mut asked) = (request(WEST, EAST, Mode::FirstLeg), None);
        question.shared = false;

        let mut frame = |navigator: &mut Navigator| {
            let at = WEST.offset(navigator.counters().frames as i32 % 100, 0).centre();
            navigator.move_anchor(anchor, Anchor::new(at, 700.0)).unwrap();
            for &(guard, [a, b]) in &patrols {
                let turn =
                    [(a, b), (b, a)].into_iter().find(|it| has_arrived(navigator, guard, it.0));
                turn.inspect(|it| navigator.send(guard, it.1).unwrap());
            }
            if let Some(id) = asked.take_if(|id| !is_pending(navigator, *id)) {
                navigator.release(id).unwrap();
            }
            asked.get_or_insert_with(|| navigator.request(question).unwrap());
            navigator.update(DT, FrameBudget::default()).unwrap();
        };
        while navigator.counters().routes.answered < 10 || navigator.counters().frames < 3000 {
            frame(&mut navigator);
        }
        let allocations =
            allocation_counter::measure(|| (0..700).for_each(|_| frame(&mut navigator)));
        assert_eq!(allocations.count_total, 0, "{config:?}");
    }
}
