//! Paths at any angle, between exact positions.
//!
//! No path of cells is found first. A string is tried from end to end, and where that fails it is
//! laid through the portals of the coarse route and pulled tight. Cells are searched only for a
//! hop that the string can't follow.

use crate::sweep::Sweep;
use crate::{Graph, Hop, Planner, Route, RouteOptions, Status};
use nav_core::{BoxSearch, Budget, Cost, Estimate, Knot, Path, Pause, Puller};

/// A string from end to end is the answer if it is at most this much longer than the straight
/// line: a share of that, and cells.
const DIRECT_EXCESS: (f64, f64) = (0.02, 1.0);
/// On land of one cost, the string is first tried past so many hops at once.
const LEAP: usize = 8;
/// Coarse costs are rounded, so a string may cost this share more than its hops.
const HOP_SLACK: f64 = 0.01;

/// Plans paths at any angle. Keep one for each search that is under way: it reuses its memory.
#[derive(Debug, Default)]
pub struct PathPlanner {
    stage: Stage,
    ends: Option<[Knot; 2]>,
    options: RouteOptions,
    estimate: Estimate,
    planner: Planner,
    route: Route,
    puller: Puller,
    sweep: Sweep,
    boxes: BoxSearch,
    walk: Path,
    knots: Vec<Knot>,
}

#[derive(Clone, Copy, Debug, Default)]
enum Stage {
    #[default]
    Direct,
    Coarse,
    /// Laying the string through the hops from this one on.
    Thread(usize),
    Pull(Status),
    Done(Status),
}

impl PathPlanner {
    /// Sets out from one position to another. Each end's cell must be the open one that its
    /// position lies on or next to; any other gives the status that a route would.
    pub fn start(&mut self, from: Knot, to: Knot, options: RouteOptions) {
        (self.stage, self.ends, self.options) = (Stage::Direct, Some([from, to]), options);
        self.knots.clear();
    }

    /// Works on.
    ///
    /// # Errors
    /// A [`Pause`], after which the next call goes on with the same graph.
    pub fn step(&mut self, graph: &mut impl Graph, budget: &mut Budget) -> Result<Status, Pause> {
        let Some(ends) = self.ends else { return Ok(Status::Stale) };
        loop {
            self.stage = match self.stage {
                Stage::Direct => self.try_direct(graph, ends, budget)?,
                Stage::Coarse => match self.planner.step(graph, budget, &mut self.route)? {
                    status if status.has_route() => {
                        self.knots.push(Knot::on(ends[0].cell, 0.0));
                        Stage::Thread(0)
                    }
                    status => Stage::Done(status),
                },
                Stage::Thread(next) if next < self.route.hops().len() => {
                    budget.check()?;
                    self.thread(graph, next, budget)?
                        .map_or(Stage::Done(Status::Stale), Stage::Thread)
                }
                Stage::Thread(_) => self.add_ends(graph, ends, self.route.status())?,
                Stage::Pull(status) => {
                    self.puller.step(graph, budget, &mut self.knots)?;
                    Stage::Done(status)
                }
                Stage::Done(status) => {
                    self.knots.truncate(if status.has_route() { usize::MAX } else { 0 });
                    return Ok(status);
                }
            };
        }
    }

    /// The path that was found, from its start to its end.
    pub fn knots(&self) -> &[Knot] {
        &self.knots
    }

    /// The bytes that the planner holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        let searches =
            self.planner.heap_bytes() + self.sweep.heap_bytes() + self.boxes.heap_bytes();
        searches
            + self.route.heap_bytes()
            + self.puller.heap_bytes()
            + crate::heap_bytes(&self.knots)
    }

    fn try_direct(
        &mut self,
        graph: &mut impl Graph,
        ends: [Knot; 2],
        budget: &mut Budget,
    ) -> Result<Stage, Pause> {
        budget.check()?;
        let cheapest = Some(graph.min_cost());
        if graph.cost(ends[0].cell)? == cheapest
            && graph.cost(ends[1].cell)? == cheapest
            && !self.may_link_help(graph, ends)
        {
            let (rate, length) = (graph.min_cost().to_f64(), ends[0].at.distance(ends[1].at));
            if let Some(line) =
                self.puller.shortcut(graph, ends, (length + 1e-6) * rate, true, budget)?
            {
                self.knots.extend([Knot { cost: 0.0, ..ends[0] }].iter().chain(line));
                return Ok(Stage::Done(Status::Found));
            }
            let centres @ [from, to] = ends.map(|end| Knot::on(end.cell, 0.0));
            let limit =
                (from.at.distance(to.at) * (1.0 + DIRECT_EXCESS.0) + DIRECT_EXCESS.1) * rate;
            if let Some(bent) = self.puller.shortcut(graph, centres, limit, true, budget)? {
                self.knots.extend([from].iter().chain(bent));
                return self
                    .add_ends(graph, ends, Status::Found)
                    .inspect_err(|_| self.knots.clear());
            }
        }
        self.planner.start_hops(ends[0].cell, &[ends[1].cell], self.options);
        Ok(Stage::Coarse)
    }

    /// Whether a way by links could cost less than the straight walk.
    fn may_link_help(&mut self, graph: &impl Graph, [from, to]: [Knot; 2]) -> bool {
        !graph.shortcuts().is_empty() && {
            self.estimate.aim_in(&[to.cell], graph);
            self.estimate.at(from.cell) < Cost::octile(from.cell, to.cell, graph.min_cost())
        }
    }

    /// Puts the exact positions before and after the knots, which end on the centres of cells.
    fn add_ends(
        &mut self,
        graph: &mut impl Graph,
        [from, to]: [Knot; 2],
        status: Status,
    ) -> Result<Stage, Pause> {
        let mut cost = |end: Knot| {
            let rate = graph.cost(end.cell)?.map_or(0.0, |rate| rate.to_f64());
            Ok(rate * end.at.distance(end.cell.centre()))
        };
        let (first, last) = (cost(from)?, cost(to)?);
        if first > 0.0 {
            self.knots[0].cost = first;
            self.knots.insert(0, Knot { cost: 0.0, ..from });
        }
        if last > 0.0 && status == Status::Found {
            self.knots.push(Knot { cost: last, ..to });
        }
        self.knots.dedup_by(|next, kept| {
            next.link.is_none() && (next.at, next.cell) == (kept.at, kept.cell)
        });
        self.puller.start(&self.knots);
        Ok(Stage::Pull(status))
    }

    /// Lays the string through one or more hops, and gives the number of the next; none if the
    /// graph has no way where the hop says.
    fn thread(
        &mut self,
        graph: &mut impl Graph,
        next: usize,
        budget: &mut Budget,
    ) -> Result<Option<usize>, Pause> {
        let (hops, from) = (&self.route.hops()[next..], self.knots[self.knots.len() - 1]);
        let walks =
            hops.iter().take(LEAP).position(|hop| hop.link.is_some()).map_or(LEAP, |at| at + 1);
        // The string ends before the step out of each leaf, so that step belongs to the next.
        let entry = next
            .checked_sub(1)
            .map(|before| self.route.hops()[before])
            .filter(|hop| hop.link.is_none());
        // Among floors and costs a leap seldom succeeds.
        let leap =
            if graph.tile(hops[0].from.leaf())?.is_plain() { walks.min(hops.len()) } else { 1 };
        for count in [leap, 1] {
            let last = hops[count - 1];
            let planned = hops[..count].iter().map(|hop| hop.cost).sum::<f32>() - last.toll
                + entry.map_or(0.0, |hop| hop.toll);
            let limit = f64::from(planned) * (1.0 + HOP_SLACK) + 1e-3;
            if let Some(bent) = self.puller.shortcut(
                graph,
                [from, Knot::on(last.to, 0.0)],
                limit,
                count > 1,
                budget,
            )? {
                self.knots.extend_from_slice(bent);
                self.take_link(last);
                return Ok(Some(next + count));
            } else if count == 1 {
                break;
            }
        }
        let hop = hops[0];
        Ok(self.walk_through(graph, hop, entry, budget)?.then(|| {
            self.take_link(hop);
            next + 1
        }))
    }

    fn take_link(&mut self, hop: Hop) {
        self.knots.extend(
            hop.link.map(|_| Knot { link: hop.link, ..Knot::on(hop.next, hop.toll.into()) }),
        );
    }

    /// Searches the cells of a hop's leaf, and makes a knot of each turn.
    fn walk_through(
        &mut self,
        graph: &mut impl Graph,
        hop: Hop,
        entry: Option<Hop>,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let leaf = hop.from.leaf();
        let is_found =
            self.sweep.walk(graph.tile(leaf)?, [hop.from, hop.to], &mut self.walk, budget)
                || self.boxes.solve(
                    graph,
                    leaf.rect(),
                    hop.from,
                    hop.to,
                    &mut self.walk,
                    budget,
                )?;
        if is_found {
            let tile = graph.tile(leaf)?;
            let rate = |cell| tile.cost(cell).map_or(0.0, |rate| rate.to_f64());
            self.knots.extend(entry.map(|entry| Knot::on(hop.from, entry.toll.into())));
            let mut turns = self.walk.waypoints().iter().skip(1).peekable();
            let (mut behind, mut cost) = (hop.from, 0.0);
            for cell in self.walk.cells().skip(1) {
                cost += behind.centre().distance(cell.centre()) * (rate(behind) + rate(cell)) / 2.0;
                behind = cell;
                if turns.next_if(|turn| turn.cell == cell).is_some() {
                    self.knots.push(Knot::on(cell, std::mem::take(&mut cost)));
                }
            }
        }
        Ok(is_found)
    }
}
