//! Paths, kept as the cells where they turn.

use crate::stretch::{is_clear, steps_inside_leaf};
use crate::{Cell, Cost, Dir, Grid, LinkId, Pause};

/// A cell where a path starts, turns, changes layer, meets a link or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Waypoint {
    /// Where it is.
    pub cell: Cell,
    /// The link that leads here from the waypoint before, if the way here is no walk.
    pub link: Option<LinkId>,
}

/// A chain of stretches, each straight, diagonal or one link.
///
/// The cells inside a stretch lie on the layer of its first waypoint. A path keeps its memory when
/// it is restarted, so reuse one to keep queries free of allocation.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Path {
    waypoints: Vec<Waypoint>,
    steps: u64,
}

impl Clone for Path {
    fn clone(&self) -> Self {
        Self { waypoints: self.waypoints.clone(), steps: self.steps }
    }

    fn clone_from(&mut self, source: &Self) {
        self.waypoints.clone_from(&source.waypoints);
        self.steps = source.steps;
    }
}

impl Path {
    /// Forgets every waypoint.
    pub fn clear(&mut self) {
        self.waypoints.clear();
        self.steps = 0;
    }

    /// Makes room for `waypoints` in all.
    pub fn reserve(&mut self, waypoints: usize) {
        self.waypoints.reserve_exact(waypoints.saturating_sub(self.waypoints.len()));
    }

    /// Makes this the path that stays at `cell`.
    #[inline]
    pub fn restart(&mut self, cell: Cell) {
        self.clear();
        self.waypoints.push(Waypoint { cell, link: None });
    }

    /// Walks on to `cell`, which must lie straight or diagonally from the path's end.
    #[inline(always)]
    pub fn walk_to(&mut self, cell: Cell) {
        let Some(end) = self.end() else { return self.restart(cell) };
        let steps = end.steps_to(cell);
        self.steps += u64::from(steps);
        match &mut self.waypoints[..] {
            _ if steps == 0 => {}
            [.., before, last]
                if last.link.is_none()
                    & (before.cell.layer == end.layer)
                    & (signs(before.cell, end) == signs(end, cell)) =>
            {
                last.cell = cell;
            }
            _ => self.waypoints.push(Waypoint { cell, link: None }),
        }
    }

    /// Takes `link` from the path's end to `cell`.
    pub fn link_to(&mut self, cell: Cell, link: LinkId) {
        self.waypoints.push(Waypoint { cell, link: Some(link) });
        self.steps += 1;
    }

    /// Goes on along `waypoints`, of which the first may be the path's end.
    #[inline]
    pub fn follow(&mut self, waypoints: &[Waypoint]) {
        for waypoint in waypoints {
            match waypoint.link {
                Some(link) => self.link_to(waypoint.cell, link),
                None => self.walk_to(waypoint.cell),
            }
        }
    }

    /// Cuts off the first `steps` steps and appends them to `front`.
    pub fn move_front(&mut self, steps: u64, front: &mut Self) {
        let Some(mut at) = self.start() else { return };
        front.walk_to(at);
        let (mut left, mut passed) = (steps.min(self.steps), 0);
        self.steps -= left;
        while left > 0 {
            let next = self.waypoints[passed + 1];
            let length = next.link.map_or(u64::from(at.steps_to(next.cell)), |_| 1);
            if length > left {
                at = advance(at, next.cell, left as i32);
                front.walk_to(at);
                break;
            }
            front.follow(&[next]);
            (at, left, passed) = (next.cell, left - length, passed + 1);
        }
        self.waypoints.drain(..passed);
        self.waypoints[0] = Waypoint { cell: at, link: None };
    }

    /// The first cell, each turn, and the last cell.
    #[inline]
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.waypoints
    }

    /// The first cell; none if the path is empty.
    #[inline]
    pub fn start(&self) -> Option<Cell> {
        self.waypoints.first().map(|waypoint| waypoint.cell)
    }

    /// The last cell; none if the path is empty.
    #[inline]
    pub fn end(&self) -> Option<Cell> {
        self.waypoints.last().map(|waypoint| waypoint.cell)
    }

    /// The number of moves, with a link as one.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Every cell that the path stands on, in order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        let rest = self.waypoints.array_windows().flat_map(|&[from, to]| {
            let steps = to.link.map_or(from.cell.steps_to(to.cell), |_| 1);
            (1..steps as i32).map(move |step| advance(from.cell, to.cell, step)).chain([to.cell])
        });
        self.start().into_iter().chain(rest)
    }

    /// What the path costs on `grid`; none if a move or link on it is gone. It reads every leaf
    /// along the path in one piece, so cut a long path up where chunks may be absent.
    pub fn cost(&self, grid: &mut (impl Grid + ?Sized)) -> Result<Option<Cost>, Pause> {
        let mut total = Cost::ZERO;
        for &[from, to] in self.waypoints.array_windows() {
            let stretch = match to.link {
                Some(id) => link_cost(grid, from.cell, id)?,
                None => walk_cost(grid, from.cell, to.cell)?,
            };
            let Some(stretch) = stretch else { return Ok(None) };
            total += stretch;
        }
        Ok(Some(total))
    }

    /// The bytes that the path holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.waypoints.capacity() * size_of::<Waypoint>()
    }
}

#[inline]
fn signs(from: Cell, to: Cell) -> (i32, i32) {
    (to.x.wrapping_sub(from.x).signum(), to.y.wrapping_sub(from.y).signum())
}

#[inline]
fn advance(from: Cell, to: Cell, steps: i32) -> Cell {
    let (dx, dy) = signs(from, to);
    from.offset(dx * steps, dy * steps)
}

fn link_cost(
    grid: &mut (impl Grid + ?Sized),
    from: Cell,
    id: LinkId,
) -> Result<Option<Cost>, Pause> {
    let tile = grid.tile(from.leaf())?;
    let end = tile.links().find(|end| end.id == id && end.here == from && end.leaves);
    let Some(end) = end else { return Ok(None) };
    Ok(grid.cost(end.there)?.map(|_| end.cost))
}

fn walk_cost(grid: &mut (impl Grid + ?Sized), from: Cell, to: Cell) -> Result<Option<Cost>, Pause> {
    let (dx, dy) = signs(from, to);
    let Some(dir) = Dir::towards(dx, dy) else { return Ok(None) };
    let (mut at, mut left, mut total) = (from, from.steps_to(to), Cost::ZERO);
    // The cost of the cell before `at`, while the step from it is still to be paid for.
    let mut behind = None;
    loop {
        let tile = grid.tile(at.leaf())?;
        let Some(mut cost) = tile.cost(at) else { return Ok(None) };
        total += behind.map_or(Cost::ZERO, |behind| Cost::step(dir, behind, cost));
        let inside = steps_inside_leaf(at, [dx, dy]).min(left);
        if tile.is_plain() && inside > 0 {
            if !is_clear(tile.rows(0), at, [dx, dy], inside) {
                return Ok(None);
            }
            total += Cost::step(dir, cost, cost).times(inside.into());
            (at, left) =
                (at.offset(dir.dx() * inside as i32, dir.dy() * inside as i32), left - inside);
        }
        loop {
            if left == 0 {
                return Ok((at == to).then_some(total));
            }
            let Some(next) = tile.moves(at).step(at, dir) else { return Ok(None) };
            let leaves = next.leaf() != at.leaf();
            (at, left) = (next, left - 1);
            if leaves {
                break;
            }
            let Some(next_cost) = tile.cost(at) else { return Ok(None) };
            total += Cost::step(dir, std::mem::replace(&mut cost, next_cost), next_cost);
        }
        behind = Some(cost);
    }
}
