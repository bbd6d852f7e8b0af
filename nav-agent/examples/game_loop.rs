//! A game's loop at 60 frames a second: a courier crosses a valley, a rockfall shuts the pass in
//! front of it, and the map screen asks for a route meanwhile.
//!
//! Run it with `cargo run --release -p nav-agent --example game_loop`.

use nav_agent::{
    AgentEventKind, AgentOptions, Anchor, Event, FrameBudget, Navigator, NavigatorConfig, Request,
    RequestState,
};
use nav_core::{Cell, Patch, Rect, Terrain};
use nav_stream::{BakeOptions, Obstacle, World, WorldSpec};
use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_micros(16_667);
const BUDGET: FrameBudget = FrameBudget::Time(Duration::from_millis(1));
const RIDGE_X: i32 = 300;
const PASSES: [Rect; 2] =
    [Rect::new(RIDGE_X, 98, RIDGE_X, 102), Rect::new(RIDGE_X, 298, RIDGE_X, 302)];

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    bake_valley(folder.path())?;

    // When the level loads.
    let mut navigator = Navigator::new(World::open(folder.path())?, NavigatorConfig::default())?;
    let (home, town) = (Cell::new(20, 100), Cell::new(580, 100));
    let camera = navigator.add_anchor(Anchor::new(home.centre(), 100.0))?;
    let courier = navigator.spawn(home, AgentOptions::with_speed(150.0))?;
    navigator.send(courier, town)?;

    let (mut events, mut longest) = (Vec::new(), Duration::ZERO);
    for frame in 0.. {
        let start = Instant::now();

        // 1. Tell the navigator what the game has done. None of these calls waits.
        let at = navigator.agents().status(courier).ok_or("the courier is gone")?.position;
        navigator.move_anchor(camera, Anchor::new(at, 100.0))?;
        if frame == 60 {
            println!("frame {frame}: rocks fall into the first pass");
            navigator.add_obstacle(Obstacle::new(PASSES[0]))?;
        } else if frame == 90 {
            navigator.request(Request::new(town, home))?;
        }

        // 2. Update. The events are copied so that handling them may call the navigator.
        navigator.update(FRAME.as_secs_f64(), BUDGET)?.clone_into(&mut events);
        longest = longest.max(start.elapsed());

        // 3. React.
        for event in events.drain(..) {
            match event {
                Event::Answered(request) | Event::Failed(request) => {
                    match navigator.poll(request)? {
                        RequestState::Ready(route) => {
                            println!("frame {frame}: the way home costs {:.1}", route.cost());
                        }
                        other => println!("frame {frame}: no way home is known: {other:?}"),
                    }
                    navigator.release(request)?;
                }
                Event::Agent(event) if event.kind == AgentEventKind::Arrived => {
                    println!("frame {frame}: the courier has arrived; longest frame {longest:?}");
                    return Ok(());
                }
                other => println!("frame {frame}: {other:?}"),
            }
        }
        std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
    }
    Ok(())
}

/// A game ships its world baked, by `worldnav bake`.
fn bake_valley(folder: &Path) -> Result<(), nav_stream::Error> {
    let mut cells = Patch::new(Rect::new(0, 0, 599, 399));
    for y in 0..400 {
        let row = cells.terrain_row_mut(y, 0);
        row.fill(Terrain::GROUND);
        if !PASSES.iter().any(|pass| pass.contains(Cell::new(RIDGE_X, y))) {
            row[RIDGE_X as usize] = Terrain::BLOCKED;
        }
    }
    nav_stream::bake(&cells, &WorldSpec::new("valley"), folder, &BakeOptions::default()).map(drop)
}
