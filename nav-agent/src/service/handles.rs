//! The game's own requests, and their answers until it releases them.

use super::scheduler::{Owner, Scheduler};
use crate::history::{Answer, Watch};
use crate::request::{Request, RequestId, RequestState, TicketId};
use crate::{Error, Event};
use nav_core::{Budget, Pause};
use nav_hpa::{Route, Status};
use nav_stream::Impact;
use slotmap::SlotMap;

/// This many routes of released requests are kept for their memory.
const MAX_SPARE: usize = 512;

#[derive(Debug)]
struct Held {
    request: Request,
    route: Route,
    state: State,
    /// Whether commits overtook its answer, so that the next review renews it.
    is_stale: bool,
}

#[derive(Debug)]
enum State {
    Pending(TicketId),
    Ready(Watch),
    Failed(Error),
}

/// Handles are dealt here and not by the scheduler, so that they follow from the commands alone.
#[derive(Debug, Default)]
pub(crate) struct Requests {
    held: SlotMap<RequestId, Held>,
    max_held: usize,
    spare: Vec<Route>,
    /// The answers that are yet to be checked against the commits up to `reviewed`.
    to_review: Vec<RequestId>,
    reviewed: u64,
}

impl Requests {
    pub(crate) fn new(max_held: usize) -> Self {
        Self { max_held, ..Self::default() }
    }

    pub(crate) fn add(
        &mut self,
        request: Request,
        scheduler: &mut Scheduler,
    ) -> Result<RequestId, Error> {
        if scheduler.view.snapshot.profile(request.profile).is_none() {
            return Err(Error::UnknownProfile(request.profile));
        }
        if self.held.len() >= self.max_held {
            return Err(Error::QueueFull(self.held.len()));
        }
        let route = self.spare.pop().unwrap_or_default();
        Ok(self.held.insert_with_key(|id| {
            let ticket = scheduler.submit(Owner::Request(id), request);
            Held { request, route, state: State::Pending(ticket), is_stale: false }
        }))
    }

    pub(crate) fn release(
        &mut self,
        id: RequestId,
        scheduler: &mut Scheduler,
    ) -> Result<(), Error> {
        let held = self.held.remove(id).ok_or(Error::StaleRequest(id))?;
        if let State::Pending(ticket) = held.state {
            scheduler.cancel(ticket);
        }
        if self.spare.len() < MAX_SPARE {
            self.spare.push(held.route);
        }
        Ok(())
    }

    pub(crate) fn poll(&self, id: RequestId) -> Result<RequestState<'_>, Error> {
        let Held { request, route, state, .. } =
            self.held.get(id).ok_or(Error::StaleRequest(id))?;
        Ok(match state {
            State::Pending(_) => RequestState::Pending,
            State::Failed(error) => RequestState::Failed(error),
            // The review may not have got to it yet.
            State::Ready(watch) => {
                match holds(&mut watch.clone(), request, route, &mut Budget::unlimited()) {
                    Ok(true) => RequestState::Ready(route),
                    _ => RequestState::Pending,
                }
            }
        })
    }

    pub(crate) fn deliver(&mut self, id: RequestId, answer: Result<Answer, Error>) -> Event {
        let held = &mut self.held[id];
        match answer {
            Ok(Answer { route, now, is_stale }) => {
                held.route.clone_from(route);
                held.state = State::Ready(Watch::since(now.clone()));
                held.is_stale = is_stale;
                self.reviewed = if is_stale { 0 } else { self.reviewed };
                Event::Answered(id)
            }
            Err(error) => {
                held.state = State::Failed(error);
                Event::Failed(id)
            }
        }
    }

    /// Asks again for the answers that commits have overtaken.
    pub(crate) fn review(
        &mut self,
        scheduler: &mut Scheduler,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let now = scheduler.view.moment.number();
        if self.to_review.is_empty() && self.reviewed < now {
            let ready = self.held.iter().filter(|(_, held)| matches!(held.state, State::Ready(_)));
            self.to_review.extend(ready.map(|(id, _)| id));
            self.reviewed = now;
            budget.spend(self.held.len() as u64 / 4);
        }
        while let Some(&id) = self.to_review.last() {
            if let Some(Held { request, route, state, is_stale }) = self.held.get_mut(id)
                && let State::Ready(watch) = state
                && (*is_stale || !holds(watch, request, route, budget)?)
            {
                *state = State::Pending(scheduler.submit(Owner::Request(id), *request));
            }
            self.to_review.pop();
        }
        Ok(())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.held.values().map(|held| &held.route).chain(&self.spare).map(Route::heap_bytes).sum()
    }
}

/// A route to the goal holds while it is legal. Any other answer holds until it may be beaten.
fn holds(
    watch: &mut Watch,
    request: &Request,
    route: &Route,
    budget: &mut Budget,
) -> Result<bool, Pause> {
    let bearable =
        if route.status() == Status::Found { Impact::MaybeShorter } else { Impact::None };
    Ok(watch.catch_up(request, route, budget)? <= bearable)
}
