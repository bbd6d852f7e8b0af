//! Makes a route out of another whose ends are nearby.

use crate::{Graph, Hop, Route, Status};
use nav_core::{BoxSearch, Budget, Cell, Cost, Dir, Path, Pause, Rect};

/// A spliced route is provably at most this much dearer than one as good as the trunk.
const MAX_EXCESS: f64 = 0.02;
/// An end is joined to the trunk up to this many steps from the trunk's own end, and to a cell at
/// most this far away, which leaves the box some room round the two.
const JOIN: u32 = 52;

/// Joins a start and a goal to a trunk: a found route with ends near them. That costs a few small
/// searches, however long the trunk is. Keep one and reuse its memory.
#[derive(Debug, Default)]
pub struct Splicer {
    boxes: BoxSearch,
    walk: Path,
    piece: Path,
    /// The cost between the new ends and the trunk's, which is the most that the best route
    /// between the new ones can save.
    slack: f64,
}

/// Why there is no spliced route.
enum Halt {
    Pause(Pause),
    NoWalk,
}

impl From<Pause> for Halt {
    fn from(pause: Pause) -> Self {
        Self::Pause(pause)
    }
}

impl Splicer {
    /// Ends that are more steps than this from the trunk's aren't joined.
    pub const REACH: u32 = 40;

    /// Makes `out` a route from `from` to `to` that follows `trunk`, which must hold on `graph`
    /// and have its whole path. False if a wall parts an end from the trunk's, or the detour might
    /// be above 2%; `out` is then no route.
    ///
    /// This is one piece of work: it spends `budget` but never checks it.
    ///
    /// # Errors
    /// [`Pause::NotResident`]. Nothing is spent then, and the next call begins anew.
    pub fn splice(
        &mut self,
        graph: &mut dyn Graph,
        trunk: &Route,
        from: Cell,
        to: Cell,
        out: &mut Route,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let mut work = Budget::unlimited();
        let is_good = match self.join(graph, trunk, from, to, out, &mut work) {
            Ok(()) => out.cost() <= (1.0 + MAX_EXCESS) * (trunk.cost() - self.slack),
            Err(Halt::NoWalk) => false,
            Err(Halt::Pause(pause)) => return Err(pause),
        };
        if !is_good {
            out.clear();
        }
        budget.spend(work.spent() + (trunk.path.waypoints().len() + trunk.hops.len()) as u64 / 8);
        Ok(is_good)
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.boxes.heap_bytes() + self.walk.heap_bytes() + self.piece.heap_bytes()
    }

    fn join(
        &mut self,
        graph: &mut dyn Graph,
        trunk: &Route,
        from: Cell,
        to: Cell,
        out: &mut Route,
        work: &mut Budget,
    ) -> Result<(), Halt> {
        let start = trunk.path.start().filter(|_| trunk.status == Status::Found);
        let start = start.ok_or(Halt::NoWalk)?;
        if start.steps_to(from).max(trunk.goal.steps_to(to)) > Self::REACH {
            return Err(Halt::NoWalk);
        }
        out.clone_from(trunk);
        (out.goal, out.expanded, self.slack) = (to, 0, 0.0);
        if from != start {
            self.slack += self.solve(graph, start, from, work)?.to_f64();
            self.replace_head(graph, from, out, work)?;
        }
        if to != trunk.goal {
            self.slack += self.solve(graph, to, trunk.goal, work)?.to_f64();
            match out.is_complete() {
                true => self.replace_last_cells(graph, to, out, work)?,
                false => self.replace_last_hops(graph, to, out, work)?,
            }
        }
        Ok(())
    }

    fn replace_head(
        &mut self,
        graph: &mut dyn Graph,
        from: Cell,
        out: &mut Route,
        work: &mut Budget,
    ) -> Result<(), Halt> {
        let front = (0..=JOIN.into()).zip(out.path.cells());
        let joint = front.filter(|&(_, cell)| cell.steps_to(from) <= JOIN).last();
        let (steps, joint) = joint.ok_or(Halt::NoWalk)?;
        let head = self.solve(graph, from, joint, work)?;
        self.piece.clear();
        out.path.move_front(steps, &mut self.piece);
        out.refined_cost = out.refined_cost + head - cost_of(&self.piece, graph)?;
        self.walk.follow(out.path.waypoints());
        out.path.clone_from(&self.walk);
        Ok(())
    }

    fn replace_last_cells(
        &mut self,
        graph: &mut dyn Graph,
        to: Cell,
        out: &mut Route,
        work: &mut Budget,
    ) -> Result<(), Halt> {
        self.piece.clear();
        out.path.move_front(out.path.steps().saturating_sub(JOIN.into()), &mut self.piece);
        let joint = (0..).zip(out.path.cells()).find(|&(_, cell)| cell.steps_to(to) <= JOIN);
        let (steps, joint) = joint.ok_or(Halt::NoWalk)?;
        out.path.move_front(steps, &mut self.piece);
        let tail = self.solve(graph, joint, to, work)?;
        out.refined_cost = out.refined_cost + tail - cost_of(&out.path, graph)?;
        self.piece.follow(self.walk.waypoints());
        out.path.clone_from(&self.piece);
        out.tail.restart(to);
        Ok(())
    }

    /// Leaves the trunk among the leaves' hops at its end. The first of those stays: refinement
    /// searches it again together with the coarser hops before it, through portals only.
    fn replace_last_hops(
        &mut self,
        graph: &mut dyn Graph,
        to: Cell,
        out: &mut Route,
        work: &mut Budget,
    ) -> Result<(), Halt> {
        let coarse = out.hops.iter().rposition(|hop| hop.cluster.level > 0);
        let mut leaves = coarse.map_or(0, |last| last + 1)..out.hops.len();
        let last = leaves.find(|&index| out.hops[index].next.steps_to(to) <= JOIN);
        let last = last.ok_or(Halt::NoWalk)?;
        let joint = out.hops[last].next;
        out.remaining_cost += self.solve(graph, joint, to, work)?.to_f64();
        out.remaining_cost -=
            out.hops.drain(last + 1..).map(|hop| f64::from(hop.cost)).sum::<f64>();

        let layout = graph.layout();
        let stay = |at| {
            let cluster = layout.id(at, 0);
            Hop { cluster, from: at, to: at, next: at, link: None, cost: 0.0, toll: 0.0 }
        };
        let mut hop = stay(joint);
        for cell in self.walk.cells().skip(1) {
            let step = step_cost(graph, hop.to, cell)?.to_f64() as f32;
            (hop.next, hop.cost) = (cell, hop.cost + step);
            if cell.leaf() == hop.to.leaf() {
                hop.to = cell;
            } else {
                out.hops.push(Hop { toll: step, ..hop });
                hop = stay(cell);
            }
        }
        out.hops.push(hop);
        work.spend(self.walk.steps() / 2);
        Ok(())
    }

    /// Puts the cheapest walk in a box round both cells into `walk`, and returns its cost.
    fn solve(
        &mut self,
        graph: &mut dyn Graph,
        from: Cell,
        to: Cell,
        work: &mut Budget,
    ) -> Result<Cost, Halt> {
        let (used, side) = (Rect::spanning(from, to), BoxSearch::MAX_SIDE);
        let margin = |used: u32| (side.saturating_sub(used) / 2) as i32;
        let corner = Cell::new(used.x0 - margin(used.width()), used.y0 - margin(used.height()));
        let area = Rect::sized(corner, side, side);
        if !self.boxes.solve(graph, area, from, to, &mut self.walk, work)? {
            return Err(Halt::NoWalk);
        }
        work.spend(self.walk.steps() / 4);
        cost_of(&self.walk, graph)
    }
}

fn cost_of(path: &Path, graph: &mut dyn Graph) -> Result<Cost, Halt> {
    path.cost(graph)?.ok_or(Halt::NoWalk)
}

fn step_cost(graph: &mut dyn Graph, from: Cell, to: Cell) -> Result<Cost, Halt> {
    let dir = Dir::towards(to.x - from.x, to.y - from.y).ok_or(Halt::NoWalk)?;
    let (behind, ahead) = graph.cost(from)?.zip(graph.cost(to)?).ok_or(Halt::NoWalk)?;
    Ok(Cost::step(dir, behind, ahead))
}
