//! The one type that a game owns.

mod calls;
mod fields;
mod floors;
mod frame;
mod land;
mod points;

use crate::background::{JobQueue, Pool};
use crate::connectivity::Connectivity;
use crate::field::HeldFields;
use crate::grids::Grids;
use crate::history::{Change, Moment, View};
use crate::queries::Queries;
use crate::service::{AgentTickets, Requests, Scheduler};
use crate::streaming::Anchors;
use crate::{
    Agents, Anchor, AnchorId, Applied, Command, Counters, Error, Event, Helper, NavigatorConfig,
    QueryId, RequestId, RequestState,
};
use nav_stream::{Answer, Commit, ProfileId, Reader, World};
use std::fmt;

/// The longest time step, in seconds.
const MAX_DT: f64 = 1e6;

type Recorder = Box<dyn FnMut(&Command, &Applied) + Send + Sync>;

/// Runs a world for a game: its changes, requests, agents and streaming, in one call a frame.
///
/// Whatever changes something is a [`Command`] to [`apply`](Self::apply); the other methods that
/// take `&mut self` are short forms of that. The [crate's front page](crate) has an example.
///
/// Dropping it gives up the work in flight and ends its threads. That waits for the reads that have
/// begun, so its storage is never called afterwards; [`abandon`](Self::abandon) doesn't wait.
pub struct Navigator {
    config: NavigatorConfig,
    pool: Pool,
    grids: Grids,
    anchors: Anchors,
    connectivity: Box<Connectivity>,
    scheduler: Scheduler,
    requests: Requests,
    agent_tickets: AgentTickets,
    agents: Agents,
    floors: points::Floors,
    fields: HeldFields,
    queries: Queries,
    /// Commits read through their own reader, which they rebind.
    commit_reader: Reader,
    /// No commit is begun before this update, as the last one has failed.
    commit_due: u64,
    /// The revision that the last [`Event::Committed`] gave.
    announced: u64,
    /// The part of a frame that is kept for moving the agents.
    reserve: u64,
    /// The work that the last update counted for that.
    moving_work: u64,
    /// Whether the last update had no time for thinking and requests.
    has_skipped: bool,
    /// The memory of each part of the agents, as it was last measured.
    agent_bytes: [usize; frame::MEASURING_PERIOD],
    events: Vec<Event>,
    counters: Counters,
    recorder: Option<Recorder>,
}

impl Navigator {
    /// Takes charge of `world` and starts the threads. From here on, commit through the navigator:
    /// after a commit on the world itself it has to plan every route again.
    ///
    /// # Errors
    /// If an option is out of range, or a thread can't be started.
    pub fn new(world: World, config: NavigatorConfig) -> Result<Self, Error> {
        config.check()?;
        let (grids, anchors) = (Grids::new(world.clone(), &config), Anchors::new(&world));
        let view = View { snapshot: grids.snapshot().clone(), moment: Moment::default() };
        let mut commit_reader = view.snapshot.reader(ProfileId::DEFAULT);
        commit_reader.set_blocking(config.lockstep);
        Ok(Self {
            config,
            pool: Pool::start(JobQueue::new(world, view.clone(), config), config.threads)?,
            grids,
            anchors,
            connectivity: Box::new(Connectivity::new(&view.snapshot, config.lockstep)),
            agents: Agents::new(view.moment.clone(), view.snapshot.spec().space),
            floors: points::Floors::new(&view.snapshot),
            fields: HeldFields::default(),
            queries: Queries::default(),
            announced: view.snapshot.revision(),
            scheduler: Scheduler::new(view, &config),
            requests: Requests::new(config.max_requests),
            agent_tickets: AgentTickets::default(),
            commit_reader,
            commit_due: 0,
            reserve: 0,
            moving_work: 0,
            has_skipped: false,
            agent_bytes: [0; frame::MEASURING_PERIOD],
            events: Vec::new(),
            counters: Counters::default(),
            recorder: None,
        })
    }

    /// Carries out a [`Command`], a [`Change`](nav_stream::Change) or an
    /// [`AgentCommand`](crate::AgentCommand).
    /// Only updates, commits and loads take noticeable time.
    ///
    /// # Errors
    /// For a stale handle, a value that breaks a rule, a full queue or a file that can't be read.
    /// The command has then changed nothing.
    pub fn apply(&mut self, command: impl Into<Command>) -> Result<Applied, Error> {
        let command = command.into();
        let copy = self.recorder.is_some().then(|| command.clone());
        let applied = self.execute(command)?;
        if let Some((recorder, command)) = self.recorder.as_mut().zip(copy) {
            recorder(&command, &applied);
        }
        Ok(applied)
    }

    /// Has `recorder` called after each command that succeeds, in place of an earlier recorder.
    ///
    /// Applying the commands since the start to a new navigator gives the same handles. If both
    /// run in lockstep, it gives the same results throughout.
    pub fn set_recorder(
        &mut self,
        recorder: impl FnMut(&Command, &Applied) + Send + Sync + 'static,
    ) {
        self.recorder = Some(Box::new(recorder));
    }

    /// Drops the recorder.
    pub fn clear_recorder(&mut self) {
        self.recorder = None;
    }

    /// How far a request has got. An answer is kept true until it is released: if a commit cuts
    /// its route, or opens something when it has none, it is pending again and answered anew.
    ///
    /// # Errors
    /// [`Error::StaleRequest`].
    pub fn poll(&self, request: RequestId) -> Result<RequestState<'_>, Error> {
        self.requests.poll(request)
    }

    /// A query's answer, or none while it is pending. It holds for the world as it was when the
    /// query's turn came.
    ///
    /// # Errors
    /// [`Error::StaleQuery`], or why the query has failed.
    pub fn answer(&self, query: QueryId) -> Result<Option<&Answer>, Error> {
        self.queries.answer(query)
    }

    /// The events of the last update.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The agents, as the last update left them.
    pub fn agents(&self) -> &Agents {
        &self.agents
    }

    /// Every anchor.
    pub fn anchors(&self) -> impl Iterator<Item = (AnchorId, Anchor)> {
        self.anchors.iter()
    }

    /// The world: for queries that can't wait, for saving, and for its memory's statistics.
    pub fn world(&self) -> &World {
        &self.grids.world
    }

    /// What it was made with.
    pub fn config(&self) -> &NavigatorConfig {
        &self.config
    }

    /// What it has done, and what is waiting.
    pub fn counters(&self) -> Counters {
        let (anchor_pages, anchor_pages_missing) = self.anchors.page_counts();
        let waits = [self.grids.waited(), self.commit_reader.waited(), self.scheduler.waited];
        Counters {
            frames: self.grids.frame(),
            routes: self.scheduler.counters(),
            loads_pending: self.pool.queue.gauges().0,
            anchor_pages,
            anchor_pages_missing,
            waited: self.counters.waited + waits.into_iter().sum(),
            ..self.counters
        }
    }

    /// The handle through which an engine's jobs search and load.
    pub fn helper(&self) -> Helper {
        self.pool.helper()
    }

    /// Drops it without waiting for a read that has stalled. That read's thread goes on until the
    /// storage returns, and then drops the storage.
    pub fn abandon(mut self) {
        self.pool.detach_loaders();
    }

    fn execute(&mut self, command: Command) -> Result<Applied, Error> {
        let done = |()| Applied::Done;
        match command {
            Command::Change(change) => Ok(self.world().apply(change)?.into()),
            Command::Commit => {
                let commit = self.world().commit()?;
                self.commit_reader.release();
                self.publish(Some(commit));
                Ok(Applied::Done)
            }
            Command::Load(file) => Ok(Applied::Loaded(self.world().load_changes(file)?)),
            Command::LoadBytes(save) => {
                Ok(Applied::Loaded(self.world().changes_from_bytes(&save)?))
            }
            Command::Agent(command) => self.command_agents(command),
            Command::RestoreAgents(saved) => self.restore_agents(saved),
            Command::Filter(profile, filter) => {
                let filtered = self.world().filtered(profile, &filter)?;
                self.learn_profiles();
                Ok(Applied::Profile(filtered))
            }
            Command::Ask(query, profile) => {
                self.grids.snapshot().profile(profile).ok_or(Error::UnknownProfile(profile))?;
                query.check(self.world().spec())?;
                self.queries.add(query, profile, self.config.max_requests).map(Applied::Query)
            }
            Command::AddField(to, profile) => self.add_field(to, profile).map(Applied::Field),
            Command::RemoveField(id) => {
                self.fields.0.remove(id).map(|_| Applied::Done).ok_or(Error::StaleField(id))
            }
            Command::ReleaseQuery(id) => self.queries.release(id).map(done),
            Command::Request(request) => {
                self.requests.add(request, &mut self.scheduler).map(Applied::Request)
            }
            Command::Release(id) => self.requests.release(id, &mut self.scheduler).map(done),
            Command::AddAnchor(anchor) => self.anchors.add(anchor).map(Applied::Anchor),
            Command::MoveAnchor(id, anchor) => self.anchors.replace(id, anchor).map(done),
            Command::RemoveAnchor(id) => self.anchors.remove(id).map(done),
            Command::Update { dt, budget } => {
                Error::within("the time step", dt, MAX_DT)?;
                self.run_frame(dt, budget);
                Ok(Applied::Done)
            }
        }
    }

    /// Turns to a snapshot that has every filtered profile made so far.
    fn learn_profiles(&mut self) {
        self.publish(None);
        let snapshot = self.world().snapshot();
        let mut ids = (0..=u8::MAX).map(ProfileId);
        let unknown = ids.find(|&id| self.grids.snapshot().profile(id).is_none());
        if snapshot.revision() == self.grids.snapshot().revision()
            && unknown.is_some_and(|id| snapshot.profile(id).is_some())
        {
            self.grids.rebind(&snapshot);
            self.scheduler.view.snapshot = snapshot;
            self.scheduler.publish(&self.pool.queue);
        }
    }

    /// Turns to the world's latest snapshot, which `commit` is expected to have made.
    fn publish(&mut self, commit: Option<Commit>) {
        let (snapshot, known) = (self.world().snapshot(), self.grids.snapshot().revision());
        if snapshot.revision() == known {
            return;
        }
        // Someone may have committed on the world itself, and what they changed is unknown.
        let commit = commit.filter(|it| !it.is_empty() && snapshot.revision() == known + 1);
        let displaced = commit.as_ref().map(|commit| self.agents_on_moved_floors(commit));
        let earlier = self.grids.rebind(&snapshot);
        let is_awaited = self.agents.pipeline.paths.is_anyone_cut_off()
            || self.agents.pipeline.errands.short.len() > 0
            || !self.requests.is_empty()
            || self.scheduler.counters().pending > 0;
        let connects = match &commit {
            // New land lets whoever is short of a goal get nearer, if it connects nothing.
            Some(commit) if is_awaited && !commit.has_new_land() => {
                self.connectivity.connects(commit, &earlier, &snapshot)
            }
            _ => u64::MAX,
        };
        let change = Change { commit, connects };
        self.fields.notice(&change);
        self.agents.pipeline.notice(&change, earlier);
        self.scheduler.view.advance(change, snapshot);
        self.scheduler.publish(&self.pool.queue);
        self.counters.commits += 1;
        displaced.into_iter().flatten().for_each(|(agent, at)| self.put_back(agent, at));
    }
}

impl fmt::Debug for Navigator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut navigator = f.debug_struct("Navigator");
        navigator.field("config", &self.config).field("counters", &self.counters());
        navigator.finish_non_exhaustive()
    }
}
