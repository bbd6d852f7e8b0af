//! Ops in world units that ask the world something.

use super::names::Handle;
use super::path::path_reply;
use super::values::Whole;
use super::{Reply, Session};
use crate::{Answer, Filter, Query, QueryId};
use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::json;

/// Declares an op's fields, which `profile` and `filter` follow, and the query that they make.
macro_rules! query_op {
    ($name:ident $fields:ident { $($field:ident: $kind:ty),* } => $query:expr) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct $fields {
            $($field: $kind,)*
            profile: Option<String>,
            filter: Option<Filter>,
            request: Option<String>,
        }

        impl Session {
            pub(super) fn $name(&mut self, op: $fields) -> Result<Reply> {
                let $fields { $($field,)* profile, filter, request } = op;
                self.ask($query, profile.as_deref(), filter, request)
            }
        }
    };
}

query_op!(snap SnapOp { at: [f64; 3], within: Option<f64> } => Query::Snap { at, within });
query_op!(cast CastOp { from: [f64; 3], to: [f64; 3] } => Query::Raycast { from, to });
query_op!(ground_height HeightOp { at: [f64; 3] } => Query::GroundHeight { at });
query_op!(wall_distance WallOp { at: [f64; 3] } => Query::WallDistance { at });
query_op!(within WithinOp { around: [f64; 3], radius: f64 } => Query::Within { around, radius });
query_op!(
    random_points RandomOp { around: [f64; 3], radius: f64, count: Whole<u32>, seed: Seed }
        => Query::RandomPoints { around, radius, count: count.0, seed: seed.bits() }
);

/// Any 64 bits, also written as a negative number or as `3.0`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a whole number")]
enum Seed {
    Unsigned(u64),
    Signed(i64),
    Float(Whole<i64>),
}

impl Seed {
    fn bits(self) -> u64 {
        match self {
            Self::Unsigned(bits) => bits,
            Self::Signed(number) | Self::Float(Whole(number)) => number.cast_unsigned(),
        }
    }
}

impl Session {
    /// Answers `query` at once, or leaves it to ticks under the id `request`.
    pub(super) fn ask(
        &mut self,
        query: Query,
        profile: Option<&str>,
        filter: Option<Filter>,
        request: Option<String>,
    ) -> Result<Reply> {
        let (filter, Self { nav, clock, names, .. }) = (filter.unwrap_or_default(), &mut *self);
        let Some(id) = request else {
            let answer = clock.time(|| nav.queries_for(profile, &filter)?.ask(query))?;
            return self.answer_reply(&answer);
        };
        let earlier = match names.find(&id) {
            Some(Handle::Query(earlier)) => Some(earlier),
            Some(other) => return Err(other.in_the_way(&id)),
            None => None,
        };
        let request = clock.time(|| nav.queries_for(profile, &filter)?.request(query))?;
        earlier.map(|earlier| nav.release(earlier)).transpose()?;
        names.forget(&id);
        names.insert(id, Handle::Query(request));
        Ok(Reply::ok())
    }

    pub(super) fn poll_query(&mut self, request: QueryId) -> Result<Reply> {
        let answer = self.clock.time(|| self.nav.answer(request))?;
        answer.map_or(Ok(Reply::new("pending")), |answer| self.answer_reply(answer))
    }

    fn answer_reply(&self, answer: &Answer) -> Result<Reply> {
        let reply = Reply::ok();
        Ok(match answer {
            Answer::Path(path) => {
                path_reply(path, |link| self.names.of_link(link, self.navigator().world()))?
                    .with("goal", path.status().has_route().then(|| path.goal()))
            }
            Answer::Point(point) => reply.with("point", point),
            Answer::Ray(hit) => {
                reply.with("clear", hit.clear).with("point", hit.point).with("normal", hit.normal)
            }
            Answer::Height(height) => reply.with("height", height),
            Answer::Wall(wall) => reply
                .with("distance", wall.as_ref().map(|wall| wall.distance))
                .with("point", wall.as_ref().map(|wall| wall.point))
                .with("normal", wall.as_ref().map(|wall| wall.normal)),
            Answer::Points(points) => reply.with("points", points),
            Answer::Reach(cells) => reply.with_each(
                "places",
                cells.iter().map(|it| json!({ "point": it.point, "distance": it.distance })),
            ),
            _ => bail!("scripts can't spell this answer"),
        })
    }
}
