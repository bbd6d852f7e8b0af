//! The phases of an update.

use super::Navigator;
use crate::clock::Clock;
use crate::history::Answer;
use crate::meter::Meter;
use crate::service::Owner;
use crate::streaming::RETRY_FRAMES;
use crate::{Error, Event, FrameBudget, PhaseTimes};
use nav_core::{Budget, Pause};
use nav_stream::Share;
use tracing::debug_span;

/// The memory of agents and routes is measured once in this many updates.
pub(super) const MEASURING_PERIOD: usize = 32;
/// What a read on the game's thread counts as.
const LOAD_WORK: u64 = 4000;
/// What queueing an agent's request counts as.
const REQUEST_WORK: u64 = 4;

impl Navigator {
    /// The commit comes first, so that whatever is delivered afterwards holds when the frame ends.
    pub(super) fn run_frame(&mut self, dt: f64, budget: FrameBudget) {
        let _span = debug_span!("update").entered();
        let mut meter = Meter::start(budget, self.config.lockstep, self.reserve);
        let mut times = PhaseTimes::default();
        self.events.clear();

        (times.streaming, _) = meter.run_whole(|_| self.stream());
        self.publish(None);
        let shift = self.anchors.take_shift();
        (times.thinking, _) = meter
            .run_whole(|budget| self.agents.pipeline.follow_anchors(shift, &self.anchors, budget));
        let mut is_committing = false;
        if self.grids.frame() >= self.commit_due && self.world().has_uncommitted() {
            times.commit = meter.run(meter.quarters(3), |budget| {
                is_committing = self.step_commit(budget);
                is_committing
            });
            self.build_geometry();
        }
        let revision = self.grids.snapshot().revision();
        if std::mem::replace(&mut self.announced, revision) != revision {
            self.events.push(Event::Committed { revision });
        }

        // The others give up their least share to a commit that has overrun, but never twice running.
        let is_late = !self.has_skipped && !times.commit.is_zero() && meter.is_late();
        // While no time passes nothing is urgent, so no route is planned on a world about to go.
        self.has_skipped = is_late || dt == 0.0 && is_committing;
        if !self.has_skipped {
            // Agents think before the searches to make their requests, and after to use the routes.
            self.agent_tickets.retry(self.grids.frame(), &mut self.scheduler);
            let least = meter.crowd_share(self.moving_work, self.agents.pipeline.backlog());
            times.thinking += meter.run(meter.quarters(2).max(least), |budget| self.think(budget));
            times.requests = meter
                .run(meter.quarters(3).max(meter.crowd_share(self.moving_work, 0) / 2), |budget| {
                    self.serve(budget)
                });
            if !self.queries.is_idle() {
                times.requests += meter.run(meter.quarters(3), |budget| {
                    self.queries.step(&mut self.grids, budget, &mut self.events)
                });
            }
            times.thinking += meter.run(meter.left(), |budget| self.think(budget));
            times.requests += meter.run(meter.left(), |budget| self.serve(budget));
        }

        let used;
        (times.moving, used) = meter.run_whole(|budget| {
            debug_span!("move").in_scope(|| {
                self.agents.pipeline.advance(
                    dt,
                    &mut self.grids,
                    &self.anchors,
                    &*self.pool.queue,
                    budget,
                )
            });
            self.moving_work = budget.spent();
            self.end_frame();
        });
        if dt > 0.0 {
            self.agents.pipeline.tempo.adapt(meter.share_of(used), &self.anchors);
        }
        self.reserve = used.max(self.reserve - self.reserve / 8);
        self.counters.work += meter.work();
        self.counters.last_frame = times;
    }

    fn stream(&mut self) {
        let _span = debug_span!("stream").entered();
        self.grids.pages.receive(&self.pool.queue);
        self.anchors.warm(&self.grids.world, &mut self.grids.pages);
        self.generate_land();
        // Early in the frame, so that the other phases make up for the time that it takes.
        self.measure_memory();
    }

    fn step_commit(&mut self, budget: &mut Budget) -> bool {
        match self.grids.world.step_commit(&mut self.commit_reader, budget) {
            Ok(commit) => {
                self.commit_reader.release();
                self.publish(Some(commit));
                false
            }
            Err(Pause::Budget) => true,
            Err(Pause::NotResident) => {
                if self.grids.pages.note_miss(&mut self.commit_reader) {
                    // Given up, so that the game can take back the change that needs the page.
                    self.world().abort_commit();
                    self.commit_reader.release();
                    self.commit_due = self.grids.frame() + RETRY_FRAMES;
                }
                self.load_in_frame(budget)
            }
        }
    }

    fn think(&mut self, budget: &mut Budget) -> bool {
        debug_span!("think")
            .in_scope(|| self.agents.pipeline.think(&mut self.grids, &self.anchors, budget))
    }

    fn serve(&mut self, budget: &mut Budget) -> bool {
        let _span = debug_span!("requests").entered();
        self.advance_requests(budget).is_err() || self.load_in_frame(budget)
    }

    fn advance_requests(&mut self, budget: &mut Budget) -> Result<(), Pause> {
        let Self { agents, agent_tickets, requests, scheduler, events, grids, pool, .. } = self;
        // All requests are in before any route goes out, so an agent gets none that it has replaced.
        while let Some((agent, request)) = agents.pipeline.next_request() {
            agent_tickets.add(agent, request, scheduler);
            budget.spend(REQUEST_WORK);
            budget.check()?;
        }
        // With half of the budget, so that many held answers can't starve the searches.
        let mut share = Budget::new(budget.left().div_ceil(2));
        let reviewed = requests.review(scheduler, &mut share);
        budget.spend(share.spent());
        let mut deliver = |owner, answer: Result<Answer, Error>| match (owner, answer) {
            (Owner::Request(id), answer) => events.push(requests.deliver(id, answer)),
            (Owner::Agent(agent), Ok(answer)) => {
                agent_tickets.fulfil(agent);
                agents.pipeline.deliver(agent, answer, grids);
            }
            (Owner::Agent(agent), Err(error)) => {
                agent_tickets.postpone(agent, grids.frame());
                let event = Event::LoadFailed { message: error.to_string() };
                if events.last() != Some(&event) {
                    events.push(event);
                }
            }
        };
        scheduler.step(&pool.queue, budget, &mut deliver).and(reviewed)
    }

    /// Reads one page, if no other thread would. False if none was read.
    fn load_in_frame(&mut self, budget: &mut Budget) -> bool {
        if self.config.lockstep || self.config.threads.has_loaders() {
            return false;
        }
        self.grids.pages.send(&self.pool.queue);
        let clock = Clock::start();
        let has_loaded = self.pool.queue.load();
        if has_loaded {
            self.counters.waited += clock.elapsed();
            budget.spend(LOAD_WORK);
        }
        has_loaded
    }

    fn end_frame(&mut self) {
        self.events.extend(self.agents.pipeline.events.drain(..).map(Event::Agent));
        self.world().charge(Share::Searches, self.pool.queue.gauges().1);
        self.grids.end_frame();
        self.events.extend(self.grids.pages.drain_events());
        self.grids.pages.send(&self.pool.queue);
        if !self.world().is_over_budget() {
            return;
        }
        self.floors.release();
        if self.config.lockstep {
            let clock = Clock::start();
            self.world().trim();
            self.counters.waited += clock.elapsed();
        } else {
            self.pool.queue.ask_trim();
        }
        self.counters.frames_over_memory += u64::from(self.world().is_over_budget());
    }

    /// Tells the world of the shares that take a while to measure, spread over many frames.
    fn measure_memory(&mut self) {
        let part = (self.grids.frame() - 1) as usize % MEASURING_PERIOD;
        self.agent_bytes[part] = self.agents.pipeline.heap_bytes(part, MEASURING_PERIOD);
        self.world().charge(Share::Agents, self.agent_bytes.iter().sum());
        if part == 1 {
            let bytes =
                self.requests.heap_bytes() + self.scheduler.heap_bytes() + self.fields.heap_bytes();
            self.world().charge(Share::Routes, bytes);
        }
    }
}
