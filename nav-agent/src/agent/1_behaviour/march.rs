//! Groups that keep a formation on their way.
//!
//! One trail leads the whole group. Each rank has a place on it, and spreads across whatever room
//! is there, so it closes up at a gap and forms again beyond. Each member heads for its station a
//! little ahead, faster the farther it is behind, and the group slows down for those that lag.

use super::formation::{Rank, form_ranks};
use super::goal::{Goal, GoalKind};
use super::group::{Group, Posting};
use super::trail::{Scout, Trail};
use crate::agent::cells::{cast, room_across};
use crate::agent::roster::{Place, Roster};
use crate::agent::slots::Slot;
use crate::agent::tuning::{CATCH_UP, CLEARANCE, CREEP, MARCH_BEAT, MARCH_PACE, STATION_LEAD};
use crate::grids::Grids;
use nav_core::{Budget, Pause, Point};
use nav_stream::{Reader, Snapshot};
use std::collections::VecDeque;

/// What moving a member's station costs beside its rays, in units of work.
const STATION_WORK: u64 = 8;

#[derive(Debug)]
struct March {
    group: Group,
    trail: Trail,
    ranks: Vec<Rank>,
    /// How far along the trail the first rank is, and how fast it goes on.
    along: f64,
    pace: f64,
    /// The speed of the slowest member.
    speed: f64,
    /// The rank whose stations are moved next, and how many are due.
    turn: usize,
    due: f64,
}

/// What has become of a march in one step.
enum Progress {
    Marching,
    /// Something bars its trail.
    Barred,
    /// Its members go the rest of the way by themselves, to these places or else to any.
    Over(Option<Vec<(Slot, Posting)>>),
}

/// Tells whether an agent is still in the group order of a number.
pub(super) type Obeys<'a> = &'a dyn Fn(Slot, u64) -> bool;

#[derive(Debug, Default)]
pub(super) struct Marches {
    /// Those that wait for a trail. The scout reads this world to its end, for the first.
    waiting: VecDeque<Group>,
    scouted: Option<Snapshot>,
    scout: Box<Scout>,
    marching: Vec<March>,
}

impl Marches {
    pub(super) fn add(&mut self, group: Group) {
        self.waiting.push_back(group);
    }

    pub(super) fn find(&self, number: u64) -> Option<&Group> {
        let mut groups = self.waiting.iter().chain(self.marching.iter().map(|it| &it.group));
        groups.find(|group| group.number == number)
    }

    /// Finds trails. `loosen` gets the groups that there is none for.
    pub(super) fn scout(
        &mut self,
        (roster, obeys): (&Roster, Obeys),
        grids: &mut Grids,
        budget: &mut Budget,
        mut loosen: impl FnMut(Group),
    ) -> Result<(), Pause> {
        while let Some(group) = self.waiting.front_mut() {
            group.members.retain(|&slot| obeys(slot, group.number));
            let mut trail = None;
            if let Some(middle) = group.middle(roster) {
                let snapshot = self.scouted.get_or_insert_with(|| {
                    self.scout.start(roster.get(middle).start(), group.to.cell);
                    grids.snapshot().clone()
                });
                trail =
                    grids.read_at(snapshot, group.grid, |grid| self.scout.step(grid, budget))?;
            }
            self.scouted = None;
            let Some(group) = self.waiting.pop_front() else { break };
            match trail {
                Some(trail) => self.marching.push(March::new(group, trail, roster, grids, budget)),
                None => loosen(group),
            }
        }
        Ok(())
    }

    /// Moves the marches on by `dt` seconds, and lists what that means for their members.
    pub(super) fn advance(
        &mut self,
        dt: f64,
        agents: (&Roster, Obeys),
        postings: &mut Vec<(Slot, Posting)>,
        grids: &mut Grids,
        budget: &mut Budget,
        mut loosen: impl FnMut(Group),
    ) {
        for index in (0..self.marching.len()).rev() {
            let march = &mut self.marching[index];
            // One that meets an absent page marks time.
            match march.advance(dt, agents, postings, grids.get(march.group.grid), budget) {
                Ok(Progress::Marching) | Err(_) => {}
                Ok(Progress::Barred) => self.waiting.push_back(self.marching.remove(index).group),
                Ok(Progress::Over(None)) => loosen(self.marching.remove(index).group),
                Ok(Progress::Over(Some(places))) => {
                    postings.extend(places);
                    self.marching.remove(index);
                }
            }
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let of = |it: &March| it.trail.heap_bytes() + 2 * size_of_val(&it.group.members[..]);
        self.scout.heap_bytes() + self.marching.iter().map(of).sum::<usize>()
    }
}

impl March {
    fn new(
        group: Group,
        mut trail: Trail,
        roster: &Roster,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Self {
        let members = group.members.iter().map(|&slot| (slot, roster.poses[slot].position));
        let ahead = trail.heading(0.0, 8.0 * group.spacing);
        let ranks = form_ranks(group.formation, members.collect(), ahead, group.spacing);
        budget.spend(STATION_WORK * group.members.len() as u64);
        // It forms round its middle, or as near behind that as there is room.
        let depth = ranks.last().map_or(0.0, |rank| rank.behind);
        _ = trail.extend_back(depth / 2.0, grids.get(group.grid), budget);
        let speeds = group.members.iter().map(|&slot| roster.get(slot).options.speed);
        let speed = speeds.filter(|&speed| speed > 0.0).reduce(f64::min).unwrap_or(0.0);
        let due = ranks.len() as f64;
        Self { group, trail, ranks, along: depth, pace: 0.0, speed, turn: 0, due }
    }

    fn advance(
        &mut self,
        dt: f64,
        (roster, obeys): (&Roster, Obeys),
        postings: &mut Vec<(Slot, Posting)>,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Progress, Pause> {
        let (lead, count) = (self.lead(), self.ranks.len());
        if self.along + lead >= self.trail.length() || self.speed == 0.0 {
            return Ok(Progress::Over(self.last_places(obeys, grid, budget)?));
        }
        self.due = (self.due + count as f64 * dt / MARCH_BEAT).min(count as f64);
        while self.due >= 1.0 {
            let rank = &mut self.ranks[self.turn];
            rank.members.retain(|&slot| obeys(slot, self.group.number));
            // Nobody sees a distant group, and its members read no cells.
            if rank.members.iter().any(|&slot| roster.get(slot).is_distant()) {
                return Ok(Progress::Over(self.last_places(obeys, grid, budget)?));
            } else if !self.post_rank(roster, postings, grid, budget)? {
                return Ok(Progress::Barred);
            }
            (self.turn, self.due) = ((self.turn + 1) % count, self.due - 1.0);
        }
        let lag = self.ranks.iter().map(|rank| rank.lag).fold(0.0, f64::max);
        let haste = (1.5 - lag / (2.0 * self.group.spacing)).clamp(MARCH_PACE[0], 1.0);
        self.pace = self.speed * MARCH_PACE[1] * haste;
        self.along += self.pace * dt;
        let is_deserted = self.ranks.iter().all(|rank| rank.members.is_empty());
        Ok(if is_deserted { Progress::Over(None) } else { Progress::Marching })
    }

    /// The cells by which a station lies ahead of a member that is in its place.
    fn lead(&self) -> f64 {
        (self.speed * STATION_LEAD).max(1.0)
    }

    /// Moves the stations of the rank whose turn it is. False if the trail is barred.
    fn post_rank(
        &mut self,
        roster: &Roster,
        postings: &mut Vec<(Slot, Posting)>,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let (lead, spacing, rank) = (self.lead(), self.group.spacing, &self.ranks[self.turn]);
        let (along, width) = (self.along + lead - rank.behind, self.width(rank));
        let (middle, is_open) = self.trail.place(along, grid, budget)?;
        if !is_open {
            return Ok(false);
        }
        let (ahead, mut lag) = (self.trail.heading(along, (width / 2.0).max(lead)), 0f64);
        let has_room = self.line_up(rank, middle, ahead, grid, budget, |slot, place| {
            let at = roster.poses[slot].position;
            let is_past = (place.at.x - at.x) * ahead.x + (place.at.y - at.y) * ahead.y < 0.0;
            let behind = match at.distance(place.at) {
                gap if is_past && gap < lead + 4.0 * spacing => -lead - gap,
                gap => gap - lead,
            };
            lag = lag.max(behind);
            let pace = (self.pace + CATCH_UP * behind).max(CREEP * self.speed);
            postings
                .push((slot, Posting::Station(Goal { place, kind: GoalKind::Station { pace } })));
        })?;
        // In a gap they have to trail behind each other, and to wait for them would bar it.
        self.ranks[self.turn].lag = if has_room { lag } else { 0.0 };
        Ok(true)
    }

    /// The places at the goal; none if the formation doesn't fit there.
    fn last_places(
        &self,
        obeys: Obeys,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Option<Vec<(Slot, Posting)>>, Pause> {
        let (Group { to, spacing, .. }, mut places) = (&self.group, Vec::new());
        let ahead = self.trail.heading(f64::INFINITY, 8.0 * spacing);
        let ahead = self.group.facing.flatten().unwrap_or(ahead);
        for rank in &self.ranks {
            let at = Point::new(to.at.x - ahead.x * rank.behind, to.at.y - ahead.y * rank.behind);
            let sight = cast(grid, (to.at, to.cell.layer), at, CLEARANCE[0], budget)?;
            let middle = Place { at: sight.end, cell: sight.cell };
            let add = |slot, place| places.push((slot, place));
            if !sight.clear || !self.line_up(rank, middle, ahead, grid, budget, add)? {
                return Ok(None);
            }
        }
        places.retain(|&(slot, _)| obeys(slot, self.group.number));
        let post = |(slot, place)| Ok((slot, Posting::at(place, Some(ahead), grid)?));
        places.into_iter().map(post).collect::<Result<_, _>>().map(Some)
    }

    fn width(&self, rank: &Rank) -> f64 {
        rank.members.len().saturating_sub(1) as f64 * self.group.spacing
    }

    /// Finds the places of a rank across `middle`. False if they are closer than they should be.
    fn line_up(
        &self,
        rank: &Rank,
        middle: Place,
        ahead: Point,
        grid: &mut Reader,
        budget: &mut Budget,
        mut post: impl FnMut(Slot, Place),
    ) -> Result<bool, Pause> {
        let (right, width) = (Point::new(-ahead.y, ahead.x), self.width(rank));
        let [low, high] = room_across(grid, middle, right, width, CLEARANCE[1], budget)?;
        let gaps = rank.members.len().saturating_sub(1).max(1) as f64;
        for (file, &slot) in rank.members.iter().enumerate() {
            let shift = low + (high - low) * file as f64 / gaps;
            let at = Point::new(middle.at.x + right.x * shift, middle.at.y + right.y * shift);
            let sight = cast(grid, (middle.at, middle.cell.layer), at, 0.0, budget)?;
            post(slot, Place { at: sight.end, cell: sight.cell });
            budget.spend(STATION_WORK);
        }
        Ok(high - low >= width - 1e-6)
    }
}
