//! The nearest wall.
//!
//! Leaves are read nearest first, for the cells where a floor ends. Such a cell is on the asker's
//! own floor if a ray reaches it, and the bake has measured how far beyond it the wall stands.

use super::{MAX_RANGE, cell_length, direction, on_cell, position};
use crate::{Reader, Stand};
use hashbrown::HashSet;
use nav_core::{Budget, Cell, Dir, Grid, LEAF_SIDE, Leaf, Obstruction, Pause, Point, Ray, Rect};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The work of reading a leaf, in units of a budget.
const LEAF_WORK: u64 = 100;

/// The nearest wall, ledge or impassable land, to within half a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    /// From the point that was asked about, as seen from above. The body's radius is not taken off.
    pub distance: f64,
    /// At its foot.
    pub point: [f64; 3],
    /// The level unit vector from there to the point that was asked about.
    pub normal: [f64; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Lead {
    /// By its first cell.
    Leaf(Cell),
    /// An open cell with no step to one of the four sides, by its number.
    Edge(Cell, usize),
}

#[derive(Debug, Default)]
pub(super) struct WallSearch {
    stand: Option<Stand>,
    /// By the bits of the least distance that they can give.
    leads: BinaryHeap<Reverse<(u64, Lead)>>,
    seen: HashSet<Leaf>,
    /// Its distance in cells, the way to it, and the last open cell before it.
    nearest: Option<(f64, Point, Cell)>,
}

impl WallSearch {
    pub(super) fn start(&mut self) {
        (self.stand, self.nearest) = (None, None);
        self.leads.clear();
        self.seen.clear();
    }

    pub(super) fn step(
        &mut self,
        reader: &mut Reader,
        asked: [f64; 3],
        budget: &mut Budget,
    ) -> Result<Option<Wall>, Pause> {
        if self.stand.is_none() {
            self.stand = reader.stand_near(asked, None)?;
        }
        let Some(stand) = self.stand else { return Ok(None) };
        let transform = reader.snapshot().spec().transform();
        let exact = transform.to_point(asked);
        let at = on_cell(stand.cell, exact);
        self.add_leaf(stand.cell.leaf(), at);
        while let Some(&Reverse((bits, lead))) = self.leads.peek() {
            if f64::from_bits(bits) >= self.range() {
                break;
            }
            budget.check()?;
            match lead {
                Lead::Leaf(first) => {
                    self.read_leaf(reader, first.leaf(), at)?;
                    budget.spend(LEAF_WORK);
                }
                Lead::Edge(cell, side) => {
                    let (distance, way) = measure(reader, at, cell, Dir::STRAIGHT[side])?;
                    if distance < self.range() {
                        let mut ray = Ray::new(at, stand.cell.layer, cell.centre(), 0.0);
                        let sight = ray.cast(reader, &mut Budget::unlimited())?;
                        self.nearest =
                            (sight.cell == cell).then_some((distance, way, cell)).or(self.nearest);
                    }
                    self.leads.pop();
                    budget.spend(super::STANDING_WORK);
                }
            }
        }
        let Some((distance, way, cell)) = self.nearest else { return Ok(None) };
        // A point in a closed cell was measured from the nearest open one.
        let distance = (distance - (exact.x - at.x) * way.x - (exact.y - at.y) * way.y).max(0.0);
        let foot = position(reader, cell, cell.centre(), asked)?;
        let point = Point::new(exact.x + way.x * distance, exact.y + way.y * distance);
        Ok(Some(Wall {
            distance: distance * cell_length(reader),
            point: transform.to_engine(point, transform.to_height(foot)),
            normal: direction(reader, Point::new(-way.x, -way.y)),
        }))
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.leads.capacity() * size_of::<(u64, Lead)>() + self.seen.allocation_size()
    }

    fn range(&self) -> f64 {
        self.nearest.map_or(MAX_RANGE, |nearest| nearest.0)
    }

    fn add_leaf(&mut self, leaf: Leaf, at: Point) {
        if self.seen.insert(leaf) {
            let least = at.distance(nearest_in(leaf.rect(), at));
            self.leads.push(Reverse((
                least.to_bits(),
                Lead::Leaf(Cell::new(leaf.rect().x0, leaf.rect().y0)),
            )));
        }
    }

    /// Replaces the leaf, which is the first lead, with its edges and its neighbours.
    fn read_leaf(&mut self, reader: &mut Reader, leaf: Leaf, at: Point) -> Result<(), Pause> {
        let (tile, rect) = (reader.tile(leaf)?, leaf.rect());
        self.leads.pop();
        let is_rim = |cell: &Cell| {
            cell.x == rect.x0 || cell.x == rect.x1 || cell.y == rect.y0 || cell.y == rect.y1
        };
        let is_bare = tile.is_open_ground() && tile.layers() == 1;
        for column in rect.cells().filter(|cell| !is_bare || is_rim(cell)) {
            for cell in
                (0..tile.layers()).map(|layer| column.on(layer)).filter(|&cell| tile.is_open(cell))
            {
                let moves = tile.moves(cell);
                for (side, dir) in Dir::STRAIGHT
                    .into_iter()
                    .enumerate()
                    .filter(|&(_, dir)| moves.layer(dir).is_none())
                {
                    let least = at.distance(nearest_in(cell.step(dir).into(), at));
                    self.leads.push(Reverse((least.to_bits(), Lead::Edge(cell, side))));
                }
            }
        }
        for dir in Dir::STRAIGHT {
            self.add_leaf(
                Cell::new(rect.x0 + dir.dx() * LEAF_SIDE, rect.y0 + dir.dy() * LEAF_SIDE).leaf(),
                at,
            );
        }
        Ok(())
    }
}

/// The distance in cells from `at` to what ends the floor on one side of `cell`, and the way to it.
fn measure(reader: &mut Reader, at: Point, cell: Cell, dir: Dir) -> Result<(f64, Point), Pause> {
    let (closed, clearance) = (cell.step(dir), reader.rules().clearance());
    let fit = reader.joined(cell, dir)?.map(|next| reader.fit(next)).transpose()?;
    let (mark, beyond) = match fit.map(|fit| (fit.obstruction(), fit.overlap())) {
        Some((Some(Obstruction::Wall), overlap)) => (closed.centre(), clearance - overlap),
        Some(_) => (closed.centre(), clearance - 0.5),
        // Whole cells are closed here, as many as it takes to keep a centre clear.
        None => (nearest_in(closed.into(), at), (clearance - 0.5).ceil()),
    };
    let length = at.distance(mark);
    let way = if length > 0.0 {
        Point::new((mark.x - at.x) / length, (mark.y - at.y) / length)
    } else {
        Point::new(dir.dx().into(), dir.dy().into())
    };
    Ok((length + beyond, way))
}

fn nearest_in(rect: Rect, at: Point) -> Point {
    let along = |at: f64, low: i32, high: i32| at.clamp(low.into(), f64::from(high) + 1.0);
    Point::new(along(at.x, rect.x0, rect.x1), along(at.y, rect.y0, rect.y1))
}
