//! The frame of 1,000 agents in Rust, which `bindings/check bench` compares the hosts with.

use std::time::{Duration, Instant};
use worldnav::{Agent, Config, FrameBudget, Navigation, Threads};

const AGENTS: i32 = 1000;
const WARM_FRAMES: usize = 60;
const FRAMES: usize = 200;
const ROUNDS: usize = 5;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: frame WORLD")?;
    let budget = FrameBudget::Time(Duration::from_millis(10));
    let (mut best, mut sum) = ([f64::INFINITY; WARM_FRAMES + FRAMES], 0.0);
    for _ in 0..ROUNDS {
        let mut nav = Navigation::open_with(&folder, Config::lockstep(Threads::None))?;
        nav.set_budget(budget);
        for index in 0..AGENTS {
            let [x, z] =
                [68 + 3 * (index % 40), 90 + 3 * (index / 40)].map(|it| f64::from(it) + 0.5);
            let mut body = Agent::new(3.0);
            body.radius = Some(0.4);
            let agent = nav.add_agent([x, 3.0, z], body)?;
            nav.go(agent, [256.0 - x, 3.0, 256.0 - z])?;
        }
        for best in &mut best {
            let start = Instant::now();
            nav.update(1.0 / 60.0)?;
            sum = nav.poses().map(|(_, pose)| pose.at[0]).sum();
            sum = std::hint::black_box(sum);
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    println!("{:.1} {sum:.6}", best[WARM_FRAMES..].iter().sum::<f64>() * 1e6 / FRAMES as f64);
    Ok(())
}
