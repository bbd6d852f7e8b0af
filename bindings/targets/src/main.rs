//! Plays one session and prints what came of it, for `check` to compare between targets.
//!
//! Natively it bakes the world first. In WebAssembly it reads that world through its host.

#[cfg(not(target_family = "wasm"))]
mod level;
mod session;
#[cfg(target_family = "wasm")]
mod wasm;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[cfg(not(target_family = "wasm"))]
fn main() -> Outcome<()> {
    let folder = std::env::args_os().nth(1).ok_or("usage: session NEW_FOLDER")?;
    level::bake(folder.as_ref())?;
    print!("{}", session::play(nav_stream::World::open(folder)?)?);
    Ok(())
}

#[cfg(target_family = "wasm")]
fn main() -> Outcome<()> {
    std::panic::set_hook(Box::new(|panic| wasm::print(&format!("{panic}\n"))));
    let outcome = wasm::open().and_then(session::play);
    wasm::print(&outcome.as_ref().map_or_else(|error| format!("{error}\n"), String::clone));
    outcome.map(drop)
}
