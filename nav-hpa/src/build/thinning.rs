//! Decides which portals between two clusters their parents keep.
//!
//! A portal is dropped if a kept one is a short detour away on both sides and in both directions,
//! so no connection is lost. So is the only portal into a dead end: a search that begins or ends
//! in there is near enough to use the finer level anyway (see `search::scope`). Without that rule,
//! every pocket that a border cuts off would add a portal to all the levels above. From version 2
//! of the format on, [`Lengthwise`] has the last word.

use super::lengthwise::Lengthwise;
use crate::cluster::{OFFSET_MASK, Region};
use crate::toll::{self, FAR};
use crate::{Cluster, Portal};
use nav_core::Dir;

/// The longest detour that dropping a portal may cause, in sides of the cluster.
const DETOUR: f32 = 1.0;
/// At most so many portals on each side vote on which crossings are the most useful.
const VOTERS: usize = 16;

/// What the parents do with a crossing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Kept,
    Dropped,
    /// Dropped, and the region on this side, 0 or 1, is a dead end of the one on the other.
    Pocket(usize),
}

/// A portal and its mirror image. Index 0 is the cluster asked about, and 1 its neighbour.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub(super) regions: [usize; 2],
    pub(super) portals: [usize; 2],
    pub(super) verdict: Verdict,
    pub(super) toll: f32,
    /// Cells from the middle of the border.
    off_centre: u32,
    votes: u32,
}

/// The region on one side of a group of crossings.
#[derive(Clone, Copy)]
struct Side<'a> {
    halves: &'a [u16],
    region: &'a Region,
}

impl Side<'_> {
    #[inline]
    fn distance(self, from: usize, to: usize) -> f32 {
        toll::unpack(self.halves[self.region.row(from) + to - self.region.portals.start])
    }
}

/// Scratch for [`Thinning::judge`].
#[derive(Debug, Default)]
pub(super) struct Thinning {
    crossings: Vec<Crossing>,
    /// For each side and each crossing, the cost from each voter.
    approaches: [Vec<[f32; VOTERS]>; 2],
    lengthwise: Lengthwise,
}

impl Thinning {
    /// The verdicts on the border between a cluster and its neighbour in a straight direction.
    /// Asking from the other side gives the same ones.
    pub(super) fn judge(
        &mut self,
        [cluster, neighbour]: [Cluster; 2],
        dir: Dir,
        side: u32,
        is_version_1: bool,
    ) -> &[Crossing] {
        if matches!(dir, Dir::East | Dir::South) {
            self.judge_forward([cluster, neighbour], dir, side, is_version_1);
        } else {
            self.judge_forward([neighbour, cluster], dir.reversed(), side, is_version_1);
            for crossing in &mut self.crossings {
                crossing.regions.reverse();
                crossing.portals.reverse();
                if let Verdict::Pocket(side) = &mut crossing.verdict {
                    *side ^= 1;
                }
            }
        }
        &self.crossings
    }

    fn judge_forward(&mut self, pair: [Cluster; 2], dir: Dir, side: u32, is_version_1: bool) {
        self.crossings.clear();
        for (index, words) in pair[0].step_words() {
            let (beyond, mirror) = Portal::across(words, side);
            if beyond == [dir.dx(), dir.dy()]
                && let Some(mirror) = pair[1].find_step(mirror)
            {
                let along = (words[usize::from(dir == Dir::East)] & OFFSET_MASK) as i32;
                self.crossings.push(Crossing {
                    regions: [pair[0].region_of(index).index, pair[1].region_of(mirror).index],
                    portals: [index, mirror],
                    verdict: Verdict::Kept,
                    toll: pair[0].toll(index).unwrap_or(FAR),
                    off_centre: (2 * along + 1).abs_diff(side as i32) / 2,
                    votes: 0,
                });
            }
        }
        self.crossings.sort_unstable_by_key(|c| (c.regions, c.off_centre, c.portals));
        for group in self.crossings.chunk_by_mut(|a, b| a.regions == b.regions) {
            if group.len() > 1 {
                let regions = [0, 1].map(|side| pair[side].region(group[0].regions[side]));
                let sides =
                    [0, 1].map(|side| Side { halves: pair[side].halves(), region: &regions[side] });
                vote(sides, group, &mut self.approaches);
                group.sort_unstable_by_key(|c| (u32::MAX - c.votes, c.off_centre, c.portals));
                drop_near(sides, group, side as f32 * DETOUR);
            }
        }
        if !is_version_1 {
            self.lengthwise.restore(pair, dir, side, &mut self.crossings);
        }
        for group in self.crossings.chunk_by_mut(|a, b| a.regions == b.regions) {
            let alone = group[1..].iter().all(|crossing| crossing.verdict == Verdict::Dropped);
            let is_dead_end = |&side: &usize| {
                pair[side].region(group[0].regions[side]).portals.len() == group.len()
            };
            if let Some(side) = [1, 0].into_iter().find(is_dead_end).filter(|_| alone) {
                group[0].verdict = Verdict::Pocket(side);
            }
        }
    }
}

/// Counts the shortest ways, from the other portals on one side to those on the other, that use
/// each crossing. Keeping those first keeps the roads.
fn vote(sides: [Side; 2], group: &mut [Crossing], approaches: &mut [Vec<[f32; VOTERS]>; 2]) {
    let mut counts = [0; 2];
    for side in 0..2 {
        let region = sides[side].region;
        let stride = region.measured().len().saturating_sub(group.len()).div_ceil(VOTERS).max(1);
        let is_other = |&portal: &usize| group.iter().all(|c| c.portals[side] != portal);
        let mut voters = [0; VOTERS];
        for (voter, portal) in
            voters.iter_mut().zip(region.measured().filter(is_other).step_by(stride))
        {
            *voter = portal;
            counts[side] += 1;
        }
        approaches[side].clear();
        approaches[side].extend(group.iter().map(|crossing| {
            let mut costs = [FAR; VOTERS];
            for (cost, &voter) in costs.iter_mut().zip(&voters[..counts[side]]) {
                *cost = sides[side].distance(crossing.portals[side], voter);
            }
            costs
        }));
    }
    for voter in 0..counts[0] {
        let (mut best, mut winners) = ([FAR; VOTERS], [0u32; VOTERS]);
        for (index, crossing) in group.iter().enumerate() {
            // Open ground is full of ties, which should go to the middle and not to rounding.
            let fee = crossing.toll * (1.0 + crossing.off_centre as f32 * 0.02);
            let so_far = approaches[0][index][voter] + fee;
            for (lane, onward) in approaches[1][index].iter().enumerate() {
                let better = so_far + onward < best[lane];
                best[lane] = if better { so_far + onward } else { best[lane] };
                winners[lane] = if better { index as u32 } else { winners[lane] };
            }
        }
        for &winner in &winners[..counts[1]] {
            group[winner as usize].votes += 1;
        }
    }
}

/// `limit` is a length, which counts at the cheaper crossing's rate.
fn drop_near(sides: [Side; 2], group: &mut [Crossing], limit: f32) {
    for index in 1..group.len() {
        let this = group[index];
        let stands_in = |kept: &Crossing| {
            let detour = |side: usize| {
                let (a, b) = (this.portals[side], kept.portals[side]);
                sides[side].distance(a, b).max(sides[side].distance(b, a))
            };
            kept.verdict == Verdict::Kept
                && detour(0) + detour(1) <= limit * this.toll.min(kept.toll)
        };
        if group[..index].iter().any(stands_in) {
            group[index].verdict = Verdict::Dropped;
        }
    }
}
