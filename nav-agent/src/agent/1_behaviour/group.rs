//! Orders that send many agents to one point.

use super::goal::Goal;
use super::march::Obeys;
use super::places::{Places, assign};
use crate::agent::order::{Formation, Order};
use crate::agent::roster::{Place, Roster};
use crate::agent::slots::Slot;
use crate::grids::{GridId, Grids};
use nav_core::{Budget, Cell, Pause, Point};
use nav_stream::Reader;
use std::collections::VecDeque;

#[derive(Debug)]
pub(crate) struct Group {
    pub number: u64,
    pub members: Vec<Slot>,
    pub grid: GridId,
    pub to: Place,
    pub formation: Formation,
    /// Cells between the centres of two places.
    pub spacing: f64,
    /// For an order in the engine's coordinates: the direction to face at the end, if it has one.
    pub facing: Option<Option<Point>>,
}

impl Group {
    /// The member that is nearest to the middle of all.
    pub(super) fn middle(&self, roster: &Roster) -> Option<Slot> {
        let at = |slot: Slot| roster.poses[slot].position;
        let add = |mean: Point, (&slot, count)| mean.towards(at(slot), 1.0 / f64::from(count));
        let mean = self.members.iter().zip(1u32..).fold(Point::default(), add);
        let gap = |slot: Slot| at(slot).distance(mean);
        self.members.iter().copied().min_by(|&a, &b| gap(a).total_cmp(&gap(b)))
    }
}

/// What a group has one of its members do.
#[derive(Debug)]
pub(crate) enum Posting {
    /// Keep up with its station, and stay in the group.
    Station(Goal),
    /// Go to its own place.
    Cell(Cell),
    Order(Order),
}

impl Posting {
    /// An order to go to `place`, and turn to `facing` there.
    pub(super) fn at(
        place: Place,
        facing: Option<Point>,
        grid: &mut Reader,
    ) -> Result<Self, Pause> {
        let height = grid.height_at(place.cell, place.at)?.unwrap_or(0.0);
        let transform = grid.snapshot().spec().transform();
        let mut order = Order::to(transform.to_engine(place.at, height));
        order.facing = facing.map(|facing| {
            let [from, to] = [Point::default(), facing].map(|it| transform.to_engine(it, 0.0));
            std::array::from_fn(|axis| to[axis] - from[axis])
        });
        Ok(Self::Order(order))
    }
}

/// The groups that wait for loose places round their goals.
#[derive(Debug, Default)]
pub(super) struct Gatherings {
    pub waiting: VecDeque<Group>,
    places: Places,
    /// The order that `places` is at work for.
    placing: u64,
}

impl Gatherings {
    /// Deals places to the members of the oldest group. False if there is none.
    pub(super) fn place_next(
        &mut self,
        (roster, obeys): (&Roster, Obeys),
        postings: &mut Vec<(Slot, Posting)>,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let Some(group) = self.waiting.front() else { return Ok(false) };
        let members = || group.members.iter().copied().filter(|&slot| obeys(slot, group.number));
        if std::mem::replace(&mut self.placing, group.number) != group.number {
            self.places.start(group.to.cell, members().count(), group.spacing);
        }
        let grid = grids.get(group.grid);
        let dealt = self.places.step(grid, budget).and_then(|places| {
            let mut members = Vec::from_iter(members().map(|it| (it, roster.poses[it].position)));
            let mut places = Vec::from_iter(places.iter().copied().cycle().take(members.len()));
            assign(&mut members, &mut places);
            let post = |((slot, _), cell): (_, Cell)| match group.facing {
                Some(facing) => Ok((slot, Posting::at(cell.into(), facing, grid)?)),
                None => Ok((slot, Posting::Cell(cell))),
            };
            members.into_iter().zip(places).map(post).collect::<Result<Vec<_>, _>>()
        });
        if matches!(dealt, Err(Pause::NotResident)) {
            self.waiting.rotate_left(1);
        }
        let dealt = dealt?;
        budget.spend(8 * dealt.len() as u64);
        postings.extend(dealt);
        self.waiting.pop_front();
        Ok(true)
    }
}
