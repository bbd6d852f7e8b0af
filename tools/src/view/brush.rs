//! Strokes: the cells that they cover, and painting and erasing with them on the floor in view.

use super::Viewer;
use crate::picture::{Exposure, Floor};
use anyhow::{Result, ensure};
use nav_agent::{AgentCommand, Command};
use nav_core::{Cell, Point, Rect};
use nav_stream::{Change, Effect, Floors, Shape};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

const MAX_POINTS: usize = 512;
const MAX_WIDTH: f64 = 256.0;
/// The most cells under one stroke.
const MAX_AREA: f64 = (1 << 20) as f64;
/// The most obstacles that one stroke makes.
const MAX_RECTS: usize = 4096;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stroke {
    points: Vec<Point>,
    /// In cells.
    width: f64,
}

impl Stroke {
    /// Each piece's middle, size and angle. A click is one square.
    fn boxes(&self) -> Result<Vec<(Point, [f64; 2], f64)>> {
        let Self { ref points, width } = *self;
        ensure!(points.len() <= MAX_POINTS, "a stroke has at most {MAX_POINTS} points");
        ensure!((1.0..=MAX_WIDTH).contains(&width), "a brush is 1 to {MAX_WIDTH} cells wide");
        let piece = |&[from, to]: &[Point; 2]| {
            let angle = (to.y - from.y).atan2(to.x - from.x);
            (from.towards(to, 0.5), [from.distance(to) + width, width], angle)
        };
        Ok(match points[..] {
            [only] => vec![piece(&[only; 2])],
            _ => points.array_windows().map(piece).collect(),
        })
    }

    /// The cells in `bounds` that it covers, each once.
    fn cells(&self, bounds: Rect) -> Result<CellSet> {
        let (boxes, mut cells) = (self.boxes()?, CellSet::default());
        let length: f64 = self.points.array_windows().map(|&[from, to]| from.distance(to)).sum();
        let fits = length * self.width <= MAX_AREA;
        ensure!(fits, "a stroke covers at most {MAX_AREA} cells; draw shorter ones");
        for (centre, size, angle) in boxes {
            let shape = Shape::Box { centre, size, angle };
            shape.validate()?;
            shape.spans(bounds, |span| span.cells().for_each(|cell| cells.insert(cell)));
        }
        Ok(cells)
    }
}

impl Viewer {
    /// Lays walls on `floor`, or with `cost` makes it dearer.
    pub(super) fn paint(&mut self, stroke: &Stroke, floor: Floor, cost: Option<f64>) -> Result<()> {
        // One floor has many layer numbers: a ramp is layer 0 until it has room for ground below.
        let (world, mut layers) = (self.scene.scenery(), BTreeMap::<u8, CellSet>::new());
        let covered = stroke.cells(world.bounds())?;
        world.searcher().read(|reader| {
            covered.iter().try_for_each(|column| {
                layers.entry(floor.shown(reader, column)?.layer).or_default().insert(column);
                Ok(())
            })
        })?;
        let mut ops = Vec::new();
        let is_plain_wall = cost.is_none() && layers.len() == 1;
        for (layer, mut cells) in layers {
            let op = |kind: &str, shape: Value| json!({ "op": "obstacle", kind: shape, "layer": layer, "cost": cost });
            if is_plain_wall {
                ops.extend(stroke.boxes()?.into_iter().map(|(Point { x, y }, size, angle)| {
                    op(
                        "box",
                        json!({ "centre": [x, y], "size": size, "degrees": angle.to_degrees() }),
                    )
                }));
                continue;
            }
            // Costs add up, so these rectangles overlap neither each other nor earlier paint.
            for (_, old) in world.obstacles() {
                let is_same = cost.is_some_and(|factor| old.effect == Effect::Cost { factor });
                if is_same && old.floors == Floors::Layer(layer) {
                    cells.remove(&old.shape);
                }
            }
            let rects = cells.rects().into_iter();
            ops.extend(rects.map(|Rect { x0, y0, x1, y1 }| op("rect", json!([x0, y0, x1, y1]))));
        }
        ensure!(ops.len() <= MAX_RECTS, "the stroke is too long; draw shorter ones");
        ops.into_iter().try_for_each(|mut op| {
            op["id"] = self.new_id("wall").into();
            self.run(op).map(drop)
        })
    }

    /// Removes the obstacles and agents that a stroke touches on `floor`.
    pub(super) fn erase(&mut self, stroke: &Stroke, floor: Floor) -> Result<()> {
        let (navigator, world) = (self.scene.navigator(), self.scene.scenery());
        let (cells, mut doomed) = (stroke.cells(world.bounds())?, Vec::<Command>::new());
        world.searcher().read(|reader| {
            for (id, obstacle) in navigator.world().obstacles() {
                for column in cells.under(&obstacle.shape) {
                    if floor.exposure_of(reader, &obstacle, column)? == Exposure::Seen {
                        doomed.push(Change::RemoveObstacle(id).into());
                        break;
                    }
                }
            }
            for (id, agent) in navigator.agents().iter() {
                let cell = agent.position.cell().on(agent.layer);
                if cells.contains(cell) && floor.exposure(reader, cell)? == Exposure::Seen {
                    doomed.push(AgentCommand::Remove(id).into());
                }
            }
            Ok(())
        })?;
        doomed.into_iter().try_for_each(|command| self.command(command))
    }
}

/// Columns of cells, as bits by row and word.
#[derive(Default)]
struct CellSet {
    words: BTreeMap<(i32, i32), u64>,
    bounds: Option<Rect>,
}

impl CellSet {
    fn place(cell: Cell) -> ((i32, i32), u64) {
        ((cell.y, cell.x >> 6), 1 << (cell.x & 63))
    }

    fn insert(&mut self, cell: Cell) {
        let (key, bit) = Self::place(cell);
        *self.words.entry(key).or_default() |= bit;
        self.bounds = Some(self.bounds.map_or(cell.into(), |rect| rect.union(cell.into())));
    }

    fn contains(&self, cell: Cell) -> bool {
        let (key, bit) = Self::place(cell);
        self.words.get(&key).is_some_and(|word| word & bit != 0)
    }

    fn remove(&mut self, shape: &Shape) {
        for (key, bit) in self.under(shape).into_iter().map(Self::place) {
            self.words.entry(key).and_modify(|word| *word &= !bit);
        }
    }

    /// Row by row.
    fn iter(&self) -> impl Iterator<Item = Cell> {
        self.words.iter().flat_map(cells_of)
    }

    /// Those that `shape` covers.
    fn under(&self, shape: &Shape) -> Vec<Cell> {
        let mut found = Vec::new();
        let Some(bounds) = self.bounds else { return found };
        shape.spans(bounds, |span| {
            let words = self.words.range((span.y0, span.x0 >> 6)..=(span.y0, span.x1 >> 6));
            found.extend(words.flat_map(cells_of).filter(|&cell| span.contains(cell)));
        });
        found
    }

    /// The runs of each row, joined with those just like them in the rows below.
    fn rects(&self) -> Vec<Rect> {
        let (cells, mut rects) = (Vec::from_iter(self.iter()), Vec::<Rect>::new());
        let mut by_columns = BTreeMap::<_, usize>::new();
        for run in cells.chunk_by(|cell, next| cell.offset(1, 0) == *next) {
            let row = Rect::sized(run[0], run.len() as u32, 1);
            match by_columns.get(&(row.x0, row.x1)) {
                Some(&index) if rects[index].y1 + 1 == row.y0 => rects[index].y1 = row.y0,
                _ => {
                    by_columns.insert((row.x0, row.x1), rects.len());
                    rects.push(row);
                }
            }
        }
        rects
    }
}

fn cells_of((&(y, word), &bits): (&(i32, i32), &u64)) -> impl Iterator<Item = Cell> + use<> {
    (0..64).filter(move |x| bits >> x & 1 != 0).map(move |x| Cell::new(word << 6 | x, y))
}
