//! For engines whose objects say where they are, and which must not wait for a file.

use super::placement::points_of;
use super::{Navigation, finite};
use nav_agent::{AgentError, AgentId, AgentState, Error, Motion, Order};
use nav_hpa::{Mode, Route};
use nav_stream::{ProfileId, Stand};

/// A rise or fall of this many metres may have put an object on another floor.
const OTHER_FLOOR: f64 = 1.0;
/// A point that has no floor near is looked for within this many cells, at any height.
const COLUMN_REACH: u32 = 4;
/// The part of a coordinate that may be lost in an engine's 32-bit floats.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// Calls that wait for no file. Each says whether it is done; if not, the loaders are at work, so
/// call it again after an update. They also fail if a chunk that they need can't be read.
impl Navigation {
    /// A point as other calls need it: with its land in memory, and brought to its floor if it is
    /// far above or below, as the points of a 2D game are. One with no floor waits for the
    /// geometry that is being built.
    pub fn try_ground(&mut self, at: [f64; 3]) -> Result<Option<[f64; 3]>, Error> {
        if !self.preload(at, 0.0)? {
            let lost = self.navigator.unreadable(self.cells_around(at, 0.0)?);
            return lost.map_or(Ok(None), |chunk| Err(Error::Unreadable(chunk)));
        }
        let is_awaited = self.navigator.world().is_building() && self.stand_near(at)?.is_none();
        (!is_awaited).then(|| self.ground_at(at)).transpose()
    }

    /// Like [`try_ground`](Self::try_ground), but it reads the chunks that it lacks, and takes the
    /// world as it is.
    pub fn ground_at(&mut self, at: [f64; 3]) -> Result<[f64; 3], Error> {
        let transform = self.spec().transform();
        let height = match self.stand_near(at)? {
            Some(stand) => stand.height.filter(|it| it - transform.to_height(at) > OTHER_FLOOR),
            None => {
                let cell = self.cell_near(at, "default")?;
                self.searcher.surface(cell)?.height.map(f64::from)
            }
        };
        Ok(height.map_or(at, |height| transform.to_engine(transform.to_point(at), height)))
    }

    fn stand_near(&mut self, at: [f64; 3]) -> Result<Option<Stand>, Error> {
        self.searcher.set_profile(ProfileId::DEFAULT)?;
        let at = finite(at)?;
        Ok(self.searcher.read(|reader| reader.stand_near(at, None))?)
    }

    /// Like [`go`](Self::go), for points at any height. The agent keeps its old order meanwhile.
    pub fn try_go(&mut self, agent: AgentId, mut order: Order) -> Result<bool, Error> {
        let mut is_ready = true;
        for point in points_of(&mut order) {
            match self.try_ground(*point)? {
                Some(grounded) => *point = grounded,
                None => is_ready = false,
            }
        }
        if is_ready {
            self.go(agent, order)?;
        }
        Ok(is_ready)
    }

    /// Says where an agent's object is before an update, and [places](Self::place) the agent if the
    /// game has moved that. One that is under way overrules a shift of less than a cell, so that
    /// nudges can't keep it from setting off. On a map without heights it takes the object's.
    pub fn try_track(&mut self, agent: AgentId, at: [f64; 3]) -> Result<bool, Error> {
        let options = self.navigator.agents().options(agent).ok_or(AgentError::Stale(agent))?;
        let (is_external, pose) = (options.motion == Motion::External, self.pose(agent)?);
        let is_near = |(a, b): (f64, f64)| (a - b).abs() <= ROUNDING * a.abs().max(1.0);
        if !is_external && finite(at)?.into_iter().zip(pose.at).all(is_near) {
            return Ok(true);
        }
        let transform = self.spec().transform();
        let (point, height) = (transform.to_point(pose.at), transform.to_height(at));
        let (shift, rise) =
            (transform.to_point(at).distance(point), height - transform.to_height(pose.at));
        let is_at_rest = matches!(pose.state, AgentState::Arrived | AgentState::Unreachable);
        let has_jumped = is_external || shift >= if is_at_rest { 1e-3 } else { 1.0 };
        let to = if has_jumped { at } else { transform.to_engine(point, height) };
        let Some(to) = self.try_ground(to)? else { return Ok(false) };
        let is_flat = self.searcher.surface(point.cell())?.height.is_none() && rise != 0.0;
        if has_jumped || pose.link.is_none() && (is_flat || rise.abs() >= OTHER_FLOOR) {
            self.place(agent, to)?;
        }
        Ok(true)
    }
}

/// A route between cells' centres, as the engines' first release gives it.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Way {
    /// The cost of the cells that it was smoothed from. On plain ground, that is their length.
    pub cost: f64,
    /// The corners, from the start to the goal.
    pub points: Vec<[f64; 3]>,
}

#[doc(hidden)]
impl Navigation {
    /// The cell that a body at `at` stands on, or a passable one close by, or else the one there.
    pub fn cell_near(&mut self, at: [f64; 3], profile: &str) -> Result<nav_core::Cell, Error> {
        let known = self.spec().profile(profile);
        self.searcher.set_profile(known.ok_or(AgentError::UnknownProfile(profile.into()))?)?;
        let column = self.spec().transform().to_point(finite(at)?).cell();
        Ok(self.searcher.snap(at, COLUMN_REACH)?.unwrap_or(column))
    }

    /// The way between the cells near two points, converted by `placement`.
    pub fn way(
        &mut self,
        ends: [[f64; 3]; 2],
        profile: &str,
        placement: super::Placement,
    ) -> Result<Option<Way>, Error> {
        let [from, to] = ends.map(|end| self.cell_near(placement.inverse().point(end), profile));
        let (mut route, mut corners, mut points) = (Route::default(), Vec::new(), Vec::new());
        if !self.searcher.route(from?, to?, Mode::Full, &mut route)?.has_route() {
            return Ok(None);
        }
        self.searcher.smooth(route.path(), &mut corners)?;
        self.searcher.corners_to_engine(&corners, &mut points)?;
        points.iter_mut().for_each(|point| *point = placement.point(*point));
        Ok(Some(Way { cost: placement.length(route.cost() * self.cell_size()), points }))
    }
}
