//! Agents that act together: groups that the game sends, and hosts that share a field.

use super::Pipeline;
use crate::agent::behaviour::{Group, Posting};
use crate::agent::floor;
use crate::agent::id::{AgentError, AgentId};
use crate::agent::order::{Formation, GroupOrder};
use crate::agent::roster::Place;
use crate::agent::tuning::GROUP_GAP;
use crate::grids::Grids;
use nav_core::{Budget, Pause, Point};

impl Pipeline {
    /// Sends a group to `to`. `order` is how, if the game has given one, with the side of a cell in
    /// the engine's units.
    pub(crate) fn send_group(
        &mut self,
        agents: &[AgentId],
        to: Place,
        order: Option<(&GroupOrder, f64)>,
    ) -> Result<(), AgentError> {
        let slots = agents.iter().map(|&id| self.slot(id).ok_or(AgentError::Stale(id)));
        let members = slots.collect::<Result<Vec<_>, _>>()?;
        let facing = order.map(|(it, _)| it.facing.map(|it| self.heading(it)).transpose());
        let (facing, Some(&first)) = (facing.transpose()?, members.first()) else { return Ok(()) };
        let mut width = 0f64;
        for &member in &members {
            self.errands.reset(member);
            if self.behaviour.target_of(member).is_some() || self.paths.is_unreachable(member) {
                self.stop(member);
            }
            width = width.max(2.0 * self.roster.get(member).options.radius);
        }
        let spacing = order.and_then(|(order, side)| Some(order.spacing? / side));
        let formation = order.map_or(Formation::Loose, |(order, _)| order.formation);
        let usual = if formation == Formation::Loose { width } else { 1.5 * width } + GROUP_GAP;
        let spacing = spacing.map_or(usual, |it| it.max(width).max(GROUP_GAP));
        let grid = self.roster.get(first).grid;
        self.behaviour.send_group(Group {
            number: 0,
            members,
            grid,
            to,
            formation,
            spacing,
            facing,
        });
        Ok(())
    }

    /// One of the engine's directions along the columns and rows, of length 1.
    pub(super) fn heading(&self, facing: [f64; 3]) -> Result<Point, AgentError> {
        let way = floor::direction(self.space, facing);
        match way.distance(Point::default()) {
            0.0 => Err(AgentError::NoDirection(facing)),
            length => Ok(Point::new(way.x / length, way.y / length)),
        }
    }

    /// Finds the groups' trails and places.
    pub(super) fn place_groups(
        &mut self,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let outcome = self.behaviour.place_groups(&self.roster, &mut self.postings, grids, budget);
        self.take_postings(grids, budget);
        outcome
    }

    /// Behaviour: formations move on, and their members take aim.
    pub(super) fn march(&mut self, dt: f64, grids: &mut Grids, budget: &mut Budget) {
        self.behaviour.march(dt, &self.roster, &mut self.postings, grids, budget);
        self.take_postings(grids, budget);
    }

    /// Musters the new requests, and delivers the routes that hosts have for them.
    pub(super) fn lead_hosts(
        &mut self,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        self.paths.muster((&self.roster, &self.behaviour), grids, budget);
        let mut route = std::mem::take(&mut self.led_route);
        let outcome = loop {
            let agents = (&self.roster, &self.behaviour);
            let (slot, lead, is_stale) =
                match self.paths.lead_next(agents, &mut route, grids, budget) {
                    Ok(Some(led)) => led,
                    other => break other.map(drop),
                };
            self.send_request(slot);
            let now = self.paths.judged_until();
            let answer = crate::history::Answer { route: &route, now: &now, is_stale };
            self.take_answer(slot, answer, Some(lead), grids);
        };
        self.led_route = route;
        outcome
    }

    fn take_postings(&mut self, grids: &mut Grids, budget: &mut Budget) {
        let mut postings = std::mem::take(&mut self.postings);
        for (slot, posting) in postings.drain(..) {
            match posting {
                Posting::Cell(cell) => self.send(slot, cell),
                // Its numbers come from the world.
                Posting::Order(order) => _ = self.go(self.roster.params[slot].id, order),
                // It takes up its station again when it has landed.
                Posting::Station(_) if self.roster.get(slot).crossing().is_some() => {}
                Posting::Station(goal) => {
                    self.behaviour.station(slot, goal);
                    self.retarget(slot);
                    self.work_now(slot, grids, budget);
                }
            }
        }
        self.postings = postings;
    }
}
