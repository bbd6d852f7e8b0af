//! Houses round a footbridge, within a broken ring of fences.

use super::block::{Block, Frame};
use super::{Spot, between};
use fastrand::Rng;
use std::f64::consts::TAU;

/// Of the level ground that a village stands on.
pub(super) const RADIUS: f64 = 42.0;
const HOUSES: u32 = 8;

const WALL: f64 = 0.2;
const DOOR_WIDTH: f64 = 1.0;
const DOOR_HEIGHT: f64 = 2.05;
/// How far the ground floor lies above the street.
const THRESHOLD: f64 = 0.12;
const RISERS: u32 = 16;
const RISER: f64 = 0.185;
const TREAD: f64 = 0.27;
const STOREY: f64 = RISER * RISERS as f64;
/// The level length of a flight of stairs.
const FLIGHT: f64 = TREAD * (RISERS - 1) as f64;

/// The named spots of a village.
#[derive(Clone, Debug)]
pub struct Village {
    /// Its middle, under the bridge.
    pub square: Spot,
    /// On the bridge.
    pub deck: Spot,
    /// Its houses.
    pub houses: Vec<House>,
}

/// The named spots of a house.
#[derive(Clone, Copy, Debug)]
pub struct House {
    /// Before the front door.
    pub street: Spot,
    /// Behind the front door and an inner one.
    pub room: Spot,
    /// On the upper floor, right over the room.
    pub upstairs: Spot,
}

impl Village {
    pub(super) fn build(square: Spot, rng: &mut Rng, blocks: &mut Vec<Block>) -> Self {
        let deck = bridge(Frame::new(square, between(rng, 0.0..TAU)), blocks);
        let first = between(rng, 0.0..TAU);
        let houses = (0..HOUSES).map(|index| {
            let outwards = Frame::new(square, first + TAU * f64::from(index) / f64::from(HOUSES));
            blocks.push(outwards.block(38.0..38.06, -0.4..1.1, -12.0..12.0));
            let plot = outwards.spot(between(rng, 25.0..27.0), 0.0, 0.0);
            house(Frame::new(plot, between(rng, 0.0..TAU)), rng, blocks)
        });
        Self { square, deck, houses: houses.collect() }
    }
}

/// A hall with stairs along its left wall, a room to the right of it, and one floor over both.
fn house(middle: Frame, rng: &mut Rng, blocks: &mut Vec<Block>) -> House {
    let (width, depth) = (between(rng, 9.0..11.0), between(rng, 7.5..8.5));
    let frame = middle.moved(-width / 2.0, THRESHOLD, -depth / 2.0);
    let (well, landing, partition) = (WALL + 1.25, 1.6 + FLIGHT, width - 3.4);
    let (front, inner) = (between(rng, 2.2..4.2), between(rng, 1.0..depth - 2.0));
    let (walls, slab) = (0.0..2.0 * STOREY, STOREY - WALL..STOREY);
    let (front_wall, inner_wall) = (0.0..WALL, partition..partition + WALL);
    let parts = [
        (0.0..width, -1.0..0.0, 0.0..depth),
        (0.0..WALL, walls.clone(), 0.0..depth),
        (width - WALL..width, walls.clone(), 0.0..depth),
        (0.0..width, walls.clone(), depth - WALL..depth),
        // Each wall with a door is a piece on either side of it and one above.
        (0.0..front, walls.clone(), front_wall.clone()),
        (front + DOOR_WIDTH..width, walls.clone(), front_wall.clone()),
        (front..front + DOOR_WIDTH, DOOR_HEIGHT..walls.end, front_wall),
        (inner_wall.clone(), 0.0..slab.start, 0.0..inner),
        (inner_wall.clone(), 0.0..slab.start, inner + DOOR_WIDTH..depth),
        (inner_wall, DOOR_HEIGHT..slab.start, inner..inner + DOOR_WIDTH),
        // The upper floor, its landing, the roof and a table.
        (well..width, slab.clone(), 0.0..depth),
        (0.0..well, slab, landing..depth),
        (-0.4..width + 0.4, walls.end..walls.end + WALL, -0.4..depth + 0.4),
        (2.9..3.8, 0.0..0.75, depth - 3.2..depth - 1.6),
    ];
    blocks.extend(parts.map(|(u, y, v)| frame.block(u, y, v)));
    blocks.extend(steps().map(|(back, top)| {
        frame.block(WALL..well, 0.0..top, landing - back - TREAD..landing - back)
    }));
    House {
        street: frame.spot(front + DOOR_WIDTH / 2.0, -THRESHOLD, -2.5),
        room: frame.spot(width - 1.6, 0.0, depth / 2.0),
        upstairs: frame.spot(width - 1.6, STOREY, depth / 2.0),
    }
}

/// Stairs lead up from both ends. Returns the middle of the deck.
fn bridge(frame: Frame, blocks: &mut Vec<Block>) -> Spot {
    let (half, across) = (4.5, -1.0..1.0);
    blocks.push(frame.block(-half..half, STOREY - WALL..STOREY, across.clone()));
    for (back, top) in steps() {
        for start in [half + back, -half - back - TREAD] {
            blocks.push(frame.block(start..start + TREAD, -0.5..top, across.clone()));
        }
    }
    frame.spot(0.0, STOREY, 0.0)
}

/// Each step of a flight: how far it lies from the flight's head, and its height.
fn steps() -> impl Iterator<Item = (f64, f64)> {
    (1..RISERS).map(f64::from).map(|down| (TREAD * (down - 1.0), STOREY - RISER * down))
}
