//! A crowd crosses a town from all sides at once.

use super::{Game, Stage, median_and_tail};
use crate::picture::Color;
use anyhow::Result;
use nav_agent::{AgentEventKind, AgentOptions};
use nav_core::{Cell, Point, Rect};
use std::f64::consts::TAU;

const AGENTS: u32 = 120;
/// The radius of the ring that they start on, in cells.
const RING: f64 = 22.0;
/// In cells a second.
const SPEED: f64 = 3.0;
/// The picture shows them after this many seconds, when they meet.
const SNAPSHOT: f64 = 8.0;
/// The scene ends after this many seconds, whoever is still walking.
const PATIENCE: f64 = 120.0;
/// By the side that they come from.
const COLORS: [Color; 4] = [Color::ROUTE, Color::START, Color([20, 130, 60]), Color::LINK];

pub(super) fn play(stage: &mut Stage, square: Cell) -> Result<()> {
    let places = ring(stage, square)?;
    let mut game = Game::new(&stage.world)?;
    let options = AgentOptions::with_speed(SPEED);
    let mut trails = Vec::new();
    for (index, &place) in places.iter().enumerate() {
        let agent = game.navigator.spawn(place, options.clone())?;
        game.navigator.send(agent, places[(index + places.len() / 2) % places.len()])?;
        trails.push((agent, COLORS[index * COLORS.len() / places.len()], vec![place.centre()]));
    }

    stage.title(format!("{} agents cross the town at {square} from all sides", places.len()))?;
    let mut arrived = 0;
    while arrived < places.len() && game.clock() < PATIENCE {
        arrived +=
            game.frame()?.into_iter().filter(|&event| event == AgentEventKind::Arrived).count();
        if game.clock() <= SNAPSHOT {
            for (agent, _, trail) in &mut trails {
                trail.extend(game.navigator.agents().status(*agent).map(|status| status.position));
            }
        }
    }
    stage.figure("arrived", format!("{arrived}, after {:.1} s", game.clock()))?;
    stage.figure("frame", median_and_tail(game.frame_times))?;

    let mut canvas = stage.backdrop(Rect::from(square).grown(RING as i32 + 5))?;
    for (_, color, trail) in &trails {
        canvas.polyline(trail.iter().copied(), 1.5, color.mixed(Color::WHITE, 0.55));
    }
    for (_, color, trail) in &trails {
        canvas.disc(trail[trail.len() - 1], options.radius * canvas.scale(), *color);
    }
    stage.save(&canvas, "crowd.png")
}

/// Different cells round `square` from which it can be reached, in order.
fn ring(stage: &Stage, square: Cell) -> Result<Vec<Cell>> {
    let (mut searcher, mut places) = (stage.world.searcher(), Vec::new());
    for index in 0..AGENTS {
        let (sin, cos) = libm::sincos(TAU * f64::from(index) / f64::from(AGENTS));
        let spot = Point::new(square.centre().x + RING * cos, square.centre().y + RING * sin);
        let place = searcher.nearest_reachable(square, spot.cell())?;
        places.extend(place.filter(|place| !places.contains(place)));
    }
    Ok(places)
}
