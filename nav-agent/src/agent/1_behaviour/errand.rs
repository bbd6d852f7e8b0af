//! Orders in the engine's coordinates. Each is carried out as one goal after another: the floor
//! under its point, the nearest place if no way leads there, the next point of a patrol.

use super::flee::Flight;
use crate::agent::floor::{self, Spot};
use crate::agent::order::{Order, Target};
use crate::agent::roster::Agent;
use crate::agent::search::PinnedSearch;
use crate::agent::slots::{Column, Slot, SlotQueue, SlotSet};
use crate::grids::Grids;
use nav_core::{Budget, Cell, Grid, Pause, Point};
use nav_hpa::{Mode, Route};

/// What finding the floor under one point costs, in units of work.
const LOCATE_WORK: u64 = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stage {
    /// Its goal is the errand's spot.
    Heading,
    /// Its goal is the reachable cell nearest to that.
    Nearing,
    /// It has got as near as it can, in this cell, and waits for a way to open.
    Stranded(Cell),
    /// It takes its last step and turns.
    Settling,
    /// It stands at a point of its patrol until this time.
    Pausing(f64),
    /// It has come to rest here, which may be short of its spot or beside it.
    Done(Point),
}

/// Work that waits for room in the budget. A later variant overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Job {
    /// Find the reachable cell nearest to its spot.
    Approach,
    /// Find its spot.
    Locate,
}

#[derive(Debug)]
pub(crate) struct Errand {
    pub order: Order,
    /// Which of the order's points it heads for.
    pub leg: usize,
    /// Where that is. A chaser has none.
    pub spot: Option<Spot>,
    pub stage: Stage,
    pub job: Option<Job>,
}

impl Errand {
    /// Whether the agent has work left that its goal doesn't show.
    pub(crate) fn is_busy(&self) -> bool {
        self.job.is_some() || matches!(self.stage, Stage::Settling | Stage::Pausing(_))
    }

    pub(crate) fn is_short(&self) -> bool {
        matches!(self.stage, Stage::Nearing | Stage::Stranded(_))
    }

    pub(crate) fn is_under_way(&self) -> bool {
        self.stage == Stage::Heading || self.is_short()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Errands {
    rows: Column<Option<Box<Errand>>>,
    pub all: SlotSet,
    pub pausing: SlotSet,
    /// Those that make do with the nearest place, for whom a commit may open a way.
    pub short: SlotSet,
    pub queue: SlotQueue,
    search: PinnedSearch,
    answer: Route,
    flight: Flight,
    /// The spots of the points that one agent is choosing from.
    choice: (Option<Slot>, Vec<Spot>),
}

impl Errands {
    /// Ends an agent's errand, if it has one.
    pub(crate) fn reset(&mut self, slot: Slot) {
        self.rows.reset(slot);
        for set in [&mut self.all, &mut self.pausing, &mut self.short] {
            set.set(slot, false);
        }
        self.abandon(slot);
    }

    pub(crate) fn begin(&mut self, slot: Slot, order: Order) {
        self.reset(slot);
        self.rows[slot] =
            Some(Box::new(Errand { order, leg: 0, spot: None, stage: Stage::Heading, job: None }));
        self.all.set(slot, true);
    }

    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> Option<&Errand> {
        self.rows[slot].as_deref()
    }

    pub(crate) fn get_mut(&mut self, slot: Slot) -> Option<&mut Errand> {
        self.rows[slot].as_deref_mut()
    }

    pub(crate) fn set_stage(&mut self, slot: Slot, stage: Stage) {
        let Some(errand) = self.get_mut(slot) else { return };
        errand.stage = stage;
        self.pausing.set(slot, matches!(stage, Stage::Pausing(_)));
        self.short.set(slot, matches!(stage, Stage::Nearing | Stage::Stranded(_)));
    }

    /// Queues a job. One that is half done goes on, so a busy world can't keep it from ending.
    pub(crate) fn need(&mut self, slot: Slot, job: Job) {
        let Some(errand) = self.get_mut(slot).filter(|it| it.job < Some(job)) else { return };
        errand.job = Some(job);
        self.abandon(slot);
        self.queue.push(slot);
    }

    /// Forgets the half-done search of an agent that is no longer where or what it was.
    pub(crate) fn abandon(&mut self, slot: Slot) {
        self.search.abandon(slot);
        self.flight.abandon(slot);
        self.choice.0.take_if(|owner| *owner == slot);
    }

    /// Where the errand leads now; none for a chase.
    pub(crate) fn locate(
        &mut self,
        agent: Agent,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<Option<Spot>, Pause> {
        let Some(errand) = self.rows[agent.slot].as_deref_mut() else { return Ok(None) };
        let locate = |point, grids: &mut Grids, budget: &mut Budget| {
            budget.check()?;
            let grid = grids.get(agent.grid);
            let spot = floor::locate(grid, point, agent.options)?;
            budget.spend(LOCATE_WORK);
            Ok(spot.unwrap_or_else(|| floor::nowhere(grid, point)))
        };
        Ok(Some(match &errand.order.target {
            Target::Agent(_) => return Ok(None),
            Target::Point(point) => locate(*point, grids, budget)?,
            Target::Patrol { points, .. } => locate(points[errand.leg], grids, budget)?,
            Target::Away { from, distance } => {
                let grid = grids.get(agent.grid);
                let spec = grid.snapshot().spec();
                let unit = spec.cell_size * spec.space.units_per_metre;
                let threat = (spec.transform().to_point(*from), distance / unit);
                self.flight.step(agent, threat, grid, budget)?.into()
            }
            Target::Nearest(points) => {
                let (owner, spots) = &mut self.choice;
                if owner.replace(agent.slot) != Some(agent.slot) {
                    spots.clear();
                }
                while let Some(&point) = points.get(spots.len()) {
                    spots.push(locate(point, grids, budget)?);
                }
                let status = self.search.step(agent, grids, &mut self.answer, budget, |it| {
                    let cells = Vec::from_iter(spots.iter().map(|spot| spot.body.cell));
                    it.start(agent.start(), &cells, Mode::FirstLeg.into());
                })?;
                // If none can be reached, it makes for the one that looks nearest.
                let end = if status.has_route() { self.answer.goal() } else { agent.start() };
                let gap = |spot: &Spot| (spot.body.cell != end, spot.body.cell.steps_to(end));
                *owner = None;
                errand.leg = (0..spots.len()).min_by_key(|&it| gap(&spots[it])).unwrap_or(0);
                spots[errand.leg]
            }
        }))
    }

    /// The cell nearest to `to` that an agent can walk to.
    pub(crate) fn approach(
        &mut self,
        agent: Agent,
        to: Cell,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<Cell, Pause> {
        let (from, to) = (agent.start(), grids.get(agent.grid).bounds().nearest(to));
        let status = self
            .search
            .step(agent, grids, &mut self.answer, budget, |it| it.start_nearest(from, to))?;
        Ok(if status.has_route() { self.answer.goal() } else { from })
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let searches = self.search.heap_bytes() + self.flight.heap_bytes();
        self.rows.heap_bytes() + self.all.len() * size_of::<Errand>() + searches
    }
}
