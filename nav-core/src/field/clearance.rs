//! Closes the cells where a wide body would touch something.

use super::ground::Ground;
use crate::{Cell, Dir, Rules};

/// Scratch for [`Clearance::erode`].
#[derive(Debug, Default)]
pub(super) struct Clearance {
    /// For each cell, the last flood that reached it; 0 if none has.
    reached: Vec<u32>,
    floods: u32,
    stack: Vec<Cell>,
}

impl Clearance {
    /// Floods along the floor from each edge of it, as far as the body's radius.
    ///
    /// A flood only moves away from its obstacle. On flat ground that still reaches every cell
    /// that is too near, from one edge or another; and it never leaks onto another floor.
    pub(super) fn erode(&mut self, ground: &mut Ground, rules: &Rules) {
        self.erode_where(ground, rules, |_, _, _| true, |_, _| true);
    }

    /// The same from the edges that `counts`, and only for the cells that `closes`, by index.
    #[inline]
    pub(super) fn erode_where(
        &mut self,
        ground: &mut Ground,
        rules: &Rules,
        counts: impl Fn(&Ground, Cell, Dir) -> bool,
        closes: impl Fn(&Ground, usize) -> bool,
    ) {
        if rules.reach() == 0 {
            return;
        }
        self.floods = 0;
        self.reached.clear();
        self.reached.resize(ground.costs.len(), 0);
        for layer in 0..ground.layers {
            for cell in ground.area.cells().map(|cell| cell.on(layer)) {
                if ground.costs[ground.index(cell)] == 0 {
                    continue;
                }
                for dir in Dir::STRAIGHT {
                    let obstacle = cell.step(dir);
                    if ground.area.contains(obstacle)
                        && floor_beside(ground, cell, dir).is_none()
                        && counts(ground, cell, dir)
                    {
                        self.flood(ground, cell, obstacle, rules);
                    }
                }
            }
        }
        for (index, _) in self.reached.iter().enumerate().filter(|(_, by)| **by > 0) {
            if closes(ground, index) {
                ground.close(index);
            }
        }
    }

    fn flood(&mut self, ground: &Ground, start: Cell, obstacle: Cell, rules: &Rules) {
        self.floods += 1;
        self.reached[ground.index(start)] = self.floods;
        self.stack.push(start);
        while let Some(cell) = self.stack.pop() {
            let (dx, dy) = (cell.x - obstacle.x, cell.y - obstacle.y);
            for dir in Dir::STRAIGHT {
                let away = dx * dir.dx() + dy * dir.dy() >= 0;
                let near = rules.touches(dx + dir.dx(), dy + dir.dy());
                if away
                    && near
                    && ground.area.contains(cell.step(dir))
                    && let Some(next) = floor_beside(ground, cell, dir)
                    && std::mem::replace(&mut self.reached[ground.index(next)], self.floods)
                        != self.floods
                {
                    self.stack.push(next);
                }
            }
        }
    }
}

#[inline]
fn floor_beside(ground: &Ground, cell: Cell, dir: Dir) -> Option<Cell> {
    ground.beside(cell, dir).filter(|&next| ground.costs[ground.index(next)] > 0)
}
