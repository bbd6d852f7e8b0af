//! Jumps and drops: the links that a bake finds by itself.

use crate::{Cell, LinkId};
use serde::{Deserialize, Serialize};

/// The two bits that tell a leap's id. A baked link's has neither, and an added one's the lower.
const MARK_BITS: u64 = 1 << 63 | 1 << 32;
const MARK: u64 = 1 << 63;
/// How high a body hops: this share of the leap's length, up to so many metres.
const HOP: (f64, f64) = (0.2, 0.6);
/// The share of a drop's length at which the body is past the ledge, and begins to fall.
const BRINK: f64 = 0.6;

/// The kind of a link that was found in the geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Leap {
    /// Across a gap.
    Jump,
    /// Down from a ledge.
    Drop,
}

impl Leap {
    /// `"jump"` or `"drop"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Jump => "jump",
            Self::Drop => "drop",
        }
    }

    /// How far above its start a body's feet are at a `share` of its way, if that is `length` long
    /// as seen from above and ends `rise` higher. All lengths are in metres.
    pub fn arc(length: f64, rise: f64, share: f64) -> f64 {
        let hop = (HOP.0 * length).min(HOP.1) * 4.0 * share * (1.0 - share);
        let fall = ((share - BRINK) / (1.0 - BRINK)).max(0.0);
        hop + rise * if rise < 0.0 { fall * fall } else { share }
    }

    /// The id of such a leap. It follows from the ends, so every build of a place agrees on it.
    #[doc(hidden)]
    pub fn id(self, from: Cell, to: Cell) -> LinkId {
        let words = [from, to].map(|cell| [cell.x as u32, cell.y as u32, cell.layer.into()]);
        let hash = words.as_flattened().iter().fold(0u64, |hash, &word| {
            (hash.rotate_left(23) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        });
        LinkId(hash & !MARK_BITS & !1 | MARK | self as u64)
    }
}

impl LinkId {
    /// Its kind, if it is a jump or a drop. Those can't be switched or removed.
    pub fn leap(self) -> Option<Leap> {
        (self.0 & MARK_BITS == MARK).then_some([Leap::Jump, Leap::Drop][self.0 as usize & 1])
    }
}
