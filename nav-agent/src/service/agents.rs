//! The routes that agents wait for: at most one each.

use super::scheduler::{Owner, Scheduler};
use crate::AgentId;
use crate::request::{Request, TicketId};
use crate::streaming::RETRY_FRAMES;
use slotmap::SecondaryMap;
use std::collections::VecDeque;

#[derive(Debug, Default)]
pub(crate) struct AgentTickets {
    open: SecondaryMap<AgentId, (TicketId, Request)>,
    /// Failed tickets, with the update in which to try again.
    retries: VecDeque<(u64, AgentId, TicketId)>,
}

impl AgentTickets {
    /// Replaces the agent's earlier request. If that still waits, this one takes its place in the
    /// queue, so that an agent which keeps changing its mind doesn't starve.
    pub(crate) fn add(&mut self, agent: AgentId, request: Request, scheduler: &mut Scheduler) {
        let ticket = match self.open.get(agent) {
            Some(&(ticket, _)) if scheduler.revise(ticket, request) => ticket,
            _ => {
                self.cancel(agent, scheduler);
                scheduler.submit(Owner::Agent(agent), request)
            }
        };
        self.open.insert(agent, (ticket, request));
    }

    pub(crate) fn cancel(&mut self, agent: AgentId, scheduler: &mut Scheduler) {
        if let Some((ticket, _)) = self.open.remove(agent) {
            scheduler.cancel(ticket);
        }
    }

    pub(crate) fn fulfil(&mut self, agent: AgentId) {
        self.open.remove(agent);
    }

    pub(crate) fn postpone(&mut self, agent: AgentId, frame: u64) {
        let failed = self.open.get(agent).map(|&(ticket, _)| (frame + RETRY_FRAMES, agent, ticket));
        self.retries.extend(failed);
    }

    /// Asks again for the failed requests that are due and haven't been replaced.
    pub(crate) fn retry(&mut self, frame: u64, scheduler: &mut Scheduler) {
        while let Some((_, agent, failed)) = self.retries.pop_front_if(|(due, ..)| *due <= frame) {
            if let Some((ticket, request)) = self.open.get_mut(agent)
                && *ticket == failed
            {
                *ticket = scheduler.submit(Owner::Agent(agent), *request);
            }
        }
    }
}
