//! Mending a corridor with D* Lite, inside the agent's two active chunks.

use super::corridor::drop_front;
use super::follower::{Follower, Scratch, Work};
use super::pull::segment_cost;
use super::window::active_chunks;
use crate::agent::cells::straight_cost;
use crate::agent::paths::Reason;
use crate::agent::roster::Agent;
use crate::agent::tuning::{COST_NOISE, LEG_STEPS, LOCAL_REACH, PENALTY_COST};
use crate::history::{Change, Journey};
use nav_core::{Budget, Cost, Pause, Rect};
use nav_hpa::Status;

/// The search gets this much work in each turn, though getting ready has spent the budget.
const MIN_TURN: u64 = 64;

impl Follower {
    /// Puts the corners near a change in doubt at once, so that nobody walks into a new wall.
    #[inline]
    pub(super) fn notice(&mut self, agent: Agent, change: &Change) {
        let (corridor, position) = (&mut self.corridor, agent.pose.position);
        let Some(last) = corridor.corners.last().map(|corner| corner.cell) else { return };
        let reach = corridor.bounds.union(Rect::from(agent.pose.cell)).grown(LOCAL_REACH);
        let mut is_near = false;
        for &area in change.areas(agent.grid.profile) {
            self.window.iter_mut().for_each(|window| window.search.changed(area));
            if reach.intersection(area).is_none()
                || corridor.first_touching(position, area.grown(LOCAL_REACH)).is_none()
            {
                continue;
            }
            is_near = true;
            // A cell bears on the moves beside it, and the body reaches into the cells beyond.
            if let Some(index) = corridor.first_touching(position, area.grown(2)) {
                (corridor.safe, self.needs.repair) = (corridor.safe.min(index), true);
            }
        }
        if is_near && corridor.cells.start().is_some() {
            let ahead =
                corridor.remaining(position).unwrap_or(0.0) - corridor.beyond.unwrap_or(0.0);
            let journey = Journey {
                profile: agent.grid.profile,
                from: agent.pose.cell,
                to: last,
                cost: ahead - COST_NOISE,
            };
            self.needs.shorten |= change.may_improve(journey, Status::Found);
            self.needs.repair |= self.needs.shorten;
        }
    }

    /// Takes the window's cheapest path if the old corners are cut or dearer, or if it is a real
    /// shortcut. It leaves the matter to a new route if the window has no way out, or only a much
    /// dearer one. The answer is the new cost to the goal, if the game is to hear of it.
    pub(super) fn repair(&mut self, work: &mut Work) -> Result<Option<f64>, Pause> {
        let (agent, position) = (work.agent, work.agent.pose.position);
        let is_harmed = self.is_harmed(work)?;
        if !is_harmed {
            self.corridor.safe = self.corridor.corners.len();
        }
        let must_change = is_harmed || self.crosses_penalty(position);
        if !(must_change || self.needs.shorten && work.paths.may_take_shortcut(agent)) {
            return Ok(None);
        } else if self.corridor.cells.start().is_none() {
            self.clear(work.scratch);
            self.needs.retarget = true;
            return Ok(None);
        }
        let mut found = self.search_held(work)?;
        if found.is_none() && self.open_window(work)? {
            found = self.search_held(work)?;
        }
        let Some(before) = self.corridor.remaining(position) else { return Ok(None) };
        match found {
            Some(after) if (must_change || after < before - COST_NOISE) && self.pull(work)? => {
                if is_harmed && after > before + COST_NOISE / 2.0 {
                    work.paths.request(agent.slot, Reason::Detour);
                }
                let is_news = is_harmed || !must_change;
                if is_news {
                    work.paths.note_reroute(agent, after - before);
                }
                return Ok(is_news.then_some(after));
            }
            _ if is_harmed => self.replan(work, Reason::Cut),
            _ => self.penalty.iter_mut().for_each(|it| it.is_unavoidable |= must_change),
        }
        Ok(None)
    }

    /// Whether a corner that a commit put in doubt is now out of reach, or dearer to reach.
    fn is_harmed(&self, work: &mut Work) -> Result<bool, Pause> {
        let (corridor, agent, grid) = (&self.corridor, work.agent, work.grids.get(work.agent.grid));
        let is_on_path = self.on_path == Some(agent.pose.position);
        for (index, corner) in
            corridor.corners.iter().enumerate().skip(corridor.safe.max(corridor.next))
        {
            let from = &corridor.corners[index.saturating_sub(1)];
            let cost = segment_cost(grid, from, corner, agent.clearance(), work.budget)?;
            // What lies behind the agent may be blocked. Off its path, it looks for itself anyway.
            let ends = [agent.place(), corner.place()];
            let is_open = match index == corridor.next && corner.link.is_none() && is_on_path {
                true => straight_cost(grid, ends, agent.clearance(), work.budget)?.is_some(),
                false => cost.is_some(),
            };
            if !is_open || index > 0 && cost.is_some_and(|cost| cost > corner.cost + 1e-6) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Replaces the window, unless the one that it has was opened for this repair.
    fn open_window(&mut self, work: &mut Work) -> Result<bool, Pause> {
        if self.needs.has_new_window {
            return Ok(false);
        }
        let cell = work.agent.pose.cell;
        // A window lasts longest, and has the most exits, if the corridor goes on beyond it.
        if self.corridor.cells.steps() - self.corridor.step_near(cell) < LEG_STEPS {
            self.extend(work)?;
        }
        let Scratch { windows, spare, .. } = work.scratch;
        windows.close(&mut self.window);
        if !self.corridor.is_empty() {
            let chunks = active_chunks(&self.corridor, cell, work.grids.world.chunk_size());
            let grid = work.grids.get(work.agent.grid);
            self.window = Some(windows.open(
                &self.corridor,
                (cell, chunks),
                self.penalties(),
                spare,
                grid,
                work.budget,
            )?);
            self.needs.has_new_window = true;
        }
        Ok(self.window.is_some())
    }

    /// Drafts the cheapest path through the window that it holds, and the rest of the corridor
    /// after it. The answer is the cost to the goal, if all of that is legal.
    fn search_held(&mut self, work: &mut Work) -> Result<Option<f64>, Pause> {
        let Scratch { draft, spare: [rest, walk], windows, .. } = work.scratch;
        let (corridor, cell) = (&self.corridor, work.agent.pose.cell);
        let Some(window) =
            self.window.as_mut().filter(|it| it.search.window().contains(&cell.leaf()))
        else {
            return Ok(None);
        };
        let mut ahead = (0..).zip(corridor.cells.cells()).skip(corridor.step_near(cell) as usize);
        let Some((step, _)) = ahead.find(|&(_, on)| on == window.rejoin) else { return Ok(None) };
        rest.clone_from(&corridor.cells);
        drop_front(rest, step, walk);
        let grid = work.grids.get(work.agent.grid);
        if rest.cost(grid)?.is_none() {
            return Ok(None);
        }
        let (search, toll) = (&mut window.search, Cost::ONE.times(PENALTY_COST));
        search.move_to(cell);
        search.set_tolls(self.penalty.as_ref().map_or(&[], |penalty| &penalty.areas), toll);
        let (expanded, mut share) =
            (search.expanded(), Budget::new(work.budget.left().max(MIN_TURN)));
        let priced = search.step(grid, &mut windows.pages, &mut share);
        work.budget.spend(share.spent() + 20 + corridor.cells.steps() / 4);
        windows.expanded += search.expanded() - expanded;
        let (Some(priced), Some(exit)) = (priced?, search.path(grid, draft)?) else {
            return Ok(None);
        };
        window.walk_from(exit.cell, walk);
        draft.follow(walk.waypoints());
        let Some(local) = draft.cost(grid)? else { return Ok(None) };
        draft.follow(rest.waypoints());
        self.penalty.iter_mut().for_each(|it| it.is_unavoidable = priced >= local + toll);
        Ok(rest
            .cost(grid)?
            .map(|onward| (local + onward).to_f64() + corridor.beyond.unwrap_or(0.0)))
    }
}
