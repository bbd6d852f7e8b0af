//! Runs a scenario on a world, and judges each answer.

use super::legality::{Flaw, check_path};
use super::{Query, Scenario, Step};
use nav_core::{Cell, CellCost, Grid, Patch, Rect, Surface, Terrain};
use nav_hpa::{Mode, Route, Status};
use nav_stream::{CellSource, Change, Error, ProfileId, Searcher, SourceError, World};
use std::time::{Duration, Instant};

/// Published lengths are rounded, some to two decimals.
const ROUNDING: f64 = 0.01;

/// What a [replay](Scenario::replay) has found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// For each legal path, its length over the published one.
    pub ratios: Vec<f64>,
    /// The legal paths that are as long as published, to within the file's rounding.
    pub optimal: usize,
    /// The queries for which neither the file nor the world has a route.
    pub unreachable: usize,
    /// The queries whose path broke a rule or should not exist, and how.
    pub illegal: Vec<(Query, String)>,
    /// The queries that should have had a route, and what they got instead.
    pub missed: Vec<(Query, Status)>,
    /// The time of each query, the loads that it needed included.
    pub query_times: Vec<Duration>,
    /// The time of each run of patches and its commit.
    pub commit_times: Vec<Duration>,
}

impl Scenario {
    /// The cells of the map that it was made for.
    pub fn bounds(&self) -> Rect {
        Rect::sized(Cell::new(0, 0), self.size[0], self.size[1])
    }

    /// The map that a dynamic scenario begins with: all ground.
    pub fn open_map(&self) -> impl CellSource + use<> {
        OpenMap(self.bounds())
    }

    /// Whether `world` is the [open map](Self::open_map), as `profile` sees it.
    ///
    /// # Errors
    /// If a file of the world can't be read, or it has no such profile.
    pub fn begins_with(&self, world: &World, profile: ProfileId) -> Result<bool, Error> {
        let mut searcher = world.searcher();
        searcher.set_profile(profile)?;
        let has_radius = world.spec().profiles[profile.index()].body.radius > 0.0;
        if world.bounds() != self.bounds() || !world.links().is_empty() || has_radius {
            return Ok(false);
        }
        searcher.read(|reader| {
            for cell in self.bounds().cells() {
                let tile = reader.tile(cell.leaf())?;
                if !tile.is_level() || tile.cost(cell) != Some(CellCost::GROUND) {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    /// Applies the patches to `world` and asks it the queries, in order.
    ///
    /// # Errors
    /// If a file of the world can't be read, it has no such profile, or a patch doesn't fit it.
    pub fn replay(&self, world: &World, profile: ProfileId, mode: Mode) -> Result<Tally, Error> {
        let (mut searcher, mut route, mut tally) =
            (world.searcher(), Route::default(), Tally::default());
        searcher.set_profile(profile)?;
        let mut changes = Vec::new();
        for step in &self.steps {
            let query = match step {
                Step::Query(query) => query,
                Step::Patch { at, rows } => {
                    changes.push(Change::Edit { at: *at, rows: rows.to_vec() });
                    continue;
                }
            };
            if !changes.is_empty() {
                let began = Instant::now();
                changes.drain(..).try_for_each(|change| world.apply(change).map(drop))?;
                world.commit()?;
                tally.commit_times.push(began.elapsed());
            }
            let began = Instant::now();
            searcher.route(query.from, query.to, mode, &mut route)?;
            tally.query_times.push(began.elapsed());
            tally.judge(query, &route, &mut searcher)?;
        }
        Ok(tally)
    }
}

impl Tally {
    fn judge(
        &mut self,
        query: &Query,
        route: &Route,
        searcher: &mut Searcher,
    ) -> Result<(), Error> {
        match (query.optimum, route.status()) {
            (Some(optimum), Status::Found) => match measure(query, route, searcher)? {
                Ok(length) => {
                    self.ratios.push(if optimum > 0.0 { length / optimum } else { 1.0 });
                    self.optimal += usize::from((length - optimum).abs() <= ROUNDING);
                }
                Err(flaw) => self.illegal.push((*query, flaw)),
            },
            (Some(_), status) => self.missed.push((*query, status)),
            (None, Status::Found) => {
                self.illegal.push((*query, "there is a path, where the file has none".into()));
            }
            (None, _) => self.unreachable += 1,
        }
        Ok(())
    }
}

/// The length of a route, or what is wrong with it. The coarse part of a first leg is an estimate.
fn measure(
    query: &Query,
    route: &Route,
    searcher: &mut Searcher,
) -> Result<Result<f64, String>, Error> {
    let end = route.path().end().filter(|_| !route.is_complete()).unwrap_or(query.to);
    searcher.read(|reader| {
        Ok(match check_path(reader, route.path().waypoints(), query.from, end) {
            Err(Flaw::Unread(pause)) => return Err(pause),
            Err(flaw) => Err(flaw.to_string()),
            Ok(walk)
                if (walk.cost + route.remaining_cost() - route.cost()).abs()
                    > 1e-6 * route.cost() =>
            {
                Err(format!("the path costs {}, not {}", walk.cost, route.cost()))
            }
            Ok(walk) => Ok(walk.length + route.remaining_cost()),
        })
    })
}

struct OpenMap(Rect);

impl CellSource for OpenMap {
    fn areas(&self) -> Vec<Rect> {
        vec![self.0]
    }

    fn read(&self, patch: &mut Patch) -> Result<(), SourceError> {
        let inside = patch.rect().intersection(self.0).into_iter().flat_map(Rect::cells);
        inside.for_each(|cell| patch.set(cell, Surface::of(Terrain::GROUND)));
        Ok(())
    }
}
