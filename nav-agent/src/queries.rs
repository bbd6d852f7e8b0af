//! Queries in the engine's coordinates that updates answer, one after another, under the budget.

use crate::grids::Grids;
use crate::{Error, Event};
use nav_core::{Budget, Pause};
use nav_stream::{Answer, ProfileId, Query, QuerySolver, Snapshot};
use slotmap::SlotMap;
use std::collections::VecDeque;

slotmap::new_key_type! {
    /// Names a query. It is stale once the query is released.
    pub struct QueryId;
}

#[derive(Debug, Default)]
pub(crate) struct Queries {
    /// None while it is pending.
    held: SlotMap<QueryId, Option<Result<Answer, Error>>>,
    waiting: VecDeque<(QueryId, Query, ProfileId)>,
    /// The query at work, and the world that it reads to its end.
    current: Option<(QueryId, ProfileId, Snapshot)>,
    solver: Box<QuerySolver>,
}

impl Queries {
    pub(crate) fn add(
        &mut self,
        query: Query,
        profile: ProfileId,
        most: usize,
    ) -> Result<QueryId, Error> {
        if self.held.len() >= most {
            return Err(Error::QueueFull(self.held.len()));
        }
        let id = self.held.insert(None);
        self.waiting.push_back((id, query, profile));
        Ok(id)
    }

    pub(crate) fn release(&mut self, id: QueryId) -> Result<(), Error> {
        if self.held.remove(id).ok_or(Error::StaleQuery(id))?.is_none() {
            self.waiting.retain(|(waiting, ..)| *waiting != id);
            self.current.take_if(|(current, ..)| *current == id);
        }
        Ok(())
    }

    pub(crate) fn answer(&self, id: QueryId) -> Result<Option<&Answer>, Error> {
        let held = self.held.get(id).ok_or(Error::StaleQuery(id))?;
        held.as_ref().map(|answer| answer.as_ref().map_err(Error::clone)).transpose()
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.current.is_none() && self.waiting.is_empty()
    }

    /// Works until `budget` is spent. True if more budget would get more done now.
    pub(crate) fn step(
        &mut self,
        grids: &mut Grids,
        budget: &mut Budget,
        events: &mut Vec<Event>,
    ) -> bool {
        while budget.check().is_ok() {
            let Some((id, profile, snapshot)) = &self.current else {
                let Some((id, query, profile)) = self.waiting.pop_front() else { return false };
                // It was checked when it was added.
                _ = self.solver.start(query, grids.snapshot().spec());
                self.current = Some((id, profile, grids.snapshot().clone()));
                continue;
            };
            let grid = crate::grids::GridId { profile: *profile };
            let (answer, missing, cause) = grids.read_at(snapshot, grid, |reader| {
                (self.solver.step(reader, budget), reader.missing(), reader.take_error())
            });
            grids.note_miss();
            let answer = match (answer, cause, missing.filter(|&it| grids.pages.has_failed(it))) {
                (Ok(answer), ..) => Ok(answer),
                (Err(Pause::Budget), ..) => return true,
                (_, Some(cause), _) => Err(cause.into()),
                (_, None, Some(page)) => Err(Error::Unreadable(page)),
                (_, None, None) => return false,
            };
            self.held[*id] = Some(answer);
            events.push(Event::QueryDone(*id));
            self.current = None;
            budget.spend(4);
        }
        true
    }
}
