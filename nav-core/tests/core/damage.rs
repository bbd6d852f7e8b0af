//! Tiles from a file can pass their check and still contradict each other. Searches must end.

use crate::worlds::worlds;
use nav_core::{
    AStar, BoxSearch, Budget, CellCost, ExactOptions, ExactSearch, Grid, Leaf, NearestPassable,
    Path, Pause, Rect, Shortcut, SmoothOptions, Smoother, Tile,
};
use std::collections::HashMap;

struct Damaged {
    tiles: HashMap<Leaf, Vec<u32>>,
    bounds: Rect,
}

impl Grid for Damaged {
    fn tile(&mut self, leaf: Leaf) -> Result<Tile<'_>, Pause> {
        Ok(self.tiles.get(&leaf).map_or(Tile::EMPTY, |words| Tile::trusted(words)))
    }

    fn bounds(&self) -> Rect {
        self.bounds
    }

    fn min_cost(&self) -> CellCost {
        CellCost::GROUND
    }

    fn shortcuts(&self) -> &[Shortcut] {
        &[]
    }
}

#[test]
fn searches_end_on_tiles_that_contradict_each_other() {
    let (mut exact, mut astar) = (ExactSearch::default(), AStar::default());
    let (mut boxes, mut smoother) = (BoxSearch::default(), Smoother::default());
    let (mut path, mut corners) = (Path::default(), Vec::new());
    for mut world in worlds(12) {
        let grid = &mut Damaged { tiles: HashMap::new(), bounds: world.model.area };
        for leaf in grid.bounds.leaves() {
            let mut words = world.grid.tile(leaf).unwrap().words().to_vec();
            for _ in 0..words.len() {
                let (index, bit) = (world.rng.usize(..words.len()), 1 << world.rng.u32(..32));
                words[index] ^= bit;
                if Tile::check(&words).is_err() {
                    words[index] ^= bit;
                }
            }
            grid.tiles.insert(leaf, words);
        }
        for _ in 0..12 {
            let (from, to, budget) = (world.cell(), world.cell(), &mut Budget::new(20_000_000));
            let area = Rect::from(from).grown(31);
            assert!(boxes.solve(grid, area, from, area.nearest(to), &mut path, budget).is_ok());
            astar.start(from, &[to], ExactOptions::default());
            assert!(astar.step(grid, budget, &mut path).is_ok());
            exact.start(from, &[to], ExactOptions::default());
            assert!(exact.step(grid, budget, &mut path).is_ok());
            smoother.start(&path, SmoothOptions::default());
            assert!(smoother.step(grid, budget, &mut corners).is_ok());
            assert!(NearestPassable::new(to, u32::MAX).step(grid, budget).is_ok());
        }
    }
}
