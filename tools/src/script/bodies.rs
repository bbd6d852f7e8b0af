//! Ops in world units that add agents, give them orders and read their poses.

use super::names::Handle;
use super::values::Whole;
use super::{NoFields, Reply, Session};
use crate::{Agent, AgentPose, Filter, Order, Target};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;

/// The fields of `add_agent`, whose options `set_agent` takes too.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AgentOp {
    id: String,
    at: Option<[f64; 3]>,
    speed: Option<f64>,
    profile: Option<String>,
    radius: Option<f64>,
    filter: Option<Filter>,
    external: Option<bool>,
    acceleration: Option<f64>,
    turn_rate: Option<f64>,
    terrain_speeds: Option<BTreeMap<String, f64>>,
    arrival_radius: Option<f64>,
    avoid: Option<bool>,
    priority: Option<Whole<u8>>,
    wait_at_links: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GoOp {
    id: String,
    to: Option<[f64; 3]>,
    chase: Option<String>,
    nearest: Option<Vec<[f64; 3]>>,
    flee: Option<[f64; 3]>,
    distance: Option<f64>,
    patrol: Option<Vec<[f64; 3]>>,
    pause: Option<f64>,
    facing: Option<[f64; 3]>,
    partial: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PlaceOp {
    id: String,
    at: [f64; 3],
}

impl Session {
    pub(super) fn add_agent(&mut self, op: AgentOp) -> Result<Reply> {
        if let Some(other) = self.names.find(&op.id) {
            return Err(other.in_the_way(&op.id));
        }
        let (id, at) = (op.id.clone(), op.at.context("missing field `at`")?);
        let agent = match op.external {
            Some(true) => Agent::external(),
            _ => Agent::new(op.speed.context("missing field `speed`")?),
        };
        let agent = op.over(agent);
        self.names.insert(id, Handle::Agent(self.clock.time(|| self.nav.add_agent(at, agent))?));
        Ok(Reply::ok())
    }

    pub(super) fn set_agent(&mut self, op: AgentOp) -> Result<Reply> {
        ensure!(op.at.is_none(), "only options can be set; use `place`");
        let id = self.names.agent(&op.id)?;
        let agent = op.over(self.nav.agent(id)?);
        self.clock.time(|| self.nav.set_agent(id, agent))?;
        Ok(Reply::ok())
    }

    pub(super) fn go(&mut self, op: GoOp) -> Result<Reply> {
        let agent = self.names.agent(&op.id)?;
        ensure!(op.flee.is_some() == op.distance.is_some(), "`flee` and `distance` go together");
        ensure!(op.patrol.is_some() || op.pause.is_none(), "`pause` goes with `patrol`");
        let targets = [
            op.to.map(Target::Point),
            op.chase.map(|id| self.names.agent(&id)).transpose()?.map(Target::Agent),
            op.nearest.map(Target::Nearest),
            op.flee.zip(op.distance).map(|(from, distance)| Target::Away { from, distance }),
            op.patrol.map(|points| Target::Patrol { points, pause: op.pause.unwrap_or(0.0) }),
        ];
        let mut targets = targets.into_iter().flatten();
        let only = targets.next().filter(|_| targets.next().is_none());
        let mut order = Order::to(
            only.context("give exactly one of `to`, `chase`, `nearest`, `flee` and `patrol`")?,
        );
        (order.facing, order.partial) = (op.facing, op.partial != Some(false));
        self.clock.time(|| self.nav.go(agent, order))?;
        Ok(Reply::ok())
    }

    pub(super) fn place(&mut self, op: PlaceOp) -> Result<Reply> {
        let agent = self.names.agent(&op.id)?;
        self.clock.time(|| self.nav.place(agent, op.at))?;
        Ok(Reply::ok())
    }

    pub(super) fn poses(&mut self, _: NoFields) -> Result<Reply> {
        let poses: Vec<_> = self.clock.time(|| self.nav.poses().collect());
        let named = |(agent, pose): (_, AgentPose)| {
            let mut fields = json!(pose);
            if let Some(on) = pose.link {
                fields["link"]["link"] =
                    self.names.of_link(on.link, self.navigator().world()).into();
            }
            (self.names.of(Handle::Agent(agent)), fields)
        };
        Ok(Reply::ok().with("poses", poses.into_iter().map(named).collect::<BTreeMap<_, _>>()))
    }
}

impl AgentOp {
    /// `agent`, with the options that the op gives in their place.
    fn over(self, agent: Agent) -> Agent {
        Agent {
            speed: self.speed.or(agent.speed),
            radius: self.radius.or(agent.radius.filter(|_| self.profile.is_none())),
            profile: self.profile.or(agent.profile),
            filter: self.filter.unwrap_or(agent.filter),
            external: self.external.unwrap_or(agent.external),
            acceleration: self.acceleration.or(agent.acceleration),
            turn_rate: self.turn_rate.or(agent.turn_rate),
            terrain_speeds: self.terrain_speeds.unwrap_or(agent.terrain_speeds),
            arrival_radius: self.arrival_radius.unwrap_or(agent.arrival_radius),
            avoid: self.avoid.unwrap_or(agent.avoid),
            priority: self.priority.map_or(agent.priority, |priority| priority.0),
            wait_at_links: self.wait_at_links.unwrap_or(agent.wait_at_links),
            ..agent
        }
    }
}
