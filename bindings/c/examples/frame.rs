//! The frame of 1,000 agents in Rust, which `bindings/check bench` compares the hosts with.

use nav_agent::{AgentOptions, FrameBudget, Navigator, NavigatorConfig, Threads};
use nav_core::Cell;
use nav_stream::World;
use std::time::{Duration, Instant};

const AGENTS: i32 = 1000;
const WARM_FRAMES: usize = 60;
const FRAMES: usize = 200;
const ROUNDS: usize = 5;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: frame WORLD")?;
    let budget = FrameBudget::Time(Duration::from_millis(10));
    let (mut best, mut sum) = ([f64::INFINITY; WARM_FRAMES + FRAMES], 0.0);
    for _ in 0..ROUNDS {
        let world = World::open(&folder)?;
        let transform = world.spec().transform();
        let mut navigator = Navigator::new(world, NavigatorConfig::lockstep(Threads::None))?;
        for index in 0..AGENTS {
            let at = Cell::new(68 + 3 * (index % 40), 90 + 3 * (index / 40));
            let agent = navigator.spawn(at, AgentOptions::with_speed(3.0))?;
            navigator.send(agent, Cell::new(255 - at.x, 255 - at.y))?;
        }
        for best in &mut best {
            let start = Instant::now();
            navigator.update(1.0 / 60.0, budget)?;
            let agents = navigator.agents().iter();
            sum = agents.map(|(_, agent)| transform.to_engine(agent.position, 0.0)[0]).sum();
            sum = std::hint::black_box(sum);
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    println!("{:.1} {sum:.6}", best[WARM_FRAMES..].iter().sum::<f64>() * 1e6 / FRAMES as f64);
    Ok(())
}
