//! One search, as it travels between threads.

use super::recheck::Recheck;
use crate::Error;
use crate::history::View;
use crate::request::{Request, TicketId};
use nav_core::{Budget, Pause};
use nav_hpa::{Mode, Planner, Route, Splicer, Status};
use nav_stream::{PageKey, Pin, Reader};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Scratch that has grown larger is freed, not kept for the next search.
const MAX_KEPT_BYTES: usize = 2 << 20;
/// The steps that [`Mode::FirstLeg`] promises.
const FIRST_LEG: u64 = 32;

/// What a job is to do next. Whatever doesn't work out ends in a search.
#[derive(Debug)]
pub(crate) enum Task {
    Search,
    /// Join both ends to this route.
    Splice(Arc<Route>),
    /// Refine a spliced route whose first leg came out short.
    Extend,
    /// Check that the goal which the job's route doesn't reach is still out of reach.
    Confirm,
    /// Check that the job's complete route still holds.
    Recheck,
}

/// The scratch of a search that is under way.
#[derive(Debug)]
pub(super) struct Scratch {
    reader: Reader,
    planner: Planner,
    splicer: Splicer,
    /// The answer of a [`Task::Confirm`].
    check: Route,
    recheck: Recheck,
    /// What it held when it was last measured.
    pub(super) bytes: usize,
}

/// Why a job has stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stop {
    Finished,
    Budget,
    Missing(PageKey),
}

#[derive(Debug)]
pub(crate) struct Job {
    pub(crate) ticket: TicketId,
    pub(crate) request: Request,
    pub(crate) task: Task,
    /// The world that it searches.
    pub(crate) view: View,
    pub(crate) route: Route,
    pub(crate) cancelled: Arc<AtomicBool>,
    pub(crate) error: Option<Error>,
    pub(crate) work: u64,
    pub(super) scratch: Option<Box<Scratch>>,
    has_begun: bool,
}

impl Job {
    /// A job that writes to `route`, whose memory it reuses.
    pub(crate) fn new(
        ticket: TicketId,
        request: Request,
        task: Task,
        view: View,
        (route, cancelled): (Route, Arc<AtomicBool>),
    ) -> Self {
        let (error, scratch) = (None, None);
        Self {
            ticket,
            request,
            task,
            view,
            route,
            cancelled,
            error,
            work: 0,
            scratch,
            has_begun: false,
        }
    }

    /// Makes it begin anew at its next run.
    pub(crate) fn restart(&mut self, task: Task) {
        (self.task, self.has_begun) = (task, false);
    }

    /// Whether its route came from a trunk.
    pub(crate) fn is_merged(&self) -> bool {
        matches!(self.task, Task::Splice(_) | Task::Extend)
    }

    /// Lets a search that hasn't begun read the latest world.
    pub(super) fn refresh(&mut self, latest: &View) {
        let is_behind = self.view.moment.number() < latest.moment.number();
        if is_behind && !self.has_begun && matches!(self.task, Task::Search) {
            self.view = latest.clone();
        }
    }

    pub(super) fn adopt(&mut self, pin: &Pin) {
        if let Some(scratch) = &mut self.scratch {
            scratch.reader.adopt(pin.clone());
        }
    }

    /// Gives up its scratch, and with it all progress.
    pub(super) fn release_scratch(&mut self) -> Option<Box<Scratch>> {
        self.has_begun = false;
        let mut scratch = self.scratch.take()?;
        scratch.reader.set_blocking(false);
        scratch.reader.release();
        Some(scratch)
    }

    /// Works on. If `blocking`, it loads what it needs, and adds the time of that to `waited`.
    pub(super) fn run(
        &mut self,
        blocking: bool,
        budget: &mut Budget,
        waited: &mut Duration,
    ) -> Stop {
        let _span = tracing::debug_span!("search").entered();
        let mut scratch = self.scratch.take().unwrap_or_else(|| Box::new(Scratch::new(&self.view)));
        scratch.reader.set_blocking(blocking);
        let (spent_before, waited_before) = (budget.spent(), scratch.reader.waited());
        let stepped = match self.cancelled.load(Ordering::Relaxed) {
            true => Ok(Ok(())),
            false => Error::catch(|| self.step(&mut scratch, budget)),
        };
        self.work += budget.spent() - spent_before;
        *waited += scratch.reader.waited() - waited_before;
        self.error = scratch.reader.take_error().map(Error::from);
        let stop = match (stepped, scratch.reader.take_missing()) {
            (Err(panic), _) => {
                (*scratch, self.error) = (Scratch::new(&self.view), Some(panic));
                Stop::Finished
            }
            (Ok(Err(Pause::Budget)), _) => Stop::Budget,
            (Ok(Err(Pause::NotResident)), Some(key)) if self.error.is_none() => Stop::Missing(key),
            (Ok(_), _) => Stop::Finished,
        };
        if stop == Stop::Finished {
            self.trace();
            if scratch.planner.heap_bytes() > MAX_KEPT_BYTES {
                scratch.planner = Planner::default();
            }
        }
        scratch.bytes = scratch.planner.heap_bytes() + scratch.splicer.heap_bytes();
        self.scratch = Some(scratch);
        stop
    }

    fn trace(&self) {
        let (Request { from, to, .. }, expanded) = (self.request, self.route.expanded());
        match &self.error {
            _ if self.cancelled.load(Ordering::Relaxed) => {}
            Some(error) => tracing::debug!(%from, %to, %error, "search failed"),
            None => {
                tracing::debug!(%from, %to, expanded, status = ?self.route.status(), "searched")
            }
        }
    }

    fn step(&mut self, scratch: &mut Scratch, budget: &mut Budget) -> Result<(), Pause> {
        let Request { from, to, options, .. } = self.request;
        loop {
            if !std::mem::replace(&mut self.has_begun, true) {
                self.begin(scratch);
            }
            let Scratch { reader, planner, splicer, check, recheck, .. } = scratch;
            let route = &mut self.route;
            let next = match &self.task {
                Task::Search => return planner.step(reader, budget, route).map(drop),
                Task::Splice(trunk) => {
                    if !splicer.splice(reader, trunk, from, to, route, budget)? {
                        Task::Search
                    } else if options.mode == Mode::FirstLeg && route.path().steps() < FIRST_LEG {
                        Task::Extend
                    } else {
                        return Ok(());
                    }
                }
                Task::Extend => match planner.step(reader, budget, route)? {
                    Status::Found => return Ok(()),
                    _ => Task::Search,
                },
                Task::Confirm => {
                    let status = planner.step(reader, budget, check)?;
                    let is_partial = route.status() == Status::Partial;
                    if status == route.status() || is_partial && !status.has_route() {
                        return Ok(());
                    }
                    Task::Search
                }
                Task::Recheck if recheck.step(reader, route, budget)? => return Ok(()),
                Task::Recheck => Task::Search,
            };
            self.restart(next);
        }
    }

    fn begin(&self, scratch: &mut Scratch) {
        let Request { from, to, profile, options, .. } = self.request;
        scratch.reader.rebind(&self.view.snapshot, profile);
        match self.task {
            Task::Search => scratch.planner.start(from, &[to], options),
            Task::Splice(_) => {}
            Task::Extend => scratch.planner.start_extending(FIRST_LEG),
            Task::Confirm => scratch.planner.start_reachable(from, to),
            Task::Recheck => scratch.recheck.start(),
        }
    }
}

impl Scratch {
    fn new(view: &View) -> Self {
        let (profile, planner, splicer, check, recheck) = Default::default();
        Self { reader: view.snapshot.reader(profile), planner, splicer, check, recheck, bytes: 0 }
    }
}
