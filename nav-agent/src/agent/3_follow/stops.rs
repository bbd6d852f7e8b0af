//! The stops of an outline, packed into a few bytes each, since a world may hold 100,000 outlines.
//!
//! A stop is a byte with its layer and kind, then numbers of seven bits a byte: its offset from the
//! stop before, its length, and a link's id.

use nav_core::{Cell, LinkId};

/// The parts of a cell that a length is kept to.
const PARTS: f64 = 32.0;
const WALK: u8 = 0;
const LINK: u8 = 1;
/// A hop's kind is this plus its level.
const HOP: u8 = 2;

/// How a stop is got to from the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Way {
    /// In a straight line, which was checked on cells.
    #[default]
    Walk,
    /// Somehow through the cluster of this level.
    Hop(u8),
    Link(LinkId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Stop {
    pub cell: Cell,
    pub way: Way,
    /// Of the walk here, or a link's cost.
    pub length: f64,
}

impl Stop {
    /// Appends it to `bytes`. A walk is no shorter than the straight line `from` the stop before.
    pub(super) fn pack(self, from: Cell, bytes: &mut Vec<u8>) {
        let (kind, link) = match self.way {
            Way::Walk => (WALK, None),
            Way::Link(link) => (LINK, Some(link.0)),
            Way::Hop(level) => (HOP + level, None),
        };
        bytes.push(kind << 4 | self.cell.layer & 15);
        let fold = |from: i32, to: i32| {
            let offset = to.wrapping_sub(from);
            u64::from((offset << 1 ^ offset >> 31) as u32)
        };
        let more = ((self.length - self.least_length(from)) * PARTS + 0.5) as u64;
        let numbers = [fold(from.x, self.cell.x), fold(from.y, self.cell.y), more];
        for mut number in numbers.into_iter().chain(link) {
            while number >= 128 {
                bytes.push(number as u8 | 128);
                number >>= 7;
            }
            bytes.push(number as u8);
        }
    }

    /// Takes the stop after `from` off the front of `bytes`.
    #[inline(always)]
    pub(super) fn unpack(from: Cell, bytes: &mut &[u8]) -> Option<Self> {
        let &first = bytes.split_off_first()?;
        let mut number = || {
            let (mut number, mut shift) = (0u64, 0);
            while let Some(&byte) = bytes.split_off_first() {
                (number, shift) = (number | u64::from(byte & 127) << shift, shift + 7);
                if byte < 128 {
                    break;
                }
            }
            number
        };
        let [dx, dy] = [number(), number()].map(|it| (it >> 1) as i32 ^ -((it & 1) as i32));
        let more = number() as f64 / PARTS;
        let way = match first >> 4 {
            WALK => Way::Walk,
            LINK => Way::Link(LinkId(number())),
            kind => Way::Hop(kind - HOP),
        };
        let stop = Self { cell: from.offset(dx, dy).on(first & 15), way, length: 0.0 };
        Some(Self { length: stop.least_length(from) + more, ..stop })
    }

    pub(super) fn link(&self) -> Option<LinkId> {
        if let Way::Link(link) = self.way { Some(link) } else { None }
    }

    fn least_length(&self, from: Cell) -> f64 {
        self.link().map_or(from.centre().distance(self.cell.centre()), |_| 0.0)
    }
}

/// The stops in `bytes`, each after the cell that it is got to from.
pub(super) fn unpack_all(mut from: Cell, mut bytes: &[u8]) -> impl Iterator<Item = (Cell, Stop)> {
    std::iter::from_fn(move || {
        let stop = Stop::unpack(from, &mut bytes)?;
        Some((std::mem::replace(&mut from, stop.cell), stop))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stops_come_back_as_they_were_packed() {
        let (start, far) = (Cell::new(-2_000_000_000, 7), Cell::new(2_000_000_000, -9).on(14));
        let stops = [
            Stop { cell: start.offset(3, -4), way: Way::Walk, length: 5.0 },
            Stop { cell: far, way: Way::Link(LinkId(u64::MAX)), length: 0.5 },
            Stop { cell: far.offset(-300, 400), way: Way::Hop(9), length: 612.25 },
        ];
        let (mut bytes, mut from) = (Vec::new(), start);
        stops.iter().for_each(|it| it.pack(std::mem::replace(&mut from, it.cell), &mut bytes));
        assert!(unpack_all(start, &bytes).map(|(_, stop)| stop).eq(stops));
    }
}
