//! Questions about the world, answered at once or by later updates.

use super::{Navigation, variant};
use nav_agent::{AgentError, AgentId, Applied, Command, Error, QueryId};
use nav_hpa::Status;
use nav_stream::{Answer, Filter, PathOptions, ProfileId, Query, RayHit, Reached, Wall, WorldPath};

/// The world as one kind of walker sees it, as of the last update or commit.
///
/// Each method fails for a NaN, a number that is out of range, or a file that can't be read. Where
/// no floor is near a point, the answer is none or empty, or has a status that says so.
#[derive(Debug)]
pub struct Queries<'a> {
    nav: &'a mut Navigation,
    pub(super) profile: ProfileId,
}

/// Queries.
impl Navigation {
    /// Queries for the profile `default`, with no filter.
    pub fn queries(&mut self) -> Queries<'_> {
        Queries { nav: self, profile: ProfileId::DEFAULT }
    }

    /// Queries for a profile, or else the default one, under a filter. A filter's first use repairs
    /// the graph round the areas that it names.
    ///
    /// # Errors
    /// For an unknown profile or tag, or a factor that is out of range.
    pub fn queries_for(
        &mut self,
        profile: Option<&str>,
        filter: &Filter,
    ) -> Result<Queries<'_>, Error> {
        let baked = self.profile(profile)?;
        let profile = match self.filters.iter().find(|it| it.0 == baked && it.1 == *filter) {
            Some(&(.., known)) => known,
            None if filter.is_empty() => baked,
            None => {
                let applied = self.navigator.apply(Command::Filter(baked, filter.clone()));
                let filtered = variant!(Applied::Profile, applied)?;
                self.filters.push((baked, filter.clone(), filtered));
                filtered
            }
        };
        Ok(Queries { nav: self, profile })
    }

    /// Queries with an agent's profile and filter.
    ///
    /// # Errors
    /// For a stale handle.
    pub fn queries_of(&mut self, agent: AgentId) -> Result<Queries<'_>, Error> {
        let options = self.navigator.agents().options(agent).ok_or(AgentError::Stale(agent))?;
        let (profile, filter) = (options.profile.clone(), options.filter.clone());
        self.queries_for(profile.as_deref(), &filter)
    }

    /// The answer to a [`request`](Queries::request), or none while it is pending.
    ///
    /// # Errors
    /// For a stale handle, or if a file that it needs can't be read.
    pub fn answer(&self, request: QueryId) -> Result<Option<&Answer>, Error> {
        self.navigator.answer(request)
    }

    /// Frees a request's handle, and cancels the request if it is pending.
    ///
    /// # Errors
    /// For a stale handle.
    pub fn release(&mut self, request: QueryId) -> Result<(), Error> {
        self.order(Command::ReleaseQuery(request))
    }
}

impl Queries<'_> {
    /// The profile with its filter, as a [`Searcher`](nav_stream::Searcher) on another thread takes
    /// it.
    pub fn profile(&self) -> ProfileId {
        self.profile
    }

    /// The path between two points, at any angle and with the floor's heights.
    pub fn path(&mut self, from: [f64; 3], to: [f64; 3]) -> Result<WorldPath, Error> {
        let mut path = WorldPath::default();
        self.path_with(from, to, PathOptions::default(), &mut path).map(|_| path)
    }

    /// Like [`path`](Self::path) with options, and into a buffer that is used again.
    pub fn path_with(
        &mut self,
        from: [f64; 3],
        to: [f64; 3],
        options: PathOptions,
        path: &mut WorldPath,
    ) -> Result<Status, Error> {
        self.nav.searcher.set_profile(self.profile)?;
        Ok(self.nav.searcher.path(from, to, options, path)?)
    }

    /// The path to the cheapest of `goals`. [`WorldPath::goal`] tells which that is.
    pub fn nearest(&mut self, from: [f64; 3], goals: &[[f64; 3]]) -> Result<WorldPath, Error> {
        let (goals, options) = (goals.to_vec(), PathOptions::default());
        variant!(Answer::Path, self.ask(Query::PathToAny { from, goals, options }))
    }

    /// The length of the path between two points; none if there is no path.
    pub fn distance(&mut self, from: [f64; 3], to: [f64; 3]) -> Result<Option<f64>, Error> {
        let path = self.path(from, to)?;
        Ok((path.status() == Status::Found).then(|| path.length()))
    }

    /// The nearest place to stand, `within` a distance: by default the body's radius and a metre.
    pub fn snap(&mut self, at: [f64; 3], within: Option<f64>) -> Result<Option<[f64; 3]>, Error> {
        variant!(Answer::Point, self.ask(Query::Snap { at, within }))
    }

    /// How far the body gets along the floor in a straight line.
    pub fn raycast(&mut self, from: [f64; 3], to: [f64; 3]) -> Result<RayHit, Error> {
        variant!(Answer::Ray, self.ask(Query::Raycast { from, to }))
    }

    /// The coordinate along the up axis of the floor under a point, passable or not.
    pub fn ground_height(&mut self, at: [f64; 3]) -> Result<Option<f64>, Error> {
        variant!(Answer::Height, self.ask(Query::GroundHeight { at }))
    }

    /// The nearest wall, ledge or impassable land.
    pub fn wall_distance(&mut self, at: [f64; 3]) -> Result<Option<Wall>, Error> {
        variant!(Answer::Wall, self.ask(Query::WallDistance { at }))
    }

    /// Points spread evenly over what a walk of at most `radius` reaches. The same seed gives the
    /// same points.
    pub fn random_points(
        &mut self,
        around: [f64; 3],
        radius: f64,
        count: u32,
        seed: u64,
    ) -> Result<Vec<[f64; 3]>, Error> {
        variant!(Answer::Points, self.ask(Query::RandomPoints { around, radius, count, seed }))
    }

    /// The middle of every cell that a walk of at most `radius` reaches, the nearest first.
    pub fn within(&mut self, around: [f64; 3], radius: f64) -> Result<Vec<Reached>, Error> {
        variant!(Answer::Reach, self.ask(Query::Within { around, radius }))
    }

    /// Answers any query at once.
    pub fn ask(&mut self, query: Query) -> Result<Answer, Error> {
        self.nav.searcher.set_profile(self.profile)?;
        Ok(self.nav.searcher.ask(query)?)
    }

    /// Has later updates answer any query within their budgets, in the order of asking. Wait for
    /// [`Event::Answered`](super::Event::Answered), read the [`answer`](Navigation::answer), and
    /// [`release`](Navigation::release) the handle.
    pub fn request(&mut self, query: Query) -> Result<QueryId, Error> {
        variant!(Applied::Query, self.nav.navigator.apply(Command::Ask(query, self.profile)))
    }
}
