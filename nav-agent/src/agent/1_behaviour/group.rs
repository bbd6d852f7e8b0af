//! Orders that send many agents to one point.

use super::places::{Places, assign};
use crate::agent::roster::Roster;
use crate::agent::slots::Slot;
use crate::agent::tuning::GROUP_GAP;
use crate::grids::{GridId, Grids};
use nav_core::{Budget, Cell, Pause};
use std::collections::VecDeque;

/// A group that waits for its places.
#[derive(Debug)]
struct GroupOrder {
    number: u64,
    members: Vec<Slot>,
    centre: Cell,
    spacing: f64,
    grid: GridId,
}

#[derive(Debug, Default)]
pub(super) struct GroupOrders {
    waiting: VecDeque<GroupOrder>,
    count: u64,
    places: Places,
    /// The order that `places` is at work for.
    placing: u64,
}

impl GroupOrders {
    pub(super) fn next_number(&mut self) -> u64 {
        self.count += 1;
        self.count
    }

    pub(super) fn add(&mut self, number: u64, members: Vec<Slot>, centre: Cell, roster: &Roster) {
        let Some(&first) = members.first() else { return };
        let widest = members.iter().map(|&it| roster.get(it).options.radius).fold(0.0, f64::max);
        let (spacing, grid) = (2.0 * widest + GROUP_GAP, roster.get(first).grid);
        self.waiting.push_back(GroupOrder { number, members, centre, spacing, grid });
    }

    /// Deals places to those members of the oldest order that `waits` says have had no other since.
    pub(super) fn place_next(
        &mut self,
        waits: impl Fn(Slot, u64) -> bool,
        roster: &Roster,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<Option<Vec<(Slot, Cell)>>, Pause> {
        let Some(order) = self.waiting.front() else { return Ok(None) };
        let members = || order.members.iter().copied().filter(|&slot| waits(slot, order.number));
        if std::mem::replace(&mut self.placing, order.number) != order.number {
            self.places.start(order.centre, members().count(), order.spacing);
        }
        let places = match self.places.step(grids.get(order.grid), budget) {
            Err(Pause::NotResident) => {
                self.waiting.rotate_left(1);
                return Err(Pause::NotResident);
            }
            places => places?,
        };
        let mut members = Vec::from_iter(members().map(|slot| (slot, roster.poses[slot].position)));
        let mut places = Vec::from_iter(places.iter().copied().cycle().take(members.len()));
        assign(&mut members, &mut places);
        budget.spend(8 * members.len() as u64);
        self.waiting.pop_front();
        Ok(Some(members.into_iter().map(|(slot, _)| slot).zip(places).collect()))
    }
}
