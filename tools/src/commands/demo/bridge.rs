//! A bridge falls in front of an agent.

use super::{Game, Stage, median_and_tail};
use crate::commands::output::{counted, time};
use crate::generate::BRIDGE;
use crate::picture::{Color, draw_mark, frame, line_width};
use anyhow::{Context, Result};
use nav_agent::{AgentEventKind, AgentId, AgentOptions};
use nav_core::{Cell, Dir, Path, Point, Terrain};
use nav_stream::{Change, Searcher};
use std::collections::BTreeSet;
use std::time::Instant;

/// The agent sets off this many steps before the bridge, for a goal as far beyond it.
const APPROACH: usize = 150;
/// The bridge falls when the agent is this many cells from its middle.
const WARNING: f64 = 50.0;
/// In cells a second.
const SPEED: f64 = 10.0;
/// The scene ends after this many seconds of game time, whatever the agent is doing.
const PATIENCE: f64 = 1200.0;

pub(super) fn play(stage: &mut Stage, path: &Path) -> Result<()> {
    let (cells, mut searcher) = (path.cells().collect::<Vec<_>>(), stage.world.searcher());
    let Some(crossing) = longest_crossing(&mut searcher, &cells)? else {
        return stage.title("The route crosses no bridge, so none falls. Try another --seed.");
    };
    let (middle, from) = (cells[crossing], cells[crossing.saturating_sub(APPROACH)]);
    let to = cells[(crossing + APPROACH).min(cells.len() - 1)];
    let planned = stage.world.route(from, to)?;
    stage.title(format!("The bridge at {middle} falls in front of an agent"))?;

    let mut game = Game::new(&stage.world)?;
    let agent = game.navigator.spawn(from, AgentOptions::with_speed(SPEED))?;
    game.navigator.send(agent, to)?;
    let (mut trail, mut at) = (Vec::new(), from.centre());
    while at.distance(middle.centre()) > WARNING && game.clock() < PATIENCE {
        game.frame()?;
        at = position(&game, agent)?;
        trail.push(at);
    }
    stage.figure("before", format!("{:.1} to go", stage.world.route(at.cell(), to)?.cost()))?;

    let planks = planks(&mut searcher, middle)?;
    let began = Instant::now();
    for &plank in &planks {
        game.navigator.apply(Change::Fill {
            rect: plank.into(),
            layer: 0,
            terrain: Terrain::WATER,
        })?;
    }
    game.navigator.commit()?;
    let (planks, repair) = (counted(planks.len() as u64, "cell"), time(began.elapsed()));
    stage.figure("commit", format!("{planks} turned to water, repaired in {repair}"))?;

    let mut has_ended = false;
    while !has_ended && game.clock() < PATIENCE {
        for event in game.frame()? {
            let (label, news) = match event {
                AgentEventKind::Rerouted { remaining } => {
                    ("rerouted", format!(", {remaining:.1} to go"))
                }
                AgentEventKind::Arrived => ("arrived", String::new()),
                AgentEventKind::Unreachable => ("unreachable", String::new()),
                _ => continue,
            };
            has_ended |= news.is_empty();
            stage.figure(label, format!("at {:.1} s{news}", game.clock()))?;
        }
        trail.push(position(&game, agent)?);
    }
    stage.figure("frame", median_and_tail(game.frame_times))?;

    let seen = trail.iter().map(|point| point.cell()).chain(planned.waypoints());
    let mut canvas = stage.backdrop(frame(seen, stage.world.bounds()))?;
    let width = line_width(&canvas);
    canvas.polyline(planned.waypoints().map(Cell::centre), width, Color::FAINT_ROUTE);
    canvas.polyline(trail, width, Color::ROUTE);
    draw_mark(&mut canvas, from.centre(), Color::START);
    draw_mark(&mut canvas, to.centre(), Color::ROUTE);
    stage.save(&canvas, "bridge.png")
}

fn position(game: &Game, agent: AgentId) -> Result<Point> {
    Ok(game.navigator.agents().status(agent).context("the agent is gone")?.position)
}

/// The index in `cells` of the middle of the longest run over a bridge.
fn longest_crossing(searcher: &mut Searcher, cells: &[Cell]) -> Result<Option<usize>> {
    let (mut run, mut longest, mut middle) = (0, 0, None);
    for (index, &cell) in cells.iter().enumerate() {
        run = if searcher.surface(cell)?.terrain == BRIDGE { run + 1 } else { 0 };
        if run > longest {
            (longest, middle) = (run, Some(index - run / 2));
        }
    }
    Ok(middle)
}

/// Every cell of the bridge that `cell` is on.
fn planks(searcher: &mut Searcher, cell: Cell) -> Result<BTreeSet<Cell>> {
    let (mut planks, mut ahead) = (BTreeSet::new(), vec![cell]);
    while let Some(cell) = ahead.pop() {
        if searcher.surface(cell)?.terrain == BRIDGE && planks.insert(cell) {
            ahead.extend(Dir::ALL.map(|dir| cell.step(dir)));
        }
    }
    Ok(planks)
}
