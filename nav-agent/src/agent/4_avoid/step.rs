//! A step of the whole crowd: deal the movers into blocks, move those on whatever threads there
//! are, and take in the results in an order that doesn't depend on the threads.

use super::Crowd;
use super::block::{Block, NOWHERE, PileNews, Report, Scene, Scratch, Share};
use super::body::{Body, Order, Role};
use super::tuning::SHORTEST_STEP;
use crate::agent::tempo::{BLOCK_SHIFT, Tempo};
use crate::background::Crew;
use crate::cache_hint::{AHEAD, warm};
use crate::grids::{GridSource, Grids};
use hashbrown::HashMap;
use std::sync::{Mutex, MutexGuard};

/// A thread moves at least this many bodies at a time, which takes about 0.1 ms.
const PORTION: usize = 256;

/// The bodies that take a turn in this step, block by block.
#[derive(Debug, Default)]
pub(super) struct Movers {
    /// The number of each block that has any, and by that number where its movers end.
    blocks: HashMap<[i32; 2], u32>,
    ends: Vec<u32>,
    /// By body.
    places: Vec<u32>,
    /// By place.
    ids: Vec<u32>,
    copies: Vec<Body>,
    reports: Vec<Report>,
    scratches: Mutex<Vec<Scratch>>,
}

impl Movers {
    pub(super) fn heap_bytes(&self) -> usize {
        self.blocks.allocation_size()
            + (self.ends.capacity() + self.places.capacity() + self.ids.capacity()) * 4
            + self.copies.capacity() * size_of::<Body>()
            + self.reports.capacity() * size_of::<Report>()
            + lock(&self.scratches).iter().map(Scratch::heap_bytes).sum::<usize>()
    }
}

impl Crowd {
    /// Moves on those whose turn it is. One whose cell is not resident stands still.
    pub(crate) fn step(&mut self, tempo: &Tempo, grids: &mut Grids, crew: &dyn Crew) {
        self.outcomes.clear();
        self.steps = self.steps.wrapping_add(1);
        self.passages.advance(tempo.round());
        if tempo.dt() >= SHORTEST_STEP {
            self.deal(tempo);
            self.move_blocks(tempo, grids, crew);
            self.take_in(grids);
        }
    }

    /// Sorts the movers by block. Within one they keep the order in which they woke.
    fn deal(&mut self, tempo: &Tempo) {
        let Movers { blocks, ends, places, ids, copies, reports, .. } = &mut self.movers;
        blocks.clear();
        ends.clear();
        places.resize(self.bodies.len(), NOWHERE);
        self.awake.retain(|&id| {
            let (body, disc) = (&mut self.bodies[id], self.hash.disc(id));
            match (body.role, body.order) {
                (Role::Gone, _) => body.is_awake = false,
                (_, Order::Stay) => (body.order, body.has_company) = (Order::Rest, false),
                _ if tempo.dt_at(disc.spot.cell).is_none() => {}
                (_, order) => {
                    if order == Order::Rest && self.cruising[id] {
                        body.order = Order::Coast;
                    } else if order == Order::Rest {
                        body.prepare_to_rest(disc.spot, &mut self.tickets);
                    }
                    let block = [disc.spot.cell.x, disc.spot.cell.y].map(|at| at >> BLOCK_SHIFT);
                    places[id] = *blocks.entry(block).or_insert_with(|| {
                        ends.push(0);
                        ends.len() as u32 - 1
                    });
                    ends[places[id] as usize] += 1;
                }
            }
            body.is_awake
        });
        let count = ends.iter_mut().fold(0, |sum, end| sum + std::mem::replace(end, sum)) as usize;
        ids.resize(count, 0);
        if copies.len() < count {
            copies.resize_with(count, Body::default);
            reports.resize(count, Report::default());
        }
        for &id in &self.awake {
            if let Some(next) = ends.get_mut(places[id] as usize) {
                (places[id], ids[*next as usize]) = (*next, id as u32);
                *next += 1;
            }
        }
    }

    fn move_blocks(&mut self, tempo: &Tempo, grids: &mut Grids, crew: &dyn Crew) {
        let Movers { ends, places, ids, copies, reports, scratches, .. } = &mut self.movers;
        let (bodies, hash, piles) = (&self.bodies[..], &self.hash, &self.piles);
        let (wall_changes, dt) = (self.wall_changes, tempo.dt() as f32);
        let scene = Scene { bodies, hash, piles, places, wall_changes, dt };
        let (mut copies, mut reports, mut next) = (&mut copies[..], &mut reports[..], 0);
        let shares = Mutex::new(ends.iter().map_while(|&end| {
            let first = std::mem::replace(&mut next, end);
            let ids = &ids[first as usize..end as usize];
            let copies = copies.split_off_mut(..ids.len())?;
            Some(Share { first, ids, copies, reports: reports.split_off_mut(..ids.len())? })
        }));
        // True if there may be more to do.
        let portion = |grids: &mut dyn GridSource| {
            let (mut scratch, mut moved) = (lock(scratches).pop().unwrap_or_default(), 0);
            while moved < PORTION {
                let Some(share) = lock(&shares).next() else { break };
                moved += share.ids.len();
                let dt = tempo.dt_at(hash.disc(share.ids[0] as usize).spot.cell);
                let scene = Scene { dt: dt.map_or(scene.dt, |dt| dt as f32), ..scene };
                Block::gather(scene, share, &mut scratch).step(grids);
            }
            lock(scratches).push(scratch);
            moved >= PORTION
        };
        if ends.len() < 2 || ids.len() < 2 * PORTION {
            while portion(grids) {}
        } else {
            let lender = grids.lender();
            crew.share(&|| lender.lend(portion), &mut || while portion(grids) {});
            grids.take_back(lender);
        }
    }

    fn take_in(&mut self, grids: &mut Grids) {
        let Movers { places, copies, reports, scratches, .. } = &mut self.movers;
        // One flood in a step is enough, since a jam lasts.
        let (mut has_surveyed, mut has_sleepers) = (false, false);
        for (index, &id) in self.awake.iter().enumerate() {
            if let Some(&later) = self.awake.get(index + AHEAD) {
                copies.get(places[later] as usize).inspect(|it| warm(*it));
                reports.get(places[later] as usize).inspect(|it| warm(*it));
            }
            let place = std::mem::replace(&mut places[id], NOWHERE) as usize;
            let (Some(report), body) = (reports.get(place), &mut self.bodies[id]) else { continue };
            body.clone_from(&copies[place]);
            body.is_awake = report.stays_awake || body.is_nudged;
            (self.cruising[id], has_sleepers) = (body.is_cruising, has_sleepers || !body.is_awake);
            self.hash.relocate(id, report.spot);
            self.outcomes.extend(report.outcome);
            match report.pile {
                Some((goal, PileNews::Joined)) => self.piles.join(body, goal, report.spot.point()),
                Some((goal, PileNews::Walled)) => self.piles.widen(goal, self.hash.disc(id)),
                None => {}
            }
            if report.contends && !has_surveyed {
                has_surveyed = self.passages.survey(id, &self.hash, grids.get(body.grid));
            }
        }
        if has_sleepers {
            self.awake.retain(|&id| self.bodies[id].is_awake);
        }

        let known = self.awake.len();
        for (id, unrest) in lock(scratches).iter_mut().flat_map(|it| it.nudges.drain(..)) {
            self.bodies[id].nudge(unrest);
            if !std::mem::replace(&mut self.bodies[id].is_awake, true) {
                self.awake.push(id);
            }
        }
        self.awake[known..].sort_unstable();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
