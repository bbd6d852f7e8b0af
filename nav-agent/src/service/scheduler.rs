//! Takes every request from the queue to an answer that holds.

use super::cache::{Cache, gap};
use crate::background::{Job, JobQueue, MIN_SEARCHES, Task, Turn};
use crate::history::{Answer, View, Watch, parts};
use crate::request::{Priority, Request, RequestId, RoundRobin, TicketId};
use crate::{AgentId, Error, NavigatorConfig, RouteCounters};
use nav_core::{Budget, Pause};
use nav_hpa::{Route, Status};
use nav_stream::Impact;
use slotmap::SlotMap;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Jobs of one priority that are handed out for each worker: enough to last it a frame.
const JOBS_PER_WORKER: usize = 256;
/// A result that is still legal is searched again this often because something opened meanwhile.
/// After that it is delivered, or a world that keeps changing would never get a long search done.
const MAX_RETRIES: u8 = 2;
/// After this many tries a result is delivered as stale, and its owner asks again later. Otherwise
/// a door that swings in every frame would keep a search going for ever.
const MAX_TRIES: u8 = 4;
/// A ticket waits this often for another's route. Then it searches, since theirs keep failing.
const MAX_WAITS: u8 = 2;
/// What handing out or taking in a ticket counts as.
const TICKET_WORK: u64 = 12;

/// Whom a route is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Owner {
    Request(RequestId),
    Agent(AgentId),
}

/// Where answers go.
type Deliver<'a> = &'a mut dyn FnMut(Owner, Result<Answer, Error>);

#[derive(Debug)]
struct Ticket {
    owner: Owner,
    request: Request,
    /// The flag that cancels its job, once it has one.
    job: Option<Arc<AtomicBool>>,
    /// How far its finished job has been checked against later commits.
    watch: Option<Watch>,
    retries: u8,
    waits: u8,
}

/// A search under way, and the tickets with nearby ends that wait for its route.
#[derive(Debug)]
struct Leader {
    ticket: TicketId,
    request: Request,
    followers: Vec<TicketId>,
}

#[derive(Debug)]
pub(crate) struct Scheduler {
    pub(crate) view: View,
    lockstep: bool,
    /// Whether searches run inside the frame's budget.
    searches_in_frame: bool,
    tickets: SlotMap<TicketId, Ticket>,
    /// By priority. They may name tickets that are cancelled.
    queues: [VecDeque<TicketId>; 3],
    round_robin: RoundRobin,
    /// The jobs that are handed out, by priority, and the most for each.
    jobs_out: [usize; 3],
    max_jobs_out: usize,
    leaders: Vec<Leader>,
    cache: Cache,
    outbox: Vec<(Job, bool)>,
    finished: VecDeque<Job>,
    /// Jobs that commits keep overtaking. A worker's answer would come a frame later, after the
    /// next commit, so this thread works on them until then.
    hurried: Vec<Turn>,
    spare_jobs: Vec<(Route, Arc<AtomicBool>)>,
    spare_lists: Vec<Vec<TicketId>>,
    counters: RouteCounters,
    pub(crate) waited: Duration,
}

impl Scheduler {
    pub(crate) fn new(view: View, config: &NavigatorConfig) -> Self {
        let workers = if config.lockstep { 0 } else { config.threads.workers() };
        Self {
            view,
            lockstep: config.lockstep,
            searches_in_frame: workers == 0,
            tickets: SlotMap::default(),
            queues: Default::default(),
            round_robin: RoundRobin::default(),
            jobs_out: [0; 3],
            max_jobs_out: (workers * JOBS_PER_WORKER).clamp(2 * MIN_SEARCHES, 4 * JOBS_PER_WORKER),
            leaders: Vec::new(),
            cache: Cache::new(config),
            outbox: Vec::new(),
            finished: VecDeque::new(),
            hurried: Vec::new(),
            spare_jobs: Vec::new(),
            spare_lists: Vec::new(),
            counters: RouteCounters::default(),
            waited: Duration::ZERO,
        }
    }

    pub(crate) fn submit(&mut self, owner: Owner, request: Request) -> TicketId {
        let ticket = Ticket { owner, request, job: None, watch: None, retries: 0, waits: 0 };
        let id = self.tickets.insert(ticket);
        self.queues[request.priority as usize].push_back(id);
        id
    }

    /// Changes what a ticket asks for and keeps its place, if it still waits at that priority.
    pub(crate) fn revise(&mut self, id: TicketId, request: Request) -> bool {
        let waits = |it: &&mut Ticket| it.job.is_none() && it.request.priority == request.priority;
        self.tickets.get_mut(id).filter(waits).map(|ticket| ticket.request = request).is_some()
    }

    pub(crate) fn cancel(&mut self, id: TicketId) {
        if let Some(cancelled) = self.tickets.remove(id).and_then(|ticket| ticket.job) {
            cancelled.store(true, Ordering::Relaxed);
        }
    }

    /// Follows [`view`](Self::view) after it has advanced.
    pub(crate) fn publish(&mut self, queue: &JobQueue) {
        queue.publish(self.view.clone());
        self.hurried.drain(..).for_each(|turn| queue.hand_over(turn));
        self.cache.prune(&self.view.moment);
    }

    /// Delivers, hands out and searches, until the budget is spent or all that is left must wait.
    pub(crate) fn step(
        &mut self,
        queue: &JobQueue,
        budget: &mut Budget,
        deliver: Deliver,
    ) -> Result<(), Pause> {
        while !self.tickets.is_empty() || self.jobs_out != [0; 3] {
            queue.collect_jobs(&mut self.finished);
            let settled = self.settle(queue, budget, deliver);
            let handed_out = settled.and_then(|()| self.hand_out(budget, deliver));
            if !self.outbox.is_empty() {
                queue.submit(self.outbox.drain(..));
            }
            handed_out?;
            budget.check()?;
            if !self.search(queue, budget) {
                break;
            }
        }
        Ok(())
    }

    pub(crate) fn counters(&self) -> RouteCounters {
        RouteCounters { pending: self.tickets.len(), cached: self.cache.len(), ..self.counters }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let spare = self.spare_jobs.iter().map(|(route, _)| route.heap_bytes());
        spare.sum::<usize>() + self.cache.heap_bytes()
    }

    /// Does some of the searching that falls to this thread. False if there is none.
    fn search(&mut self, queue: &JobQueue, budget: &mut Budget) -> bool {
        if let Some(turn) = self.hurried.pop() {
            self.hurried.extend(queue.hurry(turn, budget));
            true
        } else if self.lockstep {
            queue.run_round(budget, &mut self.waited)
        } else {
            self.searches_in_frame && queue.search(budget)
        }
    }

    /// Serves queued tickets while their priority has room for another job.
    fn hand_out(&mut self, budget: &mut Budget, deliver: Deliver) -> Result<(), Pause> {
        loop {
            budget.check()?;
            let has_room = |class: usize| self.jobs_out[class] < self.max_jobs_out;
            let is_due =
                |it: Priority| has_room(it as usize) && !self.queues[it as usize].is_empty();
            let Some(priority) = self.round_robin.pick(is_due) else { return Ok(()) };
            self.serve(self.queues[priority as usize][0], budget, deliver)?;
            self.queues[priority as usize].pop_front();
            budget.spend(TICKET_WORK);
        }
    }

    /// Answers a ticket from the cache, or has it wait for a nearby search, or makes it a job.
    fn serve(&mut self, id: TicketId, budget: &mut Budget, deliver: Deliver) -> Result<(), Pause> {
        let Some(ticket) = self.tickets.get_mut(id) else { return Ok(()) };
        let (owner, request) = (ticket.owner, ticket.request);
        let mut task = Task::Search;
        if request.shared && self.cache.is_on() {
            match self.cache.find(&request, budget)? {
                Some((0, route)) => {
                    budget.spend(parts(route) / 16);
                    self.tickets.remove(id);
                    self.counters.cache_hits += 1;
                    self.counters.answered += 1;
                    deliver(owner, Ok(Answer { route, now: &self.view.moment, is_stale: false }));
                    return Ok(());
                }
                Some((_, trunk)) => task = Task::Splice(trunk.clone()),
                None => {
                    budget.spend(self.leaders.len() as u64 / 8);
                    let leads = |leader: &&mut Leader| {
                        gap(&request, &leader.request).is_some()
                            && leader.request.priority >= request.priority
                    };
                    if ticket.waits < MAX_WAITS
                        && let Some(leader) = self.leaders.iter_mut().find(leads)
                    {
                        ticket.waits += 1;
                        leader.followers.push(id);
                        return Ok(());
                    }
                    let followers = self.spare_lists.pop().unwrap_or_default();
                    self.leaders.push(Leader { ticket: id, request, followers });
                }
            }
        }
        let spare = self.spare_jobs.pop().unwrap_or_default();
        let job = Job::new(id, request, task, self.view.clone(), spare);
        ticket.job = Some(job.cancelled.clone());
        self.jobs_out[request.priority as usize] += 1;
        self.outbox.push((job, false));
        Ok(())
    }

    /// Delivers the finished jobs whose results hold, and sends the others out again.
    fn settle(
        &mut self,
        queue: &JobQueue,
        budget: &mut Budget,
        deliver: Deliver,
    ) -> Result<(), Pause> {
        while let Some(job) = self.finished.front() {
            budget.check()?;
            let mut verdict = (Impact::None, 0);
            if let Some(ticket) = self.tickets.get_mut(job.ticket).filter(|_| job.error.is_none()) {
                let watch =
                    ticket.watch.get_or_insert_with(|| Watch::since(job.view.moment.clone()));
                verdict = (watch.catch_up(&job.request, &job.route, budget)?, ticket.retries);
                (ticket.watch, ticket.retries) = (None, ticket.retries.saturating_add(1));
            }
            let Some(job) = self.finished.pop_front() else { break };
            budget.spend(TICKET_WORK);
            let (impact, retries) = verdict;
            let is_stale =
                impact != Impact::None && retries >= MAX_TRIES && self.may_be_stale(&job);
            let task = match impact {
                _ if is_stale => None,
                Impact::None => None,
                Impact::MaybeShorter if retries >= MAX_RETRIES => {
                    let is_final = matches!(job.route.status(), Status::Found | Status::OverLimit);
                    (!is_final).then_some(Task::Confirm)
                }
                _ if retries >= MAX_RETRIES && can_recheck(&job.route) => Some(Task::Recheck),
                _ => Some(Task::Search),
            };
            match task {
                Some(task) => self.retry(job, task, retries, queue),
                None => self.conclude(job, impact == Impact::None, is_stale, budget, deliver),
            }
        }
        Ok(())
    }

    /// Agents check each step of a route before they take it. The game gets no path that is cut.
    fn may_be_stale(&self, job: &Job) -> bool {
        self.tickets.get(job.ticket).is_some_and(|it| matches!(it.owner, Owner::Agent(_)))
            || !job.view.moment.is_cut_since(job.request.profile, job.route.path())
    }

    fn retry(&mut self, mut job: Job, task: Task, retries: u8, queue: &JobQueue) {
        self.counters.retried += 1;
        job.view = self.view.clone();
        job.restart(task);
        if retries >= MAX_RETRIES && !self.searches_in_frame && self.hurried.len() < MIN_SEARCHES {
            self.hurried.push(queue.begin(job));
        } else {
            self.outbox.push((job, true));
        }
    }

    /// Ends a job. Only a route that `is_best` as well as legal is kept for others.
    fn conclude(
        &mut self,
        mut job: Job,
        is_best: bool,
        is_stale: bool,
        budget: &mut Budget,
        deliver: Deliver,
    ) {
        self.counters.work += job.work;
        match (self.tickets.remove(job.ticket), job.error.take()) {
            (None, _) => {}
            (Some(ticket), Some(error)) => {
                self.counters.failed += 1;
                deliver(ticket.owner, Err(error));
            }
            (Some(ticket), None) => {
                self.counters.answered += 1;
                self.counters.merged += u64::from(job.is_merged());
                self.counters.expanded += job.route.expanded();
                let is_trunk = is_best && matches!(job.task, Task::Search);
                if is_trunk && job.route.status() == Status::Found && job.request.shared {
                    self.cache.insert(job.request, &job.route, self.view.moment.clone(), budget);
                }
                deliver(
                    ticket.owner,
                    Ok(Answer { route: &job.route, now: &self.view.moment, is_stale }),
                );
            }
        }
        self.requeue_followers(job.ticket, budget);
        self.jobs_out[job.request.priority as usize] -= 1;
        job.cancelled.store(false, Ordering::Relaxed);
        self.spare_jobs.push((job.route, job.cancelled));
    }

    fn requeue_followers(&mut self, leader: TicketId, budget: &mut Budget) {
        budget.spend(self.leaders.len() as u64 / 16);
        let Some(place) = self.leaders.iter().position(|it| it.ticket == leader) else { return };
        let Leader { mut followers, .. } = self.leaders.swap_remove(place);
        for id in followers.drain(..).rev() {
            if let Some(ticket) = self.tickets.get(id) {
                self.queues[ticket.request.priority as usize].push_front(id);
            }
        }
        self.spare_lists.push(followers);
    }
}

/// A path of no steps has none to find blocked, and is as quickly searched.
fn can_recheck(route: &Route) -> bool {
    route.status() == Status::Found && route.is_complete() && route.path().steps() > 0
}
