//! The shapes that a group can keep, and who stands where in them.

use crate::agent::order::Formation;
use crate::agent::slots::Slot;
use nav_core::Point;

/// A line has one rank up to this many members.
const WIDEST_LINE: usize = 32;
/// The depth of a rank in a wedge, as a share of the spacing: that of an equilateral triangle.
const WEDGE_DEPTH: f64 = 0.866;

/// Members side by side.
#[derive(Debug)]
pub(super) struct Rank {
    /// From left to right.
    pub members: Vec<Slot>,
    /// Cells behind the first rank.
    pub behind: f64,
    /// The cells by which its last member was behind its station, when that was last moved.
    pub lag: f64,
}

/// Deals `members` into ranks that face `ahead`. Those in front stay so, and nobody changes sides.
pub(super) fn form_ranks(
    formation: Formation,
    mut members: Vec<(Slot, Point)>,
    ahead: Point,
    spacing: f64,
) -> Vec<Rank> {
    let along = |at: Point| at.x * ahead.x + at.y * ahead.y;
    let across = |at: Point| at.y * ahead.x - at.x * ahead.y;
    members.sort_by(|a, b| along(b.1).total_cmp(&along(a.1)));
    let (side, mut rest, mut ranks) = (members.len().isqrt(), &mut members[..], Vec::new());
    while !rest.is_empty() {
        let (files, depth) = match formation {
            Formation::Column => ((side / 2).max(1), spacing),
            Formation::Wedge => (ranks.len() + 1, spacing * WEDGE_DEPTH),
            Formation::Line | Formation::Loose => ((3 * side).max(WIDEST_LINE), spacing),
        };
        let rank;
        (rank, rest) = rest.split_at_mut(files.min(rest.len()));
        rank.sort_by(|a, b| across(a.1).total_cmp(&across(b.1)));
        let members = rank.iter().map(|&(slot, _)| slot).collect();
        ranks.push(Rank { members, behind: ranks.len() as f64 * depth, lag: 0.0 });
    }
    ranks
}
