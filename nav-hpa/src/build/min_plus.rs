//! Distances across a parent, by min-plus relaxation over its children's matrices.

use crate::toll::{self, FAR};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use nav_core::{Budget, Pause};
use std::ops::Range;

pub(super) const LANES: usize = 16;
/// The vector relaxations in a unit of a budget.
const RELAXATIONS: u64 = 32;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

/// A child's portal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// The block that it belongs to.
    pub(super) block: usize,
    /// Its mirror image inside the parent, with the toll to get there.
    onward: Option<(usize, f32)>,
}

/// A child's region.
#[derive(Clone, Debug)]
pub(super) struct Block {
    /// Those that its matrix covers.
    nodes: Range<usize>,
    /// Where its matrix begins, in the network's `costs`.
    matrix: usize,
}

/// The graph of the children's portals, with one lane of distances for each source.
#[derive(Debug, Default)]
pub(super) struct MinPlus {
    pub(super) nodes: Vec<Node>,
    pub(super) blocks: Vec<Block>,
    /// The blocks' matrices, unpacked.
    costs: Vec<f32>,
    distances: Vec<Lanes>,
    /// Nodes that were improved from outside their block, and the blocks that hold any.
    entered: Vec<bool>,
    waiting: Vec<bool>,
    /// How far the sweep over the blocks, forth and back, has come.
    turn: usize,
}

impl MinPlus {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.blocks.clear();
        self.costs.clear();
    }

    /// Adds a block of `count` nodes. `matrix` begins with the distances between the first `width`.
    #[inline]
    pub(super) fn add_block(&mut self, count: usize, width: usize, matrix: &[u16]) {
        let first = self.nodes.len();
        self.nodes.resize(first + count, Node { block: self.blocks.len(), onward: None });
        self.blocks.push(Block { nodes: first..first + width, matrix: self.costs.len() });
        self.costs.extend(matrix[..width * width].iter().map(|&code| toll::unpack(code)));
    }

    /// Makes two nodes each other's mirror image, with the toll out of each.
    #[inline]
    pub(super) fn connect(&mut self, [a, b]: [usize; 2], tolls: [Option<f32>; 2]) {
        let is_measured = |node: usize| node < self.blocks[self.nodes[node].block].nodes.end;
        if is_measured(a) && is_measured(b) {
            self.nodes[a].onward = tolls[0].map(|toll| (b, toll));
            self.nodes[b].onward = tolls[1].map(|toll| (a, toll));
        }
    }

    /// Sets out to find the distances from each of `sources`, given as its node and lane. Sources
    /// that can't reach the same nodes may share a lane.
    pub(super) fn start(&mut self, sources: impl Iterator<Item = (usize, usize)>) {
        self.turn = 0;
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
    }

    /// Relaxes until no distance falls, or until `budget` is spent.
    pub(super) fn settle(&mut self, level: Level, budget: &mut Budget) -> Result<(), Pause> {
        dispatch!(level, simd => self.sweep(simd, budget))
    }

    pub(super) fn distance(&self, lane: usize, node: usize) -> f32 {
        self.distances[node].0[lane]
    }

    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, budget: &mut Budget) -> Result<(), Pause> {
        let turns = 2 * self.blocks.len();
        while self.waiting.contains(&true) {
            for turn in std::mem::take(&mut self.turn)..turns {
                let block = turn.min(turns - 1 - turn);
                if self.waiting[block] {
                    budget.check().inspect_err(|_| self.turn = turn)?;
                    self.waiting[block] = false;
                    budget.spend(self.cross_block(simd, block).div_ceil(RELAXATIONS));
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn cross_block<S: Simd>(&mut self, simd: S, block: usize) -> u64 {
        let Block { nodes, matrix } = self.blocks[block].clone();
        let (distances, mut work) = (&mut self.distances[nodes.clone()], nodes.len());
        let rows = self.costs[matrix..].chunks_exact(nodes.len());
        for (entry, (entered, row)) in self.entered[nodes.clone()].iter_mut().zip(rows).enumerate()
        {
            if std::mem::take(entered) {
                let so_far = f32x16::load_array(simd, distances[entry].0);
                for (exit, &cost) in distances.iter_mut().zip(row) {
                    exit.0 = (so_far + cost).min(f32x16::load_array(simd, exit.0)).to_array();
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
        let mut expected = [[FAR; 12]; 12];
        for first in [0, 4, 8] {
            let pairs = (0..16).map(|i| (first + i / 4, first + i % 4));
            pairs
                .clone()
                .for_each(|(a, b)| expected[a][b] = if a == b { 0.0 } else { apart(a, b) });
            graph.add_block(4, 4, &pairs.map(|(a, b)| toll::pack(apart(a, b))).collect::<Vec<_>>());
        }
        for a in (0..12).step_by(2) {
            graph.connect([a, (a + 5) % 12], [Some(3.0), None]);
            expected[a][(a + 5) % 12] = 3.0;
        }
        for (via, a, b) in (0..12 * 12 * 12).map(|i| (i / 144, i / 12 % 12, i % 12)) {
            expected[a][b] = expected[a][b].min(expected[a][via] + expected[via][b]);
        }
        for level in crate::simd_levels() {
            graph.start((0..12).map(|node| (node, node)));
            while graph.settle(level, &mut Budget::new(1)).is_err() {}
            let found = std::array::from_fn(|a| std::array::from_fn(|b| graph.distance(a, b)));
            assert_eq!(expected, found as [[f32; 12]; 12]);
        }
    }
}
