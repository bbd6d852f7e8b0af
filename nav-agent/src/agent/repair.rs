//! Mending a leg with D* Lite, inside the agent's two active chunks.

use super::AgentEventKind;
use super::body::Agent;
use super::lay::{drop_front, segment_cost};
use super::routes::Purpose;
use super::shared::Shared;
use crate::context::Context;
use nav_core::{Budget, Cell, Cost, Exit, Leaf, Pause, Rect};
use nav_stream::Reader;

/// A window holds the leaves within this many cells of the leg.
pub(super) const WINDOW_MARGIN: i32 = 8;
/// Costs along marks are interpolated, so they are known no better than this.
pub(super) const COST_NOISE: f64 = 1.5;
/// What a step onto a shunned cell costs extra.
const SHUNNING_TOLL: Cost = Cost::ONE.times(50);
/// The search gets this much work in each turn, though getting ready has spent the budget.
const MIN_TURN: u64 = 64;
/// How many windows are kept for reuse, and how many pages for each.
const SPARE_WINDOWS: usize = 64;
const SPARE_PAGES: usize = 6;

/// The part of a leg that lies ahead of an agent and inside its active chunks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    /// Steps of the leg.
    first: u64,
    last: u64,
    end: Cell,
    /// The chunk that it stands in, and the next on its way if that is another.
    pub chunks: [Rect; 2],
}

impl Agent {
    pub(super) fn stretch(&self, chunk_size: u32) -> Stretch {
        let mask = !(chunk_size as i32 - 1);
        let chunk =
            |at: Cell| Rect::sized(Cell::new(at.x & mask, at.y & mask), chunk_size, chunk_size);
        let (first, here) = (self.way.step_near(self.cell), chunk(self.cell));
        let mut stretch = Stretch { first, last: first, end: self.cell, chunks: [here; 2] };
        for (step, cell) in (0..).zip(self.way.leg.cells()).skip(first as usize) {
            if stretch.chunks[1] == here {
                stretch.chunks[1] = chunk(cell);
            } else if !stretch.chunks.contains(&chunk(cell)) {
                break;
            }
            (stretch.last, stretch.end) = (step, cell);
        }
        stretch
    }

    pub(super) fn close_window(&mut self, shared: &mut Shared) {
        let (Some(mut window), tools) = (self.window.take(), &mut shared.tools) else { return };
        window.release(&mut tools.pages);
        tools.pages.shrink_to(SPARE_WINDOWS * SPARE_PAGES);
        if tools.windows.len() < SPARE_WINDOWS {
            tools.windows.push(window);
        }
    }

    /// Brings the window's search up to date. The agent takes its path if the old marks are cut or
    /// dearer, or if it is a real shortcut. It goes to the coarse level if the window has no way
    /// out, or only a much dearer one.
    pub(super) fn repair(
        &mut self,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let stretch = self.stretch(context.world().chunk_size());
        let grid = context.graph(self.profile);
        let is_harmed = self.is_harmed(grid, budget)?;
        let new_goal =
            self.goal.filter(|&goal| self.way.is_last && self.way.leg.end() != Some(goal));
        let must_change = is_harmed || new_goal.is_some() || self.crosses_shunned(shared.now);
        if !is_harmed {
            self.way.safe = self.way.marks.len();
        }

        let before = self.way.remaining(self.position);
        let after = self.search_window(stretch, new_goal, shared, grid, budget)?;
        let is_shortcut = after.is_some_and(|cost| cost < before - COST_NOISE);
        if !(must_change || is_shortcut && self.temper.is_calm(shared.now)) {
            return Ok(());
        }
        let (Some(after), true) =
            (after, after.is_some() && self.lay(grid, &mut shared.tools, budget)?)
        else {
            match is_harmed {
                true => self.ask_anew(Purpose::Mend, shared),
                false => self.ask(Purpose::Order, shared),
            }
            return Ok(());
        };
        if is_harmed || !must_change {
            self.temper.note_reroute(after - before, shared.now);
            shared.tell(self.id, AgentEventKind::Rerouted { remaining: after });
        }
        if is_harmed && after > before + COST_NOISE / 2.0 {
            self.ask(Purpose::Detour, shared);
        }
        Ok(())
    }

    /// Whether a mark that a commit put in doubt is now out of reach, or dearer to reach.
    fn is_harmed(&self, grid: &mut Reader, budget: &mut Budget) -> Result<bool, Pause> {
        let way = &self.way;
        for (index, mark) in way.marks.iter().enumerate().skip(way.safe.max(way.next)) {
            let from = &way.marks[index.saturating_sub(1)];
            let cost = segment_cost(grid, from, mark, self.clearance(), budget)?;
            // What lies behind the agent may be blocked. A stray one has to look for itself anyway.
            let is_open = match index == way.next && mark.link.is_none() && !self.is_astray {
                true => self.sees(mark, self.clearance(), grid, budget)?.is_some(),
                false => cost.is_some(),
            };
            if !is_open || index > 0 && cost.is_some_and(|cost| cost > mark.cost + 1e-6) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Drafts the cheapest path to the end of `stretch`, and the rest of the leg after it. The
    /// answer is the cost to the goal.
    fn search_window(
        &mut self,
        stretch: Stretch,
        new_goal: Option<Cell>,
        shared: &mut Shared,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Option<f64>, Pause> {
        let (tools, leg) = (&mut shared.tools, &self.way.leg);
        let [scrap, rest] = &mut tools.spare;
        rest.clone_from(leg);
        drop_front(rest, stretch.last, scrap);
        if let Some(goal) = new_goal {
            rest.restart(goal);
        }
        let Some(onward) = rest.cost(grid)? else { return Ok(None) };
        let onward = onward + Cost::from_f64(self.way.beyond);
        let exit = Exit { cell: new_goal.unwrap_or(stretch.end), cost: onward };
        budget.spend(20 + leg.steps() / 2);

        let search = self.window.get_or_insert_with(|| tools.windows.pop().unwrap_or_default());
        let is_active = |leaf: &Leaf| stretch.chunks.iter().any(|it| it.contains(leaf.origin()));
        let cells = || {
            let ahead = leg.cells().take(stretch.last as usize + 1).skip(stretch.first as usize);
            ahead.chain([self.cell, exit.cell])
        };
        if search.window().iter().all(is_active)
            && cells().all(|it| search.window().contains(&it.leaf()))
        {
            search.move_to(self.cell);
            // With one exit, a seed that is out of date changes no choice, and a new one all costs.
            if search.exits()[0].cell != exit.cell {
                search.set_exits(&[exit]);
            }
        } else {
            tools.leaves.clear();
            for leaf in cells().flat_map(|cell| Rect::from(cell).grown(WINDOW_MARGIN).leaves()) {
                if is_active(&leaf) && !tools.leaves.contains(&leaf) {
                    tools.leaves.push(leaf);
                }
            }
            search.start(tools.leaves.iter().copied(), self.cell, &[exit], &mut tools.pages);
        }
        search.set_toll(self.progress.shunned.map(|(area, _)| (area, SHUNNING_TOLL)));

        let (expanded, mut share) = (search.expanded(), Budget::new(budget.left().max(MIN_TURN)));
        let cost = search.step(grid, &mut tools.pages, &mut share);
        budget.spend(share.spent());
        shared.dstar_expanded += search.expanded() - expanded;
        let (Some(cost), Some(reached)) = (cost?, search.path(grid, &mut tools.draft)?) else {
            return Ok(None);
        };
        tools.draft.follow(rest.waypoints());
        Ok(Some((cost - reached.cost + onward).to_f64()))
    }
}
