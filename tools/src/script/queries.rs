//! Ops that ask the world something, and wait for the answer.

use super::values::{JsonCell, JsonPoint, Place, Whole};
use super::{Reply, RouteOp, Session};
use anyhow::{Result, ensure};
use nav_core::{Grid, Ray};
use serde::Deserialize;

/// How far `nearest` looks for a passable cell, unless it is told.
const NEAREST_WITHIN: u32 = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReachableOp {
    from: Place,
    to: Place,
    profile: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NearestOp {
    to: Place,
    from: Option<Place>,
    within: Option<Whole<u16>>,
    profile: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RaycastOp {
    from: JsonPoint,
    to: JsonPoint,
    layer: Option<Whole<u8>>,
    radius: Option<f64>,
    profile: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CellOp {
    at: Place,
    profile: Option<String>,
}

impl Session {
    pub(super) fn route(&mut self, op: RouteOp) -> Result<Reply> {
        let answer = self.router.route(&op, &mut self.clock)?;
        Ok(answer.reply(|link| self.names.of_link(link, self.nav.navigator().world())))
    }

    pub(super) fn reachable(&mut self, op: ReachableOp) -> Result<Reply> {
        let Self { router, clock, .. } = self;
        router.select(op.profile.as_deref())?;
        let (from, to) = (router.locate(&op.from, clock)?, router.locate(&op.to, clock)?);
        Ok(Reply::ok().with("reachable", clock.time(|| router.searcher().is_reachable(from, to))?))
    }

    pub(super) fn nearest(&mut self, op: NearestOp) -> Result<Reply> {
        ensure!(op.from.is_none() || op.within.is_none(), "give `from` or `within`, not both");
        let Self { router, clock, .. } = self;
        router.select(op.profile.as_deref())?;
        let to = router.locate(&op.to, clock)?;
        let from = op.from.map(|from| router.locate(&from, clock)).transpose()?;
        let within = op.within.map_or(NEAREST_WITHIN, |Whole(cells)| cells.into());
        let cell = clock.time(|| match from {
            Some(from) => router.searcher().nearest_reachable(from, to),
            None => match op.to {
                Place::Engine(position) => router.searcher().snap(position, within),
                _ => router.searcher().nearest_passable(to, within),
            },
        })?;
        Ok(Reply::ok().with("cell", cell.map(JsonCell)))
    }

    pub(super) fn raycast(&mut self, op: RaycastOp) -> Result<Reply> {
        let (layer, radius) = (op.layer.map_or(0, |layer| layer.0), op.radius.unwrap_or(0.0));
        let most = Ray::MAX_RADIUS;
        ensure!((0.0..=most).contains(&radius), "`radius` must be from 0 to {most}, not {radius}");
        self.router.select(op.profile.as_deref())?;
        let ray = Ray::new(op.from.0, layer, op.to.0, radius);
        let sight = self.clock.time(|| self.router.searcher().raycast(ray))?;
        Ok(Reply::ok()
            .with("clear", sight.clear)
            .with("end", JsonPoint(sight.end))
            .with("cell", JsonCell(sight.cell))
            .with("normal", JsonPoint(sight.normal))
            .with("cost", sight.cost))
    }

    pub(super) fn cell(&mut self, op: CellOp) -> Result<Reply> {
        let Self { router, clock, nav, .. } = self;
        router.select(op.profile.as_deref())?;
        let cell = router.locate(&op.at, clock)?;
        let (surface, cost) = clock.time(|| {
            router.searcher().read(|reader| Ok((reader.surface(cell)?, reader.cost(cell)?)))
        })?;
        Ok(Reply::ok()
            .with("cell", JsonCell(cell))
            .with(
                "terrain",
                nav.navigator().world().spec().terrains.get(usize::from(surface.terrain.0)),
            )
            .with("cost", cost.map(|cost| cost.to_f64()))
            .with("height", surface.height))
    }
}
