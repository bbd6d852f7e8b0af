//! Jump point search in a box of one cost.

use super::bitmap::Bitmap;
use crate::search::frontier::Frontier;
use crate::search::jump::{bend, onward, openings};
use crate::{Budget, Cell, Dir, Path};
use fearless_simd::{Level, dispatch};

/// Step lengths that order any two walks in a box as their exact lengths do.
const STRAIGHT: u32 = 5741;
const DIAGONAL: u32 = 8119;
/// Work units for turning the rows into columns, and for one node.
const SETUP_WORK: u64 = 3;
const NODE_WORK: u64 = 3;

/// Nodes are numbered `y * 64 + x`.
#[derive(Debug)]
pub(super) struct Jumps {
    goal: [i32; 2],
    /// The nodes for which `length` and `parent` mean something.
    seen: [u64; 64],
    length: [u32; 4096],
    parent: [u16; 4096],
    /// The estimate of the whole walk from bit 32, what remains from bit 12, and the node.
    frontier: Frontier<u64>,
    trail: Vec<Cell>,
}

impl Default for Jumps {
    fn default() -> Self {
        Self {
            goal: [0; 2],
            seen: [0; 64],
            length: [0; 4096],
            parent: [0; 4096],
            frontier: Frontier::default(),
            trail: Vec::new(),
        }
    }
}

impl Jumps {
    /// Both ends must be passable.
    pub(super) fn solve(
        &mut self,
        map: &mut Bitmap,
        from: Cell,
        to: Cell,
        out: &mut Path,
        work: &mut Budget,
    ) -> bool {
        // For the wider shifts and the bit counts that come with each instruction set.
        dispatch!(Level::new(), _ => self.search(map, [from, to], out, work))
    }

    #[inline(always)]
    fn search(
        &mut self,
        map: &mut Bitmap,
        [from, to]: [Cell; 2],
        out: &mut Path,
        work: &mut Budget,
    ) -> bool {
        map.add_columns();
        work.spend(SETUP_WORK);
        (self.goal, self.seen) = (map.place(to), [0; 64]);
        self.frontier.clear();
        self.reach(number(map.place(from)), map.place(from), 0);
        while let Some(key) = self.frontier.pop() {
            let (node, remaining) = (key as usize % 4096, key as u32 >> 12);
            let length = (key >> 32) as u32 - remaining;
            if remaining == 0 {
                self.trace(Cell::new(map.area.x0, map.area.y0), node, out);
                return true;
            } else if length == self.length[node] {
                self.expand(map, node, length);
                work.spend(NODE_WORK);
            }
        }
        false
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.frontier.heap_bytes() + self.trail.capacity() * size_of::<Cell>()
    }

    #[inline(always)]
    fn expand(&mut self, map: &Bitmap, node: usize, length: u32) {
        let ([x, y], [px, py]) = (place(node), place(self.parent[node].into()));
        let is_open = |dir: Dir| {
            let row = map.lines[0][(y + 1 + dir.dy()) as usize];
            row.checked_shr((x + dir.dx()) as u32).unwrap_or(0) & 1 == 1
        };
        let dirs = onward(x - px, y - py, is_open);
        self.fan(map, dirs, Dir::SouthEast, node, length);
        self.fan(map, dirs, Dir::SouthWest, node, length);
        self.fan(map, dirs, Dir::NorthWest, node, length);
        self.fan(map, dirs, Dir::NorthEast, node, length);
    }

    /// Jumps along `diagonal` and the direction before it, where `dirs` has them.
    #[inline(always)]
    fn fan(&mut self, map: &Bitmap, dirs: u8, diagonal: Dir, node: usize, mut length: u32) {
        let [mut x, mut y] = place(node);
        if dirs >> diagonal.turned(-1) as u8 & 1 == 1 {
            self.straight(map, diagonal.turned(-1), node, [x, y], length);
        }
        if dirs >> diagonal as u8 & 1 == 0 {
            return;
        }
        let (rows, dx, dy) = (&map.lines[0], diagonal.dx(), diagonal.dy());
        loop {
            let both = rows[(y & 63) as usize + 1] & rows[((y & 63) + 1 + dy) as usize];
            if (both & if dx > 0 { both >> 1 } else { both << 1 }) >> x & 1 == 0 {
                return;
            }
            (x, y, length) = (x + dx, y + dy, length + DIAGONAL);
            if [x, y] == self.goal {
                return self.reach(node, [x, y], length);
            }
            self.straight(map, diagonal.turned(-1), node, [x, y], length);
            self.straight(map, diagonal.turned(1), node, [x, y], length);
        }
    }

    #[inline(always)]
    fn straight(&mut self, map: &Bitmap, dir: Dir, node: usize, mut at: [i32; 2], length: u32) {
        let (axis, ascending) = (usize::from(dir.dx() == 0), dir.dx() + dir.dy() > 0);
        let (lines, line, place) = (&map.lines[axis], (at[1 - axis] & 63) as usize, at[axis]);
        let open = lines[line + 1];
        let goal = u64::from(at[1 - axis] == self.goal[1 - axis]) << self.goal[axis];
        let points = (openings(lines[line], lines[line + 2], ascending) | goal) & open;
        let steps = if ascending {
            let (points, open) = (points >> 1 >> place, open >> 1 >> place);
            let before_wall = points & (open ^ open.wrapping_add(1));
            (before_wall != 0).then(|| before_wall.trailing_zeros() + 1)
        } else {
            let (points, walls) = (points << 1 << (63 - place), !open << 1 << (63 - place));
            (points > walls).then(|| points.leading_zeros() + 1)
        };
        if let Some(steps) = steps {
            at[axis] += if ascending { steps as i32 } else { -(steps as i32) };
            self.reach(node, at, length + steps * STRAIGHT);
        }
    }

    #[inline]
    fn reach(&mut self, parent: usize, [x, y]: [i32; 2], length: u32) {
        let node = number([x, y]);
        let seen = &mut self.seen[node / 64];
        if *seen >> x & 1 == 1 && self.length[node] <= length {
            return;
        }
        *seen |= 1 << x;
        (self.length[node], self.parent[node]) = (length, parent as u16);
        let (dx, dy) = (x.abs_diff(self.goal[0]), y.abs_diff(self.goal[1]));
        let remaining = dx.max(dy) * STRAIGHT + dx.min(dy) * (DIAGONAL - STRAIGHT);
        self.frontier
            .push(u64::from(length + remaining) << 32 | u64::from(remaining << 12 | node as u32));
    }

    fn trace(&mut self, origin: Cell, mut node: usize, out: &mut Path) {
        let cell = |node: usize| origin.offset(place(node)[0], place(node)[1]);
        self.trail.clear();
        while usize::from(self.parent[node]) != node {
            let parent = self.parent[node].into();
            self.trail.extend([cell(node), bend(cell(parent), cell(node))]);
            node = parent;
        }
        out.restart(cell(node));
        for &cell in self.trail.iter().rev() {
            out.walk_to(cell);
        }
    }
}

#[inline(always)]
fn number([x, y]: [i32; 2]) -> usize {
    (y * 64 + x) as usize % 4096
}

#[inline(always)]
fn place(node: usize) -> [i32; 2] {
    [node as i32 & 63, node as i32 >> 6 & 63]
}
