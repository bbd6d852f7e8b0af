//! A walker who crosses land that is made up ahead of them, and forgotten behind.
//!
//! `cargo run --release --example endless`

use worldnav::nav_stream::{StreamConfig, World};
use worldnav::{
    Agent, Config, Event, Geometry, Navigation, Plot, Source, SourceError, Threads, WorldSpec,
};

const FRAME: f64 = 1.0 / 10.0;

fn main() -> Result<(), SourceError> {
    let mut spec = WorldSpec::new("endless");
    (spec.cell_size, spec.profiles[0].body.radius) = (0.5, 0.3);
    let world = World::empty(spec, [[-1e5; 2], [1e5; 2]], StreamConfig::with_memory(4 << 20))?;
    let mut nav = Navigation::new(world, Config::lockstep(Threads::None))?;
    let rock = Geometry::cylinder(3.0, 12.0)?;
    nav.set_generator(move |plot| land(plot, &rock))?;

    let (start, goal) = (on_ground(0.0, 0.0), on_ground(3000.0, 800.0));
    nav.generate(start, 50.0)?;
    println!("at first the path is {:?}", nav.queries().path(start, goal)?.status());
    let (walker, camera) = (nav.add_agent(start, Agent::new(6.0))?, nav.add_anchor(start, 80.0)?);
    nav.go(walker, goal)?;
    for frame in 0..10_000 {
        let has_arrived = nav.update(FRAME)?.contains(&Event::Arrived(walker));
        let (at, memory) = (nav.pose(walker)?.at, nav.navigator().world().stats());
        nav.move_anchor(camera, at, 80.0)?;
        if has_arrived || frame % 1000 == 0 {
            let (kept, made) = (memory.resident_chunks, memory.chunk_loads);
            println!("at {at:.0?}, with {kept} of {made} chunks in memory");
        }
        if has_arrived {
            println!("the save takes {} bytes", nav.save_to_bytes(&[])?.len());
            return Ok(());
        }
    }
    Err("the walker hasn't arrived".into())
}

/// Hills with a sample every 2 m, and a rock on them.
fn land(
    Plot { corner: [x, z], side, .. }: Plot,
    rock: &Geometry,
) -> Result<Vec<Source>, SourceError> {
    let count = (side / 2.0) as u32 + 1;
    let sample = |n: u32| on_ground(x + f64::from(n % count * 2), z + f64::from(n / count * 2))[1];
    let heights: Vec<_> = (0..count * count).map(|n| sample(n) as f32).collect();
    let hills = Source::new(Geometry::heightfield(&heights, count, [2.0; 2])?).at([x, 0.0, z]);
    let spot = on_ground(x + side / 2.0 + 20.0 * z.sin(), z + side / 2.0 + 20.0 * x.sin());
    Ok(vec![hills, Source::new(rock.clone()).at(spot)])
}

fn on_ground(x: f64, z: f64) -> [f64; 3] {
    [x, 12.0 * (x / 70.0).sin() * (z / 50.0).cos() + 3.0 * ((x + z) / 17.0).sin(), z]
}
