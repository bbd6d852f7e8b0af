//! The README's example: `cargo run --example walk -- WORLD`.

use worldnav::{Agent, Error, Event, Navigation};

pub(crate) fn walk(world: &str) -> Result<(), Error> {
    let mut nav = Navigation::open(world)?;
    let guard = nav.add_agent([2.0, 0.0, 3.0], Agent::new(1.5))?; // metres, and metres a second
    nav.go(guard, [30.25, 0.0, 6.5])?;
    while !nav.update(1.0 / 60.0)?.contains(&Event::Arrived(guard)) {
        let pose = nav.pose(guard)?;
        println!("at {:.2?}, facing {:.2?}", pose.at, pose.facing);
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    walk(&std::env::args().nth(1).unwrap_or_else(|| "overworld".into()))
}
