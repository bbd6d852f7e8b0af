//! The shape of a passage: narrow ground with two mouths, and an apron of open ground before each.
//!
//! It is found from the moves that cells allow, so a door, stairs and a bridge are all alike.

use super::tuning::{APRON, MAX_PASSAGE};
use super::vector::{Spot, Vector};
use hashbrown::{HashMap, HashSet};
use nav_core::{Cell, Dir, Grid, Point};

/// Straight steps come first, so that a flood's way back doesn't zigzag.
const STRAIGHT_FIRST: [usize; 8] = [0, 2, 4, 6, 1, 3, 5, 7];

/// Where a cell lies in a passage, whose sides are 0 and 1.
#[derive(Clone, Copy, Debug)]
pub(super) enum Part {
    /// `depth` steps before the mouth of `side`.
    Apron { side: usize, depth: u32 },
    /// `depth` steps from the mouth of side 0. `back` has the next cell towards each side.
    Inside { depth: u32, back: [Cell; 2] },
}

impl Part {
    /// Grows from side 0 to side 1.
    pub(super) fn along(self) -> i64 {
        match self {
            Self::Apron { side: 0, depth } => -i64::from(depth),
            Self::Inside { depth, .. } => depth.into(),
            Self::Apron { depth, .. } => MAX_PASSAGE as i64 + i64::from(depth),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mouth {
    /// The middle of the last cells inside.
    pub spot: Spot,
    /// Of length 1.
    pub outward: Vector,
}

#[derive(Debug)]
pub(super) struct Shape {
    pub parts: Vec<(Cell, Part)>,
    pub mouths: [Mouth; 2],
    /// In steps.
    pub length: u32,
}

/// A cell that a flood has reached, the cell that it came from, and its steps from the start.
type Reached = (Cell, Cell, u32);

/// Reads the ground round a jam. A cell that isn't resident counts as a dead end.
pub(super) struct Survey<'a> {
    pub grid: &'a mut dyn Grid,
    /// Ground of up to this many cells across is narrow.
    pub width: u32,
}

impl Survey<'_> {
    /// The narrow cells that hang together with `seed`. Beyond [`MAX_PASSAGE`], only some of them.
    pub(super) fn narrows(&mut self, seed: Cell) -> Vec<Cell> {
        if !self.is_narrow(seed) {
            return Vec::new();
        }
        let found = self.flood(&[seed], u32::MAX, Self::is_narrow);
        found.into_iter().map(|(cell, ..)| cell).collect()
    }

    /// None unless the `narrows` have two mouths, with room to wait and no short way between them.
    pub(super) fn shape(&mut self, narrows: &[Cell], scale: u32) -> Option<Shape> {
        if narrows.len() >= MAX_PASSAGE {
            return None;
        }
        let inside = HashSet::<Cell>::from_iter(narrows.iter().copied());
        let mut edge = Vec::new();
        for &cell in narrows {
            let outside = self.neighbours(cell).filter(|next| !inside.contains(next));
            edge.extend(outside.map(|next| (cell, next)));
        }
        let rim = HashSet::<Cell>::from_iter(edge.iter().map(|&(_, outside)| outside));
        let first = self.flood(&[edge.first()?.1], u32::MAX, |_, cell| rim.contains(&cell));
        let first = HashSet::<Cell>::from_iter(first.into_iter().map(|(cell, ..)| cell));
        let sides: [Vec<_>; 2] = edge.into_iter().partition(|(_, it)| first.contains(it)).into();
        let second = self.flood(&[sides[1].first()?.1], u32::MAX, |_, cell| rim.contains(&cell));
        if first.len() + second.len() < rim.len() {
            return None;
        }

        let (mut parts, mut ways, mut mouths) = (Vec::new(), Vec::new(), [Mouth::default(); 2]);
        for (side, edge) in sides.into_iter().enumerate() {
            let (ends, rim): (Vec<Cell>, Vec<Cell>) = edge.into_iter().unzip();
            let apron = self.flood(&rim, APRON * scale, |_, cell| !inside.contains(&cell));
            let meets_other = |(cell, ..): &Reached| side == 1 && first.contains(cell);
            if apron.len() < (APRON * scale).pow(2) as usize / 2 || apron.iter().any(meets_other) {
                return None;
            }
            parts.extend(apron.iter().map(|it| (it.0, Part::Apron { side, depth: it.2 + 1 })));
            let way = self.flood(&rim, u32::MAX, |_, cell| inside.contains(&cell));
            ways.push(HashMap::<_, _>::from_iter(way.into_iter().map(|it| (it.0, (it.1, it.2)))));
            let spot = middle(ends.into_iter());
            let outward = spot.to(middle(apron.iter().map(|it| it.0))).direction();
            mouths[side] = Mouth { spot, outward };
        }
        let mut length = 0;
        for cell in narrows {
            let (&(first, depth), &(second, _)) = (ways[0].get(cell)?, ways[1].get(cell)?);
            parts.push((*cell, Part::Inside { depth, back: [first, second] }));
            length = length.max(depth);
        }
        Some(Shape { parts, mouths, length })
    }

    /// Whether some straight line through `cell` ends soon both ways.
    fn is_narrow(&mut self, cell: Cell) -> bool {
        Dir::ALL[..4].iter().any(|&dir| {
            let mut across = 1;
            for dir in [dir, dir.reversed()] {
                let mut at = cell;
                while across <= self.width
                    && let Ok(tile) = self.grid.tile(at.leaf())
                    && let Some(next) = tile.moves(at).step(at, dir)
                {
                    (at, across) = (next, across + 1);
                }
            }
            across <= self.width
        })
    }

    fn neighbours(&mut self, cell: Cell) -> impl Iterator<Item = Cell> + use<> {
        let moves = self.grid.tile(cell.leaf()).ok().map(|tile| tile.moves(cell));
        STRAIGHT_FIRST.into_iter().filter_map(move |dir| moves?.step(cell, Dir::ALL[dir]))
    }

    /// The `starts`, and the cells that `admits` up to `reach` steps from them, the nearest first.
    fn flood(
        &mut self,
        starts: &[Cell],
        reach: u32,
        admits: impl Fn(&mut Self, Cell) -> bool,
    ) -> Vec<Reached> {
        let mut seen = HashSet::<Cell>::new();
        let mut found =
            Vec::from_iter(starts.iter().filter(|&&it| seen.insert(it)).map(|&it| (it, it, 0)));
        let (most, mut next) = (found.len() + MAX_PASSAGE, 0);
        while let Some(&(cell, _, steps)) = found.get(next)
            && steps < reach
            && found.len() < most
        {
            for neighbour in self.neighbours(cell) {
                if seen.insert(neighbour) && admits(self, neighbour) {
                    found.push((neighbour, cell, steps + 1));
                }
            }
            next += 1;
        }
        found
    }
}

fn middle(cells: impl Iterator<Item = Cell>) -> Spot {
    let add = |mean: Point, (cell, count): (Cell, u32)| {
        mean.towards(cell.centre(), 1.0 / f64::from(count))
    };
    Spot::new(cells.zip(1..).fold(Point::default(), add), 0)
}
