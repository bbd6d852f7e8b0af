//! Stage 3 turns routes into corridors, keeps those legal as the world changes, and says in each
//! step where an agent would go if it were alone.
//!
//! An agent walks only to corners that were checked against the world as it is. Work that searches
//! waits in a queue for room in the budget; a step itself only casts a few rays.

mod corridor;
mod follower;
mod outline;
mod pull;
mod repair;
mod spread;
mod steer;
mod stops;
mod window;

use super::behaviour::Goal;
use super::paths::{Paths, Reason};
use super::roster::{Agent, Mover, Place};
use super::slots::{Column, Slot, SlotQueue, Sparse};
use super::tuning::{LOCAL_REACH, LOOKAHEAD, MAX_BLOCKERS, PENALTY_TIME};
use crate::grids::Grids;
use crate::history::Change;
pub(crate) use corridor::{Corner, Corridor};
use follower::{Follower, Needs, Scratch, Work};
use nav_core::{Budget, Cell, DStar, LinkId, Pause, Rect};
pub(crate) use outline::{Drift, Outline};
pub(crate) use steer::{Company, Intent, TimeStep};

#[derive(Debug, Default)]
pub(crate) struct Follow {
    /// A simulated agent has the one, and a distant agent the other.
    rows: Sparse<Follower>,
    outlines: Column<Outline>,
    outline_bytes: usize,
    /// Those that have needs. One whose work is paused stays in front.
    pub queue: SlotQueue,
    scratch: Scratch,
}

/// What is known of an agent.
impl Follow {
    #[inline]
    pub(crate) fn corridor(&self, slot: Slot) -> &Corridor {
        &self.rows[slot].corridor
    }

    #[inline]
    pub(crate) fn outline(&self, slot: Slot) -> &Outline {
        &self.outlines[slot]
    }

    /// Whether it has a corridor or an outline.
    pub(crate) fn has_way(&self, slot: Slot) -> bool {
        !self.corridor(slot).is_empty() || !self.outline(slot).is_empty()
    }

    /// The estimated cost to its goal, if it has a way there.
    pub(crate) fn remaining(&self, agent: Agent) -> Option<f64> {
        match agent.is_distant() {
            true => self.outline(agent.slot).remaining(agent.pose.position),
            false => self.corridor(agent.slot).remaining(agent.pose.position),
        }
    }

    /// The way to where it stops: zero once it has reached `goal`.
    #[inline]
    pub(crate) fn distance_left(&self, agent: Agent, goal: &Goal) -> f64 {
        self.rows[agent.slot].distance_left(agent, goal, agent.pose.position)
    }

    /// The cells that it has gained along its corridors, counted from no particular point. Moving
    /// changes this, but a new goal or way doesn't.
    #[inline]
    pub(crate) fn odometer(&self, agent: Agent) -> f64 {
        let row = &self.rows[agent.slot];
        row.lengthened - row.corridor.length_ahead(agent.pose.position)
    }

    #[inline]
    pub(crate) fn warm_row(&self, slot: Slot) {
        crate::cache_hint::warm(&self.rows[slot]);
    }

    /// Asks for the memory of the corners that its next step reads.
    #[inline]
    pub(crate) fn warm(&self, slot: Slot) {
        let corridor = self.corridor(slot);
        corridor
            .corners
            .iter()
            .skip(corridor.next.saturating_sub(1))
            .take(2)
            .for_each(crate::cache_hint::warm);
    }

    #[inline]
    pub(crate) fn is_at_link(&self, slot: Slot) -> bool {
        self.corridor(slot).ahead().first().is_some_and(|corner| corner.link.is_some())
    }

    /// Both ends of the link that it has come to, or whose start is within `reach`.
    #[inline]
    pub(crate) fn link_ahead(&self, agent: Agent, reach: f64) -> Option<[Corner; 2]> {
        let corridor = self.corridor(agent.slot);
        match corridor.ahead() {
            [to, ..] if to.link.is_some() => Some([corridor.corners[corridor.next - 1], *to]),
            [from, to, ..]
                if to.link.is_some() && from.at.distance(agent.pose.position) < reach =>
            {
                Some([*from, *to])
            }
            _ => None,
        }
    }

    /// Whether its corridor leads through a penalty area for want of another way.
    pub(crate) fn has_no_way_round(&self, slot: Slot) -> bool {
        self.rows[slot]
            .penalty
            .as_ref()
            .is_some_and(|penalty| penalty.is_unavoidable || penalty.is_futile)
    }

    pub(crate) fn search(&self, slot: Slot) -> Option<&DStar> {
        self.rows[slot].window.as_ref().map(|window| &window.search)
    }

    pub(crate) fn active_chunks(&self, agent: Agent, side: u32) -> Option<[Rect; 2]> {
        let (row, cell) = (&self.rows[agent.slot], agent.pose.cell);
        let held = row.window.as_ref().map(|window| window.chunks);
        let held = held.filter(|chunks| chunks.iter().any(|chunk| chunk.contains(cell)));
        let is_under_way = !agent.is_distant() && !row.corridor.is_empty();
        is_under_way
            .then(|| held.unwrap_or_else(|| window::active_chunks(&row.corridor, cell, side)))
    }

    pub(crate) fn dstar_expanded(&self) -> u64 {
        self.scratch.windows.expanded
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let Scratch { joiner, smoother, windows, .. } = &self.scratch;
        let ways = self.rows.heap_bytes() + self.outlines.heap_bytes() + self.outline_bytes;
        ways + joiner.heap_bytes() + smoother.heap_bytes() + windows.heap_bytes()
    }

    pub(crate) fn heap_bytes_of(&self, slot: Slot) -> usize {
        let row = &self.rows[slot];
        row.corridor.heap_bytes() + row.window.as_ref().map_or(0, |window| window.heap_bytes())
    }
}

/// What happens to an agent.
impl Follow {
    pub(crate) fn reset(&mut self, slot: Slot) {
        self.rows.reset(slot);
        self.outline_bytes -= self.outlines.reset(slot).heap_bytes();
    }

    /// Has it stand still.
    pub(crate) fn clear(&mut self, slot: Slot) {
        self.rows.get_mut(slot).into_iter().for_each(|row| row.clear(&mut self.scratch));
        self.outlines[slot].clear();
    }

    /// Has it take on the route that it was just given.
    pub(crate) fn adopt(&mut self, agent: Agent, paths: &Paths, grids: &Grids) {
        if agent.is_distant() {
            self.clear(agent.slot);
            self.draw_outline(agent, paths, grids);
        } else {
            self.need(agent.slot, |needs| needs.adopt = true);
        }
    }

    /// Follows a goal that has moved. The agent walks on meanwhile.
    pub(crate) fn retarget(&mut self, agent: Agent, goal: &Goal, paths: &mut Paths) {
        let row = &self.rows[agent.slot];
        let is_near = |end: Cell| end.steps_to(goal.place.cell) <= LOCAL_REACH as u32;
        if agent.is_distant() {
            paths.retarget(agent, goal, self.outline(agent.slot).next().is_some());
        } else if goal.is_moving() || row.corridor.end().is_some_and(|end| is_near(end.cell)) {
            self.need(agent.slot, |needs| needs.retarget = true);
        } else {
            paths.retarget(agent, goal, row.needs.adopt || row.corridor.beyond.is_some());
        }
    }

    #[inline]
    pub(crate) fn notice(&mut self, agent: Agent, change: &Change) {
        if let Some(row) = self.rows.get_mut(agent.slot) {
            row.notice(agent, change);
            self.need(agent.slot, |_| {});
        }
    }

    /// Has it keep off `areas` for a while, where there is a way round. The answer is until when.
    pub(crate) fn penalise(&mut self, agent: Agent, areas: &[Rect]) -> f64 {
        let row = &mut self.rows[agent.slot];
        let penalty = row.penalty.get_or_insert_default();
        penalty.areas.retain(|area| !areas.contains(area));
        penalty.areas.extend(areas);
        penalty.areas.drain(..penalty.areas.len().saturating_sub(MAX_BLOCKERS));
        penalty.until = agent.now + PENALTY_TIME;
        let is_inside = |end: Place| areas.iter().any(|area| area.contains(end.cell));
        let is_crossed =
            |&area: &Rect| row.corridor.first_touching(agent.pose.position, area).is_some();
        penalty.is_futile =
            row.corridor.end().is_some_and(is_inside) || !areas.iter().any(is_crossed);
        // The window has to take in the way round.
        self.scratch.windows.close(&mut row.window);
        self.need(agent.slot, |needs| needs.repair = true);
        agent.now + PENALTY_TIME
    }

    /// Takes note that it has come out at the far end of `link`.
    pub(crate) fn land(&mut self, agent: Agent, link: LinkId) {
        let row = &mut self.rows[agent.slot];
        let mut ahead = row.corridor.corners.iter().skip(row.corridor.next).take(2);
        if let Some(passed) =
            ahead.position(|it| it.link == Some(link) && it.cell == agent.pose.cell)
        {
            row.corridor.next += passed + 1;
            (row.corridor.safe, row.on_path) =
                (row.corridor.safe.max(row.corridor.next), Some(agent.pose.position));
        }
        self.need(agent.slot, |_| {});
    }

    /// Swaps the corridor of an agent that has become distant for an outline, if it `has_goal`.
    pub(crate) fn coarsen(
        &mut self,
        agent: Agent,
        has_goal: bool,
        paths: &mut Paths,
        grids: &Grids,
    ) {
        let (slot, Follower { corridor, needs, .. }) = (agent.slot, &self.rows[agent.slot]);
        let is_sound = !needs.adopt && corridor.safe == corridor.corners.len();
        if is_sound && !corridor.is_empty() && paths.route(slot).is_some() && !paths.is_led(slot) {
            self.draw_outline(agent, paths, grids);
        } else {
            self.clear(slot);
            if has_goal && !paths.is_unreachable(slot) {
                paths.replan(agent, Reason::Order);
            }
        }
        self.rows.get_mut(slot).into_iter().for_each(|row| row.penalty = None);
    }

    fn draw_outline(&mut self, agent: Agent, paths: &Paths, grids: &Grids) {
        let (corridor, slot) = (&self.rows[agent.slot].corridor, agent.slot);
        let rest = paths.route(slot).filter(|_| corridor.end().is_none());
        let rest = rest.map(|route| (route, paths.untaken_cost(slot)));
        let Some(profile) = grids.snapshot().profile(agent.grid.profile) else { return };
        let outline = &mut self.outlines[slot];
        self.outline_bytes -= outline.heap_bytes();
        outline.draw(agent, profile, corridor, rest, &mut self.scratch.bytes);
        self.outline_bytes += outline.heap_bytes();
        self.rows.get_mut(slot).into_iter().for_each(|row| row.clear(&mut self.scratch));
    }

    /// Gives back the memory of a distant agent's corridor.
    #[inline]
    pub(crate) fn shelve(&mut self, slot: Slot) {
        if self.rows.get(slot).is_some() {
            self.rows.reset(slot);
        }
    }

    #[inline]
    fn need(&mut self, slot: Slot, set: impl FnOnce(&mut Needs)) {
        set(&mut self.rows[slot].needs);
        if self.rows[slot].needs != Needs::default() {
            self.queue.push(slot);
        }
    }
}

/// Work and steps.
impl Follow {
    /// Sees to an agent's needs; on a link they wait until it lands. `rerouted` hears the new cost
    /// to the goal whenever a change has put it on another way.
    pub(crate) fn work(
        &mut self,
        (agent, goal): (Agent, &Goal),
        paths: &mut Paths,
        grids: &mut Grids,
        budget: &mut Budget,
        mut rerouted: impl FnMut(f64),
    ) -> Result<(), Pause> {
        let Some(row) = self.rows.get_mut(agent.slot) else { return Ok(()) };
        let work = &mut Work { agent, goal, paths, scratch: &mut self.scratch, grids, budget };
        while agent.crossing().is_none() && row.needs != Needs::default() {
            work.budget.check()?;
            let (needs, before) = (row.needs, row.corridor.length_ahead(agent.pose.position));
            if needs.adopt {
                row.adopt(work)?;
                (row.needs.adopt, row.needs.extend) = (false, false);
            } else if needs.repair {
                row.repair(work)?.into_iter().for_each(&mut rerouted);
                (row.needs.repair, row.needs.shorten, row.needs.has_new_window) =
                    (false, false, false);
            } else if needs.rejoin && row.corridor.cells.start().is_some() {
                row.rejoin(work)?;
                row.needs.rejoin = false;
            } else if needs.rejoin {
                row.clear(work.scratch);
                row.needs.retarget = true;
            } else if needs.retarget {
                row.retarget(work)?;
                row.needs.retarget = false;
            } else {
                row.extend(work)?;
                row.needs = Needs { extend: false, has_new_window: false, ..row.needs };
            }
            row.end_on_goal(work);
            row.needs.repair |=
                (needs.adopt || !needs.repair) && row.crosses_penalty(agent.pose.position);
            if !needs.rejoin || needs.adopt || needs.repair {
                row.lengthened += row.corridor.length_ahead(agent.pose.position) - before;
            }
            work.budget.spend(4);
        }
        Ok(())
    }

    /// Sees to it that its corners don't run out. True if they would within this update, so that
    /// its [`work`](Self::work) can't wait for its turn.
    #[inline]
    pub(crate) fn look_ahead(&mut self, agent: Agent, step: TimeStep, paths: &Paths) -> bool {
        let row = &mut self.rows[agent.slot];
        if row.penalty.take_if(|penalty| penalty.until <= agent.now).is_some() {
            let can_pull = row.corridor.cells.start().is_some() && !row.corridor.is_finished();
            self.need(agent.slot, |needs| needs.rejoin |= can_pull);
        }
        let (corridor, speed) = (self.corridor(agent.slot), agent.options.speed);
        let (least, stride) = (LOOKAHEAD as f64, speed * step.dt);
        let wanted = (speed / 2.0).clamp(least, 4.0 * least).max(stride);
        let runs_out = corridor.beyond.is_some()
            && corridor.length_ahead(agent.pose.position) < wanted
            && paths.route(agent.slot).is_some();
        if runs_out {
            self.need(agent.slot, |needs| needs.extend = true);
        }
        runs_out && agent.crossing().is_none() && speed * step.update_dt > wanted / 2.0
    }

    /// What an agent would do in this step. None if it sees no corner, and needs
    /// [`work`](Self::work) first.
    #[inline]
    pub(crate) fn step(
        &mut self,
        (agent, goal): (Agent, &Goal),
        company: Company,
        step: TimeStep,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Option<Intent> {
        let row = &mut self.rows[agent.slot];
        let was_lost = row.needs.rejoin;
        // Whoever meets an absent page stands still, and tries again in the next step.
        let intent = match agent.pose.mover {
            Mover::Walking | Mover::External => row
                .step((agent, goal), company, step, grids.get(agent.grid), budget)
                .unwrap_or(Intent::Stand),
            Mover::Reserved => {
                row.pass_stop(agent.place());
                Intent::Stand
            }
            Mover::Link(_) | Mover::Distant { .. } => Intent::Stand,
        };
        let is_lost = row.needs.rejoin && !was_lost;
        if is_lost {
            self.queue.push(agent.slot);
        }
        (!is_lost || row.needs.adopt || row.needs.repair).then_some(intent)
    }

    /// The cell that a squad's member in `cell` makes for: `steps` on, or where it has to stop.
    pub(crate) fn cell_ahead(&mut self, slot: Slot, cell: Cell, steps: u64) -> Cell {
        self.rows[slot].cell_ahead(cell, steps)
    }

    /// Where `time` seconds along its outline lead a distant agent.
    #[inline]
    pub(crate) fn drift(&mut self, agent: Agent, time: f64) -> Drift {
        let (pose, length) = (agent.pose, agent.options.speed * time);
        self.outlines[agent.slot].drift(pose.position, pose.layer, length)
    }
}
