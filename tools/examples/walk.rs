//! The README's example: `cargo run --example walk -- WORLD`.

use worldnav::{Agent, Error, Event, Navigation};

pub(crate) fn walk(world: &str) -> Result<Event, Error> {
    let mut nav = Navigation::open(world)?;
    let guard = nav.add_agent([2.0, 0.0, 3.0], Agent::new(1.5))?; // metres, and metres a second
    nav.go(guard, [30.25, 0.0, 6.5])?;
    loop {
        for event in nav.update(1.0 / 60.0)? {
            if let Event::Arrived(_) | Event::Unreachable(_) | Event::LoadFailed(_) = event {
                return Ok(event);
            }
        }
        println!("at {:.2?}", nav.pose(guard)?.at);
    }
}

fn main() -> Result<(), Error> {
    let end = walk(&std::env::args().nth(1).unwrap_or_else(|| "overworld".into()))?;
    println!("{end:?}");
    Ok(())
}
