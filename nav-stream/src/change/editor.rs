//! The calls that change a world.

use super::building::Intake;
use super::job::{Job, Scratch};
use super::{Applied, Change, Commit, Ledger, Obstacle, ObstacleId, fork};
use crate::error::require;
use crate::filter::Fork;
use crate::{Error, Filter, Link, PageKey, ProfileId, Reader, Tag, World};
use nav_core::{Budget, LinkId, Pause};
use std::collections::BTreeSet;
use std::sync::{MutexGuard, PoisonError};

/// All that a world keeps to be changed. Queries never lock it.
#[derive(Debug, Default)]
pub(crate) struct Editor {
    pub(crate) ledger: Ledger,
    pub(super) intake: Intake,
    pub(super) job: Option<Job>,
    scratch: Scratch,
}

impl Editor {
    fn step(
        &mut self,
        world: &World,
        reader: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Commit, Pause> {
        if self.job.is_none() {
            reader.rebind(&world.snapshot(), ProfileId::DEFAULT);
            self.intake.step(&mut self.ledger, reader, budget)?;
        }
        let Ledger { leaves, new_land, .. } = &mut self.ledger;
        if self.job.is_none() && (leaves.has_waiting() || !new_land.is_empty()) {
            let job = Job::new(leaves.take_batch(), world.snapshot());
            let job = self.job.insert(job.generating(std::mem::take(new_land)));
            job.ready = std::mem::take(&mut self.intake.parts);
        }
        if let Some(job) = &mut self.job {
            let _span = tracing::debug_span!("commit", leaves = job.batch.len()).entered();
            job.step(leaves, &mut self.scratch, reader, budget)?;
        }
        let Some(job) = self.job.take() else { return Ok(Commit::empty(&world.snapshot())) };
        let (commit, snapshot) = job.finish();
        if let Some(snapshot) = snapshot {
            world.publish(snapshot, leaves.built_bytes());
        }
        Ok(commit)
    }

    fn abort(&mut self) {
        if let Some(job) = self.job.take() {
            self.ledger.leaves.return_batch(job.batch);
            self.ledger.new_land.extend(job.land.0);
        }
    }

    /// Land that can't be generated would hold up every later commit.
    fn give_up(&mut self) {
        self.abort();
        self.ledger.new_land.clear();
    }

    /// The chunks that are generated or are to be.
    pub(crate) fn land(&self, world: &World) -> BTreeSet<PageKey> {
        let (now, begun) = (world.snapshot(), self.job.iter().flat_map(|job| &job.land.0));
        now.overlay().land.iter().chain(begun).chain(&self.ledger.new_land).copied().collect()
    }
}

impl World {
    /// Notes a change for the next commit. It reads no chunk, and its handle is valid at once.
    ///
    /// ```
    /// # use nav_core::{Cell, Grid, Patch, Rect, Terrain};
    /// # use nav_stream::{Applied, BakeOptions, Change, Obstacle, ProfileId, World, WorldSpec};
    /// # let mut cells = Patch::new(Rect::new(0, 0, 99, 49));
    /// # (0..50).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
    /// # let folder = tempfile::tempdir().unwrap();
    /// # nav_stream::bake(&cells, &WorldSpec::default(), folder.path(), &BakeOptions::default())?;
    /// let world = World::open(folder.path())?;
    /// let cost = |cell| world.snapshot().reader(ProfileId::DEFAULT).cost(cell).unwrap();
    ///
    /// let cart = Obstacle::new(Rect::new(10, 10, 13, 11));
    /// let Applied::Obstacle(cart) = world.apply(Change::AddObstacle(cart))? else { panic!() };
    /// assert!(cost(Cell::new(12, 10)).is_some());
    /// world.commit()?;
    /// assert!(cost(Cell::new(12, 10)).is_none());
    ///
    /// world.apply(Change::RemoveObstacle(cart))?;
    /// assert!(world.commit()?.opened(ProfileId::DEFAULT));
    /// # Ok::<(), nav_stream::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::StaleHandle`], or [`Error::Invalid`] for a value that breaks a rule. The world is
    /// then as it was.
    pub fn apply(&self, change: Change) -> Result<Applied, Error> {
        self.editor().ledger.apply(change, self.base())
    }

    /// Repairs the graph round all changes that are waiting, and shows them to new queries at once.
    /// It builds the geometry and loads the chunks that it needs, and takes over a suspended commit.
    ///
    /// # Errors
    /// If a page can't be loaded. Nothing is shown and every change goes on waiting, so try again,
    /// or take back the change that needs the page. Only land that was to be generated is given up.
    /// Or if [building](Self::take_build_error) fails.
    pub fn commit(&self) -> Result<Commit, Error> {
        let mut editor = self.editor();
        editor.abort();
        let mut reader = self.snapshot().reader(ProfileId::DEFAULT);
        editor.build_all(&mut reader)?;
        let commit = reader.wait_for(|reader| editor.step(self, reader, &mut Budget::unlimited()));
        reader.release();
        commit.inspect_err(|_| editor.give_up())
    }

    /// Begins a commit or goes on with the suspended one. Changes that are applied meanwhile wait
    /// for the next. The work that it counts doesn't depend on what is resident.
    ///
    /// It reads through `reader`, which it rebinds. Sources wait until they are [built](Self::build).
    ///
    /// # Errors
    /// A [`Pause`], as in a search. Call it again, or [`abort_commit`](Self::abort_commit).
    pub fn step_commit(&self, reader: &mut Reader, budget: &mut Budget) -> Result<Commit, Pause> {
        self.editor().step(self, reader, budget)
    }

    /// Gives up a suspended commit. Its changes wait again, together with any later ones, but no
    /// land that was to be generated.
    pub fn abort_commit(&self) {
        self.editor().give_up();
    }

    /// Whether changes are waiting, or a commit is suspended.
    pub fn has_uncommitted(&self) -> bool {
        let editor = self.editor();
        let Ledger { leaves, sources, new_land, .. } = &editor.ledger;
        editor.job.is_some()
            || editor.intake.is_busy()
            || leaves.has_waiting()
            || sources.has_waiting()
            || !new_land.is_empty()
    }

    /// An obstacle as it was last set, committed or not; none if the handle is stale.
    pub fn obstacle(&self, id: ObstacleId) -> Option<Obstacle> {
        self.editor().ledger.obstacles.get(id).cloned()
    }

    /// Every obstacle, committed or not.
    pub fn obstacles(&self) -> Vec<(ObstacleId, Obstacle)> {
        self.editor().ledger.obstacles.iter().map(|(id, it)| (id, it.clone())).collect()
    }

    /// A baked or added link as it was last set, committed or not; none if the handle is stale.
    pub fn link(&self, id: LinkId) -> Option<Link> {
        self.editor().ledger.links.get(id, self.base()).ok()
    }

    /// The baked links and then the added ones, committed or not, also those that are off.
    pub fn links(&self) -> Vec<(LinkId, Link)> {
        let links = &self.editor().ledger.links;
        links
            .ids(self.base())
            .filter_map(|id| Some((id, links.get(id, self.base()).ok()?)))
            .collect()
    }

    /// The baked link called `name`. A later bake may give it another handle.
    pub fn link_named(&self, name: &str) -> Option<LinkId> {
        let index = self.spec().links.iter().position(|link| link.name.as_deref() == Some(name))?;
        Some(LinkId(index as u64))
    }

    /// The form of `profile` that keeps to `filter`. It serves wherever a profile's id does, and
    /// commits keep it repaired. An equal filter gives the same id, at once.
    ///
    /// The first call builds the graph round the filter's areas and links, and loads the chunks
    /// there. All else is shared with `profile`. A suspended commit starts again afterwards.
    ///
    /// # Errors
    /// If a tag is no area's and no link's kind, a factor is out of range, the world has 256
    /// profiles already, or a page can't be loaded.
    pub fn filtered(&self, profile: ProfileId, filter: &Filter) -> Result<ProfileId, Error> {
        let (mut editor, now) = (self.editor(), self.snapshot());
        require!(
            profile.index() < self.spec().profiles.len(),
            "{profile:?} is no baked profile of the world"
        );
        let is_it = |&id: &ProfileId| {
            now.fork(id).is_some_and(|it| it.profile == profile && it.filter == *filter)
        };
        if let Some(id) =
            Some(profile).filter(|_| filter.is_empty()).or_else(|| now.profile_ids().find(is_it))
        {
            return Ok(id);
        }
        let id = u8::try_from(now.profile_ids().count()).map(ProfileId);
        let id = id.map_err(|_| {
            Error::Invalid(
                "no room for another filter: a world has at most 256 profiles and filters".into(),
            )
        })?;
        let (fork, base) = (Fork::new(profile, filter, now.min_cost(profile))?, self.base());
        let Ledger { tags, links, .. } = &editor.ledger;
        for name in filter.names().filter(|name| !tags.contains(&Tag::new(name))) {
            let is_kind =
                |id| links.get(id, base).is_ok_and(|link| link.kind.as_ref() == Some(name));
            require!(
                links.ids(base).any(is_kind),
                "no area has the tag {name:?}, and no link is of that kind"
            );
        }
        editor.abort();
        let Editor { ledger, scratch, .. } = &mut *editor;
        let leaves = fork::leaves_of(&fork, &ledger.leaves, base);
        let mut job =
            Job::of_fork(now.amended(now.overlay().clone(), Some(fork)), leaves.into_iter());
        let mut reader = now.reader(profile);
        let built = reader
            .wait_for(|reader| job.step(&ledger.leaves, scratch, reader, &mut Budget::unlimited()));
        reader.release();
        built.map(|()| self.publish(job.into_fork(), ledger.leaves.built_bytes())).map(|()| id)
    }

    pub(crate) fn editor(&self) -> MutexGuard<'_, Editor> {
        self.0.editor.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
