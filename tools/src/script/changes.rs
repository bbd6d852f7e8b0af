//! Ops that change the world, save the changes and load them.

use super::names::Handle;
use super::values::{JsonBox, JsonCell, JsonCircle, JsonPoint, JsonRect, Whole};
use super::{IdOp, NoFields, Reply, Session};
use anyhow::{Context, Result, bail, ensure};
use nav_agent::{AgentCommand, Command};
use nav_core::Terrain;
use nav_stream::{Change, Effect, Floors, Link, Obstacle, Shape};
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EditOp {
    at: JsonCell,
    rows: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FillOp {
    rect: JsonRect,
    terrain: String,
    layer: Option<Whole<u8>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RevertOp {
    rect: JsonRect,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ObstacleOp {
    id: String,
    rect: Option<JsonRect>,
    circle: Option<JsonCircle>,
    polygon: Option<Vec<JsonPoint>>,
    r#box: Option<JsonBox>,
    cost: Option<f64>,
    ground: Option<String>,
    height: Option<f32>,
    layer: Option<Whole<u8>>,
    heights: Option<[f32; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkOp {
    id: String,
    from: JsonCell,
    to: JsonCell,
    cost: f64,
    two_way: Option<bool>,
    kind: Option<String>,
    enabled: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SwitchOp {
    id: String,
    enabled: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FileOp {
    file: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SaveOp {
    file: PathBuf,
    agents: Option<bool>,
}

impl Session {
    pub(super) fn edit(&mut self, op: EditOp) -> Result<Reply> {
        self.order(Change::from_map_rows(op.at.0, &op.rows)?)
    }

    pub(super) fn fill(&mut self, op: FillOp) -> Result<Reply> {
        let (layer, terrain) = (op.layer.map_or(0, |layer| layer.0), self.terrain(&op.terrain)?);
        self.order(Change::Fill { rect: op.rect.0, layer, terrain })
    }

    pub(super) fn revert(&mut self, op: RevertOp) -> Result<Reply> {
        self.order(Change::Revert { rect: op.rect.0 })
    }

    pub(super) fn obstacle(&mut self, mut op: ObstacleOp) -> Result<Reply> {
        let shape = op.take_shape()?;
        let ground = op.ground.as_deref().map(|name| self.terrain(name)).transpose()?;
        let change = match (self.names.find(&op.id), op.manner(ground)?) {
            (None, manner) => Change::AddObstacle(obstacle(shape, manner.unwrap_or_default())),
            (Some(Handle::Obstacle(id)), None) => Change::MoveObstacle { id, shape },
            (Some(Handle::Obstacle(id)), Some(manner)) => {
                Change::SetObstacle { id, obstacle: obstacle(shape, manner) }
            }
            (Some(other), _) => return Err(other.in_the_way(&op.id)),
        };
        self.create(op.id, change)
    }

    pub(super) fn link(&mut self, op: LinkOp) -> Result<Reply> {
        let mut link = Link::new(op.from.0, op.to.0, op.cost);
        (link.two_way, link.enabled) = (op.two_way == Some(true), op.enabled != Some(false));
        link.kind = op.kind;
        let change = match self.names.find(&op.id) {
            None => Change::AddLink(link),
            Some(Handle::Link(id)) => Change::SetLink { id, link },
            Some(other) => return Err(other.in_the_way(&op.id)),
        };
        self.create(op.id, change)
    }

    pub(super) fn switch(&mut self, op: SwitchOp) -> Result<Reply> {
        if self.is_part(&op.id) {
            return self.order(Change::SwitchPart { name: op.id, present: op.enabled });
        }
        let link = match self.names.find(&op.id) {
            Some(Handle::Link(link)) => Some(link),
            _ => self.nav.navigator().world().link_named(&op.id),
        };
        let id = link.with_context(|| format!("no link has the id or name {:?}", op.id))?;
        self.order(Change::SwitchLink { id, enabled: op.enabled })
    }

    pub(super) fn remove(&mut self, op: IdOp) -> Result<Reply> {
        if self.is_part(&op.id) {
            return self.order(Change::SwitchPart { name: op.id, present: false });
        }
        self.apply(match self.names.get(&op.id)? {
            Handle::Source(source) => Change::RemoveSource(source).into(),
            Handle::Obstacle(obstacle) => Change::RemoveObstacle(obstacle).into(),
            Handle::Link(link) => Change::RemoveLink(link).into(),
            Handle::Agent(agent) => AgentCommand::Remove(agent).into(),
            Handle::Request(request) => Command::Release(request),
            Handle::Query(query) => Command::ReleaseQuery(query),
            Handle::Field(field) => Command::RemoveField(field),
            Handle::Anchor(anchor) => Command::RemoveAnchor(anchor),
        })?;
        self.names.forget(&op.id);
        Ok(Reply::ok())
    }

    pub(super) fn commit(&mut self, _: NoFields) -> Result<Reply> {
        self.order(Command::Commit).inspect_err(|_| self.forget_lost_sources())
    }

    pub(super) fn save(&mut self, op: SaveOp) -> Result<Reply> {
        let with_agents = op.agents == Some(true);
        let ids = self.names.to_bytes(with_agents)?;
        self.clock.time(|| match with_agents {
            true => self.nav.save(&op.file, &ids),
            false => self.nav.save_changes(&op.file, &ids),
        })?;
        Ok(Reply::ok())
    }

    pub(super) fn load(&mut self, op: FileOp) -> Result<Reply> {
        let loaded = self.clock.time(|| self.nav.load(&op.file))?;
        let taken = self.names.restore(&loaded, self.nav.navigator());
        let misfits = loaded.misfits.iter().map(ToString::to_string).chain(taken);
        Ok(Reply::ok().with_each("misfits", misfits))
    }

    fn terrain(&self, name: &str) -> Result<Terrain> {
        let spec = self.nav.navigator().world().spec();
        let unknown = || format!("the world has no terrain {name:?}, only {:?}", spec.terrains);
        spec.terrain(name).with_context(unknown)
    }
}

impl ObstacleOp {
    fn take_shape(&mut self) -> Result<Shape> {
        let corners = |points: Vec<JsonPoint>| points.into_iter().map(|point| point.0).collect();
        let shapes = [
            self.rect.take().map(|rect| Shape::Rect(rect.0)),
            self.circle.take().map(Shape::from),
            self.polygon.take().map(corners).map(Shape::Polygon),
            self.r#box.take().map(Shape::from),
        ];
        let mut shapes = shapes.into_iter().flatten();
        let only = shapes.next().filter(|_| shapes.next().is_none());
        only.context("give exactly one of `rect`, `circle`, `polygon` and `box`")
    }

    /// What the obstacle does and on which floors, if the op says anything about that.
    fn manner(&self, ground: Option<Terrain>) -> Result<Option<(Effect, Floors)>> {
        let layer = self.layer.map(|layer| layer.0);
        if let Some(terrain) = ground {
            ensure!(
                self.cost.is_none() && self.heights.is_none(),
                "`ground` takes no `cost` or `heights`"
            );
            let effect = Effect::Ground { terrain, layer: layer.unwrap_or(0), height: self.height };
            return Ok(Some((effect, Floors::All)));
        }
        ensure!(self.height.is_none(), "`height` goes with `ground`; `heights` picks floors");
        let floors = match (layer, self.heights) {
            (None, None) if self.cost.is_none() => return Ok(None),
            (None, None) => Floors::All,
            (Some(layer), None) => Floors::Layer(layer),
            (None, Some([min, max])) => Floors::Heights { min, max },
            (Some(_), Some(_)) => bail!("give `layer` or `heights`, not both"),
        };
        Ok(Some((self.cost.map_or(Effect::Block, |factor| Effect::Cost { factor }), floors)))
    }
}

fn obstacle(shape: Shape, (effect, floors): (Effect, Floors)) -> Obstacle {
    Obstacle::new(shape).with_effect(effect).on(floors)
}
