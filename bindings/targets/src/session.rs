//! Routes, then a crowd whose gate is shut in its face.

use crate::Outcome;
use nav_agent::{
    AgentEventKind, AgentOptions, AgentState, Event, FrameBudget, Navigator, NavigatorConfig,
    Threads,
};
use nav_core::{Cell, Point};
use nav_hpa::{Mode, Route, Status};
use nav_stream::{Obstacle, Shape, World};
use std::fmt::Write;

const START: Cell = Cell::new(60, 11);
const GOAL: Cell = Cell::new(140, 11);
const AGENTS: i32 = 8;

pub(crate) fn play(world: World) -> Outcome<String> {
    let mut report = format!("bake {:032x}\n", world.checksum());
    routes(&world, &mut report)?;
    lockstep(world, &mut report)?;
    Ok(report)
}

/// FNV-1a. Floats are printed in full, so a text's hash covers every bit of them.
fn hash(text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

fn routes(world: &World, report: &mut String) -> Outcome<()> {
    let (mut searcher, mut route) = (world.searcher(), Route::default());
    searcher.route(START, GOAL, Mode::Exact, &mut route)?;
    assert_eq!(route.cost(), 80.0, "the way through the near gate is straight");
    for profile in world.spec().profile_ids() {
        searcher.set_profile(profile)?;
        let from = searcher.nearest_passable(Cell::new(5, 90), 16)?.ok_or("no start")?;
        let to = searcher.nearest_reachable(from, Cell::new(165, 75))?.ok_or("no goal")?;
        for mode in [Mode::Full, Mode::Exact] {
            assert_eq!(searcher.route(from, to, mode, &mut route)?, Status::Found);
            let cells = hash(&format!("{:?}", route.path().waypoints()));
            writeln!(report, "route {profile:?} {mode:?} {:?} {cells:016x}", route.cost())?;
        }
    }
    Ok(())
}

fn lockstep(world: World, report: &mut String) -> Outcome<()> {
    let mut navigator = Navigator::new(world, NavigatorConfig::lockstep(Threads::default()))?;
    for index in 0..AGENTS {
        let agent = navigator.spawn(START.offset(0, -index), AgentOptions::with_speed(8.0))?;
        navigator.send(agent, GOAL.offset(0, index - AGENTS))?;
    }
    let (mut log, mut reroutes) = (String::new(), 0);
    for frame in 0..400 {
        if frame == 25 {
            let cart = Shape::Box { centre: Point::new(100.5, 12.0), size: [3.0, 9.0], angle: 0.3 };
            navigator.add_obstacle(Obstacle::new(cart))?;
        }
        for event in navigator.update(0.1, FrameBudget::default())? {
            writeln!(log, "{event:?}")?;
            if let Event::Agent(event) = event {
                reroutes += i32::from(matches!(event.kind, AgentEventKind::Rerouted { .. }));
            }
        }
        writeln!(log, "{}", navigator.counters().work)?;
        navigator.agents().iter().try_for_each(|(_, status)| writeln!(log, "{status:?}"))?;
    }
    assert!(reroutes >= AGENTS, "only {reroutes} reroutes");
    for (_, status) in navigator.agents().iter() {
        assert!(status.state == AgentState::Arrived && status.position.x > 135.0, "{status:?}");
    }
    Ok(writeln!(report, "lockstep {:016x}", hash(&log))?)
}
