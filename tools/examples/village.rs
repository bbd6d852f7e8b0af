//! A guard on patrol who chases the player, a locked door, villagers who wander, and a save.
//!
//! `cargo run --example village`

use std::path::Path;
use worldnav::{
    Agent, AgentId, AgentState, Config, Event, Filter, Geometry, Level, Navigation, Order, Source,
    Threads, Volume,
};

const FRAME: f64 = 1.0 / 30.0;
const WELL: [f64; 3] = [12.0, 0.0, 20.0];
const CHAIR: [f64; 3] = [29.3, 0.0, 12.4];
const ROUND: [[f64; 3]; 3] = [[5.0, 0.0, 5.0], [20.0, 0.0, 5.0], [20.0, 0.0, 32.0]];
/// How near the player may come before the guard gives chase.
const SIGHT: f64 = 8.0;

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let (world, save) = (folder.path().join("village"), folder.path().join("noon.navsave"));
    bake(&world)?;
    let open = || Navigation::open_with(&world, Config::lockstep(Threads::None));
    let mut nav = open()?;

    // The inn's door is locked for all whose filter closes it.
    nav.add_area(Volume::cuboid([24.0, 1.0, 13.0], [0.6, 2.0, 1.6]), "inn door")?;
    nav.add_obstacle(Volume::cylinder([12.0, 0.5, 22.0], 0.8, 1.0))?;
    let without_key = Agent::new(1.2).with_filter(Filter::default().closing("inn door"));

    let player = nav.add_agent([36.0, 0.0, 30.0], Agent::external())?;
    let guard = nav.add_agent(ROUND[0], Agent::new(2.5).with_turn_rate(270.0))?;
    nav.patrol(guard, &ROUND, 1.0)?;
    let keeper = nav.add_agent([18.0, 0.0, 16.0], Agent::new(1.2))?;
    nav.go(keeper, Order::to(CHAIR).facing([-1.0, 0.0, 0.0]))?;
    let thief = nav.add_agent([18.0, 0.0, 10.0], without_key.clone())?;
    nav.go(thief, [27.0, 0.0, 13.0])?;
    let mut villagers = Vec::new();
    for at in nav.queries().random_points(WELL, 8.0, 6, 1)? {
        villagers.push(nav.add_agent(at, without_key.clone())?);
    }

    let mut is_chasing = false;
    for frame in 0..900u32 {
        let time = f64::from(frame) * FRAME;
        // The game moves the player, and says where to.
        let at = [(36.0 - time).max(22.0), 0.0, 30.0];
        nav.place(player, at)?;
        let post = nav.pose(guard)?.at;
        let is_near = (post[0] - at[0]).hypot(post[2] - at[2]) < SIGHT;
        if !is_chasing && is_near && nav.queries().raycast(post, at)?.clear {
            println!("{time:4.1} s: the guard sees the player");
            nav.chase(guard, player)?;
            is_chasing = true;
        }
        wander(&mut nav, &villagers, frame)?;
        for event in nav.update(FRAME)? {
            let news = match event {
                Event::Arrived(who) if who == keeper => "the innkeeper sits down",
                Event::Arrived(who) if who == guard && is_chasing => "the guard has caught up",
                Event::Unreachable(who) if who == thief => "the thief stands at a locked door",
                _ => continue,
            };
            println!("{time:4.1} s: {news}");
        }
    }

    // Handles are good again after a load, in another run of the game too.
    nav.save(&save, b"noon")?;
    let mut later = open()?;
    later.load(&save)?;
    later.set_agent(thief, Agent::new(1.2))?;
    for _ in 0..300 {
        later.update(FRAME)?;
    }
    anyhow::ensure!(later.pose(thief)?.state == AgentState::Arrived, "the thief is still outside");
    println!("after a load, and with the key, the thief is at {:.2?}", later.pose(thief)?.at);
    println!("the innkeeper is still at {:.2?}", later.pose(keeper)?.at);
    Ok(())
}

/// Sends whoever is idle to a place within a short walk of the well.
fn wander(nav: &mut Navigation, villagers: &[AgentId], seed: u32) -> anyhow::Result<()> {
    for (&villager, number) in villagers.iter().zip(0..) {
        if nav.pose(villager)?.state == AgentState::Arrived {
            let seed = u64::from(seed) << 8 | number;
            for place in nav.queries_of(villager)?.random_points(WELL, 10.0, 1, seed)? {
                nav.go(villager, place)?;
            }
        }
    }
    Ok(())
}

/// Bakes a green with an inn on it. A game would run `worldnav bake` on its level instead.
fn bake(world: &Path) -> anyhow::Result<()> {
    let mut level = Level::default();
    (level.spec.cell_size, level.spec.profiles[0].body.radius) = (0.25, 0.3);
    for (centre, size) in [
        ([20.0, -0.5, 20.0], [40.0, 1.0, 40.0]),
        ([24.0, 1.5, 11.15], [0.3, 3.0, 2.3]),
        ([24.0, 1.5, 14.85], [0.3, 3.0, 2.3]),
        ([29.85, 1.5, 13.0], [0.3, 3.0, 6.0]),
        ([26.9, 1.5, 10.15], [6.2, 3.0, 0.3]),
        ([26.9, 1.5, 15.85], [6.2, 3.0, 0.3]),
        ([26.9, 3.1, 13.0], [6.2, 0.2, 6.0]),
    ] {
        level.sources.push(Source::new(Geometry::cuboid(size)?).at(centre));
    }
    level.bake(world)?;
    Ok(())
}
