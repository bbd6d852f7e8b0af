//! What an agent node tells the world before an update, and learns after it.

use crate::dimension::Triple;
use crate::hub::Hub;
use godot::prelude::*;
use serde::{Deserialize, Serialize};
use worldnav::{Agent, AgentId, AgentPose, AgentState, Error, Handle, Order, Target};

/// What a node was last told to do, in Godot's coordinates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Errand {
    #[default]
    Stand,
    Go(Target),
    /// The instance id of an agent node.
    Chase(i64),
    /// The world knows: it was sent with a group, or a save has it chase.
    Led,
}

/// A node as it is now.
pub(crate) struct Wishes {
    /// In Godot's coordinates.
    pub(crate) feet: Triple,
    pub(crate) looking: Triple,
    /// In the world's units.
    pub(crate) body: Agent,
    /// The facing and whether it goes part of the way, as in an [`Order`].
    pub(crate) manner: (Option<Triple>, bool),
    /// Whether it is to be added now, even if that reads a file.
    pub(crate) is_urgent: bool,
}

#[derive(Default)]
pub(crate) struct Walker {
    errand: Errand,
    /// Whether the world has yet to be told to stop, and then of the errand.
    must_stop: bool,
    is_pending: bool,
    /// Whether the errand has yet to give a `path_changed`, or the news that it was refused.
    is_fresh: bool,
    is_refused: bool,
    body: Option<Agent>,
    manner: (Option<Triple>, bool),
    /// Where the node's feet were last seen or put, if the agent is there too.
    pub(crate) feet: Option<Triple>,
    /// In the world's coordinates.
    pub(crate) pose: Option<AgentPose>,
}

impl Walker {
    pub(crate) fn errand(&self) -> &Errand {
        &self.errand
    }

    pub(crate) fn order(&mut self, errand: Errand) {
        self.must_stop |= errand == Errand::Stand;
        self.is_fresh |= errand != self.errand;
        (self.errand, self.is_pending) = (errand, true);
    }

    /// Takes note of an errand that the world has already.
    pub(crate) fn adopt(&mut self, errand: Errand) {
        (self.errand, self.must_stop, self.is_pending, self.is_fresh) =
            (errand, false, false, true);
        self.pose.iter_mut().for_each(|pose| pose.state = AgentState::Waiting);
    }

    /// What it has made of its errand; none if it has none, or the world has yet to look at it.
    pub(crate) fn state(&self) -> Option<AgentState> {
        match self.pose {
            _ if self.errand == Errand::Stand => None,
            _ if self.is_refused => Some(AgentState::Unreachable),
            // An errand that is only repeated is no news.
            Some(pose) if self.feet.is_some() && !(self.is_pending && self.is_fresh) => {
                Some(pose.state)
            }
            _ => None,
        }
    }

    /// True once for each errand, as soon as it is in `state`.
    pub(crate) fn has_begun(&mut self, state: AgentState) -> bool {
        self.state() == Some(state) && std::mem::take(&mut self.is_fresh)
    }

    pub(crate) fn is_refused(&self) -> bool {
        self.is_refused
    }

    /// Tells the world what has changed. What waits for a chunk is told by a later call.
    pub(crate) fn sync(
        &mut self,
        hub: &mut Hub,
        node: InstanceId,
        now: Wishes,
    ) -> Result<(), Error> {
        let outcome = self.tell(hub, node, now);
        self.is_refused = outcome.is_err();
        outcome
    }

    /// Has it stand, with its errand, until the next [`sync`](Self::sync).
    pub(crate) fn hold(&mut self, hub: &mut Hub, node: InstanceId) -> Result<(), Error> {
        let Some((id, mut body)) = hub.agent(node).zip(self.body.take()) else { return Ok(()) };
        (body.speed, body.acceleration) = (Some(0.0), None);
        hub.nav.set_agent(id, body)
    }

    fn tell(&mut self, hub: &mut Hub, node: InstanceId, now: Wishes) -> Result<(), Error> {
        let (at, known) = (hub.inward.point(now.feet), self.feet.take());
        let Some(id) = hub.agent(node) else {
            let at = if now.is_urgent {
                Some(hub.nav.ground_at(at)?)
            } else {
                hub.nav.try_ground(at)?
            };
            let Some(at) = at else { return Ok(()) };
            let id = hub.nav.add_agent(at, now.body.clone())?;
            hub.members.insert(node, Handle::Agent(id));
            // A node that looks straight up or down has no facing to start from.
            _ = hub.nav.face(id, hub.inward.vector(now.looking));
            (self.body, self.feet, self.pose) = (Some(now.body), Some(now.feet), None);
            (self.is_pending, self.is_fresh) = (true, true);
            return self.send(hub, id, now.manner);
        };
        let is_external = now.body.external;
        if self.body.as_ref() != Some(&now.body) {
            hub.nav.set_agent(id, now.body.clone())?;
            self.body = Some(now.body);
        }
        if (known == Some(now.feet) && !is_external) || hub.nav.try_track(id, at)? {
            self.feet = Some(now.feet);
            self.send(hub, id, now.manner)?;
        }
        Ok(())
    }

    fn send(
        &mut self,
        hub: &mut Hub,
        id: AgentId,
        manner: (Option<Triple>, bool),
    ) -> Result<(), Error> {
        if std::mem::take(&mut self.must_stop) {
            hub.nav.stop(id)?;
        }
        self.is_pending |= std::mem::replace(&mut self.manner, manner) != manner;
        let target = match &self.errand {
            _ if !self.is_pending => return Ok(()),
            Errand::Stand | Errand::Led => {
                self.is_pending = false;
                return Ok(());
            }
            Errand::Go(target) => target.clone(),
            Errand::Chase(node) => {
                let quarry = InstanceId::try_from_i64(*node).and_then(|node| hub.agent(node));
                let Some(quarry) = quarry else { return hub.nav.stop(id) };
                Target::Agent(quarry)
            }
        };
        let mut order = Order::to(target);
        (order.facing, order.partial) = manner;
        let was_over = hub.nav.pose(id)?.state == AgentState::Arrived;
        let sent = hub.nav.try_go(id, hub.inward.order(order));
        self.is_pending = !sent.or_else(|error| hub.nav.stop(id).and(Err(error)))?;
        // The same errand again, for one who was moved away after it had arrived.
        if was_over && hub.nav.pose(id)?.state != AgentState::Arrived {
            self.adopt(self.errand.clone());
        }
        Ok(())
    }
}
