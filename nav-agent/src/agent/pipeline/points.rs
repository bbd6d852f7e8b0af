//! Agents at points in the engine's coordinates: putting them there, and telling where they are.

use super::Pipeline;
use crate::agent::behaviour::{Job, Stage};
use crate::agent::event::{AgentPose, AgentState, OnLink};
use crate::agent::floor::{self, Spot};
use crate::agent::locomotion;
use crate::agent::slots::Slot;
use nav_core::{Cell, Leap, Pause, Point, Transform};
use nav_stream::{ProfileId, Reader, Slant};

/// The cells of its way over which an agent's rate of climb is measured.
const CLIMB_SPAN: f64 = 0.05;
/// The same on a link, as a share of it.
const CLIMB_SHARE: f64 = 1.0 / 1024.0;

/// What was last read of the floor under an agent, in metres.
#[derive(Debug, Default)]
pub(crate) struct Underfoot {
    /// It stays so while a page is absent.
    height: Option<f64>,
    /// Kept with its revision and profile, since an agent stays on one for many updates.
    slant: Option<((u64, ProfileId), Slant)>,
}

impl Underfoot {
    /// The floor's height at a point, and how fast it rises under one who moves at `velocity`.
    fn slope(
        &mut self,
        grid: &mut Reader,
        cell: Cell,
        at: Point,
        velocity: Point,
    ) -> Result<(Option<f64>, f64), Pause> {
        let view = (grid.snapshot().revision(), grid.profile());
        let slant = match self.slant {
            Some((known, slant)) if known == view && slant.holds(cell, at) => slant,
            _ => self.slant.insert((view, grid.slant(cell, at)?)).1,
        };
        let (height, speed) = (slant.height(at), velocity.distance(Point::default()));
        let Some(here) = height.filter(|_| speed > 0.0) else { return Ok((height, 0.0)) };
        let time = CLIMB_SPAN / speed;
        let back = Point::new(at.x - velocity.x * time, at.y - velocity.y * time);
        let behind =
            if slant.holds(cell, back) { slant.height(back) } else { grid.height_at(cell, back)? };
        Ok((height, behind.map_or(0.0, |behind| (here - behind) / time)))
    }
}

impl Pipeline {
    /// Puts an agent on `spot`, at `height` metres. It keeps its order, and its way too if it is
    /// there already.
    pub(crate) fn place(&mut self, slot: Slot, spot: Spot, height: f64, is_new: bool) {
        let is_external = self.roster.get(slot).is_external();
        let pose = &mut self.roster.poses[slot];
        self.bearings.rows[slot].height = Some(height);
        let at = Point::new(pose.position.x + pose.lean.x, pose.position.y + pose.lean.y);
        let is_there = spot.exact.distance(at) < 1e-6 && spot.layer == pose.layer;
        if is_external && !is_new && !pose.is_buried && spot.is_open {
            locomotion::report(pose, spot.exact, spot.layer);
            if std::mem::replace(&mut pose.cell, spot.body.cell) != spot.body.cell {
                self.has_left_cell(slot);
            }
        } else if is_external {
            if is_new {
                self.teleport(slot, spot.body);
            }
            self.report(slot, spot.exact, spot.layer);
            if is_new {
                self.roster.poses[slot].origin = (spot.exact, spot.layer);
            }
        } else if is_new || !is_there {
            self.teleport(slot, spot.body);
            self.bearings.put(slot, &mut self.roster.poses[slot], spot);
        }
    }

    /// Takes note that an agent was put elsewhere, or has another body.
    pub(super) fn restart_errand(&mut self, slot: Slot) {
        self.errands.abandon(slot);
        let Some(errand) = self.errands.get_mut(slot) else { return };
        if errand.spot.is_some() && (errand.is_under_way() || errand.stage == Stage::Settling) {
            errand.spot = None;
            self.errands.set_stage(slot, Stage::Heading);
            self.errands.need(slot, Job::Locate);
        }
    }

    pub(crate) fn pose(
        &self,
        slot: Slot,
        state: AgentState,
        grid: &mut Reader,
        underfoot: &mut Underfoot,
    ) -> AgentPose {
        let (agent, bearing) = (self.roster.get(slot), &self.bearings.rows[slot]);
        let (pose, transform) = (agent.pose, grid.snapshot().spec().transform());
        let mut at = Point::new(pose.position.x + pose.lean.x, pose.position.y + pose.lean.y);
        let mut velocity =
            Point::new(pose.velocity.x + bearing.sway.x, pose.velocity.y + bearing.sway.y);
        let is_moving = pose.velocity != Point::default();
        let mut facing =
            if agent.is_distant() && is_moving { pose.velocity } else { bearing.facing };
        let is_off_cell = agent.is_distant() || agent.is_external();
        let cell = if is_off_cell { floor::under(pose.position, pose.layer) } else { pose.cell };

        let (floor, mut climb) = match bearing.height.filter(|_| agent.is_external()) {
            Some(reported) => (Some(reported), 0.0),
            None => underfoot.slope(grid, cell, at, velocity).unwrap_or((underfoot.height, 0.0)),
        };
        underfoot.height = floor;
        let mut level = floor.or(bearing.height).unwrap_or(0.0);
        let link = agent.crossing().map(|crossing| {
            let (end, cost) = (crossing.to.centre(), crossing.cost.max(f64::MIN_POSITIVE));
            let end_level = grid.height_at(crossing.to, end).ok().flatten().unwrap_or(level);
            let [from, to] =
                [(at, level), (end, end_level)].map(|it| transform.to_engine(it.0, it.1));
            let progress = crossing.left.map_or(0.0, |left| (1.0 - left / cost).clamp(0.0, 1.0));
            let (length, rise) = (at.distance(end) * transform.cell_size(), end_level - level);
            let above = |share: f64| match crossing.link.leap() {
                Some(_) => Leap::arc(length, rise, share),
                None => rise * share,
            };
            if crossing.left.is_some() && crossing.cost > 0.0 {
                let rate = agent.options.speed / cost;
                velocity = Point::new((end.x - at.x) * rate, (end.y - at.y) * rate);
                climb = (above(progress) - above(progress - CLIMB_SHARE)) / CLIMB_SHARE * rate;
            }
            if end != at && agent.options.turn_rate.is_none() {
                facing = Point::new(end.x - at.x, end.y - at.y);
            }
            (at, level) = (at.towards(end, progress), level + above(progress));
            OnLink { link: crossing.link, leap: crossing.link.leap(), from, to, progress }
        });
        let mut space = self.space;
        space.origin = [0.0; 3];
        let vectors = Transform::new(space, transform.cell_size());
        let facing = vectors.to_engine(facing, 0.0);
        let length = facing.iter().map(|axis| axis * axis).sum::<f64>().sqrt();
        AgentPose {
            at: transform.to_engine(at, level),
            facing: facing.map(|axis| axis / length),
            velocity: vectors.to_engine(velocity, climb),
            desired_velocity: vectors.to_engine(pose.desired_velocity, 0.0),
            state,
            link,
        }
    }
}
