//! Distances across a parent, by min-plus relaxation over its children's matrices.

use crate::toll::{self, FAR};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use std::ops::Range;

pub(super) const LANES: usize = 16;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

/// A child's portal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// The block that it belongs to.
    pub(super) block: usize,
    /// Its mirror image inside the parent, with the toll to get there.
    pub(super) onward: Option<(usize, f32)>,
}

/// A child's region.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub(super) nodes: Range<usize>,
    /// Where its matrix begins, among the halves that [`MinPlus::relax`] is given.
    pub(super) matrix: usize,
}

/// The graph of the children's portals, with one lane of distances for each source.
#[derive(Debug, Default)]
pub(super) struct MinPlus {
    pub(super) nodes: Vec<Node>,
    pub(super) blocks: Vec<Block>,
    distances: Vec<Lanes>,
    /// Nodes that were improved from outside their block, and the blocks that hold any.
    entered: Vec<bool>,
    waiting: Vec<bool>,
}

impl MinPlus {
    /// Finds the distances from each of `sources`, given as its node and lane. Sources that can't
    /// reach the same nodes may share a lane. Returns the number of vector relaxations.
    pub(super) fn relax(
        &mut self,
        level: Level,
        halves: &[u16],
        sources: impl Iterator<Item = (usize, usize)>,
    ) -> u64 {
        self.distances.clear();
        self.distances.resize(self.nodes.len(), Lanes([FAR; LANES]));
        self.entered.clear();
        self.entered.resize(self.nodes.len(), false);
        self.waiting.clear();
        self.waiting.resize(self.blocks.len(), false);
        for (node, lane) in sources {
            self.distances[node].0[lane] = 0.0;
            self.entered[node] = true;
            self.waiting[self.nodes[node].block] = true;
        }
        dispatch!(level, simd => self.settle(simd, halves))
    }

    pub(super) fn distance(&self, lane: usize, node: usize) -> f32 {
        self.distances[node].0[lane]
    }

    #[inline(always)]
    fn settle<S: Simd>(&mut self, simd: S, halves: &[u16]) -> u64 {
        let (count, mut work) = (self.blocks.len(), 0);
        while self.waiting.contains(&true) {
            for block in (0..count).chain((0..count).rev()) {
                if std::mem::take(&mut self.waiting[block]) {
                    work += self.cross_block(simd, halves, block);
                }
            }
        }
        work
    }

    #[inline(always)]
    fn cross_block<S: Simd>(&mut self, simd: S, halves: &[u16], block: usize) -> u64 {
        let Block { nodes, matrix } = self.blocks[block].clone();
        let (distances, mut work) = (&mut self.distances[nodes.clone()], nodes.len());
        let rows = halves[matrix..].chunks_exact(nodes.len());
        for (entry, (entered, row)) in self.entered[nodes.clone()].iter_mut().zip(rows).enumerate()
        {
            if std::mem::take(entered) {
                let so_far = f32x16::load_array(simd, distances[entry].0);
                for (exit, &code) in distances.iter_mut().zip(row) {
                    exit.0 = (so_far + toll::unpack(code))
                        .min(f32x16::load_array(simd, exit.0))
                        .to_array();
                }
                work += row.len();
            }
        }
        for node in nodes {
            let Some((mirror, toll)) = self.nodes[node].onward else { continue };
            let offer = f32x16::load_array(simd, self.distances[node].0) + toll;
            let old = f32x16::load_array(simd, self.distances[mirror].0);
            let better = offer.simd_lt(old).any_true();
            self.distances[mirror].0 = offer.min(old).to_array();
            self.entered[mirror] |= better;
            self.waiting[self.nodes[mirror].block] |= better;
        }
        work as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_equals_floyd_warshall() {
        // Three blocks of four nodes, with whole costs so that no sum is rounded.
        let mut rng = fastrand::Rng::with_seed(7);
        let spots: Vec<i32> = (0..12).map(|_| rng.i32(1..200)).collect();
        let apart = |a: usize, b: usize| {
            if a == b { 1.0 } else { (spots[a] - spots[b]).abs() as f32 + 1.0 }
        };
        let mut graph = MinPlus::default();
        let (mut halves, mut expected) = (Vec::new(), [[FAR; 12]; 12]);
        for block in 0..3 {
            let nodes = block * 4..block * 4 + 4;
            graph.blocks.push(Block { nodes: nodes.clone(), matrix: halves.len() });
            for a in nodes.clone() {
                let onward = (a % 2 == 0).then_some(((a + 5) % 12, 3.0));
                graph.nodes.push(Node { block, onward });
                nodes.clone().for_each(|b| expected[a][b] = if a == b { 0.0 } else { apart(a, b) });
                onward.into_iter().for_each(|(b, toll)| expected[a][b] = toll);
                halves.extend(nodes.clone().map(|b| toll::pack(apart(a, b))));
            }
        }
        for (via, a, b) in (0..12 * 12 * 12).map(|i| (i / 144, i / 12 % 12, i % 12)) {
            expected[a][b] = expected[a][b].min(expected[a][via] + expected[via][b]);
        }
        for level in crate::simd_levels() {
            graph.relax(level, &halves, (0..12).map(|node| (node, node)));
            let found = std::array::from_fn(|a| std::array::from_fn(|b| graph.distance(a, b)));
            assert_eq!(expected, found as [[f32; 12]; 12]);
        }
    }
}
