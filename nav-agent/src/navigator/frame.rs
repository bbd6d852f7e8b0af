//! The phases of an update.

use super::Navigator;
use crate::clock::Clock;
use crate::meter::Meter;
use crate::request::{Answer, Owner};
use crate::streaming::RETRY_FRAMES;
use crate::{Event, FrameBudget, PhaseTimes};
use nav_core::{Budget, Pause};
use nav_stream::Share;
use tracing::debug_span;

/// The memory of agents and routes is measured once in this many updates.
pub(super) const MEASURING_PERIOD: usize = 32;
/// What a read on the game's thread counts as.
const LOAD_WORK: u64 = 4000;
/// What queueing an agent's wish counts as.
const WISH_WORK: u64 = 4;

impl Navigator {
    /// The commit comes first, so that whatever is delivered afterwards holds when the frame ends.
    pub(super) fn run_frame(&mut self, dt: f64, budget: FrameBudget) {
        let _span = debug_span!("update").entered();
        let mut meter = Meter::start(budget, self.config.lockstep, self.reserve);
        let mut times = PhaseTimes::default();
        self.events.clear();

        (times.streaming, _) = meter.run_whole(|_| self.stream());
        self.publish(None);
        let mut is_committing = false;
        if self.context.frame() >= self.commit_due && self.world().has_uncommitted() {
            times.commit = meter.run(meter.quarters(3), |budget| {
                is_committing = self.step_commit(budget);
                is_committing
            });
        }
        let revision = self.context.snapshot().revision();
        if std::mem::replace(&mut self.announced, revision) != revision {
            self.events.push(Event::Committed { revision });
        }

        // The others give up their least share to a commit that has overrun, but never twice running.
        let is_late = !self.has_skipped && !times.commit.is_zero() && meter.is_late();
        // While no time passes nothing is urgent, so no route is planned on a world about to go.
        self.has_skipped = is_late || dt == 0.0 && is_committing;
        if !self.has_skipped {
            // Agents think before the searches to make their wishes, and after to use the routes.
            self.wishes.retry(self.context.frame(), &mut self.scheduler);
            times.thinking = meter.run(meter.quarters(2), |budget| self.think(budget));
            times.requests = meter.run(meter.quarters(3), |budget| self.serve(budget));
            times.thinking += meter.run(meter.left(), |budget| self.think(budget));
            times.requests += meter.run(meter.left(), |budget| self.serve(budget));
        }

        let used;
        (times.moving, used) = meter.run_whole(|budget| {
            debug_span!("move").in_scope(|| self.agents.advance(dt, &mut self.context, budget));
            self.end_frame();
        });
        self.reserve = used.max(self.reserve - self.reserve / 8);
        self.counters.work += meter.work();
        self.counters.last_frame = times;
    }

    fn stream(&mut self) {
        let _span = debug_span!("stream").entered();
        self.context.pages.receive(&self.pool.board);
        self.context.warm();
        // Early in the frame, so that the other phases make up for the time that it takes.
        self.measure_memory();
    }

    fn step_commit(&mut self, budget: &mut Budget) -> bool {
        match self.context.world().step_commit(&mut self.commit_reader, budget) {
            Ok(commit) => {
                self.commit_reader.release();
                self.publish(Some(commit));
                false
            }
            Err(Pause::Budget) => true,
            Err(Pause::NotResident) => {
                if self.context.pages.note_miss(&mut self.commit_reader) {
                    // Given up, so that the game can take back the change that needs the page.
                    self.world().abort_commit();
                    self.commit_reader.release();
                    self.commit_due = self.context.frame() + RETRY_FRAMES;
                }
                self.load_in_frame(budget)
            }
        }
    }

    fn think(&mut self, budget: &mut Budget) -> bool {
        debug_span!("think").in_scope(|| self.agents.think(&mut self.context, budget))
    }

    fn serve(&mut self, budget: &mut Budget) -> bool {
        let _span = debug_span!("requests").entered();
        self.advance_requests(budget).is_err() || self.load_in_frame(budget)
    }

    fn advance_requests(&mut self, budget: &mut Budget) -> Result<(), Pause> {
        let Self { agents, wishes, requests, scheduler, events, context, pool, .. } = self;
        // All wishes are in before any route goes out, so an agent gets none that it has replaced.
        while let Some(wish) = agents.next_wish() {
            wishes.add(wish, scheduler);
            budget.spend(WISH_WORK);
            budget.check()?;
        }
        // With half of the budget, so that many held answers can't starve the searches.
        let mut share = Budget::new(budget.left().div_ceil(2));
        let reviewed = requests.review(scheduler, &mut share);
        budget.spend(share.spent());
        let mut deliver = |owner, answer: Answer| match (owner, answer) {
            (Owner::Request(id), answer) => events.push(requests.deliver(id, answer)),
            (Owner::Agent(agent), Ok((route, _))) => {
                wishes.fulfil(agent);
                agents.deliver(agent, route);
            }
            (Owner::Agent(agent), Err(error)) => {
                wishes.postpone(agent, context.frame());
                let event = Event::LoadFailed { message: error.to_string() };
                if events.last() != Some(&event) {
                    events.push(event);
                }
            }
        };
        scheduler.step(&pool.board, budget, &mut deliver).and(reviewed)
    }

    /// Reads one page, if no other thread would. False if none was read.
    fn load_in_frame(&mut self, budget: &mut Budget) -> bool {
        if self.config.lockstep || self.config.threads.has_loaders() {
            return false;
        }
        self.context.pages.send(&self.pool.board);
        let clock = Clock::start();
        let has_loaded = self.pool.board.load();
        if has_loaded {
            self.counters.waited += clock.elapsed();
            budget.spend(LOAD_WORK);
        }
        has_loaded
    }

    fn end_frame(&mut self) {
        self.events.extend(self.agents.drain_events().map(Event::Agent));
        self.world().charge(Share::Searches, self.pool.board.gauges().1);
        self.context.end_frame();
        self.events.extend(self.context.pages.drain_events());
        self.context.pages.send(&self.pool.board);
        if !self.world().is_over_budget() {
            return;
        }
        if self.config.lockstep {
            let clock = Clock::start();
            self.world().trim();
            self.counters.waited += clock.elapsed();
        } else {
            self.pool.board.ask_trim();
        }
        self.counters.frames_over_memory += u64::from(self.world().is_over_budget());
    }

    /// Tells the world of the shares that take a while to measure, spread over many frames.
    fn measure_memory(&mut self) {
        let part = (self.context.frame() - 1) as usize % MEASURING_PERIOD;
        self.agent_bytes[part] = self.agents.heap_bytes_of_part(part, MEASURING_PERIOD);
        self.world().charge(Share::Agents, self.agent_bytes.iter().sum());
        if part == 1 {
            let bytes = self.requests.heap_bytes() + self.scheduler.heap_bytes();
            self.world().charge(Share::Routes, bytes);
        }
    }
}
