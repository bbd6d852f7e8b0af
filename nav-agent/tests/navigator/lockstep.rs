//! The same commands give the same results, everywhere.

use crate::town::*;
use nav_agent::{
    AgentCommand, AgentOptions, Anchor, Applied, Command, Event, FrameBudget, Navigator,
    NavigatorConfig, Priority, RequestState, Threads,
};
use nav_core::{Cell, Rect};
use nav_hpa::Mode;
use nav_stream::Change;
use std::fmt::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Any change to a search, a route or a count of work changes this, and breaks the replay of
/// recordings from earlier releases. Change it knowingly.
const PINNED: u64 = 456_313_490_253_303_901;

/// All that a game can see of an update, with every float in full.
fn observe(navigator: &Navigator, log: &mut String) {
    let counters = navigator.counters();
    writeln!(log, "{} {:?} {:?}", counters.work, counters.routes, navigator.events()).unwrap();
    for event in navigator.events() {
        if let Event::Answered(id) = *event
            && let Ok(RequestState::Ready(route)) = navigator.poll(id)
        {
            writeln!(log, "{:?} {:?}", route.cost(), route.waypoints().collect::<Vec<_>>())
                .unwrap();
        }
    }
    for (_, status) in navigator.agents().iter() {
        writeln!(log, "{:?} {:?}", status.position, status.state).unwrap();
    }
}

/// A session with a storm, an army that jams a gate, a squad, a group, a chase, obstacles and a
/// teleporting anchor.
fn play(navigator: &mut Navigator) -> String {
    let (mut rng, mut log) = (rng(16), String::new());
    let gate = Cell::new(WALL_X - 10, 97);
    let anchor = navigator.add_anchor(Anchor::new(gate.centre(), 300.0)).unwrap();
    let army = crowd_at(navigator.world(), gate, 30).into_iter().map(|at| (at, EAST));
    let roamers = [(); 30].map(|()| (crossing(&mut rng), crossing(&mut rng)));
    let mut agents = Vec::new();
    for (at, to) in army.chain(roamers) {
        let mut options = AgentOptions::with_speed(8.0);
        options.squad = (24..30).contains(&agents.len()).then_some(1);
        agents.push(navigator.spawn(at, options).unwrap());
        navigator.send(agents[agents.len() - 1], to).unwrap();
    }
    navigator
        .apply(AgentCommand::Chase { agent: agents[0], target: agents[9], intercept: true })
        .unwrap();
    let cart = block(navigator, Rect::from(WEST));
    for frame in 0..200 {
        for index in 0..if frame == 20 { 100 } else { 1 } {
            let mode = [Mode::Full, Mode::FirstLeg][index % 2];
            let mut request = request(crossing(&mut rng), crossing(&mut rng), mode);
            request.priority = [Priority::Low, Priority::Normal, Priority::High][index % 3];
            navigator.request(request).unwrap();
        }
        if frame % 7 == 0 {
            let at = gate.offset(rng.i32(12..60), rng.i32(-4..8));
            let shape = Rect::from(at).grown(1).into();
            navigator.apply(Change::MoveObstacle { id: cart, shape }).unwrap();
        }
        if frame == 40 {
            navigator.send_group(&agents[14..24], gate.offset(-12, 0)).unwrap();
        }
        if frame % 60 == 59 {
            navigator.move_anchor(anchor, Anchor::new(crossing(&mut rng).centre(), 400.0)).unwrap();
        }
        let budget = [FrameBudget::Work(30_000), FrameBudget::Time(Duration::from_millis(1))];
        navigator.update(0.05, budget[frame % 2]).unwrap();
        observe(navigator, &mut log);
    }
    log
}

fn assert_same(log: &str, expected: &str) {
    log.lines().zip(expected.lines()).for_each(|(line, expected)| assert_eq!(line, expected));
    assert_eq!(log.len(), expected.len());
}

#[test]
fn threads_memory_and_disk_change_nothing() {
    let expected = play(&mut lockstep());
    let slow = || Disk::slow(Duration::from_micros(100));
    for (threads, memory, disk) in [
        (Threads::None, 1000, Disk::default()),
        (Threads::Engine, 1 << 20, Disk::default()),
        (Threads::pool(1), 256 << 20, slow()),
        (Threads::pool(4), 2 << 20, slow()),
    ] {
        let mut navigator =
            Navigator::new(disk.open(memory), NavigatorConfig::lockstep(threads)).unwrap();
        assert_same(&play(&mut navigator), &expected);
        assert!(navigator.counters().waited > Duration::ZERO);
    }
    let fnv = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    assert_eq!(expected.bytes().fold(0xcbf2_9ce4_8422_2325, fnv), PINNED);
}

#[test]
fn a_recording_replays_to_the_same_results() {
    let (mut original, recording) = (lockstep(), Arc::new(Mutex::new(Vec::new())));
    let tape = recording.clone();
    original.set_recorder(move |command: &Command, applied: &Applied| {
        tape.lock().unwrap().push((serde_json::to_string(command).unwrap(), applied.clone()));
    });
    let expected = play(&mut original);

    let mut replay = Disk::default().navigator(NavigatorConfig::lockstep(Threads::pool(2)));
    let mut log = String::new();
    for (line, applied) in recording.lock().unwrap().iter() {
        let command: Command = serde_json::from_str(line).unwrap();
        let is_update = matches!(command, Command::Update { .. });
        assert_eq!(&replay.apply(command).unwrap(), applied);
        if is_update {
            observe(&replay, &mut log);
        }
    }
    assert_same(&log, &expected);
}
