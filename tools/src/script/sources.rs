//! Ops that add geometry, and that replay a generator.

use super::names::Handle;
use super::{Reply, Session};
use crate::import;
use crate::navigation::recording::LandOp;
use anyhow::Result;
use nav_stream::Source;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// What a recorded generator has made of each plot.
pub(super) type Plots = Arc<Mutex<BTreeMap<[i32; 2], Vec<Source>>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SourceOp {
    id: String,
    source: Map<String, Value>,
}

impl Session {
    pub(super) fn add_source(&mut self, SourceOp { id, source }: SourceOp) -> Result<Reply> {
        let (source, is_part) =
            (import::source(&source, self.navigator().world().spec())?, self.is_part(&id));
        let Self { nav, clock, names, .. } = self;
        match names.find(&id) {
            None => {
                let added = clock.time(|| nav.add_source(source))?;
                if is_part {
                    nav.switch_part(&id, false)?;
                }
                names.insert(id, Handle::Source(added));
            }
            Some(Handle::Source(known)) => clock.time(|| nav.set_source(known, source))?,
            Some(other) => return Err(other.in_the_way(&id)),
        }
        Ok(Reply::ok())
    }

    pub(super) fn land(&mut self, op: LandOp) -> Result<Reply> {
        let plots = self.plots.clone();
        match op.plot {
            Some((index, sources)) => {
                plots.lock().unwrap_or_else(PoisonError::into_inner).insert(index, sources);
            }
            None => self.nav.set_generator(move |plot| {
                let plots = plots.lock().unwrap_or_else(PoisonError::into_inner);
                Ok(plots.get(&plot.index).ok_or("the recording doesn't have it")?.clone())
            })?,
        }
        Ok(Reply::ok())
    }

    /// Whether `id` is the name of a removable part, and of nothing that the script has made.
    pub(super) fn is_part(&self, id: &str) -> bool {
        let parts = || self.navigator().world().parts();
        self.names.find(id).is_none() && parts().iter().any(|(name, _)| name == id)
    }

    /// Frees the ids of the sources that a failed build has taken back.
    pub(super) fn forget_lost_sources(&mut self) {
        let world = self.nav.navigator().world();
        self.names.retain(|it| !matches!(it, Handle::Source(id) if world.source(id).is_none()));
    }
}
