//! The state machine that takes a query from its two ends to a route.

use super::beeline::Beeline;
use super::coarse::{Coarse, Guide};
use super::heuristic::Metric;
use super::nearest::Nearest;
use super::refine::{Halt, Refiner};
use crate::island::{Site, site};
use crate::{Graph, Mode, Route, RouteOptions, Status};
use nav_core::{
    Budget, Cell, CellCost, Cost, Estimate, ExactOptions, ExactSearch, Outcome, Path, Pause, Visit,
};

/// [`Mode::FirstLeg`] refines this many steps, unless the route is under half of [`SHORT`].
const FIRST_LEG: u64 = 32;
/// Ends this near get a search of cells first, which gives up after `NEAR_WORK`.
const NEAR: u32 = 100;
const NEAR_WORK: u64 = 4000;
/// Portals can mislead a route by some 15 cells, however long it is. So one of up to this many
/// steps is searched again exactly.
const SHORT: u64 = 320;
/// So is one of up to this many where that shows more: if it chooses among several goals, or if
/// roads make it cheaper than `CHEAP`.
const SHORT_IF_TOUCHY: u64 = 1024;
const CHEAP: Cost = Cost::ONE.times(160);
/// [`Mode::FirstLeg`] looks no farther for a straight walk, which loads the chunks along it.
const FIRST_LEG_BEELINE: u32 = 400;

/// Plans routes. Keep one for each search that is under way: it reuses its memory.
///
/// ```
/// use nav_core::{Budget, Cell, Patch, Rect, Rules, Surface, Terrain};
/// use nav_hpa::{MemoryGraph, Planner, Route, RouteOptions, Status};
///
/// let area = Rect::new(0, 0, 499, 499);
/// let mut graph = MemoryGraph::new(Patch::new(area), Rules::default());
/// graph.fill(area, 0, Surface::of(Terrain::GROUND));
///
/// let (mut planner, mut route) = (Planner::default(), Route::default());
/// planner.start(Cell::new(0, 7), &[Cell::new(400, 7)], RouteOptions::default());
/// // A game would wait for its next frame after each pause.
/// while planner.step(&mut graph, &mut Budget::new(100), &mut route).is_err() {}
/// assert_eq!(route.status(), Status::Found);
/// assert!(route.cost() < 404.0);
/// ```
#[derive(Debug, Default)]
pub struct Planner {
    task: Task,
    stage: Stage,
    options: RouteOptions,
    from: Cell,
    /// As they were asked for.
    goals: Vec<Cell>,
    /// Those that may be reachable, or else the cells nearest to them.
    targets: Vec<Cell>,
    /// What a route to one of the targets is reported as.
    success: Status,
    /// Where the start lies. It stays two-way only if every target is so too.
    site: Option<Site>,
    estimate: Estimate,
    path: Path,
    beeline: Beeline,
    exact: ExactSearch,
    /// Whether this query has used `exact`.
    has_searched_cells: bool,
    coarse: Coarse,
    nearest: Nearest,
    refiner: Refiner,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Task {
    #[default]
    Route,
    Hops,
    Reachable,
    Nearest,
    Extend,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stage {
    #[default]
    Begin,
    /// A straight walk to a near goal, which is quicker to find than the islands.
    NearBeeline,
    Start,
    /// Sorting out the goals from number `next` on. If none is left, the answer is `failure`.
    Goals {
        next: usize,
        failure: Status,
    },
    Nearest,
    FarBeeline,
    Near {
        work_left: u64,
    },
    Exact,
    Coarse,
    Refine,
    Polish,
    Done(Status),
}

impl Planner {
    /// Sets out for whichever of `goals` is the cheapest to reach from `from`.
    pub fn start(&mut self, from: Cell, goals: &[Cell], options: RouteOptions) {
        let weight = if options.weight.is_nan() { 1.0 } else { options.weight.clamp(1.0, 10.0) };
        (self.task, self.stage, self.from) = (Task::Route, Stage::Begin, from);
        (self.options, self.success) = (RouteOptions { weight, ..options }, Status::Found);
        self.goals.clear();
        self.goals.extend_from_slice(goals);
        self.targets.clear();
        self.has_searched_cells = false;
        self.coarse.start(from, &[], Metric::Steps, Guide::default());
    }

    /// Sets out like [`start`](Self::start), but reads no cells between the two ends. The answer is
    /// the whole route as [`hops`](Route::hops) through leaves, chosen for the shortest line through
    /// their portals. Their costs are those on the grid, and `options.mode` is ignored.
    #[doc(hidden)]
    pub fn start_hops(&mut self, from: Cell, goals: &[Cell], options: RouteOptions) {
        self.start(from, goals, RouteOptions { mode: Mode::Full, ..options });
        self.task = Task::Hops;
    }

    /// Sets out to tell only whether there is a route. Labels settle that without a search, unless
    /// one-way links have a part in it.
    pub fn start_reachable(&mut self, from: Cell, to: Cell) {
        self.start(from, &[to], RouteOptions::default());
        self.task = Task::Reachable;
    }

    /// Sets out to find only the reachable cell nearest to `to`, as the route's
    /// [`goal`](Route::goal).
    pub fn start_nearest(&mut self, from: Cell, to: Cell) {
        self.start(from, &[to], RouteOptions { partial: true, ..RouteOptions::default() });
        self.task = Task::Nearest;
    }

    /// Sets out to refine at least `steps` more of a route that was planned earlier, maybe on an
    /// earlier state of the graph. The route stays usable if this is abandoned at a pause.
    pub fn start_extending(&mut self, steps: u64) {
        (self.task, self.stage) = (Task::Extend, Stage::Refine);
        self.refiner.start(steps, RouteOptions::default().weight);
    }

    /// Works on, and writes the answer to `route`.
    ///
    /// # Errors
    /// A [`Pause`], after which the next call goes on, with the same graph and route. Pauses change
    /// neither the result nor the work that is counted.
    pub fn step(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
    ) -> Result<Status, Pause> {
        if self.task == Task::Extend {
            self.success = route.status;
        }
        loop {
            let stage = self.stage;
            self.stage = match stage {
                Stage::Begin => self.begin(graph, route),
                Stage::NearBeeline if self.walk_straight(graph, budget, route)? => {
                    Stage::Done(self.success)
                }
                Stage::NearBeeline => Stage::Start,
                Stage::Start => self.find_island(graph, budget)?,
                Stage::Goals { next, failure } => {
                    self.sort_goal(graph, budget, route, next, failure)?
                }
                Stage::Nearest => {
                    self.nearest.step(graph, budget)?;
                    self.targets.clone_from(&self.nearest.ties);
                    self.success = Status::Partial;
                    self.choose_search(graph, route)?
                }
                Stage::FarBeeline if self.walk_straight(graph, budget, route)? => {
                    Stage::Done(self.success)
                }
                Stage::FarBeeline => self.start_search(graph)?,
                Stage::Near { work_left } => self.search_near(graph, budget, route, work_left)?,
                Stage::Exact => match self.search_cells(graph, budget, route)? {
                    Outcome::Found(_) => Stage::Done(self.success),
                    Outcome::OverLimit => Stage::Done(Status::OverLimit),
                    _ => self.give_up(Status::Unreachable),
                },
                Stage::Coarse => self.search_coarse(graph, budget, route)?,
                Stage::Refine => match self.refiner.step(graph, budget, route) {
                    Ok(()) => self.after_refining(route),
                    Err(Halt::Stale) => Stage::Done(Status::Stale),
                    Err(Halt::Pause(pause)) => return Err(pause),
                },
                Stage::Polish => {
                    self.search_cells(graph, budget, route)?;
                    Stage::Done(self.success)
                }
                Stage::Done(status) => {
                    if !status.has_route() && self.task != Task::Extend {
                        route.clear();
                    }
                    route.status = status;
                    return Ok(status);
                }
            };
        }
    }

    /// The portals that the latest query's coarse search expanded, each with its level.
    pub fn closed_portals(&self) -> impl Iterator<Item = (Cell, u8)> + '_ {
        self.coarse.expanded()
    }

    /// The portals that it reached but didn't expand, each with its level.
    pub fn open_portals(&self) -> impl Iterator<Item = (Cell, u8)> + '_ {
        self.coarse.frontier()
    }

    /// What its last search of cells reached, if it had one.
    pub fn visited_cells(&self) -> impl Iterator<Item = Visit> + '_ {
        self.has_searched_cells.then(|| self.exact.visits()).into_iter().flatten()
    }

    /// The bytes that the planner holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        let cells = self.exact.heap_bytes() + self.path.heap_bytes();
        cells + self.coarse.heap_bytes() + self.nearest.heap_bytes() + self.refiner.heap_bytes()
    }

    fn begin(&mut self, graph: &dyn Graph, route: &mut Route) -> Stage {
        route.clear();
        (route.goal, route.expanded) = (self.goals.first().copied().unwrap_or(self.from), 0);
        let outside = |cell: &Cell| !graph.bounds().contains(*cell);
        let no_goal = !self.goals.is_empty() && self.goals.iter().all(outside);
        match self.goals[..] {
            _ if outside(&self.from) || no_goal && !self.options.partial => {
                Stage::Done(Status::OutOfBounds)
            }
            [goal] if self.from.steps_to(goal) <= NEAR && !no_goal && self.task != Task::Hops => {
                self.beeline.start(self.from, goal);
                self.estimate.aim_in(&self.goals, graph);
                Stage::NearBeeline
            }
            _ => Stage::Start,
        }
    }

    /// Makes the beeline the route, if it is free and no link could beat it.
    fn walk_straight(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
    ) -> Result<bool, Pause> {
        let is_free = self.beeline.step(graph, budget)?;
        let cost =
            Cost::octile(self.from, self.beeline.path.end().unwrap_or(self.from), graph.min_cost());
        let is_best = is_free && cost <= self.estimate.at(self.from);
        if is_best {
            route.become_path(&self.beeline.path, cost);
        }
        Ok(is_best)
    }

    fn find_island(&mut self, graph: &mut dyn Graph, budget: &mut Budget) -> Result<Stage, Pause> {
        budget.check()?;
        self.site = site(graph, self.from)?;
        budget.spend(16);
        let failure = if self.goals.is_empty() { Status::Unreachable } else { Status::GoalBlocked };
        Ok(self
            .site
            .map_or(Stage::Done(Status::StartBlocked), |_| Stage::Goals { next: 0, failure }))
    }

    fn sort_goal(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
        next: usize,
        failure: Status,
    ) -> Result<Stage, Pause> {
        let Some(&goal) = self.goals.get(next) else {
            return if self.targets.is_empty() {
                Ok(self.give_up(failure))
            } else {
                self.choose_search(graph, route)
            };
        };
        budget.check()?;
        let there = if graph.bounds().contains(goal) { site(graph, goal)? } else { None };
        budget.spend(12);
        if let (Some(here), Some(there)) = (&mut self.site, there)
            && here.island == there.island
        {
            here.two_way &= there.two_way;
            self.targets.push(goal);
        }
        Ok(Stage::Goals { next: next + 1, failure: there.map_or(failure, |_| Status::Unreachable) })
    }

    /// No target can be reached.
    fn give_up(&mut self, failure: Status) -> Stage {
        if !self.options.partial || self.success == Status::Partial || self.goals.is_empty() {
            return Stage::Done(failure);
        }
        self.nearest.start(self.from, &self.goals);
        Stage::Nearest
    }

    fn choose_search(&mut self, graph: &mut dyn Graph, route: &mut Route) -> Result<Stage, Pause> {
        if self.task == Task::Hops {
            return Ok(self.start_coarse(graph));
        }
        if let [only] = self.targets[..]
            && self.is_sure()
            && self.task != Task::Route
        {
            route.goal = only;
            return Ok(Stage::Done(self.success));
        }
        self.estimate.aim_in(&self.targets, graph);
        let reach = if self.options.mode == Mode::FirstLeg { FIRST_LEG_BEELINE } else { u32::MAX };
        if let [only] = self.targets[..]
            && self.task == Task::Route
            && (NEAR + 1..=reach).contains(&self.from.steps_to(only))
        {
            self.beeline.start(self.from, only);
            return Ok(Stage::FarBeeline);
        }
        self.start_search(graph)
    }

    /// Whether the targets are known to be reachable. With one-way links, islands can't tell.
    fn is_sure(&self) -> bool {
        self.success == Status::Partial || self.site.is_some_and(|site| site.two_way)
    }

    fn start_search(&mut self, graph: &mut dyn Graph) -> Result<Stage, Pause> {
        if self.options.mode == Mode::Exact && self.is_sure() {
            self.start_cells(Cost::INFINITE);
            return Ok(Stage::Exact);
        }
        let nearest = self.targets.iter().copied().min_by_key(|&to| self.from.steps_to(to));
        if let Some(to) = nearest.filter(|&to| self.from.steps_to(to) <= NEAR) {
            let rate = graph.cost(self.from)?.max(graph.cost(to)?).unwrap_or(CellCost::GROUND);
            let allowance = Cost::octile(self.from, self.from.offset(24, 0), rate);
            self.start_cells((Cost::octile(self.from, to, rate) + allowance).times(2));
            return Ok(Stage::Near { work_left: NEAR_WORK });
        }
        Ok(self.start_coarse(graph))
    }

    fn start_cells(&mut self, max_cost: Cost) {
        let mut options = ExactOptions::default();
        (options.max_cost, options.max_bytes) = (max_cost, self.options.max_bytes);
        self.exact.start(self.from, &self.targets, options);
        self.has_searched_cells = true;
    }

    fn search_cells(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
    ) -> Result<Outcome, Pause> {
        let outcome = self.exact.step(graph, budget, &mut self.path)?;
        route.expanded += self.exact.expanded();
        if let Outcome::Found(cost) = outcome {
            route.become_path(&self.path, cost);
        }
        Ok(outcome)
    }

    fn search_near(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
        work_left: u64,
    ) -> Result<Stage, Pause> {
        let mut share = Budget::new(budget.left().min(work_left));
        let outcome = self.search_cells(graph, &mut share, route);
        budget.spend(share.spent());
        match (outcome, work_left.saturating_sub(share.spent())) {
            (Ok(Outcome::Found(_)), _) => Ok(Stage::Done(self.success)),
            (Ok(_), _) => Ok(self.start_coarse(graph)),
            (Err(Pause::Budget), 0) => {
                route.expanded += self.exact.expanded();
                Ok(self.start_coarse(graph))
            }
            (Err(pause), work_left) => {
                self.stage = Stage::Near { work_left };
                Err(pause)
            }
        }
    }

    fn start_coarse(&mut self, graph: &dyn Graph) -> Stage {
        self.coarse.scope.around(&graph.layout(), self.from, &self.targets);
        let metric = if self.task == Task::Hops { Metric::AnyAngle } else { Metric::Steps };
        self.coarse.start(self.from, &self.targets, metric, Guide::Weight(self.options.weight));
        Stage::Coarse
    }

    fn search_coarse(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
    ) -> Result<Stage, Pause> {
        self.coarse.step(graph, budget)?;
        route.expanded += self.coarse.expanded().len() as u64;
        self.coarse.trace(&mut route.hops);
        let Some(last) = route.hops.last() else { return Ok(self.give_up(Status::Unreachable)) };
        route.goal = last.to;
        if self.task == Task::Hops {
            self.refiner.start_hops(self.options.weight);
            return Ok(Stage::Refine);
        }
        if self.task != Task::Route {
            route.hops.clear();
            return Ok(Stage::Done(self.success));
        }
        if self.options.mode == Mode::Exact {
            self.start_cells(Cost::INFINITE);
            return Ok(Stage::Exact);
        }
        route.path.restart(self.from);
        route.tail.restart(self.from);
        let span: u64 = route.hops.iter().map(|hop| u64::from(hop.from.steps_to(hop.next))).sum();
        let is_whole = self.options.mode != Mode::FirstLeg || span <= SHORT / 2;
        let steps = if is_whole { u64::MAX } else { FIRST_LEG };
        self.refiner.start(steps, self.options.weight);
        Ok(Stage::Refine)
    }

    fn after_refining(&mut self, route: &Route) -> Stage {
        let is_touchy = self.targets.len() > 1 || route.refined_cost < CHEAP;
        let most = if is_touchy { SHORT_IF_TOUCHY } else { SHORT };
        let is_short =
            self.task == Task::Route && route.is_complete() && route.path.steps() <= most;
        if is_short && route.refined_cost > self.estimate.at(self.from) {
            self.start_cells(route.refined_cost);
            return Stage::Polish;
        }
        Stage::Done(self.success)
    }
}
