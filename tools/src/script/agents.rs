//! Ops that give agents orders and read their state.

use super::names::Handle;
use super::values::{JsonCell, JsonPoint, Whole};
use super::{IdOp, NoFields, Reply, Session};
use anyhow::{Context, Result, bail, ensure};
use nav_agent::{AgentCommand, AgentId, AgentOptions, AgentState, AgentStatus, Motion};
use nav_core::Cell;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The fields of `spawn`, whose options `adjust` takes too.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SpawnOp {
    id: String,
    at: Option<JsonCell>,
    speed: Option<f64>,
    to: Option<JsonCell>,
    chase: Option<String>,
    intercept: Option<bool>,
    profile: Option<String>,
    radius: Option<f64>,
    avoid: Option<bool>,
    priority: Option<Whole<u8>>,
    squad: Option<Whole<u32>>,
    acceleration: Option<f64>,
    arrival_radius: Option<f64>,
    slowing_radius: Option<f64>,
    smooth: Option<bool>,
    rounding: Option<f64>,
    external: Option<bool>,
    wait_at_links: Option<bool>,
    stuck_after: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SendOp {
    id: String,
    to: Option<JsonCell>,
    chase: Option<String>,
    intercept: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GroupOp {
    ids: Vec<String>,
    to: JsonCell,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TeleportOp {
    id: String,
    to: JsonCell,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PushOp {
    id: String,
    by: JsonPoint,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReportOp {
    id: String,
    at: JsonPoint,
    layer: Option<Whole<u8>>,
}

#[derive(Serialize)]
struct AgentReply {
    at: JsonPoint,
    state: AgentState,
    layer: u8,
    velocity: JsonPoint,
    desired_velocity: JsonPoint,
    goal: Option<JsonCell>,
    remaining: Option<f64>,
    coarse: bool,
}

enum Destination {
    Cell(Cell),
    Agent { target: AgentId, intercept: bool },
}

impl Session {
    pub(super) fn spawn(&mut self, op: SpawnOp) -> Result<Reply> {
        if let Some(other) = self.names.find(&op.id) {
            return Err(other.in_the_way(&op.id));
        }
        let destination = self.destination(op.to, op.chase.as_deref(), op.intercept)?;
        let at = op.at.context("missing field `at`")?.0;
        let options = op.over(AgentOptions::with_speed(op.speed.context("missing field `speed`")?));
        let agent = self.clock.time(|| self.nav.navigator_mut().spawn(at, options))?;
        if let Some(destination) = destination
            && let Err(error) = self.apply(destination.order(agent))
        {
            self.apply(AgentCommand::Remove(agent))?;
            return Err(error);
        }
        self.names.insert(op.id, Handle::Agent(agent));
        Ok(Reply::ok())
    }

    pub(super) fn adjust(&mut self, op: SpawnOp) -> Result<Reply> {
        let moves = op.at.or(op.to).is_some() || op.chase.is_some() || op.intercept.is_some();
        ensure!(!moves, "only options can be adjusted; use `send` or `teleport`");
        let agent = self.names.agent(&op.id)?;
        let options =
            op.over(self.nav.navigator().agents().options(agent).cloned().unwrap_or_default());
        self.order(AgentCommand::Configure { agent, options })
    }

    pub(super) fn send(&mut self, op: SendOp) -> Result<Reply> {
        let agent = self.names.agent(&op.id)?;
        match self.destination(op.to, op.chase.as_deref(), op.intercept)? {
            Some(destination) => self.order(destination.order(agent)),
            None => bail!("give `to` or `chase`"),
        }
    }

    pub(super) fn group(&mut self, op: GroupOp) -> Result<Reply> {
        let agents = op.ids.iter().map(|id| self.names.agent(id)).collect::<Result<_>>()?;
        self.order(AgentCommand::SendGroup { agents, to: op.to.0 })
    }

    pub(super) fn stop(&mut self, op: IdOp) -> Result<Reply> {
        self.order(AgentCommand::Stop(self.names.agent(&op.id)?))
    }

    pub(super) fn teleport(&mut self, op: TeleportOp) -> Result<Reply> {
        self.order(AgentCommand::Teleport { agent: self.names.agent(&op.id)?, to: op.to.0 })
    }

    pub(super) fn push(&mut self, op: PushOp) -> Result<Reply> {
        self.order(AgentCommand::Push { agent: self.names.agent(&op.id)?, by: op.by.0 })
    }

    pub(super) fn report(&mut self, op: ReportOp) -> Result<Reply> {
        let (agent, layer) = (self.names.agent(&op.id)?, op.layer.map_or(0, |layer| layer.0));
        self.order(AgentCommand::Report { agent, at: op.at.0, layer })
    }

    pub(super) fn finish_link(&mut self, op: IdOp) -> Result<Reply> {
        self.order(AgentCommand::FinishLink(self.names.agent(&op.id)?))
    }

    pub(super) fn agents(&mut self, _: NoFields) -> Result<Reply> {
        let agents: Vec<_> = self.clock.time(|| self.nav.navigator().agents().iter().collect());
        let named =
            |(agent, status)| (self.names.of(Handle::Agent(agent)), AgentReply::from(status));
        Ok(Reply::ok().with("agents", agents.into_iter().map(named).collect::<BTreeMap<_, _>>()))
    }

    pub(super) fn corners(&mut self, op: IdOp) -> Result<Reply> {
        let agent = self.names.agent(&op.id)?;
        let corners: Vec<_> =
            self.clock.time(|| self.nav.navigator().agents().corners(agent).collect());
        Ok(Reply::ok().with_each("points", corners.iter().map(|corner| JsonPoint(corner.at))))
    }

    fn destination(
        &self,
        to: Option<JsonCell>,
        chase: Option<&str>,
        intercept: Option<bool>,
    ) -> Result<Option<Destination>> {
        Ok(match (to, chase) {
            (Some(_), Some(_)) => bail!("give `to` or `chase`, not both"),
            (_, None) if intercept.is_some() => bail!("`intercept` goes with `chase`"),
            (to, None) => to.map(|to| Destination::Cell(to.0)),
            (None, Some(target)) => Some(Destination::Agent {
                target: self.names.agent(target)?,
                intercept: intercept != Some(false),
            }),
        })
    }
}

impl Destination {
    fn order(self, agent: AgentId) -> AgentCommand {
        match self {
            Self::Cell(to) => AgentCommand::Send { agent, to },
            Self::Agent { target, intercept } => AgentCommand::Chase { agent, target, intercept },
        }
    }
}

impl SpawnOp {
    /// `options`, with those that the op gives in their place.
    fn over(&self, mut options: AgentOptions) -> AgentOptions {
        options.speed = self.speed.unwrap_or(options.speed);
        options.profile = self.profile.clone().or(options.profile);
        options.radius = self.radius.unwrap_or(options.radius);
        options.avoid = self.avoid.unwrap_or(options.avoid);
        options.priority = self.priority.map_or(options.priority, |priority| priority.0);
        options.squad = self.squad.map(|squad| squad.0).or(options.squad);
        options.acceleration = self.acceleration.or(options.acceleration);
        options.arrival_radius = self.arrival_radius.unwrap_or(options.arrival_radius);
        options.slowing_radius = self.slowing_radius.unwrap_or(options.slowing_radius);
        options.smooth = self.smooth.unwrap_or(options.smooth);
        options.wait_at_links = self.wait_at_links.unwrap_or(options.wait_at_links);
        options.rounding = self.rounding.unwrap_or(options.rounding);
        options.stuck_after = self.stuck_after.unwrap_or(options.stuck_after);
        if let Some(external) = self.external {
            options.motion = if external { Motion::External } else { Motion::Simulated };
        }
        options
    }
}

impl From<AgentStatus> for AgentReply {
    fn from(status: AgentStatus) -> Self {
        Self {
            at: JsonPoint(status.position),
            state: status.state,
            layer: status.layer,
            velocity: JsonPoint(status.velocity),
            desired_velocity: JsonPoint(status.desired_velocity),
            goal: status.goal.map(JsonCell),
            remaining: status.remaining,
            coarse: status.coarse,
        }
    }
}
