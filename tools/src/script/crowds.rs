//! Ops in world units for groups, formations and flow fields.

use super::names::Handle;
use super::{Reply, Session};
use crate::{Filter, Formation, GroupOrder};
use anyhow::{Result, bail};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GoTogetherOp {
    ids: Vec<String>,
    to: [f64; 3],
    formation: Option<Formation>,
    spacing: Option<f64>,
    facing: Option<[f64; 3]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FieldOp {
    id: String,
    to: [f64; 3],
    profile: Option<String>,
    filter: Option<Filter>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FlowOp {
    id: String,
    at: [f64; 3],
}

impl Session {
    pub(super) fn go_together(&mut self, op: GoTogetherOp) -> Result<Reply> {
        let agents = op.ids.iter().map(|id| self.names.agent(id)).collect::<Result<Vec<_>>>()?;
        let mut order = GroupOrder::to(op.to).keeping(op.formation.unwrap_or_default());
        (order.spacing, order.facing) = (op.spacing, op.facing);
        self.clock.time(|| self.nav.go_together(&agents, order))?;
        Ok(Reply::ok())
    }

    pub(super) fn add_field(&mut self, op: FieldOp) -> Result<Reply> {
        if let Some(other) = self.names.find(&op.id) {
            return Err(other.in_the_way(&op.id));
        }
        let (profile, filter) = (op.profile.as_deref(), op.filter.unwrap_or_default());
        let field = self.clock.time(|| self.nav.add_field(op.to, profile, &filter))?;
        self.names.insert(op.id, Handle::Field(field));
        Ok(Reply::ok())
    }

    pub(super) fn flow(&mut self, op: FlowOp) -> Result<Reply> {
        let Handle::Field(field) = self.names.get(&op.id)? else {
            bail!("the id {:?} names no field", op.id);
        };
        Ok(Reply::ok().with("flow", self.clock.time(|| self.nav.flow(field, op.at))?))
    }
}
